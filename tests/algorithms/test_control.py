"""Control and planning against published values, and against plain loops on random MDPs."""

import numpy as np
import pytest

import tdviz
from tdviz.core.backends import SCALAR_BACKEND
from tdviz.core.errors import LessonError
from tdviz.lessons.experiments import create_lesson_request
from tdviz.lessons.lesson import create_lesson
from tdviz.simulation.base import AdvanceOptions
from tdviz.simulation.config import RunLength
from tdviz.simulation.experiment import create_recorder
from tdviz.simulation.runner import SimulationRunner
from tdviz.simulation.timeline import Timeline
from tests.support.lessons import assert_same_columns, vary_lesson
from tests.support.mdps import (
    iterate_values,
    learn_from_moves,
    make_control_lesson,
    make_mdp_lesson,
    make_transitions,
)

ROBOT = {
    key: value
    for key, value in tdviz.load("q-by-hand").data["control"].items()
    if key != "learners"
}
SLIPPERY = {
    key: value
    for key, value in tdviz.load("slippery-grid").data["control"].items()
    if key != "learners"
}
SAMPLING_METHODS = ["sarsa", "q-learning", "expected-sarsa", "mc", "double-q"]


def list_state_values(lesson, **length):
    return list(tdviz.run(lesson, **length).learners[0].state_values.values())


def assert_close(curve, points, expected, error):
    """Within four combined standard errors. For a range of points, the mean's is at most theirs."""
    tolerance = 4 * np.hypot(np.mean(curve.stderr[points]), error)
    assert np.mean(curve.mean[points]) == pytest.approx(expected, abs=tolerance)


def test_policy_evaluation_sweeps():
    chain = tdviz.load("four-state").data["chain"] | {"learners": [{"method": "dp"}]}
    lesson = create_lesson({"chain": chain}, "test")
    sweeps = [
        list(tdviz.run(lesson, sweeps=count).learners[0].values.values()) for count in (1, 2, 3)
    ]
    assert sweeps == [[1, 1, 1], [2, 2, 1], [3, 2, 1]]
    chain |= {
        "transitions": chain["transitions"][::-1],
        "learners": [{"method": "dp", "sweep": "in-place"}],
    }
    assert tdviz.run(create_lesson({"chain": chain}, "test"), sweeps=1).learners[0].values == {
        "W": 3,
        "X": 2,
        "Y": 1,
    }


def test_the_robot():
    lesson = make_control_lesson(**ROBOT, learners=[{"method": "value-iteration"}])
    sweeps = [list_state_values(lesson, sweeps=count) for count in (1, 2, 3)]
    assert np.array(sweeps) == pytest.approx(np.array([[4, 0], [5.8, 3.6], [8.23, 5.22]]))
    optimal = pytest.approx([800 / 29, 720 / 29])
    assert list(tdviz.run(lesson).true_state_values.values()) == optimal
    lesson = make_control_lesson(**ROBOT, learners=[{"method": "policy-iteration"}])
    assert list_state_values(lesson, sweeps=600) == optimal


@pytest.mark.parametrize(
    ("keys", "expected", "tolerance"),
    [
        (SLIPPERY, {"r1c1": 0.852, "r2c3": 0.700, "r3c1": 0.745, "r3c4": 0.428}, 5e-4),
        (
            {
                "map": "S...\n.H.H\n...H\nH..G",
                "goal_reward": 1,
                "step_reward": 0,
                "exits": {"H": 0},
                "slip": "2/3",
                "gamma": 0.99,
            },
            {"r1c1": 0.542026},
            5e-7,
        ),
        (
            {
                "map": "S.H\n..G",
                "goal_reward": 1,
                "step_reward": 0,
                "exits": {"H": 0},
                "slip": 0.4,
                "gamma": 0.9,
            },
            {"r1c1": 0.580875},
            5e-7,
        ),
        (tdviz.load("windy").data["control"], {"r4c1": -15}, 1e-9),
        ({"map": "S.G", "step_reward": 0, "goal_reward": -1}, {"r1c1": 0}, 0),
        ({"map": "S.G", "step_reward": 0, "goal_reward": 1}, {"r1c1": 1}, 0),
    ],
)
def test_optimal_values_of_grids(keys, expected, tolerance):
    values = tdviz.run(make_control_lesson(**keys), steps=0).true_state_values
    assert {state: values[state] for state in expected} == pytest.approx(expected, abs=tolerance)


def test_endless_reward_has_no_optimal_values_and_learning_still_runs():
    result = tdviz.run(make_control_lesson(**ROBOT | {"gamma": 1}), steps=50)
    assert np.isnan(list(result.true_state_values.values())).all()
    assert np.isfinite(list(result.learners[0].values.values())).all()


