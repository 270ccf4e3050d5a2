"""What a planner's picture calls true, and what it calls greedy."""

from collections import defaultdict

from tdviz.gui.theme.palette import LIGHT
from tdviz.teaching.truth import OTHER_SOLUTION_REMARK
from tests.support.mdps import FIGURE_4_1, FREE_LOOP, PLANNERS, SEALED_CELL, make_control_lesson
from tests.support.painting import Recording

# The random policy has Q(A, stay) = 3 + 0.5 × 2 = 4, and the optimal one 6.
STAY_OR_LEAVE = {
    "gamma": 0.5,
    "terminal": ["end"],
    "transitions": [
        {"from": "A", "action": "stay", "to": "A", "reward": 3},
        {"from": "A", "action": "leave", "to": "end", "reward": 0},
    ],
    "learners": PLANNERS,
}


def record_step(driver, step):
    driver.controller.jump_to_step(step)
    return Recording(driver["control.view"])


def list_node_texts(recording, name):
    label = recording.find_text(name)

    return [
        each.text
        for each in recording.shapes
        if each.text and abs(each.center.real - label.center.real) < 2
        if 0 < each.center.imag - label.center.imag < 110
    ]


def test_arrows_are_greedy_for_the_printed_values(open_driver):
    driver = open_driver(make_control_lesson(**FIGURE_4_1))
    recording = record_step(driver, 28)
    value_board, board = driver["control.view"].boards
    arrows = defaultdict(set)
    for tip, left, right in recording.find_triangles(LIGHT.foreground):
        direction = tip - (left + right) / 2
        direction /= abs(direction)
        name = board.grid.state_names[board.find_cell(tip)]
        arrows[name].add(complex(round(direction.real), round(direction.imag)))
    assert (arrows["r1c3"], arrows["r2c2"]) == ({-1}, {-1, -1j})
    cells = [value_board.find_cell(each.center) for each in recording.find_shapes(text="−1.75")]
    assert cells == [1, 4, 11, 14]
    assert recording.contains_text("true V(S) of the random policy = −20")


def test_true_is_the_value_of_the_evaluated_policy(open_driver):
    driver = open_driver(make_control_lesson(**STAY_OR_LEAVE))
    recording = record_step(driver, 10)
    assert list_node_texts(recording, "stay") == ["4.000", "true 4"]
    assert recording.contains_text("true: Q of the random policy")
    assert list_node_texts(record_step(driver, 100), "stay") == ["6", "true 6"]


def test_planners_side_by_side_each_have_their_own_truth(open_driver):
    driver = open_driver(make_control_lesson(**STAY_OR_LEAVE, show={"learner": "all"}))
    recording = record_step(driver, 10)
    assert list_node_texts(recording, "stay") == ["4.000", "true 4", "5.997", "true 6"]


def test_a_second_solution_is_explained_once_it_is_reached(open_driver):
    driver = open_driver(make_control_lesson(**FREE_LOOP))
    assert not record_step(driver, 5).contains_text("Bellman")
    assert record_step(driver, 40).contains_text(OTHER_SOLUTION_REMARK)


def test_a_sealed_cell_is_named(open_driver):
    recording = record_step(open_driver(make_control_lesson(**SEALED_CELL)), 4400)
    assert "−3.00" in recording.texts and recording.contains_text("No optimal value in r1c6")


def test_a_truncated_evaluation_is_not_called_stable(open_driver):
    driver = open_driver(make_control_lesson(**STAY_OR_LEAVE))
    driver.press_keys("P")
    driver.type_text("control.evaluation_sweeps_value", "2")
    driver.controller.jump_to_step(4)
    assert "Sweep limit reached. The greedy policy is the same one, so its evaluation goes on" in (
        driver.read_description("control.card")
    )


def test_predict_mode_does_not_print_the_next_update(open_driver):
    driver = open_driver(make_control_lesson(**STAY_OR_LEAVE))
    driver.press_keys("Q")
    recording = Recording(driver["control.view"])
    assert list_node_texts(recording, "stay") == ["?"] and "★" not in recording.texts
