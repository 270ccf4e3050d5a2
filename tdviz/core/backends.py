"""Run the same code on one run or on thousands, for bandits and for prediction.

An update rule uses only arithmetic, indexing and a `Backend`. `ScalarBackend` supplies Python
numbers, which are fastest for one run. `VectorBackend` supplies arrays with one element for each
agent, where an agent is one learner in one run.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Protocol, cast, override

import numpy as np

from tdviz.core.arrays import AnyArray, BoolArray, FloatArray, IntArray

type Values = float | FloatArray
type Indices = int | IntArray
type Flags = bool | BoolArray
type ActionValues = list[float] | FloatArray  # an array is [action, agent]


def select_greedy_action(values: list[float], draw: float) -> int:
    """Return an action with the largest of `values`. The uniform `draw` breaks a tie."""
    largest = max(values)
    if values.count(largest) == 1:
        return values.index(largest)
    ties = [action for action, value in enumerate(values) if value == largest] or [0]
    return ties[int(draw * len(ties))]


class Buffer[T](Protocol):
    """A flat list, memory view or array that `Indices` can index."""

    def __getitem__(self, index: Indices, /) -> T: ...
    def __setitem__(self, index: Indices, value: T, /) -> None: ...
    def __iter__(self) -> Iterator[T]: ...


class Backend(ABC):
    """The operations that differ between scalars and arrays."""

    agent_indices: Indices
    agent_count: int

    @abstractmethod
    def broadcast_by_learner[T](self, values: Sequence[T]) -> T:
        """Return each agent's element of `values`, which has one element for each learner."""

    @abstractmethod
    def create_table[T](self, array: AnyArray) -> Buffer[T]:
        """Return a flat, mutable copy of `array`."""

    @abstractmethod
    def view_rows[T](self, array: AnyArray) -> Buffer[T]:
        """Return `array`, which is [row, agent], as a table of rows that shares its memory."""

    def allocate_rows[T](self, row_count: int, dtype: type = float) -> Buffer[T]:
        """Return an uninitialized table of `row_count` rows, with one element an agent."""
        return self.view_rows(np.empty((row_count, *np.shape(self.agent_indices)), dtype))

    @abstractmethod
    def select_where[T](self, condition: Flags, if_true: T, if_false: T, /) -> T:
        """Return `if_true` where `condition` holds, and `if_false` elsewhere."""

    @abstractmethod
    def map_actions(self, function: Callable[..., Values], *rows: ActionValues) -> ActionValues:
        """Return `function` of each action's elements of `rows`."""

    @abstractmethod
    def reduce_max(self, action_values: ActionValues) -> Values:
        """Return the largest of `action_values`."""

    @abstractmethod
    def select_action(self, action_values: ActionValues, explores: Flags, draw: Values) -> Indices:
        """Return an action: any one if `explores`, and otherwise one with the largest value.

        `draw` is uniform in (0, 1), and selects among the candidates in their order.
        """


class ScalarBackend(Backend):
    """One agent, on Python numbers."""

    agent_indices = 0
    agent_count = 1

    @override
    def broadcast_by_learner[T](self, values: Sequence[T]) -> T:
        return values[0]

    @override
    def create_table[T](self, array: AnyArray) -> Buffer[T]:
        return cast("Buffer[T]", array.ravel().tolist())

    @override
    def view_rows[T](self, array: AnyArray) -> Buffer[T]:
        return cast("Buffer[T]", array.ravel().data)

    @override
    def select_where[T](self, condition: Flags, if_true: T, if_false: T, /) -> T:
        return if_true if condition else if_false

    @override
    def map_actions(self, function: Callable[..., Values], *rows: ActionValues) -> ActionValues:
        return cast("ActionValues", list(map(function, *rows, strict=True)))

    @override
    def reduce_max(self, action_values: ActionValues) -> Values:
        return max(action_values)

    @override
    def select_action(self, action_values: list[float], explores: bool, draw: float) -> int:  # type: ignore[override]
        if explores:
            return int(draw * len(action_values))
        return select_greedy_action(action_values, draw)


class VectorBackend(Backend):
    """Many agents, on arrays. An agent's index is `learner_index * run_count + run_index`."""

    agent_indices: IntArray
    select_where = staticmethod(np.where)  # type: ignore[assignment]

    def __init__(self, agent_indices: IntArray, run_count: int) -> None:
        self.agent_indices = agent_indices
        self.agent_count = agent_indices.size
        self._run_count = run_count

    @override
    def broadcast_by_learner[T](self, values: Sequence[T]) -> T:
        return cast("T", np.array(values)[self.agent_indices // self._run_count])

    @override
    def create_table[T](self, array: AnyArray) -> Buffer[T]:
        return cast("Buffer[T]", array.flatten())

    @override
    def view_rows[T](self, array: AnyArray) -> Buffer[T]:
        return cast("Buffer[T]", array)

    @override
    def map_actions(self, function: Callable[..., Values], *rows: ActionValues) -> ActionValues:
        return np.asarray(function(*rows))

    @override
    def reduce_max(self, action_values: ActionValues) -> Values:
        largest: FloatArray = np.maximum.reduce(action_values)
        return largest

    @override
    def select_action(self, action_values: FloatArray, explores: Flags, draw: Values) -> Indices:  # type: ignore[override]
        is_candidate = action_values == np.maximum.reduce(action_values)
        is_candidate |= explores
        count_type = np.uint8 if len(action_values) < 256 else np.int64
        ranks = is_candidate.view(np.uint8).astype(count_type, copy=False)
        for previous_row, row in pairwise(ranks):  # several times faster than cumsum on this axis
            row += previous_row
        selected_rank = (draw * ranks[-1]).astype(count_type)
        is_before = (ranks <= selected_rank).view(np.uint8)
        return np.asarray(np.add.reduce(is_before, dtype=count_type), np.int64)


SCALAR_BACKEND = ScalarBackend()
