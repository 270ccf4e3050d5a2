"""The table in which a student gives their estimates: a row for each episode or step."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tdviz.simulation.config import RunConfig, RunLength
from tdviz.simulation.runner import SimulationRunner
from tdviz.teaching.exercise import Exercise
from tdviz.teaching.recorded_experience import record_experience

_MAX_STEP_COUNT = 1000
_MAX_ROW_COUNT = 100
_SAMPLED_ROW_COUNT = 10
_MAX_COLUMN_COUNT = 100
_MAX_UNVISITED_COLUMN_COUNT = 12  # with more estimates, only the updated ones have a column

type Cell = tuple[int, int]  # a row and a column


@dataclass(frozen=True, eq=False)
class AnswerSheet:
    exercise: Exercise
    steps_by_unit: dict[str, list[int]]  # the last step of each row, for each kind of row
    unit: str  # what a row is: an episode, a sweep or a step

    @classmethod
    def from_config(cls, config: RunConfig, step_unit: str) -> AnswerSheet:
        """Return the sheet for the one learner of `config`, with the longest kind of row."""
        environment = config.environment
        if config.learners[0].is_planner:
            steps = [environment.sweep_length * (row + 1) for row in range(_SAMPLED_ROW_COUNT)]
            return cls(
                Exercise.from_config(config, environment, steps[-1]), {"sweep": steps}, "sweep"
            )
        given_count = environment.given_step_count
        length = RunLength(steps=min(given_count or _MAX_STEP_COUNT, _MAX_STEP_COUNT))
        rollouts = SimulationRunner(config).iterate_rollouts(length)
        ends = [*rollout.get_episode_ends(0).tolist() for _, rollout in rollouts]
        steps = ends or list(range(1, length.count + 1))
        steps = steps[: _MAX_ROW_COUNT if given_count else _SAMPLED_ROW_COUNT]
        steps_by_unit = {"episode": steps} if ends else {}
        steps_by_unit[step_unit] = list(range(1, min(steps[-1], _MAX_ROW_COUNT) + 1))
        recorded = record_experience(config, RunLength(steps=steps[-1]))
        exercise = Exercise.from_config(config, recorded, steps[-1])
        return cls(exercise, steps_by_unit, next(iter(steps_by_unit)))

    @property
    def steps(self) -> list[int]:
        """The last step of each row."""
        return self.steps_by_unit[self.unit]

    @cached_property
    def columns(self) -> list[int]:
        """The index of each column's estimate."""
        indices = self.exercise.initial_simulation.list_subjects(0)
        if len(indices) > _MAX_UNVISITED_COLUMN_COUNT:
            indices = np.unique(self.exercise.updates.state)
        columns: list[int] = indices[:_MAX_COLUMN_COUNT].tolist()
        return columns

    @cached_property
    def subjects(self) -> list[str]:
        """The symbol of each column, such as V(A)."""
        return list(map(self.exercise.explainer.format_subject, self.columns))

    def select_unit(self, unit: str) -> AnswerSheet:
        """Return the sheet with a row for each `unit`, or this one if it has no such rows."""
        return replace(self, unit=unit) if unit in self.steps_by_unit.keys() - {self.unit} else self
