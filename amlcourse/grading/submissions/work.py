"""Find, among a student's files, the one that answers the sheet, and read it."""

import contextlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from amlcourse.grading.notebook import Cell, cells_in, checked_names, defined_names
from amlcourse.grading.sheet import Sheet
from amlcourse.grading.submissions.answers import NO_CODE, PLACEHOLDER, Answer, answers_in
from amlcourse.grading.submissions.documents import PICTURES, text_of
from amlcourse.grading.submissions.files import MB, File, Ungradable, unpacked
from amlcourse.tasks import sheet_names
from amlcourse.tasks.catalogue import SAMPLES

MAX_CODE_MB, MAX_BESIDE_MB = 2, 32
WRONG_SHEET = "wrong sheet"
STUB = re.compile(rf'(?m)^def .*\n\s+(?:"""[^"]*"""\n\s+)?{NO_CODE}\s*\Z')
# As Canvas renames a file that is uploaded again, and a browser one that is downloaded again.
RENAMED = re.compile(r"(?P<stem>.+?)(?:-| \()(?P<copy>\d{1,3})\)?")
DATA = (".npy", ".npz", ".pkl", ".pickle", ".joblib", ".mat", ".pyc")

Candidate = tuple[File, list[Cell]]


@dataclass(frozen=True)
class Work:
    file: File
    code: list[str]
    files: dict[str, bytes]  # what the code may need from beside the notebook, by path
    helpers: dict[str, str]  # the scripts among them that it names
    answers: dict[str, Answer | None]  # by question; None where its place was not found
    elsewhere: Answer  # the student's text and pictures that belong to no question
    documents: list[File]  # other files that may hold an answer

    @property
    def folder(self) -> str:
        return str(self.file.path.parent)


def read_work(files: list[File], sheet: Sheet, helpers: Sequence[File] = ()) -> Work:
    """A notebook is preferred to a script. Raises Ungradable rather than guess between two.

    The work may use its other `files`, and the `helpers`.
    """
    files = unpacked(files)
    (file, cells), copies = _answering(files, sheet)
    code = [cell.text for cell in cells if cell.is_code]
    others = [other for other in [*files, *helpers] if other is not file]
    beside = _beside(others, code)
    named, text = _named_scripts(beside, code)
    if len(text) > MAX_CODE_MB * MB:
        raise Ungradable(f"{file.path.name} has more than {MAX_CODE_MB} MB of code")
    documents = [f for f in files if f not in copies and _may_hold_an_answer(f, text)]
    return Work(file, code, beside, named, *answers_in(cells, sheet), documents)


def _answering(files: list[File], sheet: Sheet) -> tuple[Candidate, list[File]]:
    """The file to grade, and all that add nothing to it: itself, its copies and blank sheets."""
    scripts = [file for file in files if file.suffix == ".py"]
    notebooks = [file for file in files if _is_notebook(file)]
    if not notebooks and not scripts:
        for file in files:
            file.read(1)  # a file that cannot be read is the better reason
        raise Ungradable("no notebook or .py file was handed in")
    # A blank sheet often lies beside the work: `start` itself puts a newer one there.
    seen: list[Candidate] = []
    for kind in (notebooks, scripts):
        seen += (candidates := _candidates(kind, sheet))
        distinct: dict[tuple[str, ...], Candidate] = {}
        for file, cells in candidates:
            if _is_begun(cells, sheet):
                distinct.setdefault(tuple(cell.text for cell in cells), (file, cells))
        if found := list(distinct.values()):
            break
    if not seen:
        names = _names(notebooks or scripts)
        raise Ungradable(f"{WRONG_SHEET}: {names} has none of the tasks of {sheet.name}")
    if len(found) > 1:
        raise Ungradable(f"more than one candidate notebook: {_names([f for f, _ in found])}")
    return (found or seen)[0], [file for file, _ in seen]


