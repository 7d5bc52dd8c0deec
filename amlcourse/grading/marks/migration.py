"""Bring a marks folder of format 1 up to date. It keeps its seed, verdicts and marks by hand.

Format 1 has one upload for each student, and of its LMS only the id. The rest is read from its
download: now, if that is still in its place, or when it is next graded.
"""

import contextlib
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from amlcourse.course.files import digest
from amlcourse.grading.marks.by_hand import read_marks
from amlcourse.grading.marks.folder import FORMAT, MARKS, UPLOADS, MarksFolder, Run
from amlcourse.grading.marks.owners import person_of
from amlcourse.grading.marks.records import Upload
from amlcourse.grading.marks.table import as_text, number, plain, read_table
from amlcourse.grading.marks.totals import WAITING, Total, Totals, total_for
from amlcourse.grading.sheet import Sheet
from amlcourse.grading.submissions import download
from amlcourse.grading.submissions.download import Submission, open_submissions
from amlcourse.grading.submissions.files import MB, Ungradable


def migrate(folder: MarksFolder, run: Run, sheet: Sheet) -> None:
    """If it is interrupted, the next run finishes it."""
    by_source: dict[str, list[Upload]] = defaultdict(list)
    for source, upload in _old_uploads(folder):
        ids = {part: upload.answer_id(part) for part in sheet.points}
        by_source[source].append(replace(upload, former_ids=ids))
    for source, uploads in by_source.items():
        known = {upload.student: upload for upload in uploads}
        with (
            contextlib.suppress(OSError, ValueError),
            open_submissions(Path(source), folder.path, sheet.name) as submissions,
        ):
            for submission in (each for each in submissions if each.student in known):
                [upload] = recognise([known[submission.student]], submission)
                if upload.handed_in == submission.fingerprint():
                    known[upload.student] = upload.seen_in(submission)
        for upload in known.values():
            folder.save([upload])
    # A student whose record was deleted is still known by their row.
    grades = folder.path / "grades.csv"
    run.shown = {row["student"]: {} for row in _old_grades(folder)} if grades.exists() else {}
    run.shown |= {
        u.student: {part: [key] for part, key in u.former_ids.items()} for u in folder.uploads()
    }
    (folder.path / UPLOADS).touch()
    run.format = FORMAT
    folder.save_run(run)


def recognise(uploads: Sequence[Upload], submission: Submission) -> list[Upload]:
    """With the submission's fingerprint in place of the one that format 1 had for it."""
    if not any(upload.graded_at for upload in uploads):
        return list(uploads)
    parts = []
    for file in submission.files:
        with contextlib.suppress(Ungradable):
            parts.append((file.size, digest(file.read(MB))))
    renamed = {digest(repr(sorted(parts)).encode()): submission.fingerprint()}
    return [
        replace(
            upload,
            handed_in=renamed.get(upload.handed_in, upload.handed_in),
            superseded=[renamed.get(each, each) for each in upload.superseded],
        )
        for upload in uploads
    ]


def old_totals(folder: MarksFolder) -> Totals:
    """What `term` needs, read from a folder of format 1 without changing it."""
    by_name = {as_text(upload.student): upload for _, upload in _old_uploads(folder)}
    rows = _old_grades(folder)
    marks = read_marks(folder.path / MARKS)
    entered = (dict(zip(marks.names, row, strict=False)) for _, row in marks.body())
    begun = {plain(row["question"]) for row in entered if row["mark"].strip()}
    questions = {name for upload in by_name.values() for name in upload.answers}
    totals: list[Total] = []
    for row in rows:
        upload = by_name.get(row["student"]) or Upload(row["student"], row["status"])
        waits = any(not row[name] for name in row if plain(name) in begun)
        status = WAITING if waits and row["total"] else row["status"]
        total = None if waits else number(row["total"])
        totals.append(total_for(person_of(upload), upload.student, status, total))
    most = number(rows[0]["max_total"]) if rows else 0
    return Totals(totals, most or 0, sorted(q for q in questions if plain(q) not in begun))


def _old_uploads(folder: MarksFolder) -> list[tuple[str, Upload]]:
    """Each with the path of its download."""
    found = []
    for path in folder.record_paths():
        with contextlib.suppress(ValueError, KeyError):  # damaged, or migrated already
            record = json.loads(path.read_bytes()) | {"digest": ""}
            source = record.pop("source")
            found.append((source, Upload(**record, graded_at=path.stat().st_mtime)))
    # Canvas writes names in lower case and without spaces. One name may have neither.
    names = "".join(upload.name for _, upload in found if upload.lms_id)
    system = download.CANVAS if names.islower() and " " not in names else download.MOODLE
    for n, (source, upload) in enumerate(found):
        if upload.lms_id:
            its_system = download.ANONYMOUS if upload.name == "anon" else system
            found[n] = source, replace(upload, system=its_system)
    return found


def _old_grades(folder: MarksFolder) -> list[dict[str, str]]:
    table = read_table(folder.path / "grades.csv", lambda names: "student" in names, "student")
    return [dict(zip(table.rows[table.header], row, strict=False)) for _, row in table.body()]
