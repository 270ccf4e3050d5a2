"""What the diagrams of MDPs and grids paint, and what clicks on them do."""

import json
from itertools import combinations

import pytest
from PySide6.QtGui import QColor

import tdviz
from tdviz.cli import main
from tdviz.gui.theme.palette import LIGHT
from tests.support.lessons import make_lesson
from tests.support.mdps import make_control_lesson, make_mdp_lesson
from tests.support.painting import Recording


def find_box_texts(recording, **style):
    (box,) = (each for each in recording.find_shapes(**style) if not each.text and each.width > 50)
    return [each.text for each in recording.shapes if each.text and each.overlaps_shape(box)]


def test_the_updated_action_and_the_maximum_are_marked(open_driver):
    driver = open_driver("q-by-hand")
    driver.controller.jump_to_step(5)
    recording = Recording(driver["control.view"])
    assert {"rest", "2.03225"} <= set(find_box_texts(recording, stroke=LIGHT.error))
    assert {"work", "3.405", "★"} <= set(find_box_texts(recording, stroke=LIGHT.target))
    assert {"max", "δ = +4.0645", "true 27.6"} <= set(recording.texts)
    assert driver.read_description("control.experience") == "Charged rest +1 Charged"
    driver.select_chart("control", "q-table")
    assert find_box_texts(Recording(driver["control.q_table"]), stroke=LIGHT.error) == ["2.03225"]
    driver.select_main_view("control", "backups")
    assert driver.read_description("control.backups") == (
        "SARSA: target 4.0645; Expected SARSA: target 3.911; Q-learning: target 4.0645; "
        "Value iteration: target 4.0645"
    )


def test_random_mdps_print_every_value_once_and_clear_of_the_others(open_driver):
    driver = open_driver()
    for seed in range(6):
        driver.open_lesson(make_mdp_lesson(seed, [{"method": "q-learning"}], initial_value=7.5))
        values = Recording(driver["control.view"]).find_shapes(text="7.5")
        assert len(values) == len(driver.model.environment.names)
        assert not any(first.overlaps_shape(second) for first, second in combinations(values, 2))


def test_value_iteration_on_the_slippery_floor(open_driver):
    driver = open_driver("slippery-grid")
    driver.press_keys("E", "E", "E", *["Right"] * 5)
    driver.finish_animation()
    assert driver["control.position"].text.startswith("sweep 4 · state 5 of 9")
    recording = Recording(driver["control.view"])
    assert find_box_texts(recording, stroke=LIGHT.error) == ["0.67"]
    assert recording.contains_text("slips sideways 20%") and {"goal +1", "exit −1", "c4"} <= set(
        recording.texts
    )
    assert (
        "0.8 (−0.04 + 0.92808) + 0.1 (−0.04 + 0.60712) + 0.1 (−1 + 0)"
        in driver.read_description("control.card")
    )


def test_an_improvement_of_the_policy_is_announced(open_driver):
    lesson = make_control_lesson(
        map="S.G", gamma=0, learners=[{"method": "policy-iteration"}], goal_reward=1
    )
    driver = open_driver(lesson)
    driver.press_keys("E", "E")
    driver.finish_animation()
    assert "The policy turns greedy, and changes in 1 state" in driver.read_description(
        "control.card"
    )


def test_planning_that_cannot_converge_says_so(open_driver):
    driver = open_driver(
        make_control_lesson(map="S.G", step_reward=1, learners=[{"method": "value-iteration"}])
    )
    assert Recording(driver["control.view"]).contains_text("planning cannot converge")


def test_wind_and_both_tables_are_visible(open_driver):
    keys = {"map": "..G\nS..", "wind": [0, 1, 0], "initial_value": 1.25}
    driver = open_driver(make_control_lesson(**keys, learners=[{"method": "double-q"}]))
    driver.click_widget("control.numbers.action")
    texts = Recording(driver["control.view"]).texts
    assert "wind" in texts and texts.count("1.25") == 2 * 4 * 5


