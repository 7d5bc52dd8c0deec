"""What the marks folder remembers of each upload. No run forgets one."""

import json
from dataclasses import dataclass, field, replace
from typing import Any

from amlcourse.course.files import digest
from amlcourse.grading.submissions.candidates import WRONG_SHEET
from amlcourse.grading.submissions.download import Submission

GRADED = "graded"
ELSEWHERE = ""  # in place of a question's name


@dataclass(frozen=True)
class Upload:
    """One version of one student's or group's files, and what became of it."""

    student: str  # as the download has it
    status: str
    handed_in: str = ""  # the files' fingerprint
    # As in `Submission`:
    system: str = ""
    lms_id: str = ""
    number: int = 0
    late: bool = False
    lms_file: str = ""
    dates: dict[str, list[float]] = field(default_factory=dict)  # first and last, by each clock
    astray: bool = False  # it came in a download for another sheet

    version: str = ""  # of the tasks and inputs
    digest: str = ""  # of those, the grader and its limits; empty if it is to be tried again
    file: str = ""
    work_id: str = ""  # of the code, or of files that cannot be read
    tasks: list[dict[str, Any]] = field(default_factory=list)  # the fields of each Verdict
    answers: dict[str, str | None] = field(default_factory=dict)  # also ELSEWHERE
    pictures: dict[str, list[str]] = field(default_factory=dict)  # likewise; paths in the folder
    documents: list[dict[str, Any]] = field(default_factory=list)  # name, path and text of each

    # Only of an upload that was migrated from format 1:
    former_ids: dict[str, str] = field(default_factory=dict)  # those in marks.csv, by part
    superseded: list[str] = field(default_factory=list)  # the uploads that it replaced
    graded_at: float = 0

    @property
    def key(self) -> str:
        """Its name in uploads.csv."""
        return "up" + digest(json.dumps([self.student, self.handed_in]).encode())[:10]

    @property
    def name(self) -> str:
        return self.student.removesuffix(f"_{self.lms_id}")

    @property
    def is_wrong_sheet(self) -> bool:
        return self.astray or self.status.startswith(f"not graded: {WRONG_SHEET}")

    @property
    def last_date(self) -> float:
        return max((last for _, last in self.dates.values()), default=0)

    def seen_in(self, submission: Submission) -> "Upload":
        """With what one more download says of it, in whichever order they come."""
        clock, date = submission.clock, submission.date
        both = [*self.dates.get(clock, []), date]
        upload = replace(self, dates=self.dates | {clock: [min(both), max(both)]})
        known = self.number, self.last_date, not self.late
        if self.dates and known >= (submission.number, date, not submission.late):
            return upload
        facts = ("system", "lms_id", "number", "late", "lms_file")
        return replace(upload, **{name: getattr(submission, name) for name in facts})

    def is_blank(self, question: str) -> bool:
        """Only if there is nothing at all that a marker could look at."""
        return self.marked(question) == ""

    def marked(self, part: str) -> Any:
        """What a mark by hand is for: all that may answer a question, and otherwise the code."""
        if part not in self.answers:
            return [self.work_id]
        place = part if self.answers[part] or self.pictures.get(part) else ELSEWHERE
        text = self.answers.get(place) or self.answers[part]
        files = [*self.pictures.get(place, []), *(each["path"] for each in self.documents)]
        return [text, *sorted(files)] if files else text

    def answer_id(self, part: str) -> str:
        return "id" + digest(json.dumps([self.student, part, self.marked(part)]).encode())[:10]

    def ids(self, part: str) -> set[str]:
        return {self.answer_id(part), self.former_ids.get(part, "")} - {""}
