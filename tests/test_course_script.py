"""When course.py installs. CI starts with it, so the installing itself runs there."""

import subprocess
import sys

import pytest

import course as script


@pytest.fixture
def steps(tmp_path, monkeypatch):
    """Point the script at an empty clone, and list its steps instead of taking them."""
    python = tmp_path / script.PYTHON.relative_to(script.ROOT)
    (tmp_path / "pyproject.toml").write_text("first")
    monkeypatch.setattr(script, "ROOT", tmp_path)
    monkeypatch.setattr(script, "VENV", tmp_path / ".venv")
    monkeypatch.setattr(script, "PYTHON", python)
    taken = []

    def run(command, **options):
        if "venv" in command:
            taken.append("venv")
            python.parent.mkdir(parents=True, exist_ok=True)
            python.touch()
        elif "install" in command:
            taken.append(command[-1])
        failed = "install" in command and (tmp_path / "offline").exists()
        return subprocess.CompletedProcess(command, int(failed))

    monkeypatch.setattr(subprocess, "run", run)
    return taken


def test_installs_once_for_starting_and_once_more_for_testing(steps):
    for requirement in (".", ".", ".[test]", ".[test]", "."):
        script.install(requirement)
    assert steps == ["venv", ".", ".[test]"]


def test_installs_again_when_the_dependencies_change(steps, tmp_path):
    script.install(".")
    (tmp_path / "pyproject.toml").write_text("second")
    script.install(".")
    assert steps == ["venv", ".", "."]


def test_starts_afresh_when_its_python_is_gone(steps):
    script.install(".")
    script.PYTHON.unlink()
    script.install(".")
    assert steps == ["venv", ".", "venv", "."]


def test_a_failed_install_is_tried_again(steps, tmp_path):
    (tmp_path / "offline").touch()
    with pytest.raises(SystemExit, match="Installing failed"):
        script.install(".")
    (tmp_path / "offline").unlink()
    script.install(".")
    assert steps == ["venv", ".", "."]


def test_an_old_python_is_told_so(steps, monkeypatch):
    monkeypatch.setattr(sys, "version_info", (3, 9, 6))
    with pytest.raises(SystemExit, match="needs Python 3.11 or newer"):
        script.main(["start"])
    assert steps == []


def test_the_tests_use_every_core_unless_the_user_says_otherwise(steps, monkeypatch, tmp_path):
    handed = []
    monkeypatch.chdir(tmp_path)  # which puts the working folder back afterwards
    monkeypatch.setattr(script, "hand_over", lambda module, words: handed.extend([module, *words]))
    script.main(["test", "--all", "-n", "0"])
    assert handed[:2] == ["pytest", "--numprocesses=logical"]
    assert handed[-3:] == ["--all", "-n", "0"]
