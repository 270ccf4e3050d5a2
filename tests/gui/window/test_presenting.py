"""Presenter mode."""

import pytest
from PySide6.QtCore import QPoint

from tdviz.gui.models.simulation import MOVE_END
from tdviz.gui.theme.palette import LIGHT
from tdviz.lessons.loader import list_built_in_names
from tests.support.driver import process_events, to_pixel
from tests.support.painting import Recording


def test_presenting_hides_the_controls_and_the_keys_keep_working(open_driver):
    driver = open_driver(size=(1024, 768))
    usual_scale = driver.window.theme.scale
    driver.press_keys("F5")
    assert driver.window.isFullScreen()
    assert not driver["export"].isVisible() and not driver["chain.play"].isVisible()
    driver.press_keys("PgDown", "T", "C")
    assert driver["chain.timeline"].value() == 1 and not driver["chain.card"].isVisible()
    assert not [text for text in Recording(driver["chain.view"]).texts if "true" in text]
    driver.press_keys("Esc")
    assert not driver.window.isFullScreen() and driver.read_description("chain.card") == "hidden"
    driver.click_widget("chain.card")
    assert driver.read_description("chain.card").startswith("V(W)")
    driver.press_keys("Ctrl+=")
    assert driver.window.theme.scale > usual_scale


def test_a_clicker_alone_gives_the_tour(open_driver):
    driver = open_driver("tour")
    driver.present_at(1024, 768)
    stops = driver.documents.state.lesson.root.bookmarks
    for number, stop in enumerate(stops, 1):
        panel = driver.model.name
        assert Recording(driver["caption"]).contains_text(f"{stop.name} {stop.caption}")
        assert driver[f"{panel}.timeline"].value() == stop.position
        assert driver[f"{panel}.stop"].text == f"{number} / {len(stops)}"
        driver.finish_animation()
        assert_is_legible(driver)
        driver.press_keys("PgDown")
    driver.press_keys(*["PgUp"] * 4)
    assert "1.375 = 1 + 0.5 [1 + 1 × 0.75 − 1]" in driver.read_description("chain.card")


def assert_is_legible(driver):
    main_view = driver.window.panels.active_panel.slots["picture"]
    is_main_hidden = not main_view.isVisible()
    assert is_main_hidden or main_view.height() >= driver.window.height() / 2
    small = [
        shape.text
        for shape in Recording(driver.window).shapes
        if shape.text and shape.font_size < 16
    ]
    assert not small, driver.documents.document.title


def test_every_lesson_is_legible_when_presented(open_driver):
    driver = open_driver()
    driver.present_at(1024, 768)
    for name in list_built_in_names():
        driver.open_lesson(name)
        driver.press_keys("E", "Right")
        driver.finish_animation()
        assert_is_legible(driver)


def test_controls_appear_on_demand_and_the_content_stays_still(open_driver):
    driver = open_driver("four-state")
    driver.present_at(1024, 768)
    driver.press_keys("E")
    parts = [driver[name] for name in ("chain.view", "chain.card", "chain.alpha")]
    geometries = [part.geometry() for part in parts]
    driver.reveal_controls("chain")
    assert driver["chain.play"].isVisible() and driver["presenter.present"].isVisible()
    assert [part.geometry() for part in parts] == geometries
    card_top = driver["chain.card"].mapTo(driver.window, QPoint()).y()
    assert driver["chain.play"].mapTo(driver.window, QPoint()).y() < card_top - 100
    driver.drag_slider("chain.alpha", 100)
    driver.click_widget("chain.skip")
    assert driver.read_description("chain.view") == "TD(0): W 1.5, X 1.5, Y 1"
    driver.click_widget("chain.learner.1")
    assert driver.read_description("chain.view") == "Monte Carlo: W 3, X 2, Y 1"


def test_each_lesson_keeps_its_position(open_driver):
    driver = open_driver()
    driver.press_keys("E", "]", "E", "M")
    seen = driver.read_description("chain.view")
    driver.select_menu_item("lesson", "Where TD leads", "The cliff")
    assert driver["control.view"].isVisible()
    driver.select_menu_item("lesson", "One rule")
    assert (driver.read_description("chain.view"), driver["chain.timeline"]._markers) == (seen, [3])


def test_hiding_the_truth_hides_the_bias_too(open_driver):
    driver = open_driver("noisy-rewards")
    driver.select_chart("chain", "bias")
    driver.wait_for_experiment()
    driver.press_keys("T")
    assert not driver["chain.chart.bias"].figure.series


@pytest.mark.parametrize("reduced", [False, True])
def test_reduced_motion_fades_in_place_of_travel(open_driver, reduced):
    driver = open_driver("four-state")
    if reduced:
        driver.select_menu_item("menu", "View", "Reduced motion")
    driver.press_keys("Right")
    driver.advance_time(0.9 * MOVE_END / 2, 1)
    halfway = to_pixel((driver.get_node_center("W") + driver.get_node_center("X")) / 2 + 6j)
    color = driver["chain.view"].grab().toImage().pixelColor(halfway).name()
    assert (color == LIGHT.foreground) != reduced


def test_the_toolbar_does_not_cover_the_choices_of_a_message(open_driver):
    driver = open_driver("three-state")
    driver.present_at(1024, 768)
    answers = []
    driver.window.messages.show_question("Which?", [("Keep mine", lambda: answers.append(1))])
    process_events()
    driver.reveal_controls("chain")
    assert driver["presenter.menu"].isVisible()
    driver.click_widget("message.keep mine")
    assert answers == [1]


def test_both_learners_have_a_named_card_on_a_small_projector(open_driver):
    driver = open_driver("four-state")
    driver.present_at(1024, 768)
    driver.controller.select_learner(None)
    driver.controller.jump_to_step(3)
    process_events()
    texts = Recording(driver["chain.card"]).texts
    assert texts.count("←") == 2
    assert [name for name in ("TD(0)", "Monte Carlo") if name not in " ".join(texts)] == []
