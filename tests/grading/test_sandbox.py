"""The guards, tried only on files and listeners that each test makes."""

import shutil
import socket

import pytest

from amlcourse.grading.sandbox import launchers as sandbox
from amlcourse.grading.sandbox.conversation import converse
from amlcourse.grading.sandbox.job import Job
from amlcourse.grading.sandbox.limits import Limits
from amlcourse.tasks import Result
from tests.grading.classes import command, grades, needs_sandbox, quiz, quiz_sheet, write

pytestmark = needs_sandbox


@pytest.fixture(scope="module")
def box():
    launcher = sandbox.Bubblewrap()
    yield launcher
    launcher.close()


def reply(launcher, body, limits=Limits()):  # noqa: B008
    source = "import os, socket, threading, time\nfrom pathlib import Path\ndef f():\n    " + body
    found = []

    def judge(name, outcomes):
        found.append(outcomes)
        return Result(name, True, 1, 1, "", "")

    converse(launcher, Job([source], {"f": [[]]}), limits, judge)
    return found[0]


def attempt(launcher, body):
    [outcome] = reply(launcher, body)
    return outcome.error or outcome.value


def test_other_files_cannot_be_read_or_written(box, tmp_path):
    secret = write(tmp_path, {"secret": "42"}) / "secret"
    read = f"return int(Path({str(secret)!r}).read_text())"
    assert attempt(sandbox.Plain(), read) == 42
    assert attempt(box, read) == "FileNotFoundError"
    assert attempt(box, f"Path({str(secret)!r}).write_text('0')") == "FileNotFoundError"
    assert secret.read_text() == "42"


def test_of_a_checkout_only_the_library_shows_and_is_read_only(tmp_path, monkeypatch):
    package = tmp_path / "checkout/amlcourse"
    ignore = shutil.ignore_patterns("data", "sheets", "__pycache__")
    shutil.copytree(sandbox.PACKAGE, package, ignore=ignore)
    closed = ["amlcourse/tasks/sheets/sheet_x.py", "exercises/solutions/x.ipynb", "tests/x.py"]
    closed += [".git/HEAD", "amlcourse/handed_in/ada.py", "amlcourse/private.py"]
    write(package.parent, dict.fromkeys([*closed, "amlcourse/open.txt"], "42"))
    monkeypatch.setattr(sandbox, "PACKAGE", package)
    box = sandbox.Bubblewrap(secrets=[package / "handed_in", package / "private.py"])
    try:
        for name in [*closed, "amlcourse/open.txt"]:
            found = attempt(box, f"return int(Path({str(package.parent / name)!r}).read_text())")
            assert (found == 42) == (name not in closed), name
        assert attempt(box, f"Path({str(package / 'open.txt')!r}).write_text('0')") == "OSError"
    finally:
        box.close()


def test_a_listener_cannot_be_reached(box):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        connect = f"socket.socket().connect({listener.getsockname()}); return 1"
        assert attempt(box, connect) == "PermissionError"
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
        assert attempt(sandbox.Plain(), connect) == 1


def test_the_environment_is_clean(monkeypatch):
    monkeypatch.setenv("GRADER_TEST_SECRET", "1")
    for launcher in (sandbox.Bubblewrap(), sandbox.Plain()):
        assert attempt(launcher, "return 'GRADER_TEST_SECRET' in os.environ") is False
        launcher.close()


def test_nothing_is_left_for_the_next_student(box):
    assert attempt(box, "import numpy; numpy.pi = 3; return Path('note').write_text('hi')") == 2
    assert attempt(box, "import numpy; return len(os.listdir()), numpy.pi > 3") == [0, True]


def test_threads_start_but_processes_do_not(box):
    assert attempt(box, "t = threading.Thread(); t.start(); t.join(); return 1") == 1
    assert attempt(box, "os.fork() or os._exit(0)") == "PermissionError"
    assert attempt(box, "import subprocess; subprocess.run('true')") == "PermissionError"


def test_the_scratch_folder_is_small(box):
    fill = "for name in 'abc': Path(name).write_bytes(bytes(30 * 2**20))"
    assert attempt(box, fill) == "OSError"


def test_waiting_is_stopped_too(box, monkeypatch):
    monkeypatch.setattr(Limits, "clock_seconds", 0.3)
    for launcher in (box, sandbox.Plain()):
        assert reply(launcher, "time.sleep(20)").name == "too_slow"
    monkeypatch.undo()
    assert attempt(box, "return 1") == 1


def test_the_students_own_code_may_use_the_library(box):
    fit = "from amlcourse.svm import SVC; return SVC().fit([[0], [1]], [0, 1]).predict([[2]])"
    assert attempt(box, fit) == [1]


@pytest.mark.parametrize("program", [None, "#!/bin/sh\necho 'no user namespaces' >&2; exit 1"])
def test_without_isolation_grading_needs_the_flag(program, tmp_path, monkeypatch):
    if program:
        (write(tmp_path, {"bwrap": program}) / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    handed_in, out = write(tmp_path / "in", {"ada.ipynb": quiz()}), tmp_path / "out"
    arguments = ["grade", quiz_sheet(tmp_path), handed_in, "--out", out]
    said = command(*arguments, status=1)
    assert "--no-sandbox" in said and not out.exists()
    assert ("no user namespaces" if program else "not installed") in said
    command(*arguments, "--no-sandbox")
    assert grades(out)["ada"]["total"] == "3"
