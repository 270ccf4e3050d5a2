"""The distribution of each learner's target for one state, with its estimates held fixed."""

from dataclasses import dataclass, replace

import numpy as np

from tdviz.algorithms.families import PredictionAlgorithm
from tdviz.algorithms.returns import compute_discounted_sums, compute_returns
from tdviz.core.arrays import RELATIVE_TOLERANCE, FloatArray
from tdviz.core.parallel import Heartbeat
from tdviz.core.random_streams import RandomStreams
from tdviz.environments.base import Trajectory
from tdviz.environments.mrp import MarkovRewardProcess
from tdviz.environments.trajectory_sampler import TrajectorySampler

_MAX_SAMPLE_COUNT = 4000
_MAX_STEP_COUNT = 20_000
_MAX_ELEMENT_COUNT = 2**19


@dataclass(frozen=True, eq=False)
class TargetRequest:
    chain: MarkovRewardProcess
    learners: tuple[PredictionAlgorithm, ...]
    estimates: tuple[FloatArray, ...]  # by learner
    state: int
    seed: int


@dataclass(frozen=True, eq=False)
class TargetDistribution:
    """The bias and the variance are exact. They are NaN if the learner never has a target."""

    samples: FloatArray
    bias: float
    variance: float


@np.errstate(all="ignore")
def compute_target_distributions(
    request: TargetRequest, heartbeat: Heartbeat
) -> list[TargetDistribution]:
    """Return each learner's distribution. `heartbeat` is called before each."""
    state = request.state
    start_probabilities = 1.0 * (np.arange(len(request.chain.names)) == state)
    chain = replace(
        request.chain, start_probabilities=start_probabilities, given=request.chain.given[:0]
    )
    mean_length = request.chain.expected_episode_lengths[state]
    step_count = int(min(np.nan_to_num(12 * mean_length, nan=1000), _MAX_STEP_COUNT))
    run_count = min(_MAX_SAMPLE_COUNT, max(100, _MAX_ELEMENT_COUNT // step_count))
    sampler = TrajectorySampler.create_initial_state(
        chain, RandomStreams(request.seed, range(run_count))
    )
    _, trajectory = sampler.sample_steps(step_count)
    distributions = []
    for learner, values in zip(request.learners, request.estimates, strict=True):
        heartbeat()
        if learner.horizon is None and not chain.is_episodic:
            distributions.append(TargetDistribution(np.empty(0), np.nan, np.nan))
            continue
        means, variances = compute_target_moments(chain, learner, values)
        mean = float(means[state])
        if learner.is_planner:  # its target is the mean itself
            variances = np.zeros_like(variances)
        true_value = float(request.chain.get_true_values(learner.gamma)[state])
        is_unbiased = np.isclose(mean, true_value, rtol=RELATIVE_TOLERANCE, atol=0)
        is_constant = variances[state] < np.square(RELATIVE_TOLERANCE * mean)
        distribution = TargetDistribution(
            samples=np.array([mean])
            if learner.is_planner
            else _compute_first_targets(trajectory, learner, values),
            bias=0.0 if is_unbiased else mean - true_value,
            variance=0.0 if is_constant else float(variances[state]),
        )
        distributions.append(distribution)
    return distributions


@np.errstate(all="ignore")
def compute_target_moments(
    chain: MarkovRewardProcess, learner: PredictionAlgorithm, values: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Return the exact mean and variance of `learner`'s target at each state, given `values`.

    A target is a reward plus a weight times the next state's target. Its variance is therefore the
    variance of that one step, plus the squared weight times the next state's variance.
    """
    edges = chain.possible_edges
    gamma = learner.gamma

    def compute_step_variances(edge_targets: FloatArray, means: FloatArray) -> FloatArray:
        return edges.noise**2 + (edge_targets - means[edges.source]) ** 2

    if learner.trace_decay is None:
        means = values
        variances = np.zeros_like(values)
        for _ in range(learner.horizon or 0):
            edge_targets = edges.reward + gamma * means[edges.next_state]
            means = chain.compute_expectation(edge_targets)
            step_variances = compute_step_variances(edge_targets, means)
            next_variances = variances[edges.next_state]
            variances = chain.compute_expectation(step_variances + gamma**2 * next_variances)
        return means, variances
    weight = gamma * learner.trace_decay
    amounts = edges.reward + gamma * (1 - learner.trace_decay) * values[edges.next_state]
    means = chain.compute_discounted_sum(amounts, weight)
    step_variances = compute_step_variances(amounts + weight * means[edges.next_state], means)
    variances = chain.compute_discounted_sum(np.nan_to_num(step_variances), weight**2)
    return means, np.where(np.isfinite(means), variances, np.nan)


def _compute_first_targets(
    trajectory: Trajectory, learner: PredictionAlgorithm, values: FloatArray
) -> FloatArray:
    """Return the target of each run's first step. With traces it is the λ-return."""
    decay = learner.trace_decay
    if decay is not None and learner.horizon is not None:
        amounts = trajectory.reward + learner.gamma * (1 - decay) * values[trajectory.next_state]
        discounts = np.where(trajectory.done, 0.0, learner.gamma * decay)
        return np.asarray(compute_discounted_sums(amounts, discounts, len(trajectory))[0])
    returns = compute_returns(trajectory[: learner.horizon], learner)[0]
    targets = returns.reward_sum + returns.discount * values[returns.next_state]
    return np.asarray(targets[returns.is_due])
