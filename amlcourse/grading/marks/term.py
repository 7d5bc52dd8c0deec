"""Join the marks folders of a term into one total for each student."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from amlcourse.course.files import OutFolder
from amlcourse.grading.marks.folder import FORMAT, MarksFolder
from amlcourse.grading.marks.grades import EXCUSED, NOTHING
from amlcourse.grading.marks.migration import old_totals
from amlcourse.grading.marks.people import in_any_order, letters, spellings
from amlcourse.grading.marks.table import as_text, figure, new_table
from amlcourse.grading.marks.totals import UNCLAIMED, Total, Totals

Points = tuple[float, float]  # earned, and out of


@dataclass(eq=False)
class Student:
    totals: dict[str, Total] = field(default_factory=dict)  # by column
    doubt: str = ""
    may_be_group: bool = False

    @property
    def handed_in(self) -> set[str]:
        return {column for column, total in self.totals.items() if total.status != NOTHING}

    @property
    def is_unclaimed(self) -> bool:
        return any(total.status == UNCLAIMED for total in self.totals.values())

    @property
    def first(self) -> Total:
        """An entry with a key, if there is one."""
        return max(self.totals.values(), key=lambda total: bool(total.key))


def write_term(
    paths: Sequence[Path], out: Path, weights: Sequence[float] | None = None, drop: int = 0
) -> list[str]:
    """Write totals.csv, and return what to tell the instructor."""
    weights = [1.0] * len(paths) if weights is None else weights
    if len(weights) != len(paths) or not all(0 < weight < math.inf for weight in weights):
        raise ValueError(f"--weights needs {len(paths)} positive numbers, one for each folder.")
    if drop >= len(paths):
        raise ValueError(f"--drop-lowest {drop} would leave none of the {len(paths)} sheets.")
    sheets = _read(paths)
    students = _join(sheets)
    unknown = {column: _unknown_owners(column, sheets, students) for column in sheets}

    rows = [
        [
            "student",
            *map(as_text, sheets),
            "total",
            "max_total",
            "percent",
            "dropped",
            "status",
            "name",
            "id",
        ]
    ]
    lists: dict[str, list[str]] = defaultdict(list)
    for student in students:
        name, cells = student.first.student, []
        who = as_text(student.first.name), as_text(student.first.key)
        points: dict[str, Points] = {}
        reasons = [student.doubt] * bool(student.doubt)
        for (column, sheet), weight in zip(sheets.items(), weights, strict=True):
            status, total = _entry(student, column, sheet, unknown[column])
            if status == NOTHING:
                lists[f"Counted as 0, with nothing handed in for {column}"].append(name)
            if total is not None:
                points[column] = weight * total, weight * sheet.most
            elif status and status != EXCUSED:
                reasons.append(f"{column}: {status}")
            cells.append("EX" if status == EXCUSED else figure(total))
        if reasons or not points:
            status = "; ".join(reasons) or EXCUSED
            lists[f"No total ({status})"].append(name)
            rows.append([as_text(name), *cells, "", "", "", "", as_text(status), *who])
            continue
        kept = _best(points, max(1, len(points) - drop))
        total, most = _sum([points[column] for column in kept])
        figures = map(figure, [total, most, round(100 * total / most, 2) if most else None])
        dropped = as_text(" ".join(column for column in points if column not in kept))
        rows.append([as_text(name), *cells, *figures, dropped, "final", *who])
    OutFolder(out).write("totals.csv", new_table(rows).content())

    notes = [f"{sum(row[-3] == 'final' for row in rows)} of {len(students)} students have a total."]
    for column, sheet in sheets.items():
        if sheet.uncounted:
            notes.append(f"{column} counts without {', '.join(sheet.uncounted)}: it has no marks.")
    return notes + [f"{what}: {'; '.join(who)}" for what, who in sorted(lists.items())]


def _read(paths: Sequence[Path]) -> dict[str, Totals]:
    """By column, which is named after the sheet, or if two share that, after the folder."""
    if len({path.resolve() for path in paths}) < len(paths):
        raise ValueError("A marks folder is given twice.")
    found = []
    for folder in map(MarksFolder, paths):
        run = folder.read_run()
        if run is None:
            raise ValueError(f"{folder.path} is no marks folder: it has no run.json.")
        if run.format < FORMAT:
            found.append((run.sheet, old_totals(folder)))
            continue
        if run.totals.pop("decisions", "") != folder.decisions():
            cause = "has changed since its last run, or that run was not finished"
            raise ValueError(f"{folder.path} {cause}. Run `amlcourse grade` on it again.")
        students = [Total(**fields) for fields in run.totals.pop("students")]
        found.append((run.sheet, Totals(students, **run.totals)))
    namings = (
        [sheet for sheet, _ in found],
        [p.resolve().name for p in paths],
        list(map(str, paths)),
    )
    columns = next(names for names in namings if len({*names}) == len(names))
    return {column: totals for column, (_, totals) in zip(columns, found, strict=True)}


def _join(sheets: dict[str, Totals]) -> list[Student]:
    """By key. Moodle's participant numbers change with each assignment, and so are no key."""
    entries = [(column, total) for column, sheet in sheets.items() for total in sheet.students]
    by_key: dict[str, Student] = defaultdict(Student)
    by_name: dict[str, list[Student]] = defaultdict(list)
    students: list[Student] = []
    namesakes = Counter((column, in_any_order(total.name)) for column, total in entries)
    shared = {name for (_, name), count in namesakes.items() if count > 1}
    for column, total in sorted(entries, key=lambda entry: not entry[1].key):
        name = in_any_order(total.name)
        alike = list({s: None for form in spellings(total.name) for s in by_name.get(form, [])})
        if total.key:
            student = by_key[total.key]
        elif total.status == UNCLAIMED or not (alike or name in shared):
            student = Student()
        elif len(alike) == 1 and name not in shared:
            student = alike[0]
        else:
            student = Student()
            for each in [student, *alike]:
                each.doubt = f"several students are called {total.name}; grade with --gradebook"
        if column in student.totals:
            student.doubt = f"{column} has two rows for this student; see uploads.csv"
        if not student.totals:
            students.append(student)
        student.totals[column] = total
        forms = {name, letters(total.name), *[total.key] * bool(total.key)}
        for form in forms if total.status != UNCLAIMED else ():
            by_name[form].append(student)
    return sorted(students, key=lambda student: student.first.student.casefold())


