"""The form asks about text with several readings, and shows a model as the table that it was."""

import pytest


def apply_form(driver):
    driver.click_widget("problem.apply")
    driver.wait_for_jobs()
    assert not driver["problem"].isVisible()


@pytest.mark.parametrize(("index", "episode_count"), [(0, 1), (1, 2)])
def test_one_click_selects_a_reading(open_driver, index, episode_count):
    driver = open_driver()
    driver.press_keys("Ctrl+N")
    driver.enter_problem("A, 1,\nB, 2")
    assert "Line 2: does this line continue" in driver.read_description("problem.status")
    driver.click_widget(f"problem.choice.{index}")
    driver.wait_for_jobs()
    apply_form(driver)
    assert len(driver.model.environment.given_episode_ends) == episode_count


def test_an_answer_is_taken_back_by_undo(open_driver):
    driver = open_driver()
    driver.press_keys("Ctrl+N")
    driver.enter_problem("Class 1 Clas 2")
    driver.click_widget("problem.choice.0")
    assert driver["problem.episodes"].toPlainText() == "Class 1 Class 2"
    driver["problem.episodes"].undo()
    assert driver["problem.episodes"].toPlainText() == "Class 1 Clas 2"


def test_a_typed_table_is_shown_again_and_takes_another_row(open_driver):
    driver = open_driver()
    driver.press_keys("Ctrl+N")
    driver.enter_problem("from to p r\nA B 1/3 3\nA end 2/3 0")
    apply_form(driver)
    driver.press_keys("Ctrl+Shift+E")
    text = driver["problem.episodes"].toPlainText()
    assert text == "from, to, probability, reward\nA, B, 1/3, 3\nA, end, 2/3, 0\n\nEpisodes:\n"
    driver.enter_problem(text.replace("\n\n", "\nB, end, 1, 6\n\n") + "A 3 B 6\nA 0,5")
    (selection,) = driver["problem.episodes"].extraSelections()
    assert "Line 8" in driver.read_description("problem.status")
    assert selection.cursor.selectedText() == "0"
    driver.enter_problem(text.replace("\n\n", "\nB, end, 1, 6\n\n") + "A 3 B 6")
    apply_form(driver)
    simulation = driver.model.simulation
    assert simulation.label_values(simulation.true_values) == pytest.approx({"A": 3, "B": 6})
    assert driver.model.environment.given_step_count == 2


def test_no_field_keeps_the_focus_and_its_caret_when_the_form_closes(open_driver):
    driver = open_driver()
    driver.press_keys("Ctrl+N")
    driver.enter_problem("A 1")
    driver["problem.notes"].setFocus()
    driver["problem"].reject()
    assert driver["problem"].focusWidget() is None
