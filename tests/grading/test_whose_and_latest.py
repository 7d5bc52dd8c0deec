"""Whose work an upload is, and which is the latest."""

import os
import random
import shutil

import pytest

from tests.grading import lms
from tests.grading.classes import (
    SQUARES,
    add,
    code,
    command,
    dump,
    fill_in,
    grades,
    needs_sandbox,
    quiz,
    quiz_sheet,
    rows,
    totals,
    write,
)
from tests.grading.lms import canvas_file, download, moodle_file

pytestmark = needs_sandbox

RIGHT, WRONG, WORSE = quiz(), quiz(SQUARES), quiz(SQUARES, "")  # 3, 2 and 0 points
CLASS = {11: "Roé, Ada", 12: "Doe, Bo", 13: "Poe, Cy"}
FIRST = download({canvas_file("Roé, Ada", 11, 901): WRONG, canvas_file("Doe, Bo", 12, 902): WRONG})
LATE = download({canvas_file("Roé, Ada", 11, 950, "quiz-1.ipynb", late=True): RIGHT})


@pytest.fixture
def book(tmp_path):
    def option(system):
        return "--gradebook", write(tmp_path, {"export.csv": system.export()}) / "export.csv"

    return option


def settle(out, handed_in_as, **cells):
    fill_in(out / "uploads.csv", {"handed_in_as": handed_in_as}, **cells)


def imported(out):
    canvas = lms.Canvas(CLASS)
    canvas.take(out / "gradebook.csv")
    return {user: grade for (user, _), grade in canvas.grades.items()}


def test_a_download_that_is_renamed_and_run_again_does_not_undo_late_work(grade, out, tmp_path):
    grade({"submissions.zip": FIRST}, source="submissions.zip")
    (tmp_path / "submissions.zip").rename(tmp_path / "first.zip")
    grade({"submissions.zip": LATE}, source="submissions.zip")
    grade(source="first.zip")
    assert totals(out) == {"roéada_11": "3", "doebo_12": "2"}
    assert [row["late"] for row in grades(out).values()] == ["", "late"]


def test_the_later_upload_wins_when_it_is_graded_first(grade, out):
    grade({"late.zip": LATE}, source="late.zip")
    assert "by Canvas's numbers" in grade({"first.zip": FIRST}, source="first.zip")
    assert totals(out)["roéada_11"] == "3"

    fill_in(out / "uploads.csv", {"number": "901"}, counts="Yes")
    assert "chooses" in grade(source="late.zip")
    assert (totals(out)["roéada_11"], "late" in grades(out)["roéada_11"]) == ("2", False)


def a_term_of_uploads(system, rng):
    """Downloads on several days, the export, and the total that each student's last work earns."""
    names = {n: f"Name{'abcdef'[n - 11]} Test" for n in range(11, 17)}
    groups = {11: "Team A", 12: "Team A", 13: "Team B", 14: "Team B"} if "teams" in system else {}
    units = {groups.get(n, names[n]): n for n in names if n in groups or system != "moodle teams"}
    present, last, downloads, number = {}, {}, [], 900
    for day in range(1, 5):
        for name, n in rng.sample(sorted(units.items()), len(units) if day == 1 else 2):
            work, last[name] = rng.choice([(RIGHT, "3"), (WRONG, "2"), (WORSE, "0"), ("{", "")])
            number += 1
            if "canvas" in system:
                user = rng.choice([m for m in groups if groups[m] == name] or [n])
                present[name] = canvas_file(name, user, number, late=day > 2), work
            else:
                present[name] = moodle_file(name, 30 - n if groups else n), work
        downloads.append(download(dict(present.values()), day))
    files = {
        "export.csv": (
            lms.Canvas(names) if "canvas" in system else lms.Moodle(names, groups)
        ).export()
    }
    if system == "canvas teams":
        files["groups.csv"] = lms.canvas_groups((names[n], n, groups.get(n, "")) for n in names)
    owner = {n: groups.get(n, names[n]) for n in names}
    return downloads, files, {str(n): last[owner[n]] for n in names if owner[n] in last}