def _unknown_owners(
    column: str, sheets: dict[str, Totals], students: list[Student]
) -> list[Student]:
    """Those whose work on the sheet could be that of a student who seems to have none."""
    unknown = []
    for student in students:
        if (total := student.totals.get(column)) is None:
            continue
        is_listed = any(sheets[other].has_roster for other in student.totals)
        # Canvas gives a group's work the id of one member.
        is_renamed = len({letters(each.name) for each in student.totals.values()}) > 1
        student.may_be_group |= bool(total.key) and is_renamed and not sheets[column].has_roster
        if total.status == UNCLAIMED or student.may_be_group or not (is_listed or total.is_certain):
            unknown.append(student)
    return unknown


def _entry(
    student: Student, column: str, sheet: Totals, unknown: list[Student]
) -> tuple[str, float | None]:
    """The status and the points of one student on one sheet."""
    entry = student.totals.get(column)
    if entry and entry.status != NOTHING:
        return entry.status, entry.total
    if student.is_unclaimed:
        return "", None  # this is no student, but an upload
    # Two who both have work on some sheet are two people.
    others = [
        o
        for o in unknown
        if o.may_be_group or not o.handed_in & student.handed_in or o.is_unclaimed
    ]
    if others:
        names = " or ".join(other.totals[column].student for other in others[:3])
        return f"{names} may be their work; see uploads.csv", None
    if entry is None and sheet.has_roster:
        return "not in its gradebook", None
    return NOTHING, 0


def _sum(points: Sequence[Points]) -> Points:
    return math.fsum(earned for earned, _ in points), math.fsum(most for _, most in points)


def _best(points: dict[str, Points], count: int) -> list[str]:
    """The sheets that give the highest percentage, by Dinkelbach's method.

    With equal maxima they have the most points. Otherwise, dropping the lowest score or the lowest
    percentage could leave a student worse off for having earned more.
    """
    fraction = -1.0
    while True:
        surplus = {
            name: (round(p - fraction * most, 9), most) for name, (p, most) in points.items()
        }
        kept = sorted(points, key=surplus.__getitem__, reverse=True)[:count]
        total, most = _sum([points[name] for name in kept])
        if not most or total / most <= fraction + 1e-12:
            return kept
        fraction = total / most
