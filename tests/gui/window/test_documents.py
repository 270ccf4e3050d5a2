"""No command, save, reload or close loses work without the user's choice."""

import threading

import pytest
from PySide6.QtWidgets import QMessageBox

import tdviz
from tests.support.driver import process_events

LESSON = """# first comment
[chain]
terminal = "C"
transitions = [{ from = "A", to = "B", reward = 1 }, { from = "B", to = "C" }]
learners = [{ method = "td", alpha = 0.5 }, { method = "mc" }]
"""
THEIR_LESSON = LESSON.replace("reward = 1", "reward = 4")


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / "mine.toml").write_text(LESSON)
    return path


def rename_first_state(driver):
    driver.press_keys("Ctrl+E")
    driver.type_text("chain.edit.name", "Home")
    driver.click_widget("chain.edit.done")


def test_a_setting_at_step_0_is_saved_in_its_own_key(open_driver, path):
    driver = open_driver(path)
    driver.type_text("chain.alpha_value", "0.2")
    driver.press_keys("Ctrl+S")
    assert "events" not in path.read_text()
    path.write_text(path.read_text().replace("alpha = 0.2", "alpha = 0.75"))
    assert tdviz.run(tdviz.load(path), steps=1).learners[0].values["A"] == 0.75


@pytest.mark.parametrize("command", ["]", "N", "steer"])
def test_settings_seed_and_steering_count_as_unsaved(open_driver, path, command):
    driver = open_driver(path)
    driver.press_keys("Right", "M", "M", "M", "T")
    assert "•" not in driver.window.windowTitle()
    if command == "steer":
        driver.click_widget("chain.view", position=driver.get_node_center("C"))
    else:
        driver.press_keys(command)
    assert not driver.window.close()
    driver["dialog.unsaved"].button(QMessageBox.StandardButton.Cancel).click()
    driver.press_keys("Ctrl+Z")
    assert "•" not in driver.window.windowTitle()
    assert driver["chain.timeline"].value() == 1


def test_a_built_in_lesson_asks_only_after_an_edit(open_driver):
    driver = open_driver("four-state")
    driver.press_keys("]", "N")
    assert not driver.documents.document.is_modified
    rename_first_state(driver)
    assert driver.documents.document.is_modified


def test_a_drag_is_one_command(open_driver, path):
    driver = open_driver(path)
    driver.drag_slider("chain.alpha", 60, 70, 80)
    driver.press_keys("Ctrl+Z")
    assert driver["chain.alpha_value"].value() == 0.5


def test_a_comment_saved_elsewhere_keeps_the_settings(open_driver, path, qtbot):
    driver = open_driver(path)
    driver.press_keys("]", "Right")
    path.write_text(LESSON + "# second comment\n")
    qtbot.waitUntil(lambda: "second" in driver.documents.document.file.text)
    assert (driver.read_description("chain.view"), driver.message) == ("TD(0): A 0.55, B 0", "")
    driver.press_keys("Ctrl+S")
    assert "# second comment" in path.read_text() and "alpha = 0.55" in path.read_text()


@pytest.fixture
def conflicted_driver(open_driver, path, qtbot):
    driver = open_driver(path)
    rename_first_state(driver)
    path.write_text(THEIR_LESSON)
    qtbot.waitUntil(lambda: "Nothing is overwritten yet" in driver.message)
    process_events()
    return driver


def test_an_unanswered_conflict_blocks_saving_and_closing(conflicted_driver, path):
    driver = conflicted_driver
    driver.press_keys("Esc", "Ctrl+S")
    assert path.read_text() == THEIR_LESSON and "Nothing is overwritten" in driver.message
    assert not driver.window.close()
    driver["dialog.unsaved"].button(QMessageBox.StandardButton.Save).click()
    process_events()
    assert driver.window.isVisible() and path.read_text() == THEIR_LESSON


def test_keep_mine(conflicted_driver, path):
    conflicted_driver.click_widget("message.keep mine")
    conflicted_driver.press_keys("Ctrl+S")
    assert tdviz.run(tdviz.load(path)).true_values == {"Home": 1, "B": 0}


def test_take_the_files_then_undo_and_save_asks_again(conflicted_driver, path):
    driver = conflicted_driver
    driver.click_widget("message.take the file's")
    assert driver.model.true_values[0] == 4
    driver.press_keys("Ctrl+Z", "Ctrl+S")
    assert "Home" in driver.read_description("chain.view")
    assert path.read_text() == THEIR_LESSON and "Nothing is overwritten" in driver.message


def test_save_mine_as_a_copy(conflicted_driver, path):
    conflicted_driver.click_widget("message.save mine as a copy")
    conflicted_driver.select_file(copy_path := path.with_name("copy.toml"))
    assert path.read_text() == THEIR_LESSON and "Home" in copy_path.read_text()


def test_an_invalid_file_is_not_overwritten_unasked(open_driver, path):
    driver = open_driver(path)
    rename_first_state(driver)
    driver.open_lesson("ads")
    path.write_text(LESSON + "half a li")
    driver.open_lesson(path.parent / ".." / path.parent.name / path.name)
    driver.press_keys("Ctrl+S")
    assert path.read_text().endswith("half a li")
    driver.click_widget("message.keep mine")
    assert "Home" in path.read_text()


def test_reopening_notices_a_change_on_disk(open_driver, path):
    driver = open_driver(path)
    driver.press_keys("M")
    driver.open_lesson("ads")
    path.write_text(LESSON.replace(', { method = "mc" }', ""))
    driver.open_lesson(path)
    assert driver.model.learner_names == ("TD(0)",)


def test_show_me_returns_to_the_users_lesson(open_driver, path):
    driver = open_driver(path)
    driver.press_keys("]", "Right")
    driver.select_menu_item("practice", "Flashcards")
    driver.press_keys("Space")
    for name in ("cards.show_me", "message.return", "cards.close"):
        driver.click_widget(name)
    assert driver.read_description("chain.view") == "TD(0): A 0.55, B 0"


def test_a_long_save_shows_its_activity_and_can_be_cancelled(open_driver, path, monkeypatch):
    driver = open_driver(path)
    may_continue = threading.Event()
    monkeypatch.setattr("tdviz.gui.workers.background.INLINE_TIMEOUT", 0)
    driver.window.background.submit_job("", lambda _: may_continue.wait())
    driver.press_keys("]", "Ctrl+S")
    assert driver["activity"].accessibleName() == "Saving mine.toml…"
    driver.click_widget("activity.cancel")
    may_continue.set()
    driver.window.background.wait_for_jobs()
    assert path.read_text() == LESSON and driver.documents.document.is_modified


def test_a_large_lesson_is_saved_over_a_conflict_marker(open_driver, path, qtbot):
    path.write_text(text := LESSON + "# a long comment\n" * 8000)
    driver = open_driver(path)
    driver.press_keys("N")
    path.write_text("<<<<<<< HEAD\n" + text)
    qtbot.waitUntil(lambda: "last good version" in driver.message)
    driver.press_keys("Ctrl+S")
    driver.click_widget("message.keep mine")
    assert tdviz.load(path).get_config().seed == driver.model.timeline.config.seed != 0
    assert path.read_text().count("# a long comment") == 8000
