"""Turn a lecture that has been run into one HTML file of reveal.js slides."""

import base64
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cache
from mimetypes import guess_type
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import jinja2
from bs4 import BeautifulSoup
from markupsafe import Markup
from nbconvert.filters import strip_ansi
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from amlcourse.course import assets
from amlcourse.publish.lectures import Lecture
from amlcourse.publish.refresh import HIDDEN

WIDGET = "application/vnd.jupyter.widget-view+json"
THEME = Path(__file__).with_name("theme")


@dataclass
class Slide:
    """Cells in steps, of which the first shows at once and each other after a click."""

    topic: str = ""  # the second-level heading that it stands under
    steps: list[list[NotebookNode]] = field(default_factory=lambda: [[]])
    notes: list[NotebookNode] = field(default_factory=list)


def split(notebook: NotebookNode) -> list[Slide]:
    """Group cells by their slide type. Where a cell has none, a heading starts a slide."""
    slides = [Slide()]
    for cell in notebook.cells:
        heading = cell.cell_type == "markdown" and re.match(r"\s*(#+) +(.+)", cell.source)
        kind = cell.metadata.get("slideshow", {}).get("slide_type") or (heading and "slide")
        if kind == "skip" or cell.cell_type == "raw" or not cell.source.strip():
            continue
        if kind == "notes":
            slides[-1].notes.append(cell)
            continue
        if kind in ("slide", "subslide") and any(slides[-1].steps):
            slides.append(Slide(slides[-1].topic))
        elif kind == "fragment":
            slides[-1].steps.append([])
        if heading and heading[1] == "##":
            slides[-1].topic = heading[2]
        slides[-1].steps[-1].append(cell)
    return slides


def render(lecture: Lecture, beside: Collection[str] = (), live: dict | None = None) -> str:
    """The deck, with all that it needs inside it.

    Links work to the lectures named in `beside`, whose decks are in the same folder. Widgets are
    stills unless `live` holds the page configuration that connects Voilà to their kernel.
    """

    def prose(source: str, attachments: dict | None = None) -> Markup:
        return _relink(markdown(lecture, source, attachments), lecture, beside)

    page = templates().get_template("deck.html")
    return page.render(title=lecture.title, slides=split(lecture.notebook), prose=prose, live=live)


def markdown(lecture: Lecture, source: str, attachments: dict | None) -> BeautifulSoup:
    """Markdown as Jupyter reads it, with its pictures embedded and its TeX left as it is."""
    # The renderer's own embedding would close each <details> before its answer.
    renderer = IPythonRenderer(escape=False, attachments=attachments)
    page = BeautifulSoup(MarkdownWithMath(renderer=renderer).render(source), "html.parser")
    for image in page.select("img[src]"):
        url = urlsplit(str(image["src"]))
        if not url.scheme and (file := lecture.path.parent / unquote(url.path)).is_file():
            image["src"] = f"data:{guess_type(file)[0]};base64,{_base64(file.read_bytes())}"
    return page


def _columns(text: str) -> int:
    """The longest line that is worth fitting. A longer one is a sentence, and may wrap."""
    return max((len(line) for line in text.splitlines() if 0 < len(line) <= 108), default=1)


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def shows_code(cell: NotebookNode) -> bool:
    """Not if the cell is folded, or only imports and opens a widget."""
    folded = cell.metadata.get("jupyter", {}).get("source_hidden")
    opens_widget = any(WIDGET in output.get("data", {}) for output in cell.outputs)
    only_opens = opens_widget and len(re.findall(r"(?m)^(?!from |import |#).+", cell.source)) == 1
    return not (folded or only_opens or HIDDEN in cell.metadata.get("tags", []))


def shown_outputs(cell: NotebookNode) -> list[NotebookNode]:
    """All but an explorer's second output, which is a stand-in for JupyterLab alone."""
    saved = 'class="aml-saved"'
    return [out for out in cell.outputs if saved not in out.get("data", {}).get("text/html", "")]


def _relink(page: BeautifulSoup, lecture: Lecture, beside: Collection[str]) -> Markup:
    """Point links to notebooks at their decks. With no deck to go to, only the text stays."""
    for link in page.select("a[href]"):
        url = urlsplit(str(link["href"]))
        stem = unquote(url.path).removesuffix(".ipynb")
        if url.scheme:
            link["target"] = "_blank"
        elif "anchor-link" in link.get_attribute_list("class"):
            link.decompose()
        elif stem in ("", lecture.path.stem):
            link["href"] = f"#/{url.fragment}"
        elif stem in beside:
            link["href"] = f"{url.path.removesuffix('.ipynb')}.html#/{url.fragment}"
        else:
            link.unwrap()
    return Markup(page)


@cache
def templates() -> jinja2.Environment:
    """The templates in the theme's folder."""
    theme = jinja2.Environment(loader=jinja2.FileSystemLoader(THEME), autoescape=True)
    theme.globals |= {"THEME": THEME, "WIDGET": WIDGET}
    theme.globals |= {"REVEAL": assets.reveal(), "MATHJAX": assets.mathjax()}
    filters: dict[str, Any] = {
        "contents": lambda path: Markup(path.read_text(encoding="utf-8")),
        "base64": _base64,
        "python": lambda code: Markup(highlight(code, PythonLexer(), HtmlFormatter(nowrap=True))),
        "columns": _columns,
        "shown_outputs": shown_outputs,
        "shows_code": shows_code,
        "strip_ansi": strip_ansi,
    }
    theme.filters |= filters
    return theme
