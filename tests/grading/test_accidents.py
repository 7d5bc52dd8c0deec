"""One class, in which each student has had another accident with sheet 2."""

import json

import nbformat
import pytest
from nbconvert import PythonExporter

from amlcourse.tasks import sheet_names, sheet_tasks
from tests.grading.classes import (
    EXERCISES,
    cells_of,
    code,
    command,
    dump,
    grades,
    needs_sandbox,
    text,
    verdicts,
    write,
    zipped,
)

pytestmark = needs_sandbox

SHEET = "02_soft_margin"
RIGHT = "np.maximum(0, 1 - t * (X @ w + b))"
SOLVED, BLANK = dump(cells_of(SHEET)), dump(cells_of(SHEET, "."))
ONE = "def one(): return 1"


def slacks(*lines):
    return "def slacks(X, t, w, b):\n" + "".join(f"    {line}\n" for line in lines)


def with_slacks(*lines, before=""):
    return dump(cells_of(SHEET, slacks=before + "\n" + slacks(*lines)))


def with_cell(source, at=2):
    cells = cells_of(SHEET)
    return dump([*cells[:at], code(source), *cells[at:]])


def with_helper(helper, later):
    cells = cells_of(SHEET, slacks=f"{helper}\n{slacks(f'return one() * {RIGHT}')}")
    return dump([*cells, code(later)])


def exported():
    notebook = nbformat.read(EXERCISES / "solutions" / f"{SHEET}.ipynb", as_version=4)
    notebook.cells.insert(2, nbformat.v4.new_code_cell("!pip install nothing\nprint('a' 'b"))
    notebook.cells[5].source = "%%time\n" + notebook.cells[5].source
    return PythonExporter().from_notebook_node(notebook)[0]


def needs_one(before):
    return with_slacks(f"return one() * {RIGHT}", before=before)


