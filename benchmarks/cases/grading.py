"""`amlcourse grade` beside `nbgrader autograde`, as whole commands on the same notebooks.

nbgrader grades one submission at a time, so here it gets a process and a course for each core.
The table's memory is that of the process that starts the commands, and says nothing about them:
`python -m benchmarks.cases.grading` measures ours at several class sizes.
"""

import csv
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from importlib import metadata
from pathlib import Path

import psutil

from amlcourse.tasks import sheet_tasks
from benchmarks.case import OURS, Case

EXERCISES = Path(__file__).parents[2] / "exercises"


def notebooks(sheet, count):
    """A third of the tasks, chosen at random, run to their end and return a wrong answer."""
    rng, handed_in = random.Random(0), {}
    places = [(n, task.name) for n in range(count) for task in sheet_tasks(sheet)]
    wrong = set(rng.sample(places, round(len(places) / 3)))
    for n in range(count):
        solved, blank = (
            json.loads((folder / f"{sheet}.ipynb").read_bytes())
            for folder in (EXERCISES / "solutions", EXERCISES)
        )
        for cell, solution in zip(blank["cells"], solved["cells"], strict=True):
            if (marking := cell["metadata"].get("nbgrader", {})).get("solution"):
                source = "".join(solution["source"])
                is_wrong = (n, marking["grade_id"]) in wrong
                cell["source"] = source.replace("return ", "return 1 - ") if is_wrong else source
        handed_in[f"s{n:03}"] = json.dumps(blank)
    return sheet, handed_in


def grade_command(folder, sheet, handed_in):
    (folder / "in").mkdir()
    for student, notebook in handed_in.items():
        (folder / "in" / f"{student}.ipynb").write_text(notebook)
    return [sys.executable, "-m", "amlcourse", "grade", sheet, "in", "--out", "out"]


def ours(data):
    scratch = tempfile.TemporaryDirectory()
    command = grade_command(Path(scratch.name), *data)

    def grade():
        out = Path(scratch.name, "out")
        shutil.rmtree(out, ignore_errors=True)
        subprocess.run(command, cwd=scratch.name, check=True, capture_output=True)
        with (out / "grades.csv").open() as table:
            return {row["student"]: float(row["total"]) for row in csv.DictReader(table)}

    return {"grade": grade}


def nbgrader(data):
    metadata.version("nbgrader")  # the runner leaves out a peer that is not installed
    sheet, handed_in = data
    scratch = tempfile.TemporaryDirectory()
    courses = [Path(scratch.name, str(n)) for n in range(os.cpu_count())]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}

    def on_every_course(*arguments):
        command = [sys.executable, "-m", "nbgrader", *arguments]
        settings = os.environ | {"PATH": path, "OPENBLAS_NUM_THREADS": "1"}
        running = [subprocess.Popen(command, cwd=c, env=settings, **quiet) for c in courses]
        assert not any([process.wait() for process in running])  # noqa: C419  (waits for all)

    for n, course in enumerate(courses):
        (course / "source/sheet").mkdir(parents=True)
        shutil.copy(EXERCISES / "solutions" / f"{sheet}.ipynb", course / "source/sheet")
        for student in list(handed_in)[n :: len(courses)]:
            (folder := course / "submitted" / student / "sheet").mkdir(parents=True)
            (folder / f"{sheet}.ipynb").write_text(handed_in[student])
    on_every_course("generate_assignment", "sheet")

    def grade():
        from nbgrader.api import Gradebook

        on_every_course("autograde", "sheet", "--force")
        totals = {}
        for database in Path(scratch.name).glob("*/gradebook.db"):
            with Gradebook(f"sqlite:///{database}") as book:
                totals |= {s.student_id: s.code_score for s in book.assignment_submissions("sheet")}
        return totals

    return {"grade": grade}


def compare(mine, theirs):
    same = sum(mine[student] == theirs.get(student) for student in mine)
    return same == len(mine), f"{same} of {len(mine)} totals equal"


def case(sheet, count, long=False):
    contenders = {OURS: ours, "nbgrader on every core": nbgrader}
    name = f"{count} notebooks of {sheet}"
    return Case(name, partial(notebooks, sheet, count), contenders, compare, long)


CASES = [
    case("01_maximum_margin", 30),
    case("02_soft_margin", 30),
    case("04_kernel_trick", 30),
    case("02_soft_margin", 300, long=True),
]


def peak_memory(count):
    """Seconds, and the most memory that the command and all its children held together."""
    with tempfile.TemporaryDirectory() as folder:
        command = grade_command(Path(folder), *notebooks("02_soft_margin", count))
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
        while process.poll() is None:
            try:
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_full_info().pss for each in family))
            except psutil.Error:  # a child has just ended
                pass
            time.sleep(0.2)
        return time.perf_counter() - start, peak


if __name__ == "__main__":
    for count in (30, 300):
        seconds, peak = peak_memory(count)
        print(f"{count} submissions: {seconds:.1f} s, {peak / 1e6:.0f} MB")
