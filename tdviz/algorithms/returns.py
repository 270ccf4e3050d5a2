"""The discounted sum of the next n rewards, for every step of a trajectory at once."""

from dataclasses import dataclass

import numpy as np

from tdviz.algorithms.families import PredictionAlgorithm
from tdviz.core.arrays import BoolArray, ColumnTable, FloatArray, IntArray, argsort_stable
from tdviz.environments.base import Trajectory


@dataclass(frozen=True, eq=False)
class NStepReturns(ColumnTable):
    """For each step, the parts of its target that do not depend on the estimates."""

    state: IntArray
    reward_sum: FloatArray
    discount: FloatArray
    next_state: IntArray
    end_index: IntArray  # the step of the last reward; past the trajectory if still incomplete
    is_due: BoolArray  # the return is complete, and this visit counts


def compute_returns(trajectory: Trajectory, learner: PredictionAlgorithm) -> NStepReturns:
    """Return `learner`'s return from each step of `trajectory`, in the trajectory's shape."""
    shape = trajectory.state.shape
    step_count = len(trajectory)
    horizon = learner.horizon
    indices = np.arange(step_count).reshape(-1, *[1] * (len(shape) - 1))
    if horizon == 1 and not learner.counts_first_visits_only:
        return NStepReturns(
            state=trajectory.state,
            reward_sum=trajectory.reward,
            discount=np.broadcast_to(learner.gamma, shape),
            next_state=trajectory.next_state,
            end_index=np.broadcast_to(indices, shape),
            is_due=np.ones(shape, bool),
        )
    done = trajectory.done
    episode_ends = np.minimum.accumulate(np.where(done, indices, step_count)[::-1])[::-1]
    end_index = episode_ends if horizon is None else np.minimum(episode_ends, indices + horizon - 1)
    clipped_end = np.minimum(end_index, step_count - 1)
    lengths = clipped_end - indices + 1
    max_length = int(lengths.max(initial=1))
    is_due = end_index < step_count
    if horizon is None:
        is_due &= np.take_along_axis(trajectory.terminated, clipped_end, 0)
    if learner.counts_first_visits_only:
        is_due &= _find_first_visits(trajectory)
    power_of_two = 1 << (max_length - 1).bit_length()  # the cheapest sufficient number of terms
    term_count = min(horizon or power_of_two, power_of_two)
    discounts = np.where(done, 0.0, learner.gamma)
    return NStepReturns(
        state=trajectory.state,
        reward_sum=compute_discounted_sums(trajectory.reward, discounts, term_count),
        discount=np.cumprod(np.full(max_length, learner.gamma))[lengths - 1],
        next_state=np.take_along_axis(trajectory.next_state, clipped_end, 0),
        end_index=end_index,
        is_due=is_due,
    )


@np.errstate(all="ignore")
def list_episode_returns(rewards: list[float], gamma: float) -> list[float]:
    """Return Gₜ = Rₜ₊₁ + γ Gₜ₊₁ for each step of an episode with `rewards`."""
    discounts = np.full(len(rewards), gamma)
    discounts[-1] = 0
    term_count = 1 << (len(rewards) - 1).bit_length()
    with np.errstate(all="ignore"):
        returns: list[float] = compute_discounted_sums(
            np.array(rewards), discounts, term_count
        ).tolist()
    return returns


def compute_discounted_sums(
    amounts: FloatArray, discounts: FloatArray, term_count: int
) -> FloatArray:
    """Return a₀ + d₀ (a₁ + d₁ (a₂ + …)) over `term_count` terms, from each row of `amounts`.

    Sums of 1, 2, 4, … terms are built by doubling, so the cost grows with log `term_count`. Each
    result depends only on its own terms, so it is the same however the steps are split into blocks.
    """
    sums = amounts.copy()
    discounts = discounts.copy()
    tail = None
    length = 1
    while 2 * length <= term_count:
        if term_count & length:
            tail = _extend_sums(sums.copy(), discounts, tail, length)
        _extend_sums(sums, discounts, sums, length)
        discounts[:-length] *= discounts[length:]
        length *= 2
    return _extend_sums(sums, discounts, tail, length)


def _extend_sums(
    sums: FloatArray, discounts: FloatArray, tail: FloatArray | None, length: int
) -> FloatArray:
    """Add to each of `sums`, which have `length` terms, the sum in `tail` that follows it."""
    if tail is not None:
        sums[:-length] += discounts[:-length] * tail[length:]
    return sums


def _find_first_visits(trajectory: Trajectory) -> BoolArray:
    """Return whether each step is the first to leave its state in its episode."""
    states = trajectory.state.T.ravel()
    done = trajectory.done.T.copy()
    done[..., -1:] = True  # the next run's steps follow
    episodes = np.cumsum(done) - done.ravel()
    order = argsort_stable(states)
    is_first = np.ones(len(order), bool)
    is_first[order[1:]] = (np.diff(states[order]) != 0) | (np.diff(episodes[order]) != 0)
    return is_first.reshape(done.shape).T
