"""A chain's true values, and the sampling of its transitions."""

from collections import Counter

import numpy as np
import pytest
from pytest import approx

import tdviz
from tdviz.core.random_streams import RandomStreams, Stream
from tdviz.environments import outcomes
from tdviz.environments.trajectory_sampler import TrajectorySampler
from tests.support.lessons import make_lesson, make_random_chain, make_transition, vary_lesson


@pytest.mark.parametrize("seed", range(20))
def test_true_values_satisfy_bellmans_equation(seed):
    lesson = make_random_chain(seed)
    chain = lesson.data["chain"]
    truth = tdviz.run(lesson).true_values
    for state, value in truth.items():
        transitions = [
            transition for transition in chain["transitions"] if transition["from"] == state
        ]
        targets = [
            transition["reward"] + chain["gamma"] * truth.get(transition["to"], 0)
            for transition in transitions
        ]
        assert value == approx(np.mean(targets), abs=1e-12)


def test_moves_and_starts_follow_their_probabilities():
    transitions = [
        make_transition("A", destination, probability=p)
        for destination, p in (("X", 0.2), ("B", 0), ("Y", 0.8))
    ]
    chain = {"start": {"A": 0.75, "B": 0.25}, "terminal": ["X", "Y"]}
    lesson = make_lesson(chain=chain | {"transitions": [*transitions, make_transition("B", "X")]})
    result = tdviz.run(lesson, steps=40_000)
    names = np.array(result.states)
    steps = result.transitions
    seen = Counter(np.char.add(names[steps.state], names[steps.next_state]).tolist())
    shares = {move: count / 40_000 for move, count in seen.items()}
    assert shares == approx({"AX": 0.15, "AY": 0.6, "BX": 0.25}, abs=4 * 0.5 / 200)


@pytest.mark.parametrize("cells", [1, 40, 2**18])
@pytest.mark.parametrize("runs", [1, 20])
def test_a_draw_picks_the_edge_whose_share_holds_it(cells, runs, monkeypatch):
    monkeypatch.setattr(outcomes, "_MAX_TABLE_SIZE", cells)
    rng = np.random.default_rng(0)
    names = "ABCDEZ"
    shares = {state: rng.dirichlet(np.ones(6)) for state in "ABCDE"}
    transitions = [
        make_transition(state, destination, probability=float(p))
        for state, own in shares.items()
        for destination, p in zip(names, own, strict=True)
    ]
    keys = {"start": {"A": 0.5, "C": 0.5}, "terminal": "Z", "transitions": transitions}
    chain = make_lesson(chain=keys).get_config().environment
    draws = RandomStreams(3, range(runs))
    assert bool(chain.guide_table.comparison_count) == (cells < 100)
    steps = TrajectorySampler.create_initial_state(chain, draws).sample_steps(300)[1]
    moves = draws.draw_uniform_pairs(Stream.TRANSITION, 0, 300)[0]
    for state, next_state, move in zip(
        steps.state.flat, steps.next_state.flat, moves.flat, strict=True
    ):
        assert chain.names[next_state] == names[(shares[chain.names[state]].cumsum() <= move).sum()]
    assert (steps.state[1:] == steps.next_state[:-1])[~steps.done[:-1]].all()


@pytest.mark.parametrize(
    ("gamma", "truth"),
    [(1, [n / 6 for n in range(1, 6)]), (0.9, [0.0655, 0.1456, 0.2580, 0.4277, 0.6925])],
)
def test_true_values_of_the_walk(gamma, truth):
    actual = tdviz.run(vary_lesson("random-walk", gamma=gamma)).true_values
    assert list(actual.values()) == approx(truth, abs=1e-15 if gamma == 1 else 5e-5)


@pytest.mark.parametrize("size", [5, 19, 300])
def test_true_values_are_right_to_the_last_bit(size):
    transitions = [
        make_transition(at, at + by, int(at + by > size))
        for at in range(1, size + 1)
        for by in (-1, 1)
    ]
    walk = make_lesson(chain={"terminal": [0, size + 1], "transitions": transitions})
    assert tdviz.run(walk, steps=1).true_values == {
        str(at): at / (size + 1) for at in range(1, size + 1)
    }


def test_endless_reward_has_no_true_value_and_learning_still_runs():
    result = tdviz.run(vary_lesson("continuing", gamma=1), steps=4)
    assert np.isnan(list(result.true_values.values())).all()
    assert result.learners[0].values["D"] == 0.5


def test_only_states_that_lead_to_endless_reward_lack_a_value():
    transitions = [
        make_transition("A", "B"),
        make_transition("A", "C"),
        make_transition("B", "B", 1),
        make_transition("C", "D", 2),
        make_transition("D", "D"),
    ]
    truth = tdviz.run(make_lesson(chain={"transitions": transitions})).true_values
    assert truth == approx({"A": np.nan, "B": np.nan, "C": 2, "D": 0}, nan_ok=True)
