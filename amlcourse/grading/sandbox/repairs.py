"""What can be saved of a cell that a kernel would refuse, or would not run to its end."""

import ast
import copy
import re
from collections.abc import Callable, Iterator
from itertools import pairwise

STARTS_STATEMENT = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")
LONGEST_STATEMENT = 40  # in unindented lines
WRAPS_PYTHON = re.compile(r"\A\s*%%(?:time|capture|prun)\b.*\n(?![ \t]*%%|[ \t]+\S)")

Parse = Callable[[str], object]


def without_cell_magic(text: str) -> str:
    """Under `%%time` a whole cell is one statement, which its first error would end."""
    return WRAPS_PYTHON.sub("#\n", text)


def pieces(text: str, parse: Parse) -> Iterator[tuple[int, str, SyntaxError | None]]:
    """Each piece of a cell with its first line, and its error if it cannot be parsed."""
    error = _error_in(text, parse)
    if error is None:
        yield 1, text, None
        return
    lines = text.split("\n")
    starts = sorted({0, len(lines), *(n for n, s in enumerate(lines) if STARTS_STATEMENT.match(s))})
    done = 0
    for index, (start, following) in enumerate(pairwise(starts)):
        if start < done:
            continue
        for stop in starts[index + 1 : index + 1 + LONGEST_STATEMENT]:
            piece = "\n".join(lines[start:stop])
            if _error_in(piece, parse) is None:
                yield start + 1, piece, None
                done = stop
                break
        else:
            piece = "\n".join(lines[start:following])
            yield start + 1, piece, _error_in(piece, parse)


def _error_in(text: str, parse: Parse) -> SyntaxError | None:
    try:
        parse(text)
    except SyntaxError as error:
        return error
    except (ValueError, RecursionError, MemoryError) as error:
        return SyntaxError(str(error))
    return None


def one_import_each(node: ast.stmt) -> list[ast.stmt]:
    """So that `import torch, numpy` still gives numpy."""
    if not isinstance(node, ast.Import | ast.ImportFrom):
        return [node]
    singles = [copy.copy(node) for _ in node.names]
    for single, alias in zip(singles, node.names, strict=True):
        single.names = [alias]
    return list(singles)


def without_annotations(node: ast.stmt) -> ast.stmt | None:
    """So that `def f(x: torch.Tensor)` still defines f. None for any other statement."""
    if not isinstance(node, ast.FunctionDef):
        return None
    bare = copy.deepcopy(node)
    bare.returns = None
    for argument in ast.walk(bare.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    return bare


def stub_name(node: ast.stmt) -> str:
    """Empty unless it is a function with only a docstring and `raise NotImplementedError()`."""
    if not isinstance(node, ast.FunctionDef):
        return ""
    body = node.body[ast.get_docstring(node) is not None :]
    is_stub = len(body) == 1 and ast.unparse(body[0]) == "raise NotImplementedError()"
    return node.name if is_stub else ""
