"""A model in the form that an expected update reads: each state's actions and their outcomes."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from tdviz.core.arrays import BoolArray, FloatArray, IntArray, argsort_stable
from tdviz.environments.outcomes import Outcomes

_TIE_TOLERANCE = 1e-10


@dataclass(frozen=True, eq=False)
class BellmanModel:
    """A row is a non-terminal state, in the order of a sweep. A chain's has one action."""

    states: IntArray  # by row
    has_action: BoolArray  # [row, action]
    outcomes: Outcomes  # each source is row × the number of actions + action

    @classmethod
    def from_outcomes(
        cls, outcomes: Outcomes, order: IntArray, state_count: int, action_count: int
    ) -> Self:
        """Return the model of the states in `order`. A source is a slot of `action_count`."""
        rows = np.full(state_count, -1)
        rows[order] = np.arange(len(order))
        states, actions = np.divmod(outcomes.source, action_count)
        sources = rows[states] * action_count + actions
        kept = np.flatnonzero(rows[states] >= 0)
        kept = kept[argsort_stable(sources[kept])]
        has_action = np.isin(np.arange(len(order) * action_count), sources[kept])
        return cls(
            order,
            has_action.reshape(-1, action_count),
            replace(outcomes[kept], source=sources[kept]),
        )

    @cached_property
    def outcome_indices(self) -> IntArray:
        """The indices of each row's outcomes, as [row, outcome], padded with -1."""
        sources = np.arange(len(self.states) + 1) * self.has_action.shape[1]
        starts = self.outcomes.source.searchsorted(sources)
        indices = starts[:-1, None] + np.arange(np.diff(starts).max())
        return np.asarray(np.where(indices < starts[1:, None], indices, -1))

    @cached_property
    def uniform_policy(self) -> FloatArray:
        """The probabilities of the uniform random policy, as [row, action]."""
        return np.asarray(self.has_action / self.has_action.sum(axis=1, keepdims=True))

    @cached_property
    def in_place_waves(self) -> IntArray:
        """Each row's wave. An in-place sweep gives the same values if done one wave at a time.

        If either of two rows reads the other's value, the later row is in a later wave.
        """
        rows = {state: row for row, state in enumerate(self.states.tolist())}
        sources = (self.outcomes.source // self.has_action.shape[1]).tolist()
        pairs = zip(sources, map(rows.get, self.outcomes.next_state.tolist()), strict=True)
        dependencies = {(max(a, b), min(a, b)) for a, b in pairs if b is not None and a != b}
        waves = [0] * len(rows)
        for later, earlier in sorted(dependencies):
            waves[later] = max(waves[later], waves[earlier] + 1)
        return np.array(waves)

    @np.errstate(all="ignore")
    def compute_action_values(
        self, values: FloatArray, gamma: float, rows: IntArray | slice = slice(None)
    ) -> FloatArray:
        """Return Σ p [r + γ V(S′)] as [row, action], padded with -inf. The default is all rows."""
        outcomes = self.outcomes
        if not isinstance(rows, slice):  # for a slice, summing all rows is the faster way
            indices = self.outcome_indices[rows]
            outcomes = outcomes[indices[indices >= 0]]
        targets = outcomes.reward + gamma * values[outcomes.next_state]
        sums = np.bincount(outcomes.source, outcomes.probability * targets, self.has_action.size)
        return np.where(self.has_action[rows], sums.reshape(self.has_action.shape)[rows], -np.inf)


@np.errstate(all="ignore")
def find_best_actions(action_values: FloatArray, noise_floor: float = 0.0) -> BoolArray:
    """Return a mask of the largest values along the last axis, apart from rounding error.

    Values that differ by no more than `noise_floor` are tied, however small they are.
    """
    best = action_values.max(axis=-1, keepdims=True)
    scale = np.where(np.isfinite(action_values), np.abs(action_values), 0).max(
        axis=-1, keepdims=True
    )
    tolerance = np.maximum(_TIE_TOLERANCE * scale, noise_floor)
    return np.asarray((action_values >= best - tolerance) & (action_values > -np.inf))
