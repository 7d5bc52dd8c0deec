"""Build the course's web site with Sphinx: lectures, their slides, blank sheets, the library."""

import copy
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

import nbformat
from nbformat import NotebookNode
from nbformat.validator import normalize

from amlcourse.course import assets
from amlcourse.course.workfolder import originals
from amlcourse.publish import deck, reference
from amlcourse.publish.lectures import Lecture, read, run_all
from amlcourse.publish.optional import require
from amlcourse.publish.refresh import METADATA

DATA_CREDITS = Path(__file__).parents[1] / "datasets/data/CREDITS.md"
NOTEBOOK_LINK = re.compile(r"\[([^\[\]]*)\]\(([^):]+)\.ipynb[^)]*\)")
IMAGE = re.compile(r"!\[[^\]]*\]\([^)]+\)|<img [^>]*>")
BRAND = {"color-brand-primary": "#005a8e", "color-brand-content": "#0072b2"}
SETTINGS = {
    "project": "amlcourse",
    "extensions": ["myst_nb"],
    "exclude_patterns": ["extra"],
    "nb_execution_mode": "off",
    "nb_mime_priority_overrides": [("html", deck.WIDGET, None)],
    "myst_enable_extensions": ["amsmath", "colon_fence", "dollarmath"],
    "myst_dmath_double_inline": True,
    "myst_heading_anchors": 4,
    "myst_heading_slug_func": f"{__name__}.jupyter_anchor",
    "myst_update_mathjax": False,  # It would keep MathJax away from the quizzes.
    "mathjax_path": "tex-svg-full.js",
    "mathjax3_config": {"tex": {"inlineMath": [["$", "$"], ["\\(", "\\)"]]}},
    "smartquotes": False,
    "toc_object_entries_show_parents": "hide",
    "html_theme": "furo",
    "html_title": "SVMs, kernels and hidden Markov models",
    "html_theme_options": {"light_css_variables": BRAND},
    "html_static_path": [str(assets.mathjax()), str(deck.THEME / "site.css")],
    "html_css_files": ["site.css"],
    "html_extra_path": ["extra"],
    "html_copy_source": False,
    "html_show_copyright": False,
}


def jupyter_anchor(heading: str) -> str:
    """The name by which notebooks link to a heading."""
    return heading.strip().replace(" ", "-")


def build(paths: Sequence[Path]) -> Iterator[tuple[str, bytes]]:
    """The name and content of each file of the site of these lectures."""
    require("myst_nb", "furo")
    from sphinx.application import Sphinx
    from sphinx.util.docutils import docutils_namespace

    with TemporaryDirectory() as scratch, docutils_namespace():
        source, out = Path(scratch, "source"), Path(scratch, "site")
        _write_sources(paths, source)
        (source / "conf.py").write_text(f"globals().update({SETTINGS!r})", encoding="utf-8")
        sphinx = Sphinx(
            source, source, out, Path(scratch, "cache"), "html", status=None, warning=sys.stderr
        )
        sphinx.build(force_all=True)
        if sphinx.statuscode:
            raise ValueError("The site could not be built, for the reason above.")
        for file in filter(Path.is_file, out.rglob("*")):
            yield file.relative_to(out).as_posix(), file.read_bytes()


def _write_sources(paths: Sequence[Path], source: Path) -> None:
    names = [path.stem for path in paths]
    # Always the course's blank sheets: the user's own may have been filled in.
    sheets = [sheet for sheet in originals("exercises") if sheet.stem in names]
    pages = {f"lectures/{name}" for name in names} | {f"exercises/{s.stem}" for s in sheets}
    for folder in ("lectures", "exercises", "reference", "extra/slides", "extra/downloads"):
        (source / folder).mkdir(parents=True)

    for lecture in run_all(paths):
        name = lecture.path.stem
        slides = deck.render(lecture, beside=names)
        (source / f"extra/slides/{name}.html").write_text(slides, encoding="utf-8")
        page = _page(lecture, "lectures", pages, f"../slides/{name}.html", "Open as slides")
        nbformat.write(page, source / f"lectures/{name}.ipynb")
    for sheet in sheets:
        # Not into exercises/, where a folder of notebooks has its owner's work.
        shutil.copy(sheet, source / "extra/downloads")
        address = f"../downloads/{sheet.name}"
        page = _page(read(sheet), "exercises", pages, address, "Download this sheet")
        nbformat.write(page, source / "exercises" / sheet.name)
    for package in reference.PACKAGES:
        (source / f"reference/{package}.md").write_text(reference.page(package), encoding="utf-8")
    shutil.copy(DATA_CREDITS, source / "reference/credits.md")

    front = deck.templates().get_template("site.md")
    contents = {"names": names, "sheets": sheets, "packages": reference.PACKAGES}
    (source / "index.md").write_text(front.render(contents), encoding="utf-8")


def _page(lecture: Lecture, folder: str, pages: set[str], address: str, label: str) -> NotebookNode:
    """The notebook as the site shows it, with a button under its first cell."""

    def keep_if_built(link: re.Match) -> str:
        page = link[2].removeprefix("../") if "/" in link[2] else f"{folder}/{link[2]}"
        return link[0] if page in pages else link[1]

    notebook = copy.deepcopy(lecture.notebook)
    notebook.metadata = nbformat.from_dict(METADATA)
    notebook.metadata.language_info.pygments_lexer = "ipython3"
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = NOTEBOOK_LINK.sub(keep_if_built, cell.source)
            cell.source = IMAGE.sub(partial(_embed, cell, lecture), cell.source)
        elif cell.cell_type == "code":
            cell.metadata.tags = [] if deck.shows_code(cell) else ["remove-input"]
            cell.outputs = deck.shown_outputs(cell)
    button = f'<p><a class="aml-button" href="{quote(address)}">{label}</a></p>'
    notebook.cells.insert(1, nbformat.v4.new_markdown_cell(button))
    notebook.nbformat_minor = nbformat.v4.nbformat_minor
    return normalize(notebook)[1]


def _embed(cell: NotebookNode, lecture: Lecture, image: re.Match) -> str:
    """A pasted picture, or one beside the notebook, as a tag that holds its data."""
    return str(deck.markdown(lecture, image[0], cell.get("attachments")).img or image[0])
