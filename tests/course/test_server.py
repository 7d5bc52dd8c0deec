"""`amlcourse start` on a new machine whose user has set Jupyter up for other work."""

import json
import os
import subprocess
import sys
import sysconfig
import time
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import Request

import pytest

from amlcourse.course.workfolder import JUPYTER_SETTINGS
from tests.browser import http, open_notebook, run_all, running_course, wait_for_notebook


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module")
def course(home):
    (home / "kernels/python3").mkdir(parents=True)
    other_kernel = {"argv": ["another-python"], "display_name": "Other", "language": "python"}
    (home / "kernels/python3/kernel.json").write_text(json.dumps(other_kernel))
    lax = {"IdentityProvider": {"token": ""}, "ServerApp": {"token": "", "allow_origin": "*"}}
    (home / "jupyter_server_config.json").write_text(json.dumps(lax))
    env = os.environ | {
        "JUPYTER_PATH": str(home),
        "JUPYTER_CONFIG_DIR": str(home),
        "JUPYTER_TOKEN": "",
        "NUMBA_CACHE_DIR": str(home / "numba"),
        "MPLCONFIGDIR": str(home / "matplotlib"),
    }
    command = [sys.executable, Path(__file__).with_name("watched_command.py")]
    with running_course(home / "Meine Übungen", command, env=env) as running:
        yield running
        assert "WATCH other host" not in running.log.read_text(errors="replace")


def test_serves_on_loopback_to_the_holder_of_the_token(course):
    assert urlsplit(course.url).hostname == "127.0.0.1"
    with http.open(course.address("api/contents")) as response:
        assert {item["name"] for item in json.load(response)["content"]} >= {"lectures"}
        assert response.headers["Access-Control-Allow-Origin"] != "*"
    for query in ("", "?token=wrong"):
        with pytest.raises(HTTPError, match="403"):
            http.open(f"{course.origin}/api/contents{query}")


def test_news_updates_and_extensions_are_not_looked_up(course):
    for path in ("lab/api/news", "lab/api/update"):
        with http.open(course.address(path)) as response:
            assert not any(json.load(response).values())
    http.open(course.address("lab/api/extensions") + "&query=svm").close()
    assert "WATCH other host" not in course.log.read_text(errors="replace")


def test_open_tabs_and_preferences_are_kept_with_the_notebooks(course, home):
    saved = {
        "workspaces/default": {"data": {}, "metadata": {"id": "default"}},
        "settings/@jupyterlab/apputils-extension:themes": {"raw": "{}"},
    }
    for path, body in saved.items():
        address = course.address(f"lab/api/{path}")
        http.open(Request(address, json.dumps(body).encode(), method="PUT")).close()
    kept = {path.name for path in (course.folder / JUPYTER_SETTINGS / "lab").iterdir()}
    assert kept == {"workspaces", "user-settings"}
    assert not (home / "lab").exists()


def test_a_busy_port_is_named(course, tmp_path):
    port = str(urlsplit(course.url).port)
    command = [sys.executable, "-m", "amlcourse", "start", tmp_path, "--no-browser", "--port", port]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert result.returncode == 1
    assert f"port {port} is not available" in result.stderr


def test_the_printed_address_opens_the_first_notebook_with_no_prompt(page, course):
    page.goto(course.url)
    wait_for_notebook(page, "lectures/00_start_here.ipynb")
    assert page.locator(".jp-Dialog, .Toastify__toast").count() == 0


def test_the_kernel_is_this_python_and_answers_without_delay(page, course):
    name = course.write_notebook(
        "which.ipynb",
        "import os, sys; print(sys.executable)",
        "import shutil; print(os.path.dirname(shutil.which('jupyter')))",
    )
    open_notebook(page, course, name)
    python, scripts = map(str.strip, run_all(page))
    assert python == sys.executable
    assert scripts == sysconfig.get_path("scripts")
    log = course.log.read_text(errors="replace")
    assert "WATCH no delay: True" in log
    assert "WATCH no delay: False" not in log


def test_the_solvers_are_compiled_and_the_fonts_are_listed_in_the_background(course, home):
    """tests/publish/test_every_slide.py checks that this is all that a lecture needs."""
    deadline = time.monotonic() + 600
    while not any(home.glob("numba/hmm*/*.nbc")):  # after the SVM
        assert time.monotonic() < deadline
        time.sleep(0.2)
    assert any(home.glob("numba/svm*/*.nbc")) and any(home.glob("matplotlib/fontlist*.json"))


def test_starting_shows_no_deprecation_warning(course):
    assert "DeprecationWarning" not in course.log.read_text(errors="replace")
