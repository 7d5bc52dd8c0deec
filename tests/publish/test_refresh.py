import nbformat
import pytest
from nbclient.exceptions import CellExecutionError
from nbformat.v4 import new_code_cell, new_notebook

from amlcourse.publish.refresh import CHECKED, HIDDEN, UNCHECKED, refresh

PICTURE = "print('lost'); display({'image/png': 'AAAA'}, raw=True)"


def test_only_steady_text_is_kept(tmp_path, capsys):
    path = tmp_path / "lecture.ipynb"
    cells = [
        new_code_cell("print(6 * 7)"),
        new_code_cell("print('3 ms')", metadata={"tags": [UNCHECKED]}),
        new_code_cell(PICTURE, metadata={"tags": [HIDDEN, CHECKED]}),
    ]
    nbformat.write(new_notebook(cells=cells), path)
    refresh([path])
    text, timing, picture = nbformat.read(path, as_version=4).cells
    assert (text.outputs[0].text, text.metadata.tags) == ("42\n", [CHECKED])
    assert timing.outputs == picture.outputs == []
    assert picture.metadata.tags == [HIDDEN] and picture.metadata.jupyter.source_hidden
    assert "cell 3: lost" in capsys.readouterr().err


def test_no_widget_state_is_kept(tmp_path):
    path = tmp_path / "lecture.ipynb"
    cell = new_code_cell("import ipywidgets\nipywidgets.interact(lambda n: print(n), n=3);")
    nbformat.write(new_notebook(cells=[cell]), path)
    refresh([path])
    assert "application/vnd.jupyter.widget" not in path.read_text()


def test_a_failing_lecture_is_left_as_it_was(tmp_path):
    path = tmp_path / "lecture.ipynb"
    nbformat.write(new_notebook(cells=[new_code_cell("1 / 0")]), path)
    before = path.read_bytes()
    with pytest.raises(CellExecutionError):
        refresh([path])
    assert path.read_bytes() == before
