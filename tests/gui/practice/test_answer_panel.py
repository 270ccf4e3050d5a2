"""Check my answers, through the window."""

import pytest
from PySide6.QtGui import QGuiApplication

from tdviz.lessons.loader import parse_lesson

LESSON = '[chain]\ngamma = 0.5\nepisodes = ["A 2 B 8", "A 2 B 4"]\nlearners = [{ method = "td" }]'


def test_typed_answers_are_marked(open_driver):
    driver = open_driver(parse_lesson(LESSON, "homework"))
    driver.press_keys("A", "1", "Return", "4", "Return")
    driver.click_widget("answers.check")
    assert driver.read_description("answers.message") == "✓ All 2 values are right."
    driver.press_keys("Esc")
    assert not driver["answers"].isVisible()


def test_pasted_answers_lead_to_the_first_wrong_update(open_driver):
    driver = open_driver(parse_lesson(LESSON, "homework"))
    driver.select_menu_item("practice", "Check my answers")
    QGuiApplication.clipboard().setText("Episode 1: V(A) = 1, V(B) = 4\nEpisode 2: A=3.5, B=4")
    driver.press_keys("Ctrl+V")
    driver.click_widget("answers.check")
    message = driver.read_description("answers.message")
    assert "V(A) should be 2.5" in message and "left out γ" in message
    assert driver["chain.timeline"].value() == 3
    assert "2.5 = 1 + 0.5 [2 + 0.5 × 4 − 1]" in driver.read_description("chain.card")


def paste_and_check(driver, text):
    QGuiApplication.clipboard().setText(text)
    driver.press_keys("Ctrl+V")
    driver.click_widget("answers.check")
    driver.wait_for_jobs()
    return driver.read_description("answers.message")


@pytest.mark.parametrize("other_learners", ["", ', { method = "q-learning" }'])
def test_another_method_that_fits_is_offered(open_driver, other_learners):
    text = f"""[control]
    episodes = ["B, up, 8, end", "A, go, 0, B, down, 2, end"]
    learners = [{{ method = "sarsa" }}{other_learners}]"""
    driver = open_driver(parse_lesson(text, "homework"))
    driver.press_keys("A")
    message = paste_and_check(driver, "Episode 2: Q(A, go) = 2, Q(B, down) = 1")
    assert "right for Q-learning with α = 0.5" in message and "wrong" not in message
    driver.click_widget("answers.switch")
    driver.wait_for_jobs()
    assert driver.model.selected_learner.method == "q-learning"
    assert driver.read_description("answers.message") == "✓ All 2 values are right."
    assert not driver["answers.switch"].isVisible()


def test_answers_after_each_step_and_each_episode_are_both_kept(open_driver):
    driver = open_driver(parse_lesson(LESSON, "homework"))
    driver.press_keys("A")
    paste_and_check(driver, "1 4")
    driver.click_widget("answers.unit.step")
    assert paste_and_check(driver, "1 0\n1 4\n2.5 4") == "✓ All 6 values are right."
    driver.click_widget("answers.unit.episode")
    assert [driver["answers.table"].item(0, column).text() for column in (0, 1)] == ["1", "4"]


def test_answers_stay_with_their_states_when_an_episode_is_added(open_driver):
    driver = open_driver(parse_lesson(LESSON, "homework"))
    driver.press_keys("A")
    paste_and_check(driver, "1 4")
    driver.press_keys("Ctrl+Shift+E")
    driver.enter_problem("A 2 B 8\nA 2 B 4\nC 6", states="C")
    driver.click_widget("problem.apply")
    driver.wait_for_jobs()
    driver.click_widget("answers.check")
    driver.wait_for_jobs()
    assert driver["answers.table"].horizontalHeaderItem(0).text() == "V(C)"
    assert driver.read_description("answers.message") == "✓ All 2 values are right."
