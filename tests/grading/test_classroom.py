"""Whole runs: downloads, marks by hand, resuming, and text that must stay text."""

import json
import signal
import subprocess
import sys
import time

import pytest

from amlcourse.grading.submissions import download
from amlcourse.grading.submissions import files as handed_in
from tests.grading.classes import (
    SQUARES,
    TASKS,
    code,
    command,
    dump,
    grades,
    needs_sandbox,
    quiz,
    quiz_sheet,
    rows,
    text,
    verdicts,
    write,
    zipped,
)

pytestmark = needs_sandbox


def enter(out, old, new):
    path = out / "marks.csv"
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize(
    ("names", "students"),
    [
        (
            ["roeada_11_901_quiz.ipynb", "doebo_LATE_12_902_my_1_2_quiz-1.ipynb"],
            {"roeada_11": "11", "doebo_12": "12"},
        ),
        (["anon_x1_901_q.ipynb", "LATE_anon_y2_9_q.ipynb"], {"anon_x1": "x1", "anon_y2": "y2"}),
        (
            ["Ada Roé_7_assignsubmission_file_/q.ipynb", "Bo_8_assignsubmission_file_q.ipynb"],
            {"Ada Roé_7": "7", "Bo_8": "8"},
        ),
        (["Ada_7_assignsubmission_file/q.ipynb"], {"Ada_7": "7"}),
        (["all/ada.ipynb", "all/bo/q.ipynb", "all/list.csv"], {"ada": "", "bo": ""}),
        (["ada/quiz.ipynb", "ada/helper.py"], {"ada": ""}),
        (["all/ada.ipynb", "all/quiz.ipynb"], {"ada": "", "quiz": ""}),
        (["s_2_27_ada.ipynb", "s_2_27_bo.ipynb"], {"s_2_27_ada": "", "s_2_27_bo": ""}),
    ],
)
def test_a_download_is_sorted_by_student(names, students, tmp_path):
    write(tmp_path, {"class.zip": zipped(dict.fromkeys(names, ""))})
    with download.open_submissions(tmp_path / "class.zip", tmp_path / "out", "quiz") as found:
        assert {each.student: each.lms_id for each in found} == students


@pytest.mark.parametrize("name", ["../ada.ipynb", "/ada.ipynb", "a\\..\\..\\b.ipynb", "C:/a.ipynb"])
def test_an_archive_with_a_path_that_leaves_is_refused(name, grade, out):
    said = grade({"class.zip": zipped({name: quiz()})}, source="class.zip", status=1)
    assert "leaves its folder" in said and not out.exists()


def test_large_archives_and_links_are_refused(grade, out, tmp_path, monkeypatch):
    monkeypatch.setattr(handed_in, "MAX_CLASS_MB", 1)
    monkeypatch.setattr(handed_in, "MAX_STUDENT_MB", 1)
    files = {"big.zip": zipped({"a.ipynb": " " * 2**21}), "ada.ipynb": quiz()}
    assert "more than 1 MB" in grade(files, source="big.zip", status=1)
    write(tmp_path / "in", files)
    (tmp_path / "in/link.ipynb").symlink_to(tmp_path / "quiz.ipynb")
    grade({})
    found = grades(out)
    assert "more than 1 MB" in found["big"]["status"] and "a link" in found["link"]["status"]
    assert [row["total"] for row in found.values()] == ["3", "", ""]


def test_a_wrong_earlier_task_does_not_cost_one_that_calls_it(grade, out):
    grade(
        {
            "ada.ipynb": quiz(SQUARES, "def double_sum(x):\n    return double(x=x).sum()"),
            "bo.ipynb": quiz(SQUARES, "def double_sum(x):\n    return double(x).mean()"),
            "cy.ipynb": quiz(SQUARES, "def double_sum(x):\n    return double(None)"),
            "di.ipynb": quiz("def double(x):\n    return x * double_sum(x) / x.sum()", ""),
        }
    )
    assert [row["total"] for row in grades(out).values()] == ["2", "0", "0", "0"]
    assert "correct `double`" in verdicts(out, "ada")["double_sum"]["diagnosis"]


