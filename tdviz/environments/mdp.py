"""A tabular Markov decision process with any number of actions a state."""

from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import NamedTuple, override

import numpy as np

from tdviz.core.arrays import EMPTY_INDICES, BoolArray, FloatArray, IntArray
from tdviz.core.errors import LessonError
from tdviz.core.graphs import find_ancestors
from tdviz.environments.base import MarkovEnvironment, Trajectory
from tdviz.environments.bellman import BellmanModel, find_best_actions
from tdviz.environments.optimal_values import (
    find_looping_rows,
    solve_optimal_values,
    solve_policy_values,
)
from tdviz.environments.outcomes import Outcomes

NO_ACTION = -1
_CACHE_SIZE = 16


class ExactValues(NamedTuple):
    """The optimal values, or a policy's. NaN where there is none, or no model."""

    by_state: FloatArray
    by_pair: FloatArray
    is_best: BoolArray  # [state, action]: its value is a largest one of its state


@dataclass(frozen=True, eq=False, kw_only=True)
class TabularMDP(MarkovEnvironment):
    """State-action pairs are numbered state by state. Each is one entry of `names`.

    Arrays store action values in rows of equal length, one row a state. A slot is an index into
    those rows: `state * max_action_count + action`.
    """

    state_names: tuple[str, ...]
    action_names: tuple[tuple[str, ...], ...]  # by state
    outcomes: Outcomes  # each source is a state-action pair, and each probability is positive
    is_terminal: BoolArray
    is_active: BoolArray  # the states in which an agent can act
    start_probabilities: FloatArray
    episode_step_limit: int | None  # an episode is truncated after this many steps
    given: Trajectory = field(default_factory=lambda: Trajectory.from_rows([]))
    given_actions: IntArray = field(default_factory=lambda: EMPTY_INDICES)
    given_next_actions: IntArray = field(default_factory=lambda: EMPTY_INDICES)  # or NO_ACTION
    has_model: bool = True  # False if `outcomes` only summarizes the given episodes
    stated_order: tuple[int, ...] = ()  # of a sweep; the default is that of the states

    @property
    def start_state(self) -> int:
        """The likeliest first state."""
        return int(self.start_probabilities.argmax())

    @property
    @override
    def subject_names(self) -> tuple[str, ...]:
        return (*self.names, *self.state_names)

    @cached_property
    @override
    def bellman_model(self) -> BellmanModel:
        order = np.array(self.stated_order or np.flatnonzero(self.is_active))
        by_slot = replace(self.outcomes, source=self.pair_slots[self.outcomes.source])
        return BellmanModel.from_outcomes(
            by_slot, order, len(self.state_names), self.max_action_count
        )

    @cached_property
    def names(self) -> tuple[str, ...]:  # type: ignore[override]
        by_state = zip(self.state_names, self.action_names, strict=True)
        return tuple(f"{state} {action}" for state, actions in by_state for action in actions)

    @cached_property
    def action_counts(self) -> IntArray:
        """The length of each state's row. A state with no action has one slot, of value 0."""
        return np.array([max(1, len(actions)) for actions in self.action_names])

    @cached_property
    def max_action_count(self) -> int:
        return int(self.action_counts.max())

    @cached_property
    def pair_slots(self) -> IntArray:
        """The slot of each state-action pair."""
        counts = np.array([len(actions) for actions in self.action_names])
        return np.flatnonzero(np.arange(self.max_action_count) < counts[:, None])

    @cached_property
    def pair_states(self) -> IntArray:
        """The state of each state-action pair."""
        return self.pair_slots // self.max_action_count

    @cached_property
    def has_random_start(self) -> bool:
        return bool(np.count_nonzero(self.start_probabilities) > 1)

    @cached_property
    def has_random_outcomes(self) -> bool:
        return bool((self.outcomes.probability < 1).any())

    @cached_property
    @override
    def estimated_indices(self) -> IntArray:
        return np.flatnonzero(self.is_active[self.pair_states])

    @property
    @override
    def is_episodic(self) -> bool:
        return self.episode_step_limit is not None

    @override
    def list_rewards(self) -> FloatArray:
        return np.concatenate([self.outcomes.reward, self.given.reward])

    @override
    def estimate_step_count(self, episode_count: int) -> float:
        if episode_count <= len(self.given_episode_ends) or not self.has_model:
            return float(len(self.given))
        if self.episode_step_limit is None:
            remedy = "set step_limit, or give a number of steps (--steps N)"
            raise LessonError(f"an episode of this MDP may never end; {remedy}")
        return float(episode_count) * min(self.episode_step_limit, len(self.state_names))

    def get_optimal_values(self, gamma: float) -> ExactValues:
        """Return the solution of the Bellman optimality equation for `gamma`."""
        return _solve_optimal_values(self, gamma)

    def get_policy_values(self, gamma: float, policy: FloatArray) -> ExactValues:
        """Return the values of `policy`, whose rows are those of the Bellman model."""
        return _solve_policy_values(self, gamma, policy.tobytes())

    def find_free_loops(self, gamma: float) -> IntArray:
        """Return the states from which optimal actions can go on for ever, undiscounted.

        If there are any, the Bellman optimality equation has more than one solution.
        """
        return _find_free_loops(self) if gamma == 1 and self.has_model else EMPTY_INDICES

    def compute_action_values(self, values: FloatArray, gamma: float) -> FloatArray:
        """Return Σ p [r + γ V(S′)] for the state `values`, as [state, action]."""
        return self.expand_rows(self.bellman_model.compute_action_values(values, gamma))

    def expand_rows(self, rows: FloatArray) -> FloatArray:
        """Return the `rows` of the Bellman model as [state, action]. Other states have 0."""
        table = self.create_initial_values(0.0).reshape(len(self.state_names), -1)
        table[self.bellman_model.states] = rows
        return table

    def get_pair(self, state: int, action: int) -> int:
        """Return the index of the pair of `state` and `action`."""
        return int(self.pair_slots.searchsorted(state * self.max_action_count + action))

    def split_pair(self, pair: int) -> tuple[int, int]:
        """Return the state and the action of `pair`."""
        return divmod(int(self.pair_slots[pair]), self.max_action_count)

    def create_initial_values(self, initial_value: float | tuple[float, ...]) -> FloatArray:
        """Return a value for each slot: `initial_value`, 0 in an inactive state, or -inf."""
        exists = np.arange(self.max_action_count) < self.action_counts[:, None]
        values = np.zeros(exists.shape)
        if isinstance(initial_value, tuple):  # by pair
            values.put(self.pair_slots, initial_value)
        else:
            values[self.is_active] = initial_value
        return np.where(exists, values, -np.inf).ravel()

    def find_reachable_states(self) -> BoolArray:
        """Return a mask of the states that some policy reaches from the start state."""
        outcomes = self.outcomes[self.is_active[self.pair_states[self.outcomes.source]]]
        is_start = self.start_probabilities > 0
        return find_ancestors(is_start, outcomes.next_state, self.pair_states[outcomes.source])


