import pytest
from typer.testing import CliRunner

from amlcourse.cli import app
from amlcourse.course.workfolder import material_root


@pytest.mark.parametrize(
    ("folder", "cause"),
    [
        (material_root(), "holds the course's originals"),
        (__file__, "is a file, not a folder"),
        (f"{__file__}/below", "test_cli.py"),
    ],
    ids=["the checkout", "a file", "below a file"],
)
def test_start_says_why_a_folder_will_not_do(folder, cause):
    result = CliRunner().invoke(app, ["start", str(folder), "--no-browser"])
    assert result.exit_code == 1
    assert cause in result.output
    assert "Name another folder" in result.output
