"""Every lecture, presented live at 1280 by 720."""

import socket

import pytest

from amlcourse.course.workfolder import originals
from amlcourse.publish.browser import slide_page
from amlcourse.publish.proof import presenting, walk
from tests.publish.notebooks import code, save, text


@pytest.mark.parametrize("lecture", originals("lectures"), ids=lambda path: path.stem)
def test_no_slide_has_a_fault(browser, lecture):
    with presenting(lecture) as url, slide_page(browser) as page:
        assert walk(page, url) == []


@pytest.fixture
def elsewhere():
    """A socket of our own, by a name that the walk takes for another host."""
    with socket.create_server(("127.0.0.1", 0)) as listening:
        yield f"http://localhost:{listening.getsockname()[1]}/picture.png"


def test_the_walk_finds_each_kind_of_fault(browser, tmp_path, elsewhere):
    lecture = save(
        tmp_path / "faulty.ipynb",
        text("# Fine\n\nWith $x^2$."),
        text("## Long\n\n" + "- a line\n" * 30),
        text("## Wide\n\n$$" + "x + " * 90 + "x$$"),
        text("## Folded\n\n<details><summary>Open</summary>\n\n" + "line\n\n" * 30 + "</details>"),
        text("## Unclosed\n\nHere $\\alpha stays open."),
        text("## Unknown\n\n$\\nosuchmacro$"),
        code("1 / 0", "slide"),
        text(f"## Gone\n\n![a picture]({elsewhere})"),
    )
    with presenting(lecture) as url, slide_page(browser) as page:
        faults = "\n".join(walk(page, url))
    assert "slide 1 " not in faults
    for number, fault in enumerate(
        ["tall", "wide", "tall", "raw TeX", "bad TeX", "ZeroDivisionError", "blank picture"], 2
    ):
        assert any(f"slide {number} " in line and fault in line for line in faults.splitlines())
    assert f"outside request: {elsewhere}" in faults
