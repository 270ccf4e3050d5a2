"""What a grid's map paints: its numbers, regions, wind, routes and key."""

from itertools import combinations

import numpy as np
import pytest

import tdviz
from tdviz.gui.diagrams.control.grid.numbers import format_cell_value
from tdviz.gui.theme.palette import LIGHT
from tests.support.mdps import make_control_lesson
from tests.support.painting import Recording

BLUE, ORANGE = LIGHT.learners[:2]
SARSA = [{"method": "sarsa"}]
RIVALS = [{"method": "sarsa"}, {"method": "q-learning"}]
MAZE = ".......#G\n..#....#.\nS.#....#.\n..#......\n.....#...\nH..CC...."


def record_step(driver, step):
    driver.controller.jump_to_step(step)
    driver.finish_replay()
    return Recording(driver["control.view"])


def list_line_cells(driver, recording, color):
    """Return the cells of each line of `color` on the map."""
    board = driver["control.view"].boards[-1]
    lines = recording.find_shapes(stroke=color, text="")
    return [[board.find_cell(point) for point in line.points] for line in lines]


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (0, "0"),
        (-0.04, "−0.04"),
        (0.004, "0.004"),
        (-0.00004, "−4e−5"),
        (9.996, "10.0"),
        (-123.4, "−123"),
        (12345, "1.2e4"),
    ],
)
def test_a_cell_value_keeps_a_significant_digit(value, expected):
    assert format_cell_value(value) == expected


@pytest.mark.parametrize("size", [(1024, 768), (2560, 1440)])
def test_the_default_numbers_depend_on_the_cell_count_alone(open_driver, size):
    driver = open_driver(size=size)
    for last_row, expected in (("", 29), ("\n......", 0)):
        rows = "S....G" + "\n......" * 4 + last_row
        driver.open_lesson(make_control_lesson(map=rows, initial_value=1.25, learners=SARSA))
        assert Recording(driver["control.view"]).texts.count("1.25") == expected


def test_the_chosen_numbers_are_printed_and_saved(open_driver, tmp_path):
    driver = open_driver(make_control_lesson(map="S.G", initial_value=1.25, learners=SARSA))
    for key, expected in (("none", 0), ("state", 2), ("action", 8)):
        driver.click_widget(f"control.numbers.{key}")
        assert Recording(driver["control.view"]).texts.count("1.25") == expected
    driver.press_keys("Ctrl+S")
    driver.select_file(tmp_path / "grid.toml")
    reopened = open_driver(tdviz.load(tmp_path / "grid.toml"))
    assert Recording(reopened["control.view"]).texts.count("1.25") == 8


def test_numbers_that_do_not_fit_are_not_replaced_by_others(open_driver):
    keys = {"map": "S" + "." * 20 + "G", "initial_value": 1.25, "show": {"numbers": "action"}}
    recording = Recording(open_driver(make_control_lesson(**keys, learners=SARSA))["control.view"])
    assert "1.25" not in recording.texts and recording.contains_text("no room for Q")


def test_without_numbers_the_update_is_labelled(open_driver):
    keys = {"map": "S..G", "initial_value": 4, "gamma": 0.5, "show": {"numbers": "none"}}
    driver = open_driver(make_control_lesson(**keys, learners=[{"method": "sarsa", "alpha": 0.5}]))
    assert {"new 2.5", "next 4"} <= set(record_step(driver, 1).texts)  # 4 + 0.5 (−1 + 2 − 4)


