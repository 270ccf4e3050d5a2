"""Opening, following and saving lesson files, and losing nothing."""

import errno
import json
from pathlib import Path

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QMessageBox

import tdviz
from tdviz.algorithms.parameters import GAMMA
from tdviz.cli import main
from tdviz.gui.application import enable_recovery
from tdviz.lessons.document.serialization import serialize_state
from tdviz.lessons.loader import read_built_in_text
from tests.support.driver import LEFT_BUTTON, NO_MODIFIER, process_events
from tests.support.lessons import save_lesson

HAND_WRITTEN = """\
# For week 3
Title = "Mine"  # keep it short

[Chain]
terminal = ["C"]

[[Chain.transitions]]  # the first leg
from = "A"
to = "B"
Reward = 1  # was 2

[[Chain.transitions]]
from = "B"
to = "C"
reward = "1/3"  # a third
"""


@pytest.fixture
def lesson_path(tmp_path):
    (path := tmp_path / "my lesson é.toml").write_text(HAND_WRITTEN)
    return path


def test_a_saved_moment_gives_the_same_numbers_everywhere(open_driver, tmp_path, capsys):
    driver = open_driver("random-walk")
    driver.press_keys("N", "E", "]", "E", "M", "T")
    driver.click_widget("chain.view", position=driver.get_node_center("D"))
    driver.select_chart("chain", "table")
    driver.press_keys("Ctrl+B")
    driver["dialog.caption"].setText("Look at D")
    driver.accept_form()
    driver.press_keys("Ctrl+S")
    driver.select_file(path := tmp_path / "moment.toml")
    assert "format = 3" in path.read_text()
    again = open_driver(path)
    assert again.read_description("chain.view") == driver.read_description("chain.view")
    assert again["chain.table"].isVisible() and again.model.view.hidden_parts == {"truth"}
    assert main(["run", str(path), "--format", "json", "--summary"]) == 0
    assert json.loads(capsys.readouterr().out)["learners"][0][
        "values"
    ] == driver.model.simulation.get_named_estimates(0)
    again.press_keys("R", "Home")
    assert again["notes"].accessibleName().endswith("Look at D")
    assert again["chain.timeline"].value() == driver["chain.timeline"].value()


def test_a_file_saved_in_format_1_still_opens_whole(open_driver):
    driver = open_driver(Path(__file__).parents[2] / "support" / "format-1.toml")
    assert driver.read_description("chain.view") == "TD(0): W 1.5, X 4, Y 1"
    assert (
        driver.read_description("bandit.view")
        == "constant α: A 0.606, B 0.711; sample average: A 0.688, B 0.631"
    )
    assert (driver["chain.timeline"]._markers, driver["bandit.seed"].text()) == ([3, 6], "seed 7")
    assert [each.name for each in driver.documents.state.stops] == ["Here"]


def test_saving_keeps_comments_and_spelling(open_driver, lesson_path):
    driver = open_driver(lesson_path)
    driver.press_keys("Right", "]", "Ctrl+E")
    driver.type_text("chain.edit.name", "Home")
    driver.click_widget("chain.edit.add")
    driver.press_keys("Ctrl+S")
    text = lesson_path.read_text()
    for kept in (
        "# For week 3",
        "# keep it short",
        "# the first leg",
        "Reward = 1  # was 2",
        '"1/3"  # a third',
    ):
        assert kept in text
    assert tdviz.load(lesson_path).get_config("chain").environment.names == ("Home", "A", "B", "C")


def test_a_full_disk_leaves_the_old_file_whole(open_driver, lesson_path, monkeypatch):
    def raise_disk_full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    driver = open_driver(lesson_path)
    monkeypatch.setattr("os.fsync", raise_disk_full)
    driver.press_keys("Right", "Ctrl+S")
    assert "No space left" in driver.message
    assert lesson_path.read_text() == HAND_WRITTEN and not list(lesson_path.parent.glob(".tdviz*"))


def test_the_window_follows_its_file_and_survives_a_broken_edit(open_driver, lesson_path, qtbot):
    driver = open_driver(lesson_path)
    driver.press_keys("Right")
    lesson_path.write_text(HAND_WRITTEN.replace("Reward = 1", "Rewrd = 4"))
    qtbot.waitUntil(lambda: "did you mean 'reward'" in driver.message)
    assert driver.read_description("chain.view") == "TD(0): A 0.5, B 0"
    (scratch := lesson_path.with_suffix(".new")).write_text(
        HAND_WRITTEN.replace("Reward = 1", "Reward = 4")
    )
    scratch.replace(lesson_path)
    qtbot.waitUntil(lambda: driver.read_description("chain.view") == "TD(0): A 2, B 0")
    assert not driver.message


