"""Write lectures as files that need no kernel and no network."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from amlcourse.course.files import OutFolder, digest, read_digests, write_digests
from amlcourse.publish import deck, site
from amlcourse.publish.browser import chromium, open_deck, slide_page
from amlcourse.publish.lectures import run_all

RECORD = ".amlcourse/exported.json"


def write(format: str, paths: Sequence[Path], out: Path) -> Iterator[str]:
    """Export, and yield what to tell the user. Only an untouched earlier export is discarded."""
    if format == "slides":
        files = slides(paths, beside={path.stem for path in [*paths, *out.glob("*.html")]})
    else:
        files = pdf(paths) if format == "pdf" else site.build(paths)
    out.mkdir(parents=True, exist_ok=True)  # to fail before the lectures have run
    folder, record = OutFolder(out), read_digests(out / RECORD)
    for name, content in files:
        folder.write(name, content, expendable=record.get(name))
        record[name] = digest(content)
        write_digests(out / RECORD, record)
        if format != "site" or name == "index.html":
            yield f"Wrote {out / name}"
    if folder.earlier.exists():
        yield f"The files that this replaced are kept in {folder.earlier}"


def slides(paths: Sequence[Path], beside: set[str]) -> Iterator[tuple[str, bytes]]:
    """One HTML file a lecture, with links to the decks named in `beside`."""
    for lecture in run_all(paths):
        yield f"{lecture.path.stem}.html", deck.render(lecture, beside).encode()


def pdf(paths: Sequence[Path]) -> Iterator[tuple[str, bytes]]:
    """One PDF a lecture, with a page a slide and every answer open."""
    with chromium() as browser, TemporaryDirectory() as scratch:
        page = slide_page(browser)
        for lecture in run_all(paths):
            source = Path(scratch, f"{lecture.path.stem}.html")
            source.write_text(deck.render(lecture), encoding="utf-8")
            open_deck(page, f"{source.as_uri()}?print-pdf")
            content = page.pdf(
                prefer_css_page_size=True, print_background=True, outline=True, tagged=True
            )
            yield f"{lecture.path.stem}.pdf", content