@pytest.mark.parametrize("seed", range(int(os.environ.get("ORDER_SEEDS", 1))))
@pytest.mark.parametrize("system", ["canvas", "canvas teams", "moodle", "moodle teams"])
def test_any_order_and_repetition_of_downloads_gives_the_same_grades(system, seed, tmp_path):
    rng = random.Random(f"{system} {seed}")
    downloads, files, expected = a_term_of_uploads(system, rng)
    sheet = quiz_sheet(write(tmp_path, files))
    given = [["--gradebook", tmp_path / "export.csv"]]
    given += [["--groups", tmp_path / "groups.csv"]] * ("groups.csv" in files)
    tables = set()
    for trial in range(3):
        order = downloads + rng.choices(downloads, k=trial)
        rng.shuffle(order)
        runs, out = [rng.randrange(len(order)) for _ in given], tmp_path / f"out{trial}"
        for n, content in enumerate(order):
            source = tmp_path / rng.choice(["submissions.zip", f"{trial}-{n}.zip"])
            source.write_bytes(content)
            options = [
                word for run, each in zip(runs, given, strict=True) if run == n for word in each
            ]
            command("grade", sheet, source, "--out", out, "--seed", 1, "--jobs", 1, *options)
        assert {name.rpartition("_")[2]: total for name, total in totals(out).items()} == expected
        tables.add((out / "grades.csv").read_text())
    assert len(tables) == 1


def test_a_copy_of_an_unpacked_download_does_not_undo_late_work(grade, out, tmp_path):
    grade({moodle_file("Ada", 7): WRONG})
    grade({moodle_file("Ada", 7): RIGHT}, source="late")
    shutil.copytree(tmp_path / "in", tmp_path / "copy", copy_function=shutil.copyfile)
    assert "by its date" in grade(source="copy")
    assert totals(out) == {"Ada_7": "3"}


def test_a_repaired_file_counts_in_place_of_the_damaged_upload(grade, out):
    name = canvas_file("Doe, Bo", 12, 902)
    grade({name: RIGHT})
    grade({"all.zip": download({name: RIGHT[:-9]})}, source="all.zip")
    assert totals(out) == {"doebo_12": "3"}


def test_uploads_that_nothing_tells_apart_wait_for_a_decision(grade, out):
    grade({"a.zip": download({moodle_file("Ada", 7): WRONG})}, source="a.zip")
    said = grade({"b.zip": download({moodle_file("Ada", 7): RIGHT})}, source="b.zip")
    assert totals(out) == {"Ada_7": ""} and "write yes under counts in uploads.csv" in said
    fill_in(out / "uploads.csv", {"upload": rows(out / "uploads.csv")[1]["upload"]}, counts="yes")
    grade(source="a.zip")
    assert totals(out) == {"Ada_7": "3"}


def test_an_extension_makes_the_newer_download_count(grade, out):
    on_time = download({canvas_file("Roé, Ada", 11, 990): WORSE}, day=9)
    grade({"extended.zip": on_time}, source="extended.zip")
    grade({"late.zip": LATE}, source="late.zip")
    assert totals(out) == {"roéada_11": "0"} and "late" not in grades(out)["roéada_11"]


@pytest.mark.parametrize("has_gradebook", [False, True])
def test_a_file_from_outside_the_lms_asks_which_counts(has_gradebook, grade, out, book):
    grade({"first.zip": FIRST}, *book(lms.Canvas(CLASS)) * has_gradebook, source="first.zip")
    said = grade({"ada_roe.ipynb": RIGHT}, source="ada_roe.ipynb")
    assert "For roéada_11, write yes under counts" in said
    assert totals(out) == {"roéada_11": "", "doebo_12": "2"}
    settle(out, "ada_roe", counts="yes")
    grade(source="first.zip")
    assert totals(out) == {"roéada_11": "3", "doebo_12": "2"}
    assert not has_gradebook or imported(out) == {11: "3", 12: "2"}


@pytest.mark.parametrize(
    "name", ["u11", "00117", "11", "Ada_Roé", "Ada Roe\u0301", "u11@example.org"]
)
def test_a_plain_file_is_matched_by_its_name(name, grade, out, book):
    grade({f"{name}.ipynb": RIGHT}, *book(lms.Canvas(CLASS)))
    assert imported(out) == {11: "3"}


def test_work_of_an_unknown_owner_is_nobodys_until_it_is_settled(grade, out, book):
    namesakes = lms.Canvas(CLASS | {14: "Doe, Bo"})
    said = grade({"bo_doe.ipynb": RIGHT, "final.ipynb": WRONG}, *book(namesakes))
    assert imported(out) == {} and "doebo_12 or doebo_14" in said and "belongs_to" in said
    settle(out, "final", belongs_to="Zed")
    assert "'Zed' is no student" in grade(status=1)
    settle(out, "final", belongs_to="Cy Poe + u11")
    settle(out, "bo_doe", belongs_to="14")
    grade()
    assert imported(out) == {11: "2", 13: "2", 14: "3"}


