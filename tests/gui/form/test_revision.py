"""The form on an open lesson loses neither its own text nor another program's change."""

import pytest
from PySide6.QtWidgets import QMessageBox

import tdviz
from tests.support.driver import process_events

LESSON = '[chain]\nepisodes = "A 1 B 2"\nlearners = [{ method = "td", alpha = 0.5 }]\n'
THEIR_LESSON = LESSON.replace("B 2", "B 8").replace("0.5", "0.25")


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / "mine.toml").write_text(LESSON)
    return path


@pytest.fixture
def driver(open_driver, path):
    driver = open_driver(path)
    driver.press_keys("Ctrl+Shift+E")
    driver.enter_problem("A 1 B 4")
    return driver


def change_file(driver, path, qtbot, text=THEIR_LESSON):
    path.write_text(text)
    qtbot.waitUntil(lambda: driver.documents.document.file.text == text)


def save_and_run(driver, path):
    driver.press_keys("Ctrl+S")
    return tdviz.run(tdviz.load(path), episodes=1).learners[0].values


@pytest.mark.parametrize("is_reopened", [False, True])
@pytest.mark.parametrize(("choice", "expected"), [("apply mine", 1), ("discard mine", 2)])
def test_a_change_on_disk_is_asked_about(driver, path, qtbot, is_reopened, choice, expected):
    if is_reopened:
        driver.click_widget("problem.close")
    change_file(driver, path, qtbot)
    if is_reopened:
        driver.press_keys("Ctrl+Shift+E")
    driver.click_widget("problem.apply")
    assert not driver.documents.document.is_modified
    driver.click_widget(f"dialog.conflict.{choice}")
    assert not driver["problem"].isVisible()
    assert save_and_run(driver, path) == {"A": 0.25, "B": expected}  # with the file's α


def test_cancelling_the_question_keeps_both_versions(driver, path, qtbot):
    change_file(driver, path, qtbot)
    driver.click_widget("problem.apply")
    driver["dialog.conflict"].close()
    process_events()
    assert driver["problem.episodes"].toPlainText() == "A 1 B 4"
    assert driver["problem"].isVisible() and not driver.documents.document.is_modified


def test_the_form_applies_after_its_panel_is_removed_on_disk(driver, path, qtbot):
    change_file(driver, path, qtbot, '[bandit]\npulls = [["A", 1]]\n')
    driver.click_widget("problem.apply")
    driver.click_widget("dialog.conflict.apply mine")
    assert save_and_run(driver, path) == {"A": 0.5, "B": 2}


@pytest.mark.parametrize("is_form_open", [False, True])
def test_quitting_asks_about_unapplied_text(driver, path, is_form_open):
    if not is_form_open:
        driver.click_widget("problem.close")
        driver.open_lesson("ads")
    assert not driver.window.close()
    driver["dialog.unapplied"].button(QMessageBox.StandardButton.Cancel).click()
    process_events()
    assert not driver.window.close()
    driver.click_widget("dialog.unapplied.show them")
    driver.click_widget("problem.apply")
    assert save_and_run(driver, path) == {"A": 0.5, "B": 2}
    assert driver.window.close()


def test_discarding_unapplied_text_quits(driver, path):
    driver.click_widget("problem.close")
    driver.window.close()
    driver.click_widget("dialog.unapplied.discard")
    assert not driver.window.isVisible() and path.read_text() == LESSON


def test_initial_action_values_are_shown_with_the_state_first(open_driver, path):
    path.write_text(
        """[control]
        episodes = ["Low work 3 High rest 6"]
        initial_value = { Low = { work = 2 }, High = { rest = -1 } }"""
    )
    driver = open_driver(path)
    driver.press_keys("Ctrl+Shift+E")
    assert driver["problem.initial_value"].text() == "Q(Low, work) = 2, Q(High, rest) = -1"
