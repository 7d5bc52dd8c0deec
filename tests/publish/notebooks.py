"""Small notebooks to present and export."""

import re

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook


def _metadata(kind, tags=()):
    return {"tags": list(tags)} | ({"slideshow": {"slide_type": kind}} if kind else {})


def text(source, kind=None):
    return new_markdown_cell(source, metadata=_metadata(kind))


def code(source, kind=None, tags=()):
    return new_code_cell(source, metadata=_metadata(kind, tags))


def save(path, *cells):
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=list(cells)), path)
    return path


def shorten(path):
    """Cut a copy of a lecture down to its prose and the first cell of each kind.

    That tests a front end on all that a lecture shows. test_every_slide.py runs the whole of it.
    """
    kinds = [r"with figure\(", r"print\(", r"^[A-Z]\w+\(\)$", r"Quiz\(", r"^check\("]
    notebook = nbformat.read(path, as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    firsts = [next((c for c in cells if re.search(kind, c.source, re.M)), None) for kind in kinds]
    imports = [cell for cell in cells if cell.metadata.slideshow.slide_type == "skip"]
    notebook.cells = [c for c in notebook.cells if c not in cells or c in firsts + imports]
    nbformat.write(notebook, path)
    return path


SET_UP = """
from amlcourse.widgets.controls import Steps
from amlcourse.widgets.explorer import Explorer
from amlcourse.widgets.points import Handles
from amlcourse.widgets.quiz import Quiz, right, wrong

class Probe(Explorer):
    def __init__(self):
        self.step = Steps("Step", 5)
        super().__init__("A point to drag", controls=[self.step])

    def setup(self):
        self.ax = self.figure.add_subplot(xlim=(0, 10), ylim=(0, 10))
        self.ax.set_axis_off()
        self.tools = [Handles(self.ax, [[5.0, 5.0]])]

    def draw(self):
        x, y = self.tools[0].X[0]
        self.ax.plot(x, y, "o", markersize=40)
        return f"step {self.step.value} at {x:.0f} {y:.0f}"
"""


def talk(path):
    """Five slides: a title, code, an explorer, two answers and a quiz."""
    return save(
        path,
        text("# My talk\n\nAbout $a_n < C$.", "slide"),
        text("Say that $b^2$ matters.", "notes"),
        code(SET_UP, "skip"),
        text("## Code", "slide"),
        code("print('<b>taught</b>', 6 * 7)"),
        code("# Figure\nprint('drawn')", tags=["hide-input"]),
        code("Probe()", "slide"),
        text(
            "## Answers\n\n<details><summary>One</summary>\n\nFirst reply\n\n</details>\n"
            "<details><summary>Two</summary>\n\nSecond reply\n\n</details>",
            "slide",
        ),
        code(
            'Quiz("Is $x$ big?", wrong("No", "Look again"), right("Yes", "Well seen"))',
            "slide",
            ["hide-input"],
        ),
    )