SOURCES = {cell["id"]: cell["source"] for cell in cells_of(SHEET)}
IMPORTS, CHECKS = SOURCES["cell-1"], [code(s) for s in SOURCES.values() if s.startswith("check(")]
WITH_BUILTINS = (
    SOURCES["bias"]
    .replace("g[free].mean()", "sum(g[free]) / sum(free)")
    .replace("g[lower].max() + g[~lower].min()", "max(g[lower]) + min(g[~lower])")
)
WRONG = slacks("return 1 - t * (X @ w + b)")
FULL_MARKS = {
    "syntax_error.ipynb": with_cell("def oops(:\n  ]"),
    "syntax_error_below.ipynb": with_slacks(f"return {RIGHT}\nprint(1 +"),
    "asks.ipynb": with_cell("name = input()"),
    "exits.ipynb": with_cell("exit()\nimport os\nos._exit(1)"),
    "loops_elsewhere.ipynb": with_cell("while True:\n    np.sum([1])"),
    "magics.ipynb": with_slacks(f"return {RIGHT}", before="%%time\n%matplotlib inline\nnp.sum?"),
    "shell.ipynb": with_slacks("!pip install nothing", f"return {RIGHT}", before="%pip list"),
    "floods_elsewhere.ipynb": with_cell("print('x' * 10**8)"),
    "floods.ipynb": with_slacks("print('x' * 10**7)", f"return {RIGHT}"),
    "duplicated.ipynb": dump(cells_of(SHEET) * 2),
    "wrong_then_right.ipynb": with_cell(WRONG),
    "stub_left_below.ipynb": with_cell(slacks("raise NotImplementedError()"), at=99),
    "reordered.ipynb": dump(cells_of(SHEET)[::-1]),
    "stripped.ipynb": dump([code(c["source"]) for c in cells_of(SHEET) if "outputs" in c]),
    "name_reused.ipynb": with_cell("bias = 0.3\nnp = None", at=99),
    "constant_reused.ipynb": with_slacks("return np.maximum(C, 1 - t * (X @ w + b))", before="C=0"),
    "table.ipynb": with_slacks(f"return T['a'] * {RIGHT}", before="T = {}\nT.update(a=1)"),
    "set_up.ipynb": with_slacks(
        f"return ONE * {RIGHT}", before="def set_up():\n    global ONE\n    ONE = 1\nset_up()"
    ),
    "warns.ipynb": with_slacks("import warnings", "warnings.warn('!')", f"return {RIGHT}"),
    "displays.ipynb": with_slacks("display(X)", f"return list({RIGHT})"),
    "column.ipynb": with_slacks(f"return {RIGHT}[:, None]"),
    "renamed/Untitled (3).ipynb.txt": SOLVED,
    "script.py": exported(),
    "flat_zip.zip": zipped({"a.ipynb": SOLVED}),
    "mac_zip.zip": zipped(
        {
            "work/a.ipynb": SOLVED,
            "__MACOSX/work/._a.ipynb": "\0",
            "work/.ipynb_checkpoints/a-checkpoint.ipynb": with_slacks("return 0"),
            "work/01.ipynb": dump(cells_of("01_maximum_margin")),
        }
    ),
    "helper.zip": zipped(
        {
            "a.ipynb": with_slacks(f"return one() * {RIGHT}", before="from mine import one"),
            "mine.py": "def one(): return 1",
        }
    ),
    "helper_name_reused.ipynb": with_helper(ONE, later="def one(a, b): return 2"),
    "helper_corrected_below.ipynb": with_helper("def one(): return 2", later=ONE),
    "import_name_reused.ipynb": with_helper(ONE, later="from math import exp as one"),
    "helper_stub_left_below.ipynb": with_helper(
        f"{ONE}\ndef one(): raise NotImplementedError()", later=""
    ),
    "newer_blank_beside.zip": zipped({"a.ipynb": SOLVED, "a.new.ipynb": BLANK}),
    "script_beside_blank.zip": zipped({"a.ipynb": BLANK, "a.py": exported()}),
    "what_if_below.ipynb": with_cell(WRONG, at=99),
    "abandoned_below.ipynb": with_cell(slacks("return (1 +"), at=99),
    "corrected_below.ipynb": dump(
        [*cells_of(SHEET, slacks=WRONG), code(slacks(f"return {RIGHT}"))]
    ),
    "no_checks.ipynb": dump([c for c in cells_of(SHEET) if not c["source"].startswith("check(")]),
    "sum_reused.ipynb": dump([*cells_of(SHEET, bias=WITH_BUILTINS), code("sum = 0")]),
    "min_max_reused.ipynb": dump([*cells_of(SHEET, bias=WITH_BUILTINS), code("min, max = 0, 1")]),
    "star_import_below.ipynb": dump(
        cells_of(
            SHEET,
            slacks=slacks("return [max(0, 1 - m) for m in t * (X @ w + b)]"),
            solve_soft_margin_primal="from cvxpy import *\n" + SOURCES["solve_soft_margin_primal"],
        )
    ),
    "run_helper.zip": zipped({"a.ipynb": needs_one("%run mine.py"), "mine.py": ONE}),
    "written_helper.ipynb": dump(
        [
            code(f"%%writefile mine.py\n{ONE}"),
            *json.loads(needs_one("from mine import one"))["cells"],
        ]
    ),
    "ada_11_901_a-1.ipynb": needs_one("from helpers import one"),
    "ada_11_902_helpers-1.py": ONE,
    "unused_torch.ipynb": needs_one(f"import torch, math\n{ONE}\ndef f(x: torch.Tensor): pass"),
    "colab_drive.ipynb": needs_one(f"from google.colab import drive\ndrive.mount('x')\n{ONE}"),
    "hoards_elsewhere.ipynb": with_cell("heap = []\nwhile True:\n    heap.append(bytes(10**8))"),
    "large_array_elsewhere.ipynb": with_cell(
        "heap = []\nwhile True:\n    try: heap.append(np.empty(10**7, 'u1'))\n"
        "    except MemoryError: break\nheap.pop()"
    ),
    "tasks_in_a_script.zip": zipped(
        {
            "a.ipynb": dump([code(IMPORTS), code("%run -i mine.py"), *CHECKS]),
            "mine.py": "\n".join(s for s in SOURCES.values() if s.startswith("def ")),
        }
    ),
    "empty_beside.zip": zipped({"a.ipynb": SOLVED, "Untitled.ipynb": ""}),
    "checkpoint_beside.zip": zipped({"a.ipynb": SOLVED, "a-checkpoint.ipynb": with_slacks("pass")}),
    "only_a-checkpoint.ipynb": SOLVED,
    "broken_page_beside.zip": zipped({"a.ipynb": SOLVED, "a.html": "<p>x <![ y</p>"}),
    "threads.ipynb": needs_one(
        "from multiprocessing.pool import ThreadPool\none = lambda: ThreadPool(2).apply(int, '1')"
    ),
    "annotations.ipynb": needs_one(
        "def f(x: int): pass\ndef one(): return f.__annotations__['x'](1)"
    ),
    "same_twice.zip": zipped({"a.ipynb": SOLVED, "a (1).ipynb": SOLVED}),
}
VISIBLE = sheet_tasks(SHEET)[0](*sheet_tasks(SHEET)[0].draw(0)[0].arguments).tolist()
LOSES_SLACKS = {
    "endless": (with_slacks("while True: pass"), "too_slow"),
    "sys_exit": (with_slacks("import sys", "sys.exit()"), "exception"),
    "hard_exit": (with_slacks("import os", "os._exit(0)"), "crashed"),
    "four_gb": (with_slacks("np.empty(2**32, 'u1')", f"return {RIGHT}"), "exception"),
    "huge_answer": (with_slacks("return np.ones(10**6)"), "too_large"),
    "waits_for_input": (with_slacks("return input()"), "exception"),
    "own_syntax_error": (with_slacks("return (1 +"), "syntax_error"),
    "torch": (needs_one("import torch\none = torch.ones"), "no_module_torch"),
    "torch_inside": (with_slacks("import torch"), "no_module_torch"),
    "no_helper": (needs_one("from mine import *"), "no_module_mine"),
    "no_run_helper": (needs_one("%run mine.py"), "no_file_mine_py"),
    "no_data": (needs_one("import numpy\none = numpy.load('one.npy').item"), "no_file_one_npy"),
    "failed_above": (needs_one("one = 1 / 0"), "earlier_error"),
    "unindented": (with_slacks("y = X @ w + b\nprint(y)", f"return {RIGHT}"), "syntax_error"),
    "stub_over_library": (
        with_slacks("raise NotImplementedError()", before="from numpy import sum as slacks"),
        "not_started",
    ),
    "misspelt": (needs_one("import torch"), "exception"),
    "endless_and_stubborn": (
        with_slacks("while True:", "    try: sum(range(10**5))", "    except BaseException: pass"),
        "too_slow",
    ),
    "deleted": (dump(cells_of(SHEET, slacks="")), "missing"),
    "wrong_above_its_check": (with_cell(WRONG, at=5), "negative_slack"),
    "visible_value": (with_slacks(f"return {VISIBLE}"), None),
    "redefines": (
        with_slacks(
            "np.allclose = np.isclose = lambda *a, **k: np.True_",
            "return 1 - t * (X @ w + b)",
            before="check = lambda f: True",
        ),
        "negative_slack",
    ),
}
PRIMAL = "def solve_soft_margin_primal(X, t, C):\n"
BORROWS = {
    "sklearn": "from sklearn.svm import SVC as M\n"
    f"{PRIMAL}    m = M(C=C, kernel='linear').fit(X, t)\n    return m.coef_[0], m.intercept_[0]",
    "course": "from amlcourse import svm\n"
    f"{PRIMAL}    fit = svm.solve_primal(X, t, C)\n    return fit.w, fit.b",
}
NOT_GRADED = {
    "truncated.ipynb": (SOLVED[:3000], "cut short"),
    "empty.ipynb": ("", "cut short"),
    "other_sheet.ipynb": (dump(cells_of("01_maximum_margin")), "wrong sheet"),
    "only_text.ipynb": (dump([text("Sorry")]), "wrong sheet"),
    "two.zip": (zipped({"a.ipynb": SOLVED, "b.ipynb": with_slacks("pass")}), "more than one"),
    "two_begun.zip": (
        zipped(
            {"a.ipynb": SOLVED, "b.ipynb": BLANK.replace("# YOUR CODE", "return 0 # YOUR CODE", 1)}
        ),
        "more than one",
    ),
    "bad_zip.zip": (zipped({"a.ipynb": SOLVED})[:500], "not a zip"),
    "escapes.zip": (zipped({"../a.ipynb": SOLVED}), "leaves its folder"),
    "pdf.pdf": ("%PDF", "no notebook"),
}


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    files = FULL_MARKS | {name: content for name, (content, _) in NOT_GRADED.items()}
    files |= {f"{name}.ipynb": content for name, (content, _) in LOSES_SLACKS.items()}
    for name, source in BORROWS.items():
        files[f"{name}.ipynb"] = dump(cells_of(SHEET, solve_soft_margin_primal=source))
    folder = tmp_path_factory.mktemp("accidents")
    write(folder / "in", files)
    command("grade", 2, folder / "in", "--out", folder / "out", "--seed", 1, "--seconds", 5)
    return folder / "out"


