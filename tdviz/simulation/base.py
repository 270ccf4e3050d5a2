"""The interface of one run. A simulation is immutable: advancing returns a new one."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from tdviz.algorithms.base import Algorithm
from tdviz.algorithms.naming import get_learner_names
from tdviz.core.arrays import (
    EMPTY_INDICES,
    AnyArray,
    BoolArray,
    FloatArray,
    IntArray,
    compute_rms_error,
)
from tdviz.core.random_streams import RandomStreams
from tdviz.core.records import Update, Updates
from tdviz.environments.base import Environment, Trajectory
from tdviz.simulation.config import Event, ParameterEvent, RunLength, Steering, SteeringEvent

DIVERGENCE_FACTOR = 1000  # an RMS error this many times the problem's scale has diverged

type Samples = dict[str, AnyArray]  # for charts: one row a sampled step, numbered by "step"


@dataclass(frozen=True, eq=False)
class Transitions(Trajectory):
    """One run's trajectory, with its steps and episodes numbered from 1."""

    step: IntArray
    episode: IntArray


@dataclass(frozen=True, eq=False)
class AgentTransitions(Transitions):
    """One learner's own transitions in an MDP."""

    pair: IntArray
    greedy: BoolArray
    next_action: IntArray  # if the rule selected it before its update, or else NO_ACTION
    remark: AnyArray  # why the step brought no update, or ""
    episode_return: FloatArray  # the episode's rewards so far

    def list_skipped_updates(self) -> dict[int, str]:
        """Return, by step, why an episode that was cut off there brought no update."""
        rows = self.truncated & (self.remark != "")
        return dict(zip(self.step[rows].tolist(), self.remark[rows].tolist(), strict=True))

    @classmethod
    def create_empty(cls) -> AgentTransitions:
        """Return a table with no rows."""
        steps = Trajectory.from_rows([])
        indices = steps.state
        return cls(
            **vars(steps),
            step=indices,
            episode=indices,
            pair=indices,
            greedy=steps.done,
            next_action=indices,
            remark=np.empty(0, object),
            episode_return=steps.reward,
        )


@dataclass(frozen=True, eq=False)
class AdvanceOptions:
    """What a caller of `Simulation.advance_steps` needs."""

    sample_steps: IntArray = field(
        default_factory=lambda: EMPTY_INDICES
    )  # ascending, from the current step on
    episode_limit: int | None = None  # stop once this many episodes are complete in total
    first_visible_step: float = 0  # the updates of earlier steps may be omitted


@dataclass(frozen=True, eq=False)
class Rollout:
    """The record of consecutive steps."""

    updates: tuple[Updates[Update], ...]  # by learner
    samples: Samples
    transitions: Transitions | None = None  # if all learners share their experience
    moves: tuple[AgentTransitions, ...] = ()  # by learner, if each has its own

    def get_episode_ends(self, learner_index: int) -> IntArray:
        """Return the steps at which a learner's episodes stopped."""
        if self.transitions is not None:
            return self.transitions.step[self.transitions.done]
        if not self.moves:
            return EMPTY_INDICES
        return self.moves[learner_index].step[self.moves[learner_index].done]

    def focus_learner(self, learner_index: int) -> Rollout:
        """Return the rollout in which that learner's moves come first, as an explainer expects."""
        return replace(self, moves=self.moves[learner_index:])

    def append_rollout(self, later: Rollout, first_step: int) -> Rollout:
        """Return this rollout from `first_step` on, followed by `later`."""
        updates = tuple(
            old[old.step.searchsorted(first_step) :].append_rows(new)
            for old, new in zip(self.updates, later.updates, strict=True)
        )
        samples = later.samples or self.samples
        if self.samples and later.samples:
            first_row = self.samples["step"].searchsorted(first_step)
            samples = {
                name: np.concatenate([self.samples[name][first_row:], rows])
                for name, rows in later.samples.items()
            }
        if self.transitions is None or later.transitions is None:
            pairs = zip(self.moves, later.moves, strict=True)
            moves = (
                old[old.step.searchsorted(first_step) :].append_rows(new) for old, new in pairs
            )
            return Rollout(updates, samples, moves=tuple(moves))
        kept = self.transitions[self.transitions.step.searchsorted(first_step) :]
        return Rollout(updates, samples, kept.append_rows(later.transitions))


