"""The interface through which each family of algorithms is explained."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Protocol

from tdviz.algorithms.base import Algorithm
from tdviz.core.arrays import FloatArray
from tdviz.core.formatting import (
    SCREEN_DIGITS,
    format_number,
    format_operand,
    is_printed_exactly,
    round_as_printed,
)
from tdviz.core.records import Update, Updates
from tdviz.environments.base import Environment
from tdviz.simulation.base import Rollout
from tdviz.simulation.timeline import Timeline
from tdviz.teaching.formula import Formula, Role, Term, create_right_side, create_rule
from tdviz.teaching.misconceptions import Misconception, WrongTarget
from tdviz.teaching.noise import denoise_update

MAX_TERM_COUNT = 6  # a longer sum of rewards is given as its total


@dataclass(frozen=True)
class UpdateExplanation:
    update: Update
    subject: str  # such as V(X)
    rule: Formula
    right_side: Formula  # in numbers
    result: str
    is_exact: bool
    note: str = ""

    @property
    def relation(self) -> Term:
        return Term("=" if self.is_exact else "≈")

    @property
    def result_first(self) -> Formula:
        """As the card has it, under the rule."""
        return (Term(self.result, Role.NEW), self.relation, *self.right_side)

    @property
    def result_last(self) -> Formula:
        """As a student writes it."""
        result = Term(self.result, Role.NEW)
        return (Term(self.subject), Term("←"), *self.right_side, self.relation, result)


class Factor(NamedTuple):
    """The step size or the target of an update."""

    symbols: str
    numbers: str
    operands: tuple[float, ...] = ()  # the result is exact only if these print exactly


@dataclass(frozen=True, eq=False)
class UpdateContext:
    """What surrounds an update that a question asks about."""

    timeline: Timeline  # just before the update's step
    learner_index: int
    recent: Rollout  # up to and including that step
    history: Updates[Update]  # the learner's updates before this one

    @property
    def learner(self) -> Algorithm:
        return self.timeline.simulation.learners[self.learner_index]


class Expansion(Protocol):
    """An expected update, which explains itself in the same way in every environment."""

    def create_explanation(self, digits: int) -> UpdateExplanation: ...
    def describe_givens(self, digits: int) -> str: ...
    def compute_printed_target(self, digits: int) -> float: ...
    def list_wrong_targets(self) -> Iterable[WrongTarget]: ...


class Explainer[E: Environment, A: Algorithm, U: Update](ABC):
    """Explains the updates `U` of the algorithms `A` in an environment `E`."""

    value_symbol: ClassVar[str] = "V"
    truth_noun: ClassVar[str] = "values"  # empty if there are no true values to report
    given_headings: ClassVar[tuple[str, ...]] = ()  # of `list_given_cells`

    def __init__(self, environment: E) -> None:
        self.environment = environment

    @abstractmethod
    def describe_environment(self) -> str:
        """Return a few words on the problem."""

    @abstractmethod
    def get_rule(self, learner: A) -> Formula:
        """Return `learner`'s rule in symbols."""

    def get_update_rule(self, learner: A, update: Update | None) -> Formula:
        """Return the form of `learner`'s rule that `update` applied, without any state's name."""
        return self.get_rule(learner)

    @abstractmethod
    def create_explanation(
        self, learner: A, update: U, recent: Rollout, digits: int
    ) -> UpdateExplanation:
        """Return the result of `explain_update`, for an `update` that is free of noise."""

    def explain_update(
        self, learner: A, update: U, recent: Rollout, digits: int = SCREEN_DIGITS
    ) -> UpdateExplanation:
        """Return `learner`'s `update` written out with `digits`. `recent` includes its step."""
        update = denoise_update(update, self.environment)
        if expected := self.expand_update(learner, update):
            return expected.create_explanation(digits)
        return self.create_explanation(learner, update, recent, digits)

    def expand_update(self, learner: Algorithm, update: object) -> Expansion | None:
        """Return `update` with the model's outcomes, if it is a planner's."""
        return None

    def format_subject(self, index: int) -> str:
        """Return the symbol of the estimate at `index`, such as V(X)."""
        return f"{self.value_symbol}({self.environment.names[index]})"

    def list_given_cells(self, index: int) -> tuple[str, ...]:
        """Return the given step at `index`, as a row of a list."""
        raise NotImplementedError

    def explain_waiting(self, learner: A, recent: Rollout) -> tuple[Formula, str] | None:
        """Return why the latest step of `recent` brought no update, and a note."""
        return None

    def unfold_estimate(self, timeline: Timeline, learner_index: int) -> list[Formula]:
        """Return the latest update's estimate as a sum of rewards, or [] if it is not one."""
        return []

    def list_truncation_notes(self, rollout: Rollout) -> dict[int, str]:
        """Return a note for each step of `rollout` that truncated a shared episode."""
        return {}

    def describe_givens(self, update: U, context: UpdateContext, digits: int) -> str:
        """Return what a student must be told to compute the target of `update`."""
        raise NotImplementedError

    def compute_printed_target(self, update: U, context: UpdateContext, digits: int) -> float:
        """Return the target that follows from the rounded numbers of `describe_givens`."""
        return round_as_printed(update.target, digits)

    def recompute_target(self, learner: A, update: U, estimates: FloatArray) -> float:
        """Return the target that `update` would have had with `estimates`."""
        return update.target

    def list_misconception_learners(self, learner: A) -> Iterable[tuple[Misconception, Algorithm]]:
        """Return the algorithms that a student may apply in place of `learner`'s."""
        return ()

    def list_wrong_targets(self, update: U, context: UpdateContext) -> Iterable[WrongTarget]:
        """Return the target that each applicable misconception gives."""
        return ()


def get_step_size_symbol(learner: Algorithm) -> str:
    """Return "α" or "1/n"."""
    return "1/n" if learner.alpha is None else "α"


def write_update(
    subject: str,
    update: Update,
    target: Factor,
    digits: int,
    note: str = "",
    step_size: Factor | None = None,
) -> UpdateExplanation:
    """Return the explanation of `update`. The default `step_size` is its α, or 1/n."""
    if step_size is None and update.visit_count:
        step_size = Factor("1/n", f"1/{update.visit_count}")
    elif step_size is None:
        step_size = Factor("α", format_number(update.alpha, digits), (update.alpha,))
    old = format_number(update.old, digits)
    subtrahend = format_operand(update.old, digits)
    operands = (update.old, update.new, *step_size.operands, *target.operands)
    return UpdateExplanation(
        update=update,
        subject=subject,
        rule=create_rule(subject, step_size.symbols, target.symbols),
        right_side=create_right_side(old, step_size.numbers, target.numbers, subtrahend),
        result=format_number(update.new, digits),
        is_exact=all(is_printed_exactly(operand, digits) for operand in operands),
        note=note,
    )


def format_pending_rewards(rewards: Sequence[float]) -> Formula:
    """Return the sum of an unfinished episode's `rewards`, or of its latest ones."""
    omitted = ["…"] if len(rewards) > MAX_TERM_COUNT else []
    terms = " + ".join([*omitted, *map(format_operand, rewards[-MAX_TERM_COUNT:]), "…"])
    return Term("rewards so far:", Role.MUTED), Term(terms, Role.TARGET)
