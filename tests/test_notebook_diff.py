"""`git diff` of a notebook, in a repository of its own that is set up as the manual says."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

ROOT = Path(__file__).parents[1]
pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


@pytest.fixture
def changes(tmp_path):
    """A function from two versions of a file to the lines that `git diff` marks."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    env["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), env["PATH"]])

    def git(*arguments, cwd=tmp_path):
        return subprocess.check_output(["git", *arguments], cwd=cwd, env=env, encoding="utf-8")

    git("init", "--quiet")
    shutil.copy(ROOT / ".gitattributes", tmp_path)
    shutil.copytree(ROOT / ".ci", tmp_path / ".ci")
    manual = (ROOT / "docs/contributing.md").read_text(encoding="utf-8")
    git(*shlex.split(re.search(r"^git (config .*)$", manual, re.MULTILINE)[1]))
    path = tmp_path / "lectures/my talk.ipynb"
    path.parent.mkdir()

    def between(old, new):
        path.write_bytes(old.encode())
        git("add", path)
        path.write_bytes(new.encode())
        diff = git("diff", cwd=path.parent).splitlines()
        assert path.read_bytes() == new.encode() and git("show", ":lectures/my talk.ipynb") == old
        return [line for line in diff[4:] if line.startswith(("+", "-"))]

    return between


def notebook(width="σ", printed="1\n", count=1, tags=(), picture="AAAA"):
    outputs = [
        new_output("stream", name="stdout", text=printed),
        new_output("display_data", {"image/png": picture, "text/plain": "A margin"}),
        new_output("error", ename="ValueError", evalue="no", traceback=[]),
    ]
    code = new_code_cell("print(a)", outputs=outputs, execution_count=count)
    code.metadata.tags = list(tags)
    prose = new_markdown_cell(f'# Title\n\nThe "width" $\\{width}$')
    return nbformat.writes(new_notebook(cells=[prose, code]))


def test_text_and_outputs_show_as_they_read(changes):
    assert changes(notebook(), notebook(width="γ", printed="2\n")) == [
        '-The "width" $\\σ$',
        '+The "width" $\\γ$',
        "-#> 1",
        "+#> 2",
    ]


def test_new_ids_and_execution_counts_do_not_show(changes):
    assert changes(notebook(), notebook(count=7)) == []


def test_a_new_tag_shows_and_a_new_picture_takes_one_line(changes):
    found = changes(notebook(), notebook(tags=["hide-input"], picture="BBBB" * 1000))
    assert found[:2] == ['-# %% code {"tags": []}', '+# %% code {"tags": ["hide-input"]}']
    assert [line[:14] for line in found[2:]] == ["-#> [image/png", "+#> [image/png"]


@pytest.mark.parametrize("broken", ["<<<<<<< HEAD", "[]", "{}"])
def test_a_file_that_is_no_notebook_shows_as_it_is(changes, broken):
    assert f"+{broken}" in changes(notebook(), f"{broken}\n")


def test_a_real_lecture_shows_every_line_of_its_cells(changes):
    lecture = (ROOT / "lectures/04_kernel_trick.ipynb").read_text(encoding="utf-8")
    cells = nbformat.reads(lecture, as_version=4).cells
    written = {f"+{line}" for cell in cells for line in cell.source.splitlines()}
    assert written <= set(changes("", lecture))
