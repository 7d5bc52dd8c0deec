"""`amlcourse term`."""

from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from amlcourse.grading.marks.term import _best
from tests.grading import lms
from tests.grading.classes import (
    SQUARES,
    add,
    command,
    fill_in,
    needs_sandbox,
    quiz,
    quiz_sheet,
    rows,
    write,
)
from tests.grading.lms import canvas_file, moodle_file

RIGHT, WRONG = quiz(answer=""), quiz(SQUARES, answer="")  # 3 and 2 points


class Term:
    def __init__(self, folder):
        self.folder, self.sheet, self.weeks = folder, quiz_sheet(folder), {}

    def grade(self, week, files=(), system=None):
        source = write(self.folder / "in" / week, dict(files))
        export = system and write(self.folder, {"export.csv": system.export()}) / "export.csv"
        self.weeks[week] = self.folder / week
        options = ["--gradebook", export] if system else []
        command("grade", self.sheet, source, "--out", self.weeks[week], "--jobs", 1, *options)
        return self.weeks[week]

    def run(self, *options, status=0):
        return command("term", *self.weeks.values(), "--out", self.folder, *options, status=status)

    def totals(self, *options, column="total"):
        self.run(*options)
        return {row["student"]: row[column] for row in rows(self.folder / "totals.csv")}


@pytest.fixture
def term(tmp_path):
    return Term(tmp_path)


@needs_sandbox
def test_weights_and_the_lowest(term):
    term.grade("a", {"ada.ipynb": RIGHT, "Bo_Doe.ipynb": WRONG})
    term.grade("b", {"ada.ipynb": WRONG})
    term.grade("c", {"ada.ipynb": RIGHT, "doe bo.ipynb": RIGHT})
    assert "Counted as 0, with nothing handed in for b: Bo_Doe" in term.run()
    assert list(rows(term.folder / "totals.csv")[1].items())[:6] == [
        *[("student", "Bo_Doe"), ("a", "2"), ("b", "0"), ("c", "3")],
        *[("total", "5"), ("max_total", "9")],
    ]
    assert term.totals("--weights", "1,0.5,2") == {"ada": "10", "Bo_Doe": "8"}
    assert term.totals("--drop-lowest", 1) == {"ada": "6", "Bo_Doe": "5"}
    assert term.totals("--drop-lowest", 1, column="dropped") == {"ada": "b", "Bo_Doe": "b"}
    assert "3 positive numbers" in term.run("--weights", "1,x,2", status=1)
    assert "would leave none" in term.run("--drop-lowest", 3, status=1)


@needs_sandbox
def test_ungraded_work_is_never_summed_as_0_nor_dropped(term):
    names = {11: "Ada", 12: "Bo", 13: "Cy", 14: "Di", 15: "Ed", 16: "Flo"}
    term.grade("a", {canvas_file(names[n], n, n): RIGHT for n in names}, lms.Canvas(names))
    canvas = lms.Canvas(names, grades={(14, "Quiz (5)"): "EX", (15, "Quiz (5)"): "4"})
    files = {
        canvas_file(names[n], n, n): work for n, work in [(11, quiz()), (12, quiz()), (13, "{")]
    }
    out = term.grade("b", files, canvas)
    fill_in(out / "marks.csv", {"student": "ada_11"}, mark="2")
    assert "Run `amlcourse grade` on it again" in term.run(status=1)
    term.grade("b")
    expected = {"ada_11": "8", "bo_12": "", "cy_13": "", "di_14": "3", "ed_15": "", "flo_16": "3"}
    assert term.totals() == expected
    assert term.totals(column="max_total")["di_14"] == "3"
    assert term.totals("--drop-lowest", 1) == expected | {"ada_11": "5"}

    add(out, "Ed,adjustment,4,,Marked in Canvas.\nCy,adjustment,EX")
    term.grade("b")
    assert term.totals() == expected | {"ed_15": "7", "cy_13": "3"}


@needs_sandbox
def test_moodle_students_are_joined_although_their_numbers_change(term):
    first, second = {1: "Ada Roé", 2: "Bo Doe"}, {2: "Ada Roé", 1: "Bo Doe"}
    files = {moodle_file("Ada Roé", 1): RIGHT, moodle_file("Bo Doe", 2): WRONG}
    term.grade("a", files, lms.Moodle(first))
    term.grade("b", {moodle_file("Ada Roé", 2): RIGHT, moodle_file("Bo Doe", 1): WRONG})
    term.grade("c", {moodle_file("T", 1): WRONG})
    assert set(term.totals().values()) == {""} and "T_1 may be their work" in term.run()
    term.grade("c", system=lms.Moodle(second, {1: "T", 2: "T"}))
    assert term.totals() == {"Ada Roé_1": "8", "Bo Doe_2": "6"}


@needs_sandbox
def test_namesakes_are_not_mixed_up(term):
    for week in "ab":
        term.grade(week, {moodle_file("Bo Doe", 1): RIGHT, moodle_file("Bo Doe", 2): WRONG})
    assert set(term.totals().values()) == {""} and "several students are called" in term.run()


@needs_sandbox
def test_nobody_gets_0_while_there_is_work_of_an_unknown_owner(term):
    names = {11: "Ada", 12: "Bo"}
    term.grade("a", {"ada.ipynb": RIGHT, "bo.ipynb": RIGHT}, lms.Canvas(names))
    out = term.grade("b", {"ada.ipynb": RIGHT, "final.ipynb": WRONG}, lms.Canvas(names))
    assert term.totals() == {"ada": "6", "bo": "", "final": ""}
    fill_in(out / "uploads.csv", {"handed_in_as": "final"}, belongs_to="Bo")
    term.grade("b")
    assert term.totals() == {"ada": "6", "bo": "5"}


@needs_sandbox
def test_group_work_without_a_worksheet_gives_no_member_0(term):
    term.grade("a", {moodle_file("Ada", 1): RIGHT, moodle_file("Bo", 2): RIGHT})
    for week in "bc":
        term.grade(week, {moodle_file("Team A", 5): RIGHT})
    assert set(term.totals().values()) == {""}


@needs_sandbox
def test_marks_without_an_upload_or_a_place_in_the_gradebook_are_no_0(term):
    names = {11: "Ada", 12: "Bo", 13: "Cy"}
    term.grade("a", {f"{name}.ipynb": RIGHT for name in names.values()}, lms.Canvas(names))
    out = term.grade("b", {"Ada.ipynb": RIGHT}, lms.Canvas({11: "Ada", 12: "Bo"}))
    add(out, "Bo,why,2")
    term.grade("b")
    assert term.totals() == {"Ada": "6", "Bo": "", "Cy": ""}
    assert term.totals(column="status")["Cy"] == "b: not in its gradebook"


sheets = st.integers(1, 20).flatmap(lambda most: st.tuples(st.integers(0, most), st.just(most)))


@given(st.lists(sheets, min_size=1, max_size=7), st.data())
def test_the_sheets_that_are_kept_give_the_best_percentage(points, data):
    count = data.draw(st.integers(1, len(points)))

    def fraction(kept):
        return sum(earned for earned, _ in kept) / sum(most for _, most in kept)

    kept = [points[n] for n in _best(dict(enumerate(points)), count)]
    assert len(kept) == count
    assert fraction(kept) == pytest.approx(max(map(fraction, combinations(points, count))))
