"""The input, the state and the output of the prediction runner."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from tdviz.algorithms.families import PredictionAlgorithm
from tdviz.core.arrays import EMPTY_INDICES, FloatArray, IntArray
from tdviz.core.records import Update, Updates
from tdviz.environments.base import Trajectory
from tdviz.environments.mrp import MarkovRewardProcess
from tdviz.simulation.planning import PlannerState


@dataclass(frozen=True, eq=False)
class StepBlock:
    """Consecutive steps of some runs, with the times at which estimates are sampled."""

    trajectory: Trajectory  # [step, run]
    sample_indices: IntArray  # [step, run]: the first sample after each step, or `sample_count`
    sample_count: int
    # The rest applies to a single run that will be resumed. An experiment needs only the samples.
    step_numbers: IntArray = field(default_factory=lambda: EMPTY_INDICES)
    first_new_step: int = 1  # earlier steps were in the previous block too, and are still pending
    first_visible_step: float = np.inf
    records_details: bool = False

    @property
    def is_resumable(self) -> bool:
        return len(self.step_numbers) > 0

    @property
    def records_updates(self) -> bool:
        return self.is_resumable and self.step_numbers[-1] >= self.first_visible_step


@dataclass(frozen=True, eq=False)
class SufficientStatistics:
    """All that a batch algorithm keeps of one run's episodes."""

    counts: FloatArray
    sums: FloatArray  # by state


@dataclass(frozen=True, eq=False)
class PredictionState:
    """What a group of learners has learned."""

    values: FloatArray  # [state, run, learner]
    eligibility_traces: FloatArray  # the same
    visit_counts: IntArray  # [state, run]
    statistics: SufficientStatistics | None = None
    planner: PlannerState | None = None
    starts_episode: bool = True  # the next step is the first of an episode

    @classmethod
    def create_initial_state(
        cls, chain: MarkovRewardProcess, learners: Sequence[PredictionAlgorithm], run_count: int
    ) -> Self:
        """Return the state before any step. The `learners` have the same initial values."""
        initial_values = chain.create_initial_values(learners[0].initial_value)
        values = np.tile(initial_values[:, None, None], (run_count, len(learners)))
        return cls(values, np.zeros_like(values), np.zeros(values.shape[:2], np.int64))


@dataclass(frozen=True, eq=False)
class BlockResult:
    """`state`, `updates` and `completed_step_count` are valid for a resumable block."""

    samples: FloatArray  # [sample, state, run, learner]
    state: PredictionState
    updates: Updates[Update]
    completed_step_count: int  # the later steps are pending: their updates are still to come
