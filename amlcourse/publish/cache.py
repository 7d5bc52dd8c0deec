"""Keep each lecture's last run, for as long as nothing that it depended on has changed.

A run holds private notes and unreleased material, so the cache is the user's, far from any export.
"""

import json
import os
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import nbformat
import platformdirs
from nbformat import NotebookNode

from amlcourse.course.files import digest, write_whole
from amlcourse.publish import inputs
from amlcourse.publish.lectures import Lecture
from amlcourse.publish.questions import reword

KEPT_DAYS = 30  # after its last use
RUNNER = ("cache.py", "client.py", "inputs.py", "lectures.py", "runs.py")


def folder() -> Path:
    chosen = os.environ.get("AMLCOURSE_CACHE")
    base = Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("amlcourse")
    return base.resolve() / "amlcourse-exports"


def key(*parts: object) -> str:
    return digest(json.dumps(parts, default=str).encode())


@dataclass(frozen=True)
class Slot:
    """The place of one notebook's run. `key` stands for the packages and files around it."""

    file: Path
    key: str


class Cache:
    """For one export, during which it takes files to stay as they are. `fresh` only writes."""

    def __init__(self, fresh: bool = False) -> None:
        self.folder, self.fresh = folder(), fresh
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._fingerprint = lru_cache(None)(inputs.fingerprint)
        self._side_files = lru_cache(None)(inputs.side_files)
        runner = [inputs.fingerprint(Path(__file__).with_name(name)) for name in RUNNER]
        self.environment = key(inputs.versions(), runner)
        self._forget_old()

    def slot(self, lecture: Lecture) -> Slot | None:
        """None if the notebook's folder is too large to watch."""
        side_files = self._side_files(lecture.path.parent)
        if side_files is None:
            return None
        return Slot(self.folder / f"{key(lecture.path)}.json", key(self.environment, side_files))

    def workshop(self, out: Path) -> Path | None:
        """The folder in which the site for `out` is built."""
        return None if self.fresh else self.folder / key(out.resolve())

    def restore(self, lecture: Lecture, slot: Slot, recorded: bool) -> bool:
        """Fill in the outputs, if the slot has them. With `recorded`, it needs recordings too."""
        if self.fresh:
            return False
        try:
            run = json.loads(slot.file.read_bytes())
            if run["key"] != slot.key or (recorded and not run["recorded"]):
                return False
            if any(self._fingerprint(Path(name)) != was for name, was in run["inputs"].items()):
                return False
            slot.file.touch()
        except (OSError, ValueError):
            return False
        cells, kept = _cells_that_run(lecture), nbformat.from_dict(run["cells"])
        if len(cells) != len(kept) or not all(map(_serves, kept, cells)):
            return False
        for cell, was in zip(cells, kept, strict=True):
            cell.outputs = was.outputs
        lecture.notebook.metadata.widgets = nbformat.from_dict(run["widgets"])
        return True

    def store(
        self, lecture: Lecture, slot: Slot, recorded: bool, seen: dict[str, Any], start_ns: int
    ) -> None:
        """`seen` is from `inputs.save`. A run is not kept if its inputs cannot be known."""
        found = {name: inputs.fingerprint(Path(name)) for name in seen["read"] + seen["written"]}
        if seen["online"] or any(_changed_since(Path(name), start_ns) for name in seen["read"]):
            return
        run = {
            "key": slot.key,
            "recorded": recorded,
            "inputs": found,
            "cells": _cells_that_run(lecture),
            "widgets": lecture.notebook.metadata.get("widgets", {}),
        }
        write_whole(slot.file, json.dumps(run).encode())

    def _forget_old(self) -> None:
        for path in self.folder.iterdir():
            if not _changed_since(path, time.time_ns() - KEPT_DAYS * 86_400 * 10**9):
                with suppress(FileNotFoundError):  # Another export may be doing the same.
                    (shutil.rmtree if path.is_dir() else os.unlink)(path)


def open_cache(out: Path, fresh: bool, tell: Callable[[str], None]) -> Cache | None:
    """The cache for an export to `out`. Without one, the export only takes longer."""
    advice = "so every lecture has run. AMLCOURSE_CACHE names another folder for it."
    if folder().is_relative_to(out.resolve()):
        tell(f"The cache would be published with {out}, {advice}")
        return None
    try:
        cache = Cache(fresh)
        TemporaryFile(dir=cache.folder).close()
    except OSError as error:
        tell(f"The cache cannot be written ({error}), {advice}")
        return None
    return cache


def _cells_that_run(lecture: Lecture) -> list[NotebookNode]:
    return [
        cell
        for cell in lecture.notebook.cells
        if cell.cell_type == "code" and cell.source.strip()
        if "skip-execution" not in cell.metadata.get("tags", [])
    ]


def _serves(kept: NotebookNode, cell: NotebookNode) -> bool:
    return kept.source == cell.source or reword(kept.outputs, kept.source, cell.source)


def _changed_since(path: Path, moment_ns: int) -> bool:
    try:
        return path.stat().st_mtime_ns >= moment_ns
    except OSError:
        return False
