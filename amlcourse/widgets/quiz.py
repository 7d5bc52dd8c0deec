"""Multiple-choice questions in plain HTML, so they work with no kernel and no JavaScript.

Serves every lecture.
"""

from dataclasses import dataclass
from html import escape
from string import ascii_uppercase

from amlcourse.plots.style import GREEN, ORANGE


@dataclass(frozen=True)
class Choice:
    """One answer, and what the student reads after choosing it."""

    text: str
    why: str
    correct: bool


def right(text: str, why: str) -> Choice:
    """The right answer, with its reason."""
    return Choice(text, why, correct=True)


def wrong(text: str, why: str) -> Choice:
    """A tempting answer, with what is wrong about it."""
    return Choice(text, why, correct=False)


class Quiz:
    """A question whose choices unfold when clicked. Texts may hold $mathematics$, but no markup."""

    def __init__(self, question: str, *choices: Choice) -> None:
        if len(choices) < 2 or sum(choice.correct for choice in choices) != 1:
            raise ValueError("A quiz needs one right(...) choice and at least one wrong(...).")
        if not all(choice.why.strip() for choice in choices):
            raise ValueError("Every choice of a quiz needs its explanation.")
        self.question = question
        self.choices = dict(zip(ascii_uppercase, choices, strict=False))

    def __repr__(self) -> str:
        lines = [f"{letter}. {choice.text}" for letter, choice in self.choices.items()]
        return "\n".join([self.question, *lines])

    def _repr_html_(self) -> str:
        choices = "".join(_folded(letter, choice) for letter, choice in self.choices.items())
        return (
            '<div class="aml-quiz" style="max-width:52em;text-align:left">'
            f"<p><strong>{escape(self.question)}</strong></p>{choices}</div>"
        )


def _folded(letter: str, choice: Choice) -> str:
    verdict, colour = ("✓ Right.", GREEN) if choice.correct else ("✗ Not so.", ORANGE)
    return (
        '<details style="margin:0.3em 0;padding:0.35em 0.7em;border:1px solid #B8BCC6;'
        f'border-radius:6px"><summary style="cursor:pointer">{letter}. {escape(choice.text)}'
        f'</summary><div style="margin:0.4em 0;padding-left:0.7em;border-left:4px solid {colour}">'
        f"<strong>{verdict}</strong> {escape(choice.why)}</div></details>"
    )
