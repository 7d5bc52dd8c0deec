"""Which names a statement defines, and which a function uses.

These explain a failure, and say when a function is worth testing again. They never fail a task.
"""

import ast
import dis
import inspect
import re
from collections.abc import Callable, Iterator
from functools import cache
from types import CodeType
from typing import Any

ANY = "*"  # what `import *` and `%run` define


def defined_by(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            yield name
        case ast.alias(name, alias):
            yield alias or name.partition(".")[0]
        case ast.Name(name, ast.Store()):
            yield name
        case ast.Call(ast.Attribute(attr="run_line_magic"), [ast.Constant("run"), *_]):
            yield ANY
        case _:
            for child in ast.iter_child_nodes(node):
                yield from defined_by(child)


def defined_in_text(text: str) -> list[str]:
    """For code that cannot be parsed."""
    return ["".join(found) for found in re.findall(r"(?m)^(?:def|class) +(\w+)|^(\w+) *=", text)]


def used_by(function: Callable[..., Any]) -> dict[str, object]:
    """The global names that it reads, also through its helpers, with their present values."""
    function = inspect.unwrap(function)
    home = getattr(function, "__globals__", {})
    found: dict[str, object] = {}
    unread = [function]
    while unread:
        helper = inspect.unwrap(unread.pop())
        if inspect.isclass(helper):
            unread += filter(inspect.isfunction, vars(helper).values())
        elif inspect.isfunction(helper) and helper.__globals__ is home:
            for name in _globals_read(helper.__code__) - found.keys():
                found[name] = value = home.get(name)
                if callable(value) and getattr(value, "__module__", "") == home.get("__name__"):
                    unread.append(value)
    return found


@cache
def _globals_read(code: CodeType) -> frozenset[str]:
    names = (step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return frozenset(names).union(*map(_globals_read, inner))
