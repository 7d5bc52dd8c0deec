"""`amlcourse exam` and `amlcourse print`, as an instructor runs them."""

import json
import re
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from pypdf import PdfReader
from typer.testing import CliRunner

from amlcourse.cli import app
from amlcourse.course.contents import Contents
from amlcourse.course.description import load
from amlcourse.course.workfolder import material_root
from amlcourse.publish import markdown
from amlcourse.publish.browser import chromium
from amlcourse.publish.exams import exam, mock, pages, scope, sheets
from amlcourse.tasks.problem import MINUTES_PER_POINT
from amlcourse.tasks.problem_catalogue import course_problems

SHIPPED = Contents(load(material_root()))
MANUAL = (Path(__file__).parents[3] / "docs/exams.md").read_text(encoding="utf-8")
OWN_PROBLEM = re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments, fails=False):
    result = CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False)
    assert bool(result.exit_code) == fails, result.output
    return result.output


def write_exam(*arguments, out="out", fails=False):
    return run("exam", *arguments, "--out", out, "--no-pdf", fails=fails)


def text_of(path):
    return BeautifulSoup(Path(path).read_bytes(), "html.parser").body.get_text()


def record(out="out"):
    return json.loads(Path(out, "exam.json").read_bytes())


@pytest.mark.parametrize(
    ("lectures", "minutes"), [("1-9", 90), ("1-17", 180), ("13-15", 60), ("2,4", 45)]
)
def test_an_exam_fills_its_time_with_both_kinds_from_many_lectures(lectures, minutes):
    labels = scope.labels(SHIPPED, [lectures], {})
    for seed in range(3):
        composed = exam.compose(exam.Request(labels, minutes, 4), seed, course_problems(), {})
        first = composed.variants[0]
        assert 0.9 * minutes <= first.points * MINUTES_PER_POINT <= minutes
        asked = {problem.lecture for problem, _ in first.problems}
        assert asked <= set(labels) and len(asked) == min(len(labels), len(first.problems))
        assert {problem.is_generator for problem, _ in first.problems} == {True, False}
        for same in zip(*(variant.problems for variant in composed.variants), strict=True):
            problem = same[0][0]
            assert len({instance.points for _, instance in same}) == 1
            results = {repr(instance.values) for _, instance in same}
            assert len(results) == (4 if problem.is_generator else 1), problem.name


def test_a_range_follows_the_order_of_the_course():
    assert scope.labels(SHIPPED, ["13-14", "soft"], {}) == ["2", "13", "B1", "B2", "B3", "B4", "14"]
    with pytest.raises(ValueError, match="lecture 14 comes after B1"):
        scope.labels(SHIPPED, ["14-b1"], {})


def test_a_drawn_seed_is_recorded_and_repeats_the_papers():
    write_exam("1-4", "--variants", 2)
    write_exam("1-4", "--variants", 3, "--seed", record()["seed"], out="again")
    write_exam("1-4", out="other")
    assert record("other")["seed"] != record()["seed"]
    for name in ("papers/paper_2.html", "solutions/solutions_1.html"):
        assert Path("out", name).read_bytes() == Path("again", name).read_bytes()


def test_running_again_keeps_the_exam_and_loses_no_paper():
    write_exam("1-4", "--variants", 3)
    first, third = text_of("out/papers/paper_1.html"), text_of("out/papers/paper_3.html")
    Path("out/papers/paper_1.pdf").write_text("as printed")
    assert "The same exam" in write_exam("1-4", "--variants", 2, "--title", "Final")
    assert text_of("out/papers/paper_1.html") == first.replace("Exam", "Final")
    (earlier,) = Path("out/earlier").iterdir()
    assert text_of(earlier / "papers/paper_3.html") == third
    assert (earlier / "papers/paper_1.pdf").read_text() == "as printed"
    assert sorted(path.name for path in Path("out/papers").glob("p*")) == [
        "paper_1.html",
        "paper_2.html",
    ]


def test_a_paper_holds_no_solution_and_no_seed():
    write_exam(1, "--include", "svm_by_hand")
    paper = Path("out/papers/paper_1.html").read_text(encoding="utf-8")
    solutions = text_of("out/solutions/solutions_1.html")
    for secret in ("The closest pair", "The KKT conditions hold, and are sufficient"):
        assert secret in solutions and secret not in paper
    assert str(record()["seed"]) not in paper


def test_own_problems_are_asked_and_own_text_stays_text():
    Path("mine.problems.py").write_text(OWN_PROBLEM, encoding="utf-8")
    write_exam("2-3", "--minutes", 30, "--title", "<b>A & B</b>")
    assert record()["points"]["ramp_by_hand"] == 2
    assert "<b>A & B</b>" in text_of("out/papers/paper_1.html")
    write_exam("2-3", "--minutes", 30, "--exclude", "ramp_by_hand")
    assert "ramp_by_hand" not in record()["points"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("rng.integers", "rng.integer", r"mine.problems.py, line 7: AttributeError"),
        ('@problem(3, "The ramp loss")', "", "defines no problem"),
        ('"Both losses": 1', '"Both losses": -z', "points of ramp_by_hand change"),
    ],
)
def test_a_mistake_in_an_own_problem_is_named(old, new, cause):
    Path("mine.problems.py").write_text(OWN_PROBLEM.replace(old, new), encoding="utf-8")
    assert cause in write_exam(3, "--variants", 5, fails=True)
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([0], "no problems on these lectures"),
        ([1, "--minutes", 300], "fill only"),
        ([1, "--minutes", 5], "takes only 5 minutes"),
        ([1, "--minutes", 10, "--include", "svm_by_hand"], "Raise --minutes"),
        ([1, "--exclude", "svm_by_hnad"], "Did you mean svm_by_hand"),
        ([99], "none of the lectures matches"),
    ],
)
def test_what_cannot_be_done_is_told_why(arguments, cause):
    assert cause in write_exam(*arguments, fails=True)


