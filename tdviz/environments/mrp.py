"""A Markov reward process, which lessons call a chain, and its exact values."""

from dataclasses import dataclass
from functools import cached_property
from typing import override

import numpy as np

from tdviz.core.arrays import BoolArray, FloatArray, IntArray
from tdviz.core.errors import LessonError
from tdviz.core.graphs import find_ancestors
from tdviz.core.linear_solver import solve_linear_system
from tdviz.environments.base import MarkovEnvironment, Trajectory
from tdviz.environments.bellman import BellmanModel
from tdviz.environments.outcomes import GuideTable, Outcomes

_MAX_CACHED_GAMMA_COUNT = 8


@dataclass(frozen=True, eq=False)
class MarkovRewardProcess(MarkovEnvironment):
    names: tuple[str, ...]
    is_terminal: BoolArray
    start_probabilities: FloatArray
    edges: Outcomes
    given: Trajectory
    has_model: bool = True  # False if `edges` only summarizes the given episodes
    stated_order: tuple[int, ...] = ()  # of a sweep; the default is that of the states

    @cached_property
    @override
    def bellman_model(self) -> BellmanModel:
        order = np.array(self.stated_order or self.estimated_indices)
        return BellmanModel.from_outcomes(self.possible_edges, order, len(self.names), 1)

    @cached_property
    @override
    def estimated_indices(self) -> IntArray:
        return np.flatnonzero(~self.is_terminal)

    @cached_property
    @override
    def is_episodic(self) -> bool:
        edges = self.possible_edges
        is_reachable = find_ancestors(self.start_probabilities > 0, edges.next_state, edges.source)
        return bool(self.can_terminate[is_reachable].all())

    @cached_property
    def possible_edges(self) -> Outcomes:
        return self.edges[self.edges.probability > 0]

    @cached_property
    def guide_table(self) -> GuideTable:
        return GuideTable.from_outcomes(self.possible_edges, len(self.names))

    @cached_property
    def can_terminate(self) -> BoolArray:
        return self._find_ancestors(self.is_terminal)

    @cached_property
    def expected_episode_lengths(self) -> FloatArray:
        """The expected number of steps from each state; NaN where it may be infinite."""
        return self.compute_discounted_sum(np.ones(len(self.possible_edges)), 1.0)

    @cached_property
    def _true_values_by_gamma(self) -> dict[float, FloatArray]:
        return {}

    @override
    def list_rewards(self) -> FloatArray:
        return np.concatenate([self.edges.reward, self.given.reward])

    @override
    def estimate_step_count(self, episode_count: int) -> float:
        sampled_count = episode_count - int(self.given.done.sum())
        if sampled_count <= 0 or not self.has_model:
            return float(len(self.given))
        is_start = self.start_probabilities > 0
        lengths = self.expected_episode_lengths[is_start]
        mean_length = float(self.start_probabilities[is_start] @ lengths)
        if not self.is_episodic or not mean_length > 0:
            cause = "an episode of this chain may never end"
            raise LessonError(f"{cause}; give a number of steps (--steps N) in place of episodes")
        return len(self.given) + sampled_count * mean_length

    def create_initial_values(self, initial_value: float | tuple[float, ...]) -> FloatArray:
        """Return a value for each state: `initial_value`, or 0 for a terminal state."""
        return np.where(self.is_terminal, 0.0, np.asarray(initial_value, np.float64))

    def get_true_values(self, gamma: float) -> FloatArray:
        """Return v = r + γ P v (Sutton and Barto, equation 3.14), with NaN where undefined."""
        if not self.has_model:
            return np.where(self.is_terminal, 0.0, np.nan)
        cache = self._true_values_by_gamma
        if gamma not in cache:
            if len(cache) >= _MAX_CACHED_GAMMA_COUNT:
                del cache[next(iter(cache))]
            cache[gamma] = self.compute_discounted_sum(self.possible_edges.reward, gamma)
        return cache[gamma]

    def compute_expectation(self, amounts: FloatArray) -> FloatArray:
        """Return each state's expectation of `amounts`, which has one element a possible edge."""
        edges = self.possible_edges
        return np.asarray(np.bincount(edges.source, edges.probability * amounts, len(self.names)))

    @np.errstate(all="ignore")
    def compute_discounted_sum(self, amounts: FloatArray, discount: float) -> FloatArray:
        """Return the expected discounted sum of `amounts` from each state; NaN if it diverges."""
        edges = self.possible_edges
        magnitudes = self.compute_expectation(np.abs(amounts))
        is_nonzero = self._find_ancestors(magnitudes > 0)
        diverges = np.zeros(len(self.names), bool)
        if discount == 1:
            is_trapped = ~self._find_ancestors(~is_nonzero)
            diverges = self._find_ancestors(is_trapped)
        is_unknown = is_nonzero & ~diverges
        matrix = np.eye(len(self.names))
        np.subtract.at(matrix, (edges.source, edges.next_state), discount * edges.probability)
        values = np.where(diverges, np.nan, 0.0)
        try:
            values[is_unknown] = solve_linear_system(
                matrix[np.ix_(is_unknown, is_unknown)],
                self.compute_expectation(amounts)[is_unknown],
                magnitudes[is_unknown],
            )
        except np.linalg.LinAlgError:  # an exit probability so small that it rounds to 0
            return np.where(is_nonzero, np.nan, 0.0)
        return values

    def _find_ancestors(self, is_target: BoolArray) -> BoolArray:
        return find_ancestors(is_target, self.possible_edges.source, self.possible_edges.next_state)