def test_written_answers_are_gathered_marked_and_added(grade, out):
    stripped = json.loads(quiz(answer="YOUR ANSWER HERE"))["cells"]
    stripped[-2:-1] = [text("YOUR ANSWER HERE"), code("# In a new cell.")]
    grade({"ada.ipynb": quiz(), "bo.ipynb": dump(stripped), "cy.ipynb": quiz(answer="")})
    page = (out / "written.html").read_text()
    assert "Because." in page and "In a new cell." in page and "The end" not in page
    assert [row["student"] for row in rows(out / "marks.csv")] == ["ada", "bo"]

    enter(out, "ada,why,,2,", 'bo,double,0,,Copied,\nada,why,"1,5",2,Nearly')
    by_hand = (out / "marks.csv").read_bytes()
    assert "3 unchanged" in grade({})
    found = [(row["total"], row["max_total"], row["why"]) for row in grades(out).values()]
    assert found == [("4.5", "5", "1.5"), ("2", "5", ""), ("3", "5", "0")]
    assert "Nearly" in (out / "feedback/ada.html").read_text()
    assert (out / "marks.csv").read_bytes() == by_hand

    assert "ada has changed that answer" in grade({"ada.ipynb": quiz(answer="Otherwise.")})
    assert grades(out)["ada"]["why"] == ""
    assert [row["mark"] for row in rows(out / "marks.csv")] == ["0", "1,5", "", ""]


def test_an_answer_in_the_wrong_place_is_not_taken_for_blank(grade, out):
    misplaced = quiz(answer="YOUR ANSWER HERE").replace("Why is it so?", "Why (by symmetry) so?")
    grade({"ada.ipynb": misplaced})
    assert grades(out)["ada"]["why"] == "" and "by symmetry" in (out / "written.html").read_text()


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("ada,why,3,2,", "from 0 to 2"),
        ("ada,why,nan,2,", "from 0 to 2"),
        ("ada,why,1,5,2,", "stray comma"),
        ("ada,how,1,2,", "none of"),
        ("zed,double,1,,,\nada,why,,2,", "not one student"),
        ("ada,why,2,,,\nada,why,1,2,", "another mark"),
    ],
)
def test_a_bad_mark_is_named_and_changes_nothing(row, cause, grade, out):
    grade({"ada.ipynb": quiz()})
    enter(out, "ada,why,,2,", row)
    before = [(out / name).read_bytes() for name in ("marks.csv", "grades.csv")]
    assert cause in grade({}, status=1)
    assert before == [(out / name).read_bytes() for name in ("marks.csv", "grades.csv")]


def test_no_run_destroys_earlier_results(grade, out, tmp_path):
    grade({"ada.ipynb": quiz(SQUARES)}, "--seed", 5)
    assert "seed 5" in grade({}, "--seed", 6, status=1)
    (out / "grades.csv").write_text("edited by hand")
    write(tmp_path / "late", {"bo.ipynb": quiz()})
    assert "previous one is in" in grade({}, source="late")
    assert {name: row["total"] for name, row in grades(out).items()} == {"ada": "2", "bo": "3"}
    assert [path.read_text() for path in out.glob("earlier/*/grades.csv")] == ["edited by hand"]

    write(tmp_path, {"quiz.tasks.py": TASKS.replace("x + x", "x * x")})
    grade({})
    assert grades(out)["ada"]["total"] == "3" and "have changed" in grades(out)["bo"]["status"]


@pytest.mark.parametrize("first", [quiz(SQUARES), "{"], ids=["wrong", "damaged"])
def test_running_the_first_download_again_does_not_undo_late_work(first, grade, out, tmp_path):
    grade({"ada.ipynb": first, "bo.ipynb": quiz()})
    write(tmp_path / "late", {"ada.ipynb": quiz()})
    assert "Counted the later upload" in grade({}, source="late")
    assert "Counted the later upload" in grade({})
    assert grades(out)["ada"]["total"] == "3"

    (out / "records/ada.json").unlink()
    grade({})
    assert grades(out)["ada"]["total"] in ("2", "")


