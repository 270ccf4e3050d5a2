"""The levels in a chain's nodes, read back through the painted scale."""

import numpy as np
import pytest

import tdviz
from tdviz.gui.diagrams.chain.scale_plan import plan_scale
from tdviz.gui.diagrams.value_scale import ValueScale
from tdviz.gui.theme.palette import LIGHT
from tests.support.lessons import make_given_chain, make_lesson, make_transition
from tests.support.painting import Recording, fit_line

BLUE = LIGHT.learners[0]


def list_marks(view):
    """Return the painted numbers of the scale, by their values."""
    box = view.chain_geometry.scale_box
    texts = [each for each in Recording(view).shapes if each.text]
    marks = [each for each in texts if box.contains(each.center.real, each.center.imag)]
    return {float(each.text.replace("−", "-")): each for each in marks}


def test_levels_agree_with_the_marks_and_only_a_negative_one_is_hatched(open_driver):
    driver = open_driver(make_given_chain(["A -3 B 4 end"], {"method": "td", "alpha": 0.5}))
    view = driver["chain.view"]
    assert set(list_marks(view)) == {-3, 0, 4}
    driver.controller.jump_to_step(2)
    driver.finish_animation()
    marks = list_marks(view)
    assert set(marks) == {-3, 0, 4}
    read_value = fit_line([(each.center.imag, value) for value, each in marks.items()])
    diagram = Recording(view)
    levels = [each.center.imag for each in diagram.find_shapes(tag="rect", fill=BLUE)]
    assert read_value(np.array(levels)) == pytest.approx([-1.5, 2], abs=0.05)
    hatching = np.concatenate(
        [each.points for each in diagram.find_shapes(tag="polyline", stroke=BLUE)]
    )
    assert np.abs(hatching - driver.get_node_center("A")).max() <= view.chain_geometry.radius + 0.01
    values = read_value(hatching.imag)
    assert [values.min(), values.max()] == pytest.approx([-1.5, 0], abs=0.05)


@pytest.mark.parametrize("seed", range(10))
def test_the_scale_of_given_episodes_holds_every_estimate(seed):
    random = np.random.default_rng(seed)
    episodes = [
        " ".join(f"{random.choice(list('ABC'))} {random.integers(-5, 9)}" for _ in range(8))
        + " end"
        for _ in range(3)
    ]
    methods = [{"method": method, "alpha": alpha} for method in ("td", "mc") for alpha in (0.3, 1)]
    lesson = make_given_chain(episodes, *methods, gamma=0.9)
    config = lesson.get_config("chain")
    scale = plan_scale(config.environment, config.learners)
    estimates = np.concatenate([each.updates.new for each in tdviz.run(lesson).learners])
    assert scale.widen_to(estimates) == scale
    assert scale.high - scale.low < 4 * np.ptp(np.append(estimates, 0))


@pytest.mark.parametrize("name", ["four-state", "random-walk", "bellman", "continuing", "n-step"])
def test_a_known_truth_fixes_the_scale_for_a_whole_run(name):
    lesson = tdviz.load(name)
    config = lesson.get_config("chain")
    scale = plan_scale(config.environment, config.learners)
    for learner in tdviz.run(lesson, steps=500).learners:
        assert scale.widen_to(learner.updates.new) == scale


def test_a_widened_end_is_highlighted_and_stays_when_the_estimate_returns(open_driver):
    transitions = [
        make_transition("A", "Won", 100, probability=0.01),
        make_transition("A", "Lost", 0, probability=0.99),
    ]
    learners = [{"method": "td", "alpha": 0.9}]
    chain = {"transitions": transitions, "terminal": ["Won", "Lost"], "learners": learners}
    driver = open_driver(make_lesson(chain=chain))
    view = driver["chain.view"]
    assert {value: each.fill for value, each in list_marks(view).items()} == {
        0: LIGHT.muted,
        1.5: LIGHT.muted,
    }
    driver.click_widget("chain.view", position=driver.get_node_center("Won"))
    driver.controller.jump_to_step(6)
    assert driver.model.simulation.get_estimates(0)[0] < 1
    assert {value: each.fill for value, each in list_marks(view).items()} == {
        0: LIGHT.muted,
        100: LIGHT.panel,
    }


def test_a_scale_ignores_values_that_are_not_finite():
    values = np.array([np.nan, np.inf, -np.inf])
    assert ValueScale.from_values(values).widen_to(values) == ValueScale(0, 1)