def _is_notebook(file: File) -> bool:
    if file.suffix in ("", ".json", ".txt"):  # as browsers rename a download
        return re.search(rb'"(cells|nbformat)"\s*:', file.read(2000)) is not None
    return file.suffix == ".ipynb"


def _candidates(files: list[File], sheet: Sheet) -> list[Candidate]:
    """Those that answer the sheet."""
    candidates = []
    for file in files:
        try:
            cells = cells_in(file.read(), file.path)
        except ValueError as error:
            raise Ungradable(str(error)) from None
        if _answers_sheet(cells, sheet):
            candidates.append((file, cells))
    return candidates


def _is_begun(cells: list[Cell], sheet: Sheet) -> bool:
    """Whether a task is more than its stub, or a question's own cell holds an answer."""
    written = defined_names([replace(cell, text=STUB.sub("", cell.text)) for cell in cells])
    questions = {question.name for question in sheet.questions}
    answers = [PLACEHOLDER.sub("", cell.text).strip() for cell in cells if cell.id in questions]
    return not sheet.tasks or any(task.name in written for task in sheet.tasks) or any(answers)


def _answers_sheet(cells: list[Cell], sheet: Sheet) -> bool:
    tasks = {task.name for task in sheet.tasks}
    if not tasks:
        return any(answer is not None for answer in answers_in(cells, sheet)[0].values())
    checked, defined = set(checked_names(cells)), tasks.intersection(defined_names(cells))
    if checked and not checked & tasks:  # another sheet, whose helper may share a task's name
        return 2 * len(defined) > len(tasks)
    return bool(defined or checked)


def _beside(files: list[File], code: list[str]) -> dict[str, bytes]:
    """Each under its name, and the latest copy also under the name that it had at home."""
    text, room = "\n".join(code), MAX_BESIDE_MB * MB
    contents: dict[File, bytes] = {}
    for file in sorted(files, key=lambda file: (_stem(file) not in text, file.size)):
        if file.size <= room and (file.suffix != ".pdf" or _stem(file) in text):
            with contextlib.suppress(Ungradable):  # the code will find it missing
                contents[file] = file.read()
                room -= file.size
    copies = {file: int(m["copy"]) for file in contents if (m := RENAMED.fullmatch(file.path.stem))}
    at_home = {
        f.path.with_stem(_stem(f)): contents[f] for f in sorted(copies, key=copies.__getitem__)
    }
    paths = at_home | {file.path: content for file, content in contents.items()}
    return {str(path): content for path, content in paths.items()}


def _stem(file: File) -> str:
    renamed = RENAMED.fullmatch(file.path.stem)
    return renamed["stem"] if renamed else file.path.stem


def _named_scripts(beside: dict[str, bytes], code: list[str]) -> tuple[dict[str, str], str]:
    """The scripts that the code names, also through each other, and the text of it all."""
    scripts = {PurePosixPath(path).stem: beside[path] for path in beside if path.endswith(".py")}
    named: dict[str, str] = {}
    unread = list(code)
    while unread and scripts:
        for name in sorted(scripts.keys() & re.findall(r"\w+", unread.pop())):
            named[name] = scripts.pop(name).decode(errors="replace")
            unread.append(named[name])
    return named, "\n".join([*code, *named.values()])


def _may_hold_an_answer(file: File, code: str) -> bool:
    """All but data, helpers and the course's own material."""
    if file.suffix in (".pdf", *PICTURES):
        return file.size > 0
    name, stem = file.path.name, re.escape(_stem(file))
    is_ours = name.endswith(SAMPLES) or (file.suffix == ".ipynb" and _stem(file) in sheet_names())
    used = rf"(?m){stem}{re.escape(file.path.suffix)}|^\s*(?:import|from|%run) .*\b{stem}\b"
    if is_ours or file.suffix in DATA or re.search(used, code):
        return False
    return file.size > 0 and text_of(file) != ""


def _names(files: list[File]) -> str:
    return ", ".join(str(file.path) for file in files[:3]) + ", ..." * (len(files) > 3)
