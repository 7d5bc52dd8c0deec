"""Run lectures for an export: side by side, and only those whose last run is out of date."""

import asyncio
import json
import os
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from jupyter_client import AsyncKernelManager
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook

from amlcourse.course.server import ENCRYPTION, ThisPythonOnly
from amlcourse.publish import replay
from amlcourse.publish.cache import Cache
from amlcourse.publish.content import WIDGET
from amlcourse.publish.lectures import Lecture, execute, kernel_options

MAX_KERNELS = 4
INPUTS, RECORDER = "amlcourse.publish.inputs", "amlcourse.widgets.recording.recorder"


class Runs:
    """Gives the lectures in order, with their outputs. A cell that fails is an error.

    With `record`, each explorer's output also holds its recording.
    """

    def __init__(self, lectures: Sequence[Lecture], record: bool, cache: Cache | None) -> None:
        self.lectures, self.record, self.cache = lectures, record, cache
        self.slots = {each.path: cache and cache.slot(each) for each in lectures}
        self.to_run = [each.path for each in lectures if not self._restore(each)]
        cores = os.cpu_count() or 1
        self.kernels = min(cores, MAX_KERNELS, len(self.to_run) or 1)
        self.threads = cores // self.kernels  # of each, or their BLAS threads would compete

    def __iter__(self) -> Iterator[Lecture]:
        with ThreadPoolExecutor(self.kernels) as pool:
            yield from pool.map(self._finished, self.lectures)

    def announcement(self) -> Iterator[str]:
        """What the user is about to wait for, and why."""
        if self.cache:
            for folder in sorted({path.parent for path, slot in self.slots.items() if not slot}):
                yield f"Notebooks in {folder} run every time: it has too many files to watch"
        count, unchanged = len(self.to_run), len(self.lectures) - len(self.to_run)
        if count:
            work = "Running and recording" if self.record else "Running"
            names = self.to_run[0].name if count == 1 else f"{count} lectures"
            yield f"{work} {names}" + (f"; {unchanged} unchanged" if unchanged else "")

    def _restore(self, lecture: Lecture) -> bool:
        slot = self.slots[lecture.path]
        return bool(self.cache and slot and self.cache.restore(lecture, slot, self.record))

    def _finished(self, lecture: Lecture) -> Lecture:
        if lecture.path in self.to_run:
            start_ns = time.time_ns()
            with TemporaryDirectory() as scratch:
                seen = asyncio.run(_run(lecture, self.record, self.threads, Path(scratch)))
            if self.cache and (slot := self.slots[lecture.path]):
                self.cache.store(lecture, slot, self.record, seen, start_ns)
        _require_no_error(lecture)
        if not self.record:  # The cache may have had recordings.
            for output in _widget_outputs(lecture):
                output.metadata.pop(replay.KEY, None)
        return lecture


async def _run(lecture: Lecture, record: bool, threads: int, scratch: Path) -> dict[str, Any]:
    """Returns what the run read and wrote."""
    kernel = AsyncKernelManager(
        kernel_spec_manager=ThisPythonOnly(), transport_encryption=ENCRYPTION
    )
    options = kernel_options()
    options["env"].setdefault("OMP_NUM_THREADS", str(threads))
    options["extra_arguments"].append(f"--IPKernelApp.code_to_run={_call(INPUTS, 'watch')}")
    await kernel.start_kernel(cwd=str(lecture.path.parent), **options)
    try:
        await execute(lecture, kernel)
        _require_no_error(lecture)
        # After the last cell, so that recording changes nothing that the lecture shows.
        outputs = _widget_outputs(lecture) if record else []
        ids = dict.fromkeys(output.data[WIDGET]["model_id"] for output in outputs)
        calls = [_call(RECORDER, "save", id, str(scratch / id)) for id in ids]
        await _afterwards(lecture, kernel, [*calls, _call(INPUTS, "save", str(scratch / "seen"))])
    finally:
        await kernel.shutdown_kernel(now=True)
    for output in outputs:
        if (file := scratch / output.data[WIDGET]["model_id"]).exists():
            output.metadata[replay.KEY] = file.read_text(encoding="utf-8")
    return json.loads((scratch / "seen").read_bytes())


def _call(module: str, function: str, *arguments: str) -> str:
    """Code that leaves no name behind in the lecture's kernel."""
    return f"__import__('importlib').import_module({module!r}).{function}(*{arguments!r})"


async def _afterwards(lecture: Lecture, kernel: AsyncKernelManager, sources: list[str]) -> None:
    cells = new_notebook(cells=[new_code_cell(source) for source in sources])
    more = Lecture(lecture.path.with_name(f"After {lecture.path.name}"), cells)
    await execute(more, kernel)
    _require_no_error(more)


def _widget_outputs(lecture: Lecture) -> list[NotebookNode]:
    outputs = [output for cell in lecture.notebook.cells for output in cell.get("outputs", [])]
    return [output for output in outputs if WIDGET in output.get("data", {})]


def _require_no_error(lecture: Lecture) -> None:
    if errors := lecture.errors():
        raise ValueError(errors[0])
