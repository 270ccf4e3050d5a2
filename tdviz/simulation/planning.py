"""The planning runner, for chains and MDPs. One step is one state's expected update."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from tdviz.algorithms.families import PlanningAlgorithm
from tdviz.core.arrays import FloatArray, IntArray, argsort_stable
from tdviz.core.records import PlanningUpdate, Updates
from tdviz.environments.bellman import BellmanModel


@dataclass(frozen=True, eq=False)
class PlannerState:
    values: FloatArray  # by state
    sweep_start_values: FloatArray
    action_values: FloatArray  # [row, action], as each row's latest update computed them
    policy: FloatArray  # the same shape
    evaluated_policy: FloatArray  # that of the latest update; `policy` may have improved on it
    step: int = 0
    evaluation_sweep_count: int = 0  # the complete sweeps since the latest improvement

    @classmethod
    def create_initial_state(cls, model: BellmanModel, values: FloatArray) -> Self:
        """Return the state with the initial `values`, and the uniform random policy."""
        has_action = model.has_action
        action_values = np.where(has_action, values[model.states, None], -np.inf)
        return cls(values, values, action_values, model.uniform_policy, model.uniform_policy)


@np.errstate(all="ignore")
def run_planning(
    model: BellmanModel,
    learner: PlanningAlgorithm,
    state: PlannerState,
    step_count: int,
    subject_offset: int = 0,
) -> tuple[PlannerState, Updates[Any]]:
    """Return the state after `step_count` steps, and their updates.

    Independent updates form a wave, which is one array operation: all of a synchronous sweep, or
    a diagonal of a grid in place. An update's `state` is the updated state plus `subject_offset`.
    """
    row_count, action_count = model.has_action.shape
    values = state.values.copy()
    sweep_start_values = state.sweep_start_values
    action_values = state.action_values.copy()
    policy = state.policy
    evaluated_policy = state.evaluated_policy
    sweep_count = state.evaluation_sweep_count
    is_in_place = learner.sweep == "in-place"
    steps = np.arange(state.step, state.step + step_count)
    states = model.states[steps % row_count]
    successors = model.outcomes.next_state[model.outcome_indices]
    read_values = np.empty(successors.shape)
    old, new = np.empty((2, step_count))
    action_value_log, policy_log = np.empty((2, step_count, action_count))
    next_values = np.empty((step_count, successors.shape[1]))
    changed_counts = np.full(step_count, -1)
    has_converged = np.zeros(step_count, bool)
    index = 0
    while index < step_count:
        first = (state.step + index) % row_count
        if first == 0:
            sweep_start_values = values.copy()
        rows = slice(first, min(row_count, first + step_count - index))
        log_rows = slice(index, index + rows.stop - first)
        old[log_rows] = values[model.states[rows]]
        source = values if is_in_place else sweep_start_values
        for wave in _split_waves(model, rows) if is_in_place else [rows]:
            read_values[wave] = source[successors[wave]]
            action_values[wave] = wave_values = model.compute_action_values(
                source, learner.gamma, wave
            )
            values[model.states[wave]] = learner.compute_state_values(wave_values, policy[wave])
        new[log_rows] = values[model.states[rows]]
        next_values[log_rows] = read_values[rows]
        action_value_log[log_rows] = action_values[rows]
        policy_log[log_rows] = policy[rows]
        evaluated_policy = policy
        index = log_rows.stop
        if rows.stop == row_count:
            largest_change = float(np.abs(values - sweep_start_values).max())
            sweep_count += 1
            has_converged[index - 1] = learner.has_converged(largest_change)
            improved = learner.improve_policy(model, values, largest_change, sweep_count)
            if improved is not None:
                changed_counts[index - 1] = (improved != policy).any(axis=1).sum()
                policy = improved
                sweep_count = 0
    updates = Updates(
        PlanningUpdate,
        step=steps + 1,
        state=states + subject_offset,
        old=old,
        target=new,
        alpha=np.ones(step_count),
        new=new,
        gamma=np.full(step_count, learner.gamma),
        next_values=next_values,
        action_values=action_value_log,
        policy=policy_log,
        changed_state_count=changed_counts,
        has_converged=has_converged,
    )
    step = state.step + step_count
    state = PlannerState(
        values, sweep_start_values, action_values, policy, evaluated_policy, step, sweep_count
    )
    return state, updates


def _split_waves(model: BellmanModel, rows: slice) -> list[IntArray]:
    """Return `rows` in the groups that an in-place sweep can update together, in order."""
    waves = model.in_place_waves[rows]
    order = argsort_stable(waves)
    return np.split(order + rows.start, np.flatnonzero(np.diff(waves[order])) + 1)
