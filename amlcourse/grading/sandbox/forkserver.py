"""The first process of a sandbox: imports the libraries once, then forks a child for each run.

It never holds a submission or an input: each child reads its own, from a socket of its own. As
process 1 of its namespace it takes no signal from a child.
"""

import contextlib
import ctypes
import gc
import importlib
import os
import shutil
import signal
import socket
import sys
from pathlib import Path

from amlcourse.grading.sandbox import child
from amlcourse.grading.sandbox.job import take_standard_streams
from amlcourse.grading.sandbox.launchers import SCRATCH, SEMAPHORES
from amlcourse.grading.sandbox.shell import notebook_shell

PR_SET_DUMPABLE = 4


def main(libraries: list[str]) -> None:
    if os.getpid() != 1:
        sys.exit("This runs only as the first process of a sandbox.")
    control = socket.socket(fileno=os.dup(0))
    _load(libraries)
    for stream in take_standard_streams():
        stream.close()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, 0, 0, 0, 0)  # closes /proc/1/mem and /proc/1/fd
    gc.freeze()  # or a collection in the child would copy every page
    _empty_scratch()

    while channels := socket.recv_fds(control, 1, 1)[1]:
        if (pid := os.fork()) == 0:
            try:
                control.close()
                channel = socket.socket(fileno=channels[0])
                child.serve(channel.makefile("rb"), channel.makefile("wb"), confined=True)
            finally:
                os._exit(0)
        os.close(channels[0])
        control.recv(1)  # the parent has its reply, or has waited long enough
        os.kill(pid, signal.SIGKILL)
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        control.send(f"{status} {int(_empty_scratch())}".encode())


def _empty_scratch() -> bool:
    """False if something is left. The parent then throws the sandbox away."""
    with contextlib.suppress(OSError, RecursionError):
        for path in _left_behind():
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink()
    return not _left_behind()


def _left_behind() -> list[Path]:
    return [*Path(SCRATCH).iterdir(), *Path(SEMAPHORES).iterdir()]


def _load(libraries: list[str]) -> None:
    shell = notebook_shell()
    shell.on_statement = lambda node, run: run(node)
    shell.run_cell("import sys\ndel sys")  # the first cell loads more of IPython
    for name in libraries:
        with contextlib.suppress(ImportError):
            importlib.import_module(name)
    if cp := sys.modules.get("cvxpy"):  # it loads each solver on first use
        x = cp.Variable(2)
        for solver in (cp.OSQP, cp.CLARABEL):
            cp.Problem(cp.Minimize(cp.sum_squares(x)), [x >= 1]).solve(solver)


if __name__ == "__main__":
    main(sys.argv[1:])