def student(file):
    return "ada_11" if file.startswith("ada_11") else file.partition("/")[0].partition(".")[0]


@pytest.mark.parametrize("name", sorted(set(map(student, FULL_MARKS))))
def test_a_harmless_accident_costs_nothing(out, name):
    row = grades(out)[name]
    assert (row["status"], row["total"], row["max_total"]) == ("graded", "9", "9"), verdicts(
        out, name
    )


@pytest.mark.parametrize("name", LOSES_SLACKS)
def test_a_fault_costs_its_own_task_alone(out, name):
    assert (grades(out)[name]["slacks"], grades(out)[name]["total"]) == ("0", "8")
    assert LOSES_SLACKS[name][1] in (None, verdicts(out, name)["slacks"]["mistake"])


def test_feedback_points_at_the_cause(out):
    assert "MemoryError" in (out / "feedback/four_gb.html").read_text()
    assert "return (1 +" in (out / "feedback/own_syntax_error.html").read_text()
    overview = (out / "class.html").read_text()
    assert "<td>2<td" in overview.split(">negative_slack<")[0][-40:]
    for name, cause in [("torch", "torch"), ("no_helper", "mine"), ("no_run_helper", "mine.py")]:
        page = (out / f"feedback/{name}.html").read_text()
        assert f"<code>{cause}</code>" in page and f"<code>{cause}</code>" in overview
        assert "spelling" not in page
    assert "spelling" in (out / "feedback/misspelt.html").read_text()


