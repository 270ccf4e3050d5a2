"""What every algorithm declares, and the update rule that all of them share."""

from abc import ABC
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from enum import IntEnum
from typing import Any, ClassVar, Self

from tdviz.algorithms.parameters import ALPHA, INITIAL_VALUE, Parameter
from tdviz.core.backends import Backend, Indices, Values


def apply_update(old: Values, target: Values, step_size: Values) -> Values:
    """Return old + step_size × (target − old) (Sutton and Barto, equation 2.4)."""
    return old + step_size * (target - old)


class Hue(IntEnum):
    """An index into the palette's learner colors."""

    BLUE = 0
    ORANGE = 1
    VIOLET = 2
    TEAL = 3
    RED = 4
    BROWN = 5
    SLATE = 6


@dataclass(frozen=True, slots=True)
class StepSize:
    """A constant α or 1/n, for each agent of a backend."""

    constant: Values
    averaging: Values  # 1 for 1/n, and 0 for a constant

    @classmethod
    def from_learners(cls, learners: Sequence[Algorithm], backend: Backend) -> Self:
        """Return the step size that each of `backend`'s agents has from `learners`."""
        return cls(
            backend.broadcast_by_learner([learner.alpha or 0.0 for learner in learners]),
            backend.broadcast_by_learner([float(learner.alpha is None) for learner in learners]),
        )

    def compute_alpha(self, visit_count: Indices) -> Values:
        """Return the step size of an estimate's update number `visit_count`, from 1."""
        return self.constant + self.averaging / visit_count


@dataclass(frozen=True, kw_only=True)
class Algorithm(ABC):
    """A class is an algorithm. An instance is a learner: that algorithm with its settings."""

    method: ClassVar[str]  # the value of `method` in a lesson file
    display_name: ClassVar[str]
    parameters: ClassVar[tuple[Parameter, ...]]  # each names a field
    target_formula: ClassVar[str]  # in terms of S′ and A′, which explanations substitute
    hue: ClassVar[Hue]
    # Further names that select this algorithm, each with the keys that it implies.
    aliases: ClassVar[Mapping[str, Mapping[str, Any]]] = frozendict()
    # The entries of "Add a learner", each with its keys. The default is `display_name` alone.
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = frozendict()

    # The parameter that defines the algorithm. Its slider stands beside α's.
    featured_parameter: ClassVar[Parameter | None] = None

    # Capabilities
    supports_sample_average: ClassVar[bool] = True  # alpha may be 1/n
    supports_practice: ClassVar[bool] = True  # a student can work an update by hand
    can_diverge: ClassVar[bool] = False
    is_batch: ClassVar[bool] = False  # it solves for its estimates after each episode
    is_planner: ClassVar[bool] = False  # it sweeps a model, and ignores sampled experience
    target_parameters: ClassVar[tuple[Parameter, ...]] = ()  # those in the target, besides γ
    reported_columns: ClassVar[tuple[str, ...]] = ()  # of its records, that only it varies
    restart_parameters: ClassVar[tuple[Parameter, ...]] = (INITIAL_VALUE,)  # set only at step 0

    name: str = ""
    alpha: float | None = None  # None is 1/n
    gamma: float = 1.0
    initial_value: float | tuple[float, ...] = 0.0

    @property
    def horizon(self) -> int | None:
        """The number of rewards in a target, or None for all rewards of the episode."""
        return 1

    @property
    def waits_for_episode_end(self) -> bool:
        return self.is_batch or self.horizon is None

    @property
    def updates_per_step(self) -> int:
        """About how many updates a step costs. Limits and schedules count it."""
        return 1

    @property
    def is_swept(self) -> bool:
        """Whether a sweep varies alpha. Otherwise the learner is a constant reference."""
        return ALPHA in self.parameters

    def get_base_name(self) -> str:
        """Return the learner's default name, before any distinguishing parameter values."""
        return self.display_name

    def get_hue(self) -> Hue:
        """Return the hue that identifies the learner's algorithm."""
        return self.hue

    def get_target_formula(self, reward_count: int | None = None) -> str:
        """Return the target in symbols. `reward_count` is less than `horizon` near an end."""
        return self.target_formula

    def get_value(self, parameter: Parameter) -> Any:
        """Return the learner's value of `parameter`."""
        return getattr(self, parameter.attribute)

    def replace_value(self, parameter: Parameter, value: Any) -> Self:
        """Return a copy in which `parameter` has `value`."""
        return replace(self, **{parameter.attribute: value})


def vectorize_learners[A: Algorithm](learners: Sequence[A], backend: Backend, template: A) -> A:
    """Return `template` with each field that varies replaced by an array over `backend`'s agents.

    An agent whose learner is of another class gets `template`'s own values.
    """
    sources = [learner if type(learner) is type(template) else template for learner in learners]
    arrays = {}
    for field in fields(template):
        values = [getattr(learner, field.name) for learner in sources]
        if field.name not in ("name", "alpha") and len(set(values)) > 1:
            arrays[field.name] = backend.broadcast_by_learner(values)
    return replace(template, **arrays)
