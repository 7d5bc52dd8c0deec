"""Whose work an upload is, by what the LMS says, the class list and uploads.csv."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from amlcourse.grading.marks.choices import Choice
from amlcourse.grading.marks.people import Person, Roster, agree, letters
from amlcourse.grading.marks.records import Upload
from amlcourse.grading.marks.table import plain
from amlcourse.grading.submissions.download import ANONYMOUS, CANVAS, MOODLE, PLAIN

NOT_LISTED = "its id is not in the gradebook"


@dataclass(frozen=True)
class Owners:
    people: Sequence[Person]
    is_group: bool = False
    doubt: str = ""  # why the upload is nobody's in the class list. It then stands for itself
    is_certain: bool = True  # that it is no classmate's under another name
    is_chosen: bool = False  # in uploads.csv


def person_of(upload: Upload) -> Person:
    """All that the download alone says."""
    is_canvas = upload.system == CANVAS
    aliases, key = (upload.lms_id,) * is_canvas, upload.lms_id * is_canvas
    return Person(upload.student, upload.system, upload.lms_id, upload.name, aliases, key)


def find_owners(
    uploads: Sequence[Upload], roster: Roster, choices: Mapping[str, Choice]
) -> dict[str, Owners]:
    """By the upload's key."""
    owners: dict[str, Owners] = {}
    unlisted: dict[str, Person] = {}  # a student keeps their Canvas id when their name changes
    ids_by_name = defaultdict(set)
    for upload in uploads:
        ids_by_name[letters(upload.name)].add(upload.lms_id)
    for upload in sorted(uploads, key=lambda upload: (-upload.number, upload.student)):
        if upload.system in (CANVAS, MOODLE):
            found = _in_roster(upload, roster, ids_by_name) if roster.people else None
            if not isinstance(found, Owners):
                is_certain = upload.system == CANVAS and found in (None, NOT_LISTED)
                key = upload.lms_id if is_certain else upload.student
                person = unlisted.setdefault(key, person_of(upload))
                found = Owners([person], False, found or "", is_certain)
            owners[upload.key] = found
    extra = (o.people[0] for o in owners.values() if not roster.people or o.doubt == NOT_LISTED)
    everyone = Roster({*roster.people, *extra})

    # Once names are revealed, Canvas gives the same upload the same number.
    by_number = {u.number: owners[u.key] for u in uploads if u.system == CANVAS and u.number}
    revealed = {u.student: by_number[u.number] for u in uploads if u.number in by_number}
    for upload in uploads:
        if upload.system == ANONYMOUS:
            doubt = "it is anonymous. Download it again once Canvas shows the names"
            owners[upload.key] = revealed.get(upload.student) or _nobody(upload, doubt)
        elif upload.system == PLAIN:
            owners[upload.key] = _by_name(upload, everyone)

    others = (o.people[0] for o in owners.values() if o.people[0].system == PLAIN)
    everyone = Roster({*everyone.people, *others})
    settled: dict[str, Owners] = {}
    for upload in sorted(uploads, key=lambda upload: upload.key):
        if (choice := choices.get(upload.key)) and choice.belongs_to:
            people = {p for name in choice.belongs_to for p in _chosen(name, choice, everyone)}
            ordered = sorted(people, key=lambda person: person.label)
            settled[upload.key] = Owners(ordered, len(people) > 1, is_chosen=True)
            # An LMS's id holds for later uploads too. A plain file's name may be anyone's.
            if upload.lms_id:
                settled[upload.student] = settled[upload.key]
    return {u.key: settled.get(u.key) or settled.get(u.student) or owners[u.key] for u in uploads}


def _in_roster(upload: Upload, roster: Roster, ids_by_name: Mapping[str, set[str]]) -> Owners | str:
    """Its owners, or the doubt. An id counts only where the name agrees with it."""
    person, members = roster.with_id(upload.system, upload.lms_id), roster.members(upload.name)
    if members and upload.system == CANVAS:  # which names the group, and gives one member's id
        if person in members:
            return Owners(
                [each for each in members if plain(each.group) == plain(person.group)], True
            )
        return f"{upload.lms_id} is not in the group {members[0].group}"
    if members:  # Moodle gives the group's id, which is no participant's
        alike = ids_by_name[letters(upload.name)]
        if not upload.lms_id:
            return "it is the one submission of all who are in no group"
        if len(alike) > 1 or len({plain(member.group) for member in members}) > 1:
            return "several groups have this name"
        return Owners(members, True)
    if person is None:
        return NOT_LISTED if upload.system == CANVAS else "the worksheet has no such name and id"
    if agree(upload.name, person.name):
        return Owners([person])
    if upload.system == CANVAS:
        return f"{person.id} is {person.name}. If this is a group, give the groups with --groups"
    return f"participant {person.id} is {person.name}. Is this the assignment's own worksheet?"


def _by_name(upload: Upload, everyone: Roster) -> Owners:
    people, members = everyone.named(upload.student), everyone.members(upload.student)
    if len(people) == 1 and not members:
        return Owners(people)
    if not people and len({plain(member.group) for member in members}) == 1:
        return Owners(members, True)
    if people or members:
        return _nobody(upload, f"it could be {' or '.join(p.label for p in people + members)}")
    return _nobody(upload, "no student has this name" * bool(everyone.people))


def _nobody(upload: Upload, doubt: str) -> Owners:
    return Owners([person_of(upload)], False, doubt, is_certain=False)


def _chosen(name: str, choice: Choice, everyone: Roster) -> list[Person]:
    exact = [person for person in everyone.people if name in (person.label, person.id)]
    people = exact or everyone.named(name)
    if len(people) == 1:
        return people
    if not people and (members := everyone.members(name)):
        return members
    which = " or ".join(sorted(person.label for person in people))
    cause = f"could be {which}" if people else "is no student or group of this class"
    raise ValueError(f"{choice.place}: {name!r} {cause}.")


def by_person(
    uploads: Sequence[Upload], owners: Mapping[str, Owners]
) -> dict[Person, list[Upload]]:
    found = defaultdict(list)
    for upload in uploads:
        for person in owners[upload.key].people:
            found[person].append(upload)
    return found
