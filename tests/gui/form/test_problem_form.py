"""Typing a problem into the window."""

import tomllib

import pytest
from PySide6.QtCore import QPoint, QRect

import tdviz
from tdviz.gui.practice.answer_panel import AnswerPanel
from tdviz.gui.window.preferences import Preferences
from tdviz.lessons.loader import list_built_in_names, parse_lesson
from tests.support.driver import get_channels, process_events
from tests.support.painting import Recording
from tests.support.printed_problems import PRINTED_PROBLEMS

METHOD_LABELS = {"batch-mc": "Batch Monte Carlo", "batch-td": "Batch TD"}


def read_final_values(driver):
    driver.model.timeline.seek_step(driver.model.environment.given_step_count)
    names = driver.model.learner_names
    return {name: driver.model.simulation.get_named_estimates(i) for i, name in enumerate(names)}


@pytest.mark.parametrize("name", PRINTED_PROBLEMS)
def test_a_printed_problem_is_typed_in(open_driver, name):
    text, expected = PRINTED_PROBLEMS[name]
    table = tomllib.loads(text)["chain"]
    episodes = table["episodes"]
    driver = open_driver()
    driver.press_keys("Ctrl+N")
    driver.enter_problem(
        episodes if isinstance(episodes, str) else "\n".join(episodes),
        gamma=table.get("gamma", 1),
        initial_value=table.get("initial_value", ""),
    )
    if "terminal" in table:
        assert "Did the episode end there?" in driver.read_description("problem.status")
        driver.click_widget("problem.ended")
    if "learners" in table:
        driver.select_methods(*(METHOD_LABELS[each["method"]] for each in table["learners"]))
    else:
        driver.click_widget("problem.method.1.average")
    driver.click_widget("problem.apply")
    driver.wait_for_jobs()
    names = [each.name for each in tdviz.run(parse_lesson(text, name)).learners]
    assert read_final_values(driver) == dict(zip(names, expected, strict=True))


def test_pulls_are_typed_in(open_driver):
    driver = open_driver()
    driver.select_menu_item("lesson", "New problem")
    driver.click_widget("problem.kind.bandit")
    driver.enter_problem("Tea 2, Jam 3, Jam -3, Jam 6, Pie 1", alpha=0.25, initial_value="Tea = 1")
    assert driver.read_description("problem.status") == "✓ 5 pulls of 3 arms."
    driver.click_widget("problem.apply")
    driver.wait_for_jobs()
    assert read_final_values(driver) == {
        "constant α": {"Tea": 1.25, "Jam": 1.359375, "Pie": 0.25},
        "sample average": {"Tea": 2, "Jam": 2, "Pie": 1},
    }


def test_alpha_applies_to_every_method_and_the_problem_saves(open_driver, tmp_path):
    driver = open_driver()
    driver.press_keys("Ctrl+N")
    driver.enter_problem("A 1 B 4\nB 2", alpha=0.25, gamma=0.5, title="a<b")
    assert Recording(driver["problem.transitions"]).texts[4:8] == ["1", "A", "+1", "B"]
    assert Recording(driver["problem.diagram"]).contains_text("+2 or +4")
    driver.click_widget("problem.apply")
    driver.wait_for_jobs()
    driver.press_keys("E", "M")
    assert driver.read_description("chain.view") == "Monte Carlo: A 0.75, B 1"
    assert driver.window.windowTitle().startswith("a<b •")
    driver.press_keys("Ctrl+S")
    driver.select_file(tmp_path / "mine.toml")
    saved = tdviz.run(tdviz.load(tmp_path / "mine.toml"), episodes=1)
    assert saved.learners[1].values == {"A": 0.75, "B": 1}


