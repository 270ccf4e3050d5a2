"""Solve the Bellman equations exactly: a policy's, and by policy iteration the optimal one."""

from dataclasses import replace

import numpy as np

from tdviz.core.arrays import BoolArray, FloatArray, IntArray
from tdviz.core.graphs import find_ancestors
from tdviz.environments.base import Trajectory
from tdviz.environments.bellman import BellmanModel, find_best_actions
from tdviz.environments.mrp import MarkovRewardProcess

_MAX_SWEEP_COUNT = 1000
_MAX_IMPROVEMENT_COUNT = 200
_STOP = -1  # in place of an action: receive no reward ever again


@np.errstate(all="ignore")
def solve_optimal_values(model: BellmanModel, state_count: int, gamma: float) -> FloatArray:
    """Return each state's optimal value. With γ = 1, it is NaN where a sum may be infinite."""
    rows = np.arange(len(model.states))
    action_values = _approximate_action_values(model, state_count, gamma)
    can_stop = np.zeros(len(rows), bool)
    policy = action_values.argmax(axis=1)
    if gamma == 1:
        can_stop = _find_idle_rows(model, state_count)
        policy = _create_terminating_policy(model, state_count, action_values, can_stop)
    values = _evaluate_actions(model, state_count, gamma, policy)
    for _ in range(_MAX_IMPROVEMENT_COUNT):
        action_values = model.compute_action_values(
            np.where(np.isnan(values), -np.inf, values), gamma
        )
        options = np.column_stack([action_values, np.where(can_stop, 0, -np.inf)])
        is_improvable = ~find_best_actions(options)[rows, policy] & (options.max(axis=1) > -np.inf)
        if not is_improvable.any():
            break
        best = options.argmax(axis=1)
        policy = np.where(
            is_improvable, np.where(best == action_values.shape[1], _STOP, best), policy
        )
        was_finite = np.isfinite(values)
        values = _evaluate_actions(model, state_count, gamma, policy)
        if np.isnan(values[was_finite]).any():  # a loop that pays for ever beats every exit
            values[model.states] = np.nan
            break
    sources = model.states[model.outcomes.source // model.has_action.shape[1]]
    return np.where(
        find_ancestors(np.isnan(values), sources, model.outcomes.next_state), np.nan, values
    )


def _approximate_action_values(model: BellmanModel, state_count: int, gamma: float) -> FloatArray:
    """A sweep is a thousand times cheaper than evaluating a policy exactly."""
    values = np.zeros(state_count)
    for _ in range(min(_MAX_SWEEP_COUNT, 10 * state_count)):
        action_values = model.compute_action_values(values, gamma)
        new_values = action_values.max(axis=1)
        if np.array_equal(new_values, values[model.states]):
            break
        values[model.states] = new_values
    return action_values


def _list_actions_with(model: BellmanModel, is_selected: BoolArray) -> BoolArray:
    """Return a mask, as [row, action], of the actions that have a selected outcome."""
    counts = np.bincount(model.outcomes.source, is_selected, model.has_action.size)
    return counts.reshape(model.has_action.shape) > 0


def find_looping_rows(model: BellmanModel, state_count: int, is_allowed: BoolArray) -> BoolArray:
    """Return a mask of the rows from which the `is_allowed` actions can avoid every end."""
    is_end = ~np.isin(np.arange(state_count), model.states)
    return _find_safe_rows(model, is_allowed, ~is_end)


def _find_idle_rows(model: BellmanModel, state_count: int) -> BoolArray:
    """Return a mask of the rows from which some policy receives only rewards of 0."""
    is_free = model.has_action & ~_list_actions_with(model, model.outcomes.reward != 0)
    return _find_safe_rows(model, is_free, np.ones(state_count, bool))


def _find_safe_rows(model: BellmanModel, is_allowed: BoolArray, is_safe: BoolArray) -> BoolArray:
    """Return a mask of the rows from which `is_allowed` actions can stay in `is_safe` states."""
    is_safe = is_safe.copy()
    while True:
        leaves = _list_actions_with(model, ~is_safe[model.outcomes.next_state])
        can_stay = np.asarray((is_allowed & ~leaves).any(axis=1))
        if np.array_equal(can_stay, is_safe[model.states]):
            return can_stay
        is_safe[model.states] = can_stay


def _create_terminating_policy(
    model: BellmanModel, state_count: int, action_values: FloatArray, can_stop: BoolArray
) -> IntArray:
    """Return a policy that leads to an end wherever one can, by the best actions where they do."""
    policy: IntArray = action_values.argmax(axis=1)
    is_settled = np.ones(state_count, bool)
    is_settled[model.states] = False
    for is_allowed, stops in ((find_best_actions(action_values), False), (model.has_action, True)):
        if stops:
            policy[can_stop & ~is_settled[model.states]] = _STOP
            is_settled[model.states] |= can_stop
        while True:
            advances = is_allowed & _list_actions_with(model, is_settled[model.outcomes.next_state])
            is_new = advances.any(axis=1) & ~is_settled[model.states]
            if not is_new.any():
                break
            policy[is_new] = np.where(advances, action_values, -np.inf).argmax(axis=1)[is_new]
            is_settled[model.states[is_new]] = True
    return policy


def _evaluate_actions(
    model: BellmanModel, state_count: int, gamma: float, actions: IntArray
) -> FloatArray:
    is_taken = actions[:, None] == np.arange(model.has_action.shape[1])
    return solve_policy_values(model, state_count, gamma, 1.0 * is_taken)


def solve_policy_values(
    model: BellmanModel, state_count: int, gamma: float, policy: FloatArray
) -> FloatArray:
    """Return each state's value under `policy`, as [row, action]. NaN is a sum that diverges."""
    outcomes = model.outcomes
    shares = policy.ravel()[outcomes.source]
    sources = model.states[outcomes.source // policy.shape[1]]
    edges = replace(outcomes, source=sources, probability=shares * outcomes.probability)[shares > 0]
    is_terminal = ~np.isin(np.arange(state_count), edges.source)
    names = ("",) * state_count
    chain = MarkovRewardProcess(
        names, is_terminal, np.zeros(state_count), edges, Trajectory.from_rows([])
    )
    return chain.compute_discounted_sum(edges.reward, gamma)
