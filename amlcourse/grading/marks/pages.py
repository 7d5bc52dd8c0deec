"""The pages of a run: feedback for each student, the class's summary and the written answers."""

import base64
import math
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from amlcourse.grading.marks.folder import MarksFolder, file_stem
from amlcourse.grading.marks.grades import Grade, by_work, counted_points
from amlcourse.grading.marks.records import GRADED
from amlcourse.grading.marks.table import figure
from amlcourse.grading.marks.typesetting import typeset
from amlcourse.grading.notebook import Cell
from amlcourse.grading.sheet import Sheet
from amlcourse.grading.submissions.documents import PICTURES, with_pictures
from amlcourse.tasks import student

MOST_BARS = 21
HEADING = re.compile(r"\A#+ *(.+?)(?: \([\d.]+ points?\))?\n")
HOW_TO_TYPE = re.compile(r"(?m)^Double-click .*")

_templates = Environment(
    loader=PackageLoader("amlcourse.grading.marks"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters |= {
    "figure": figure,
    "typeset": typeset,
    "message": lambda text: Markup(student.typeset(text)),  # which escapes it
    "page": lambda name: f"feedback/{quote(file_stem(name))}.html",
}
_templates.tests["picture"] = lambda path: PurePosixPath(path).suffix in PICTURES


class Pages:
    def __init__(self, folder: MarksFolder, grades: Sequence[Grade], sheet: Sheet) -> None:
        self._folder, self._grades, self._sheet = folder, grades, sheet
        self._most = sum(counted_points(grades, sheet).values())
        prompts = {task.name: sheet.prompt_of(task.name) for task in sheet.tasks}
        prompts |= {question.name: question.prompt for question in sheet.questions}
        self._prompts = {name: _prompt(cell) for name, cell in prompts.items()}

    def feedback(self, grade: Grade, is_partial: bool = False, for_jupyter: bool = False) -> str:
        """One file with its pictures. A partial page has only what a group's members share."""
        values = {"g": grade, "is_partial": is_partial, "for_jupyter": for_jupyter}
        return self._render("feedback.html", embedded=self._embedded, **values)

    def write(self, notes: Sequence[str]) -> None:
        folder, grades = self._folder, self._grades
        pages = {f"feedback/{file_stem(grade.student)}.html": grade for grade in grades}
        for name, grade in pages.items():
            folder.write(name, self.feedback(grade).encode(errors="replace"))
        for path in sorted(folder.path.glob("feedback/*.html")):
            if (name := f"feedback/{path.name}") not in pages:
                folder.put_away(name)
        folder.write("class.html", self._class_page(notes).encode(errors="replace"))
        works = [members[0] for members in by_work(grades)]

        def waiting_first(question: str) -> list[Grade]:
            asked = (grade for grade in works if question in grade.points)
            return sorted(asked, key=lambda grade: grade.points[question] is not None)

        page = self._render(
            "written.html", works=works, waiting_first=waiting_first, for_jupyter=False
        )
        folder.write("written.html", page.encode(errors="replace"))

    def _class_page(self, notes: Sequence[str]) -> str:
        mistakes: dict[str, dict[str, list[tuple[Grade, str]]]] = defaultdict(dict)
        tested = [grade for grade in self._grades if grade.status == GRADED]
        for grade in tested:
            for task in (task for task in grade.upload.tasks if not task["passed"]):
                made = mistakes[task["task"]].setdefault(task["mistake"], [])
                made.append((grade, task["diagnosis"]))
        totals = [grade.total for grade in self._grades if grade.total is not None]
        return self._render(
            "class.html",
            grades=self._grades,
            notes=notes,
            totals=totals,
            tested=len(tested),
            median=statistics.median(totals or [0]),
            bars=_histogram(totals, self._most),
            mistakes={
                task.name: sorted(mistakes[task.name].items(), key=lambda each: -len(each[1]))
                for task in self._sheet.tasks
            },
        )

    def _render(self, template: str, **values: Any) -> str:
        common = {"sheet": self._sheet, "most": self._most, "prompts": self._prompts}
        return _templates.get_template(template).render(**common, **values)

    def _embedded(self, path: str) -> str:
        file = self._folder.path / path
        return _data_address(file.suffix, file.read_bytes()) if file.exists() else ""


def _prompt(cell: Cell) -> dict[str, Any]:
    text, pictures = with_pictures(cell)
    heading = HEADING.match(text)
    return {
        "title": heading[1] if heading else "",
        "text": HOW_TO_TYPE.sub("", HEADING.sub("", text)).strip(),
        "pictures": [_data_address(picture.suffix, picture.read()) for picture in pictures],
    }


def _data_address(suffix: str, content: bytes) -> str:
    return f"data:{PICTURES[suffix]};base64,{base64.b64encode(content).decode()}"


def _histogram(totals: Sequence[float], most: float) -> list[tuple[str, int]]:
    most = max([most, *totals])
    width = math.ceil((most + 1) / MOST_BARS)
    counts = Counter(int(total // width) for total in totals)
    return [(f"{n * width}{'+' * (width > 1)}", counts[n]) for n in range(int(most // width) + 1)]
