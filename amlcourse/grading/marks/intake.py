"""Set a download against the records of earlier runs, and grade what is new in it."""

import contextlib
import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from amlcourse.course.files import digest
from amlcourse.grading.marks.folder import FORMAT, MarksFolder
from amlcourse.grading.marks.migration import recognise
from amlcourse.grading.marks.records import ELSEWHERE, GRADED, Upload
from amlcourse.grading.sandbox.examiner import Examiner
from amlcourse.grading.sandbox.launchers import Launcher, SandboxError
from amlcourse.grading.sheet import Sheet
from amlcourse.grading.submissions.candidates import WRONG_SHEET
from amlcourse.grading.submissions.documents import text_of
from amlcourse.grading.submissions.download import Submission
from amlcourse.grading.submissions.files import File, Ungradable, unpacked
from amlcourse.grading.submissions.work import Work, read_work

MAX_DOCUMENTS = 50
SURELY_A_CLASS = 3  # submissions
LIBRARY = re.compile(
    r"(cvxpy|matplotlib|numpy|pandas|scipy|sklearn"
    r"|amlcourse\.(datasets|hmm|kernelized|kernels|plots|svm|vision))(\.(?!test|conftest)[a-z]\w*)*"
)
IMPORT = re.compile(
    r"(?m)^(?:import|from) +([\w.]+)"
    r"(?: +import +([\w, ]+))?"
)


@dataclass(frozen=True)
class Arrival:
    submission: Submission
    upload: Upload  # with what this download says of it
    others: list[Upload]  # under the same name
    refusal: str  # why there is no work to run, or empty


@dataclass
class Survey:
    arrivals: list[Arrival] = field(default_factory=list)
    libraries: list[str] = field(default_factory=list)  # worth loading once for the class


def survey(submissions: Sequence[Submission], sheet: Sheet, folder: MarksFolder) -> Survey:
    """Reads every submission, and keeps none in memory."""
    arrivals, imported = [], Counter[str]()
    for submission in submissions:
        uploads = recognise(folder.uploads_of(submission.student), submission)
        fingerprint = submission.fingerprint()
        upload = next((each for each in uploads if each.handed_in == fingerprint), None)
        others = [each for each in uploads if each is not upload]
        upload = (upload or Upload(submission.student, "", fingerprint)).seen_in(submission)
        try:
            imported.update(_libraries(read_work(submission.files, sheet).code))
            arrivals.append(Arrival(submission, upload, others, ""))
        except Ungradable as error:
            arrivals.append(Arrival(submission, upload, others, str(error)))

    wrong = [each.refusal for each in arrivals if each.refusal.startswith(WRONG_SHEET)]
    if wrong and all(arrival.refusal for arrival in arrivals):
        if len(wrong) >= SURELY_A_CLASS:
            raise ValueError(f"Nothing was graded: this download is for the {wrong[0]}.")
        for n, arrival in enumerate(arrivals):
            is_astray = arrival.upload.astray or not arrival.upload.status
            arrivals[n] = replace(arrival, upload=replace(arrival.upload, astray=is_astray))
    else:
        arrivals = [replace(each, upload=replace(each.upload, astray=False)) for each in arrivals]
    common = [name for name, count in imported.items() if count >= min(2, len(arrivals))]
    return Survey(arrivals, sorted(common))


def _libraries(code: Sequence[str]) -> set[str]:
    found = set()
    for package, names in IMPORT.findall("\n".join(code)):
        found |= {
            package,
            *(f"{package}.{name.split()[0]}" for name in names.split(",") if name.strip()),
        }
    return {name for name in found if LIBRARY.fullmatch(name)}


def settings_of(examiner: Examiner) -> str:
    """An upload that was graded with the same need not run again."""
    return digest(json.dumps([FORMAT, examiner.version, vars(examiner.limits)]).encode())


def refused(arrival: Arrival, folder: MarksFolder) -> Upload:
    """With all its files for the marker."""
    files = arrival.submission.files
    with contextlib.suppress(Ungradable):
        files = unpacked(files)
    return replace(
        arrival.upload,
        status=f"not graded: {arrival.refusal}",
        digest="",
        work_id=arrival.upload.handed_in,
        tasks=[],
        answers={},
        pictures={},
        documents=_documents(files, folder),
    )


def graded(arrival: Arrival, examiner: Examiner, launcher: Launcher, folder: MarksFolder) -> Upload:
    try:
        work = read_work(arrival.submission.files, examiner.sheet)
        verdicts = examiner.examine(work, launcher)
    except (SandboxError, Ungradable) as error:
        return refused(replace(arrival, refusal=str(error)), folder)
    except Exception as error:  # such as a task's judge that meets an answer it cannot handle
        return refused(replace(arrival, refusal=f"marking failed with {error!r:.200}"), folder)
    answers = work.answers | {ELSEWHERE: work.elsewhere}
    found = {name: answer for name, answer in answers.items() if answer}
    to_search = [work.file] * (len(found) < len(answers))
    return replace(
        arrival.upload,
        status=GRADED,
        version=examiner.version,
        digest=settings_of(examiner),
        file=str(work.file.path),
        work_id=_work_id(work),
        tasks=list(map(vars, verdicts)),
        answers={name: answer.text if answer else None for name, answer in answers.items()},
        pictures={
            name: [folder.keep(picture) for picture in answer.pictures[:MAX_DOCUMENTS]]
            for name, answer in found.items()
        },
        documents=_documents([*to_search, *work.documents], folder),
    )


def _work_id(work: Work) -> str:
    """Empty cells change nothing."""
    code = [text.rstrip() for text in work.code if text.strip()]
    return digest(json.dumps([code, work.helpers]).encode())


def _documents(files: Sequence[File], folder: MarksFolder) -> list[dict[str, str | None]]:
    documents = []
    # Where a whole folder was handed in, the likeliest answers come first.
    for file in sorted(files, key=lambda file: file.suffix != ".pdf")[:MAX_DOCUMENTS]:
        with contextlib.suppress(Ungradable):
            if file.size:
                path = folder.keep(file)
                documents.append({"name": str(file.path), "path": path, "text": text_of(file)})
    return documents
