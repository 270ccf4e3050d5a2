"""What is painted of an MDP that is too large for a graph."""

from itertools import combinations

import pytest

from tdviz.gui.diagrams.control.frame import create_frame
from tdviz.gui.diagrams.control.grid.key import describe_cell
from tdviz.gui.diagrams.control.names import sort_naturally
from tdviz.gui.theme.palette import LIGHT
from tests.support.large_mdps import make_corridor_keys, make_lake_keys
from tests.support.mdps import make_control_lesson
from tests.support.painting import Recording

PLANNER = [{"method": "value-iteration"}]
LAKE_NAMERS = {
    "line": lambda row, column: str(4 * row + column),
    "map": lambda row, column: f"({row}, {column})",
    "table": lambda row, column: f"s{4 * row + column}",
}


def record_step(driver, step, name="control.view"):
    driver.controller.jump_to_step(step)
    driver.finish_replay()
    driver.finish_animation()
    return Recording(driver[name])


def find_outlined_texts(recording, color):
    (box,) = recording.find_shapes(stroke=color, text="")
    return [each.text for each in recording.shapes if each.text and each.overlaps_shape(box)]


@pytest.mark.parametrize(
    "expected",
    [["s2", "s10"], ["-3", "-1", "0.25", "0.5", "2"], ["2-9", "2-10", "10-1"], ["x-2", "x-10"]],
)
def test_names_are_sorted_by_their_numbers(expected):
    names = expected[::-1]
    assert [names[each] for each in sort_naturally(names)] == expected


def test_names_without_numbers_keep_their_order():
    assert sort_naturally(["low", "medium", "high"]) == [0, 1, 2]


def test_the_gambler_has_a_dot_for_every_tied_stake(open_driver):
    driver = open_driver("gambler")
    recording = record_step(driver, 60 * 99 + 51)
    assert {"sweep 1", "sweep 2", "sweep 3", "sweep 61", "true"} <= set(recording.texts)
    left, right = (recording.find_text(text).center.real for text in ("0", "100"))
    dots = recording.find_shapes(tag="circle", fill=driver.model.colors.get_learner_color(0))
    ys = [dot.center.imag for dot in dots]
    stakes = {}
    for dot in dots:
        capital = round(100 * (dot.center.real - left) / (right - left))
        stake = round(1 + 49 * (max(ys) - dot.center.imag) / (max(ys) - min(ys)))
        stakes.setdefault(capital, []).append(stake)
    assert [stakes[capital] for capital in (25, 50, 51, 64)] == [[25], [50], [1, 49], [11, 14, 36]]
    (ring,) = recording.find_shapes(tag="circle", stroke=LIGHT.error)
    assert 100 * (ring.center.real - left) / (right - left) == pytest.approx(51, abs=0.3)
    assert "sweep 3" not in record_step(driver, 130).texts
    assert "best action: 19 or 20 or 21 or 10 more" in driver.read_description("control.card")


def test_of_many_actions_a_tooltip_and_a_question_give_only_the_best(open_driver):
    driver = open_driver("gambler")
    record_step(driver, 60 * 99 + 50)
    state = driver.model.environment.state_names.index("51")
    assert describe_cell(create_frame(driver.model, 0), state) == (
        "51: V 0.403; 49 actions, 2 greedy. 1: 0.403 (true 0.403), 49: 0.403 (true 0.403)"
    )
    driver.press_keys("Q")
    while not (question := driver.model.practice.question):
        driver.press_keys("PgDown")
    assert question.givens.startswith(
        "From 51, the best 3 of 49 actions, as (p, r, V(S′)): 1: (0.4"
    )
    assert question.givens.count("(0.4, ") == 3 and "49: (0.4, 1, 0)" in question.givens
    driver.type_text("control.predict.new", "0.403")
    assert "Right." in driver.read_description("control.predict")


def test_a_table_lists_every_state_in_natural_order_and_the_sweep_keeps_its_own(open_driver):
    driver = open_driver(make_control_lesson(**make_corridor_keys(25), learners=PLANNER))
    driver.present_at(1024, 768)
    recording = record_step(driver, 30 * 25 + 2)
    names = [text for text in recording.texts if text[0] == "s" and text[1:].isdigit()]
    assert names == [f"s{state}" for state in range(1, 26)]
    assert find_outlined_texts(recording, LIGHT.error) == ["s10", "−16.0", "forward"]
    assert find_outlined_texts(recording, LIGHT.target) == ["s11", "−15.0", "forward"]


def test_the_last_page_of_a_table_is_as_full_as_the_first(open_driver):
    driver = open_driver(make_control_lesson(**make_corridor_keys(301), learners=PLANNER))
    last_step = sorted(range(1, 302), key=str).index(301) + 1
    for name in ("control.view", "control.q_table"):
        first, last = (
            [
                text
                for text in record_step(driver, step, name).texts
                if text[1:].isdigit() and text[0] == "s"
            ]
            for step in (1, last_step)
        )
        assert (first[0], last[-1]) == ("s1", "s301") and 1 < len(first) == len(last) < 301


@pytest.mark.parametrize(
    "format_name", [LAKE_NAMERS["map"], lambda row, column: f"x{column}y{3 - row}"]
)
def test_a_map_is_oriented_so_that_its_arrows_lead_where_they_point(open_driver, format_name):
    driver = open_driver(make_control_lesson(**make_lake_keys(format_name), learners=PLANNER))
    recording = record_step(driver, 10 * 11 + 4)
    assert find_outlined_texts(recording, LIGHT.error) == ["0.66", "←"]
    start, beside_goal = (recording.find_text(text).center for text in ("0.59", "1.00"))
    (corner,) = recording.find_shapes(stroke=LIGHT.error, text="")
    assert start.real < beside_goal.real < corner.left
    assert corner.top < start.imag < corner.bottom < beside_goal.imag
    assert recording.texts.count("end") == 5


@pytest.mark.parametrize("kind", LAKE_NAMERS)
@pytest.mark.parametrize("method", ["double-q", "policy-iteration"])
def test_presented_text_is_whole_large_and_disjoint(open_driver, kind, method):
    keys = make_lake_keys(LAKE_NAMERS[kind])
    driver = open_driver(make_control_lesson(**keys, learners=[{"method": method}]))
    driver.present_at(1024, 768)
    for step in (0, 500):
        texts = [each for each in record_step(driver, step).shapes if each.text]
        assert all(each.font_size >= 16 and "…" not in each.text for each in texts)
        assert all(-1 <= each.left < each.right <= driver["control.view"].width() for each in texts)
        assert not any(first.overlaps_shape(second) for first, second in combinations(texts, 2))


@pytest.mark.parametrize("kind", LAKE_NAMERS)
def test_a_planners_exercise_hides_the_greedy_actions(open_driver, kind):
    driver = open_driver(make_control_lesson(**make_lake_keys(LAKE_NAMERS[kind]), learners=PLANNER))
    driver.press_keys("E", "E", "Q")
    while not (question := driver.model.practice.question):
        driver.press_keys("PgDown")
    recording = Recording(driver["control.view"])
    assert recording.texts.count("?") == 11 or recording.contains_text("actions are hidden")
    for part in question.parts:
        driver.type_text(f"control.predict.{part}", f"{getattr(question.update, part):.3f}")
        assert "Right." in driver.read_description("control.predict")
