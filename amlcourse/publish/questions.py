"""Bring a kept run's questions up to date, so that new wording does not run the whole lecture."""

import ast

from nbformat import NotebookNode


def reword(outputs: list[NotebookNode], before: str, after: str) -> bool:
    """Turn the outputs of the code `before` into those of `after`, if only its questions differ."""
    try:
        (old_code, old), (new_code, new) = _split(before), _split(after)
    except (SyntaxError, ValueError):  # The kernel will say what is wrong.
        return False
    # Only the course's own Predict and Quiz give this very HTML.
    shown = [each for each in outputs if each.get("data", {}).get("text/html") == old["text/html"]]
    if old_code != new_code or len(shown) != 1:
        return False
    shown[0].data.update(new)
    return True


def _split(source: str) -> tuple[list[str], dict[str, str]]:
    """A cell's code without the texts of the Predict or Quiz that ends it, and what they show."""
    from amlcourse.widgets.predict import Predict
    from amlcourse.widgets.quiz import Choice, Quiz

    def choice(call: ast.expr) -> Choice:
        match call:
            case ast.Call(ast.Name("right" | "wrong" as verdict), [text, why], []):
                return Choice(_text(text), _text(why), correct=verdict == "right")
        raise ValueError("Not a plain choice.")

    *statements, last = ast.parse(source).body
    code = [ast.dump(statement) for statement in statements]
    match last:
        case ast.Expr(ast.Call(ast.Name("Predict"), [explorer, text], [])):
            return [*code, ast.dump(explorer)], {"text/html": Predict(None, _text(text)).html()}
        case ast.Expr(ast.Call(ast.Name("Quiz"), [question, *choices], [])):
            quiz = Quiz(_text(question), *map(choice, choices))
            return code, {"text/html": quiz._repr_html_(), "text/plain": repr(quiz)}
    raise ValueError("The cell does not end with questions.")


def _text(node: ast.expr) -> str:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value
    raise ValueError("The text is computed.")