@lru_cache(maxsize=_CACHE_SIZE)
def _solve_optimal_values(mdp: TabularMDP, gamma: float) -> ExactValues:
    if not mdp.has_model:
        table = np.full((len(mdp.state_names), mdp.max_action_count), np.nan)
        return _create_exact_values(mdp, np.where(mdp.is_active, np.nan, 0.0), table)
    by_state = solve_optimal_values(mdp.bellman_model, len(mdp.state_names), gamma)
    return _create_exact_values(mdp, by_state, mdp.compute_action_values(by_state, gamma))


@lru_cache(maxsize=_CACHE_SIZE)
def _solve_policy_values(mdp: TabularMDP, gamma: float, policy_bytes: bytes) -> ExactValues:
    model = mdp.bellman_model
    policy = np.frombuffer(policy_bytes).reshape(model.has_action.shape)
    by_state = solve_policy_values(model, len(mdp.state_names), gamma, policy)
    return _create_exact_values(mdp, by_state, mdp.compute_action_values(by_state, gamma))


@lru_cache(maxsize=_CACHE_SIZE)
def _find_free_loops(mdp: TabularMDP) -> IntArray:
    model = mdp.bellman_model
    is_optimal = mdp.get_optimal_values(1.0).is_best[model.states]
    return model.states[find_looping_rows(model, len(mdp.state_names), is_optimal)]


def _create_exact_values(mdp: TabularMDP, by_state: FloatArray, table: FloatArray) -> ExactValues:
    is_best = find_best_actions(table) & mdp.is_active[:, None]
    return ExactValues(by_state, table.ravel()[mdp.pair_slots], is_best)
