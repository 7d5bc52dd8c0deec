"""Install the course into .venv, beside this file, and run it. Needs only Python 3.11 or newer.

python course.py start [DIR] [--no-browser] [--port N]    open the course in JupyterLab
python course.py test [PYTEST OPTIONS]                    run the quick tests, or those named
python course.py test --all                               run every test

Other arguments go to the `amlcourse` command as they are.
"""

import contextlib
import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036  (this file is what an old Python meets first)
        sys.exit(
            f"The course needs Python 3.11 or newer, and this is {sys.version.split()[0]}. "
            "Get a newer one from https://www.python.org/downloads/"
        )
    if not arguments or arguments[0] in ("-h", "--help"):
        print(__doc__)
    elif arguments[0] == "test":
        install(".[test]")
        os.chdir(ROOT)
        hand_over("pytest", ["--numprocesses=logical", "--maxprocesses=8", *arguments[1:]])
    else:
        install(".")
        hand_over("amlcourse", arguments)


def install(requirement: str) -> None:
    """Install unless that is done already. It is editable, so `git pull` alone upgrades it."""
    receipt = VENV / "amlcourse-installed.txt"
    wanted = os.fsencode(ROOT) + (ROOT / "pyproject.toml").read_bytes()
    version = hashlib.sha256(wanted).hexdigest()
    done = receipt.read_text() if receipt.exists() and PYTHON.exists() else ""
    if done.startswith(f"{version} {requirement}"):  # ".[test]" includes ".".
        return

    print(f"Installing into {VENV}. The first time, this takes a few minutes.", flush=True)
    if not PYTHON.exists():
        # --clear: what is there belongs to a Python that has since been removed.
        run(sys.executable, "-m", "venv", "--clear", str(VENV))
    elif subprocess.run([PYTHON, "-m", "pip", "--version"], capture_output=True).returncode:
        run(sys.executable, "-m", "venv", str(VENV))  # Making it was interrupted.
    run(str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check", "-e", requirement)
    receipt.write_text(f"{version} {requirement}\n")


def run(*command: str) -> None:
    if subprocess.run(command, cwd=ROOT).returncode:
        sys.exit("\nInstalling failed for the reason above. Fix that and run this command again.")


def hand_over(module: str, arguments: list[str]) -> None:
    """Let the module take this program's place, so that Ctrl+C and the exit code are its own."""
    command = [str(PYTHON), "-P", "-m", module, *arguments]
    if os.name == "posix":
        os.execv(PYTHON, command)
    process = subprocess.Popen(command)  # On Windows, exec would return to the prompt at once.
    while process.returncode is None:
        with contextlib.suppress(KeyboardInterrupt):
            process.wait()
    sys.exit(process.returncode)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit("\nStopped. Run the same command to carry on.")
