"""A stop shows what it showed when it was made, and the editor changes stops undoably."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import tdviz
from tdviz.lessons.loader import read_built_in_text
from tests.support.driver import LEFT_BUTTON, NO_MODIFIER, process_events, to_pixel
from tests.support.painting import Recording
from tests.support.tours import PREPARED_RESULT, PREPARED_TOUR, describe_panel


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / "tour.toml").write_text(PREPARED_TOUR)
    return path


def list_stop_names(driver):
    stops = driver["tour.stops"]
    return [stops.item(row).text() for row in range(stops.count())]


def add_bookmark(driver):
    driver.press_keys("Ctrl+B")
    driver.accept_form()


def type_into_focused_field(text):
    QTest.keyClicks(QApplication.focusWidget(), text)
    QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Return)
    process_events()


@pytest.mark.parametrize("key", ["]", "R", "N"])
def test_a_what_if_leaves_the_prepared_events(open_driver, path, key):
    driver = open_driver(path)
    driver.press_keys(key, "Ctrl+S")
    assert "✱ changed" in driver["notes"].title
    driver.press_keys("PgDown")
    assert driver.read_description("chain.view") == PREPARED_RESULT
    reopened = open_driver(path)
    reopened.press_keys("PgDown")
    assert reopened.read_description("chain.view") == PREPARED_RESULT


def test_alpha_0_at_one_stop_leaves_the_later_stops(open_driver):
    driver = open_driver("tour", present=True)
    driver.press_keys(*["PgDown"] * 8, *["["] * 15)
    assert driver.model.selected_learner.alpha == 0
    driver.press_keys("PgDown", "PgDown", "PgDown")
    assert driver.model.simulation.get_estimates(0)[:3] == pytest.approx([3, 2, 1], abs=0.001)


def test_one_key_restores_a_stop_and_undo_brings_the_changes_back(open_driver, path):
    driver = open_driver(path)
    driver.press_keys("PgDown")
    prepared = describe_panel(driver)
    driver.press_keys("N", "E")
    changed = describe_panel(driver)
    driver.press_keys("Backspace")
    assert describe_panel(driver) == prepared and "✱" not in driver["notes"].title
    driver.press_keys("Ctrl+Z")
    assert describe_panel(driver) == changed


def test_two_stops_keep_their_own_alpha_and_maximized_part(open_driver, tmp_path):
    driver = open_driver("four-state")
    driver.press_keys("E", "Z")
    add_bookmark(driver)
    first = describe_panel(driver)
    driver.press_keys("Z")
    driver.open_settings("chain")
    driver.click_widget("chain.scope.run")
    driver.type_text("chain.alpha_value", "0.1")
    add_bookmark(driver)
    second = describe_panel(driver)
    driver.press_keys("Ctrl+S")
    driver.select_file(path := tmp_path / "saved.toml")
    for each in (driver, open_driver(path)):
        each.press_keys("Home")
        assert describe_panel(each) == first and not each["chain.card"].isVisible()
        each.press_keys("PgDown")
        assert describe_panel(each) == second
        assert each.read_description("chain.view") == "TD(0): W 0.1, X 0.1, Y 0.1"


def test_undo_takes_back_one_command_at_a_time(open_driver):
    driver = open_driver("random-walk")
    add_bookmark(driver)
    for state in ("D", "E"):
        driver.click_widget("chain.view", position=driver.get_node_center(state))
    driver.press_keys("Ctrl+Z")
    assert (len(driver.documents.state.stops), len(driver.model.timeline.config.events)) == (1, 1)
    driver.press_keys("Ctrl+Z", "Ctrl+Z", *["Ctrl+Y"] * 3)
    assert (len(driver.documents.state.stops), len(driver.model.timeline.config.events)) == (1, 2)


def test_a_later_stop_of_the_same_run_is_animated(open_driver, path):
    driver = open_driver(path)
    driver.press_keys("PgDown")
    assert "6" in (texts := Recording(driver["chain.view"]).texts) and "3" not in texts
    driver.advance_time(3, 3)
    assert "3" in Recording(driver["chain.view"]).texts


def test_presenting_starts_at_the_first_stop_without_a_key(open_driver, path):
    path.write_text(PREPARED_TOUR.replace("tour = true\n", ""))
    assert open_driver(path).documents.state.tour is None
    assert open_driver(path, present=True)["notes"].title == "1 of 2 · Start"


def test_a_missing_lesson_is_reported_on_opening_and_survives_a_save(open_driver, path):
    path.write_text(PREPARED_TOUR + '[[bookmarks]]\nname = "Gone"\nlesson = "gone.toml"\n')
    driver = open_driver(path)
    assert "Stop 3, “Gone”" in driver.message and "no such file" in driver.message
    driver.press_keys("Ctrl+S")
    assert tdviz.load(path).root.bookmarks[2].lesson == "gone.toml"


def test_each_edit_of_the_tour_is_undoable(open_driver, path):
    driver = open_driver(path)
    driver.press_keys("Ctrl+T", "Right")
    driver.click_widget("tour.add")
    type_into_focused_field("One")
    assert list_stop_names(driver) == ["Start", "One", "A wrong guess spreads"]
    driver.click_widget("tour.duplicate")
    driver.click_widget("tour.rename")
    type_into_focused_field("Two")
    QTest.keyClicks(driver["tour.caption"], "a<b")
    assert driver["notes"].accessibleName() == "3 of 4 · Two: a<b"
    driver.click_widget("chain.step")
    driver.click_widget("tour.update")
    stops = driver["tour.stops"]
    rows = [stops.visualItemRect(stops.item(row)).center() for row in (2, 1, 0)]
    driver.drag_mouse("tour.stops", *(complex(*point.toTuple()) for point in rows))
    assert list_stop_names(driver) == ["Two", "Start", "One", "A wrong guess spreads"]
    assert driver["chain.timeline"].value() == 2
    driver.click_widget("tour.delete")
    assert list_stop_names(driver) == ["Start", "One", "A wrong guess spreads"]
    driver.window.setFocus()
    driver.press_keys("Ctrl+Z", "Ctrl+Z")
    assert list_stop_names(driver) == ["Start", "One", "Two", "A wrong guess spreads"]
    driver.press_keys(*["Ctrl+Z"] * 6)
    assert list_stop_names(driver) == ["Start", "A wrong guess spreads"]
    assert not driver.documents.document.is_modified


def test_each_stop_gets_its_own_thumbnail(open_driver, path, qtbot):
    driver = open_driver(path)
    driver.press_keys("Ctrl+T")
    qtbot.waitUntil(lambda: not driver["tour"].thumbnails.is_busy)
    first, second = (driver["tour.stops"].item(row).icon().pixmap(112, 63) for row in (0, 1))
    assert first.toImage() != second.toImage()


def test_a_stop_of_another_lesson_is_saved_with_a_relative_path(open_driver, path):
    (other_path := path.with_name("arms.toml")).write_text(read_built_in_text("ads"))
    driver = open_driver(path)
    driver.press_keys("Ctrl+T")
    driver.select_menu_item("tour.lesson", "A file")
    driver.select_file(other_path)
    driver.press_keys("E", "]")
    driver.click_widget("tour.update")
    expected = describe_panel(driver)
    driver.press_keys("Ctrl+S")
    assert 'lesson = "arms.toml"' in path.read_text()
    reopened = open_driver(path, present=True)
    reopened.press_keys("PgDown")
    assert describe_panel(reopened) == expected and expected[0] == "bandit"
    reopened.press_keys("N", "PgDown")
    assert reopened.read_description("chain.view") == PREPARED_RESULT


def test_the_editor_selects_a_stop_that_was_added_by_its_key(open_driver):
    driver = open_driver("four-state")
    driver.press_keys("Ctrl+T")
    for caption in ("first", "second"):
        driver.window.named_actions["bookmark"].trigger()
        driver.accept_form()
        QTest.keyClicks(driver["tour.caption"], caption)
    assert [stop.caption for stop in driver.documents.state.stops] == ["first", "second"]


def edit_reward_in_place(driver):
    routes = driver["chain.view"].chain_geometry.routes
    names = driver.model.environment.names
    route = next(each for each in routes if names[each.label.destination] == "Win")
    QTest.mouseDClick(
        driver["chain.view"], LEFT_BUTTON, NO_MODIFIER, to_pixel(route.label_position)
    )
    driver.type_text("in_place", "5")


def rename_state_in_editor(driver):
    driver.press_keys("Ctrl+E")
    driver.type_text("chain.edit.name", "Home")
    driver.click_widget("chain.edit.done")


def set_gamma_in_form(driver):
    driver.press_keys("Ctrl+Shift+E")
    driver.type_text("problem.gamma", "0.5")
    driver.click_widget("problem.apply")


@pytest.mark.parametrize("edit", [edit_reward_in_place, rename_state_in_editor, set_gamma_in_form])
def test_an_edit_of_the_problem_is_temporary(open_driver, path, edit):
    driver = open_driver(path)
    driver.press_keys("PgDown")
    driver.finish_animation()
    prepared = describe_panel(driver), Recording(driver["chain.view"]).texts
    driver.press_keys("N", "Right")
    driver.finish_animation()
    seed = driver.model.timeline.config.seed
    edit(driver)
    edited_texts = Recording(driver["chain.view"]).texts
    assert edited_texts != prepared[1] and "✱ changed" in driver["notes"].title
    assert (driver.model.timeline.config.seed, driver["chain.timeline"].value()) == (seed, 1)
    assert "•" not in driver.window.windowTitle()
    driver.press_keys("Ctrl+S", "PgUp", "PgDown")
    driver.finish_animation()
    assert (describe_panel(driver), Recording(driver["chain.view"]).texts) == prepared
    reopened = open_driver(path)
    reopened.press_keys("PgDown")
    assert describe_panel(reopened) == prepared[0]
    driver.press_keys("Ctrl+Z")
    assert Recording(driver["chain.view"]).texts == edited_texts


def test_a_stop_refuses_an_edited_problem(open_driver, path):
    driver = open_driver(path)
    edit_reward_in_place(driver)
    add_bookmark(driver)
    assert "leave the tour" in driver.message and len(driver.documents.state.stops) == 2


def test_a_title_typed_during_a_tour_is_saved(open_driver, path):
    driver = open_driver(path)
    driver.press_keys("Ctrl+Shift+E")
    driver.type_text("problem.title", "Week 3")
    driver.click_widget("problem.apply")
    assert "✱" not in driver["notes"].title
    driver.press_keys("Ctrl+S")
    assert tdviz.load(path).title == "Week 3"


def test_an_edit_at_any_stop_keeps_its_run_and_its_view(open_driver):
    driver = open_driver("tour", present=True)
    for _ in driver.documents.state.stops:
        driver.finish_animation()
        prepared = describe_panel(driver)
        driver.controller.edit_requested.emit(lambda table: table.update(caption="Edited"))
        driver.finish_replay()
        assert "✱ changed" in driver["notes"].title and describe_panel(driver) == prepared
        driver.press_keys("PgDown")
