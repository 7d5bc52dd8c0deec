"""120 students, three sheets, groups and late work, by the steps of docs/grading.md."""

import random

import pytest

from amlcourse.tasks import sheet_tasks
from tests.grading import lms
from tests.grading.classes import add, cells_of, command, dump, fill_in, needs_sandbox, rows, write

SHEETS = ["03_loss_functions", "04_kernel_trick", "05_valid_kernels"]
WEIGHTS = [1, 1, 2]
NAMES = {n: f"Person {chr(97 + n // 26)}{chr(97 + n % 26)}é" for n in range(120)}
TEAMS = {n: f"Team {n // 3}" for n in NAMES}


def work(sheet, rng):
    """A notebook with an answer, and the points that its tasks earn."""
    tasks = sheet_tasks(sheet)
    wrong = {t.name: f"def {t.name}(*a): return 'no'" for t in tasks if rng.random() < 1 / 3}
    return dump(cells_of(sheet, **wrong)), sum(t.points for t in tasks if t.name not in wrong)


@needs_sandbox
@pytest.mark.parametrize("is_canvas", [True, False], ids=["Canvas", "Moodle"])
def test_from_downloads_to_totals(is_canvas, tmp_path):
    rng, expected = random.Random(0), dict.fromkeys(NAMES, 0)
    for number, (sheet, weight) in enumerate(zip(SHEETS, WEIGHTS, strict=True)):
        teams = TEAMS if number == 1 else {}
        ids = {n: 500 + (n if is_canvas else (n + 7 * number) % 120) for n in NAMES}
        units = {teams.get(n, NAMES[n]): n for n in NAMES}
        present, points, late, downloads = {}, {}, set(), []
        for day, count in [(3, len(units) - 6), (6, 8)]:
            for name, n in rng.sample(sorted(units.items()), count):
                notebook, points[name] = work(sheet, rng)
                late |= {name} if day == 6 else set()
                canvas = lms.canvas_file(name, ids[n], 1000 * day + n, late=day == 6)
                moodle = lms.moodle_file(name, 619 - n if teams else ids[n])
                present[name] = canvas if is_canvas else moodle, notebook
            downloads.append(lms.download(dict(present.values()), day))
        unit = {n: teams.get(n, NAMES[n]) for n in NAMES}
        names = {ids[n]: NAMES[n] for n in NAMES}
        statuses = {ids[n]: "Submitted - 1 day late" for n in NAMES if unit[n] in late}
        statuses |= {ids[n]: "No submission" for n in NAMES if unit[n] not in points}
        groups = {ids[n]: team for n, team in teams.items()}
        system = lms.Moodle(names, groups, statuses, maximum="20")
        if is_canvas:
            system = lms.Canvas(names, {f"Sheet {number + 3} (9)": 20})
        files = {"first.zip": downloads[0], "late.zip": downloads[1], "export.csv": system.export()}
        files["groups.csv"] = lms.canvas_groups((names[n], n, groups[n]) for n in groups)
        folder = write(tmp_path / sheet, files)
        out, options = folder / "marks", ["--gradebook", folder / "export.csv"]
        options += ["--groups", folder / "groups.csv"] * bool(is_canvas and teams)

        command("grade", sheet, folder / "first.zip", "--out", out, *options)
        command("grade", sheet, folder / "late.zip", "--out", out)
        fill_in(out / "marks.csv", {"mark": ""}, mark="1,5")
        add(out, "all late,adjustment,-1")
        command("grade", sheet, folder / "first.zip", "--out", out)
        system.take(out / "gradebook.csv", *[0] * (not is_canvas))
        found = {key[0] if is_canvas else key: float(v) for key, v in system.grades.items()}
        totals = {n: points[unit[n]] + 1.5 - (unit[n] in late) for n in NAMES if unit[n] in points}
        assert found == {ids[n]: total for n, total in totals.items()}
        expected = {n: expected[n] + weight * totals.get(n, 0) for n in NAMES}

    folders = [tmp_path / sheet / "marks" for sheet in SHEETS]
    command("term", *folders, "--out", tmp_path, "--weights", ",".join(map(str, WEIGHTS)))
    found = {row["name"]: float(row["total"]) for row in rows(tmp_path / "totals.csv")}
    assert found == {NAMES[n]: total for n, total in expected.items()}
