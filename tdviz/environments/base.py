"""The interface of every environment, and the record of its experience."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, override

import numpy as np

from tdviz.core.arrays import (
    EMPTY_INDICES,
    RELATIVE_TOLERANCE,
    BoolArray,
    ColumnTable,
    FloatArray,
    IntArray,
)
from tdviz.core.errors import LessonError
from tdviz.environments.bellman import BellmanModel


@dataclass(frozen=True, eq=False)
class Trajectory(ColumnTable):
    """Transitions in order, as [step] for one run or [step, run] for many."""

    state: IntArray
    reward: FloatArray
    next_state: IntArray
    terminated: BoolArray  # next_state is terminal
    truncated: BoolArray  # the episode stops at a non-terminal state

    @classmethod
    def from_rows(cls, rows: list[tuple[int, float, int, bool, bool]]) -> Trajectory:
        """Return the trajectory of one run, from a tuple of the five fields for each step."""
        table = np.array(rows, "i8,f8,i8,?,?")
        return cls(*(table[field].copy() for field in table.dtype.names or ()))

    @property
    def done(self) -> BoolArray:
        return self.terminated | self.truncated

    def count_previous_episodes(self) -> IntArray:
        """Return, for each step, the number of episodes that stopped before it."""
        done = self.done
        return np.cumsum(done, axis=0) - done


class Environment(ABC):
    """An immutable problem. Instances compare by identity."""

    model_key: ClassVar[str] = ""  # the lesson key that supplies a model, if it is optional

    names: tuple[str, ...]  # what each estimate is of: a state, an arm or a state-action pair
    has_model: bool = True  # False if there is only given experience

    @property
    def estimated_indices(self) -> IntArray:
        """The indices of the `names` that have an estimate."""
        return np.arange(len(self.names))

    @property
    def subject_names(self) -> tuple[str, ...]:
        """The names that an update's `state` indexes. They begin with `names`."""
        return self.names

    @property
    def bellman_model(self) -> BellmanModel:
        """The model that a planner reads. Raises LessonError if there are no states."""
        raise LessonError("this panel has no sweeps; give a number of steps (--steps N)")

    @property
    def sweep_length(self) -> int:
        """The number of steps in which a planner updates each state once."""
        return len(self.bellman_model.states)

    @property
    def given_step_count(self) -> int:
        """The number of steps that are given, and are played before any are sampled."""
        return 0

    @property
    def given_episode_ends(self) -> IntArray:
        """The number of the last step of each given episode."""
        return EMPTY_INDICES

    @property
    def step_limit(self) -> int | None:
        """The number of steps after which a run has no more experience, if any."""
        return None if self.has_model else self.given_step_count

    @property
    def is_episodic(self) -> bool:
        """Whether every episode is certain to stop."""
        return False

    @cached_property
    def noise_floor(self) -> float:
        """The magnitude below which a value is rounding error. It scales with the rewards."""
        magnitudes = np.abs(self.list_rewards())
        magnitudes = magnitudes[magnitudes > 0]
        if not len(magnitudes):
            return 0.0
        # A tiny reward keeps its digits beside a huge one.
        return float(min(RELATIVE_TOLERANCE * magnitudes.max(), 1e-6 * magnitudes.min()))

    @abstractmethod
    def list_rewards(self) -> FloatArray:
        """Return the mean rewards and given rewards, which set the problem's scale."""

    def estimate_step_count(self, episode_count: int) -> float:
        """Return about how many steps `episode_count` episodes take. Raises LessonError."""
        raise LessonError("this panel has no episodes; give a number of steps (--steps N)")


class MarkovEnvironment(Environment):
    """An environment of states and transitions, whose given experience is episodes."""

    model_key = "transitions"

    given: Trajectory

    @property
    @override
    def given_step_count(self) -> int:
        return len(self.given)

    @cached_property
    @override
    def given_episode_ends(self) -> IntArray:
        return np.flatnonzero(self.given.done) + 1
