"""Fix a chain's scale before its run, from the values that its estimates are likely to take."""

from functools import lru_cache

import numpy as np

from tdviz.algorithms.base import Algorithm
from tdviz.core.arrays import FloatArray
from tdviz.environments.base import Trajectory
from tdviz.environments.mrp import MarkovRewardProcess
from tdviz.gui.diagrams.value_scale import ValueScale

_MAX_SWEEP_COUNT = 60
_MAX_BOUND_RATIO = 2  # to the expected values; a wider scale would flatten their levels
_HEADROOM = 1.25  # for estimates that fluctuate around the true values, where no bound is near
_NOISE_MULTIPLE = 2  # of a reward's standard deviation


def plan_scale(chain: MarkovRewardProcess, learners: tuple[Algorithm, ...]) -> ValueScale:
    """Return the scale for `learners` on `chain`. It depends on neither α nor the seed."""
    initial_values = frozenset(each.initial_value for each in learners)
    can_overshoot = any(each.can_diverge for each in learners)
    return _plan_scale(chain, learners[0].gamma, initial_values, can_overshoot)


@lru_cache(maxsize=8)
@np.errstate(all="ignore")
def _plan_scale(
    chain: MarkovRewardProcess,
    gamma: float,
    initial_values: frozenset[float | tuple[float, ...]],
    can_overshoot: bool,
) -> ValueScale:
    initial = np.array([chain.create_initial_values(each) for each in initial_values])
    true_values = np.nan_to_num(chain.get_true_values(gamma), posinf=0, neginf=0)
    expected = np.array(
        [_bound_given_targets(chain.given, gamma, initial, sign) for sign in (-1, 1)]
    )
    bounds = np.array([_bound_all_targets(chain, gamma, initial, sign) for sign in (-1, 1)])
    extent = max(np.abs(expected).max(), np.abs(true_values).max())
    if np.abs(bounds).max() <= _MAX_BOUND_RATIO * extent:
        values = [*expected, *bounds, *true_values]
    elif chain.has_model:
        rewards = np.concatenate([_bound_rewards(chain, sign) for sign in (-1, 1)])
        reward_limit = extent or np.inf
        values = [*expected, *_HEADROOM * true_values, *rewards.clip(-reward_limit, reward_limit)]
    else:
        values = [*expected]
    return ValueScale.from_values(np.array(values) * (_HEADROOM if can_overshoot else 1))


def _bound_rewards(chain: MarkovRewardProcess, sign: int) -> FloatArray:
    """Return each possible edge's greatest likely reward, or its least if `sign` is −1."""
    edges = chain.possible_edges
    return edges.reward + sign * _NOISE_MULTIPLE * edges.noise


def _bound_all_targets(
    chain: MarkovRewardProcess, gamma: float, initial: FloatArray, sign: int
) -> float:
    """Return the greatest target along any path, or the least if `sign` is −1.

    `initial` is [learner, state]. Paths are cut off after `_MAX_SWEEP_COUNT` steps.
    """
    edges = chain.possible_edges
    rewards = sign * _bound_rewards(chain, sign)
    bounds = (sign * initial).max(axis=0)
    for _ in range(_MAX_SWEEP_COUNT):
        targets = rewards + gamma * bounds[edges.next_state]
        if (targets <= bounds[edges.source]).all():
            break
        np.maximum.at(bounds, edges.source, targets)
    return sign * float(bounds.max())


def _bound_given_targets(given: Trajectory, gamma: float, initial: FloatArray, sign: int) -> float:
    """Return the greatest initial value, return or TD(0) target in `given`, for any α.

    With a `sign` of −1 it is the least. `initial` is [learner, state].
    """
    bounds: list[float] = (sign * initial).max(axis=0).tolist()
    columns = (given.state, sign * given.reward, given.next_state, given.done)
    steps = list(zip(*(column.tolist() for column in columns), strict=True))
    for state, reward, next_state, _ in steps:
        bounds[state] = max(bounds[state], reward + gamma * bounds[next_state])
    greatest = max(bounds)
    total = 0.0
    for _, reward, next_state, is_last in reversed(steps):
        total = reward + gamma * (bounds[next_state] if is_last else total)
        greatest = max(greatest, total)
    return sign * greatest
