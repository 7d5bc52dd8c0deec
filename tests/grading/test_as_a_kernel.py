"""A task that passes its `check` in a real kernel earns its points, and wrong work does not.

The notebooks are drawn from students' habits. HABIT_NOTEBOOKS=400 draws more of them.
"""

import os
import random

import nbformat
import pytest
from nbclient import NotebookClient

from tests.grading.classes import (
    TASKS,
    code,
    command,
    dump,
    needs_sandbox,
    quiz_sheet,
    verdicts,
    write,
)

pytestmark = needs_sandbox

SEEDS = range(int(os.environ.get("HABIT_NOTEBOOKS", 30)))
FILES = {
    "helpers.py": "def twice(x):\n    return x + x\n",
    "tools/__init__.py": "",
    "tools/numbers_2.py": "TWO = 2\n",
    "data/two.txt": "2\n",
}
# Ways to double x: the cells that prepare it, and the expression.
DOUBLING = [
    ([], "2 * x"),
    ([], "np.array([sum([v, v]) for v in x])"),
    ([], "np.array([max(v, v) + min(v, v) for v in x])"),
    (["TWO = 2"], "TWO * x"),
    (["TWO = 1", "TWO += 1"], "TWO * x"),
    (["TWO = 0\nfor _ in range(2):\n    TWO += 1"], "TWO * x"),
    (["table = {}", "alias = table", "alias['k'] = 2"], "table['k'] * x"),
    (["def fill(d):\n    d.append(2)\nfactors = []", "fill(factors)"], "factors[0] * x"),
    (["globals()['K'] = 2"], "K * x"),
    (["exec('E = 2')"], "E * x"),
    (["1 + 1", "shown = _"], "shown * x"),
    (["if (W := 2) > 1:\n    pass"], "W * x"),
    (["try:\n    import nothing_such\n    F = 3\nexcept ImportError:\n    F = 2"], "F * x"),
    (["G = 2", "1 / 0\nG = 3"], "G * x"),
    (["H = 2", "H = 3\nprint(H"], "H * x"),
    (["class Scale:\n    by = 1", "setattr(Scale, 'by', 2)"], "Scale.by * x"),
    (["from numpy import *"], "multiply(2, x)"),
    (["from helpers import twice"], "twice(x)"),
    (["import helpers"], "helpers.twice(x)"),
    (["%run helpers.py"], "twice(x)"),
    (["%run -i helpers"], "twice(x)"),
    (["%%writefile mine.py\nTWO = 2", "import mine"], "mine.TWO * x"),
    (["import sys\nsys.path.append('tools')", "import numbers_2"], "numbers_2.TWO * x"),
    (["from tools.numbers_2 import TWO as T"], "T * x"),
    (["D = np.loadtxt('data/two.txt')"], "D * x"),
    (["np.save('saved.npy', 2)"], "np.load('saved.npy') * x"),
    (["%%capture\nQ = 2"], "Q * x"),
    (["%time R = 2"], "R * x"),
    (["import asyncio\nawait asyncio.sleep(0)\nA = 2"], "A * x"),
    (["np.twice = lambda x: 2 * x"], "np.twice(x)"),
    (["  I = 2\n  J = I"], "J * x"),
]
# Cells that may stand anywhere, and may break what follows.
ASIDES = [
    "sum = 0",
    "min, max = 0, 1",
    "TWO = 5",
    "del np",
    "from math import *",
    "from numpy import *",
    "def twice(x):\n    return x",
    "import nothing_such",
    "undefined_name",
    "print('unclosed'",
    "assert False\nsum = max = None",
    "!true",
    "%matplotlib inline",
    "%load_ext autoreload\n%autoreload 2",
    "np.sum?",
    "%reset -f",
    "import numpy as np\nfrom amlcourse import check, ready",
    "x = np.arange(3)",
    "np.seterr(all='raise')",
    "%cd data",
    "",
]
DEFINING = [
    "def {name}(x):\n    return {body}",
    "%%time\ndef {name}(x):\n    return {body}",
    "import functools\n@functools.partial(lambda f: f)\ndef {name}(x):\n    return {body}",
    "if True:\n    def {name}(x):\n        return {body}",
    "def make():\n    def {name}(x):\n        return {body}\n    return {name}\n{name} = make()",
    "def {name}(x):\n    return {body}\nprint({name}(np.ones(2)))\n{name}(None)",
]
CHECKING = [
    "check({name})",
    "result = check({name}, seed=1)",
    "assert check({name})",
    "for f in [{name}]:\n    check(f)",
    "import amlcourse as course\ncourse.check({name})",
    "check({name})\n{name} = {name}(np.ones(2))",
]
COPIES = [
    "def {name}(x):\n    return 7 * x",
    "def {name}(x):\n    return (2 *",
    "def {name}(x):\n    raise NotImplementedError()",
    "broken\ndef {name}(x):\n    return 7 * x",
]


