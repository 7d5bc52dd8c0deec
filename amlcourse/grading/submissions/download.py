"""Sort a folder or zip of handed-in files by who handed them in, as their names say."""

import contextlib
import re
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from amlcourse.course.files import digest
from amlcourse.grading.submissions import files as handed_in
from amlcourse.grading.submissions.files import CHECKPOINT, File

CANVAS, ANONYMOUS, MOODLE, PLAIN = "Canvas", "anonymous Canvas", "Moodle", ""
IN_A_ZIP = "zip"

# A file has its upload's number. A text or a link that was typed into Canvas has none.
_CANVAS_END = r"_(?:(?P<number>\d+)_(?P<file>.+)|(?P<typed>(?:text|link)\.html))"
_CANVAS_NAME = r"(?P<name>{})(?P<late>_LATE)?_(?P<id>\d+)" + _CANVAS_END
NAMES = {
    MOODLE: re.compile(r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]*_?(?P<file>.*)"),
    ANONYMOUS: re.compile(r"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[^_]+)" + _CANVAS_END),
    CANVAS: re.compile(_CANVAS_NAME.format(".+?")),
}
CLASS_LISTS = (".csv", ".tsv", ".xlsx", ".md")  # the instructor's, when they lie among the work


@dataclass
class Submission:
    """One student's or one group's files in a download, and what the LMS says of them."""

    student: str
    system: str = PLAIN
    lms_id: str = ""  # Canvas's user; Moodle's participant or group
    number: int = 0  # Canvas numbers all uploads in the order of their arrival
    late: bool = False
    lms_file: str = ""  # the name of a file or folder, under which the LMS takes feedback
    files: list[File] = field(default_factory=list)
    clock: str = IN_A_ZIP  # whose dates the files bear: a zip's, or those of one folder on disk

    def fingerprint(self) -> str:
        return digest(repr(sorted((str(f.path), f.digest()) for f in self.files)).encode())

    @property
    def date(self) -> float:
        return max(file.modified for file in self.files)


@contextlib.contextmanager
def open_submissions(
    source: Path, out: Path, sheet: str, groups: Sequence[str] = ()
) -> Iterator[list[Submission]]:
    """One for each student, by name. Results in `out` are left out, should it lie inside."""
    with contextlib.ExitStack() as stack:
        clock = digest(bytes(source.resolve()))[:12]
        if source.is_dir():
            files = list(handed_in.folder_files(source, skip=out))
        elif source.suffix.lower() != ".zip":
            files = [handed_in.on_disk(source, source.name)]
        else:
            stream = stack.enter_context(source.open("rb"))
            inside = handed_in.zip_files(stream, source.name, handed_in.MAX_CLASS_MB)
            files, clock = _unwrapped(inside, sheet), IN_A_ZIP
        if not (submissions := _by_student(files, groups)):
            raise ValueError(f"{source} holds no submissions.")
        yield [replace(submission, clock=clock) for submission in submissions]


def _unwrapped(files: list[File], sheet: str) -> list[File]:
    """Without the one folder that a zip often has around everything."""
    tops = {file.path.parts[0] for file in files}
    if len(tops) != 1 or any(len(file.path.parts) < 2 for file in files):
        return files
    if NAMES[MOODLE].fullmatch(min(tops)):
        return files
    works = [file.path for file in files if file.suffix in (".ipynb", ".zip")]
    has_sheet = any(len(file.path.parts) == 2 and file.path.stem == sheet for file in files)
    if has_sheet and all(len(path.parts) == 2 and path.stem.startswith(sheet) for path in works):
        return files  # ada/SHEET.ipynb: the folder is one student's, as in a zip of late work
    return [replace(file, path=PurePosixPath(*file.path.parts[1:])) for file in files]


def _by_student(files: list[File], groups: Sequence[str]) -> list[Submission]:
    names = _read_names({file.path.parts[0] for file in files}, groups)
    students: dict[str, Submission] = {}
    # A notebook first, since the first file's name is the one that takes the feedback.
    for file in sorted(files, key=_by_importance):
        top, *below = file.path.parts
        if top in names:
            system, fields = names[top]
            label = "_".join(filter(None, [fields["name"], fields["id"]]))
            new = Submission(label, system, fields["id"], lms_file=top)
            # As the student named it, which their code may rely on.
            parts = below or [fields["file"] or fields.get("typed") or top]
        elif not below and _is_no_work(file, students.keys()):
            continue
        else:
            new = Submission(top if below else file.path.stem.removesuffix(".ipynb"))
            fields, parts = {}, below or [top]
        submission = students.setdefault(new.student, new)
        submission.files.append(replace(file, path=PurePosixPath(*parts)))
        submission.number = max(submission.number, int(fields.get("number") or 0))
        submission.late |= bool(fields.get("late"))
    return sorted(students.values(), key=lambda submission: submission.student.casefold())


def _by_importance(file: File) -> tuple[bool, ...]:
    is_extra = file.path.stem.endswith(CHECKPOINT) or file.suffix in CLASS_LISTS
    return is_extra, file.suffix != ".ipynb", file.suffix != ".zip"


def _is_no_work(file: File, students: Container[str]) -> bool:
    """Of a file that lies loose among those of `students`."""
    stem = file.path.stem
    is_checkpoint = stem.endswith(CHECKPOINT) and stem.removesuffix(CHECKPOINT) in students
    return is_checkpoint or (file.suffix in CLASS_LISTS and stem not in students)


def _read_names(tops: set[str], groups: Sequence[str]) -> dict[str, tuple[str, dict[str, str]]]:
    """The system and the fields of each name that an LMS has given."""
    # A group's own name may end in a number, as in team_1_<user>_<upload>_.
    known = "|".join(re.sub(r"\W", "", group.lower()) for group in groups if "_" in group)
    patterns = [(CANVAS, re.compile(_CANVAS_NAME.format(known)))] * bool(known) + [*NAMES.items()]
    names = {}
    for top in tops:
        for system, pattern in patterns:
            if found := pattern.fullmatch(top):
                names[top] = system, found.groupdict("")
                break
    # No number occurs twice, which tells Canvas's names from those like sheet_2_2027_ada.ipynb.
    uploads = Counter((fields["id"], fields.get("number")) for _, fields in names.values())
    return {
        top: (system, fields)
        for top, (system, fields) in names.items()
        if system != CANVAS or uploads[fields["id"], fields["number"]] == 1
    }