def test_wind_has_an_arrow_for_each_cell_that_it_pushes(open_driver):
    lesson = make_control_lesson(map="....\nS..G", wind=[0, 2, -1, 0], learners=SARSA)
    diagram = open_driver(lesson)["control.view"]
    (board,) = diagram.boards
    arrows = [
        ((tip.real - board.box.left()) // board.width, tip.imag < base.imag)
        for tip, base, _ in Recording(diagram).find_triangles(LIGHT.foreground)
    ]
    assert arrows == [(1, True), (1, True), (2, False)]


def test_learners_share_one_map_with_labelled_routes(open_driver):
    driver = open_driver("cliff")
    recording = record_step(driver, 9000)
    assert list_line_cells(driver, recording, ORANGE) == [[36, *range(24, 36), 47]]
    assert "Q-learning: 13 moves" in recording.texts
    assert [text for text in recording.texts if "cliff" in text] == [
        "cliff: −100, back to the start"
    ]


def test_a_trail_stands_in_for_a_route_that_is_not_learned(open_driver):
    driver = open_driver(make_control_lesson(map="S...G", step_reward=0, learners=SARSA))
    for cell in (1, 2):
        driver.click_widget(
            "control.view", position=driver["control.view"].boards[0].get_center(cell)
        )
    driver.finish_animation()
    recording = Recording(driver["control.view"])
    assert "no route learned yet" in recording.texts
    assert list_line_cells(driver, recording, LIGHT.get_tint(BLUE, 0.7)) == [[0, 1], [1, 2]]


def test_a_route_that_loops_says_so(open_driver):
    driver = open_driver(make_control_lesson(map="S..G", learners=SARSA))
    driver.click_widget("control.view", position=driver["control.view"].boards[0].get_center(1))
    driver.finish_animation()  # right has lost value, so up is greedy, and stays in the start
    assert "route loops" in Recording(driver["control.view"]).texts


def test_the_return_is_a_trailing_mean(open_driver):
    lesson = make_control_lesson(map="S..\n..G", epsilon=0.5, learners=SARSA)
    updates = tdviz.run(lesson, episodes=45).learners[0].updates
    returns = updates.episode_return[updates.terminated]
    driver = open_driver(lesson)
    driver.controller.jump_to_step(int(updates.step[-1]))
    expected = [np.mean(returns[max(0, end - 5) : end]) for end in range(1, 46)]
    assert driver.get_series("control.chart.returns", "SARSA").y == pytest.approx(expected)
    assert Recording(driver["control.chart.returns"]).contains_text("smoothed over 5")


@pytest.mark.parametrize("is_presenting", [False, True])
def test_text_is_whole_and_clear_of_other_text(open_driver, is_presenting):
    driver = open_driver(size=(1366, 768))
    if is_presenting:
        driver.present_at(1024, 768)
    shared = {"exits": {"H": -5}, "learners": RIVALS, "show": {"learner": "all"}}
    maps = (MAZE, "S.H\n..G", "H\nS\n.\n.\n.\nG")
    own_lessons = [make_control_lesson(map=rows, **shared) for rows in maps]
    for lesson in ("cliff", "windy", "slippery-grid", *own_lessons):
        driver.open_lesson(lesson)
        driver.reveal_controls("control")
        for numbers in ("none", "state", "action"):
            driver.click_widget(f"control.numbers.{numbers}")
            texts = [each for each in record_step(driver, 300).shapes if each.text]
            area = driver["control.view"].area
            assert not [(a.text, b.text) for a, b in combinations(texts, 2) if a.overlaps_shape(b)]
            for each in texts:
                assert "…" not in each.text and each.font_size >= 16 * is_presenting
                assert area.contains(each.left, each.top) and area.contains(each.right, each.bottom)


def test_a_route_passes_behind_the_numbers(open_driver):
    driver = open_driver(make_control_lesson(map="S#\n.#\n.G", learners=SARSA))
    recording = record_step(driver, 200)
    assert list_line_cells(driver, recording, BLUE) == [[0, 2, 4, 5]]
    (board,) = driver["control.view"].boards
    (number,) = board.list_number_rects(2)
    image = driver["control.view"].grab().toImage()
    x = round(number.center().x())
    rows = range(round(number.top()) + 1, round(number.bottom()) - 1)
    assert BLUE not in {image.pixelColor(x, y).name() for y in rows}
    assert image.pixelColor(x, rows.stop + 4).name() == BLUE
