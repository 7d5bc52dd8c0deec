"""What a marker has to look at besides text cells: pictures, PDFs, online text and other files."""

import base64
import binascii
import io
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

from amlcourse.grading.notebook import Cell, cells_in
from amlcourse.grading.submissions.files import MB, File, Ungradable

# Only through <img>, which runs no script of an SVG.
PICTURES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".bmp": "image/bmp",
    ".svg": "image/svg+xml",
}
SUFFIXES = {kind: suffix for suffix, kind in PICTURES.items()}
TEXTS = (".txt", ".md", ".tex", ".py")
MAX_TEXT = 20_000  # characters shown
EMBEDDED = re.compile(
    r"!\[[^\]\n]*\]\(<?(?P<markdown>(?:attachment|data):(?:[^()>\n]|\([^()\n]*\))+)>?\)"
    r"""|<img\b[^<>]*?\bsrc=["'](?P<html>(?:attachment|data):[^"']+)["'][^<>]*>"""
)


def with_pictures(cell: Cell) -> tuple[str, list[File]]:
    """The cell's text with a mention in place of each pasted picture, and all its pictures."""
    pictures = [picture for output in cell.outputs for picture in _picture_in(output)]

    def take(found: re.Match[str]) -> str:
        address = re.sub(r'\s+".*"$', "", found["markdown"] or found["html"])
        if inline := re.match(r"data:([\w/+]+);base64,", address):
            bundle = {inline[1]: address[inline.end() :]}
        else:
            name = address.removeprefix("attachment:")
            bundle = cell.attachments.get(name) or cell.attachments.get(unquote(name), {})
        pasted = list(_picture_in(bundle))
        pictures.extend(pasted)
        return "[picture below]" if pasted else "[a picture that is not in the notebook]"

    return EMBEDDED.sub(take, cell.text), pictures


def _picture_in(bundle: Mapping[str, Any]) -> Iterator[File]:
    """A bundle holds one thing in several formats."""
    for kind in [kind for kind in SUFFIXES if kind in bundle][:1]:
        try:
            text = "".join(bundle[kind])
            content = text.encode() if text.lstrip().startswith("<") else base64.b64decode(text)
        except (TypeError, ValueError, binascii.Error):
            return
        yield _in_memory(f"picture{SUFFIXES[kind]}", content)


def _in_memory(name: str, content: bytes) -> File:
    return File(PurePosixPath(name), len(content), lambda: io.BytesIO(content))


def text_of(file: File) -> str | None:
    """None for a file that is not text. A page's markup goes, and its addresses stay as text."""
    if file.suffix not in (*TEXTS, ".html", ".htm", ".ipynb"):
        return None
    try:
        if file.suffix == ".ipynb":
            cells = cells_in(file.read(), file.path)
            shown = [replace(cell, outputs=[]) for cell in cells if not cell.is_code]
            return shortened("\n\n".join(with_pictures(cell)[0] for cell in shown)) or None
        text = file.read(4 * MB).decode("utf-8-sig", errors="replace")
    except (Ungradable, ValueError):
        return None
    return shortened(text if file.suffix in TEXTS else _page_text(text))


def _page_text(page: str) -> str:
    reader = _PageReader()
    try:
        reader.feed(page)
        reader.close()
    except AssertionError:  # the parser's way to refuse some broken markup
        return page
    return re.sub(r"\n\s*\n", "\n\n", "".join(reader.parts))


class _PageReader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._is_hidden = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = dict(attrs)
        self._is_hidden = tag in ("title", "script", "style")
        if formula := attributes.get("data-equation-content"):  # Canvas's equation editor
            self.parts.append(f"${formula}$")
        elif tag == "img":
            self.parts.append(f"[picture: {attributes.get('alt') or 'no name'}]")
        elif tag == "a" and attributes.get("href"):
            self.parts.append(f"({attributes['href']}) ")
        elif tag in ("p", "div", "br", "li", "tr", "pre", "h1", "h2", "h3", "h4"):
            self.parts.append("\n\n")

    def handle_endtag(self, tag: str) -> None:
        self._is_hidden = False

    def handle_data(self, data: str) -> None:
        if not self._is_hidden:
            self.parts.append(data)


def shortened(text: str) -> str:
    text = text.strip()
    return f"{text[:MAX_TEXT]}\n\n[The rest is in the file.]" if len(text) > MAX_TEXT else text
