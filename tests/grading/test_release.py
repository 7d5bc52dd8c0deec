import nbformat
import pytest
from nbconvert import PythonExporter
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from amlcourse.grading.notebook import read_cells
from amlcourse.grading.release import release, student_version
from amlcourse.grading.sheet import find_sheet
from amlcourse.grading.submissions.answers import answers_in
from tests.grading.classes import cells_of, dump, write

SOLVED = "def f(x):\n    ### BEGIN SOLUTION\n    return 42\n    ### END SOLUTION"


def released(cell):
    return student_version(new_notebook(cells=[cell])).cells[0]


@pytest.mark.parametrize(
    "source",
    [
        SOLVED,
        SOLVED.replace("\n", "\r\n"),
        SOLVED.replace("### ", "#"),
        SOLVED.lower(),
        SOLVED.replace(" SOLUTION", "_SOLUTION"),
        SOLVED.replace("SOLUTION", " SOLUTION:"),
        SOLVED.replace("SOLUTION", "SOLUTION (2 points)"),
    ],
)
def test_a_solution_becomes_a_stub_and_outputs_go(source):
    cell = released(new_code_cell(source, outputs=[new_output("stream", text="42")]))
    assert cell.source.splitlines()[1:] == [
        "    # YOUR CODE HERE",
        "    raise NotImplementedError()",
    ]
    assert cell.outputs == []


def test_hidden_tests_and_mark_schemes_go():
    tests = "check(f)\n### BEGIN HIDDEN TESTS\nassert f(1) == 42\n### END HIDDEN TESTS"
    scheme = "Why?\n=== BEGIN MARK SCHEME ===\nBecause.\n=== END MARK SCHEME ==="
    assert released(new_code_cell(tests)).source == "check(f)"
    assert released(new_markdown_cell(scheme)).source == "Why?"


def test_a_picture_in_a_solution_goes_and_the_questions_stays():
    source = "![](attachment:q.png)\n<!-- BEGIN SOLUTION -->\n"
    source += "![](attachment:a.png)\n<!-- END SOLUTION -->"
    pictures = {name: {"image/png": ""} for name in ("q.png", "a.png")}
    cell = released(new_markdown_cell(source, attachments=pictures))
    assert list(cell.attachments) == ["q.png"] and cell.source.endswith("YOUR ANSWER HERE")


def test_a_comment_is_no_delimiter():
    assert released(new_code_cell("# Begin solution with w = 0")).source.endswith("w = 0")


def test_a_solution_cell_without_delimiters_is_all_solution():
    cell = new_markdown_cell("Because.", metadata={"nbgrader": {"solution": True}})
    assert released(cell).source == "YOUR ANSWER HERE"


@pytest.mark.parametrize(
    "source",
    [
        "### BEGIN SOLUTION\n42",
        "42\n### END SOLUTION",
        "### BEGIN SOLUTION\n### BEGIN SOLUTION\n### END SOLUTION",
        "### BEGIN SOLUTION\n### END HIDDEN TESTS",
    ],
)
def test_unpaired_delimiters_are_refused(source):
    with pytest.raises(ValueError, match="Cell 1"):
        released(new_code_cell(source))


def test_only_an_untouched_release_is_replaced(tmp_path):
    source = tmp_path / "sheet.ipynb"
    nbformat.write(new_notebook(cells=[new_code_cell(SOLVED)]), source)
    target = release(source, tmp_path / "out")
    nbformat.write(new_notebook(cells=[new_code_cell(SOLVED + "\nnew = 1")]), source)
    sheet = nbformat.read(release(source, target.parent), as_version=4)
    assert sheet.cells[0].source.endswith("new = 1")

    sheet.cells[0].source = "my work"
    nbformat.write(sheet, target)
    for folder in (target.parent, source.parent):
        with pytest.raises(FileExistsError):
            release(source, folder)
    assert "my work" in target.read_text() and "return 42" in source.read_text()


@pytest.mark.parametrize("suffix", [".ipynb", ".py"])
@pytest.mark.parametrize("answer", ["", "Mine."])
def test_an_earlier_releases_wording_is_not_taken_for_an_answer(answer, suffix, tmp_path):
    cells, out = cells_of("02_soft_margin"), tmp_path / "out"
    for cell in cells:
        del cell["id"]
    first = release(write(tmp_path, {"s.ipynb": dump(cells)}) / "s.ipynb", out).read_text()
    for _ in range(2):
        for cell in cells[:-1]:
            cell["source"] = "Reworded. " * (cell["cell_type"] == "markdown") + cell["source"]
        latest = release(write(tmp_path, {"s.ipynb": dump(cells)}) / "s.ipynb", out)
    theirs = nbformat.reads(first.replace("YOUR ANSWER HERE", answer or "YOUR ANSWER HERE"), 4)
    files = {"mine.ipynb": dump(theirs.cells)}
    files["mine.py"] = PythonExporter().from_notebook_node(theirs)[0]
    mine = write(tmp_path, files) / f"mine{suffix}"
    sheet = find_sheet(str(latest))
    answers, elsewhere = answers_in(read_cells(mine), sheet)
    assert (answers["one_wrong_label"].text, elsewhere.text) == (answer, "")
