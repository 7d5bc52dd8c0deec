"""Downloads and exports as Canvas and Moodle write them, and what each does with an import.

Canvas: ContentZipper, GradebookImporter, and infer_comment_context_from_filename of Assignment.
Moodle: mod_assign's downloader and grading table, and its offline and file feedback plugins.
"""

import csv
import io
import re
import zipfile
from dataclasses import dataclass, field
from datetime import datetime


def download(files, day=1):
    """Both systems date a zip's entries when they make it."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name, (2026, 11, day, 12, 0, 0)), content)
    return stream.getvalue()


def table(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows)
    return text.getvalue()


def canvas_file(name, user, upload, file="quiz.ipynb", late=False):
    """`name` is a student's sortable name, or a group's."""
    parts = [re.sub(r"\W", "", name.lower()), "LATE" * late, user, upload, file]
    return "_".join(str(part) for part in parts if part)


def canvas_page(body):
    return f"<html><head><title>Quiz</title></head><body><h1>Quiz</h1><div>{body}</div></body>"


def canvas_groups(members):
    """From (name, user, group)."""
    header = "name canvas_user_id user_id login_id sections group_name canvas_group_id group_id"
    rows = [[name, user, "", f"u{user}", "A", group, "", ""] for name, user, group in members]
    return table([header.split(), *rows])


@dataclass
class Canvas:
    students: dict  # sortable names, by id
    assignments: dict = field(default_factory=lambda: {"Essay (4)": 10, "Quiz (5)": 5})
    grades: dict = field(default_factory=dict)  # by id and assignment

    def export(self):
        header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
        rows = [
            [*header, *self.assignments, "Current Score"],
            ["", "", "", "", "", *["Manual Posting"] * len(self.assignments), ""],
            ["    Points Possible", *[""] * 4, *self.assignments.values(), "(read only)"],
        ]
        for user, name in self.students.items():
            marks = [self.grades.get((user, title), "") for title in self.assignments]
            rows.append([name, user, f"00{user}7", f"u{user}@example.org", "A", *marks, "80"])
        return table(rows)

    def take(self, path):
        """Every cell of an assignment's column replaces the grade, an empty one too."""
        header, *rows = csv.reader(io.StringIO(path.read_text(encoding="utf-8-sig")))
        assert header[:2] == ["Student", "ID"] and "Section" in header and len(header) > 3
        for row in rows:
            if "Points Possible" not in row[0]:
                cells = zip(header, row, strict=True)
                self.grades |= {(int(row[1]), k): v for k, v in cells if k in self.assignments}


def canvas_feedback(path):
    """By the user and the upload that Canvas reads in each name."""
    with zipfile.ZipFile(path) as archive:
        numbers = {name: [p for p in name.split("_") if p.isdigit()] for name in archive.namelist()}
        return {tuple(map(int, found[:2])): archive.read(name) for name, found in numbers.items()}


def moodle_file(name, lms_id, file="quiz.ipynb", plugin="file"):
    """`lms_id` is the participant's, or in a team assignment the group's."""
    return f"{name.replace('_', ' ')}_{lms_id}_assignsubmission_{plugin}/{file}"


ENGLISH = (
    "Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade,Grade can be changed,"
    "Last modified (submission),Last modified (grade),Feedback comments"
)
GERMAN = (
    "ID,Vollständiger Name,E-Mail-Adresse,Status,Gruppe,Bewertung,Bestwertung,"
    "Bewertung kann geändert werden,Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung),"
    "Feedback als Kommentar"
)
FRENCH = (
    "Identifiant,Nom complet,Adresse de courriel,Statut,Groupe,Note,Note maximale,"
    "La note peut être modifiée,Dernière modification (travail remis),"
    "Dernière modification (note),Feedback par commentaires"
)


@dataclass
class Moodle:
    """One assignment."""

    students: dict  # full names, by participant
    groups: dict = field(default_factory=dict)  # likewise; empty unless it is for teams
    statuses: dict = field(default_factory=dict)
    header: str = ENGLISH
    maximum: str = "5.00"
    grades: dict = field(default_factory=dict)
    graded_at: dict = field(default_factory=dict)
    comments: dict = field(default_factory=dict)

    def export(self):
        word = "Teilnehmer/in" if self.header == GERMAN else "Participant "
        rows = [self.header.split(",")]
        for n, name in self.students.items():
            status = self.statuses.get(n, "Submitted for grading")
            time = "-" if status.startswith("No submission") else "Monday, 2 November 2026, 9:00 AM"
            address = f"{name.lower().replace(' ', '.')}@example.org"
            rows.append([f"{word}{n}", name, address, status, self.groups.get(n, "Default group")])
            rows[-1] += [self.grades.get(n, ""), self.maximum, "Yes", time, "-", ""]
        return table([row[:4] + row[5 - bool(self.groups) :] for row in rows])

    def take(self, path, now):
        """It skips an empty grade, one above the maximum, and a row graded since its time."""
        names = self.header.split(",")
        for row in csv.DictReader(io.StringIO(path.read_text(encoding="utf-8-sig"))):
            n, grade, time = int(re.search(r"\d+", row[names[0]])[0]), row[names[5]], row[names[9]]
            modified = 0 if time == "-" else datetime.fromisoformat(time).timestamp()
            if n in self.graded_at and self.graded_at[n] > modified + 60:
                continue
            if names[10] in row:
                self.comments[n] = row[names[10]]
            if grade and float(grade.replace(",", ".")) <= float(self.maximum.replace(",", ".")):
                self.grades[n], self.graded_at[n] = grade, now


def moodle_feedback(path):
    """By the participant or group that Moodle reads in each folder's name."""
    found = {}
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            _, lms_id, subtype, plugin, _ = name.split("/")[0].split("_", 4)
            assert (subtype, plugin) == ("assignsubmission", "file")
            found[int(lms_id)] = archive.read(name).decode()
    return found
