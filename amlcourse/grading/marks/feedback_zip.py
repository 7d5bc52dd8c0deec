"""feedback.zip: every student's feedback under the name that Canvas or Moodle takes it by."""

import io
import json
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from amlcourse.grading.marks.folder import MarksFolder
from amlcourse.grading.marks.grades import Grade
from amlcourse.grading.marks.pages import Pages
from amlcourse.grading.marks.records import Upload
from amlcourse.grading.submissions.download import MOODLE

NAME = "feedback.zip"


def write_feedback_zip(folder: MarksFolder, pages: Pages, grades: Sequence[Grade]) -> list[str]:
    """Returns what to tell the instructor."""
    # Both systems show a group's file to all its members.
    readers: dict[object, list[tuple[Upload, Grade]]] = defaultdict(list)
    left_out = []
    for grade in grades:
        if upload := _replied_to(grade):
            readers[upload.number or upload.student].append((upload, grade))
        else:
            left_out.append(grade.student)
    if not readers:
        folder.put_away(NAME)
        return []

    def files() -> Iterator[tuple[str, bytes]]:
        for pairs in readers.values():
            members = [grade for _, grade in pairs]
            if len({grade.upload.work_id for grade in members}) > 1:
                left_out.extend(grade.student for grade in members)
            else:
                yield _file(pairs[0][0], members, pages)

    folder.write(NAME, _zipped(files()))
    advice = "hand them their page from feedback/"
    return [f"Not in {NAME} ({advice}): {'; '.join(left_out)}"] * bool(left_out)


def _replied_to(grade: Grade) -> Upload | None:
    """Canvas takes feedback only on a file of the present submission."""
    upload = grade.in_lms
    can_reply = upload and (upload.lms_id if upload.system == MOODLE else upload.number)
    return upload if can_reply else None


def _file(upload: Upload, members: Sequence[Grade], pages: Pages) -> tuple[str, bytes]:
    grade, is_partial = _shared(members)
    if upload.system == MOODLE:  # the last underscore is for versions before 4.1
        page = pages.feedback(grade, is_partial).encode(errors="replace")
        return f"{upload.student}_assignsubmission_file_/feedback.html", page
    # Canvas gives the feedback the name of the student's file, so it has to open as that kind.
    name = PurePosixPath(upload.lms_file)
    if name.suffix.lower() == ".ipynb":
        return name.name, _notebook(pages.feedback(grade, is_partial, for_jupyter=True))
    page = pages.feedback(grade, is_partial).encode(errors="replace")
    if name.suffix.lower() == ".zip":
        return name.name, _zipped([("feedback.html", page)])
    return f"{name.stem}.html", page


def _shared(members: Sequence[Grade]) -> tuple[Grade, bool]:
    """Without what concerns only some of the members, and whether there is such."""
    first = members[0]
    if len(members) == 1:
        return first, False
    points = {k: v for k, v in first.points.items() if all(m.points.get(k) == v for m in members)}
    comments = {
        part: [text for text in texts if all(text in m.comments.get(part, []) for m in members)]
        for part, texts in first.comments.items()
    }
    adjustments = [
        each for each in first.adjustments if all(each in m.adjustments for m in members)
    ]
    by_hand = set.intersection(*(member.by_hand for member in members))
    statuses = {member.status for member in members}
    shared = replace(
        first,
        student=first.group,
        person=replace(first.person, name=first.upload.name if first.group else "your group"),
        status=first.status if len(statuses) == 1 else first.upload.status,
        points=points,
        by_hand=by_hand,
        comments=comments,
        adjustments=adjustments,
    )
    return shared, any(member.total != shared.total for member in members)


def _notebook(page: str) -> bytes:
    """One text cell, in which Markdown must find nothing but HTML.

    An empty line would end that, and a formula that Markdown finds would be escaped twice.
    Jupyter still typesets the formulas once the HTML is shown.
    """
    body = page.partition("<main>")[2].rpartition("</main>")[0].strip()
    source = body.translate({ord(letter): f"&#{ord(letter)};" for letter in "\n$\\`@"})
    cell = {"cell_type": "markdown", "metadata": {}, "source": f"<div>{source}</div>"}
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    notebook = {"cells": [cell], "metadata": kernel, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(notebook).encode()


def _zipped(files: Iterable[tuple[str, bytes]]) -> bytes:
    """Without dates, so that the same feedback is the same file."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in files:
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return stream.getvalue()
