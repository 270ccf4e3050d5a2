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
from tdviz.environments.optimal_values import solve_optimal_values
from tdviz.environments.outcomes import GuideTable, Outcomes

NO_ACTION = -1
_MAX_CACHED_GAMMA_COUNT = 8


class OptimalValues(NamedTuple):
    """NaN where there is no optimal value, or no model."""

    by_state: FloatArray
    by_pair: FloatArray
    is_optimal: BoolArray  # [state, action]


@dataclass(frozen=True, eq=False, kw_only=True)
class TabularMDP(MarkovEnvironment):
    """State-action pairs are numbered state by state. Each is one entry of `names`.

    Runners store action values in rows of equal length, one row a state. A slot is an index into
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
    def guide_table(self) -> GuideTable:
        """The guide table whose sources are slots."""
        outcomes = self.outcomes
        by_slot = replace(outcomes, source=self.pair_slots[outcomes.source])
        return GuideTable.from_outcomes(by_slot, len(self.state_names) * self.max_action_count)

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

    def get_optimal_values(self, gamma: float) -> OptimalValues:
        """Return the solution of the Bellman optimality equation for `gamma`."""
        return _solve_optimal_values(self, gamma)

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


@lru_cache(maxsize=_MAX_CACHED_GAMMA_COUNT)
def _solve_optimal_values(mdp: TabularMDP, gamma: float) -> OptimalValues:
    by_state = np.where(mdp.is_active, np.nan, 0.0)
    table = np.full((len(by_state), mdp.max_action_count), np.nan)
    if mdp.has_model:
        by_state = solve_optimal_values(mdp.bellman_model, len(by_state), gamma)
        table = mdp.expand_rows(mdp.bellman_model.compute_action_values(by_state, gamma))
    is_optimal = find_best_actions(table) & mdp.is_active[:, None]
    return OptimalValues(by_state, table.ravel()[mdp.pair_slots], is_optimal)
