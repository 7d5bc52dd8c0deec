"""`amlcourse present` on an instructor's own notebook."""

from urllib.error import HTTPError
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from amlcourse.publish.browser import open_deck, slide_page
from amlcourse.publish.proof import presenting
from tests.browser import http, record_outside_requests
from tests.publish.notebooks import code, save, talk, text


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    path = talk(tmp_path_factory.mktemp("Meine Vorträge") / "my talk.ipynb")
    saved = path.read_bytes()
    with presenting(path) as address:
        yield address
    assert path.read_bytes() == saved
    assert list(path.parent.iterdir()) == [path]


@pytest.fixture
def page(browser, url):
    with slide_page(browser) as page:
        outside = record_outside_requests(page)
        open_deck(page, url)
        yield page
        assert outside == []


def slide(page):
    return page.locator("section.present")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_only_the_holder_of_the_token_gets_in(url):
    address = urlsplit(url)
    assert address.hostname == "127.0.0.1"
    with pytest.raises(HTTPError, match="403"):
        http.open(f"http://{address.netloc}/api/kernels")
    with http.open(f"http://{address.netloc}{address.path}?token=wrong") as response:
        assert urlsplit(response.url).path == "/login"


def test_the_clicker_goes_through_slides_and_answers(page):
    assert "token" not in page.url
    expect(slide(page).locator(".content mjx-container svg")).to_be_visible()
    press(page, "PageDown")
    expect(slide(page).locator(".code")).to_have_text("print('<b>taught</b>', 6 * 7)")
    expect(slide(page).locator(".printed")).to_have_text(["<b>taught</b> 42", "drawn"])
    expect(slide(page).locator("footer")).to_contain_text("2 / 5")
    assert "class Probe" not in page.locator(".slides").text_content()

    opened = slide(page).locator("details[open]")
    press(page, "PageDown", "PageDown")
    expect(opened).to_have_count(0)
    for key, reply in [("PageDown", "First"), ("ArrowRight", "Second"), ("PageUp", "First")]:
        press(page, key)
        expect(opened).to_contain_text(reply)
    press(page, "Space", "Space", "Space")
    expect(opened).to_contain_text("Well seen")
    press(page, "o")
    expect(page.locator(".reveal.overview")).to_have_count(1)


@pytest.mark.parametrize("key", ["f", "F5"])
def test_a_key_goes_to_full_screen(page, key):
    press(page, key)
    page.wait_for_function("document.fullscreenElement !== null")


def test_keys_go_to_a_slide_and_black_the_screen(page):
    press(page, "g", "4", "Enter")
    expect(slide(page).locator("footer")).to_contain_text("4 / 5")
    for key in ("b", "."):
        press(page, key)
        expect(page.locator(".pause-overlay")).to_be_visible()
        press(page, key)
        expect(page.locator(".pause-overlay")).to_be_hidden()


def test_widgets_are_live_keep_their_keys_and_outlast_a_reload(page):
    page.set_viewport_size({"width": 1920, "height": 1080})
    press(page, "PageDown", "PageDown")
    canvas, caption = slide(page).locator("canvas"), page.locator(".aml-canvas .aml-caption")
    expect(page.locator("[data-waiting]")).to_have_count(0)
    expect(slide(page).locator(".still")).to_be_hidden()
    box = canvas.bounding_box()
    sharp = "([canvas, shown]) => canvas.width > 0.99 * shown"
    page.wait_for_function(sharp, arg=[canvas.element_handle(), box["width"]])
    canvas.drag_to(canvas, target_position={"x": 0.8 * box["width"], "y": 0.3 * box["height"]})
    expect(caption).to_have_text("step 0 at 8 7")
    press(page, "ArrowLeft", "Space", "n", "o")
    slide(page).locator(".noUi-handle").focus()
    press(page, "ArrowRight", "ArrowRight")
    expect(caption).to_contain_text("step 2")
    slide(page).locator(".widget-play button").first.click()
    expect(caption).to_contain_text("step 5")
    expect(slide(page).locator("footer")).to_contain_text("3 / 5")

    press(page, "PageDown")
    expect(slide(page).locator("footer")).to_contain_text("4 / 5")
    press(page, "ArrowLeft")
    page.wait_for_url("**/slides#/2")
    page.reload()
    expect(caption).to_contain_text("step 5 at 8 7")
    expect(canvas).to_be_visible()


def test_the_speaker_sees_notes_and_previews_from_the_same_run(page, url):
    with page.expect_popup() as opening:
        press(page, "s")
    speaker = opening.value
    notes = speaker.locator(".speaker-controls-notes .value")
    expect(notes).to_have_text("Say that matters.")
    expect(notes.locator("svg")).to_be_visible()
    expect(speaker.frame_locator("#upcoming-slide iframe").locator(".present h2")).to_have_text(
        "Code"
    )
    assert len(page.request.get(url.replace("/slides", "/api/kernels")).json()) == 1


def test_a_reload_shows_what_was_saved_since(browser, tmp_path):
    (tmp_path / "beside.txt").write_text("from a file")
    path = save(tmp_path / "talk.ipynb", text("# Talk"), code("1 / 0"), code("print('after')"))
    with presenting(path) as url, slide_page(browser) as page:
        open_deck(page, url)
        expect(page.locator(".printed")).to_contain_text(["ZeroDivisionError", "after"])
        save(path, code("import ipywidgets\nipywidgets.Label(open('beside.txt').read())"))
        page.reload()
        expect(page.locator(".widget-label")).to_have_text("from a file")
        expect(page.locator(".still")).to_be_hidden()
        path.write_text("{")
        page.reload()
        expect(page.locator("body")).to_contain_text("Cannot read")


def test_a_reload_runs_the_lecture_again_after_its_kernel_has_crashed(browser, tmp_path):
    source = "import os, ipywidgets\nbutton = ipywidgets.Button(description=str(os.getpid()))"
    path = save(
        tmp_path / "talk.ipynb", code(f"{source}\nbutton.on_click(lambda _: os._exit(1))\nbutton")
    )
    with presenting(path) as url, slide_page(browser) as page:
        with page.expect_websocket() as connecting:
            open_deck(page, url)
        button = page.locator(".jupyter-button")
        first = button.inner_text()
        with connecting.value.expect_event("framereceived", lambda sent: "restarting" in str(sent)):
            button.click()
        page.reload()
        expect(button).not_to_have_text(first)