@dataclass(frozen=True, eq=False)
class Simulation(ABC):
    """One run of all learners, after `step` steps."""

    default_rate: ClassVar[int] = 30  # steps a second, at the speed 1×
    steering_kinds: ClassVar[tuple[Steering, ...]] = ()

    environment: Environment
    learners: tuple[Algorithm, ...]
    streams: RandomStreams
    step: int

    @classmethod
    @abstractmethod
    def create_initial_state(cls, environment: Any, learners: Any, streams: RandomStreams) -> Self:
        """Return step 0 of the one run of `streams`."""

    @abstractmethod
    def advance_steps(self, count: int, options: AdvanceOptions) -> tuple[Self, Rollout]:
        """Return the simulation after up to `count` steps, and their record.

        The numbers are the same to the bit however a run is divided into calls.
        """

    @abstractmethod
    def get_estimates(self, learner_index: int) -> FloatArray:
        """Return a learner's estimate for each of the environment's names."""

    @property
    @abstractmethod
    def true_values(self) -> FloatArray:
        """The true value for each of the environment's names, or NaN where it is unknown."""

    @property
    def chart_span(self) -> int | None:
        """The number of steps that charts show at once, or None for the whole run."""
        return None

    @cached_property
    def learner_names(self) -> tuple[str, ...]:
        return get_learner_names(self.learners)

    def list_subjects(self, learner_index: int) -> IntArray:
        """Return the indices of the environment's `subject_names` that a learner updates."""
        return self.environment.estimated_indices

    def get_subject_values(self, learner_index: int) -> FloatArray:
        """Return a learner's estimate for each of the environment's `subject_names`."""
        return self.get_estimates(learner_index)

    def count_episodes(self, learner_index: int) -> int | None:
        """Return how many episodes a learner has completed, or None if there are no episodes."""
        return None

    def can_finish_episode(self) -> bool:
        """Return whether the current episode can stop."""
        return self.count_episodes(0) is not None

    def measure_progress(self, length: RunLength) -> int:
        """Return how much of `length` is complete, in its unit."""
        if length.episodes is None:
            return self.step
        return min(self.count_episodes(index) or 0 for index in range(len(self.learners)))

    def enable_details(self) -> Self:
        """Return the simulation, from now on also recording what only the window's views need."""
        return self

    def isolate_experience(self, learner_index: int) -> Self:
        """Return the cheapest simulation whose learner 0 gets this learner's experience."""
        return self

    def apply_steering(self, event: SteeringEvent) -> Self:
        """Return the simulation after `event`, whose kind is one of `steering_kinds`."""
        raise NotImplementedError

    def apply_event(self, event: Event) -> Self:
        """Return the simulation after `event`."""
        if isinstance(event, ParameterEvent):
            return replace(self, learners=event.update_learners(self.learners))
        return self.apply_steering(event)

    def create_empty_rollout(self, includes_sample: bool = False) -> Rollout:
        """Return a rollout of no steps, with a sample of the current step if `includes_sample`."""
        sample_steps = np.array([self.step]) if includes_sample else EMPTY_INDICES
        _, rollout = self.advance_steps(1, AdvanceOptions(sample_steps))
        transitions = None if rollout.transitions is None else rollout.transitions[:0]
        updates = tuple(each[:0] for each in rollout.updates)
        return Rollout(
            updates, rollout.samples, transitions, tuple(each[:0] for each in rollout.moves)
        )

    def label_values(self, values: FloatArray) -> dict[str, float]:
        """Return those of `values` that are estimated, by name."""
        indices = self.environment.estimated_indices
        names = (self.environment.names[index] for index in indices.tolist())
        return dict(zip(names, values[indices].tolist(), strict=True))

    def get_named_estimates(self, learner_index: int) -> dict[str, float]:
        """Return a learner's estimates by name."""
        return self.label_values(self.get_estimates(learner_index))

    def get_error_scale(self, learner_index: int) -> float:
        """Return the scale of the problem, for a learner that can diverge."""
        return np.inf

    def get_divergence_limit(self, learner_index: int) -> float:
        """Return the RMS error above which a learner has diverged."""
        if not self.learners[learner_index].can_diverge:
            return np.inf
        return DIVERGENCE_FACTOR * self.get_error_scale(learner_index)

    def has_diverged(self, learner_index: int) -> bool:
        """Return whether a learner's estimates are not finite, or past the divergence limit."""
        indices = self.environment.estimated_indices
        estimates = self.get_estimates(learner_index)[indices]
        if not np.isfinite(estimates).all():
            return True
        if not self.learners[learner_index].can_diverge:
            return False
        error = compute_rms_error(estimates, self.true_values[indices])
        return bool(error > self.get_divergence_limit(learner_index))
