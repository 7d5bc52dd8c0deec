"""The process that runs one submission. It never sees a right answer to a task that it tests."""

import base64
import contextlib
import json
import os
import random
import sys
from pathlib import Path
from typing import IO

import numpy as np

from amlcourse.grading.sandbox.job import Job, send, take_standard_streams
from amlcourse.grading.sandbox.limits import Limits, deny_system_calls
from amlcourse.grading.sandbox.session import Session
from amlcourse.grading.sandbox.shell import notebook_shell


def serve(reader: IO[bytes], writer: IO[bytes], confined: bool) -> None:
    fields, settings = json.loads(reader.readline())
    job, limits, shell = Job(**fields), Limits(**settings), notebook_shell()
    limits.apply()
    if confined:
        deny_system_calls()
    _lay_out_files(job)
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002  (for students who use it: the same marks every time)
    send(writer, "ready")
    Session(job, limits, shell, reader, writer).run()


def _lay_out_files(job: Job) -> None:
    """As they lay beside the notebook. A script in any other folder can be imported too."""
    paths = {Path(name).resolve(): content for name, content in job.files.items()}
    for path, content in paths.items():
        with contextlib.suppress(OSError):  # such as a name that is too long
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(base64.b64decode(content))
    with contextlib.suppress(OSError):
        Path(job.folder).mkdir(parents=True, exist_ok=True)
        os.chdir(job.folder)
    packages = next((n for n, place in enumerate(sys.path) if place.endswith("-packages")), 0)
    sys.path.insert(packages, "")  # where a kernel puts it
    sys.path += sorted({str(path.parent) for path in paths if path.suffix == ".py"})


if __name__ == "__main__":
    with contextlib.suppress(BrokenPipeError):
        serve(*take_standard_streams(), confined="--confined" in sys.argv)
    os._exit(0)
