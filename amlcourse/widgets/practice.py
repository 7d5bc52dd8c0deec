"""`practice`: a pen-and-paper problem in a notebook, with a check for each step."""

import secrets
from html import escape
from pathlib import Path
from string import ascii_lowercase
from typing import Any

import numpy as np

from amlcourse.tasks.problem import MINUTES_PER_POINT, Instance, Part, Problem
from amlcourse.tasks.problem_catalogue import (
    course_problems,
    find_problem,
    problem_files,
    problems_in_files,
)
from amlcourse.tasks.steps import check_answer
from amlcourse.widgets.markdown import inline, paragraphs

SEEDS = 100_000
HOW_TO_TYPE = "Type fractions, or decimals with three significant digits, and press Enter."

_last_seeds: dict[str, int] = {}  # Run All must not lose the numbers that are half solved on paper


def practice(name: str | None = None, *, seed: int | None = None) -> "Practice | Listing":
    """A problem to solve on paper. Each call draws new numbers, unless you give a `seed`.

    End a cell with `practice("svm_by_hand")`, and type your results into its boxes.
    `practice()` lists the problems.
    """
    known = course_problems() | problems_in_files(problem_files(Path()))
    if name is None:
        return Listing(list(known.values()))
    try:
        problem = find_problem(str(name), known)
    except ValueError as error:
        raise ValueError(f"{error} `practice()` lists the problems.") from None
    if seed is not None:
        return Practice(problem, seed)
    drawn = Practice(problem, secrets.randbelow(SEEDS), _last_seeds.get(problem.name))
    _last_seeds[problem.name] = drawn.seed
    return drawn


class Practice:
    """One instance of a problem. Outside a notebook, print it and call `check` and `solution`."""

    def __init__(self, problem: Problem, seed: int, earlier_seed: int | None = None) -> None:
        self.problem, self.seed, self.earlier_seed = problem, seed, earlier_seed
        self.instance = problem.draw(seed)
        self.parts = dict(zip(ascii_lowercase, self.instance.parts, strict=False))

    def check(self, part: str, *answers: Any) -> bool:
        """Check the results of one part, in its order: `check("b", "1/2, -1/2", 3)`."""
        asked = self._part(part).answers
        if len(answers) != len(asked) or not asked:
            names = "; ".join(answer.name for answer in asked) or "nothing that can be checked"
            raise ValueError(f"Part ({part}) asks for {names}.")
        verdicts = [
            check_answer(answer, ", ".join(map(str, np.ravel(np.array(given, dtype=object)))))
            for answer, given in zip(asked, answers, strict=True)
        ]
        for answer, verdict in zip(asked, verdicts, strict=True):
            print(f"{answer.name}: {verdict}")
        return all(verdict.is_right for verdict in verdicts)

    def solution(self, part: str | None = None) -> None:
        """Print the worked solution of one part, or of all."""
        for letter in self.parts if part is None else [part]:
            print(f"({letter}) {_plain(self._part(letter).solution)}\n")

    def _part(self, letter: str) -> Part:
        if letter not in self.parts:
            raise ValueError(f"The parts are {', '.join(map(repr, self.parts))}.")
        return self.parts[letter]

    def __repr__(self) -> str:
        parts = [f"({letter}) {_plain(part.question)}" for letter, part in self.parts.items()]
        return "\n\n".join([self.problem.title, _plain(self.instance.text), *parts])

    def _ipython_display_(self) -> None:
        # Only the boxes are widgets, so a saved notebook keeps the problem and its solution.
        from IPython.display import HTML, display

        from amlcourse.widgets.practice_boxes import BEFORE_BOXES, show_boxes

        shown = self._heading() + paragraphs(self.instance.text)
        for letter, part in self.parts.items():
            shown += question(letter, part)
            if part.answers:
                display(HTML(_block(shown + BEFORE_BOXES)))
                show_boxes(part.answers)
                shown = ""
            shown += folded_solution(letter, part)
        display(HTML(_block(shown)))

    def _heading(self) -> str:
        points = self.instance.points
        notes = [f"{count_points(points)}, about {points * MINUTES_PER_POINT:g} minutes."]
        if self.instance.values:
            notes.append(HOW_TO_TYPE)
        if self.problem.is_generator:
            call = f'practice("{self.problem.name}", seed={self.seed})'
            notes.append(f"Without a seed, each run draws new numbers; `{call}` gives these.")
            if self.earlier_seed is not None:
                notes.append(f"The ones before had `seed={self.earlier_seed}`.")
        return (
            f"<p><b>{inline(self.problem.title)}.</b> <small>{inline(' '.join(notes))}</small></p>"
        )


class Listing:
    """The problems, by lecture."""

    def __init__(self, problems: list[Problem]) -> None:
        self.rows = [
            (p.lecture, p.name, p.title + (" (new numbers each time)" if p.is_generator else ""))
            for p in problems
        ]

    def __repr__(self) -> str:
        return "\n".join(f"{lecture:>3}  {name}: {title}" for lecture, name, title in self.rows)

    def _repr_html_(self) -> str:
        cell = '<td style="text-align:left">'
        rows = "".join(
            f"<tr>{cell}{escape(lecture)}</td>{cell}<code>{escape(name)}</code></td>"
            f"{cell}{inline(title)}</td></tr>"
            for lecture, name, title in self.rows
        )
        return f"<table><tr><th>Lecture</th><th>Name</th><th>Problem</th></tr>{rows}</table>"


def written_out(instance: Instance) -> str:
    """The HTML of a problem for a page with no kernel. Its solutions are folded."""
    parts = [
        question(letter, part) + folded_solution(letter, part)
        for letter, part in zip(ascii_lowercase, instance.parts, strict=False)
    ]
    return _block(paragraphs(instance.text) + "".join(parts))


def count_points(points: float) -> str:
    return "1 point" if points == 1 else f"{points:g} points"


def question(letter: str, part: Part) -> str:
    label = f"<b>({letter})</b> <small>[{count_points(part.points)}]</small> "
    text = paragraphs(part.question)
    return text.replace("<p>", f"<p>{label}", 1) if text.startswith("<p>") else label + text


def folded_solution(letter: str, part: Part) -> str:
    scheme = "; ".join(f"{inline(what)} ({points:g})" for what, points in part.scheme.items())
    return (
        '<details style="margin:0.4em 0 1em">'
        f'<summary style="cursor:pointer">Solution of ({letter})</summary>'
        '<div style="padding-left:0.7em;border-left:4px solid #009E73">'
        f"{paragraphs(part.solution)}<p><small>Points: {scheme}.</small></p></div></details>"
    )


def _block(content: str) -> str:
    return f'<div class="aml-problem" style="max-width:56em;text-align:left">{content}</div>'


def _plain(text: str) -> str:
    return "\n".join(line.strip() for line in text.strip().splitlines())