def test_a_file_opens_by_drop_by_dialog_and_from_the_recent_ones(
    open_driver, lesson_path, tmp_path
):
    driver = open_driver()
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(lesson_path))])
    driver.window.dropEvent(
        QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, LEFT_BUTTON, NO_MODIFIER)
    )
    assert driver["lesson"].text() == "Mine"
    (newer := tmp_path / "newer.toml").write_text("format = 4\n" + read_built_in_text("ads"))
    driver.press_keys("Ctrl+O")
    driver.select_file(newer)
    assert "format 4 is from a newer tdviz" in driver.message and driver["lesson"].text() == "Mine"
    later = open_driver()
    later.select_menu_item("lesson", lesson_path.name)
    assert later["lesson"].text() == "Mine"


@pytest.mark.parametrize(
    ("answer", "closes", "saves"), [("Cancel", 0, 0), ("Discard", 1, 0), ("Save", 1, 1)]
)
def test_closing_with_unsaved_edits_asks_first(open_driver, lesson_path, answer, closes, saves):
    driver = open_driver(lesson_path)
    driver.press_keys("Ctrl+E")
    driver.type_text("chain.edit.name", "Home")
    driver.open_lesson("ads")
    assert not driver.window.close()
    driver["dialog.unsaved"].button(QMessageBox.StandardButton[answer]).click()
    process_events()
    assert (driver.window.isHidden(), "Home" in lesson_path.read_text()) == (closes, saves)


def test_after_a_crash_the_last_state_is_offered_back(open_driver, lesson_path):
    crashed = open_driver(lesson_path)
    store = enable_recovery(crashed.window)
    crashed.press_keys("Right", "Ctrl+E")
    crashed.type_text("chain.edit.name", "Home")
    store.write_snapshot()
    crashed.window.background.wait_for_jobs()
    other = open_driver()
    enable_recovery(other.window)
    assert not other.message  # its owner is still running
    store._lock.unlock()
    driver = open_driver()
    enable_recovery(driver.window)
    process_events()
    driver.click_widget("message.restore")
    assert (
        driver.read_description("chain.view") == "TD(0): Home 0.5, B 0"
        and "•" in driver.window.windowTitle()
    )


def test_a_corrupt_settings_file_gives_the_defaults_and_a_theme_is_remembered(
    open_driver, config_directory
):
    config_directory.mkdir()
    (config_directory / "settings.ini").write_bytes(b"[\xff\x00\ntheme=a,b\nrecent=@Variant(\\0")
    driver = open_driver()
    driver.press_keys("D")
    assert open_driver().window.theme.colors is driver.window.theme.colors


def test_an_unexpected_error_is_shown_and_the_run_is_kept(open_driver, capsys):
    driver = open_driver()
    driver.press_keys("Right")
    driver.window.report_exception(ValueError("<b>oops"))
    box = driver["dialog.error"]
    assert "<b>oops" in box.text() and "ValueError" in box.detailedText()
    box.close()
    driver.press_keys("Right")
    assert driver.read_description("chain.view") == "TD(0): W 0.5, X 0.5, Y 0"


def test_cancel_takes_back_an_earlier_discard(open_driver, lesson_path):
    driver = open_driver(lesson_path)
    for lesson in (lesson_path, "three-state"):
        driver.open_lesson(lesson)
        driver.press_keys("Ctrl+E")
        driver.type_text("chain.edit.name", "Home")
    driver.window.close()
    for answer in ("Discard", "Cancel"):
        driver["dialog.unsaved"].button(QMessageBox.StandardButton[answer]).click()
        process_events()
    assert driver.window.isVisible()
    assert [each.is_modified for each in driver.documents.documents] == [True, True]


def test_adding_a_batch_learner_after_a_change_of_gamma_still_saves(open_driver, tmp_path):
    save_lesson(tdviz.load("random-walk"), path := tmp_path / "walk.toml")
    driver = open_driver(path)
    driver.controller.jump_to_step(20)
    driver.controller.set_parameter(GAMMA, 0.5)
    driver.controller.add_learner({"method": "batch-mc"})
    assert "γ = 0.5 now holds for the whole run" in driver.message
    driver.press_keys("Ctrl+S")
    driver.wait_for_jobs()
    assert [each.gamma for each in tdviz.load(path).get_config().learners] == [0.5] * 8


@pytest.mark.parametrize("name", ["four-state", "doctor", "slippery-grid", "deadly-triad"])
def test_every_page_and_curve_on_offer_can_be_saved(open_driver, name):
    driver = open_driver(name)
    panel = driver.window.panels.active_panel
    for key in panel.spec.pages:
        driver.model.view_state.select_main(key)
        for curve in getattr(panel.slots["picture"].page, "view_names", [""]):
            driver.model.view_state.select_chart_view(curve)
            state = driver.documents.capture_state()
            reopened = state.lesson.replace_data(serialize_state(state, None))
            assert reopened.panel_states[driver.model.name].view == driver.model.view
