"""A multi-armed bandit. All learners of a run face the same means and the same noise."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, override

import numpy as np

from tdviz.core.arrays import BoolArray, FloatArray, IntArray, accumulate_sum, replace_item
from tdviz.core.random_streams import RandomStreams, Stream
from tdviz.environments.base import Environment

NO_JUMP = -1


@dataclass(frozen=True, eq=False)
class Bandit(Environment):
    """Each array has one element an arm, except the two that hold the given pulls."""

    model_key = "arms"

    names: tuple[str, ...]
    mean: FloatArray
    spread: FloatArray  # the standard deviation of the initial mean across runs
    noise: FloatArray
    is_bernoulli: BoolArray
    amplitude: FloatArray
    period: FloatArray
    jump_step: IntArray  # the last pull with the old mean, or NO_JUMP
    jump_mean: FloatArray
    walk_deviation: FloatArray
    given_arms: IntArray
    given_rewards: FloatArray
    has_model: bool = True

    @property
    @override
    def given_step_count(self) -> int:
        return len(self.given_arms)

    @cached_property
    def is_drifting(self) -> BoolArray:
        has_jump = self.jump_step != NO_JUMP
        return np.asarray((self.amplitude != 0) | has_jump | (self.walk_deviation > 0))

    @cached_property
    def season_length(self) -> float | None:
        """The period of the first seasonal arm."""
        return float(self.period[self.amplitude != 0][0]) if self.amplitude.any() else None

    @override
    def list_rewards(self) -> FloatArray:
        return np.concatenate([self.mean, self.given_rewards])

    def compute_seasonal_offsets(self, steps: IntArray) -> FloatArray:
        """Return amplitude × sin(2π step / period) as [step, arm], exactly 0 at a half period."""
        phase = steps[:, None] % self.period / self.period
        return np.where(phase == 0.5, 0.0, self.amplitude * np.sin(2 * np.pi * phase))


@dataclass(frozen=True, eq=False)
class RewardBlock:
    """What determines the rewards of consecutive pulls, whichever arms are pulled."""

    means: FloatArray  # [step, arm, run], with a single step if no arm drifts
    normals: FloatArray  # [step, run]
    bernoulli_draws: FloatArray  # [step, run]

    def compute_rewards(self, bandit: Bandit) -> FloatArray:
        """Return what each arm would pay, as [step, arm, run]."""
        successes = self.bernoulli_draws[:, None] < self.means
        normal_rewards = self.means + bandit.noise[:, None] * self.normals[:, None]
        return np.where(bandit.is_bernoulli[:, None], successes, normal_rewards)


@dataclass(frozen=True, eq=False)
class ArmSampler:
    """The arms of each run after `step` pulls."""

    bandit: Bandit
    streams: RandomStreams
    step: int
    base_means: FloatArray  # [run, arm]: the means without the seasonal offset or reflection

    @classmethod
    def create_initial_state(cls, bandit: Bandit, streams: RandomStreams) -> Self:
        """Return the sampler at step 0, for the runs of `streams`."""
        normals = streams.draw_normals(Stream.INITIAL_MEAN, 0, len(bandit.names)).T
        return cls(bandit, streams, 0, np.ascontiguousarray(bandit.mean + bandit.spread * normals))

    def get_means(self) -> FloatArray:
        """Return the true means at the latest pull, as [run, arm]."""
        return np.asarray(self._compute_means(self.base_means[None], np.array([self.step]))[0])

    def replace_mean(self, arm: int, mean: float) -> Self:
        """Return a sampler in whose first run `arm` has `mean`, and drifts on from there."""
        bandit = self.bandit
        base_mean = mean - bandit.compute_seasonal_offsets(np.array([self.step]))[0, arm]
        if bandit.is_bernoulli[arm]:
            margin = abs(bandit.amplitude[arm])
            base_mean = min(max(base_mean, margin), 1 - margin)
        return replace(self, base_means=replace_item(self.base_means, (0, arm), base_mean))

    @np.errstate(all="ignore")
    def sample_steps(self, count: int) -> tuple[Self, RewardBlock]:
        """Return the sampler after `count` pulls, and the block for those pulls."""
        steps = np.arange(self.step + 1, self.step + count + 1)
        base_means = self._sample_base_means(steps)
        normals = bernoulli_draws = np.broadcast_to(0.0, (count, len(self.streams.runs)))
        if self.bandit.noise.any():
            normals = self.streams.draw_normals(Stream.ARM_NOISE, self.step, count)
        if self.bandit.is_bernoulli.any():
            bernoulli_draws = self.streams.draw_uniform_pairs(Stream.BERNOULLI, self.step, count)[0]
        block = RewardBlock(self._compute_means(base_means, steps).mT, normals, bernoulli_draws)
        return replace(self, step=self.step + count, base_means=base_means[-1].copy()), block

    def _sample_base_means(self, steps: IntArray) -> FloatArray:
        bandit = self.bandit
        if not bandit.is_drifting.any():
            return self.base_means[None]
        if bandit.walk_deviation.any():
            run_count, arm_count = self.base_means.shape
            start = self.step * arm_count
            normals = self.streams.draw_normals(Stream.DRIFT, start, len(steps) * arm_count)
            increments = normals.reshape(-1, arm_count, run_count)
            increments *= bandit.walk_deviation[:, None]
            increments[steps == 1] = 0  # a walk moves after each pull, so not before the first
            base_means = accumulate_sum(self.base_means.T, increments).mT
        else:
            base_means = np.repeat(self.base_means[None], len(steps), 0)
        for arm in np.flatnonzero(bandit.jump_step >= self.step):
            base_means[bandit.jump_step[arm] - self.step :, :, arm] = bandit.jump_mean[arm]
        return base_means

    @np.errstate(all="ignore")
    def _compute_means(self, base_means: FloatArray, steps: IntArray) -> FloatArray:
        bandit = self.bandit
        means = base_means
        is_reflected = bandit.is_bernoulli & (bandit.walk_deviation > 0)
        if is_reflected.any():
            wrapped = np.abs(means) % 2
            means = np.where(is_reflected, np.where(wrapped > 1, 2 - wrapped, wrapped), means)
        if bandit.season_length is None:
            return means
        return means + bandit.compute_seasonal_offsets(steps)[:, None]


def describe_arm(name: str) -> str:
    """Return `name` for a sentence, in which a bare number would read as an amount."""
    return f"arm {name}" if name[0].isdigit() else name
