"""Which of a student's uploads is the latest. The order in which they were graded plays no part."""

from collections.abc import Sequence

from amlcourse.grading.marks.records import GRADED, Upload
from amlcourse.grading.submissions.download import IN_A_ZIP, PLAIN


def latest(uploads: Sequence[Upload], parts: Sequence[str]) -> Upload | None:
    """None if that is in doubt. Work for another sheet replaces nothing."""
    uploads = [upload for upload in uploads if not upload.is_wrong_sheet] or uploads
    unbeaten = [a for a in uploads if not any(is_later(b, a) for b in uploads if b is not a)]
    work = {repr([upload.marked(part) for part in parts]) for upload in unbeaten}
    if len(work) != 1 and not all(upload.is_wrong_sheet for upload in uploads):
        return None
    return max(unbeaten or uploads, key=lambda upload: (upload.number, upload.system, upload.key))


def is_later(a: Upload, b: Upload) -> bool:
    """False both ways if nothing tells."""
    if a.number != b.number and a.number and b.number:
        newer, older = (a, b) if a.number > b.number else (b, a)
        # Then an extension was granted, or an old file was handed in again. Canvas's newer
        # download holds the one that counts.
        if older.late and not newer.late:
            return _is_in_newer_zip(a, b)
        return newer is a
    if a.number and b.number and (a.status == GRADED) != (b.status == GRADED):
        return a.status == GRADED  # one upload, as it came and as someone repaired it
    if a.student != b.student and PLAIN in (a.system, b.system):
        return False  # a file from outside the LMS has no place in its order
    if a.late != b.late and not (a.number and b.number):
        return a.late
    if IN_A_ZIP in a.dates and IN_A_ZIP in b.dates:
        return _is_in_newer_zip(a, b)
    if b.handed_in in a.superseded or a.handed_in in b.superseded:
        return b.handed_in in a.superseded
    return _has_newer_files(a, b)


def _is_in_newer_zip(a: Upload, b: Upload) -> bool:
    """Canvas and Moodle date the entries of a zip, and no copy of the zip changes them."""
    return IN_A_ZIP in a.dates.keys() & b.dates and a.dates[IN_A_ZIP][1] > b.dates[IN_A_ZIP][1]


def _has_newer_files(a: Upload, b: Upload) -> bool:
    """A copy gets a new date, so the first one counts, unless one file has replaced the other."""
    if not (a.dates and b.dates):  # from format 1, which kept no date but that of its record
        return bool(a.dates) and _first_date(a) > b.graded_at
    if shared := a.dates.keys() & b.dates:
        return max(a.dates[clock][1] for clock in shared) > max(b.dates[c][1] for c in shared)
    return _first_date(a) > _first_date(b)


def _first_date(upload: Upload) -> float:
    return min(first for first, _ in upload.dates.values())
