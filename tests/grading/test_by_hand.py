"""Marks by hand belong to the work that they were given for, and the page to read answers on."""

import pytest

from tests.grading.classes import (
    command,
    grades,
    needs_sandbox,
    quiz,
    quiz_sheet,
    rows,
    write,
)

pytestmark = needs_sandbox

SQUARES = "def double(x):\n    return x * x"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def grade(tmp_path, out):
    sheet = quiz_sheet(tmp_path)

    def run(files, *options, source="in"):
        return command("grade", sheet, write(tmp_path / source, files), "--out", out, *options)

    return run


def add(out, lines):
    with (out / "marks.csv").open("a") as stream:
        stream.write(lines + "\n")


def fill(out, start, mark):
    marks = (out / "marks.csv").read_text()
    assert f"{start},," in marks
    (out / "marks.csv").write_text(marks.replace(f"{start},,", f"{start},{mark},"))


@pytest.mark.parametrize("header", [None, "student,question,mark"])
def test_an_overruling_mark_stays_with_its_work(header, grade, out):
    grade({"ada.ipynb": quiz(SQUARES)})
    if header:
        (out / "marks.csv").write_text(header + "\n")
    add(out, "ada,double,0.5")
    grade({"ada.ipynb": quiz(SQUARES, answer="Only this is new.")}, "--seconds", 9)
    assert grades(out)["ada"]["double"] == "0.5"

    assert "ada has changed that answer" in grade({"ada.ipynb": quiz()})
    assert grades(out)["ada"]["double"] == "1"
    assert [r["mark"] for r in rows(out / "marks.csv") if r["question"] == "double"] == ["0.5", ""]
    fill(out, "ada,double", 0)
    grade({})
    assert grades(out)["ada"]["double"] == "0"
    grade({"ada.ipynb": quiz(SQUARES)})
    assert grades(out)["ada"]["double"] == "0.5"


def test_a_mark_for_a_blank_answer_does_not_pass_to_a_later_one(grade, out):
    grade({"ada.ipynb": quiz(answer="")})
    add(out, "ada,why,1")
    grade({"ada.ipynb": quiz()})
    assert grades(out)["ada"]["why"] == ""


def test_work_that_cannot_be_graded_is_marked_by_hand(grade, out, tmp_path):
    export = write(tmp_path, {"export.csv": "Student,ID,Quiz (5)\nAda,11,\n"}) / "export.csv"
    grade({"ada.ipynb": quiz(SQUARES)})
    grade({"ada.pdf": "%PDF"}, source="late")
    fill(out, "ada,double", 1)
    grade({})
    assert grades(out)["ada"]["total"] == ""

    fill(out, "ada,double_sum", 1.5)
    fill(out, "ada,why", 2)
    grade({}, "--gradebook", export)
    assert grades(out)["ada"]["status"] == "marked by hand"
    assert "Ada,11,4.5" in (out / "gradebook.csv").read_text()
    assert "4.5 of 5 points" in (out / "feedback/ada.html").read_text()

    grade({"ada.pdf": "%PDF, another"}, source="late")
    assert grades(out)["ada"]["total"] == ""


def test_formulas_are_typeset_and_do_nothing_else(grade, out, browser):
    right = [
        r"$\alpha_n < C$",
        r"$$\boldsymbol\alpha^\top \mathbf K \operatorname{diag}(t)$$",
        r"\begin{align} a &= b \\ c &\le \tfrac12 \end{align}",
    ]
    as_typed = [
        r"$\href{page.html}{x}$",
        r"$\require{html}$",
        r"$\style{color: red}{x}$",
        r"$\def\alpha{\beta}$",
        r"$\newcommand{\alpha}{\beta}$",
        r"$\DeclareMathOperator{\alpha}{beta}$",
        r"$\mmlToken{mi}[href='page.html']{x}$",
        r"$\text{$\eqref{a}$}$",
        r"$\frac{1}$",
        r"$\unknown x$",
        r"$\begin{alignat}{999999999} x \end{alignat}$",
        "</p><script>document.title = 1</script><a href=page.html>x</a>",
    ]
    stray = "$x^{2$ and so on to $y$"
    answer = "\n".join([*as_typed, *right, r"It costs \$5."])
    grade({"ada.ipynb": quiz(answer=answer), "bo.ipynb": quiz(answer=stray)})
    with browser.new_page() as page:
        asked = []
        page.on("request", lambda request: asked.append(request.url))
        page.goto(url := (out / "written.html").as_uri())
        page.wait_for_selector("body[data-typeset]")
        formulas = page.locator("section mjx-container").all()
        assert [formula.get_attribute("title") for formula in formulas] == right
        shown = page.inner_text("body")
        assert [text for text in [*as_typed, stray, "costs $5."] if text not in shown] == []
        assert page.locator("a, section script").count() == 0 and asked == [url]