def test_given_actions_and_an_initial_table():
    lesson = make_control_lesson(
        gamma=0.5,
        initial_value={"Low": {"rest": 1, "work": 2}, "High": {"rest": 4, "work": -1}},
        episodes=["Low work 3 High work -2 Low rest 6"],
        learners=[{"method": "q-learning"}, {"method": "sarsa"}],
    )
    values = [list(each.values.values()) for each in tdviz.run(lesson).learners]
    assert values == [[3.5, 3.5, 4, -0.625], [3.5, 2.25, 4, -1.25]]


def test_sarsa_skips_a_sample_without_a_next_action():
    lesson = make_control_lesson(episodes=["(A, go, B, 2)", "(B, go, A, 4)"], initial_value=1)
    sarsa, q_learning, _ = tdviz.run(lesson).learners
    assert (len(sarsa.updates), q_learning.values) == (0, {"A go": 2, "B go": 3.5})


def test_double_q_selects_with_one_table_and_values_with_the_other():
    lesson = make_control_lesson(
        gamma=0.5,
        actions=["a", "b"],
        states=["A", "B"],
        episodes=["A, a, 2, B"],
        learners=[{"method": "double-q"}],
    )
    simulation = Timeline(lesson.get_config()).simulation
    table = int(tdviz.run(lesson).learners[0].updates.table[0])
    tables = simulation.learner_states[0].agent.tables
    tables[table][1], tables[1 - table][1] = [3, 1], [-2, 4]
    after, rollout = simulation.advance_steps(1, AdvanceOptions())
    assert rollout.updates[0].target.tolist() == [1]
    assert after.get_named_estimates(0)["A a"] == 0.25


def test_ucb_bounds():
    pulls = [["Red", 1], ["Red", 1], ["Red", 0], ["Red", 1], ["Blue", 0]]
    bandit = {
        "arms": [{"name": "Red"}, {"name": "Blue"}],
        "pulls": pulls,
        "learners": [{"method": "ucb"}],
    }
    lesson = create_lesson({"bandit": bandit}, "test")
    bounds = lesson.get_config().learners[0].compute_bounds(SCALAR_BACKEND, [0.75, 0], [4, 1], 6)
    assert bounds == pytest.approx([2.0886, 2.6771], abs=5e-5)
    assert tdviz.run(lesson, steps=6).learners[0].updates.state[-1] == 1


@pytest.mark.parametrize("seed", range(12))
def test_planners_match_plain_loops(seed):
    rows = make_transitions(seed)
    methods = [{"method": "value-iteration", "sweep": each} for each in ("synchronous", "in-place")]
    for gamma in (0.9, 1):
        lesson = make_mdp_lesson(
            seed, [*methods, {"method": "policy-iteration", "tolerance": 1e-10}], gamma=gamma
        )
        early = tdviz.run(lesson, sweeps=3).learners
        assert early[0].state_values == pytest.approx(iterate_values(rows, gamma, 3))
        assert early[1].state_values == pytest.approx(iterate_values(rows, gamma, 3, in_place=True))
        late = tdviz.run(lesson, sweeps=400)
        optimal = pytest.approx(iterate_values(rows, gamma, 400), abs=1e-7)
        assert (late.true_state_values, late.learners[2].state_values) == (optimal, optimal)


@pytest.mark.parametrize("method", SAMPLING_METHODS[:4])
@pytest.mark.parametrize("seed", range(6))
def test_learners_match_plain_loops(method, seed):
    lesson = make_mdp_lesson(seed, [{"method": method, "alpha": 0.3}])
    mdp = lesson.get_config().environment
    timeline = Timeline(lesson.get_config())
    timeline.seek_step(tdviz.run(lesson, episodes=25).steps)
    moves = timeline.recent.moves[0]
    columns = zip(moves.pair, moves.reward, moves.next_state, strict=True)
    steps = [
        (*mdp.names[pair].split(), reward, mdp.state_names[next_state])
        for pair, reward, next_state in columns
    ]
    expected = learn_from_moves(method, make_transitions(seed), steps, 0.9, 0.3)
    assert timeline.simulation.get_named_estimates(0) == pytest.approx(expected)


@pytest.mark.parametrize(
    "keys", [{"start": ["s0", "s1"]}, {"episodes": ["s0, a, 1, end"]}, {"step_limit": 2}]
)
def test_an_experiments_run_equals_the_windows(keys):
    methods = [*SAMPLING_METHODS, "n-step-sarsa", "dyna-q"]
    learners = [{"method": each, "epsilon": 0.3} for each in methods]
    lesson = make_mdp_lesson(3, learners, experiment={"episodes": 40}, **keys)
    curves = create_recorder(create_lesson_request(lesson, None)).measure_runs(range(1))["return"]
    rollouts = SimulationRunner(lesson.get_config()).iterate_rollouts(RunLength(episodes=40))
    for curve, *tables in zip(curves, *(each.moves for _, each in rollouts), strict=True):
        returns = [*moves.episode_return[moves.done] for moves in tables]
        assert curve[:, 0].tolist() == returns


