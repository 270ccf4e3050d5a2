"""Records of updates: a dataclass for one update, and a table of columns for many."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from tdviz.core.arrays import AnyArray, FloatArray, IntArray


@dataclass(frozen=True, kw_only=True)
class Update:
    """One application of new = old + alpha × error, where error = target − old."""

    step: int  # the step after which it was applied, from 1
    state: int  # an index into the environment's `subject_names`
    old: float
    target: float
    error: float
    alpha: float
    new: float
    visit_count: int = 0  # the n of a 1/n step size, or 0 for a constant α
    eligibility_trace: float = 1.0  # multiplies alpha


@dataclass(frozen=True, kw_only=True)
class ReturnUpdate(Update):
    """An update whose target is reward_sum + discount × next_value."""

    visit_step: int  # the step that left `state`
    end_step: int  # the last step whose reward is in `reward_sum`
    reward_sum: float
    discount: float
    next_state: int
    next_value: float
    gamma: float
    # By state, for an algorithm with traces, in a simulation that records details.
    all_traces: Sequence[float] = ()
    all_new: Sequence[float] = ()

    @property
    def reward_count(self) -> int:
        return self.end_step - self.visit_step + 1


@dataclass(frozen=True, kw_only=True)
class BanditUpdate(Update):
    """An update whose `state` is the pulled arm, and whose `target` is the reward."""

    true_mean: float
    optimal: bool
    greedy: bool  # the arm's estimate was a highest one just before the pull


@dataclass(frozen=True, kw_only=True)
class ControlUpdate(ReturnUpdate):
    """An update whose `state` is a state-action pair. It holds all that its explanation needs."""

    rewards: tuple[float, ...]  # those in the target, or none if they are too many to print
    reward: float  # the last of them
    bootstraps: bool  # whether the target has `next_value`; otherwise it is a return
    next_action: int  # A′, or NO_ACTION unless `next_value` is that of one action
    next_action_values: list[float]  # Q(S′, ·) in the updated table, padded with -inf
    other_action_values: tuple[float, ...]  # the same in the other table, if there are two
    table: int  # which of the learner's tables is updated
    epsilon: float
    terminated: bool
    truncated: bool
    simulated: bool  # whether the transition came from the agent's model
    greedy: bool  # the action's estimate was a highest one just before it was selected
    episode: int
    episode_return: float  # the episode's rewards so far


@dataclass(frozen=True, kw_only=True)
class PlanningUpdate(Update):
    """An expected update of one state. Its alpha is 1."""

    gamma: float
    next_values: list[float]  # V(S′) for each outcome of the state's row, and then padding
    action_values: list[float]  # padded with -inf
    policy: list[float]
    changed_state_count: int  # by the improvement of the policy that followed, or -1 if none did
    has_converged: bool  # it completed a sweep in which no value moved by more than the tolerance


@dataclass(frozen=True, kw_only=True)
class LinearUpdate(Update):
    """An update of shared weights. With replay it describes the batch's first sample."""

    next_state: int
    next_value: float
    gamma: float
    importance_ratio: float
    bootstraps: bool
    batch_size: int
    squared_feature_norm: float  # how far the state's own value moves for a unit step


class Updates[U: Update]:
    """A learner's updates in order. Each field of `row_type` is an attribute holding an array."""

    step: IntArray
    state: IntArray
    old: FloatArray
    target: FloatArray
    alpha: FloatArray
    new: FloatArray

    def __init__(self, row_type: type[U], **columns: AnyArray) -> None:
        self.row_type = row_type
        self.columns: Mapping[str, AnyArray] = columns

    def __getattr__(self, name: str) -> AnyArray:
        if name not in vars(self).get("columns", ()):
            raise AttributeError(f"these updates have no column {name!r}")
        return self.columns[name]

    def __len__(self) -> int:
        return len(self.columns["step"])

    def __getitem__(self, rows: slice | AnyArray) -> Updates[U]:
        return Updates(self.row_type, **{name: each[rows] for name, each in self.columns.items()})

    def __iter__(self) -> Iterator[U]:
        columns = {**self.columns, "error": self.error}
        for row in zip(*(column.tolist() for column in columns.values()), strict=True):
            yield self.row_type(**dict(zip(columns, row, strict=True)))

    @property
    def error(self) -> FloatArray:
        with np.errstate(all="ignore"):
            return self.target - self.old

    def get_row(self, index: int) -> U:
        """Return the update at `index`, which may be negative."""
        return next(iter(self[index : index + 1 or None]))

    def select_steps(self, first_step: int, last_step: int) -> Updates[U]:
        """Return the updates of the steps from `first_step` to `last_step`, inclusive."""
        return self[slice(*self.step.searchsorted([first_step, last_step + 1]))]

    def append_rows(self, *tables: Updates[U]) -> Updates[U]:
        """Return a table with the rows of `tables` after this table's."""
        parts = (self, *tables)
        columns = {
            name: np.concatenate([part.columns[name] for part in parts]) for name in self.columns
        }
        return Updates(self.row_type, **columns)
