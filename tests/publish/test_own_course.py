"""An instructor's course from its folder to its marks, by the steps of the manual."""

import csv
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

from amlcourse.course import following, workfolder
from amlcourse.course.order import label
from tests.browser import new_page, running_course
from tests.course.courses import (
    TASKS,
    command,
    course,
    holders,
    homework,
    notebook,
    serving,
    snapshot,
    text,
    write,
)
from tests.grading.classes import needs_sandbox

PAST, FUTURE = "2020-01-01", "2999-01-01"
SHEET = "exercises/homework1.ipynb"
DROPPED = ["09_structured_outputs", "12_kernelizing_other_algorithms", "B4_latent_features"]
LECTURE = """# 18. The ramp loss

**You need** [lecture 9](09_structured_outputs.ipynb).
Then do the [homework](../exercises/homework1.ipynb).
Not these: [tasks](../exercises/homework1.tasks.py), [data](zebras.csv), [next](19_zebras.ipynb)."""
FILES = {
    "lectures/18_ramp.ipynb": notebook(
        LECTURE,
        text("SECRET note", "notes"),
        'print(open("data/margins.csv").read())',
        "### BEGIN SOLUTION\nprint('SEC' + 'RET')\n### END SOLUTION",
    ),
    "lectures/data/margins.csv": "0.25,0.75",
    "lectures/19_zebras.ipynb": notebook("# 19. Quaggas", 'print(open("zebras.csv").read())'),
    "lectures/zebras.csv": "quagga,1",
    SHEET: homework(),
    "exercises/homework1.tasks.py": TASKS,
    "exercises/homework1-Copy1.ipynb": homework(),
    "exercises/.ipynb_checkpoints/homework1-checkpoint.ipynb": homework(),
    "exercises/final.problems.py": "# SECRET",
    "our logo.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="90" height="30"/>',
    "syllabus.md": "# Syllabus\n\nBegin with [the ramp](lectures/18_ramp.ipynb).<!-- SECRET -->",
}


