"""A student's work: its code, the files that the code needs, and all that a marker has to read."""

import contextlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from amlcourse.grading.sheet import Sheet
from amlcourse.grading.submissions.answers import Answer, answers_in
from amlcourse.grading.submissions.candidates import answering
from amlcourse.grading.submissions.documents import PICTURES, text_of
from amlcourse.grading.submissions.files import MB, File, Ungradable, unpacked
from amlcourse.tasks import sheet_names
from amlcourse.tasks.catalogue import SAMPLES

MAX_CODE_MB, MAX_BESIDE_MB = 2, 32
# As Canvas renames a file that is uploaded again, and a browser one that is downloaded again.
RENAMED = re.compile(r"(?P<stem>.+?)(?:-| \()(?P<copy>\d{1,3})\)?")
DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".md", ".tex", ".heic")
DATA = (".npy", ".npz", ".pkl", ".pickle", ".joblib", ".mat", ".pyc")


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
    """The work may use its other `files`, and the `helpers`."""
    files = unpacked(files)
    chosen, copies = answering(files, sheet)
    file, cells = chosen.file, chosen.cells
    code = [cell.text for cell in cells if cell.is_code]
    others = [other for other in [*files, *helpers] if other is not file]
    beside = _beside(others, code)
    named, text = _named_scripts(beside, code)
    if len(text) > MAX_CODE_MB * MB:
        raise Ungradable(f"{file.path.name} has more than {MAX_CODE_MB} MB of code")
    documents = [f for f in files if f not in copies and _may_hold_an_answer(f, text, sheet)]
    return Work(file, code, beside, named, *answers_in(cells, sheet), documents)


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


def _may_hold_an_answer(file: File, code: str, sheet: Sheet) -> bool:
    """All but data, helpers and the course's own material."""
    if file.suffix in (*DOCUMENTS, *PICTURES):
        return file.size > 0
    code = re.sub(r"(?m)#.*", "", code)  # a comment may well point to the answer
    other_sheets = {*sheet_names()} - {sheet.name}
    name, stem = file.path.name, re.escape(_stem(file))
    is_ours = name.endswith(SAMPLES) or (file.suffix == ".ipynb" and _stem(file) in other_sheets)
    used = rf"(?m){stem}{re.escape(file.path.suffix)}|^\s*(?:import|from|%run) .*\b{stem}\b"
    if is_ours or file.suffix in DATA or re.search(used, code):
        return False
    return file.size > 0 and text_of(file) != ""
