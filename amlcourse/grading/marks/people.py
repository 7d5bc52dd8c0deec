"""The class list, and the ways in which a file, a folder or a typist may name someone on it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import permutations

from amlcourse.grading.marks.table import plain

MOST_WORDS = 5  # that are tried in every order
ACCENTS = frozenset(map(chr, range(0x300, 0x370)))


@dataclass(frozen=True)
class Person:
    label: str  # what their own upload is called, or would be
    system: str
    id: str  # Canvas's user, or Moodle's participant in this one assignment
    name: str
    aliases: tuple[str, ...] = ()  # logins, addresses and student numbers
    key: str = ""  # the same in every assignment, if the LMS gives such a one
    group: str = ""
    late: str = ""  # as the gradebook has it
    grade: str = ""  # likewise
    has_submitted: bool | None = None  # likewise; None if it does not say
    submitted_on: float = 0  # likewise

    @property
    def is_excused(self) -> bool:
        return plain(self.grade) == "ex"


class Roster:
    def __init__(self, people: Iterable[Person] = ()) -> None:
        self.people = list(people)
        self._by_id = {(person.system, person.id): person for person in self.people}
        self._by_name: dict[str, set[Person]] = defaultdict(set)
        self._groups: dict[str, list[Person]] = defaultdict(list)
        for person in self.people:
            for name in (person.label, person.name, *person.aliases):
                self._by_name[in_any_order(name)].add(person)
            if person.group:
                self._groups[letters(person.group)].append(person)

    @property
    def groups(self) -> list[str]:
        return sorted({person.group for person in self.people} - {""})

    def with_id(self, system: str, lms_id: str) -> Person | None:
        return self._by_id.get((system, lms_id))

    def members(self, group: str) -> list[Person]:
        """An LMS drops the punctuation of a group's name, so these may be of several groups."""
        return self._groups.get(letters(group), [])

    def named(self, text: str) -> list[Person]:
        found = set().union(*(self._by_name.get(form, set()) for form in spellings(text)))
        return sorted(found, key=lambda person: person.label)


def words(name: str) -> list[str]:
    """Without case, accents and punctuation."""
    bare = (c for c in unicodedata.normalize("NFKD", plain(name)) if c not in ACCENTS)
    return re.findall(r"[^\s!-/:-@\[-`{-~’]+", "".join(bare))


def letters(name: str) -> str:
    return "".join(re.findall(r"\w", "".join(words(name))))


def in_any_order(name: str) -> str:
    """The same for "Lovelace, Ada" and ada_lovelace."""
    return " ".join(sorted(words(name)))


def spellings(name: str) -> set[str]:
    """Canvas runs a name together, as in lovelaceada."""
    parts = words(name)
    orders: Sequence[Sequence[str]] = [parts]
    if len(parts) <= MOST_WORDS and not any(part.isdigit() for part in parts):
        orders = list(permutations(parts))
    return {in_any_order(name), *map("".join, orders)} - {""}


def agree(in_download: str, in_gradebook: str) -> bool:
    """Whether one of two names is the other, perhaps with more words."""
    theirs, rest = sorted(map(letters, words(in_gradebook)), key=len), letters(in_download)
    if theirs and all(word in rest for word in theirs):
        return True
    for word in reversed(theirs):
        rest = rest.replace(word, "", 1)
    return not rest