def test_an_error_is_marked_and_the_text_is_kept(open_driver):
    driver = open_driver()
    driver.press_keys("Ctrl+N")
    driver.enter_problem("😀 1 B 0\nB 0,5")
    (selection,) = driver["problem.episodes"].extraSelections()
    assert selection.cursor.selectedText() == "0"
    assert "Line 2" in driver.read_description("problem.status")
    assert "write '0.5'" in driver.read_description("problem.status")
    driver.click_widget("problem.apply")
    driver.wait_for_jobs()
    assert driver["problem"].isVisible()
    driver.click_widget("problem.close")
    assert "0,5" in Preferences().get_value("problem_draft")
    other = open_driver()
    other.press_keys("Ctrl+N")
    assert other["problem.episodes"].toPlainText() == "😀 1 B 0\nB 0,5"


def test_a_cut_off_episode_is_settled_by_one_click(open_driver):
    driver = open_driver()
    driver.press_keys("Ctrl+N")
    driver.enter_problem("A, 1, B", initial_value=4)
    driver.click_widget("problem.cut_off")
    driver.click_widget("problem.apply")
    driver.wait_for_jobs()
    assert read_final_values(driver) == {
        "TD(0)": {"A": 4.5, "B": 4},
        "Monte Carlo": {"A": 4, "B": 4},
    }


@pytest.mark.parametrize("kind", ["chain", "bandit"])
def test_with_no_text_the_form_starts_a_drawing(open_driver, kind):
    driver = open_driver("cliff")
    driver.press_keys("Ctrl+N")
    driver.click_widget(f"problem.kind.{kind}")
    driver.click_widget("problem.apply")
    driver.wait_for_jobs()
    driver.click_widget(f"{kind}.edit.add")
    assert len(driver.model.environment.names) == 3


def test_the_form_reopens_on_a_quiz(open_driver):
    driver = open_driver()
    driver.window.controllers.practice.open_quiz("chain", 3)
    driver.press_keys("Esc", "Ctrl+E")
    text = driver["problem.episodes"].toPlainText()
    driver.enter_problem(f"{text}\nC 8", title="Mine")
    driver.click_widget("problem.apply")
    driver.wait_for_jobs()
    assert driver.documents.document.title == "Mine"
    assert len(driver.model.environment.given_episode_ends) == 4
    driver.press_keys("Ctrl+Z")
    assert driver.documents.document.title == "Chain quiz 3"


def test_the_form_retitles_any_lesson_and_changes_nothing_else(open_driver):
    driver = open_driver()
    for name in list_built_in_names()[2::3]:
        driver.open_lesson(name)
        learners = driver.model.timeline.config.learners
        driver.press_keys("Ctrl+Shift+E")
        driver.type_text("problem.title", "Week 3")
        driver.click_widget("problem.apply")
        driver.wait_for_jobs()
        assert driver.documents.document.title == "Week 3"
        assert driver.model.timeline.config.learners == learners
        assert driver.documents.state.notes == tdviz.load(name).notes


def enter_and_open(driver, kind, text, method, **fields):
    driver.press_keys("Ctrl+N")
    driver.click_widget(f"problem.kind.{kind}")
    driver.enter_problem(text, **fields)
    driver.select_methods(method)
    driver.click_widget("problem.apply")
    driver.wait_for_jobs()


@pytest.mark.parametrize(
    "text",
    [
        "s a s' T(s,a,s') R(s,a,s')\nidle wait idle 1 1\nidle run idle 1/4 6\nidle run off .75 2",
        "State, Action, Reward, Next state, Probability\n"
        "idle, wait, 1, idle, 1\nidle, run, +6, idle, 0.25\nidle, run, 2, off, 0.75",
        "| s | a | s′ | p | r |\n|--|--|--|--|--|\n"
        "| idle | wait | idle | 1 | 1 |\n|idle|run|idle|25%|6|\n|idle|run|off|75%|2|",
    ],
)
def test_a_table_of_transitions_is_typed_in(open_driver, text):
    driver = open_driver()
    enter_and_open(driver, "control", text, "Value iteration", gamma=0.5)
    driver.press_keys("Right", "Right")
    assert driver.model.simulation.get_named_estimates(0) == {"idle wait": 2.5, "idle run": 3.375}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("from to p\nA B", "Line 2: 'A B' must have 3 cells"),
        ("s a to p\nA go B 1", "choose With actions"),
        ("from to p\nA B 0.4", "0.4"),
    ],
)
def test_a_faulty_table_is_explained(open_driver, text, message):
    driver = open_driver()
    driver.press_keys("Ctrl+N")
    driver.enter_problem(text)
    assert message in driver.read_description("problem.status")