def test_a_click_forces_an_action_and_the_file_replays_it(open_driver, tmp_path, capsys):
    driver = open_driver(make_control_lesson(map="...\n.S.\n..G", learners=[{"method": "sarsa"}]))
    board = driver["control.view"].boards[0]
    for cell in (1, 0, 3):
        driver.click_widget("control.view", position=board.get_center(cell))
    driver.press_keys("Ctrl+S")
    driver.select_file(tmp_path / "forced.toml")
    assert main(["run", str(tmp_path / "forced.toml"), "--format", "json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert [each["state"] for each in result["learners"][0]["updates"]] == [
        "r2c2 up",
        "r1c2 left",
        "r1c1 down",
    ]
    assert (
        result["true_state_values"]["r2c2"] == -2
        and "greedy" in result["learners"][0]["updates"][0]
    )


def test_a_grid_is_painted(open_driver):
    driver = open_driver()
    driver.press_keys("Ctrl+N")
    driver.click_widget("problem.kind.grid")
    driver.click_widget("problem.apply")
    driver.wait_for_jobs()
    board = driver["control.view"].boards[0]
    driver.drag_mouse("control.view", board.get_center(6), board.get_center(7))
    driver.click_widget("control.edit.brush.H")
    driver.click_widget("control.view", position=board.get_center(9))
    driver.type_text("control.edit.brush_reward", "-5")
    driver.type_text("control.edit.slip", "0,2")
    driver.type_text("control.edit.size", "4x6")
    grid = driver.model.environment
    assert (grid.cells, grid.exit_rewards["H"], grid.slip) == ("....G..##.H.......S.....", -5, 0.2)


def test_actions_are_added_and_renamed(open_driver):
    driver = open_driver("q-by-hand")
    driver.press_keys("Ctrl+E")
    driver.type_text("control.edit.name", "Full")
    driver.select_menu_item("control.edit.join", "Flat")
    driver.model.editor.select_item(0)
    driver.type_text("control.edit.action", "toil")
    assert driver.model.environment.action_names[0] == ("toil", "rest", "a")
    driver.controller.jump_to_step(1)
    assert driver.read_description("control.view").startswith(
        "Q-learning: Full toil 2, Full rest 0"
    )


def test_samples_are_pasted_into_the_form(open_driver):
    driver = open_driver()
    driver.press_keys("Ctrl+N")
    driver.click_widget("problem.kind.control")
    table = "Q(Low, rest) = 1, Q(Low, work) = 2, Q(High, rest) = 4, Q(High, work) = -1"
    driver.enter_problem("Low work 3 High work -2 Low rest 6", gamma=0.5, initial_value=table)
    driver.click_widget("problem.apply")
    driver.wait_for_jobs()
    driver.press_keys("E")
    assert (
        driver.read_description("control.view")
        == "SARSA: Low rest 3.5, Low work 2.25, High rest 4, High work −1.25"
    )


def test_ucb_draws_its_bounds(open_driver):
    pulls = [["Red", 1], ["Red", 1], ["Red", 0], ["Red", 1], ["Blue", 0]]
    driver = open_driver(
        tdviz.load("ucb").replace_data(
            {"bandit": {"pulls": pulls, "learners": [{"method": "ucb"}]}}
        )
    )
    driver.press_keys("E")
    assert driver.get_series("bandit.view", "UCB, bound").y == pytest.approx(
        [2.0886, 2.6771], abs=1e-4
    )
    assert Recording(driver["bandit.view"]).contains_text("Blue leads with 2.677")


@pytest.mark.parametrize(
    "method", ["mc", "double-q", "expected-sarsa", "value-iteration", "policy-iteration"]
)
def test_each_method_can_be_predicted_and_printed(open_driver, method, tmp_path):
    driver = open_driver(make_mdp_lesson(2, [{"method": method}]))
    driver.press_keys("E", "E", "Q")
    for _ in range(4):
        while not (question := driver.model.practice.question):
            driver.press_keys("PgDown")
        for part in question.parts:
            driver.type_text(f"control.predict.{part}", f"{getattr(question.update, part):.3f}")
            assert "Right." in driver.read_description("control.predict")
    driver.press_keys("Esc", "Ctrl+S")
    driver.select_file(path := tmp_path / "lesson.toml")
    for command, name in (("worksheet", "sheet.pdf"), ("export", "steps.md"), ("export", "a.svg")):
        assert main([command, str(path), "-o", str(tmp_path / name)]) == 0


@pytest.mark.parametrize("method", ["q-learning", "double-q"])
def test_backups_use_the_estimates_from_before_the_step(open_driver, method):
    transitions = [{"from": "A", "action": "stay", "to": "A", "reward": 4}]
    keys = {"gamma": 0.9, "transitions": transitions, "learners": [{"method": method}]}
    driver = open_driver(make_lesson(control=keys))
    driver.select_main_view("control", "backups")
    driver.controller.jump_to_step(1)
    assert "Q-learning: target 4;" in driver.read_description("control.backups")


def test_the_shortened_rule_names_the_table_that_was_updated(open_driver):
    state = "A state with a long name"
    transitions = [{"from": state, "action": "stay where it is", "to": state, "reward": 4}]
    keys = {"gamma": 0.9, "transitions": transitions, "learners": [{"method": "double-q"}]}
    lesson = make_lesson(control=keys)
    driver = open_driver(lesson)
    driver.present_at(1024, 768)
    tables = tdviz.run(lesson, steps=12).learners[0].updates.table.tolist()
    assert set(tables) == {0, 1}
    for step, table in enumerate(tables, 1):
        driver.controller.jump_to_step(step)
        own, other = ("₁₂", "₂₁")[table]
        rule = f"Q{own}(S, A) + α [ r + γ Q{other}(S′, A′)"
        assert Recording(driver["control.card"]).contains_text(rule)


def name_fill_hue(recording, position, tag):
    """Return "green" or "red" for the last shape of `tag` that is filled around `position`."""
    *_, shape = (
        each
        for each in recording.find_shapes(tag=tag)
        if each.left < position.real < each.right and each.top < position.imag < each.bottom
    )
    color = QColor(shape.fill)
    assert color.green() != color.red()
    return "green" if color.green() > color.red() else "red"


def test_a_good_exit_is_green_and_a_bad_one_red(open_driver):
    keys = {"map": "HSG", "exits": {"H": -4}, "goal_reward": 4, "step_reward": 0}
    driver = open_driver(make_control_lesson(**keys, learners=[{"method": "q-learning"}]))
    board = driver["control.view"].boards[0]
    recording = Recording(driver["control.view"])
    centers = [board.get_center(0), board.get_center(2)]
    assert [name_fill_hue(recording, each, "rect") for each in centers] == ["red", "green"]


def find_tokens(driver):
    style = {"tag": "circle", "fill": LIGHT.foreground, "stroke": LIGHT.panel}
    return [each.center for each in Recording(driver["control.view"]).find_shapes(**style)]


def test_the_agent_is_seen_to_fall_into_the_cliff(open_driver):
    driver = open_driver(make_control_lesson(map="...\nSCG", learners=[{"method": "sarsa"}]))
    board = driver["control.view"].boards[0]
    driver.click_widget("control.view", position=board.get_center(4))
    driver.finish_animation()
    assert [board.find_cell(token) for token in find_tokens(driver)] == [4]


def test_with_reduced_motion_the_agent_fades_between_two_cells(open_driver):
    driver = open_driver(make_control_lesson(map="S.G", learners=[{"method": "sarsa"}]))
    driver.window.panels.theme.reduced_motion = True
    centers = [driver["control.view"].boards[0].get_anchor(cell) for cell in (0, 1)]
    driver.click_widget("control.view", position=centers[1])
    driver.advance_time(0.15)
    assert find_tokens(driver) == pytest.approx(centers, abs=1)


def test_the_q_table_has_a_row_for_each_table_of_double_q_learning(open_driver):
    transitions = [{"from": "A", "action": "go", "to": "end", "reward": 4}]
    learners = [{"method": "double-q", "alpha": 0.5}]
    lesson = make_control_lesson(transitions=transitions, terminal=["end"], learners=learners)
    driver = open_driver(lesson)
    driver.select_chart("control", "q-table")
    driver.controller.jump_to_step(1)
    first, second = Recording(driver["control.q_table"]).texts[2::2]
    updated_table = tdviz.run(lesson, steps=1).learners[0].updates.table[0]
    assert (first, second) == [("2", "0"), ("0", "2")][updated_table]
