"""An export reuses a lecture's last run exactly when running it again could give nothing else."""

import os
import socket
from pathlib import Path

import nbformat
import pytest

import amlcourse
from amlcourse.publish import cache, inputs
from amlcourse.publish.cache import Cache, open_cache
from amlcourse.publish.lectures import read
from amlcourse.publish.runs import Runs
from tests.publish.notebooks import code, save, text

SOURCE = """
import os, secrets, sys, amlcourse.course.order
sys.path.append("../modules")
import helper
print(secrets.token_hex(), helper.N, open("../outside.txt").read(), os.listdir("../listed"))
print(open("read.md").read(), os.popen("echo shell").read())
"""
FILES = {
    "modules/helper.py": "N = 1",
    "outside.txt": "1",
    "listed/first": "1",
    "talks/read.md": "1",
    "talks/data/for_the_shell.csv": "1",
}


def runs(path, record=False, fresh=False):
    return Runs([read(path)], record, Cache(fresh))


def printed(runs):
    [lecture] = runs
    return [output.text for cell in lecture.notebook.cells for output in cell.get("outputs", [])]


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    for name, content in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
    path = save(folder / "talks/talk.ipynb", text("# Talk"), code(SOURCE))
    return path, printed(runs(path))


@pytest.fixture
def talk(first):
    """The notebook, whose run is kept. The files are put back after the test."""
    path, _ = first
    folder = path.parents[1]
    before = {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}
    assert runs(path).to_run == []
    yield path
    for file in set(filter(Path.is_file, folder.rglob("*"))) - before.keys():
        file.unlink()
    for file, content in before.items():
        file.write_bytes(content)


def test_prose_and_other_documents_change_nothing(talk, first):
    save(talk, text("# Other"), text("More"), code(SOURCE, "slide", ["hide-input"]), code(""))
    save(talk.with_name("next.ipynb"), code("1"))
    talk.with_name("syllabus.md").write_text("New")
    assert printed(runs(talk)) == first[1]


@pytest.mark.parametrize(
    "name", [*sorted(set(FILES) - {"listed/first"}), "listed/new", "talks/new.csv"]
)
def test_a_changed_file_is_noticed_even_with_its_old_size_and_time(talk, name):
    file = talk.parents[1] / name
    before = file.stat() if file.exists() else talk.stat()
    file.write_text(FILES.get(name, "1").replace("1", "2"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert runs(talk).to_run == [talk]


def test_changed_code_runs_again(talk):
    notebook = nbformat.read(talk, 4)
    notebook.cells[1].source += "#"
    nbformat.write(notebook, talk)
    assert runs(talk).to_run == [talk]


def test_a_change_of_this_package_or_another_is_noticed(talk, monkeypatch, tmp_path):
    def with_changed(name):
        changed, real = Path(amlcourse.__file__).parent / name, inputs.fingerprint
        with monkeypatch.context() as patch:
            patch.setattr(inputs, "fingerprint", lambda p: "new" if p == changed else real(p))
            return runs(talk).to_run

    assert with_changed("course/order.py") == with_changed("publish/runs.py") == [talk]
    assert with_changed("svm/svc.py") == []
    (tmp_path / "numpy-99.0.dist-info").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    assert runs(talk).to_run == [talk]


def test_a_run_without_recordings_or_a_damaged_one_does_not_serve(talk):
    assert runs(talk, record=True).to_run == runs(talk, fresh=True).to_run == [talk]
    file = Cache().slot(read(talk)).file
    whole = file.read_bytes()
    file.write_bytes(whole[:100])
    assert runs(talk).to_run == [talk]
    file.write_bytes(whole)


def test_a_run_is_not_kept_if_it_used_the_network_or_its_input_changed_meanwhile(tmp_path):
    (tmp_path / "data.txt").write_text("1")
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f"import socket; socket.create_connection({server.getsockname()}).close()"
        edit = "import os; open('../data.txt').read(); os.utime('../data.txt')"
        paths = [save(tmp_path / f"{n}/a.ipynb", code(s)) for n, s in enumerate([connect, edit])]
        list(Runs([read(path) for path in paths], False, Cache()))
    assert Runs([read(path) for path in paths], False, Cache()).to_run == paths


def test_the_cache_is_never_inside_the_export(tmp_path, monkeypatch):
    told = []
    monkeypatch.setenv("AMLCOURSE_CACHE", str(tmp_path / "public/cache"))
    assert open_cache(tmp_path / "public", False, told.append) is None
    assert "would be published" in told[0] and not cache.folder().exists()
    assert open_cache(tmp_path / "site", False, told.append).folder.is_dir()


def test_lectures_that_run_side_by_side_share_the_cores(tmp_path, monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 6)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    source = code("import os; print(os.environ['OMP_NUM_THREADS'])")
    lectures = [read(save(tmp_path / f"{name}.ipynb", source)) for name in "ab"]
    done = Runs(lectures, False, None)
    assert [lecture.notebook.cells[0].outputs[0].text for lecture in done] == ["3\n", "3\n"]


QUESTIONS = [
    "from amlcourse.widgets.predict import Predict\nfrom amlcourse.widgets.quiz import *",
    "Predict(6 * 7, 'Q: Why?\\nA: Because.')",
    "Quiz('Which?', right('This', 'It is.'), wrong('That', 'It is not.'))",
    "def Quiz(text): return len(text)",
    "Quiz('Mine')",
]


def with_questions(path, old="", new=""):
    return save(path, *(code(source.replace(old, new)) for source in QUESTIONS))


def shown(runs):
    [lecture] = runs
    return [output.data for cell in lecture.notebook.cells for output in cell.outputs]


@pytest.fixture(scope="module")
def quiz(tmp_path_factory):
    path = with_questions(tmp_path_factory.mktemp("quiz") / "quiz.ipynb")
    list(runs(path))
    return path


def test_reworded_questions_need_no_run_and_show_what_a_run_would(quiz):
    kept = runs(with_questions(quiz, "?", " <then> $x$?"))
    assert kept.to_run == []
    assert shown(kept) == shown(Runs([read(quiz)], False, None))
    assert str(shown(kept)).count("then") == 3  # the question, and the quiz as HTML and as text


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("6 * 7", "6 * 8"),
        ("A: ", "B: "),
        ("wrong(", "right("),
        ("'Which?'", "f'{Predict}'"),
        ("'Which?'", "'Which?"),
        ("Mine", "My own"),
    ],
)
def test_any_other_change_near_a_question_runs_again(quiz, old, new):
    assert runs(with_questions(quiz, old, new)).to_run == [quiz]
