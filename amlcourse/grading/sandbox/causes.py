"""Word a task's verdict: which version of the function counts, and what really made it fail."""

import re
from collections.abc import Sequence
from dataclasses import replace

from amlcourse.grading.sandbox.conversation import Attempt, Failure
from amlcourse.grading.sandbox.names import ANY
from amlcourse.tasks import Fault, Result, Task
from amlcourse.tasks.marking import NOT_STARTED

UNDEFINED = re.compile(r"name '(\w+)' is not defined")
NO_MODULE = re.compile(r"No module named '([\w.]+)'")
NO_FILE = re.compile(
    r"No such file or directory: '(.+)'|File `'(.+)'` not found|^(\S+) not found\."
)


def deciding(attempts: Sequence[Attempt]) -> Attempt | None:
    """The one that passed, or else the one whose feedback is most use to the student."""

    def worth(attempt: Attempt) -> tuple[bool | int, ...]:
        step = attempt.step
        # A name may only have been missing because its cell came later.
        got_further = attempt.raised[0] == "NameError" and any(
            (other.step.cell, other.step.line) == (step.cell, step.line)
            and other.raised[0] != "NameError"
            for other in attempts
        )
        begun = attempt.result.mistake != NOT_STARTED
        return attempt.result.passed, begun, not got_further, step.checked, step.cell, step.line

    return max(attempts, key=worth, default=None)


def with_cause(task: Task, attempt: Attempt | None, failures: Sequence[Failure]) -> Result:
    """The attempt's result, but if it follows from an error elsewhere, with that error."""
    if attempt is None:
        header = f"def {task.name}({', '.join(task.parameters)}):"
        missing = f"Your notebook does not define this function: `{header}`"
        result = Result(task.name, False, 0, task.points, "missing", missing)
        cause = _undefined_by(task.name, failures)
    elif attempt.result:
        return attempt.result
    elif attempt.result.mistake == NOT_STARTED:
        result = attempt.result
        cause = _undefined_by(task.name, [f for f in failures if task.name in f.step.defines])
    elif fault := _missing_file(*attempt.raised):
        return replace(attempt.result, mistake=fault.name, diagnosis=fault.message)
    else:
        result, name = attempt.result, UNDEFINED.search(attempt.raised[1])
        cause = _undefined_by(name[1], attempt.failures) if name else _cut_short(attempt)
    if cause is None:
        return result
    step = cause.step
    fault = _missing_file(cause.error, cause.detail) or _failed_statement(cause)
    if ANY in step.defines:  # what it would have defined is not known
        fault = replace(
            fault, message=fault.message.replace("needs", "lacks a name, perhaps from", 1)
        )
    where = f"Cause     code cell {step.cell}, line {step.line}:  {step.source}"
    example = f"{where}\n{result.example}".strip()
    return replace(result, mistake=fault.name, diagnosis=fault.message, example=example)


def _cut_short(attempt: Attempt) -> Failure | None:
    """The syntax error in a function of which only the part above could be run."""
    if attempt.result.mistake != "returns_none":
        return None
    place = attempt.step
    below = (f for f in attempt.failures if f.step.cell == place.cell and f.step.line > place.line)
    return next((failure for failure in below if failure.error == "SyntaxError"), None)


def _undefined_by(name: str, failures: Sequence[Failure]) -> Failure | None:
    """The statement that should have defined the name, or the one that made that fail."""
    for wanted in (name, ANY):
        for n, failure in reversed(list(enumerate(failures))):
            if wanted in failure.step.defines:
                earlier = UNDEFINED.search(failure.detail)
                return (earlier and _undefined_by(earlier[1], failures[:n][-100:])) or failure
    return None


def _missing_file(error: str, detail: str) -> Fault | None:
    if error == "ModuleNotFoundError" and (module := NO_MODULE.search(detail)):
        return Fault(
            f"no_module_{_word(module[1])}",
            f"Your function needs the module `{module[1]}`, which the course does not install "
            "and which you did not hand in.",
        )
    if file := NO_FILE.search(detail):
        name = file[file.lastindex or 0]
        message = f"Your function needs the file `{name}`, which you did not hand in."
        return Fault(f"no_file_{_word(name)}", message)
    return None


def _failed_statement(failure: Failure) -> Fault:
    if failure.error == "SyntaxError":
        return Fault("syntax_error", f"Your code has a syntax error: {failure.detail}.")
    error = f"{failure.error}: " * failure.error[:1].isupper()
    return Fault(
        "earlier_error", f"Your function needs a statement that failed. {error}{failure.detail}"
    )


def _word(text: str) -> str:
    return re.sub(r"\W+", "_", text)[-40:].strip("_")


def which_version(task: Task, attempt: Attempt | None, cells: Sequence[str]) -> str:
    """Empty unless the notebook defines the function more than once."""
    pattern = re.compile(rf"(?m)^[ \t]*(?:def +{task.name}\b|{task.name} *= *lambda\b)")
    count = sum(len(pattern.findall(text)) for text in cells)
    if attempt is None or count < 2:
        return ""
    step = attempt.step
    why = ", which `check` tested," * step.checked
    return (
        f"Your notebook has {count} versions of `{task.name}`. "
        f"The one in code cell {step.cell}, line {step.line}{why} counts."
    )
