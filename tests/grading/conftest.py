import pytest

from tests.grading.classes import command, quiz_sheet, write


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def grade(tmp_path, out):
    """Add the files to the folder or write them beside the zip `source`, and grade the quiz."""
    sheet = quiz_sheet(tmp_path)

    def run(files=(), *options, source="in", status=0):
        write(tmp_path if "." in source else tmp_path / source, dict(files))
        return command("grade", sheet, tmp_path / source, "--out", out, *options, status=status)

    return run