def test_without_a_browser_the_html_is_still_written(monkeypatch):
    monkeypatch.setenv("AMLCOURSE_CHROMIUM", "no-such-browser")
    assert "any browser prints them" in run("exam", 1, "--out", "out", fails=True)
    assert Path("out/papers/paper_1.html").exists()


def test_the_pdf_is_a4_and_a_broken_formula_is_reported():
    Path("mine.problems.py").write_text(OWN_PROBLEM.replace(r"\min", r"\mni"), encoding="utf-8")
    said = run("exam", 3, "--minutes", 20, "--out", "out")
    assert said.count("cannot be typeset") == 1 and r"\mni" in said
    paper = PdfReader("out/papers/paper_1.pdf").pages
    assert {(round(p.mediabox.width / 5), round(p.mediabox.height / 5)) for p in paper} == {
        (119, 168)
    }
    assert all("Variant 1" in page.extract_text() for page in paper)
    assert "SOLUTIONS" in PdfReader("out/solutions/solutions_1.pdf").pages[0].extract_text()


def test_every_problem_is_typeset(tmp_path):
    problems = course_problems()
    request = exam.Request([], include=list(problems))
    html = exam.compose(request, 0, problems, {}).pages(pages.Letterhead())
    list(pages.write({"all": html["solutions/solutions_1"]}, pages.OutFolder(tmp_path), pdf=False))
    with chromium() as browser:
        page = browser.new_page()
        page.set_default_timeout(180_000)
        page.goto((tmp_path / "all.html").as_uri())
        page.wait_for_selector("body[data-ready]", state="attached")
        assert page.evaluate("faults") == []
        assert re.findall(r".*[$\\].*", page.inner_text("body")) == []


def test_a_printed_sheet_has_its_signatures_and_problems_but_no_solutions():
    run("print", 4, "1a", "--out", "out", "--no-pdf")
    assert "def rbf_gram(X, Z, sigma):" in text_of("out/04_kernel_trick.html")
    (advanced,) = Path("out").glob("01a_*.html")
    assert "Sketch the points" in text_of(advanced)
    assert "The closest pair" not in text_of(advanced)
    run("print", "1a", "--solutions", "--out", "out", "--no-pdf")
    assert "The closest pair" in text_of(advanced.with_suffix(".solutions.html"))


def test_every_sheet_is_printed_with_its_formulas_typeset():
    paths = [sheet.path for sheet in SHIPPED.of_kind("sheet")]
    assert "cannot be typeset" not in run("print", *paths, "--out", "out")
    for path in paths:
        text = "".join(page.extract_text() for page in PdfReader(f"out/{path.stem}.pdf").pages)
        assert len(text) > 1000 and "$" not in text, path.name


def test_a_formula_is_printed_wherever_markdown_allows_one():
    places = ["# A $x$", "### *B $x$*", "| $x$ |\n|---|\n| $y$ |", "> $x$", "<center>$x$</center>"]
    nbformat.write(new_notebook(cells=[*map(new_markdown_cell, places)]), "week5.ipynb")
    assert "cannot be typeset" not in run("print", "week5.ipynb", "--out", "out")
    assert "$" not in PdfReader("out/week5.pdf").pages[0].extract_text()


def test_an_own_sheet_is_printed_without_what_is_private():
    Path("mine.problems.py").write_text(OWN_PROBLEM, encoding="utf-8")
    cells = [
        new_markdown_cell("# Week 5\n=== BEGIN MARK SCHEME ===\nSECRET\n=== END MARK SCHEME ==="),
        new_markdown_cell("SECRET", metadata={"slideshow": {"slide_type": "notes"}}),
        new_code_cell("def f():\n    ### BEGIN SOLUTION\n    SECRET\n    ### END SOLUTION"),
        new_code_cell('from amlcourse import practice\npractice("ramp_by_hand", seed=2)'),
    ]
    nbformat.write(new_notebook(cells=cells), "week5.ipynb")
    run("print", "week5.ipynb", "--out", "out", "--no-pdf")
    page = Path("out/week5.html").read_text(encoding="utf-8")
    assert "SECRET" not in page and "def f():" in page and "The ramp loss is" in page


def test_the_mock_exams_have_not_drifted():
    folder = Path(__file__).parents[3] / "exercises/exams"
    advice = "Run: python -m amlcourse.publish.exams.mock exercises/exams"
    assert json.loads((folder / mock.SOURCES).read_bytes()) == mock.sources(), advice
    assert {path.name for path in folder.glob("*.pdf")} == set(mock.sources())


def test_a_page_with_no_kernel_gets_the_public_problems_written_out():
    Path("mine.problems.py").write_text(OWN_PROBLEM, encoding="utf-8")
    calls = [new_code_cell(f'practice("{name}")') for name in ("svm_by_hand", "ramp_by_hand")]
    notebook = new_notebook(cells=calls)
    sheets.write_out_problems(notebook)
    assert [cell.cell_type for cell in notebook.cells] == ["code", "markdown", "code"]
    page = markdown.parse(notebook.cells[1].source)
    assert "The closest pair" in page.details.get_text()
    assert r"$\mathbf{w} = \sum_n a_n t_n \mathbf{x}_n$" in page.get_text()
