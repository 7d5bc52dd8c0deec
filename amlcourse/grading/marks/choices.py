"""uploads.csv, which lists every upload, and in which a person settles what the LMS does not."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from amlcourse.grading.marks.records import Upload
from amlcourse.grading.marks.table import Table, as_text, plain, read_ours

COLUMNS = ["upload", "handed_in_as", "files", "number", "date", "belongs_to", "counts"]
COUNTS = {"": None, "yes": True, "y": True, "no": False, "n": False}


@dataclass(frozen=True)
class Choice:
    place: str = ""  # for messages
    belongs_to: tuple[str, ...] = ()
    counts: bool | None = None


def read_uploads(path: Path) -> Table:
    return read_ours(path, COLUMNS, ["upload", "belongs_to", "counts"])


def choices_in(table: Table) -> dict[str, Choice]:
    """By the upload's key."""
    choices = {}
    for line, row in table.body():
        cells, place = dict(zip(table.names, row, strict=False)), f"uploads.csv, row {line}"
        if plain(cells["counts"]) not in COUNTS:
            raise ValueError(f"{place}: counts is {cells['counts']!r}. Write yes, no or nothing.")
        owners = tuple(name.strip() for name in cells["belongs to"].split("+") if name.strip())
        if owners or cells["counts"].strip():
            choices[plain(cells["upload"])] = Choice(place, owners, COUNTS[plain(cells["counts"])])
    return choices


def add_rows(table: Table, uploads: Sequence[Upload]) -> bool:
    """One for each upload that has none. True if any was added."""
    column = table.names.index("upload")
    listed = {plain(row[column]) for _, row in table.body()}
    new = [upload for upload in uploads if upload.key not in listed]
    for upload in sorted(new, key=lambda u: (u.student.casefold(), u.number, u.last_date)):
        date = time.strftime("%Y-%m-%d %H:%M", time.localtime(upload.last_date))
        files = dict.fromkeys([upload.file, *(each["name"] for each in upload.documents)])
        table.add(
            {
                "upload": upload.key,
                "handed_in_as": as_text(upload.student),
                "files": as_text(" ".join(files).strip()[:200]),
                "number": f"{upload.number or ''}{' LATE' * upload.late}".strip(),
                "date": date * bool(upload.last_date),
            }
        )
    return bool(new)
