"""From an instructor's own tasks, through `release` and `check`, to Gradescope."""

import json
import os
import re
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from amlcourse import check, hint
from amlcourse.grading.sheet import find_sheet
from amlcourse.tasks import evaluate, find_task
from amlcourse.tasks.samples import read_samples, samples_text
from tests.grading.classes import (
    DOUBLE_SUM,
    EXERCISES,
    SQUARES,
    TASKS,
    cells_of,
    code,
    command,
    dump,
    needs_sandbox,
    quiz,
    quiz_sheet,
    write,
)


def test_students_check_a_private_task_without_its_solution(tmp_path, monkeypatch, capsys):
    out = tmp_path / "students"
    assert "hand out both" in command("release", quiz_sheet(tmp_path), "--out", out)
    assert not re.search(r"x \+ x|2 \* |Because", "".join(p.read_text() for p in out.iterdir()))
    monkeypatch.chdir(out)

    def double(x):
        return x * x

    assert check(double).mistake == "squared"
    hint(double)
    assert "Multiply." in capsys.readouterr().out
    assert evaluate(find_task("double"), lambda x: 2 * x)
    said = command("check", write(out, {"mine.ipynb": quiz(SQUARES)}) / "mine.ipynb")
    assert "That is the square." in said and said.endswith("2 of 3\n")


def test_samples_keep_edge_cases_and_do_not_overrule_a_judge(tmp_path):
    tasks = [find_task("bias"), find_task("quadratic_features")]
    bias, features = read_samples(write(tmp_path, {"s": samples_text(tasks)}) / "s")
    assert [case.edge for case in bias.draw()] == [case.edge for case in tasks[0].draw()]
    for sample, task in zip((bias, features), tasks, strict=True):
        assert evaluate(replace(sample, forbidden=()), task.solution)
    features = replace(features, forbidden=())
    assert evaluate(features, lambda X: tasks[1](X)[:, ::-1]).mistake == "undecided"


@pytest.mark.parametrize("beside", ["", f"\n{DOUBLE_SUM}"])
def test_a_solution_without_delimiters_is_not_released(beside, tmp_path):
    sheet = quiz_sheet(tmp_path)
    sheet.write_text(quiz(f"def double(x):\n    return 2 * x{beside}"))
    assert "give double away" in command("release", sheet, "--out", tmp_path / "out", status=1)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("def numbers(rng):", "def numbers(rng)", "SyntaxError"),
        ("points=2", "pints=2", "line 14: TypeError"),
        ("rng.normal(size=n),", "rng.normal(size=n)", "yield tuples"),
        ("(rng.normal(size=n),)", "(np.ones(n),)", "line 6: NameError"),
        ("(2, 5)", "()", "has no inputs"),
        ("x + x", "x * float('nan')", "fails its own check"),
        ("return x + x", "x *= 2; return x", "changes its argument"),
        ("lambda x: x * x", "lambda: 0", "In the task double"),
        (TASKS, "", "defines no task"),
    ],
)
@pytest.mark.parametrize("name", ["release", "gradescope", "grade"])
def test_a_faulty_task_is_named_before_anything_is_written(name, old, new, cause, tmp_path):
    sheet = quiz_sheet(tmp_path)
    write(tmp_path, {"quiz.tasks.py": TASKS.replace(old, new)})
    given = [sheet, sheet] if name == "grade" else [sheet]
    assert cause in command(name, *given, "--out", tmp_path / "out", status=1)
    assert not (tmp_path / "out").exists()


def test_a_sheet_whose_tasks_are_not_found_is_not_released(tmp_path):
    sheet = write(tmp_path, {"quiz.ipynb": quiz()}) / "quiz.ipynb"
    assert "--tasks" in command("release", sheet, "--out", tmp_path / "out", status=1)


@pytest.mark.parametrize("name", ["release", "gradescope"])
def test_a_copied_question_needs_a_name_of_its_own(name, tmp_path):
    sheet, cells = quiz_sheet(tmp_path), json.loads(quiz())["cells"]
    sheet.write_text(dump(cells + cells[-3:-1]))
    assert "called why" in command(name, sheet, "--out", tmp_path / "out", status=1)


def test_another_weeks_task_is_neither_released_nor_graded(tmp_path):
    term = f"{TASKS}\n@task(numbers)\ndef triple(x):\n    return 3 * x"
    write(tmp_path, {"quiz.ipynb": quiz(), "term.py": term})
    sheet, tasks = tmp_path / "quiz.ipynb", tmp_path / "term.py"
    command("release", sheet, "--tasks", tasks, "--out", tmp_path / "out")
    released = read_samples(tmp_path / "out/quiz.checks.json")
    assert [task.name for task in released] == ["double", "double_sum"]
    assert list(find_sheet(str(sheet), [tasks]).points) == ["double", "double_sum", "why"]


def test_a_sheet_may_pick_tasks_from_several_of_the_course(tmp_path):
    hinge = "def hinge_loss(z):\n    return np.maximum(0, 1 - z)"
    cells = ["import numpy as np", hinge, "check(hinge_loss)", "result = check(slacks, seed=1)"]
    sheet = write(tmp_path, {"mixed.ipynb": dump(list(map(code, cells)))}) / "mixed.ipynb"
    assert list(find_sheet(str(sheet)).points) == ["hinge_loss", "slacks"]
    assert command("check", sheet).endswith("mixed: 1 of 2\n")