def amlcourse(*arguments, cwd):
    # A process of its own, since no other event loop can run beside Playwright's.
    words = [sys.executable, "-m", "amlcourse", *map(str, arguments)]
    result = subprocess.run(words, cwd=cwd, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def publish(folder, zebras):
    """The shipped lectures are dated later, so that none has to run."""
    later = [f"{label(path.stem)} = {FUTURE}" for path in workfolder.originals("lectures")]
    later += [f"{name} = {FUTURE}" for name in ("projects", "formulas", "glossary")]
    dates = "\n".join([*later, f"19 = {zebras}", f"zebras = {zebras}"])
    settings = 'instructor = "Zoë Roe"\nlogo = "our logo.svg"\nleave_out = [9, 12, "B4"]'
    course(folder, f"{settings}\n[release]\n{dates}\n[due]\nhomework1 = {FUTURE} 12:00")
    return amlcourse("export", "site", "--out", "public", "--stills", cwd=folder)


def edit(path, old, new):
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


@needs_sandbox
def test_a_course_goes_to_a_student_is_updated_and_comes_back_as_marks(browser, tmp_path):
    mine, ada = tmp_path / "kernels", tmp_path / "ada"
    command("new", mine)
    # The first release exported lecture 9 here, over a home page. Its largest files are not stored.
    with zipfile.ZipFile(Path(__file__).parents[1] / "course/released.zip") as stored:
        stored.extractall(tmp_path)
    site = (tmp_path / "site").rename(write(mine, FILES) / "public")
    said = publish(mine, zebras=FUTURE)
    assert "09_structured_outputs is left out, but 18_ramp builds on it" in said
    for word in ("SECRET", "quagga", "02_soft_margin", *DROPPED):
        assert holders(snapshot(site), word) == []
    assert list(snapshot(mine / "earlier").values()) == [b"My home page"]
    for name in ("index.html", "slides/18_ramp.html"):
        page = (site / name).read_text("utf-8")
        assert "Kernels" in page and "Zoë Roe" in page and "hidden Markov models" not in page
    page = (site / "lectures/18_ramp.html").read_text("utf-8")
    assert "0.25,0.75" in page and re.search(
        r'href="[./]*exercises/homework1.html#?">homework', page
    )

    with new_page(browser) as page:
        page.set_viewport_size({"width": 390, "height": 800})
        page.goto((site / "index.html").as_uri())
        expect(page.locator("article img")).to_be_visible()
        expect(page.locator("article img")).to_have_js_property("naturalWidth", 90)

    with serving(site) as address:
        # Week 1. The student solves the homework, and only runs the lecture.
        with running_course(ada, arguments=["--course", address]) as lab, new_page(browser) as page:
            assert "/lectures/18_ramp.ipynb?" in lab.url and "Due " in lab.log.read_text()
            page.goto(lab.address("lab/tree/syllabus.md"))
            expect(page.locator(".jp-MarkdownViewer h1")).to_contain_text("Syllabus")
        assert (ada / "lectures/data/margins.csv").exists()
        edit(ada / SHEET, "raise NotImplementedError()", "return np.clip(1 - z, 0, 2)")
        edit(ada / SHEET, "YOUR ANSWER HERE", "Outliers then cost no more than 2.")
        lecture = nbformat.read(ada / "lectures/18_ramp.ipynb", 4)
        lecture.cells[1].outputs = [nbformat.v4.new_output("stream", text="0.25,0.75")]
        nbformat.write(lecture, ada / "lectures/18_ramp.ipynb")
        assert "all sheets: 2 of 2" in amlcourse("check", cwd=ada)

        # Week 2 brings a lecture, and corrects the first.
        edit(mine / "lectures/18_ramp.ipynb", "The ramp loss", "The capped hinge")
        publish(mine, zebras=PAST)
        assert holders(snapshot(site), "quagga")
        lines = following.update(ada).lines
        assert {"Added lectures/19_zebras.ipynb", "Refreshed lectures/18_ramp.ipynb"} <= {*lines}
        assert (ada / "lectures/zebras.csv").exists() and not list(ada.rglob("*.new*"))

        # That was too early. Its page has been touched, and handouts were put on the site.
        write(site, {"lectures/19_zebras.html": "quagga", "CNAME": "mine"})
        amlcourse("export", "slides", 19, "--stills", "--out", "public/decks", cwd=mine)
        assert "Withdrew lectures/19_zebras.ipynb" in publish(mine, zebras=FUTURE)
        assert holders(snapshot(site), "quagga") == holders(snapshot(site), "SECRET") == []
        assert [path.read_text() for path in mine.glob("earlier/*/lectures/*")] == ["quagga"]
        assert (site / "CNAME").exists()
        following.update(ada)
        assert [path.name for path in ada.glob("lectures/*.ipynb")] == ["18_ramp.ipynb"]
        assert (ada / "withdrawn/lectures/19_zebras.ipynb").exists()
    assert "Starting with what you have." in following.update(ada).lines

    with zipfile.ZipFile(mine / "submissions.zip", "w") as download:
        download.write(ada / SHEET, "roeada_11_901_homework1.ipynb")
        download.write(site / "downloads/homework1.ipynb", "doebo_12_902_homework1.ipynb")
    amlcourse("grade", "homework1", "submissions.zip", "--out", "marks", cwd=mine)
    with (mine / "marks/grades.csv").open(encoding="utf-8-sig") as table:
        marks = {row["student"]: row["ramp_loss"] for row in csv.DictReader(table)}
    assert marks == {"doebo_12": "0", "roeada_11": "2"}
    assert "Outliers then cost" in (mine / "marks/written.html").read_text("utf-8")
    assert holders(snapshot(mine / "marks/feedback"), "SECRET") == []

    # From another folder, the shipped course would take the site's place.
    assert "--course" in command("export", "site", "--out", site, status=1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["site", "2", "--out", "public"], "not public until"),
        (["colab", "2", "--out", "public"], "not public until"),
        (["slides", "9", "--out", "decks"], "is left out"),
        (["site", SHEET, "--out", "public"], "not a lecture of the course"),
        (["site", "--out", "."], "would mix"),
        (["site", "--out", "lectures/site"], "would mix"),
        (["site", "--on", "soon", "--out", "public"], "not a date"),
    ],
)
def test_an_export_that_would_leak_is_refused(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(course(tmp_path, f"leave_out = [9]\n[release]\n2 = {FUTURE}", FILES))
    before = snapshot(tmp_path)
    assert message in command("export", *arguments, status=1)
    assert snapshot(tmp_path) == before


def test_colab_gets_the_same_as_the_site(tmp_path):
    mine = course(tmp_path / "mine", f"[release]\n19 = {FUTURE}\nzebras = {FUTURE}", FILES)
    out = tmp_path / "colab"
    command("export", "colab", "--course", mine, "--address", "/course.whl", "--out", out)
    files = snapshot(out)
    assert {SHEET, "exercises/homework1.checks.json", "lectures/data/margins.csv"} <= files.keys()
    assert holders(files, "SECRET") == holders(files, "quagga") == []
