"""The bandit runner. It serves a single run and an experiment alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tdviz.algorithms.base import StepSize, apply_update, vectorize_learners
from tdviz.algorithms.families import BanditAlgorithm
from tdviz.core.arrays import FloatArray
from tdviz.core.backends import Backend, Buffer, Flags, Indices, Values
from tdviz.environments.bandit import Bandit, RewardBlock


@dataclass(frozen=True, eq=False)
class PullBlock:
    """Everything random about consecutive pulls."""

    first_step: int  # the number of earlier pulls
    rewards: RewardBlock
    explore_draws: FloatArray  # [step, run]
    choice_draws: FloatArray
    forced_arm: int | None = None  # the arm of the first pull

    def __len__(self) -> int:
        return len(self.choice_draws)


@dataclass(frozen=True, slots=True)
class BanditLog:
    """One row a pull. Only a single agent's log has `details`."""

    reward: Buffer[Values]
    is_optimal: Buffer[Flags]
    details: PullDetails | None = None


class PullDetails:
    def __init__(self, backend: Backend, row_count: int) -> None:
        self.state: Buffer[Indices] = backend.allocate_rows(row_count, np.int64)
        self.visit_count: Buffer[Indices] = backend.allocate_rows(row_count, np.int64)
        self.greedy: Buffer[Flags] = backend.allocate_rows(row_count, bool)
        self.true_mean: Buffer[Values] = backend.allocate_rows(row_count)
        self.old: Buffer[Values] = backend.allocate_rows(row_count)
        self.alpha: Buffer[Values] = backend.allocate_rows(row_count)
        self.new: Buffer[Values] = backend.allocate_rows(row_count)


@np.errstate(all="ignore")
def run_bandit(
    bandit: Bandit,
    learners: Sequence[BanditAlgorithm],
    backend: Backend,
    block: PullBlock,
    estimates: Any,
    pull_counts: Any,
    log: BanditLog,
) -> None:
    """Pull an arm and apply Q(A) ← Q(A) + α [R − Q(A)], for each step of `block`.

    Args:
        bandit: The environment.
        learners: The learners of `backend`'s agents, all of one class.
        backend: The agents. A vector backend's are [learner, run].
        block: The random numbers.
        estimates: A list by arm, or an array [arm, learner, run]. It is updated in place.
        pull_counts: The same.
        log: Receives a row for each step.
    """
    select_arm = vectorize_learners(learners, backend, learners[0]).select_arm
    compute_alpha = StepSize.from_learners(learners, backend).compute_alpha
    flat_estimates = estimates.ravel() if isinstance(estimates, np.ndarray) else estimates
    flat_counts = pull_counts.ravel() if isinstance(pull_counts, np.ndarray) else pull_counts
    noise: Buffer[Values] = backend.create_table(bandit.noise)
    is_bernoulli: Buffer[Flags] = backend.create_table(bandit.is_bernoulli)
    has_noise = bool(bandit.noise.any())
    has_bernoulli_arm = bool(bandit.is_bernoulli.any())
    means = block.rewards.means
    shape = block.choice_draws.shape
    flat_means: Buffer[Values] = backend.view_rows(means.ravel())
    run_count = shape[1]
    mean_offsets = np.arange(0, means.size, means[0].size)[:, None] + np.arange(run_count)
    rows: list[Buffer[Any]] = [
        backend.view_rows(np.broadcast_to(mean_offsets, shape)),
        backend.view_rows(np.broadcast_to(means.max(axis=1), shape)),
        backend.view_rows(block.explore_draws),
        backend.view_rows(block.choice_draws),
    ]
    normals: Buffer[Values] = backend.view_rows(block.rewards.normals)
    bernoulli_draws: Buffer[Values] = backend.view_rows(block.rewards.bernoulli_draws)
    given = slice(block.first_step, block.first_step + len(block))
    given_rewards = bandit.given_rewards[given].tolist()
    forced_arms = bandit.given_arms[given].tolist()
    if not forced_arms and block.forced_arm is not None:
        forced_arms = [block.forced_arm]
    forced_count = len(forced_arms)
    given_count = len(given_rewards)
    agent_indices = backend.agent_indices
    agent_count = backend.agent_count
    details = log.details

    for i, (mean_offset, best_mean, explore_draw, choice_draw) in enumerate(
        zip(*rows, strict=True)
    ):
        if i < forced_count:
            arm = forced_arms[i]
        else:
            arm = select_arm(
                backend, estimates, pull_counts, block.first_step + i + 1, explore_draw, choice_draw
            )
        reward = mean = flat_means[mean_offset + arm * run_count]
        if i < given_count:
            reward = given_rewards[i]
        else:
            if has_noise:
                reward = mean + noise[arm] * normals[i]
            if has_bernoulli_arm:
                success = 1.0 * (bernoulli_draws[i] < mean)
                reward = backend.select_where(is_bernoulli[arm], success, reward)

        index = arm * agent_count + agent_indices
        flat_counts[index] = pull_count = flat_counts[index] + 1
        alpha = compute_alpha(pull_count)
        old = flat_estimates[index]
        if details is not None:
            details.greedy[i] = old == backend.reduce_max(estimates)
        flat_estimates[index] = new = apply_update(old, reward, alpha)

        log.reward[i] = reward
        log.is_optimal[i] = mean == best_mean
        if details is not None:
            details.state[i] = arm
            details.visit_count[i] = pull_count
            details.true_mean[i] = mean
            details.old[i] = old
            details.alpha[i] = alpha
            details.new[i] = new
