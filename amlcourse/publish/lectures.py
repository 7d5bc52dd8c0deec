"""Find the notebook that a command names, read it and run it. Its file is never written."""

import asyncio
import os
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from jupyter_client import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

from amlcourse.course import workfolder
from amlcourse.course.files import read_notebook
from amlcourse.course.server import ENCRYPTION, ThisPythonOnly

CELL_SECONDS = 600
MAX_KERNELS = 4


@dataclass(frozen=True)
class Lecture:
    """A notebook in memory, and the file that it came from."""

    path: Path
    notebook: NotebookNode

    @property
    def title(self) -> str:
        """The first top-level heading, or else the file's name."""
        prose = "\n".join(c.source for c in self.notebook.cells if c.cell_type == "markdown")
        heading = re.search(r"^# +(.+)$", prose, flags=re.MULTILINE)
        return heading[1] if heading else self.path.stem

    def errors(self) -> list[str]:
        """A line for each cell that raised an exception."""
        return [
            f"{self.path.name}, cell {number}: {output.ename}: {output.evalue}"
            for number, cell in enumerate(self.notebook.cells, start=1)
            for output in cell.get("outputs", [])
            if output.output_type == "error"
        ]


def find(name: str) -> Path:
    """The notebook that a path, a lecture's number or a part of its name stands for.

    A number or a name means the user's copy of the lecture if they have changed it.
    """
    path = Path(name).expanduser()
    if path.is_file():
        return path.resolve()
    original = workfolder.find_original("lectures", name)
    folder, place = workfolder.default_folder(), f"lectures/{original.name}"
    return folder / place if workfolder.is_edited(folder, place) else original


def find_all(names: Sequence[str]) -> list[Path]:
    """The notebooks for `names`, each once. No names means the whole course."""
    names = names or [path.stem for path in workfolder.originals("lectures")]
    paths = list(dict.fromkeys(map(find, names)))
    stems = [path.stem.casefold() for path in paths]
    if clashes := [str(path) for path in paths if stems.count(path.stem.casefold()) > 1]:
        raise ValueError(f"{' and '.join(clashes)} would be exported under one name.")
    return paths


def read(path: Path) -> Lecture:
    """The notebook as it is stored."""
    notebook = read_notebook(path)
    if not any(cell.source.strip() for cell in notebook.cells):
        raise ValueError(f"{path} is empty.")
    return Lecture(path, notebook)


def kernel_environment() -> dict[str, str]:
    """Variables for a kernel whose outputs become slides, where a progress bar would stay."""
    return os.environ | {"AMLCOURSE_PROGRESS_AFTER": "inf"}


async def execute(lecture: Lecture, kernel: AsyncKernelManager) -> None:
    """Fill in the outputs from a started kernel, which is left running. Errors are outputs too."""
    client = NotebookClient(
        lecture.notebook,
        km=kernel,
        timeout=CELL_SECONDS,
        allow_errors=True,
        coalesce_streams=True,
        store_widget_state=True,  # An Output widget needs it. None of it reaches the notebook.
    )
    client.reset_execution_trackers()
    channels = await client.async_start_new_kernel_client()
    try:
        for index, cell in enumerate(lecture.notebook.cells):
            await client.async_execute_cell(cell, index, store_history=False)
    except (CellTimeoutError, DeadKernelError) as error:
        raise ValueError(f"{lecture.path.name}, cell {index + 1}: {error}") from None
    finally:
        channels.stop_channels()


def run_all(paths: Sequence[Path]) -> Iterator[Lecture]:
    """Run each notebook in a kernel of its own, a few at a time. A cell that fails is an error."""
    lectures = [read(path) for path in paths]
    with ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_KERNELS)) as pool:
        yield from pool.map(lambda lecture: asyncio.run(_run(lecture)), lectures)


async def _run(lecture: Lecture) -> Lecture:
    kernel = AsyncKernelManager(
        kernel_spec_manager=ThisPythonOnly(), transport_encryption=ENCRYPTION
    )
    await kernel.start_kernel(cwd=str(lecture.path.parent), env=kernel_environment())
    try:
        await execute(lecture, kernel)
    finally:
        await kernel.shutdown_kernel(now=True)
    if errors := lecture.errors():
        raise ValueError(errors[0])
    return lecture
