"""The given experience beside the diagram."""

from tdviz.gui.painting.canvas import to_complex
from tdviz.gui.theme.palette import LIGHT
from tdviz.lessons.loader import parse_lesson
from tests.support.painting import Recording


def test_every_episode_is_listed_and_a_click_goes_to_a_transition(open_driver):
    driver = open_driver("predictor")
    driver.present_at(1024, 768)
    view = driver["chain.experience"]
    assert set("12345678") <= set(Recording(view).texts)
    driver.click_widget("chain.experience", position=to_complex(view.get_row_rect(3).center()))
    assert driver["chain.timeline"].value() == 4
    recording = Recording(view)
    (highlight,) = recording.find_shapes(fill=LIGHT.get_tint(LIGHT.accent, 0.14))
    row = [each.text for each in recording.shapes if each.text and each.overlaps_shape(highlight)]
    assert row == ["3", "B", "+1", "end"]
    driver.press_keys("X")
    assert not view.isVisible()


def test_a_long_list_follows_the_run(open_driver):
    episodes = "\\n".join(f"A {number}" for number in range(1000, 1400))
    driver = open_driver(parse_lesson(f'[chain]\nepisodes = "{episodes}"', "long"))
    driver.controller.jump_to_step(301)
    assert Recording(driver["chain.experience"]).find_text("+1300").fill == LIGHT.target


def test_a_declared_state_is_drawn_without_transitions(open_driver):
    text = '[chain]\ninitial_value = { A = 1, Z = 7 }\nterminal = ["Out"]\nepisodes = ["A 1"]'
    driver = open_driver(parse_lesson(text, "declared"))
    recording = Recording(driver["chain.view"])
    assert {"Z", "7", "Out"} <= set(recording.texts)
    assert len(recording.find_triangles(LIGHT.edge)) == 1
