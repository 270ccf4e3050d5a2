"""The layout of a chain's diagram, judged by what is painted."""

from itertools import combinations, pairwise

import numpy as np
import pytest

import tdviz
from tdviz.core.formatting import format_signed
from tdviz.gui.theme.palette import LIGHT
from tests.support.chains import UNUSUAL_CHAINS, list_line_edges, make_chain, make_named_chain
from tests.support.lessons import make_lesson, make_transition
from tests.support.painting import Recording


def assert_nothing_collides(view):
    """Every name is whole, no text covers other text or a node, and each reward is on its edge."""
    chain = view.model.environment
    geometry = view.chain_geometry
    recording = Recording(view)
    texts = [shape for shape in recording.shapes if shape.text and shape.text != "end"]
    for name in chain.names:
        assert recording.contains_text(name)
    for first, second in combinations(texts, 2):
        is_redrawn = abs(first.center - second.center) < 1
        assert is_redrawn or not first.overlaps_shape(second), (first.text, second.text)
    centers = np.array(geometry.centers)
    for text in texts:
        assert view.area.contains(text.left, text.top), text.text
        assert view.area.contains(text.right, text.bottom), text.text
        nearest = np.clip(centers.real, text.left, text.right)
        nearest = nearest + 1j * np.clip(centers.imag, text.top, text.bottom)
        assert np.abs(nearest - centers).min() > 0.7 * geometry.radius, text.text
    for reward, route in zip(chain.edges.reward.tolist(), geometry.routes, strict=True):
        if reward and len(route.label.edges) == 1:
            distances = [
                np.abs(each.points - route.label_position).min() for each in geometry.routes
            ]
            assert np.abs(route.points - route.label_position).min() <= min(distances) + 2
            labels = recording.find_shapes(text=format_signed(reward))
            assert min(abs(each.center - route.label_position) for each in labels) < 14


def test_unusual_chains_put_nothing_on_top_of_anything(open_driver):
    driver = open_driver(size=(1280, 800))
    for name, lesson in UNUSUAL_CHAINS.items():
        driver.open_lesson(lesson)
        view = driver["chain.view"]
        assert view.chain_geometry.uses_bars == (name == "two hundred"), name
        if not view.chain_geometry.uses_bars:
            assert_nothing_collides(view)


@pytest.mark.parametrize("is_presenting", [False, True])
def test_random_chains_with_long_names_put_nothing_on_top_of_anything(open_driver, is_presenting):
    driver = open_driver(size=(1366, 768))
    if is_presenting:
        driver.present_at(1024, 768)
    for seed in range(20):
        driver.open_lesson(make_named_chain(seed))
        assert_nothing_collides(driver["chain.view"])


CROWDED_LINE = make_lesson(
    chain={
        "gamma": 0.9,
        "terminal": ["Harbour"],
        "transitions": [
            make_transition(*pair, 41)
            for pair in pairwise(
                ["Bakery", "Museum", "Market", "Castle", "Bridge", "Garden", "Chapel", "Harbour"]
            )
        ],
    }
)


@pytest.mark.parametrize("is_presenting", [False, True])
@pytest.mark.parametrize("lesson", ["random-walk", "bellman", "four-state", CROWDED_LINE])
def test_no_label_covers_text_or_an_arrowhead(open_driver, lesson, is_presenting):
    driver = open_driver(lesson, size=(1366, 768))
    if is_presenting:
        driver.present_at(1024, 768)
    for step in range(1, 15):
        driver.controller.jump_to_step(step)
        diagram = Recording(driver["chain.view"])
        texts = [shape for shape in diagram.shapes if shape.text]
        (error,) = [shape for shape in texts if shape.text.startswith(("δ", "change"))]
        (pill,) = diagram.find_shapes(tag="path", fill=LIGHT.error)
        assert [shape for shape in texts if shape.overlaps_shape(pill)] == [error]
        heads = diagram.find_shapes(tag="polygon")
        labels = [pill, *diagram.find_shapes(tag="path", fill=LIGHT.card, stroke="none")]
        assert not any(head.overlaps_shape(label) for head in heads for label in labels)


@pytest.mark.parametrize("size", [(1024, 768), (1920, 1080)])
@pytest.mark.parametrize("state_count", [3, 7])
def test_listed_states_are_drawn_in_their_order(open_driver, size, state_count):
    states = [f"p{number + 1}" for number in range(state_count)]
    chain = {"states": states, "episodes": ["p3, 0, p2, 0, p2, 0, p1, 1, terminal"]}
    driver = open_driver(make_lesson(chain=chain))
    driver.present_at(*size)
    assert_nothing_collides(driver["chain.view"])
    centers = {state: driver.get_node_center(state) for state in states}
    assert sorted(states, key=lambda state: (centers[state].imag, centers[state].real)) == states


def test_three_learners_each_have_a_number_under_a_node(open_driver):
    driver = open_driver("noisy-rewards")
    driver.controller.jump_to_step(30)
    diagram = Recording(driver["chain.view"])
    for index, learner in enumerate(tdviz.run(tdviz.load("noisy-rewards"), steps=30).learners):
        numbers = diagram.find_shapes(tag="text", fill=LIGHT.learners[index])
        expected = list(learner.values.values())
        assert [float(each.text) for each in numbers] == pytest.approx(expected, abs=5e-4)


def test_placed_states_keep_their_positions_and_the_rest_are_arranged(open_driver):
    places = {"A": [0, 1], "D": [1, 0]}
    driver = open_driver(make_chain("AB", "BC", "CA", "CD", places=places))
    view = driver["chain.view"]
    assert_nothing_collides(view)
    positions = [view.chain_geometry.get_unit_position(driver.get_node_center(s)) for s in "AD"]
    assert positions == pytest.approx([1j, 1])


def test_a_dense_row_is_bars_that_print_only_the_values_of_the_update(open_driver):
    driver = open_driver("n-step")
    driver.present_at(1024, 768)
    driver.press_keys("E")
    driver.finish_animation()
    diagram = Recording(driver["chain.view"])
    assert driver["chain.view"].chain_geometry.uses_bars
    assert len([text for text in diagram.texts if text.startswith("V(")]) == 1
    exits = [diagram.find_text(text, fill=LIGHT.target).center.real for text in ("−1", "+1")]
    assert exits[0] < 100 and exits[1] > 900
    assert diagram.find_shapes(tag="circle", fill=LIGHT.foreground)


def test_a_short_line_is_one_row_of_straight_edges(open_driver):
    driver = open_driver(make_chain(*list_line_edges(6)), size=(1366, 768))
    geometry = driver["chain.view"].chain_geometry
    assert np.ptp(np.concatenate([route.points.imag for route in geometry.routes])) < 0.01
