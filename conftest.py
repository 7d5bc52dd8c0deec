"""Which tests a run holds: the markers, the quick run and `--all`. See docs/contributing.md."""

import atexit
import os
import shutil
import tempfile

import pytest

# Or a progress bar on a slow machine would change the output that nbval compares.
os.environ["AMLCOURSE_PROGRESS_AFTER"] = "inf"
# Idle BLAS and OpenMP threads would spin, on the cores that the other workers need.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
# Exports in tests neither use nor fill the user's cache.
os.environ["AMLCOURSE_CACHE"] = tempfile.mkdtemp()
atexit.register(shutil.rmtree, os.environ["AMLCOURSE_CACHE"], ignore_errors=True)

SLOW = ("notebook", "browser", "install", "sandbox", "conformance", "sampling", "own_data")
QUICK_LECTURE = "lectures/04_kernel_trick.ipynb"
PRESENTED_OUTPUTS = "test_the_cells_give_the_stored_outputs"

# A test that has all these fixtures or parameters gets the marker.
MARKER_OF_FIXTURES = {
    ("browser",): "browser",
    ("course",): "notebook",
    ("estimator", "check"): "conformance",  # as parametrize_with_checks names them
}
# The first pattern that matches a test's file gives its marker, if any.
MARKER_OF_PATH = {
    "*.ipynb": "notebook",
    "tests/publish/test_reading.py": None,
    "tests/publish/test_edition.py": None,
    "tests/publish/*": "notebook",
    "tests/publish/exams/*": "browser",
    "tests/grading/test_release.py": None,
    "tests/grading/*": "sandbox",
    "tests/test_install.py": "install",
    "tests/bayes/test_mixture*.py": "sampling",
    "tests/bayes/test_latent_features*.py": "sampling",
    "tests/hmm/test_*_sampler.py": "sampling",
    "tests/hmm/test_*_series.py": "sampling",
    "tests/hmm/test_lecture_15.py": "sampling",
    "tests/widgets/test_own_data.py": "own_data",
}


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help=f"also the tests marked {', '.join(SLOW)}")


def pytest_itemcollected(item):
    fixtures = set(getattr(item, "fixturenames", ()))
    for needed, marker in MARKER_OF_FIXTURES.items():
        if fixtures.issuperset(needed):
            item.add_marker(marker)
    for pattern, marker in MARKER_OF_PATH.items():
        if item.path.match(pattern):
            if marker:
                item.add_marker(marker)
            break


def is_quick_run(config):
    """Whether the user asked neither for everything nor for particular tests."""
    chose = any(config.getoption(name, None) for name in ("all", "keyword", "markexpr", "lf"))
    return config.args_source is pytest.Config.ArgsSource.TESTPATHS and not chose


def is_quick(item):
    return item.nodeid.startswith(QUICK_LECTURE) or not any(map(item.get_closest_marker, SLOW))


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(config, items):
    yield  # -k and -m choose first
    if is_quick_run(config):
        deselect(config, items, lambda item: not is_quick(item))
    # Presenting a lecture checks its cells too, so nbval need not run it again.
    presented = {
        item.callspec.params["lecture"]
        for item in items
        if getattr(item, "originalname", None) == PRESENTED_OUTPUTS
    }
    deselect(config, items, lambda item: item.path in presented)


def deselect(config, items, is_unwanted):
    config.hook.pytest_deselected(items=[item for item in items if is_unwanted(item)])
    items[:] = [item for item in items if not is_unwanted(item)]


def pytest_terminal_summary(terminalreporter, config):
    if is_quick_run(config):
        terminalreporter.line(f"A quick run. --all adds the tests marked {', '.join(SLOW)}.")
