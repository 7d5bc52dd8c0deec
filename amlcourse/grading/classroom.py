"""Grade a whole class, from a download of submissions to the files in the marks folder."""

import contextlib
import os
import queue
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tqdm import tqdm

from amlcourse.grading.marks import intake
from amlcourse.grading.marks.by_hand import read_marks
from amlcourse.grading.marks.choices import choices_in, read_uploads
from amlcourse.grading.marks.exports import Exports, LmsFiles
from amlcourse.grading.marks.folder import FORMAT, MARKS, UPLOADS, MarksFolder
from amlcourse.grading.marks.grades import Grade
from amlcourse.grading.marks.migration import migrate
from amlcourse.grading.marks.records import Upload
from amlcourse.grading.marks.report import report
from amlcourse.grading.sandbox.examiner import Examiner
from amlcourse.grading.sandbox.launchers import CHOICES, Bubblewrap, Launcher, Plain, SandboxError
from amlcourse.grading.sandbox.limits import Limits
from amlcourse.grading.sheet import Sheet
from amlcourse.grading.submissions.download import open_submissions


@dataclass(frozen=True)
class Summary:
    grades: list[Grade]
    seed: int
    reused: int  # submissions that had not changed since an earlier run
    notes: list[str]


def grade_class(
    sheet: Sheet,
    source: Path,
    out: Path,
    *,
    seed: int | None,
    limits: Limits,
    jobs: int | None,
    sandbox: bool,
    lms: LmsFiles,
) -> Summary:
    if out.resolve() == source.resolve():
        raise ValueError("The results need a folder of their own. Choose another with --out.")
    folder = MarksFolder(out)
    run = folder.run_for(sheet.name, seed)
    folder.require_decisions(run)
    exports = Exports(lms, folder, run)
    roster = exports.roster
    read_marks(out / MARKS)  # to refuse unreadable files before the long part
    choices_in(read_uploads(out / UPLOADS))
    if run.format < FORMAT:
        migrate(folder, run, sheet)

    secrets = [source, out, *sheet.task_files, sheet.notebook]
    with (
        open_submissions(source, out, sheet.name, roster.groups) as submissions,
        contextlib.ExitStack() as stack,
    ):
        exports.require_match(submissions)
        survey = intake.survey(submissions, sheet, folder)
        runnable = [arrival for arrival in survey.arrivals if not arrival.refusal]

        @cache
        def launchers() -> list[Launcher]:
            count = min(jobs or _cores(), len(runnable))
            started = (
                Bubblewrap(survey.libraries, secrets) if sandbox else Plain() for _ in range(count)
            )
            return [stack.enter_context(contextlib.closing(launcher)) for launcher in started]

        try:
            if any(not arrival.upload.digest for arrival in runnable):
                launchers()  # they load their libraries while the inputs are drawn
            examiner = Examiner(sheet, run.seed, limits)
            settings = intake.settings_of(examiner)
            pending = [arrival for arrival in runnable if arrival.upload.digest != settings]
            if pending:
                first = launchers()[0]
                examiner.prepare()
                examiner.try_out(first)
        except SandboxError as error:
            message = f"Students' code cannot be isolated here: {error}.\n{CHOICES}"
            raise ValueError(message if sandbox else f"Cannot grade: {error}.") from None

        exports.keep()
        run.totals = {}
        folder.save_run(run)
        for arrival in survey.arrivals:
            if arrival.refusal:
                folder.save([intake.refused(arrival, folder), *arrival.others])
            elif arrival.upload.digest == settings:
                folder.save([arrival.upload, *arrival.others])
        if pending:
            _grade_all(pending, examiner, launchers(), folder)
    grades, notes = report(folder, run, sheet, examiner.version, roster, exports.gradebook)
    present = {submission.student for submission in submissions}
    kept = [g for g in grades if g.uploads and not present & {u.student for u in g.uploads}]
    if kept:
        notes.append(f"Kept from earlier runs, and not in {source}: {len(kept)} of the students.")
    return Summary(grades, run.seed, len(runnable) - len(pending), exports.notes + notes)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _grade_all(
    pending: Sequence[intake.Arrival],
    examiner: Examiner,
    launchers: Sequence[Launcher],
    folder: MarksFolder,
) -> None:
    """Save each record as it finishes, so that an interrupted run can resume."""
    idle: queue.SimpleQueue[Launcher] = queue.SimpleQueue()
    for launcher in launchers:
        idle.put(launcher)

    def grade(arrival: intake.Arrival) -> list[Upload]:
        launcher = idle.get()
        try:
            return [intake.graded(arrival, examiner, launcher, folder), *arrival.others]
        finally:
            idle.put(launcher)

    pool = ThreadPoolExecutor(len(launchers))
    try:
        done = as_completed([pool.submit(grade, arrival) for arrival in pending])
        for future in tqdm(done, "Grading", len(pending), leave=False, disable=None):
            folder.save(future.result())
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        for launcher in launchers:
            launcher.close()
        pool.shutdown()
