"""Which tests a run holds, seen in a small project that has this one's pytest settings."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from conftest import PRESENTED_OUTPUTS, QUICK_LECTURE
from tests.publish import test_every_slide
from tests.publish.notebooks import code, save

ROOT = Path(__file__).parents[1]
OTHER_LECTURE, SHEET = "lectures/99_other.ipynb", "exercises/99_other.ipynb"
FILES = {
    "tests/conftest.py": """
import pytest
@pytest.fixture
def page(browser): ...
@pytest.fixture
def browser(): ...
@pytest.fixture
def course(): ...
""",
    "tests/svm/test_new.py": """
import pytest
def test_plain(): ...
def test_page(page): ...
def test_server(course): ...
@pytest.mark.parametrize("estimator, check", [(1, 2)])
def test_conforms(estimator, check): ...
""",
    "tests/grading/test_new.py": "def test_grades(): ...",
    "tests/test_install.py": "def test_installs(): ...",
    "tests/publish/test_every_slide.py": f"""
import pytest
from pathlib import Path
@pytest.mark.parametrize("lecture", sorted(Path.cwd().glob("lectures/*")))
def {PRESENTED_OUTPUTS}(lecture): ...
""",
}
SLOW = {"test_page", "test_server", "test_conforms", "test_grades", "test_installs", SHEET}


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ([], {"test_plain", QUICK_LECTURE}),
        (["--all"], {"test_plain", PRESENTED_OUTPUTS, *SLOW}),
        ([OTHER_LECTURE, "tests/grading"], {OTHER_LECTURE, "test_grades"}),
        (["-k", "99_other or page"], {OTHER_LECTURE, SHEET, "test_page"}),
        (["-m", "browser or conformance"], {"test_page", "test_conforms"}),
    ],
    ids=["quick", "all", "paths", "keyword", "marker"],
)
def test_a_run_holds(arguments, expected, tmp_path):
    for name, source in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(source)
    for name in (QUICK_LECTURE, OTHER_LECTURE, SHEET):
        save(tmp_path / name, code("1"))
    for name in ("conftest.py", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    command = [sys.executable, "-m", "pytest", "--collect-only", "--quiet", *arguments]
    listed = subprocess.check_output(command, cwd=tmp_path, text=True).splitlines()
    tests = [line.partition("[")[0].split("::") for line in listed if "::" in line]
    assert {path if path.endswith(".ipynb") else name for path, name in tests} == expected


def test_what_conftest_names_exists():
    assert (ROOT / QUICK_LECTURE).exists() and hasattr(test_every_slide, PRESENTED_OUTPUTS)
