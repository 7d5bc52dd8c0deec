"""What a marks folder tells `term`: each student's total, and how to know them in other folders."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from amlcourse.grading.marks.grades import EXCUSED, NOTHING, Grade, counted_points
from amlcourse.grading.marks.people import Person, Roster
from amlcourse.grading.sheet import Sheet
from amlcourse.grading.submissions.download import ANONYMOUS, CANVAS

WAITING = "an answer waits for its mark"
NOT_HERE = "the gradebook has a submission or a grade, but the work was not graded here"
UNCLAIMED = "it is not known whose work this is"


@dataclass(frozen=True)
class Total:
    student: str
    name: str
    key: str  # as in `Person`
    status: str
    total: float | None  # None unless it is final
    is_certain: bool  # that this is one student, and no classmate under another name


@dataclass(frozen=True)
class Totals:
    students: list[Total]
    most: float
    uncounted: list[str] = field(default_factory=list)  # questions without a single mark
    has_roster: bool = False


def total_for(person: Person, student: str, status: str, total: float | None) -> Total:
    """By the download alone."""
    if person.system == ANONYMOUS:
        return Total(student, student, "", UNCLAIMED, None, False)
    return Total(student, person.name, person.key, status, total, person.system == CANVAS)


def totals_of(grades: Sequence[Grade], sheet: Sheet, roster: Roster) -> Totals:
    counted = counted_points(grades, sheet)
    students = []
    for grade in grades:
        person, status, total = grade.person, grade.status, grade.total
        name, key, is_certain = person.name, person.key, grade.owners.is_certain
        if grade.owners.doubt and not is_certain:
            name, key, status, total = grade.student, "", UNCLAIMED, None
        elif person.is_excused:
            status, total = EXCUSED, None
        elif status == NOTHING and (person.has_submitted or person.grade.strip("-0., ")):
            status = NOT_HERE
        elif total is not None and counted.keys() & grade.unmarked:
            status, total = WAITING, None
        students.append(Total(grade.student, name, key, status, total, is_certain))
    uncounted = [name for name in sheet.points if name not in counted]
    return Totals(students, sum(counted.values()), uncounted, bool(roster.people))
