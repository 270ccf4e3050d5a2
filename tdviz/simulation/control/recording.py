"""Record an agent's steps and updates, as the tables that views and reports read."""

from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from tdviz.algorithms.agent import Agent, AppliedUpdate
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

    def __init__(self, agent: Agent, episode_return: float, is_next_greedy: bool | None) -> None:
        self.is_next_greedy = is_next_greedy  # when the agent selected A′, if that still holds
        self._agent = agent
        self._episode_return = episode_return
        self._moves: list[tuple[Any, ...]] = []
        self._updates: list[tuple[Any, ...]] = []
        agent.record_update = self._record_update

    def observe_transition(self, step: Transition) -> None:
        """Let the agent observe `step`, and record it."""
        agent = self._agent
        values = agent.policy_values[step.state]
        is_greedy = values[step.action] == max(values)
        if agent.next_action != NO_ACTION and self.is_next_greedy is not None:
            is_greedy = self.is_next_greedy
        next_values = list(agent.policy_values[step.next_state])
        update_count = len(self._updates)
        agent.observe_transition(replace(step, is_greedy=True) if is_greedy else step)
        if agent.next_action != NO_ACTION:
            self.is_next_greedy = next_values[agent.next_action] == max(next_values)
        remark = "" if len(self._updates) > update_count else agent.describe_waiting(step)
        self._episode_return += step.reward
        indices = (step.state, step.action, step.next_state, agent.next_action)
        flags = (step.terminated, step.truncated, is_greedy)
        self._moves.append((*indices, step.reward, self._episode_return, *flags, remark))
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

    def _record_update(self, update: AppliedUpdate) -> None:
        """This is called before the estimate changes, so the tables are those that it read."""
        visit, path, start, next_value, next_action, table, visit_count, *numbers = update
        tables = self._agent.tables
        last = path[-1] if path else visit
        delay = len(path) - start - 1 if path else 0
        rewards: tuple[float, ...] = (visit.reward,)
        reward_sum = visit.reward
        if delay:
            rewards, reward_sum = self._sum_rewards(update)
        self._updates.append(
            (
                *(len(self._moves), delay, visit.state, visit.action, last.next_state, next_action),
                *(table, visit_count, *numbers, last.reward, next_value or 0.0),
                *(next_value is not None, last.terminated, last.truncated, visit.is_simulated),
                *(visit.is_greedy, rewards, list(tables[table][last.next_state])),
                tuple(tables[1 - table][last.next_state]) if len(tables) > 1 else (),
                reward_sum,
            )
        )

    def _sum_rewards(self, update: AppliedUpdate) -> tuple[tuple[float, ...], float]:
        """Return the rewards of `update`'s target if they are few, and their discounted sum."""
        count = len(update.path) - update.start
        if update.next_value is None and count > MAX_RECORDED_REWARD_COUNT:
            return (), update.target  # it is a return, and episodes may be very long
        rewards = [step.reward for step in islice(reversed(update.path), count)]
        total = 0.0
        for reward in rewards:
            total = reward + self._agent.gamma * total
        return tuple(rewards[::-1]) if count <= MAX_RECORDED_REWARD_COUNT else (), total


def _split_columns(rows: list[tuple[Any, ...]], dtype: np.dtype[Any]) -> dict[str, AnyArray]:
    table = np.array(rows, dtype)
    return {name: table[name].copy() for name in dtype.names or ()}


def _find_pairs(mdp: TabularMDP, states: AnyArray, actions: AnyArray) -> AnyArray:
    return np.asarray(mdp.pair_slots.searchsorted(states * mdp.max_action_count + actions))
