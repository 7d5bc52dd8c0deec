"""CSV files that pass through a spreadsheet: read them as they are saved, and write them back."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

MAX_MB = 50


@dataclass
class Table:
    """Every row of a file, with what is needed to write it back as it came."""

    rows: list[list[str]]
    header: int = 0  # rows above it are a title
    separator: str = ","
    newline: str = "\n"
    encoding: str = "utf-8"

    @property
    def names(self) -> list[str]:
        return [plain(name) for name in self.rows[self.header]]

    def body(self) -> list[tuple[int, list[str]]]:
        """The rows that hold something, at full width, with their numbers in a spreadsheet."""
        names = self.names
        rows = list(enumerate(self.rows, start=1))[self.header + 1 :]
        rows = [(n, row) for n, row in rows if "".join(row).strip() and [*map(plain, row)] != names]
        for _, row in rows:
            row += [""] * (len(names) - len(row))
        return rows

    def add(self, fields: dict[str, str]) -> None:
        """A row, with those of the fields that the table has a column for."""
        by_name = {plain(name): value for name, value in fields.items()}
        self.rows.append([by_name.get(name, "") for name in self.names])
        if not all(cell.isascii() for cell in self.rows[-1]) and self._is_ascii_above():
            self.encoding = "utf-8-sig"  # or Excel would garble the name

    def _is_ascii_above(self) -> bool:
        return self.encoding == "utf-8" and all("".join(row).isascii() for row in self.rows[:-1])

    def content(self) -> bytes:
        text = io.StringIO()
        csv.writer(text, delimiter=self.separator, lineterminator=self.newline).writerows(self.rows)
        return text.getvalue().encode(self.encoding, errors="surrogateescape")


def new_table(rows: list[list[str]]) -> Table:
    """With a byte-order mark only where Excel needs one to show the names."""
    is_ascii = all(cell.isascii() for row in rows for cell in row)
    return Table(rows, encoding="utf-8" if is_ascii else "utf-8-sig")


def read_table(path: Path, is_header: Callable[[list[str]], bool], expected: str) -> Table:
    """The separator is the one under which some row is the header."""
    if path.stat().st_size > MAX_MB * 2**20:
        raise ValueError(f"{path} is larger than {MAX_MB} MB.")
    content = path.read_bytes()
    text = content.decode("utf-8-sig", errors="surrogateescape")
    for separator in ",;\t|":
        try:
            rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))
        except csv.Error:
            continue
        for number, row in enumerate(rows):
            if is_header([plain(cell) for cell in row]):
                if any("\n" in cell for cell in rows[-1]) and text.count('"') % 2:
                    raise ValueError(f"{path}, row {len(rows)}: a quotation mark is not closed.")
                encoding = "utf-8-sig" if content.startswith(codecs.BOM_UTF8) else "utf-8"
                return Table(rows, number, separator, "\r\n" if "\r\n" in text else "\n", encoding)
    raise ValueError(f"{path} has no header row with {expected}. Save it as CSV UTF-8.")


def read_ours(path: Path, columns: list[str], needed: list[str]) -> Table:
    """A table that runs add rows to, and a person fills in."""
    if not path.exists() or not path.stat().st_size:
        return Table([list(columns)])
    expected = f"{', '.join(needed[:-1])} and {needed[-1]}"
    table = read_table(path, set(map(plain, needed)).issubset, expected)
    for name in map(plain, columns):
        if table.names.count(name) > 1:
            raise ValueError(f"{path} has two columns called {name}. Rename one.")
    for line, row in table.body():
        if "".join(row[len(table.names) :]).strip():
            cause = "has more cells than the header. Is there a stray comma?"
            raise ValueError(f"{path.name}, row {line} {cause}")
    return table


@lru_cache(maxsize=4096)
def plain(cell: str) -> str:
    """For comparing: without what a spreadsheet or a typist may add or change."""
    words = unicodedata.normalize("NFKC", cell).replace("_", " ").split()
    text = " ".join(words).casefold().removeprefix("'")
    whole = re.fullmatch(r"0*(\d+)(?:[.,]0+)?", text)
    return whole[1] if whole else text


def as_text(cell: str) -> str:
    """Keeps a spreadsheet from running the cell as a formula."""
    # Also after a semicolon, where a spreadsheet set to another language would split the cell.
    return re.sub(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@])", r"\1'", cell)


def number(cell: str) -> float | None:
    """With a decimal point or comma. Marks are too small to have thousands."""
    text = re.sub("^[\u2212\u2013] ?", "-", plain(cell)).replace(",", ".")
    return (
        float(text) if re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", text, re.ASCII) else None
    )


def figure(value: float | None) -> str:
    return "" if value is None else f"{round(value, 4) + 0:.10g}"
