"""The base class of an agent: its table of action values, its ε-greedy policy and its update."""

from abc import ABC, abstractmethod
from array import array
from collections import deque
from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any, ClassVar, Self

from tdviz.core.backends import select_greedy_action
from tdviz.core.random_streams import RandomStreams, Stream
from tdviz.environments.mdp import NO_ACTION
from tdviz.environments.steps import Transition

_MIN_DRAW_COUNT = 1024  # drawn at once

type ActionValues = list[list[float]]  # [state][action]; a terminal state has one 0
type UpdateNumbers = tuple[int, float, float, float, float]  # visit count, old, target, α and new
# It receives the arguments of `Agent.update_value` but the target, and then the numbers.
type UpdateRecorder = Callable[
    [Transition, Sequence[Transition], int, float | None, int, int, UpdateNumbers], None
]


class Draws:
    """The random numbers of a block of steps. Each has a fixed address in its run."""

    def __init__(self, streams: RandomStreams, steps: range) -> None:
        pairs = streams.draw_uniform_pairs(Stream.ACTION, steps.start, len(steps) + 1)[..., 0]
        self.explore: list[float] = pairs[0].tolist()  # the extra element is for the last A′
        self.choice: list[float] = pairs[1].tolist()
        self._streams = streams
        self._steps = steps
        self._first_own_address = 0
        self._own_pairs: list[tuple[float, float]] = []

    def get_own_pairs(self, index: int, count: int) -> list[tuple[float, float]]:
        """Return all `count` pairs of uniform numbers that a rule uses at the step `index`.

        Their addresses depend on `count`, so call this once a step, and with the same `count`.
        """
        start = (self._steps.start + index) * count
        offset = start - self._first_own_address
        if not 0 <= offset <= len(self._own_pairs) - count:
            size = max(1, count, min(_MIN_DRAW_COUNT, (len(self._steps) - index) * count))
            pairs = self._streams.draw_uniform_pairs(Stream.AGENT, start, size)
            self._own_pairs = list(zip(*pairs[..., 0].tolist(), strict=True))
            self._first_own_address, offset = start, 0
        return self._own_pairs[offset : offset + count]


class Agent[Settings = Any](ABC):
    """Acts and learns in one run. A subclass adds its own state, and writes its whole rule.

    `copy_agent` makes a checkpoint of all that state, so rewinding needs no code.
    """

    table_count: ClassVar[int] = 1

    def __init__(self, learner: Settings, initial_values: ActionValues) -> None:
        self.tables = [[list(row) for row in initial_values] for _ in range(self.table_count)]
        self.q = self.tables[0]
        self.policy_values = self.q  # by which it acts; a rule with several tables keeps its own
        self.next_action = NO_ACTION  # A′, if the rule has selected it before its update
        self.step_index = 0  # into `draws`
        self.draws: Draws
        self.record_update: UpdateRecorder | None = None
        self.counts_visits = False  # even with a constant α, as the run may switch to 1/n
        self._row_length = max(map(len, initial_values))
        self._visit_counts = array("q", [0]) * (self.table_count * len(self.q) * self._row_length)
        self.apply_settings(learner)

    def apply_settings(self, learner: Any) -> None:
        """Use `learner`'s settings from the next step on."""
        self.learner: Settings = learner
        self.alpha: float | None = learner.alpha
        self.gamma: float = learner.gamma
        self.epsilon: float = learner.epsilon

    def copy_agent(self) -> Self:
        """Return an independent copy."""
        # `deepcopy` takes what is in `memo` as copied. These large values need no search.
        memo: dict[int, Any] = {id(self.learner): self.learner}
        for table in (*self.tables, self.policy_values):
            if id(table) not in memo:
                memo[id(table)] = rows = list(map(list.copy, table))
                memo.update(zip(map(id, table), rows, strict=True))
        for value in vars(self).values():
            if isinstance(value, list | deque) and value and isinstance(value[0], Transition):
                memo[id(value)] = value.copy()
        return deepcopy(self, memo)

    @abstractmethod
    def observe_transition(self, transition: Transition) -> None:
        """Learn from `transition`, by calls of `update_value`."""

    def finish_episode(self) -> None:
        """Forget what belongs to the episode that has just ended or been cut off."""
        self.next_action = NO_ACTION

    def describe_waiting(self, transition: Transition) -> str:
        """Return why the rule made no update after `transition`."""
        return "the rule made no update"

    def select_action(self, state: int, lookahead: int = 0) -> int:
        """Return an ε-greedy action, with the draws of the step `lookahead` steps from now."""
        values = self.policy_values[state]
        index = self.step_index + lookahead
        draws = self.draws
        if draws.explore[index] < self.epsilon:
            return int(draws.choice[index] * len(values))
        return select_greedy_action(values, draws.choice[index])

    def select_next_action(self, transition: Transition) -> int:
        """Return A′, which the agent then takes. It is NO_ACTION if given experience lacks it."""
        if transition.terminated:
            self.next_action = 0
        elif transition.given_next_action is None:
            self.next_action = self.select_action(transition.next_state, 1)
        else:
            self.next_action = transition.given_next_action
        return self.next_action

    def update_value(
        self,
        visit: Transition,
        target: float,
        next_value: float | None = None,
        next_action: int = NO_ACTION,
        path: Sequence[Transition] = (),
        start: int = 0,
        table: int = 0,
    ) -> None:
        """Apply Q(S, A) ← Q(S, A) + α [target − Q(S, A)], and record it if recording is on.

        Args:
            visit: The step that took A in S.
            target: What the estimate moves towards.
            next_value: The estimate that the target bootstraps from, or None for a return.
            next_action: A′, if `next_value` is that of one action.
            path: If the target has several rewards, the steps up to the latest one.
            start: The index of `visit` in `path`.
            table: The index of the table to update.
        """
        row = self.tables[table][visit.state]
        action = visit.action
        old = row[action]
        alpha = self.alpha
        visit_count = 0
        if alpha is None or self.counts_visits:
            index = (table * len(self.q) + visit.state) * self._row_length + action
            self._visit_counts[index] += 1
            if alpha is None:
                visit_count = self._visit_counts[index]
                alpha = 1 / visit_count
        new = old + alpha * (target - old)
        if self.record_update is not None:
            numbers = (visit_count, old, target, alpha, new)
            self.record_update(visit, path, start, next_value, next_action, table, numbers)
        row[action] = new