def test_the_wrong_download_is_undone_by_the_right_one(grade, out, tmp_path):
    grade({"ada.ipynb": quiz(), "bo.ipynb": quiz()})
    write(tmp_path / "other", {"ada.ipynb": dump([code("def unrelated(): pass")]), "bo.pdf": ""})
    assert "wrong sheet" in grade({}, source="other")
    grade({})
    assert [row["total"] for row in grades(out).values()] == ["3", "3"]


def test_a_file_that_is_changed_and_changed_back_counts_as_it_is(grade, out):
    for work, total in [(quiz(SQUARES), "2"), (quiz(), "3"), (quiz(SQUARES), "2")]:
        grade({"ada.ipynb": work})
        assert grades(out)["ada"]["total"] == total


def test_counting_marks_starts_no_sandbox(grade, out, monkeypatch):
    grade({"ada.ipynb": quiz()})
    enter(out, "ada,why,,", "ada,why,2,")
    monkeypatch.setenv("PATH", "")
    grade({})
    assert grades(out)["ada"]["total"] == "5"


def test_the_same_seed_gives_the_same_feedback(tmp_path):
    guess = "def double(x):\n    return np.random.normal(size=len(x))"
    sheet, handed_in = quiz_sheet(tmp_path), write(tmp_path / "in", {"ada.ipynb": quiz(guess)})
    pages = []
    for n, seed in enumerate([7, 7, 8]):
        command("grade", sheet, handed_in, "--out", tmp_path / f"out{n}", "--seed", seed)
        pages.append((tmp_path / f"out{n}/feedback/ada.html").read_text())
    assert pages[0] == pages[1] != pages[2]


def test_an_interrupted_run_resumes(grade, out, tmp_path):
    slow = "import time\ndef double(x):\n    time.sleep(0.5)\n    return 2 * x"
    write(tmp_path / "in", {"ada.ipynb": quiz(), "bo.ipynb": quiz(slow), "cy.ipynb": quiz(slow)})
    arguments = ["grade", tmp_path / "quiz.ipynb", tmp_path / "in", "--out", out, "--jobs", "1"]
    with subprocess.Popen(
        [sys.executable, "-m", "amlcourse", *arguments],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not (out / "records/ada.json").exists() and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
    assert process.returncode == 130 and not (out / "grades.csv").exists()
    assert "unchanged since" in grade({})
    assert [row["total"] for row in grades(out).values()] == ["3"] * 3


def test_a_judge_that_fails_stops_only_that_submission(grade, out, tmp_path):
    judge = "judge=lambda found, *_: None if found.any() else 1 / 0, points=1"
    write(tmp_path, {"quiz.tasks.py": TASKS.replace("points=1", judge)})
    grade({"ada.ipynb": quiz("def double(x):\n    return 0 * x"), "bo.ipynb": quiz()})
    assert [row["total"] for row in grades(out).values()] == ["", "3"]


def test_students_text_stays_text(grade, out):
    tag = "<img src=x onerror=alert(1)>"
    raises = f"def double(x):\n    raise type({tag!r}, (Exception,), {{}})({tag!r} + '\\ud800')"
    files = {f"{tag}.ipynb": quiz(raises, answer=tag), "=1+1.ipynb": quiz(), "@a;=b.ipynb": "{"}
    grade(files | {"Ada.ipynb": quiz(), "ada.ipynb": quiz(SQUARES)})
    pages = [path.read_text() for path in out.rglob("*.html")]
    assert len(pages) == 7 and not any("<img" in page for page in pages)
    assert {"'=1+1", "'@a;'=b", tag, "Ada", "ada"} == set(grades(out))
    enter(out, "'=1+1,why,", "=1+1,why,2")
    enter(out, "Ada,why,", "Ada,why,1")
    grade({})
    assert [grades(out)[name]["why"] for name in ("'=1+1", "Ada", "ada")] == ["2", "1", ""]
