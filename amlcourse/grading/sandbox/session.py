"""Run a notebook's cells in order, and test each task where the notebook checks it."""

import ast
import contextlib
import inspect
import json
import os
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import IO, Any

import amlcourse
from amlcourse.grading.sandbox import names, repairs
from amlcourse.grading.sandbox.job import Job, Step, send
from amlcourse.grading.sandbox.limits import MAX_SOURCE, MAX_TESTS, Limits
from amlcourse.grading.sandbox.shell import Run, Shell
from amlcourse.tasks import Result, student
from amlcourse.tasks.plain import decode, encode
from amlcourse.tasks.running import MAX_TEXT, run

Function = Callable[..., Any]


@dataclass(frozen=True)
class Version:
    function: Function
    cell: int
    line: int


class Session:
    """Unless the job is forgiving, this is Restart and Run All that goes past a failing cell.

    A forgiving run also allows for cells that were run out of order, or on another machine. It
    goes past a failing statement, saves what it can of a cell with a syntax error, lets no stub
    replace a function, and tests a function that is written or changed below its last `check`.
    """

    def __init__(
        self, job: Job, limits: Limits, shell: Shell, reader: IO[bytes], writer: IO[bytes]
    ) -> None:
        self._job, self._limits, self._shell = job, limits, shell
        self._reader, self._tell = reader, partial(send, writer)
        self._passed = set(job.passed)
        self._given = {name: partial(self._ask, name, each) for name, each in job.given.items()}
        self._versions: dict[str, Version] = {}  # the latest of each task
        self._tested: dict[str, dict[str, object]] = {}  # each function as last tested
        self._tests: Counter[str] = Counter()
        self._stopped: set[str] = set()  # tasks whose last test ended an earlier child
        self._too_early: list[tuple[Step, str]] = []  # statements that met an undefined name
        self._step = Step("", 0, 0)
        self._error: BaseException | None = None  # of that step
        self._lines: list[str] = []

    def run(self) -> None:
        shell, cells = self._shell, self._job.cells
        shell.on_statement, shell.on_error = self._run_statement, self._report
        for module in (amlcourse, student):
            vars(module).update(check=self._check, ready=self._ready, hint=lambda *_: None)

        last_checks = {
            name: number
            for number, text in enumerate(cells, start=1)
            for name in re.findall(r"\bcheck\( *(\w+)", text)
        }
        for number, text in enumerate(cells, start=1):
            self._run_cell(number, text)
            self._test_changed([n for n in self._job.cases if last_checks.get(n, 0) <= number])
        for step, source in list(self._too_early) if self._job.forgiving else []:
            self._run_cell(step.cell, _at_line(step.line, source))
        self._test_changed(list(self._job.cases))
        self._tell({"done": True})

    def _run_cell(self, number: int, text: str) -> None:
        text = re.sub(r"\A\s*\n", "", text)  # as IPython does before it counts lines
        self._lines = text.split("\n")
        if not text.strip() or not self._begin(Step(f"{number}", number, 1)):
            return
        if not self._job.forgiving:
            self._shell.run_cell(text, store_history=True)
            return
        if (plain := repairs.without_cell_magic(text)) != text:
            self._tell({"departed": True})
        for line, piece, error in repairs.pieces(plain, self._parse):
            if error is None:
                self._shell.run_cell(_at_line(line, piece), store_history=True)
                continue
            line += (error.lineno or 1) - 1
            defines = names.defined_in_text(piece)
            self._begin(Step(f"{number}", number, line, self._text_at(line), defines))
            self._report(SyntaxError(error.msg))
            self._tell({"departed": True})

    def _parse(self, text: str) -> ast.AST:
        return ast.parse(self._shell.transform_cell(text))

    def _text_at(self, line: int) -> str:
        return "".join(self._lines[line - 1 : line]).strip()[:MAX_TEXT]

    async def _run_statement(self, node: ast.stmt, run_node: Run) -> bool:
        """True if the rest of the cell is not to run."""
        namespace, forgiving = self._shell.user_ns, self._job.forgiving
        replaced = namespace.get(repairs.stub_name(node))
        if forgiving and getattr(replaced, "__globals__", None) is namespace:
            self._tell({"departed": True})
            return False
        cell, line = self._step.cell, node.lineno
        for part in repairs.one_import_each(node) if forgiving else [node]:
            key, defines = f"{cell}:{line}:{node.col_offset}", list(names.defined_by(part))
            step = Step(key, cell, line, self._text_at(line), defines)
            had_room = self._limits.has_room()
            failed = not self._begin(step) or await run_node(part)
            if had_room and not self._limits.has_room():
                self._report(MemoryError("it leaves too little memory for the tasks"))
            namespace.update(self._given)
            self._note_versions()
            if failed and not forgiving:
                return True
            if failed:
                self._tell({"departed": True})
            if failed and self._error and (bare := repairs.without_annotations(part)):
                failed = await run_node(bare)
                self._note_versions()
            if failed and defines and isinstance(self._error, NameError):
                self._too_early.append((step, ast.unparse(part)))
        return False

    def _begin(self, step: Step) -> bool:
        """False if the step ended an earlier child, and so counts as failed."""
        self._step, self._error = step, None
        if step.key in self._job.skipped:
            return False
        self._limits.restart_timer()
        self._tell({"step": vars(step)})
        return True

    def _report(self, error: BaseException | None) -> None:
        self._error = error
        self._tell({"error": type(error).__name__, "detail": str(error)[:MAX_TEXT]})
        if isinstance(error, MemoryError):  # what it holds by now would starve the tasks
            os._exit(1)

    def _note_versions(self) -> None:
        for name in self._job.cases:
            function, known = self._shell.user_ns.get(name), self._versions.get(name)
            if callable(function) and not (known and known.function is function):
                self._versions[name] = Version(function, self._step.cell, self._step.line)

    def _check(self, function: Function, *, seed: int | None = None) -> Result:
        """Stands in for `check`. Its verdict has no example, which would show a right answer."""
        name = function.__name__
        if name not in self._stopped or self._has_changed(name, function):
            self._test(name, function, checked=True)
        passed = name in self._passed
        return Result(name, passed, float(passed), 1, "", "")

    def _ready(self, *functions: Function) -> bool:
        for function in functions:
            if self._has_changed(function.__name__, function):
                self._test(function.__name__, function, checked=False)
        return all(function.__name__ in self._passed for function in functions)

    def _test_changed(self, tasks: list[str]) -> None:
        for name in tasks if self._job.forgiving else []:
            version = self._versions.get(name)
            if version and name not in self._passed and self._has_changed(name, version.function):
                self._test(name, version.function, checked=False)

    def _has_changed(self, name: str, function: Function) -> bool:
        then, now = self._tested.get(name, {}), _state_of(function)
        return then.keys() != now.keys() or any(then[key] is not now[key] for key in now)

    def _test(self, name: str, function: Function, checked: bool) -> None:
        if name not in self._job.cases or name in self._passed or self._tests[name] >= MAX_TESTS:
            return
        self._tests[name] += 1
        getattr(function, "__globals__", {}).update(self._given)
        self._note_versions()
        statement, version = self._step, self._versions.get(name)
        if not (version and version.function is function):
            version = Version(function, statement.cell, statement.line)
        key, uses = f"{name} {self._tests[name]}", sorted(names.used_by(function))
        place = version.cell, version.line, _source_of(function)
        if self._begin(Step(key, *place, task=name, checked=checked, uses=uses)):
            forbidden = self._job.forbidden.get(name, [])
            outcomes = [vars(run(function, case, forbidden)) for case in self._job.cases[name]]
            self._tell({"outcomes": outcomes})
            if json.loads(self._reader.readline()):
                self._passed.add(name)
            self._stopped.discard(name)
        else:
            self._stopped.add(name)
        self._tested[name] = _state_of(function)
        self._begin(statement)

    def _ask(self, name: str, parameters: list[str], /, *given: Any, **named: Any) -> Any:
        arguments = [*given, *(named[parameter] for parameter in parameters[len(given) :])]
        self._tell({"call": name, "arguments": encode(arguments)})
        return decode(json.loads(self._reader.readline()))


def _at_line(line: int, text: str) -> str:
    """So that messages count lines as the cell does."""
    return "#\n" * (line - 1) + text


def _state_of(function: Function) -> dict[str, object]:
    return names.used_by(function) | {"": function}


def _source_of(function: Function) -> str:
    with contextlib.suppress(Exception):  # it is only shown, and a callable may be anything
        return inspect.getsource(function)[:MAX_SOURCE]
    return ""
