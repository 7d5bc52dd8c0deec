"""Tasks forbid library calls by name, so a name that moves would silently allow the call."""

import importlib
import inspect
import pkgutil

import pytest

from amlcourse.tasks import run
from amlcourse.tasks.catalogue import course_tasks

NAMES = sorted({name for task in course_tasks().values() for name in task.forbidden})


def resolved(name):
    if name == "hmmlearn":  # which the newest Python lacks
        return pytest.importorskip(name)
    return pkgutil.resolve_name(name)


def modules_of(package):
    inside = pkgutil.walk_packages(getattr(package, "__path__", []), f"{package.__name__}.")
    return [package, *(importlib.import_module(found.name) for found in inside)]


def functions_of(module):
    """Its own plain functions and methods. A call of a compiled one is invisible."""
    for value in vars(module).values():
        for each in vars(value).values() if inspect.isclass(value) else [value]:
            function = inspect.unwrap(each) if inspect.isfunction(each) else None
            is_own = function and getattr(function, "__globals__", None) is vars(module)
            if is_own and not inspect.isgeneratorfunction(function):
                yield function


def borrowed(function, name):
    """The guard ends the call before its first line, so any arguments do."""
    code = function.__code__
    keywords = code.co_varnames[code.co_argcount :][: code.co_kwonlyargcount]
    arguments = [None] * code.co_argcount
    return run(lambda: function(*arguments, **dict.fromkeys(keywords)), [], [name]).borrowed


@pytest.mark.parametrize("name", NAMES)
def test_each_name_resolves_and_its_guard_fires(name):
    found = resolved(name)
    if inspect.isclass(found):
        functions = [each for each in vars(found).values() if inspect.isfunction(each)][:1]
    elif not inspect.ismodule(found):
        functions = [inspect.unwrap(found)]
    elif name.startswith("amlcourse"):
        functions = [each for module in modules_of(found) for each in functions_of(module)]
    else:
        assert found.__name__ == name
        return
    assert functions and {borrowed(function, name) for function in functions} == {name}


@pytest.mark.parametrize("package", ["kernels", "svm", "kernelized", "hmm"])
def test_a_packages_machinery_is_forbidden_with_it(package):
    name = f"amlcourse.{package}"
    modules = modules_of(importlib.import_module(f"amlcourse._engine.{package}"))
    functions = [each for module in modules for each in functions_of(module)]
    assert name in NAMES
    assert {borrowed(function, name) for function in functions} <= {name}
