"""The parts of a site's first page that come from its course.toml."""

from urllib.parse import quote

from markupsafe import Markup

from amlcourse.course.archive import ARCHIVE
from amlcourse.course.contents import Item
from amlcourse.course.dates import in_words
from amlcourse.publish.edition import Edition

# Where the address is not given, the page knows it.
HOW_TO_START = Markup("""
<p>To work on the notebooks, install amlcourse and run this once. After that,
<code>amlcourse start</code> brings what is new, and never overwrites your work. In a clone, write
<code>python3 course.py</code> for <code>amlcourse</code>.</p>
<div class="highlight">
<pre>amlcourse start --course <span id="aml-address">{address}</span></pre>
</div>
<p>If this site asks you to log in, download <a href="{archive}">{archive}</a> and give that file
in place of the address.</p>
""")
LOGO = Markup('<p class="aml-logo"><img src="_static/{}" alt="Logo"></p>')  # Sphinx copies it
OWN_ADDRESS = Markup("""<script>
document.getElementById("aml-address").textContent = new URL(".", location).href;
</script>""")


def page_name(item: Item) -> str:
    """Where an item's page is on the site, without `.html`."""
    if item.kind == "page":
        return f"pages/{item.name.removeprefix('lectures/').removesuffix('.md')}"
    return f"lectures/{item.stem}" if item.kind == "lecture" else item.name.removesuffix(".ipynb")


def download_name(name: str) -> str:
    """Where a sheet, or a file that goes with one, is on the site."""
    return f"downloads/{name.removeprefix('exercises/')}"


def introduction(edition: Edition) -> Markup:
    """Who gives the course, how to get it, and what is due when."""
    course, parts = edition.course, []
    if course.logo:
        parts.append(LOGO.format(quote(course.logo.name)))
    if course.byline:
        parts.append(Markup('<p class="mathjax_ignore"><b>{}</b></p>').format(course.byline))
    if not course.is_shipped:
        parts.append(HOW_TO_START.format(address=course.address or "ADDRESS", archive=ARCHIVE))
        parts.append(Markup() if course.address else OWN_ADDRESS)
    due = [(when, item) for item in edition.items if (when := edition.contents.due(item))]
    rows = [
        Markup('<tr><td><a href="{}.html">{}</a></td><td>{}</td></tr>').format(
            quote(page_name(item)), edition.document(item).title, in_words(when)
        )
        for when, item in sorted(due, key=lambda pair: pair[0])
    ]
    if rows:
        zone = f" ({course.timezone})" if course.timezone else ""
        table = Markup(
            '<table class="docutils"><tr><th>To hand in</th><th>Due{}</th></tr>{}</table>'
        )
        parts.append(table.format(zone, Markup().join(rows)))
    return Markup().join(parts)


def other_files(edition: Edition) -> Markup:
    """Links to the files that are no pages: mock exams, and what `publish` lists."""
    links = [
        Markup('<li><a href="{}">{}</a></li>').format(
            quote(download_name(item.name)), item.path.name
        )
        for item in listed_files(edition)
    ]
    return (
        Markup("<p><b>Files</b></p><ul>{}</ul>").format(Markup().join(links)) if links else Markup()
    )


def listed_files(edition: Edition) -> list[Item]:
    return [*edition.of_kind("file"), *filter(edition.contents.is_listed, edition.side_files)]
