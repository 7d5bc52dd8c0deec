"""Mark one submission: have a child run its notebook, and compare what its functions return."""

import base64
import contextlib
import inspect
import json
import re
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, wraps
from pathlib import Path
from typing import Any

from amlcourse.course.files import digest
from amlcourse.grading.sandbox.causes import deciding, which_version, with_cause
from amlcourse.grading.sandbox.conversation import Attempt, Transcript, converse
from amlcourse.grading.sandbox.job import Job
from amlcourse.grading.sandbox.launchers import Launcher, Plain
from amlcourse.grading.sandbox.limits import MAX_RESTARTS, Limits
from amlcourse.grading.sheet import Sheet
from amlcourse.grading.submissions.files import Ungradable
from amlcourse.grading.submissions.work import Work
from amlcourse.tasks import Fault, Outcome, Result, Task, mark


@dataclass(frozen=True)
class Verdict(Result):
    source: str = ""  # of the function that counts


class Examiner:
    """Holds the inputs and right answers of one seed. Several threads may use it at once."""

    def __init__(self, sheet: Sheet, seed: int, limits: Limits) -> None:
        self.sheet, self.limits = sheet, limits
        self._tasks = {task.name: _remembering(task) for task in sheet.tasks}
        self._cases = {task.name: task.draw(seed) for task in sheet.tasks}
        self._inputs = {name: [c.encoded() for c in cases] for name, cases in self._cases.items()}
        self._marking = threading.Lock()  # cvxpy is not safe in threads

    @cached_property
    def version(self) -> str:
        """Changes with anything in the sheet or the inputs that could change a mark."""
        files = {inspect.unwrap(task.solution).__code__.co_filename for task in self.sheet.tasks}
        sources = sorted(Path(file).read_text(encoding="utf-8") for file in files)
        parts = [self._inputs, self.sheet.points, sources]
        return digest(json.dumps(parts).encode())[:16]

    def prepare(self) -> None:
        """Solve every task now, so that a fault in one shows before any student is marked."""
        for task in self._tasks.values():
            for case in self._cases[task.name]:
                try:
                    task(*case.arguments)
                except Exception as error:
                    raise ValueError(f"The solution of {task.name} fails: {error!r}") from error

    def try_out(self, launcher: Launcher) -> None:
        """Right code must be able to run, or everybody would get 0."""

        def judge(name: str, found: list[Outcome] | Fault) -> Result:
            return Result(
                name, not isinstance(found, Fault) and found[0].value == 300, 0, 0, "", ""
            )

        code = (
            "import numpy as np\ndef f(): return (np.ones((300, 300)) @ np.ones((300, 300))).max()"
        )
        if not converse(launcher, Job([code], {"f": [[]]}), self.limits, judge).passed:
            raise ValueError(
                f"Even numpy cannot run in {self.limits.memory_mb} MB. Raise --memory."
            )

    def examine(self, work: Work, launcher: Launcher) -> list[Verdict]:
        """A task passes if it is right in any run, so it fails only where a kernel fails it too."""
        if not self._tasks:
            return []
        forgiving = self._run(work, launcher, list(self._tasks))
        attempts = forgiving.attempts
        failed = [name for name in self._tasks if name not in forgiving.passed]
        runs = [forgiving]
        if failed and forgiving.departed:
            passed = sorted(forgiving.passed)
            runs.append(self._run(work, launcher, failed, passed=passed, forgiving=False))
            attempts = attempts + [attempt for attempt in runs[-1].attempts if attempt.result]
        if not all(run.finished for run in runs):
            raise Ungradable(
                f"its cells ran for more than {self.limits.notebook_seconds} s, or more than "
                f"{MAX_RESTARTS} of them hung or crashed. Raise --seconds, or mark it by hand"
            )

        verdicts: dict[str, Verdict] = {}
        for name, task in self._tasks.items():
            attempt = deciding([each for each in attempts if each.step.task == name])
            if attempt and not attempt.result:
                attempt = self._with_solutions(attempt, verdicts, work, launcher) or attempt
            result = with_cause(task, attempt, forgiving.failures)
            diagnosis = f"{result.diagnosis} {which_version(task, attempt, work.code)}".strip()
            source = attempt.step.source if attempt else ""
            verdicts[name] = Verdict(**vars(replace(result, diagnosis=diagnosis)), source=source)
        return list(verdicts.values())

    def _with_solutions(
        self, attempt: Attempt, earlier: dict[str, Verdict], work: Work, launcher: Launcher
    ) -> Attempt | None:
        """A second try for a function that calls the student's wrong earlier tasks.

        It has a child of its own, in which the solutions can earn nothing for those tasks.
        """
        wrong = [name for name in earlier if not earlier[name] and name in attempt.step.uses]
        if not wrong:
            return None
        given = {name: self._tasks[name].parameters for name in wrong}
        passed = [name for name in earlier if earlier[name]]
        run = self._run(work, launcher, [attempt.step.task], passed=passed, given=given)
        if not run.passed:
            return None
        names = " and ".join(f"`{name}`" for name in wrong)
        note = f"Right when given a correct {names}, so that mistake costs nothing here."
        return replace(run.attempts[-1], result=replace(run.attempts[-1].result, diagnosis=note))

    def _run(self, work: Work, launcher: Launcher, tasks: Sequence[str], **how: Any) -> Transcript:
        job = Job(
            self._cells_to_run(work.code),
            {name: self._inputs[name] for name in tasks},
            {name: list(self._tasks[name].forbidden) for name in tasks},
            {name: base64.b64encode(content).decode() for name, content in work.files.items()},
            work.folder,
            **how,
        )
        server = [
            "solution_server",
            json.dumps(vars(self.limits)),
            *map(str, self.sheet.task_files),
        ]
        with Plain(module=server).child() if job.given else contextlib.nullcontext() as solutions:
            return converse(launcher, job, self.limits, self._judge, solutions)

    def _cells_to_run(self, code: Sequence[str]) -> list[str]:
        """Below the last task, the sheet's own experiments are left out. They take seconds."""
        needed = re.compile(rf"\bcheck\(|\bdef +({'|'.join(self._tasks)})\b")
        last = max((n for n, text in enumerate(code) if needed.search(text)), default=len(code))
        return [
            "" if n > last and text.strip() in self.sheet.experiments else text
            for n, text in enumerate(code)
        ]

    def _judge(self, name: str, found: list[Outcome] | Fault) -> Result:
        task = self._tasks[name]
        if isinstance(found, Fault):
            return Result(name, False, 0, task.points, found.name, found.message)
        with self._marking:
            return replace(mark(task, self._cases[name], found), arguments=())


def _remembering(task: Task) -> Task:
    """The task with its solution and known mistakes run once a case, not once a student."""
    mistakes = [(fault, _remember(wrong)) for fault, wrong in task.mistakes]
    return replace(task, solution=_remember(task.solution), mistakes=mistakes)


def _remember(function: Callable[..., Any]) -> Callable[..., Any]:
    answers: dict[tuple[int, ...], Any] = {}

    @wraps(function)
    def remembered(*arguments: Any) -> Any:
        key = tuple(map(id, arguments))  # the examiner keeps the cases alive
        if key not in answers:
            try:
                answers[key] = function(*arguments)
            except ValueError as error:
                answers[key] = error
        if isinstance(answers[key], ValueError):
            raise ValueError(*answers[key].args)
        return answers[key]

    return remembered