@pytest.mark.parametrize("header", [lms.ENGLISH, lms.GERMAN, lms.FRENCH], ids=["en", "de", "fr"])
def test_a_moodle_teams_points_go_to_its_members(header, grade, out, book):
    names = {11: "Ada Roé", 12: "Bo Doe", 13: "Cy Poe", 14: "Di Loe"}
    teams = {11: "Team A", 12: "Team A", 13: "Team_B?"}
    moodle = lms.Moodle(names, teams, {13: "Submitted - 2 days 1 hour late"}, header)
    files = {moodle_file("Team A", 13): RIGHT, moodle_file("Team B", 11): WRONG}
    files["Default group_assignsubmission_file/quiz.ipynb"] = RIGHT
    assert "in no group" in grade(
        files, *book(moodle), *["--column", "note"] * (header == lms.FRENCH)
    )
    moodle.take(out / "gradebook.csv", now=0)
    assert {n: float(mark.replace(",", ".")) for n, mark in moodle.grades.items()} == {
        11: 3,
        12: 3,
        13: 2,
    }
    assert grades(out)["Cy Poe_13"]["late"] == "2 days 1 hour late"
    assert grades(out)["Bo Doe_12"]["group"] == "Team A_13"
    assert [r["student"] for r in rows(out / "marks.csv")] == [
        "Team A_13",
        "Team B_11",
        "Default group",
    ]


def test_a_moodle_id_counts_only_with_its_name(grade, out, book):
    moodle = lms.Moodle({13: "Cy Poe", 14: "Di Loe"})
    said = grade(
        {moodle_file("Team A", 13): RIGHT, moodle_file("Di Loe", 14): WRONG}, *book(moodle)
    )
    moodle.take(out / "gradebook.csv", now=0)
    assert moodle.grades == {14: "2"} and "participant 13 is Cy Poe" in said


def test_moodle_with_hidden_names(grade, out, tmp_path):
    export = "Identifier,Status,Grade,Maximum Grade\nParticipant 13,Submitted,,5\n"
    grade(
        {moodle_file("Participant", 13): RIGHT}, "--gradebook", write(tmp_path, {"e": export}) / "e"
    )
    assert rows(out / "gradebook.csv")[0]["Grade"] == "3"


@pytest.mark.parametrize("team", ["The Kernels", "team_13"])
def test_a_canvas_groups_points_go_to_all_members(team, grade, out, book, tmp_path):
    files = {canvas_file(team, 12, 901): RIGHT, canvas_file("Poe, Cy", 13, 902): WRONG}
    assert "--groups" in grade(files, *book(lms.Canvas(CLASS)))
    assert imported(out) == {13: "2"}
    members = [(CLASS[11], 11, team), (CLASS[12], 12, team), (CLASS[13], 13, "")]
    grade({}, "--groups", write(tmp_path, {"g.csv": lms.canvas_groups(members)}) / "g.csv")
    assert imported(out) == {11: "3", 12: "3", 13: "2"} and len(grades(out)) == 3


def test_an_anonymous_id_is_no_users_until_canvas_reveals_it(grade, out, book):
    assert "anonymous" in grade({"anon_00012_901_quiz.ipynb": WRONG}, *book(lms.Canvas(CLASS)))
    assert imported(out) == {}
    fill_in(out / "marks.csv", {"question": "why"}, mark="1.5")
    grade({canvas_file("Roé, Ada", 11, 901): WRONG}, source="named")
    assert imported(out) == {11: "3.5"} and totals(out) == {"roéada_11": "3.5"}


def test_another_sheets_download_is_refused(grade, out):
    grade({"first.zip": FIRST}, source="first.zip")
    other = {canvas_file(CLASS[n], n, 980 + n): dump([code("def other(): pass")]) for n in CLASS}
    assert "wrong sheet" in grade(other, status=1)
    grade(source="first.zip")
    assert totals(out) == {"roéada_11": "2", "doebo_12": "2"}


@pytest.mark.parametrize("way", ["uploads.csv", "records"])
def test_a_dropped_students_rows_stop_nothing(way, grade, out, tmp_path):
    grade({"ada.ipynb": RIGHT, "bo.ipynb": WRONG})
    fill_in(out / "marks.csv", {"student": "bo"}, mark="2")
    with (out / "marks.csv").open("a") as stream:
        stream.write("bo,double,1\nbo,adjustment,-1\n")
    if way == "records":
        (out / "records/bo.json").unlink()
        (tmp_path / "in/bo.ipynb").unlink()
    else:
        settle(out, "bo", counts="no")
    assert grade().count("bo has no work here now") == 3
    assert totals(out) == {"ada": "3"} and not (out / "feedback/bo.html").exists()


