"""Markdown with formulas as HTML. It needs no script, and a student's markup stays text."""

import html
import re
import unicodedata
from functools import lru_cache
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markupsafe import Markup

FORMULA = re.compile(
    r"(?s)(?P<code>`+).*?(?P=code)|\\\$"
    r"|\$\$(?P<block>.+?)\$\$|\\\[(?P<bracket>.+?)\\\]"
    r"|(?P<environment>\\begin\{(?P<name>\w+\*?)\}.*?\\end\{(?P=name)\})"
    r"|\\\((?P<parenthesis>.+?)\\\)|\$(?P<inline>(?:\\.|[^$\n\\]|\n(?!\n))+)\$"
)
# These make links, set styles, define macros or draw outside the formula.
NOT_MATHEMATICS = re.compile(
    r"\\(href|url|style|class|cssId|require|mmlToken|unicode|rule|raise|lower|move(left|right)"
    r"|let|def|(re)?new(command|environment)|DeclareMathOperator|(eq)?ref)(?![a-zA-Z])|align(ed)?at"
)
LAYOUT = {"display", "displaystyle", "scriptlevel", "stretchy", "fence", "form", "movablelimits"}
LAYOUT |= {"accent", "columnalign", "linethickness", "width", "minsize", "maxsize", "mathvariant"}
ARGUMENTS = {"mfrac": 2, "mroot": 2, "msub": 2, "msup": 2, "msubsup": 3}
HOLE = "\ue000"  # a character for private use, which holds a formula's place

_markdown = MarkdownIt("zero", {"breaks": True}).enable(
    [
        "backticks",
        "blockquote",
        "emphasis",
        "escape",
        "fence",
        "heading",
        "list",
        "newline",
        "table",
    ]
)


@lru_cache(maxsize=256)
def typeset(text: str, for_jupyter: bool = False) -> Markup:
    """Jupyter removes MathML, and typesets TeX itself."""
    formulas: list[str] = []

    def take(found: re.Match[str]) -> str:
        if found["code"] or found[0] == r"\$":
            return found[0]
        formulas.append(html.escape(found[0]) if for_jupyter else _formula(found))
        return f"{HOLE}{len(formulas) - 1}{HOLE}"

    rest = FORMULA.sub(take, text.replace(HOLE, ""))
    if "$" in FORMULA.sub("", rest):  # what lies between two dollars may then be the prose
        return Markup('<p class="typed">{}</p>').format(text)
    page = re.sub(r"<(/?)h[1-6]>", r"<\1h5>", _markdown.render(rest))
    return Markup(re.sub(rf"{HOLE}(\d+){HOLE}", lambda hole: formulas[int(hole[1])], page))


def _formula(found: re.Match[str]) -> str:
    source, inline = html.escape(found[0]), found["inline"] or found["parenthesis"]
    tex = inline or found["block"] or found["bracket"] or found["environment"]
    tex = re.sub(r"(\\(?:begin|end)\{)(?:align|aligned|eqnarray|gather)\*?\}", r"\1align*}", tex)
    braces = re.sub(r"\\.", "", tex)
    try:
        if NOT_MATHEMATICS.search(tex) or braces.count("{") != braces.count("}"):
            raise ValueError(tex)
        mathml = _markup(convert_to_element(tex, display="inline" if inline else "block"))
    except Exception:  # the converter has no common class for its errors
        return f"<code>{source}</code>"
    return f'<span class="{"inline" if inline else "block"}" title="{source}">{mathml}</span>'


def _markup(element: Element) -> str:
    """The converter's own writer would let markup in a formula's text through."""
    text, tag = html.unescape(element.text or ""), element.tag
    if re.search(r"\\[a-zA-Z]", text) or len(element) != ARGUMENTS.get(tag, len(element)):
        raise ValueError("an unknown command, or one that lacks an argument")
    text = "".join(_in_font(letter, element.get("mathvariant", "normal")) for letter in text)
    attributes = {name: value for name, value in element.attrib.items() if name in LAYOUT}
    if tag == "mi" and len(text) == 1 and unicodedata.category(text)[0] in "PS":
        tag, attributes = "mo", {"stretchy": "false"} | attributes
    written = "".join(f' {name}="{html.escape(value)}"' for name, value in attributes.items())
    return f"<{tag}{written}>{html.escape(text)}{''.join(map(_markup, element))}</{tag}>"


def _in_font(letter: str, font: str) -> str:
    """Chromium ignores `mathvariant`, and wants Unicode's own bold and script letters."""
    name = re.sub("LATIN |GREEK |LETTER ", "", unicodedata.name(letter, ""))
    font = font.upper().replace("BOLD-", "BOLD ")
    for candidate in (f"MATHEMATICAL {font} {name}", f"{font} {name}"):
        try:
            return unicodedata.lookup(candidate)
        except KeyError:
            continue
    return letter