def notebook(seed):
    """The cells, and the tasks of which no version is right."""
    rng = random.Random(seed)
    cells, wrong = ["import numpy as np\nfrom amlcourse import check, ready"], set()
    for name, form in [("double", "{}"), ("double_sum", "({}).sum()")]:
        preparation, body = rng.choice(DOUBLING)
        if rng.random() < 0.25:
            body = f"{body} + 0.25"
            wrong.add(name)
        cells += [*preparation, rng.choice(DEFINING).format(name=name, body=form.format(body))]
        cells.append(rng.choice(CHECKING).format(name=name))
        if rng.random() < 0.4:
            cells.insert(rng.randint(1, len(cells)), rng.choice(COPIES).format(name=name))
    for aside in rng.sample(ASIDES, rng.randint(0, 4)):
        cells.insert(rng.randint(1, len(cells)), aside)
    return cells, wrong


def passed_in_a_kernel(cells, folder):
    write(folder, FILES | {"quiz.tasks.py": TASKS, "data/quiz.tasks.py": TASKS})
    book = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    options = {"allow_errors": True, "shutdown_kernel": "immediate", "timeout": 60}
    NotebookClient(book, resources={"metadata": {"path": folder}}, **options).execute()
    shown = [o.get("data", {}).get("text/plain", "") for cell in book.cells for o in cell.outputs]
    return {text.split()[0] for text in shown if " passes. " in text}


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("habits")
    for seed in SEEDS:
        work = dump(list(map(code, notebook(seed)[0])))
        write(folder / "in" / f"s{seed}", FILES | {"quiz.ipynb": work})
    command("grade", quiz_sheet(folder), folder / "in", "--out", folder / "out", "--seed", 1)
    return folder / "out"


@pytest.mark.parametrize("seed", SEEDS)
def test_what_passes_in_a_kernel_earns_its_points(seed, out, tmp_path):
    cells, wrong = notebook(seed)
    found = verdicts(out, f"s{seed}")
    earned = {name for name, verdict in found.items() if verdict["passed"]}
    assert passed_in_a_kernel(cells, tmp_path) <= earned, (cells, found)
    assert not earned & wrong, cells


def test_the_kernel_passes_a_right_task_and_no_other(tmp_path):
    cells = ["from amlcourse import check", "def double(x):\n    return 2 * x", "check(double)"]
    cells += ["def double_sum(x):\n    return x.sum()", "check(double_sum)"]
    assert passed_in_a_kernel(cells, tmp_path) == {"double"}


def test_each_habit_alone_earns_the_points(tmp_path):
    for n, (preparation, body) in enumerate(DOUBLING):
        cells = ["import numpy as np\nfrom amlcourse import check", *preparation]
        cells += [f"def double(x):\n    return {body}", "check(double)", "%reset -f"]
        write(tmp_path / "in" / f"s{n}", FILES | {"quiz.ipynb": dump(list(map(code, cells)))})
    command("grade", quiz_sheet(tmp_path), tmp_path / "in", "--out", tmp_path / "out")
    found = [verdicts(tmp_path / "out", f"s{n}")["double"] for n in range(len(DOUBLING))]
    assert [habit for habit, v in zip(DOUBLING, found, strict=True) if not v["passed"]] == []