def test_two_files_of_one_name_are_settled_and_marked_each_for_itself(grade, out, book):
    grade({"quiz.ipynb": RIGHT}, *book(lms.Canvas(CLASS)))
    settle(out, "quiz", belongs_to="Ada Roé")
    assert "Not matched" in grade({"quiz.ipynb": WRONG}, source="other")
    assert imported(out) == {11: "3"}
    fill_in(out / "uploads.csv", {"belongs_to": ""}, belongs_to="Bo Doe")
    add(out, "Ada Roé,why,2")
    grade()
    assert totals(out) == {"roéada_11": "5", "doebo_12": "2"}


def test_a_mark_does_not_follow_a_student_into_another_group(grade, out, book, tmp_path):
    def groups(of_bo):
        members = [(CLASS[11], 11, "Red"), (CLASS[12], 12, of_bo), (CLASS[13], 13, "Blue")]
        return "--groups", write(tmp_path, {"g.csv": lms.canvas_groups(members)}) / "g.csv"

    files = {canvas_file("Red", 11, 901): RIGHT, canvas_file("Blue", 13, 902): WRONG}
    grade(files, *book(lms.Canvas(CLASS)), *groups("Red"))
    add(out, "Bo Doe,why,2")
    grade()
    assert totals(out)["doebo_12"] == "5"
    for _ in range(2):
        assert "is not counted" in grade({}, *groups("Blue"))
        assert totals(out)["doebo_12"] == "2"


def test_feedback_does_not_go_to_the_uploader_of_anothers_work(grade, out, book):
    grade({"first.zip": FIRST}, *book(lms.Canvas(CLASS)), source="first.zip")
    settle(out, "roéada_11", belongs_to="Cy Poe")
    grade(source="first.zip")
    assert set(lms.canvas_feedback(out / "feedback.zip")) == {(12, 902)}
    fill_in(out / "marks.csv", {"student": "roéada_11"}, mark="1")  # the row goes with the work
    grade(source="first.zip")
    assert totals(out) == {"doebo_12": "2", "poecy_13": "3"}


@pytest.mark.parametrize("order", ["121", "21"])
def test_an_older_worksheet_does_not_take_back_lateness(order, grade, out, tmp_path):
    for day, status in [(1, "Submitted"), (2, "Submitted - 1 day late")]:
        files = {f"{day}.csv": lms.Moodle({7: "Ada"}, statuses={7: status}).export()}
        files[f"{day}.zip"] = download({moodle_file("Ada", 7): [WRONG, RIGHT][day - 1]}, day)
        os.utime(write(tmp_path, files) / f"{day}.csv", (day, day))
    for day in order:
        said = grade({}, "--gradebook", tmp_path / f"{day}.csv", source=f"{day}.zip")
    assert "is older than the folder's export" in said
    assert grades(out)["Ada_7"]["late"] == "1 day late"

    fill_in(out / "uploads.csv", {"date": "2026-11-01 12:00"}, counts="yes")
    grade(source="1.zip")
    assert totals(out) == {"Ada_7": "2"} and "late" not in grades(out)["Ada_7"]


def test_a_worksheet_and_a_download_of_different_days_are_noticed(grade, tmp_path):
    moodle = lms.Moodle({7: "Ada", 8: "Bo"}, statuses={8: "No submission"})
    content = download({moodle_file("Ada", 7): RIGHT, moodle_file("Bo", 8): RIGHT})
    files = {"a.zip": content, "a.csv": moodle.export().replace("2 November", "9 November")}
    said = grade(files, "--gradebook", tmp_path / "a.csv", source="a.zip")
    assert "for lateness: Bo_8" in said and "newer submission than any download: Ada_7" in said


def test_the_gradebook_of_another_assignment_or_system_is_refused(grade, out, book):
    names = {n: f"Name {chr(97 + n)}" for n in range(8)}
    files = {moodle_file(name, n): RIGHT for n, name in names.items()}
    other = lms.Moodle({n + 20: name for n, name in names.items()})
    assert "different assignments" in grade(files, *book(other), status=1)
    assert "is from Canvas" in grade(files, *book(lms.Canvas(names)), status=1)
    assert not out.exists()
