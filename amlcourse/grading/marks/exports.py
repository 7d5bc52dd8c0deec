"""The gradebook and the groups that a run goes by: those that it is given, or the folder's own."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from amlcourse.grading.marks.folder import EXPORT, GROUPS, MarksFolder, Run
from amlcourse.grading.marks.gradebook import Gradebook, read_roster
from amlcourse.grading.marks.people import agree
from amlcourse.grading.submissions.download import ANONYMOUS, CANVAS, MOODLE, Submission

SURELY_A_CLASS = 8  # submissions


@dataclass(frozen=True)
class LmsFiles:
    gradebook: Path | None = None
    column: str | None = None
    scale: bool | None = None
    groups: Path | None = None


class Exports:
    def __init__(self, given: LmsFiles, folder: MarksFolder, run: Run) -> None:
        self._folder, self._run = folder, run
        self.notes: list[str] = []
        self._scale = run.scale if given.scale is None else given.scale
        self._groups = given.groups or self._stored(GROUPS)
        self.gradebook, self._date = self._newer(given), run.exported
        if self.gradebook and self.gradebook.path == given.gradebook:
            self._date = self.gradebook.path.stat().st_mtime
        if self._scale and not (self.gradebook and self.gradebook.maximum):
            raise ValueError("--scale needs a gradebook that says what the grade is out of.")
        self.roster = read_roster(self.gradebook, self._groups)

    def _stored(self, name: str) -> Path | None:
        path = self._folder.path / name
        return path if path.exists() else None

    def _newer(self, given: LmsFiles) -> Gradebook | None:
        """Repeating an old command must not take back lateness or an excuse."""
        stored, run = self._stored(EXPORT), self._run
        path = given.gradebook or stored
        if path is None:
            return None
        book = Gradebook(path, run.sheet, given.column or run.column)
        if not stored or path == stored or path.stat().st_mtime >= run.exported:
            return book
        ours = Gradebook(stored, run.sheet, run.column)
        labels = [{person.label for person in each.people()} for each in (book, ours)]
        is_same_class = 2 * len(labels[0] & labels[1]) > len(labels[0])
        if not is_same_class or book.header[book.column] != run.column:
            return book
        if path.read_bytes() != stored.read_bytes():
            advice = f"To use it all the same, delete {stored}."
            self.notes.append(f"{path} is older than the folder's export, which stays. {advice}")
        return ours

    def require_match(self, submissions: Sequence[Submission]) -> None:
        """Refuse a download and a gradebook that are not of one assignment."""
        in_lms = [each for each in submissions if each.system]
        if not self.gradebook or len(in_lms) < SURELY_A_CLASS:
            return
        system = CANVAS if in_lms[0].system == ANONYMOUS else in_lms[0].system
        if system != self.gradebook.system:
            raise ValueError(
                f"The download is from {system}, and {self.gradebook.path} is from "
                f"{self.gradebook.system}. Nothing was graded."
            )
        if system == MOODLE and 4 * sum(map(self._is_listed, in_lms)) < len(in_lms):
            raise ValueError(
                f"{self.gradebook.path} and the download are of different assignments: Moodle "
                "numbers the participants anew in each. Nothing was graded."
            )

    def _is_listed(self, submission: Submission) -> bool:
        name = submission.student.removesuffix(f"_{submission.lms_id}")
        person = self.roster.with_id(MOODLE, submission.lms_id)
        return bool(self.roster.members(name) or (person and agree(name, person.name)))

    def keep(self) -> None:
        """The column is kept by its title, since once it has grades it may no longer be evident."""
        run, book = self._run, self.gradebook
        run.column = book.header[book.column] if book else None
        run.scale, run.exported = self._scale, self._date
        for name, path in ((EXPORT, book.path if book else None), (GROUPS, self._groups)):
            if path:
                self._folder.write(name, path.read_bytes())
