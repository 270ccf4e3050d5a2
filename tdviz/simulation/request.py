"""What an experiment computes and its limits."""

from dataclasses import dataclass, replace
from functools import cached_property

from tdviz.algorithms.base import Algorithm
from tdviz.core.errors import LessonError
from tdviz.environments.base import Environment
from tdviz.simulation.config import RunLength

MAX_UPDATE_COUNT = 10**10  # runs × steps × learners × step sizes
MAX_POINT_COUNT = 4_000_000  # the length of the curves × learners × step sizes


def get_sweep_identity(learner: Algorithm) -> Algorithm:
    """Return the settings that determine `learner`'s curve in a sweep."""
    return replace(learner, name="", alpha=0.0 if learner.is_swept else learner.alpha)


@dataclass(frozen=True, eq=False)
class ExperimentRequest:
    environment: Environment
    learners: tuple[Algorithm, ...]
    seed: int
    run_count: int
    length: RunLength
    alphas: tuple[float, ...] = ()  # if given, the experiment is a sweep
    tracked_state: int | None = None  # a chain's state whose estimate becomes the curve "value"

    @cached_property
    def variants(self) -> tuple[Algorithm, ...]:
        """The learners, or in a sweep each learner with each of `alphas`."""
        if not self.alphas:
            return self.learners
        return tuple(
            replace(learner, alpha=alpha) if learner.is_swept else learner
            for learner in self.learners
            for alpha in self.alphas
        )

    @cached_property
    def expected_step_count(self) -> float:
        return self.length.estimate_step_count(self.environment)

    @property
    def expected_update_count(self) -> float:
        updates_per_step = sum(learner.updates_per_step for learner in self.variants)
        return self.run_count * self.expected_step_count * updates_per_step

    def check_limits(self) -> None:
        """Raise LessonError if the experiment has no model, or is too large."""
        if not self.environment.has_model:
            remedy = f"add {self.environment.model_key}"
            raise LessonError(f"given experience alone has nothing to average; {remedy}")
        update_count = self.expected_update_count
        if update_count > MAX_UPDATE_COUNT:
            cause = f"that is about {update_count:.2g} updates (runs × steps × learners)"
            raise LessonError(f"{cause}, and the limit is {MAX_UPDATE_COUNT:,}; ask for fewer runs")
        point_count = self.length.count * len(self.variants)
        if point_count > MAX_POINT_COUNT:
            cause = f"the curves would have {point_count:,} points"
            remedy = "ask for shorter runs"
            raise LessonError(f"{cause}, and the limit is {MAX_POINT_COUNT:,}; {remedy}")
