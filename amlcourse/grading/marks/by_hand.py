"""marks.csv, where a person marks what the tasks cannot, overrules them, or adjusts a total."""

import contextlib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from amlcourse.grading.marks.addressees import ADJUSTMENT, FOR_MISTAKE, Addressees, Meant
from amlcourse.grading.marks.grades import (
    BY_HAND,
    EXCUSED,
    IN_DOUBT,
    NO_UPLOAD,
    NOTHING,
    OUTDATED,
    Grade,
)
from amlcourse.grading.marks.records import GRADED
from amlcourse.grading.marks.table import Table, as_text, figure, number, plain, read_ours
from amlcourse.grading.sheet import Sheet

COLUMNS = ["student", "question", "mark", "out_of", "comment", "answer_id"]
MOST_ERRORS = 20

# By student and part, each answer id that a run has shown for them, the present one last.
Shown = Mapping[str, Mapping[str, list[str]]]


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
        self._rows = _rows(table)
        self._parts = {plain(name): name for name in sheet.points}
        self._addressees = Addressees(grades, list(sheet.points), shown)
        self._uses = Counter(row.answer_id for row in self._rows)
        self._given: dict[tuple[Grade, str], dict[int, float]] = defaultdict(dict)  # by rank
        self._stale: list[tuple[Row, Grade, str]] = []

    def apply(self) -> None:
        errors = []
        for row in self._rows:
            if row.student and row.question and (row.mark or row.comment):
                try:
                    self._take(row)
                except ValueError as error:
                    errors.append(f"{row.place}: {error}")
            elif row.mark:
                self.notes.append(f"{row.place} names no student or no question, and was left out.")
        if errors:
            raise ValueError("\n".join(errors[:MOST_ERRORS]))
        for (grade, part), marks in self._given.items():
            grade.points = dict.fromkeys(self._sheet.points) | grade.points
            grade.points[part] = marks[max(marks)]
            grade.by_hand.add(part)
        for grade in self._grades:
            self._update_status(grade)
        self.notes += dict.fromkeys(
            f"{row.place} is not counted: {grade.marked_as} has changed that answer."
            for row, grade, part in self._stale
            if part not in grade.by_hand
        )
        self._add_rows()

    def _update_status(self, grade: Grade) -> None:
        has_tasks = all(task.name in grade.by_hand for task in self._sheet.tasks)
        if grade.status not in (GRADED, EXCUSED) and grade.by_hand and has_tasks:
            grade.status = BY_HAND
        elif grade.status == NOTHING and grade.by_hand:
            grade.status = NO_UPLOAD
        elif grade.status == NOTHING and grade.adjustments:
            grade.status, grade.points = BY_HAND, dict.fromkeys(self._sheet.points, 0)

    def _take(self, row: Row) -> None:
        part = self._parts.get(plain(row.question))
        if part is None and plain(row.question) != ADJUSTMENT:
            known = ", ".join([*self._sheet.points, ADJUSTMENT])
            raise ValueError(f"{row.question!r} is none of {known}.")
        if row.answer_id and not row.answer_id.startswith("id"):
            raise ValueError("its cells have moved. Is there a stray comma?")
        if any("\udc80" <= letter <= "\udcff" for letter in row.comment):
            raise ValueError("the comment is not in UTF-8. Save the file as CSV UTF-8.")
        if part is None:
            self._adjust(row)
            return
        mark, most = number(row.mark), self._sheet.points[part]
        if row.mark and (mark is None or not 0 <= mark <= most):
            raise ValueError(f"the mark {row.mark!r} is not a number from 0 to {figure(most)}.")

        meant = self._meant_by(row, part)
        for grade in meant.grades:
            if meant.rank != FOR_MISTAKE and not self._is_for_present_work(row, grade, part):
                continue
            if row.comment and row.comment not in grade.comments.setdefault(part, []):
                grade.comments[part].append(row.comment)
            if mark is not None and self._given[grade, part].setdefault(meant.rank, mark) != mark:
                raise ValueError(f"{row.student} has another mark for {part} further up.")

    def _adjust(self, row: Row) -> None:
        points, most = number(row.mark or "0"), sum(self._sheet.points.values())
        if points is None and plain(row.mark) != "ex":
            raise ValueError(f"{row.mark!r} is neither a number of points nor EX.")
        if points and points > most:
            raise ValueError(f"{row.mark} is more than the sheet's {figure(most)} points.")
        for grade in self._meant_by(row, ADJUSTMENT).grades:
            if points is None:
                grade.status = EXCUSED
            elif row.mark or grade.status != NOTHING:
                grade.adjustments.append((points, row.comment))

    def _meant_by(self, row: Row, part: str) -> Meant:
        meant = self._addressees.find(row.student, part, row.answer_id)
        if meant.note:
            self.notes.append(f"{row.place} {meant.note}")
        return meant

    def _is_for_present_work(self, row: Row, grade: Grade, part: str) -> bool:
        if grade.status in (OUTDATED, IN_DOUBT):
            self.notes.append(f"{row.place} is not counted until {grade.student} is graded again.")
            return False
        shown = _shown_for(grade, part, self._shown)
        its_part, owners = self._addressees.answers.get(row.answer_id, (part, [grade]))
        is_another_answer = row.answer_id not in shown and (its_part != part or grade not in owners)
        if is_another_answer and its_part == part and self._uses[row.answer_id] == 1:
            raise ValueError(
                f"it names {row.student}, but has the id of {owners[0].marked_as}'s answer. Was "
                "one column sorted alone? If the name is right, delete the id."
            )
        if is_another_answer or not row.answer_id:
            # A row that was typed or copied is for the work that the last run showed.
            if not shown or shown[-1] in grade.ids(part):
                return True
            self._write_id(row, shown[-1])
        if row.answer_id in grade.ids(part):
            return True
        if row.mark and grade.status == NOTHING:
            self.notes.append(f"{row.place} is not counted: {grade.student} has no work here now.")
        elif row.mark:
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
        for row in self._rows:
            with contextlib.suppress(KeyError, ValueError):  # an empty row need not make sense
                part = self._parts[plain(row.question)]
                for grade in self._addressees.find(row.student, part, row.answer_id).grades:
                    if row.answer_id in ("", *grade.ids(part)):
                        grade.row_ids[part] = row.answer_id
        added = set()
        for part, points in self._sheet.points.items():
            for grade in self._grades:
                wanted = part in grade.unmarked or part in grade.changed - grade.by_hand
                student, key = as_text(grade.marked_as), grade.upload.answer_id(part)
                if wanted and part not in grade.row_ids and (student, key) not in added:
                    values = [student, as_text(part), "", figure(points), "", key]
                    self._table.add(dict(zip(COLUMNS, values, strict=True)))
                    added.add((student, key))
                    self.has_added = True
                grade.row_ids[part] = grade.row_ids.get(part) or key


def _shown_for(grade: Grade, part: str, shown: Shown) -> list[str]:
    """Also under a name that they had before a gradebook or uploads.csv gave them theirs."""
    names = {grade.person.label, *(upload.student for upload in grade.uploads)} - {grade.student}
    ordered = [*sorted(names), grade.student]
    return [key for name in ordered for key in shown.get(name, {}).get(part, [])]


def shown_ids(
    grades: Sequence[Grade], sheet: Sheet, before: Shown
) -> dict[str, dict[str, list[str]]]:
    """With this run's. Students who have gone stay, so as to be known."""
    shown = {name: dict(ids) for name, ids in before.items()}
    for grade in (grade for grade in grades if grade.status != IN_DOUBT):
        shown[grade.student] = {}
        for part in sheet.points:
            key = grade.upload.answer_id(part)
            earlier = dict.fromkeys(_shown_for(grade, part, before))
            shown[grade.student][part] = [*(each for each in earlier if each != key), key]
        for upload in grade.uploads:
            shown.setdefault(upload.student, {})
    return shown
