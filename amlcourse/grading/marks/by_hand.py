"""marks.csv, where a person marks what the tasks cannot, overrules them, or adjusts a total."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from amlcourse.grading.marks.grades import BY_HAND, EXCUSED, IN_DOUBT, NOTHING, OUTDATED, Grade
from amlcourse.grading.marks.people import Roster
from amlcourse.grading.marks.records import GRADED
from amlcourse.grading.marks.table import Table, as_text, figure, number, plain, read_ours
from amlcourse.grading.sheet import Sheet

COLUMNS = ["student", "question", "mark", "out_of", "comment", "answer_id"]
ADJUSTMENT, ALL_LATE = "adjustment", "all late"
MISTAKE = re.compile(r"mistake ?: ?")
# A row for one student overrules one for their group, which overrules one for a mistake.
FOR_MISTAKE, FOR_GROUP, FOR_STUDENT = range(3)

Shown = Mapping[str, Mapping[str, str]]  # the last report's answer ids, by upload's name and part


@dataclass
class Row:
    cells: list[str]  # the table's own
    place: str
    student: str
    question: str
    mark: str
    comment: str
    answer_id: str


def read_marks(path: Path) -> Table:
    return read_ours(path, COLUMNS, ["student", "question", "mark"])


def _rows(table: Table) -> list[Row]:
    rows = []
    for line, row in table.body():
        cells = dict(zip(table.names, map(str.strip, row), strict=False))
        texts = {name: cells.get(name, "") for name in ("student", "question", "mark", "comment")}
        answer_id = plain(cells.get("answer id", ""))
        rows.append(Row(row, f"marks.csv, row {line}", answer_id=answer_id, **texts))
    return rows


class Marking:
    """Puts the marks of the table into the grades, and adds to the table what it lacks."""

    def __init__(self, table: Table, grades: Sequence[Grade], sheet: Sheet, shown: Shown) -> None:
        self.notes: list[str] = []
        self.has_added = False
        self._table, self._grades, self._sheet, self._shown = table, grades, sheet, shown
        self._parts = {plain(name): name for name in sheet.points}
        self._roster = Roster(grade.person for grade in grades)
        self._of_person = {grade.person: grade for grade in grades}
        self._given: dict[tuple[Grade, str], dict[int, float]] = defaultdict(dict)
        self._stale: list[tuple[Row, Grade, str]] = []
        # By each name, the one or more students or groups that have it.
        self._named: dict[str, dict[str, list[Grade]]] = defaultdict(dict)
        self._answers: dict[str, tuple[str, str]] = {}  # the upload's name and the part, by id
        for grade in grades:
            labels = {grade.student, *(upload.student for upload in grade.uploads)}
            for label in labels:
                self._named[plain(as_text(label))].setdefault(label, []).append(grade)
            for upload in [grade.upload, *grade.uploads]:
                for part in sheet.points:
                    self._answers |= dict.fromkeys(upload.ids(part), (upload.student, part))

    def apply(self) -> None:
        for row in _rows(self._table):
            if row.student and row.question and (row.mark or row.comment):
                self._take(row)
            elif row.mark:
                self.notes.append(f"{row.place} names no student or no question, and was left out.")
        for (grade, part), marks in self._given.items():
            grade.points = dict.fromkeys(self._sheet.points) | grade.points
            grade.points[part] = marks[max(marks)]
            grade.by_hand.add(part)
        for grade in self._grades:
            has_tasks = all(task.name in grade.by_hand for task in self._sheet.tasks)
            if grade.status == NOTHING and grade.adjustments and not grade.by_hand:
                grade.status, grade.points = BY_HAND, dict.fromkeys(self._sheet.points, 0)
            elif grade.status not in (GRADED, EXCUSED) and grade.by_hand and has_tasks:
                grade.status = BY_HAND
        stale = {
            f"{row.place} is not counted: {grade.marked_as} has changed that answer.": None
            for row, grade, part in self._stale
            if part not in grade.by_hand
        }
        self.notes += stale
        self._add_rows()

    def _take(self, row: Row) -> None:
        part = self._parts.get(plain(row.question))
        if part is None and plain(row.question) != ADJUSTMENT:
            known = ", ".join([*self._sheet.points, ADJUSTMENT])
            raise ValueError(f"{row.place}: {row.question!r} is none of {known}.")
        if row.answer_id and not row.answer_id.startswith("id"):
            raise ValueError(f"{row.place}: its cells have moved. Is there a stray comma?")
        if any("\udc80" <= letter <= "\udcff" for letter in row.comment):
            raise ValueError(
                f"{row.place}: the comment is not in UTF-8. Save the file as CSV UTF-8."
            )
        if part is None:
            self._adjust(row)
            return
        mark, most = number(row.mark), self._sheet.points[part]
        if row.mark and (mark is None or not 0 <= mark <= most):
            wanted = f"a number from 0 to {figure(most)}"
            raise ValueError(f"{row.place}: the mark {row.mark!r} is not {wanted}.")

        grades, rank = self._meant_by(row, part)
        for grade in grades:
            if rank != FOR_MISTAKE and not self._is_for_present_work(row, grade, part):
                continue
            if row.comment and row.comment not in grade.comments.setdefault(part, []):
                grade.comments[part].append(row.comment)
            if mark is not None and self._given[grade, part].setdefault(rank, mark) != mark:
                cause = f"{row.student} has another mark for {part} further up."
                raise ValueError(f"{row.place}: {cause}")

    def _adjust(self, row: Row) -> None:
        points = number(row.mark or "0")
        if points is None and plain(row.mark) != "ex":
            raise ValueError(f"{row.place}: {row.mark!r} is neither a number of points nor EX.")
        for grade in self._meant_by(row, ADJUSTMENT)[0]:
            if points is None:
                grade.status = EXCUSED
            elif row.mark or grade.status != NOTHING:
                grade.adjustments.append((points, row.comment))

    def _meant_by(self, row: Row, part: str) -> tuple[list[Grade], int]:
        name = plain(row.student)
        named = self._named.get(name, {})
        owner, its_part = self._answers.get(row.answer_id, ("", ""))
        people, members = self._roster.named(row.student), self._roster.members(row.student)
        # The id settles a name that two students share, or that a spreadsheet has garbled. Beside
        # any other name it is left over from a copied row.
        is_garbled = not (named or people or members) and re.search(r"[^ -~]|\?|^\d", row.student)
        if its_part == part and (owner in named or is_garbled):
            named = {owner: self._named[plain(as_text(owner))].get(owner, [])}
        if row.student in named:
            named = {row.student: named[row.student]}
        if len(named) == 1:
            [(label, grades)] = named.items()
            is_group = len(grades) > 1 or any(grade.group == label for grade in grades)
            return grades, FOR_GROUP if is_group else FOR_STUDENT
        if name == ALL_LATE and part == ADJUSTMENT:
            return [grade for grade in self._grades if grade.late], FOR_GROUP
        if len(people) == 1 or (members and not people):
            rank = FOR_STUDENT if people else FOR_GROUP
            return [self._of_person[person] for person in people or members], rank
        if not people and (MISTAKE.match(name) or name in self._mistakes(part)):
            return self._who_made(MISTAKE.sub("", name), row, part), FOR_MISTAKE
        has_gone = row.answer_id not in ("", *self._answers)
        if not people and (has_gone or name in map(plain, map(as_text, self._shown))):
            self.notes.append(f"{row.place} is not counted: {row.student} has no work here now.")
            return [], FOR_STUDENT
        raise ValueError(f"{row.place}: {row.student!r} is not one student of grades.csv.")

    def _mistakes(self, task: str) -> set[str]:
        made = (v for g in self._grades for upload in g.uploads for v in upload.tasks)
        return {plain(verdict["mistake"]) for verdict in made if verdict["task"] == task} - {""}

    def _who_made(self, mistake: str, row: Row, task: str) -> list[Grade]:
        grades = [
            grade
            for grade in self._grades
            for verdict in grade.upload.tasks * (grade.status in (GRADED, EXCUSED))
            if (verdict["task"], plain(verdict["mistake"])) == (task, mistake)
        ]
        if not grades:
            made = ", ".join(sorted(self._mistakes(task))) or "none"
            self.notes.append(f"{row.place} applies to nobody. The mistakes in {task}: {made}.")
        return grades

    def _is_for_present_work(self, row: Row, grade: Grade, part: str) -> bool:
        if grade.status in (OUTDATED, IN_DOUBT):
            self.notes.append(f"{row.place} is not counted until {grade.student} is graded again.")
            return False
        own = set().union(*(upload.ids(part) for upload in [grade.upload, *grade.uploads]))
        if not row.answer_id or (row.answer_id in self._answers and row.answer_id not in own):
            # A row that was typed or copied is for the work that the last run showed.
            labels = [grade.student, *(upload.student for upload in grade.uploads)]
            shown = {self._shown.get(label, {}).get(part) or "" for label in labels} - {""}
            if not shown or shown & grade.ids(part):
                return True
            self._write_id(row, min(shown))
        if row.answer_id in grade.ids(part):
            return True
        if row.mark and grade.status != NOTHING:
            grade.changed.add(part)
            self._stale.append((row, grade, part))
        return False

    def _write_id(self, row: Row, answer_id: str) -> None:
        if "answer id" not in self._table.names:
            self._table.rows[self._table.header].append("answer_id")
        row.cells += [""] * (len(self._table.names) - len(row.cells))
        row.cells[self._table.names.index("answer id")] = row.answer_id = answer_id
        self.has_added = True

    def _add_rows(self) -> None:
        """One for each answer that waits for a mark, and for each whose mark is out of date."""
        listed = {
            (row.answer_id or plain(row.student), plain(row.question)) for row in _rows(self._table)
        }
        ids = {name for name, _ in listed}
        for part, points in self._sheet.points.items():
            for grade in self._grades:
                wanted = part in grade.unmarked or part in grade.changed - grade.by_hand
                student, key = as_text(grade.marked_as), grade.upload.answer_id(part)
                names = {(name, plain(part)) for name in (plain(student), *grade.ids(part))}
                grade.row_ids[part] = min(grade.ids(part) & ids, default=key)
                if wanted and not listed & names:
                    values = [student, as_text(part), "", figure(points), "", key]
                    self._table.add(dict(zip(COLUMNS, values, strict=True)))
                    listed.add((key, plain(part)))
                    self.has_added = True


def shown_ids(grades: Sequence[Grade], sheet: Sheet, before: Shown) -> dict[str, dict[str, str]]:
    """What a row without an id will be for. Students who have gone stay, so as to be known."""
    shown = {label: dict(ids) for label, ids in before.items()}
    settled = [grade for grade in grades if grade.status != IN_DOUBT]
    for grade in settled:
        shown |= {label: {} for label in (grade.student, *(u.student for u in grade.uploads))}
    for grade in settled:
        shown[grade.student] = {part: grade.upload.answer_id(part) for part in sheet.points}
    return shown