def test_check_scores_the_notebook_and_not_a_script_beside_it(tmp_path):
    command("release", quiz_sheet(tmp_path / "own"), "--out", tmp_path)
    write(tmp_path, {"trial.py": DOUBLE_SUM})
    assert command("check", tmp_path / "quiz.ipynb").endswith("0 of 3\n")


def test_check_finds_the_sheet_of_a_renamed_notebook(tmp_path):
    cells = cells_of("04_kernel_trick", rbf_gram="")
    said = command("check", write(tmp_path, {"mine.ipynb": dump(cells)}) / "mine.ipynb")
    assert "rbf_gram: 0 of" in said and "quadratic_features: 2 of 2" in said
    assert "04_kernel_trick: 0 of" in command("check", EXERCISES / "04_kernel_trick.ipynb")
    assert "cut short" in command("check", write(tmp_path, {"a.ipynb": "{"}) / "a.ipynb", status=1)


@pytest.mark.parametrize("has_notes", [True, False])
def test_check_names_the_file_of_checks_that_is_missing(has_notes, tmp_path):
    cells = cells_of("04_kernel_trick") + json.loads(quiz())["cells"][1:3]
    write(tmp_path, {"week5.ipynb": dump(cells), "week5.tasks.py": TASKS})
    command("release", tmp_path / "week5.ipynb", "--out", tmp_path / "out")
    (tmp_path / "out/week5.checks.json").unlink()
    sheet = json.loads((tmp_path / "out/week5.ipynb").read_bytes())
    if not has_notes:  # as in a sheet that was released with format 1
        sheet["metadata"]["amlcourse"] = {"released": sheet["metadata"]["amlcourse"]["released"]}
    name = "mine.ipynb" if has_notes else "week5.ipynb"
    mine = write(tmp_path / "out", {name: json.dumps(sheet)}) / name
    assert "Put week5.checks.json" in command("check", mine, status=1)


def test_check_scores_a_choice_from_one_sheet_as_that_choice(tmp_path):
    source = write(tmp_path, {"short.ipynb": dump(cells_of("02_soft_margin")[:6])}) / "short.ipynb"
    command("release", source, "--out", tmp_path / "out")
    assert command("check", tmp_path / "out/short.ipynb").endswith("short: 0 of 1\n")


def test_check_runs_a_sheet_with_its_files_and_experiments(tmp_path):
    cells = cells_of("02_soft_margin")
    cells[4]["source"] = cells[4]["source"].replace("(0, 1 -", "(ZERO, one() -")
    cells[2:2] = [code("%run tools.py\nZERO = np.loadtxt('data/zero.txt')"), code("check(one)")]
    write(
        tmp_path, {"tools.py": "def one(): return 1", "data/zero.txt": "0", "a.ipynb": dump(cells)}
    )
    assert command("check", tmp_path / "a.ipynb").endswith("9 of 9\n")


def run_autograder(root):
    """In a file system of its own, where this Python stands in for the one of setup.sh."""
    python = write(root.parent, {"python": f'#!/bin/sh\nexec {sys.executable} "$@"\n'}) / "python"
    python.chmod(0o755)
    options = ["--unshare-net", "--cap-add", "ALL", "--dev", "/dev", "--tmpfs", "/tmp"]
    for path in ["/usr", "/bin", "/lib", "/lib64", "/etc/ld.so.cache", sys.base_prefix, sys.prefix]:
        for parent in Path(path).parents[-2::-1]:
            options += ["--dir", parent]  # open to `nobody`
        options += ["--ro-bind-try", path, path]
    options += ["--ro-bind", python, "/opt/amlcourse/bin/python", "--bind", root, "/autograder"]
    subprocess.run(["bwrap", *options, "/autograder/source/run_autograder"], check=True)
    return json.loads((root / "results/results.json").read_bytes())


@needs_sandbox
@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="Gradescope runs it as root")
def test_the_gradescope_bundle_grades_in_its_folder_layout(tmp_path):
    bundle, root = tmp_path / "autograder.zip", tmp_path / "autograder"
    assert "3 points" in command("gradescope", quiz_sheet(tmp_path), "--out", bundle)
    assert "exists" in command("gradescope", 2, "--out", bundle, status=1)
    with zipfile.ZipFile(bundle) as archive:
        for entry in archive.infolist():
            Path(archive.extract(entry, root / "source")).chmod(entry.external_attr >> 16)
    subprocess.run(["bash", "-n", root / "source/setup.sh"], check=True)
    assert "cvxpy" in (root / "source/requirements.txt").read_text()

    closed = ["source/sheet", "source/amlcourse/tasks/sheets", "results", "submission"]
    counts_open_folders = (
        "import os\ndef double_sum(x):\n"
        f"    return 2 * x.sum() + sum(os.access('/autograder/' + p, os.X_OK) for p in {closed})"
    )
    write(root, {"submission/mine.ipynb": quiz(SQUARES, counts_open_folders)})
    report = run_autograder(root)
    found = [(t["name"], t["score"], t["max_score"], t["status"]) for t in report["tests"]]
    assert found == [("double", 0, 1, "failed"), ("double_sum", 2, 2, "passed")]
    assert report["score"] == 2 and "That is the square." in report["tests"][0]["output"]

    write(root, {"submission/mine.ipynb": "{"})
    assert "NOT GRADED" in run_autograder(root)["output"]
