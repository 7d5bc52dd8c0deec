"""Handed-in files, in folders and zips. Nothing is unpacked onto the disk."""

import io
import re
import time
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from amlcourse.course.files import digest

MB = 2**20
MAX_CLASS_MB, MAX_STUDENT_MB, MAX_FILES = 8192, 256, 50_000

STRAY = re.compile(r"\..*|__MACOSX|__pycache__|venv|Thumbs\.db|desktop\.ini")
CHECKPOINT = "-checkpoint"  # ends the name of the copy that Jupyter keeps
READ_ERRORS = (OSError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)


class Ungradable(ValueError):
    """Why a submission gets no mark. It becomes the status in grades.csv."""


@dataclass(frozen=True)
class File:
    path: PurePosixPath
    size: int
    open: Callable[[], IO[bytes]]
    modified: float = 0

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    def read(self, most: int = MAX_STUDENT_MB * MB) -> bytes:
        try:
            with self.open() as stream:
                return stream.read(min(most, self.size))
        except READ_ERRORS as error:
            raise Ungradable(f"{self.path.name} cannot be read: {error}") from None

    def digest(self) -> str:
        """Of as much as is ever read, or of the reason why nothing can be."""
        try:
            return digest(self.read())
        except Ungradable as error:
            return str(error)


def unpacked(files: list[File], depth: int = 2) -> list[File]:
    """A student's files, with each zip replaced by its contents."""
    found: list[File] = []
    size = 0
    for file in files:
        if file.size > MAX_STUDENT_MB * MB:
            raise Ungradable(f"{file.path.name} is larger than {MAX_STUDENT_MB} MB")
        if file.suffix == ".zip" and depth:
            inside = zip_files(io.BytesIO(file.read()), file.path.name, MAX_STUDENT_MB)
            contents = unpacked(inside, depth - 1)
        else:
            contents = [file]
        found += contents
        size += sum(each.size for each in contents)
        if size > MAX_STUDENT_MB * MB or len(found) > MAX_FILES:
            raise Ungradable(f"it holds more than {MAX_STUDENT_MB} MB or {MAX_FILES:,} files")
    return found


def folder_files(root: Path, skip: Path | None = None) -> Iterator[File]:
    folders = [root]
    while folders:
        for path in sorted(folders.pop().iterdir()):
            if STRAY.fullmatch(path.name) or (skip and path.resolve() == skip.resolve()):
                continue
            name = path.relative_to(root).as_posix()
            if path.is_symlink() or not (path.is_dir() or path.is_file()):
                yield File(_clean(name), 0, partial(_refuse, "it is a link or a device"))
            elif path.is_file():
                yield on_disk(path, name)
            elif any(not STRAY.fullmatch(inner.name) for inner in path.iterdir()):
                folders.append(path)
            else:  # a student with an empty folder still gets a row
                yield File(_clean(name) / "nothing", 0, io.BytesIO)


def on_disk(path: Path, name: str) -> File:
    status = path.stat()
    return File(_clean(name), status.st_size, lambda: path.open("rb"), status.st_mtime)


def zip_files(stream: IO[bytes], name: str, most_mb: int) -> list[File]:
    try:
        archive = zipfile.ZipFile(stream)
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise Ungradable(f"{name} is cut short, damaged or not a zip") from None
    entries = archive.infolist()
    if len(entries) > MAX_FILES or sum(entry.file_size for entry in entries) > most_mb * MB:
        raise Ungradable(f"{name} unpacks to more than {most_mb} MB or {MAX_FILES:,} files")
    files = []
    for entry in entries:
        path = _clean(entry.filename.replace("\\", "/"))
        if path.is_absolute() or ".." in path.parts or re.match(r"[A-Za-z]:/", str(path)):
            raise Ungradable(f"{name} has a path that leaves its folder: {path}")
        if entry.is_dir() or not path.parts or any(map(STRAY.fullmatch, path.parts)):
            continue
        opener: Callable[[], IO[bytes]] = partial(archive.open, entry)
        # zipfile bounds what it unpacks at once only for these two.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            opener = partial(_refuse, "its zip uses an unusual compression")
        files.append(File(path, entry.file_size, opener, time.mktime((*entry.date_time, 0, 0, -1))))
    return files


def _refuse(reason: str) -> IO[bytes]:
    raise OSError(reason)


def _clean(name: str) -> PurePosixPath:
    printable = re.sub(r"[\x00-\x1f\ud800-\udfff]", "_", name)
    return PurePosixPath(unicodedata.normalize("NFC", printable))
