"""Whom a row of marks.csv means: a student, a group, or all who were late or made a mistake."""

import difflib
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from amlcourse.grading.marks.grades import EXCUSED, Grade
from amlcourse.grading.marks.people import Roster
from amlcourse.grading.marks.records import GRADED
from amlcourse.grading.marks.table import as_text, plain

ADJUSTMENT, ALL_LATE = "adjustment", "all late"
MISTAKE = re.compile(r"mistake ?: ?")
MAY_BE_GARBLED = re.compile(r"[^ -~]|\?|^\d")  # by a spreadsheet
# A row for one student overrules one for their group, which overrules one for a mistake.
FOR_MISTAKE, FOR_GROUP, FOR_STUDENT = range(3)


@dataclass(frozen=True)
class Meant:
    grades: Sequence[Grade]
    rank: int = FOR_STUDENT
    note: str = ""  # why there are none


class Addressees:
    def __init__(
        self, grades: Sequence[Grade], parts: Iterable[str], former: Iterable[str]
    ) -> None:
        """`former` has the names of students in earlier runs."""
        self._grades, self._former = grades, {plain(as_text(name)) for name in former}
        self._roster = Roster(grade.person for grade in grades)
        self._of_person = {grade.person: grade for grade in grades}
        self._own_name: dict[str, list[Grade]] = defaultdict(list)
        self._upload_name: dict[str, list[Grade]] = defaultdict(list)
        self.answers: dict[str, tuple[str, list[Grade]]] = {}  # by id: its part, and whose it is
        for grade in grades:
            self._own_name[plain(as_text(grade.student))].append(grade)
            for name in {plain(as_text(upload.student)) for upload in grade.uploads}:
                self._upload_name[name].append(grade)
            for part in parts:
                for key in set().union(*(u.ids(part) for u in [grade.upload, *grade.uploads])):
                    self.answers.setdefault(key, (part, []))[1].append(grade)

    def find(self, student: str, part: str, answer_id: str) -> Meant:
        name = plain(student)
        people, members = self._roster.named(student), self._roster.members(student)
        readings = [
            self._own_name.get(name, []),
            self._upload_name.get(name, []),
            [self._of_person[person] for person in people or members],
        ]
        its_part, owners = self.answers.get(answer_id, ("", []))
        if its_part == part:  # the id tells namesakes apart, and restores a garbled name
            if not any(readings) and MAY_BE_GARBLED.search(student):
                readings = [owners]
            readings = [[g for g in each if g in owners] for each in readings] + readings
        found = next(filter(None, readings), [])
        exact = [grade for grade in found if grade.student == student]
        if len(exact) == 1:
            return Meant(exact)
        is_group = found and all(
            grade.person in members or (grade.group and plain(as_text(grade.group)) == name)
            for grade in found
        )
        if len(found) == 1 or is_group or (found and all(grade in owners for grade in found)):
            return Meant(found, FOR_GROUP if is_group or len(found) > 1 else FOR_STUDENT)
        if found:
            raise ValueError(f"{student!r} could be {' or '.join(g.student for g in found)}.")

        if name == ALL_LATE and part == ADJUSTMENT:
            return Meant([grade for grade in self._grades if grade.late], FOR_GROUP)
        if MISTAKE.match(name) or name in self._mistakes(part):
            return self._who_made(MISTAKE.sub("", name), part)
        if name in self._former or (answer_id and not owners):
            return Meant([], note=f"is not counted: {student} has no work here now.")
        names = [text for grade in self._grades for text in (grade.student, grade.person.name)]
        guess = "".join(f" Is it {near}?" for near in difflib.get_close_matches(student, names, 1))
        raise ValueError(f"{student!r} is not one student of grades.csv.{guess}")

    def _mistakes(self, task: str) -> set[str]:
        made = (v for grade in self._grades for upload in grade.uploads for v in upload.tasks)
        return {plain(verdict["mistake"]) for verdict in made if verdict["task"] == task} - {""}

    def _who_made(self, mistake: str, task: str) -> Meant:
        grades = [
            grade
            for grade in self._grades
            if grade.status in (GRADED, EXCUSED)
            for verdict in grade.upload.tasks
            if (verdict["task"], plain(verdict["mistake"])) == (task, mistake)
        ]
        made = ", ".join(sorted(self._mistakes(task))) or "none"
        note = "" if grades else f"applies to nobody. The mistakes in {task}: {made}."
        return Meant(grades, FOR_MISTAKE, note)