def test_replay_is_exact_however_a_run_is_divided():
    methods = [*SAMPLING_METHODS, "n-step-sarsa", "dyna-q", "value-iteration", "policy-iteration"]
    lesson = make_mdp_lesson(5, [{"method": each} for each in methods])
    timeline = Timeline(lesson.get_config())
    for step in (*range(30), 1500, 7, 1200):
        timeline.seek_step(step)
    expected = [each.values for each in tdviz.run(lesson, steps=1200).learners]
    assert list(map(timeline.simulation.get_named_estimates, range(len(methods)))) == expected


def test_with_one_action_control_is_td():
    chain = tdviz.load("bellman").data["chain"]
    rows = [row | {"action": "go"} for row in chain["transitions"]]
    learners = [{"method": each, "alpha": 0.2} for each in SAMPLING_METHODS[:3]]
    lesson = make_control_lesson(transitions=rows, terminal=chain["terminal"], learners=learners)
    expected = tdviz.run(tdviz.load("bellman"), steps=200).learners[1].values
    for learner in tdviz.run(lesson, steps=200).learners:
        assert learner.state_values == pytest.approx(expected)


def test_the_bellman_lesson_is_exact_after_three_sweeps():
    result = tdviz.run(tdviz.load("bellman"), sweeps=3)
    assert result.learners[0].values == pytest.approx(result.true_values)
    assert all(each.values != pytest.approx(result.true_values) for each in result.learners[1:])


def test_the_slippery_lesson_takes_the_long_way():
    for learner in tdviz.run(tdviz.load("slippery-grid"), sweeps=200).learners:
        assert learner.values["r3c3 left"] == max(
            learner.values[f"r3c3 {each}"] for each in ("up", "right", "down", "left")
        )


def test_maximization_bias():
    q_learning, double = (
        each.curves["optimal"]
        for each in tdviz.experiment(tdviz.load("maximization-bias")).learners
    )
    for episode, single, both in (
        (20, (0.062, 0.002), (0.709, 0.005)),
        (100, (0.535, 0.005), (0.906, 0.003)),
        (300, (0.881, 0.003), (0.932, 0.003)),
    ):
        assert_close(q_learning, episode - 1, *single)
        assert_close(double, episode - 1, *both)


def test_windy_gridworld():
    (sarsa,) = tdviz.experiment(tdviz.load("windy"), runs=200).learners
    assert_close(sarsa.curves["return"], slice(150, 200), -22.14, 0.12)


def test_monte_carlo_control():
    keys = {"epsilon": 0.2, "step_limit": 10**6, "experiment": {"runs": 300, "episodes": 300}}
    (learner,) = tdviz.experiment(
        make_control_lesson(**SLIPPERY | keys, learners=[{"method": "mc"}])
    ).learners
    assert_close(learner.curves["return"], slice(200, 300), 0.455, 0.009)


def test_ucb_on_the_testbed():
    ucb, epsilon_greedy = (
        each.curves["reward"] for each in tdviz.experiment(tdviz.load("ucb")).learners
    )
    assert_close(ucb, 10, 1.087, 0.018)
    assert_close(ucb, 11, 0.931, 0.019)
    assert_close(ucb, slice(900, 1000), 1.507, 0.009)
    assert ucb.mean[100:].mean() > epsilon_greedy.mean[100:].mean()


LOOP = [{"from": "A", "action": "stay", "to": "A"}]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"transitions": [LOOP[0] | {"probability": 0.7}]}, "from 'A' under 'stay' add up to 0.7"),
        (
            {"transitions": LOOP, "episodes": ["A, stya, 1, A"]},
            "unknown action 'stya'; did you mean 'stay'",
        ),
        ({"transitions": LOOP, "initial_value": {"A": {"go": 1}}}, "unknown action 'go'"),
        ({"map": "S.G", "wind": [1]}, "each of the 3 columns, not 1"),
        ({"map": "S.G", "transitions": LOOP}, "a grid has no 'transitions'"),
        ({"episodes": ["A, go, 1"], "learners": [{"method": "value-iteration"}]}, "needs a model"),
        ({"episodes": ["A 1 B 2"]}, "no actions"),
        ({"transitions": LOOP}, "may never end; set step_limit"),
        ({"transitions": [LOOP[0] | {"action": f"a{n}"} for n in range(101)]}, "the limit is 100"),
    ],
)
def test_bad_input_is_named(keys, message):
    with pytest.raises(LessonError, match=message):
        tdviz.run(make_control_lesson(**keys), episodes=2)


def test_an_in_place_sweep_is_the_same_one_state_at_a_time():
    learners = [{"method": "value-iteration", "sweep": "in-place"}]
    config = vary_lesson("slippery-grid", learners=learners).get_config()
    by_wave, by_state = Timeline(config), Timeline(config)
    by_wave.seek_step(40)
    for step in range(1, 41):
        by_state.seek_step(step)
    assert_same_columns(by_wave.recent.updates[0], by_state.recent.updates[0])
