"""A tabular MDP with unequal numbers of actions, and with stochastic outcomes and rewards."""

from collections import Counter

import numpy as np
import pytest

from tdviz.algorithms.expected_sarsa import ExpectedSarsa
from tdviz.algorithms.q_learning import QLearning
from tdviz.algorithms.sarsa import Sarsa
from tdviz.environments.mdp import TabularMDP
from tdviz.environments.outcomes import Outcomes
from tdviz.simulation.config import RunConfig, RunLength
from tdviz.simulation.experiment import create_recorder
from tdviz.simulation.request import ExperimentRequest
from tdviz.simulation.runner import SimulationRunner

# Each row is a state-action pair, a next state, a probability, a mean reward and its deviation.
OUTCOMES = [
    (0, 1, 0.25, -1, 0),
    (0, 2, 0.75, -2, 0),
    (1, 2, 1, -3, 0),
    (2, 2, 1, -1, 2),
    (3, 0, 1, -4, 0),
]
MDP = TabularMDP(
    state_names=("A", "B", "End"),
    action_names=(("risk", "safe", "noisy"), ("back",), ()),
    outcomes=Outcomes(*map(np.array, zip(*OUTCOMES, strict=True))),
    is_terminal=np.array([False, False, True]),
    is_active=np.array([True, True, False]),
    start_probabilities=np.array([1.0, 0, 0]),
    episode_step_limit=50,
)


def run_learner(learner, step_count):
    runner = SimulationRunner(RunConfig(MDP, (learner,)))
    simulations, rollouts = zip(*runner.iterate_rollouts(RunLength(steps=step_count)), strict=True)
    first, *rest = (rollout.updates[0] for rollout in rollouts)
    return simulations[-1], first.append_rows(*rest)


def test_outcomes_and_rewards_follow_their_distributions():
    _, updates = run_learner(QLearning(epsilon=1), 30_000)
    risky = Counter(updates.next_state[updates.state == 0].tolist())
    assert risky[1] / risky.total() == pytest.approx(0.25, abs=4 * 0.433 / risky.total() ** 0.5)
    noisy = updates.reward[updates.state == 2]
    assert noisy.mean() == pytest.approx(-1, abs=4 * 2 / len(noisy) ** 0.5)
    assert noisy.std() == pytest.approx(2, rel=4 / (2 * len(noisy)) ** 0.5)
    assert updates.terminated.tolist() == (updates.next_state == 2).tolist()


def test_a_missing_action_is_in_no_maximum_or_mean():
    for learner in (QLearning(epsilon=0.5), ExpectedSarsa(epsilon=0.5)):
        _, updates = run_learner(learner, 500)
        into_b = updates[updates.next_state == 1]
        assert len(into_b) and (into_b.next_value[1:] < 0).all()
        assert into_b.next_value.tolist() == into_b.next_action_values[:, 0].tolist()


@pytest.mark.parametrize("algorithm", [Sarsa, QLearning, ExpectedSarsa])
def test_a_run_in_a_batch_equals_the_run_alone(algorithm):
    learners = (algorithm(epsilon=0.3), algorithm(alpha=None))
    recorder = create_recorder(ExperimentRequest(MDP, learners, 0, 40, RunLength(episodes=30)))
    batch = recorder.measure_runs(range(40))["return"]
    for run in (0, 17, 39):
        assert recorder.measure_runs(range(run, run + 1))["return"][..., 0] == pytest.approx(
            batch[..., run], rel=1e-14
        )
