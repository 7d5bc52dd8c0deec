"""A student's own score, by the grader's way of reading and running a notebook."""

import re
from dataclasses import replace
from itertools import islice
from pathlib import Path

from amlcourse.grading.notebook import read_cells
from amlcourse.grading.sandbox.examiner import Examiner
from amlcourse.grading.sandbox.launchers import Plain
from amlcourse.grading.sandbox.limits import Limits
from amlcourse.grading.sheet import sheet_of
from amlcourse.grading.submissions.files import File, folder_files, on_disk
from amlcourse.grading.submissions.work import read_work

MAX_FILES_OF_A_FOLDER = 1000


def score(notebook: Path, seed: int, seconds: int) -> list[tuple[str, str]]:
    """A heading and its details for each task and question, and last for the total."""
    sheet = sheet_of(notebook)
    work = read_work([on_disk(notebook, notebook.name)], sheet, _named_files(notebook))
    results = Examiner(sheet, seed, Limits(seconds)).examine(work, Plain())
    lines = [
        (
            f"{result.task}: {result.points:g} of {result.max_points:g}",
            result.message * (not result or "versions of" in result.diagnosis),
        )
        for result in results
    ]
    for question in sheet.questions:
        answer = work.answers[question.name]
        state = "answered" if answer and (answer.text or answer.pictures) else "no answer found"
        lines.append((f"{question.name}: {state}; up to {question.points:g} from your marker", ""))
    points, most = sum(r.points for r in results), sum(r.max_points for r in results)
    return [*lines, (f"Score for the code of {sheet.name}: {points:g} of {most:g}", "")]


def _named_files(notebook: Path) -> list[File]:
    """The scripts in its folder, and whatever else the code names. The folder may hold anything."""
    code = "\n".join(cell.text for cell in read_cells(notebook) if cell.is_code)
    scripts = [path.read_text("utf-8", "replace") for path in notebook.parent.glob("*.py")]
    words, files = set(re.findall(r"\w+", "\n".join([code, *scripts]))), []
    for path in sorted(set(notebook.parent.iterdir()) - {notebook}):
        is_named = words.issuperset(re.findall(r"[^\W\d]\w*", path.name) or ["."])
        if path.is_file() and (is_named or path.suffix == ".py"):
            files.append(on_disk(path, path.name))
        elif path.is_dir() and is_named:
            inside = islice(folder_files(path), MAX_FILES_OF_A_FOLDER)
            files += [replace(file, path=path.name / file.path) for file in inside]
    return files
