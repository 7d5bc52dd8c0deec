import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from amlcourse.course import workfolder
from amlcourse.course.workfolder import RECORD, describe, update

LECTURE = "lectures/01_margin.ipynb"
COPY = "lectures/01_margin.new.ipynb"
SHEET = "exercises/01_margin.ipynb"


def write(root, name, text):
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    (root / name).write_text(text)


def files(folder):
    """The text of every file but the record."""
    found = {p.relative_to(folder).as_posix(): p for p in folder.rglob("*") if p.is_file()}
    return {name: path.read_text() for name, path in found.items() if name != RECORD}


@pytest.fixture
def source(tmp_path):
    write(tmp_path / "source", LECTURE, "lecture 1")
    write(tmp_path / "source", SHEET, "sheet 1")
    return tmp_path / "source"


@pytest.fixture
def folder(tmp_path, source):
    update(tmp_path / "Übungen und Notizen", source)
    return tmp_path / "Übungen und Notizen"


def test_first_run_copies_notebooks_but_no_solutions(tmp_path, source):
    write(source, "exercises/solutions/01_margin.ipynb", "answers")
    write(source, "lectures/.ipynb_checkpoints/01_margin-checkpoint.ipynb", "old")
    write(source, "lectures/._01_margin.ipynb", "left by macOS")
    assert describe(update(tmp_path / "a" / "b", source)) == ["Copied 2 notebooks."]
    assert files(tmp_path / "a" / "b") == {LECTURE: "lecture 1", SHEET: "sheet 1"}


def test_second_run_writes_no_notebook(source, folder):
    before = (folder / LECTURE).stat()
    assert describe(update(folder, source)) == ["Everything is up to date."]
    after = (folder / LECTURE).stat()
    assert (after.st_ino, after.st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


def test_an_edit_is_kept_without_a_copy_while_nothing_is_new(source, folder):
    write(folder, LECTURE, "mine")
    assert describe(update(folder, source)) == [f"Kept your {LECTURE}"]
    assert files(folder) == {LECTURE: "mine", SHEET: "sheet 1"}


def test_upgrade_adds_refreshes_and_keeps(source, folder):
    write(folder, LECTURE, "mine")
    write(source, LECTURE, "lecture 2")
    write(source, SHEET, "sheet 2")
    write(source, "lectures/02_slack.ipynb", "slack")
    assert describe(update(folder, source)) == [
        f"Kept your {LECTURE}; the latest version is {COPY}",
        "Added lectures/02_slack.ipynb",
        f"Refreshed {SHEET}",
    ]
    assert files(folder) == {
        LECTURE: "mine",
        COPY: "lecture 2",
        SHEET: "sheet 2",
        "lectures/02_slack.ipynb": "slack",
    }


def test_the_copy_is_refreshed_until_it_is_edited_too(source, folder):
    write(folder, LECTURE, "mine")
    for text in ("lecture 2", "lecture 3"):
        write(source, LECTURE, text)
        update(folder, source)
        assert files(folder) == {LECTURE: "mine", COPY: text, SHEET: "sheet 1"}
    write(folder, COPY, "mine too")
    write(source, LECTURE, "lecture 4")
    update(folder, source)
    assert files(folder)[COPY] == "mine too"
    assert files(folder)["lectures/01_margin.new2.ipynb"] == "lecture 4"


def test_a_deleted_notebook_returns_and_a_deleted_copy_does_not(source, folder):
    write(folder, LECTURE, "mine")
    write(source, LECTURE, "lecture 2")
    update(folder, source)
    (folder / COPY).unlink()
    (folder / SHEET).unlink()
    update(folder, source)
    assert files(folder) == {LECTURE: "mine", SHEET: "sheet 1"}


def test_own_files_and_withdrawn_notebooks_stay(source, folder):
    write(folder, "lectures/02_slack.ipynb", "my notes")
    write(source, "lectures/02_slack.ipynb", "slack")
    (source / SHEET).unlink()
    update(folder, source)
    assert files(folder)["lectures/02_slack.ipynb"] == "my notes"
    assert files(folder)[SHEET] == "sheet 1"


@pytest.mark.parametrize(
    "record", [None, b"", b'{"lectures/01', b"[]", b"\xff\x00\xfe", b'{"%b": []}' % SHEET.encode()]
)
def test_a_lost_or_damaged_record_loses_nothing_and_is_rebuilt(source, folder, record):
    write(folder, LECTURE, "mine")
    (folder / RECORD).unlink()
    if record is not None:
        (folder / RECORD).write_bytes(record)
    update(folder, source)
    write(source, SHEET, "sheet 2")
    update(folder, source)
    assert files(folder) == {LECTURE: "mine", COPY: "lecture 1", SHEET: "sheet 2"}


@pytest.mark.parametrize("finished_writes", range(3))
def test_an_interrupted_run_leaves_whole_files(source, folder, monkeypatch, finished_writes):
    write(source, LECTURE, "lecture 2")
    write(source, SHEET, "sheet 2")
    write_bytes, turns = Path.write_bytes, iter(range(3))

    def write_until_interrupted(path, content):
        if next(turns) == finished_writes:
            write_bytes(path, content[:3])
            raise KeyboardInterrupt
        write_bytes(path, content)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "write_bytes", write_until_interrupted)
        update(folder, source)
    assert set(files(folder).values()) <= {"lecture 1", "lecture 2", "sheet 1", "sheet 2"}
    update(folder, source)
    assert files(folder) == {LECTURE: "lecture 2", SHEET: "sheet 2"}


def test_a_link_is_left_as_it_is(tmp_path, source, folder):
    (folder / LECTURE).rename(tmp_path / "synced.ipynb")
    try:
        (folder / LECTURE).symlink_to(tmp_path / "synced.ipynb")
    except OSError:
        pytest.skip("this account may not make symbolic links")
    write(source, LECTURE, "lecture 2")
    update(folder, source)
    assert (folder / LECTURE).is_symlink()
    assert files(folder)[LECTURE] == "lecture 1"


@pytest.mark.parametrize("inside", [".", "lectures", "exercises/mine"])
def test_the_originals_are_no_place_to_work(source, inside):
    with pytest.raises(ValueError, match="originals"):
        update(source / inside, source)
    assert files(source) == {LECTURE: "lecture 1", SHEET: "sheet 1"}


def test_the_default_folder_is_the_same_inside_the_clone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    elsewhere = workfolder.default_folder().resolve()
    monkeypatch.chdir(workfolder.material_root())
    assert workfolder.default_folder().resolve() == elsewhere


@settings(max_examples=100)
@given(st.lists(st.sampled_from(["edit", "edit copy", "upgrade", "lose record", "start"])))
def test_no_history_loses_an_edit_or_withholds_an_upgrade(events):
    with tempfile.TemporaryDirectory() as scratch:
        source, folder = Path(scratch, "source"), Path(scratch, "folder")
        write(source, LECTURE, "first")
        edits = {}
        for n, event in enumerate(["start", *events, "upgrade", "start"]):
            if event == "start":
                update(folder, source)
                assert edits.items() <= files(folder).items()
            elif event == "upgrade":
                write(source, LECTURE, f"version {n}")
            elif event == "lose record":
                (folder / RECORD).unlink(missing_ok=True)
            else:
                name = LECTURE if event == "edit" else COPY
                edits[name] = f"edit {n}"
                write(folder, name, edits[name])
        assert (source / LECTURE).read_text() in files(folder).values()
