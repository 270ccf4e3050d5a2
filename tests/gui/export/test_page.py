"""The interactive page, in headless Chromium with real clicks."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import tdviz
from tdviz.cli import main

BROWSER_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")
SPECIAL_LESSON = """
title = "</script><b>{{data}}"
[chain]
episodes = ['"a<b", 1, "</script>", 2, end']
[[bookmarks]]
name = "</script><i>one"
caption = "a<b & <img src=x onerror=alert(1)>"
position = 2
"""


@pytest.fixture(scope="module")
def browser():
    if not (path := next(filter(None, map(shutil.which, BROWSER_NAMES)), None)):
        pytest.skip("the page's tests need Chromium or Chrome on the path")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path) as each:
        yield each


@pytest.fixture
def open_page(qapp, browser, tmp_path):
    """Exports and opens a page, and fails the test on a request or an error of its script."""
    page = browser.new_page()
    path = tmp_path / "page.html"
    requests = []
    errors = []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))

    def export_and_open(*arguments):
        assert main(["export", *map(str, arguments), "-o", str(path)]) == 0
        page.goto(path.as_uri())
        page.wait_for_selector("svg")
        return page

    yield export_and_open
    page.close()
    assert requests == [path.as_uri()] and not errors


def read_drawn_texts(page, slot):
    return page.locator(f"[data-slot={slot}] text").all_text_contents()


def assert_values_are_drawn(page, values):
    zero_mark, *numbers = [text for text in read_drawn_texts(page, "picture") if text[0].isdigit()]
    assert zero_mark == "0"
    assert list(map(float, numbers)) == pytest.approx(list(values.values()), abs=5e-4)


def click_button(page, name, count=1):
    for _ in range(count):
        page.get_by_role("button", name=name, exact=True).click()


def test_steps_methods_and_step_sizes_agree_with_a_run(open_page, tmp_path):
    lesson = tdviz.load("four-state")
    page = open_page("four-state", "--episodes", 3)
    click_button(page, "Step", 8)
    td, monte_carlo = tdviz.run(lesson, steps=8).learners
    assert_values_are_drawn(page, td.values)
    expect(page.locator("[data-slot=card] [role=img]")).to_have_accessible_name(
        "V(X) ← V(X) + α [r + γ V(Y) − V(X)]. 1.375 = 1 + 0.5 [1 + 1 × 0.75 − 1]"
    )
    click_button(page, "α = 1")
    assert_values_are_drawn(page, {"W": 3, "X": 2, "Y": 1})
    click_button(page, "Monte Carlo")
    page.locator("#timeline").fill("3")
    assert_values_are_drawn(page, tdviz.run(lesson, steps=3).learners[1].values)
    for key in ("m", "ArrowLeft"):
        page.keyboard.press(key)
    assert_values_are_drawn(page, tdviz.run(lesson, steps=2).learners[0].values)
    click_button(page, "Play")
    expect(page.locator("#position")).to_have_text("episode 2 · step 4")
    assert monte_carlo.values != td.values


def test_an_update_is_hidden_and_then_revealed(open_page):
    page = open_page("four-state", "--steps", 2)
    click_button(page, "Hide each update")
    click_button(page, "Step")
    assert_values_are_drawn(page, {"W": 0, "X": 0, "Y": 0})
    expect(page.locator("[data-slot=card]")).to_be_hidden()
    assert "W 0.5" not in page.locator("body").inner_text()
    click_button(page, "Reveal")
    assert_values_are_drawn(page, {"W": 0.5, "X": 0, "Y": 0})


def test_users_text_stays_text_and_fits_a_phone(open_page, tmp_path):
    (path := tmp_path / "special.toml").write_text(SPECIAL_LESSON, "utf-8")
    page = open_page(path)
    page.set_viewport_size({"width": 390, "height": 844})
    assert page.title() == "</script><b>{{data}}"
    expect(page.locator("#title")).to_have_text("</script><i>one")
    expect(page.locator("#caption")).to_have_text("a<b & <img src=x onerror=alert(1)>")
    assert {"a<b", "</script>"} <= set(read_drawn_texts(page, "picture"))
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_the_reader_goes_through_the_tour(open_page, tmp_path, capsys):
    page = open_page("tour")
    assert "14 stops" in capsys.readouterr().out
    assert (tmp_path / "page.html").stat().st_size < 3_000_000
    for stop in tdviz.load("tour").root.bookmarks:
        expect(page.locator("#title")).to_have_text(stop.name)
        if stop.name == "A guess from a guess":
            assert_values_are_drawn(page, {"W": 1.5, "X": 1.375, "Y": 0.75})
        page.keyboard.press("PageDown")


def test_the_menu_writes_a_page(open_driver, tmp_path):
    driver = open_driver("three-state")
    driver.select_menu_item("export", "Interactive page")
    driver.select_file(tmp_path / "Week 6.2")
    driver.wait_for_export()
    assert "The page has 1 stop" in driver.message
    assert (tmp_path / "Week 6.2.html").read_text("utf-8").startswith("<!doctype html>")


def test_the_chart_of_errors_is_titled_for_the_method(open_page):
    page = open_page("three-state", "--episodes", 1)
    caption = page.locator("[data-slot=tabs] figcaption")
    expect(caption).to_have_text("TD error δ")
    click_button(page, "Monte Carlo")
    expect(caption).to_have_text("Target − old")
