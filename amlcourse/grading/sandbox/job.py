"""What the parent asks of a child, and how they talk: each message is a line of JSON.

The parent sends the job, and the child says "ready" once it is confined. Then the child sends:

    step       before each cell, statement and test, so that the parent knows what a crash ended
    error      what the present step raised
    outcomes   what the function under test did; the parent answers whether that is right
    call       a request to an earlier task's solution; the parent answers with its value
    departed   a forgiving run has done something that a kernel would not
    done
"""

import json
import os
from dataclasses import dataclass, field
from typing import IO, Any


@dataclass(frozen=True)
class Job:
    """Run the cells in order, and test each task's function wherever the notebook checks it."""

    cells: list[str]
    cases: dict[str, list[list[Any]]]  # the encoded arguments, for each task to test
    forbidden: dict[str, list[str]] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)  # handed in beside it, in Base64
    folder: str = "."  # the notebook's, among those files
    forgiving: bool = True  # see `Session`
    passed: list[str] = field(default_factory=list)  # tasks whose `check` is known to pass
    skipped: list[str] = field(default_factory=list)  # steps that ended an earlier child
    given: dict[str, list[str]] = field(default_factory=dict)  # solved tasks, with their parameters


@dataclass(frozen=True)
class Step:
    key: str  # the same in each run of the job
    cell: int  # counts code cells, from 1. For a test, where the function was defined
    line: int
    source: str = ""
    defines: list[str] = field(default_factory=list)
    task: str = ""  # the one that is tested
    checked: bool = False  # by the notebook's own `check`
    uses: list[str] = field(default_factory=list)


def send(channel: IO[bytes], message: Any) -> None:
    channel.write(json.dumps(message).encode() + b"\n")
    channel.flush()


def take_standard_streams() -> tuple[IO[bytes], IO[bytes]]:
    """Keep input and output for messages. What is printed goes nowhere, and `input()` fails."""
    reader, writer = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    return reader, writer