def test_the_chosen_methods_survive_a_visit_to_another_kind(open_driver):
    driver = open_driver()
    driver.press_keys("Ctrl+N")
    driver.enter_problem("A 1 B 2")
    driver.select_methods("Batch TD")
    for kind in ("bandit", "chain"):
        driver.click_widget(f"problem.kind.{kind}")
    driver.click_widget("problem.apply")
    driver.wait_for_jobs()
    assert list(driver.model.learner_names) == ["Batch TD"]


def test_alpha_applies_to_a_method_that_is_ticked_later(open_driver):
    driver = open_driver()
    enter_and_open(driver, "control", "A, go, 2, end\nA, go, 6, end", "Monte Carlo control")
    assert read_final_values(driver) == {"Monte Carlo control": {"A go": 3.5}}


@pytest.mark.parametrize(
    ("kind", "text", "summary"),
    [
        ("chain", "from to p\nA B 0.5\nA C 0.5", "✓ 3 states and 2 transitions."),
        ("control", "s a to p\nA go B 1", "✓ 2 states and 1 transition."),
        ("grid", "..G\nS..", "✓ 2 rows and 3 columns."),
    ],
)
def test_a_model_is_summarized(open_driver, kind, text, summary):
    driver = open_driver()
    driver.press_keys("Ctrl+N")
    driver.click_widget(f"problem.kind.{kind}")
    driver.enter_problem(text)
    assert driver.read_description("problem.status") == summary


def grab_screen(widget):
    """Return the pixels that are on screen, which `QWidget.grab` would paint afresh."""
    process_events()
    window = widget.window()
    image = window.screen().grabWindow(window.winId()).toImage()
    return image.copy(QRect(widget.mapTo(window, QPoint()), widget.size()))


def test_a_stale_preview_shows_only_the_last_valid_text(open_driver):
    driver = open_driver()
    driver.press_keys("Ctrl+N")
    for text in ("P 1 Q 2 R 3", "P 1 Q 2 R 3,, S", "X 5", "X 5,, Y", "A 1 B 2", "A 1 B 2,, C"):
        driver["problem.episodes"].setPlainText(text)
        driver.wait_for_jobs()
    diagram = driver["problem.diagram"]
    on_screen = get_channels(grab_screen(diagram))
    expected = 0.35 * get_channels(diagram.grab().toImage()) + 0.65 * 255
    assert abs(on_screen - expected).max() <= 12


def test_untitled_problems_are_numbered(open_driver):
    driver = open_driver()
    for reward in (1, 2, 3):
        enter_and_open(driver, "chain", f"A {reward}", "TD(0)")
    assert driver.window.windowTitle().startswith("My problem 3 •")
    driver.select_menu_item("lesson", "My problem 2 (unsaved)")
    assert read_final_values(driver) == {"TD(0)": {"A": 1}}


def test_the_offer_to_check_answers_leaves_an_open_table_open(open_driver):
    driver = open_driver()
    driver.press_keys("A")
    enter_and_open(driver, "chain", "A 1 B 2", "TD(0)")
    driver.click_widget("message.check my answers")
    assert driver.window.findChild(AnswerPanel).isVisible()


def test_the_diagram_is_redrawn_when_the_list_takes_its_space(open_driver):
    driver = open_driver()
    driver.press_keys("Ctrl+N")
    driver["problem.episodes"].setPlainText("A 1 B 2")
    driver.wait_for_jobs()
    diagram = driver["problem.diagram"]
    on_screen = get_channels(grab_screen(diagram))
    assert abs(on_screen - get_channels(diagram.grab().toImage())).max() <= 12
