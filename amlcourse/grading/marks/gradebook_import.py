"""gradebook.csv: the totals, in a file that changes nothing else however often it is imported."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from amlcourse.grading.marks.folder import MarksFolder
from amlcourse.grading.marks.gradebook import CANVAS_LOGINS, CANVAS_NAMES, Gradebook
from amlcourse.grading.marks.grades import EXCUSED, NOTHING, Grade, counted_points
from amlcourse.grading.marks.table import figure, number
from amlcourse.grading.sheet import Sheet
from amlcourse.grading.submissions.download import CANVAS

CANVAS_STUDENT = (*CANVAS_NAMES, *CANVAS_LOGINS, "root account", "section")
TIME = re.compile(rb"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d[+-]\d\d:\d\d")


def write_gradebook(
    folder: MarksFolder, book: Gradebook, grades: Sequence[Grade], sheet: Sheet, scale: bool
) -> list[str]:
    """Returns what to tell the instructor."""
    marks, notes = _marks(book, grades, sheet, scale)
    comma = _has_decimal_commas(book)
    # Moodle skips a row that was graded after its time, as by an earlier import of ours.
    graded_on, now = book.graded_on, datetime.now().astimezone().isoformat(timespec="seconds")
    rows = [book.header, *book.points_possible]
    for row in map(list, book.students):
        if (mark := marks.get(book.id_of(row))) is not None:
            row[book.column] = mark.replace(".", "," if comma else ".")
            if graded_on:
                row[graded_on] = now
        elif book.system == CANVAS:  # which takes an empty or an old cell for a change
            continue
        rows.append(row)
    columns = _columns(book)
    table = replace(book.table, rows=[[row[n] for n in columns] for row in rows], header=0)
    table.separator = ";" if table.separator == ";" else ","
    path, content = folder.path / "gradebook.csv", table.content()
    if not path.exists() or TIME.sub(b"", path.read_bytes()) != TIME.sub(b"", content):
        folder.write(path.name, content)
    return notes


def _columns(book: Gradebook) -> list[int]:
    """Both systems would put back the exported values of other grades and of comments."""
    if book.system == CANVAS:
        return [
            n for n, name in enumerate(book.names) if name in CANVAS_STUDENT or n == book.column
        ]
    if book.graded_on is None:
        return list(range(len(book.names)))
    return sorted({*range(book.column + 2), book.graded_on})


def _marks(
    book: Gradebook, grades: Sequence[Grade], sheet: Sheet, scale: bool
) -> tuple[dict[str, str], list[str]]:
    """Each finished total, by the student's id."""
    counted = counted_points(grades, sheet)
    most, its_most = sum(sheet.points.values()), book.maximum
    factor = its_most / most if scale and most and its_most else 1
    listed = {(person.label, person.id) for person in book.people()}
    marks: dict[str, str] = {}
    lists: dict[str, list[str]] = defaultdict(list)
    for grade in grades:
        person, total = grade.person, grade.total
        if grade.owners.doubt or (person.label, person.id) not in listed:
            continue
        if person.is_excused or grade.status == EXCUSED:
            how = "" if book.system == CANVAS else " (in Moodle, exclude their grade by hand)"
            lists[f"Excused{how}"].append(grade.student)
            marks |= {person.id: "EX"} if book.system == CANVAS else {}
        elif grade.status == NOTHING:
            lists["In the gradebook, with no submission"].append(f"{person.name} ({person.id})")
        elif total is None or counted.keys() & grade.unmarked:
            lists["Left as they were, for want of a mark"].append(grade.student)
        else:
            value = round(total * factor, 2)
            if book.system != CANVAS and its_most and value > its_most:
                if scale or its_most == most:
                    lists["Cut to the maximum, above which Moodle takes none"].append(grade.student)
                    value = its_most
                else:
                    lists["Above the maximum, so Moodle will skip them"].append(grade.student)
            if person.grade not in ("", "-") and number(person.grade) != value:
                lists["Had another grade in the export"].append(f"{grade.student} ({person.grade})")
            marks[person.id] = figure(value)
    notes = [f"gradebook.csv has {len(marks)} totals in the column {book.header[book.column]!r}."]
    if factor != 1:
        notes.append(f"They are scaled from {figure(most)} points to {figure(its_most)}.")
    elif its_most and its_most != most:
        notes.append(
            f"That column is out of {figure(its_most)}, and the sheet is out of {figure(most)}. "
            "--scale converts the totals."
        )
    return marks, notes + [f"{why}: {'; '.join(who)}" for why, who in lists.items()]


def _has_decimal_commas(book: Gradebook) -> bool:
    cells = (cell.strip() for _, row in book.table.body() for cell in row)
    signs = {found[1] for cell in cells if (found := re.fullmatch(r"\d+([.,])\d\d?", cell))}
    return signs == {","} or (not signs and book.table.separator == ";")
