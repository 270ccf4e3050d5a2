"""Record an agent's steps and updates, as the tables that views and reports read."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from tdviz.algorithms.agent import Agent, UpdateNumbers
from tdviz.core.arrays import AnyArray
from tdviz.core.records import ControlUpdate, Updates
from tdviz.environments.mdp import NO_ACTION, TabularMDP
from tdviz.environments.steps import Transition
from tdviz.simulation.base import AgentTransitions

MAX_RECORDED_REWARD_COUNT = 20
_MOVE_COLUMNS = np.dtype(
    [
        *((name, int) for name in ("state", "action", "next_state", "next_action")),
        *((name, float) for name in ("reward", "episode_return")),
        *((name, bool) for name in ("terminated", "truncated", "greedy")),
        ("remark", object),
    ]
)
_UPDATE_COLUMNS = np.dtype(
    [
        *((name, int) for name in ("row", "delay", "state", "action", "next_state", "next_action")),
        *((name, int) for name in ("table", "visit_count")),
        *((name, float) for name in ("old", "target", "alpha", "new", "reward", "next_value")),
        *(
            (name, bool)
            for name in ("bootstraps", "terminated", "truncated", "simulated", "greedy")
        ),
        *((name, object) for name in ("rewards", "next_action_values", "other_action_values")),
        ("reward_sum", float),
    ]
)


class StepRecorder:
    """Pass `observe_transition` to the driver. It records each step, and the updates it brings."""

    def __init__(
        self, agent: Agent, episode_return: float, is_next_greedy: bool | None, hidden_count: float
    ) -> None:
        """The updates of the first `hidden_count` steps are not recorded."""
        self.is_next_greedy = is_next_greedy  # when the agent selected A′, if that still holds
        self._agent = agent
        self._step: Transition | None = None  # the one that is happening
        self._episode_return = episode_return
        self._hidden_count = hidden_count
        self._moves: list[tuple[Any, ...]] = []
        self._updates: list[tuple[Any, ...]] = []

    def observe_transition(self, step: Transition) -> None:
        """Let the agent observe `step`, and record it."""
        agent = self._agent
        is_greedy = self.is_next_greedy
        if is_greedy is None or agent.next_action == NO_ACTION:
            values = agent.policy_values[step.state]
            is_greedy = values[step.action] == max(values)
        next_values = agent.policy_values[step.next_state].copy()
        is_visible = len(self._moves) >= self._hidden_count
        agent.record_update = self._record_update if is_visible else None
        update_count = len(self._updates)
        self._step = step if is_greedy else replace(step, is_greedy=False)
        agent.observe_transition(self._step)
        if agent.next_action != NO_ACTION:
            self.is_next_greedy = next_values[agent.next_action] == max(next_values)
        is_waiting = is_visible and len(self._updates) == update_count
        self._episode_return += step.reward
        self._moves.append(
            (
                step.state,
                step.action,
                step.next_state,
                agent.next_action,
                step.reward,
                self._episode_return,
                step.terminated,
                step.truncated,
                is_greedy,
                agent.describe_waiting(step) if is_waiting else "",
            )
        )
        if step.terminated or step.truncated:
            self._episode_return = 0.0

    def create_tables(
        self, mdp: TabularMDP, first_step: int, first_episode: int
    ) -> tuple[Updates[Any], AgentTransitions]:
        """Return the updates and the moves. The first move has these numbers."""
        columns = _split_columns(self._moves, _MOVE_COLUMNS)
        done = columns["terminated"] | columns["truncated"]
        moves = AgentTransitions(
            pair=_find_pairs(mdp, columns["state"], columns.pop("action")),
            step=first_step + np.arange(len(done)),
            episode=first_episode + np.cumsum(done) - done,
            **columns,
        )
        columns = _split_columns(self._updates, _UPDATE_COLUMNS)
        rows, delays = columns.pop("row"), columns.pop("delay")
        columns["state"] = _find_pairs(mdp, columns["state"], columns.pop("action"))
        padding = [-np.inf] * mdp.max_action_count
        next_values = [(each + padding)[: len(padding)] for each in columns["next_action_values"]]
        columns["next_action_values"] = np.reshape(next_values, (len(rows), len(padding)))
        updates = Updates(
            ControlUpdate,
            step=moves.step[rows],
            end_step=moves.step[rows],
            visit_step=moves.step[rows] - delays,
            episode=moves.episode[rows],
            episode_return=moves.episode_return[rows],
            gamma=np.full(len(rows), self._agent.gamma),
            discount=self._agent.gamma ** (delays + 1.0),
            epsilon=np.full(len(rows), self._agent.epsilon),
            **columns,
        )
        return updates, moves

    def _record_update(
        self,
        visit: Transition,
        path: Sequence[Transition],
        start: int,
        next_value: float | None,
        next_action: int,
        table: int,
        numbers: UpdateNumbers,
    ) -> None:
        """This is called before the estimate changes, so the tables are those that it read."""
        tables = self._agent.tables
        last = path[-1] if path else visit
        count = len(path) - start if path else 1
        rewards: tuple[float, ...] = (visit.reward,)
        reward_sum = visit.reward
        if next_value is None and count > MAX_RECORDED_REWARD_COUNT:
            rewards, reward_sum = (), numbers[2]  # the target is a return, of any length
        elif count > 1:
            rewards = tuple(step.reward for step in islice(reversed(path), count))[::-1]
            reward_sum = 0.0
            for reward in reversed(rewards):
                reward_sum = reward + self._agent.gamma * reward_sum
        self._updates.append(
            (
                len(self._moves),
                count - 1,
                visit.state,
                visit.action,
                last.next_state,
                next_action,
                table,
                *numbers,
                last.reward,
                next_value or 0.0,
                next_value is not None,
                last.terminated,
                last.truncated,
                last.is_simulated or last is not self._step,
                visit.is_greedy,
                rewards if count <= MAX_RECORDED_REWARD_COUNT else (),
                tables[table][last.next_state].copy(),
                tuple(tables[1 - table][last.next_state]) if len(tables) > 1 else (),
                reward_sum,
            )
        )


def _split_columns(rows: list[tuple[Any, ...]], dtype: np.dtype[Any]) -> dict[str, AnyArray]:
    table = np.array(rows, dtype)
    return {name: table[name].copy() for name in dtype.names or ()}


def _find_pairs(mdp: TabularMDP, states: AnyArray, actions: AnyArray) -> AnyArray:
    return np.asarray(mdp.pair_slots.searchsorted(states * mdp.max_action_count + actions))
