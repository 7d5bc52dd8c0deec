"""From the records, the class list and a person's decisions to every file of results."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict

from amlcourse.grading.marks import choices as choosing
from amlcourse.grading.marks.by_hand import Marking, read_marks, shown_ids
from amlcourse.grading.marks.feedback_zip import write_feedback_zip
from amlcourse.grading.marks.folder import MARKS, UPLOADS, MarksFolder, Run
from amlcourse.grading.marks.gradebook import Gradebook
from amlcourse.grading.marks.gradebook_import import write_gradebook
from amlcourse.grading.marks.grades import (
    IN_DOUBT,
    NOTHING,
    Grade,
    by_work,
    counted_points,
    grades_of,
    grades_table,
)
from amlcourse.grading.marks.pages import Pages
from amlcourse.grading.marks.people import Roster
from amlcourse.grading.marks.totals import totals_of
from amlcourse.grading.sheet import Sheet

DAY = 86_400  # seconds


def report(
    folder: MarksFolder,
    run: Run,
    sheet: Sheet,
    version: str,
    roster: Roster,
    gradebook: Gradebook | None,
) -> tuple[list[Grade], list[str]]:
    """The rows of grades.csv, and what to tell the instructor."""
    uploads, table = folder.uploads(), choosing.read_uploads(folder.path / UPLOADS)
    choices = choosing.choices_in(table)
    everyone = grades_of(uploads, roster, choices, sheet, version)
    marks = read_marks(folder.path / MARKS)
    marking = Marking(marks, everyone, sheet, run.shown)
    marking.apply()
    grades = [grade for grade in everyone if grade.status != NOTHING]

    if choosing.add_rows(table, uploads):
        folder.write(UPLOADS, table.content())
    if marking.has_added or len(marks.rows) == 1:
        folder.write(MARKS, marks.content())
    run.shown = shown_ids(everyone, sheet, run.shown)
    folder.save_run(run)

    about_uploads = _notes_on_uploads(grades, choices)
    notes = about_uploads + marking.notes + _notes_on_marking(grades, sheet)
    if folder.write("grades.csv", grades_table(grades, sheet).content()):
        notes.append(
            f"grades.csv has changed; the previous one is in {folder.earlier}. "
            "To overrule a mark for good, add a row to marks.csv."
        )
    if gradebook:
        notes += write_gradebook(folder, gradebook, everyone, sheet, run.scale)
    elif folder.put_away("gradebook.csv"):
        notes.append(
            f"gradebook.csv has moved to {folder.earlier}. Give --gradebook for a new one."
        )
    pages = Pages(folder, grades, sheet)
    pages.write(about_uploads)
    notes += write_feedback_zip(folder, pages, grades)
    run.totals = asdict(totals_of(everyone, sheet, roster)) | {"decisions": folder.decisions()}
    folder.save_run(run)
    return grades, notes


def _notes_on_uploads(grades: Sequence[Grade], choices: Mapping[str, choosing.Choice]) -> list[str]:
    notes, unmatched = [], []
    lists: dict[str, list[str]] = defaultdict(list)
    for grade, *_ in by_work(grades):
        upload, name = grade.upload, grade.marked_as
        others = [other for other in grade.uploads if other is not upload]
        if grade.status == IN_DOUBT:
            keys = " or ".join(f"{other.key} ({other.student})" for other in others)
            notes.append(f"For {name}, write yes under counts in {UPLOADS}, beside {keys}.")
        elif others and choices.get(upload.key, choosing.Choice()).counts:
            lists[f"Counted the upload that {UPLOADS} chooses"].append(name)
        elif any(other.is_wrong_sheet for other in others):
            lists["Left out an upload for the wrong sheet"].append(name)
        elif others:
            by_number = upload.number and all(other.number for other in others)
            evidence = "Canvas's numbers" if by_number else "its date"
            lists[f"Counted the later upload, by {evidence} (see {UPLOADS})"].append(name)
        if grade.owners.doubt:
            keys = ", ".join(each.key for each in grade.uploads)
            unmatched.append(f"  {upload.student} ({keys}): {grade.owners.doubt}")
        if grade.person.has_submitted is False and upload.lms_id:
            lists["The worksheet is older than their work, so give a new one for lateness"].append(
                name
            )
        # A day, since the zip and the worksheet may be in different time zones.
        if grade.in_lms and grade.person.submitted_on > grade.in_lms.last_date + DAY:
            lists["The worksheet has a newer submission than any download"].append(name)
        if grade.late:
            lists["Late"].append(name)
    if unmatched:
        advice = f"In {UPLOADS}, write whose each is under belongs_to, or no under counts"
        notes.append("\n".join([f"Not matched, so nobody gets these marks. {advice}:", *unmatched]))
    return notes + [f"{what}: {'; '.join(who)}" for what, who in lists.items()]


def _notes_on_marking(grades: Sequence[Grade], sheet: Sheet) -> list[str]:
    notes, counted = [], counted_points(grades, sheet)
    works = [members[0] for members in by_work(grades)]
    if waiting := sum(len(grade.unmarked) for grade in works if grade.total is not None):
        notes.append(f"Written answers to mark: {waiting}. Read written.html, fill in marks.csv.")
    if any(grade.total is None and grade.unmarked for grade in grades):
        notes.append("To mark work that was not graded, fill in all its tasks' rows in marks.csv.")
    if above := [g.student for g in grades if (g.total or 0) > sum(sheet.points.values())]:
        notes.append(f"Above the sheet's maximum, by an adjustment: {'; '.join(above)}")
    if left_out := [name for name in sheet.points if name not in counted]:
        notes.append(f"Not in max_total until its first mark is entered: {', '.join(left_out)}.")
    return notes