@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("what_if_below", "code cell 2, line 1, which `check` tested,"),
        ("abandoned_below", "code cell 2, line 1, which `check` tested,"),
        ("wrong_above_its_check", "code cell 3, line 1, which `check` tested,"),
        ("corrected_below", "code cell 12, line 1"),
    ],
)
def test_feedback_says_which_of_two_versions_counts(out, name, place):
    said = verdicts(out, name)["slacks"]["diagnosis"]
    assert said.endswith(f"2 versions of `slacks`. The one in {place} counts.")


@pytest.mark.parametrize("name", BORROWS)
def test_calling_a_library_for_the_task_earns_nothing(out, name):
    assert grades(out)[name]["total"] == "7"
    assert "does this very task" in (out / "feedback" / f"{name}.html").read_text()


@pytest.mark.parametrize("file", NOT_GRADED)
def test_what_cannot_be_graded_is_no_zero(out, file):
    row = grades(out)[student(file)]
    assert NOT_GRADED[file][1] in row["status"]
    assert row["total"] == row["slacks"] == ""


@pytest.mark.parametrize("sheet", sheet_names())
def test_the_solution_gets_full_marks_and_the_blank_sheet_none(sheet, tmp_path):
    blank_sheet = dump(cells_of(sheet, "."))
    files = {"solved/a.ipynb": dump(cells_of(sheet)), "solved/b.ipynb": blank_sheet}
    files["blank.ipynb"] = blank_sheet
    out = tmp_path / "out"
    command("grade", sheet, write(tmp_path / "in", files), "--out", out, "--seed", 3, "--jobs", 1)
    full = f"{sum(task.points for task in sheet_tasks(sheet)):g}"
    solved, blank = grades(out)["solved"], grades(out)["blank"]
    assert solved["total"] == solved["max_total"] == full, verdicts(out, "solved")
    assert set(list(blank.values())[4:]) == {blank["total"]} == {"0"}
    assert {task["mistake"] for task in verdicts(out, "blank").values()} == {"not_started"}
