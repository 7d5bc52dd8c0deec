"""Marks by hand belong to the work that they were given for."""

import json

import pytest

from tests.grading.classes import (
    SQUARES,
    add,
    code,
    dump,
    fill_in,
    grades,
    needs_sandbox,
    quiz,
    rows,
    totals,
    write,
)

pytestmark = needs_sandbox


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


@pytest.mark.parametrize("copied_from", ["ada", "bo"])
def test_a_copied_row_overrules_and_stays_with_its_work(copied_from, grade, out):
    grade({"ada.ipynb": quiz(SQUARES), "bo.ipynb": quiz(SQUARES)})
    [row] = [row for row in rows(out / "marks.csv") if row["student"] == copied_from]
    add(out, f"ada,double,0.5,2,,{row['answer_id']}")
    assert "changed that answer" not in grade()
    assert totals(out) == {"ada": "2.5", "bo": "2"}
    assert "ada has changed that answer" in grade({"ada.ipynb": quiz(SQUARES + " + 1")})
    assert totals(out) == {"ada": "2", "bo": "2"}


def test_a_late_upload_that_adds_empty_cells_keeps_its_marks(grade, out):
    grade({"ada_11_1_quiz.ipynb": quiz(SQUARES)})
    fill(out, "ada_11,why", 2)
    add(out, "ada_11,double,0.5")
    cells = json.loads(quiz(SQUARES))["cells"]
    padded = dump([code(""), *cells[:-1], code(" "), cells[-1], code("")])
    grade({"ada_LATE_11_2_quiz-1.ipynb": padded}, source="late")
    assert totals(out) == {"ada_11": "4.5"}


def test_a_comment_without_a_mark_is_shown(grade, out):
    grade({"ada.ipynb": quiz(SQUARES)})
    fill_in(out / "marks.csv", {"question": "why"}, comment="See me.")
    add(out, "ada,double,,,Nearly.")
    grade()
    page = (out / "feedback/ada.html").read_text()
    assert "See me." in page and "Nearly." in page and "2 of 3 points</b> so far" in page


def test_one_row_gives_partial_credit_to_all_who_made_a_mistake(grade, out):
    other = quiz("def double(x):\n    return x")
    grade({"ada.ipynb": quiz(SQUARES), "bo.ipynb": quiz(SQUARES), "cy.ipynb": other})
    assert "<code>mistake: squared,double,0.5," in (out / "class.html").read_text()
    add(out, "bo,double,0.25\nMistake: Squared,double,0.5,,Read the task.\nmistake: cubed,double,1")
    said = grade({"di.ipynb": quiz(SQUARES), "ed.ipynb": quiz()}, source="late")
    assert totals(out) == {"ada": "2.5", "bo": "2.25", "cy": "2", "di": "2.5", "ed": "3"}
    assert "Read the task." in (out / "feedback/di.html").read_text()
    assert "applies to nobody. The mistakes in double: squared, wrong value" in said
    grade({"ada.ipynb": quiz()})
    assert totals(out)["ada"] == "3" and "Read the" not in (out / "feedback/ada.html").read_text()


def test_adjustments_add_up_and_outlast_a_new_upload(grade, out):
    files = {"ada_LATE_11_1_q.ipynb": quiz(), "bo_12_2_q.ipynb": quiz(), "cy_13_3_q.ipynb": quiz()}
    assert "Late: ada_11" in grade(files)
    add(out, "all late,adjustment,-1,,A day late.\nada_11,Adjustment,'+0.25\ncy,adjustment,\u22129")
    grade({"ada_LATE_11_4_q.ipynb": quiz(SQUARES)}, source="late")
    assert totals(out) == {"ada_11": "1.25", "bo_12": "3", "cy_13": "0"}
    assert [row["adjustment"] for row in grades(out).values()] == ["-0.75", "", "-9"]
    page = (out / "feedback/ada_11.html").read_text()
    assert "A day late." in page and "Handed in late" in page
    add(out, "bo,adjustment,-10%")
    assert "neither a number of points nor EX" in grade(status=1)


def test_every_slip_is_named_at_once(grade, out):
    grade({"ada.ipynb": quiz(), "bob.ipynb": quiz()})
    marks = (out / "marks.csv").read_text().replace(",why,,", ",why,1,")
    swapped = marks.replace("ada,", "x,").replace("bob,", "ada,").replace("x,", "bob,")
    (out / "marks.csv").write_text(swapped + "adda,double,1\nada,adjustment,15\n")
    said = grade(status=1)
    assert said.count("Was one column sorted alone?") == 2
    assert "Is it ada?" in said and "more than the sheet's 5 points" in said


def test_a_missing_marks_file_takes_back_no_marks(grade, out):
    grade({"ada.ipynb": quiz()})
    (out / "marks.csv").unlink()
    assert "marks.csv is missing" in grade(status=1)
    (out / "marks.csv").touch()
    grade()
    assert len(rows(out / "marks.csv")) == 1
