"""Marks folders of format 1. Commit 5839811 wrote format_1/, from FIRST and then LATE."""

import json
import shutil
from pathlib import Path

import pytest

from tests.grading.classes import (
    SQUARES,
    command,
    grades,
    needs_sandbox,
    quiz,
    rows,
    totals,
    write,
)
from tests.grading.lms import download

pytestmark = needs_sandbox

FIRST = {
    "ada_11_901_quiz.ipynb": quiz(SQUARES, answer="Early."),
    "bo_12_902_quiz.ipynb": quiz(SQUARES),
    "cy_13_903_quiz.pdf": "%PDF",
    "di_14_904_quiz.ipynb": quiz(answer="![](attachment:lost.png)"),
    "ed_15_905_quiz.ipynb": quiz(),
}
LATE = {"ada_LATE_11_950_quiz-1.ipynb": quiz(SQUARES + " + 0", answer="Late.")}
TOTALS = {"ada_11": "4.5", "bo_12": "3.25", "cy_13": "3.5", "di_14": "4", "ed_15": "3"}


@pytest.fixture(autouse=True)
def old_folder(out, tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).with_name("format_1"), out, copy_function=shutil.copyfile)
    monkeypatch.chdir(tmp_path)  # the records name their downloads first.zip and late.zip


@pytest.mark.parametrize("in_place", [True, False])
@pytest.mark.parametrize("order", ["first late first", "late first late"])
def test_seed_late_work_and_marks_by_hand_are_kept(order, in_place, grade, out, tmp_path):
    before, marks = grades(out), rows(out / "marks.csv")
    assert totals(out) == TOTALS
    prefix = "" if in_place else "moved-"
    write(tmp_path, {f"{prefix}first.zip": download(FIRST), f"{prefix}late.zip": download(LATE, 5)})
    for name in order.split():
        assert "seed 7" in grade(source=f"{prefix}{name}.zip")
        assert all(before[name].items() <= row.items() for name, row in grades(out).items())
        assert rows(out / "marks.csv") == marks
    assert json.loads((out / "run.json").read_bytes())["format"] == 2
    assert grades(out)["ada_11"]["late"] == "late"
    assert "Good." in (out / "feedback/ada_11.html").read_text()
    assert not (out / "gradebook.csv").exists() and list(out.glob("earlier/*/gradebook.csv"))


def test_a_mark_does_not_pass_to_work_that_arrives_with_the_migration(grade, out):
    grade({"bo_LATE_12_960_quiz.ipynb": quiz()})
    assert totals(out) == TOTALS | {"bo_12": "4"}


def test_an_older_download_that_the_folder_never_saw_replaces_nothing(grade, out):
    older = download({"bo_12_800_quiz.ipynb": quiz("")})
    assert "in doubt" in grade({"older.zip": older}, source="older.zip")
    grade({"all.zip": download(FIRST)}, source="all.zip")
    assert totals(out) == TOTALS


def test_term_reads_it_unchanged(out, tmp_path):
    command("term", out, "--out", tmp_path)
    found = {row["student"]: row["total"] for row in rows(tmp_path / "totals.csv")}
    assert found == TOTALS | {"ed_15": ""}  # whose answer waits for its mark
    assert "format" not in (out / "run.json").read_text()


def test_a_moodle_name_without_capitals_is_not_taken_for_canvass(out, tmp_path):
    for path in [*out.glob("records/*"), out / "grades.csv"]:
        text = path.read_text().replace("ada_11", "王小明_11").replace("bo_12", "Bo Doe_12")
        path.write_text(text, encoding="utf-8")
    second = shutil.copytree(out, tmp_path / "second")
    for path in [*second.glob("records/*"), second / "grades.csv"]:
        text = path.read_text(encoding="utf-8").replace("_11", "_21").replace('"11"', '"21"')
        path.write_text(text, encoding="utf-8")
    command("term", out, second, "--out", tmp_path)
    assert rows(tmp_path / "totals.csv")[-1]["total"] == "9"


def test_a_newer_format_is_refused(grade, out):
    (out / "run.json").write_text('{"format": 3, "sheet": "quiz", "seed": 7}')
    assert "newer amlcourse" in grade(FIRST, status=1)
