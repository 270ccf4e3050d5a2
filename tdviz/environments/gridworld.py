"""Construct a tabular MDP from a map with walls, a cliff, exits, a slippery floor and wind."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

import numpy as np

from tdviz.core.arrays import FloatArray, IntArray
from tdviz.environments.mdp import TabularMDP
from tdviz.environments.outcomes import Outcomes

# Each action's (row, column) offset, in clockwise order.
ACTION_OFFSETS = frozendict(up=(-1, 0), right=(0, 1), down=(1, 0), left=(0, -1))


class Cell(StrEnum):
    OPEN = "."
    START = "S"
    GOAL = "G"
    WALL = "#"
    CLIFF = "C"


@dataclass(frozen=True, eq=False, kw_only=True)
class GridWorld(TabularMDP):
    """An MDP that keeps its map for drawing. Its states are the cells, in reading order."""

    cells: str
    column_count: int
    entered_cells: IntArray  # by pair: the cell entered without a slip, before any fall
    step_reward: float
    cliff_reward: float
    exit_rewards: Mapping[str, float]  # by letter, including the goal's
    slip: float
    wind: tuple[int, ...]  # by column

    @classmethod
    def from_map(
        cls,
        rows: tuple[str, ...],
        *,
        step_reward: float,
        cliff_reward: float,
        goal_reward: float,
        episode_step_limit: int,
        exits: Mapping[str, float] = frozendict(),
        slip: float = 0.0,
        wind: tuple[int, ...] = (),
    ) -> Self:
        """Return the MDP of `rows`, which are equally long and contain one start cell."""
        cells = "".join(rows)
        column_count = len(rows[0])
        wind = wind or (0,) * column_count
        exit_rewards = {Cell.GOAL: goal_reward, **exits}
        start_state = cells.index(Cell.START)
        entered_cells = _list_entered_cells(rows, wind)
        outcome_rows = []
        for pair in range(len(entered_cells)):
            first_pair = pair - pair % 4
            probabilities: dict[tuple[int, float], float] = defaultdict(float)
            for turn, probability in ((0, 1 - slip), (-1, slip / 2), (1, slip / 2)):
                cell = entered_cells[first_pair + (pair + turn) % 4]
                if cells[cell] == Cell.CLIFF:
                    probabilities[start_state, cliff_reward] += probability
                else:
                    probabilities[cell, exit_rewards.get(cells[cell], step_reward)] += probability
            outcome_rows += [
                (pair, cell, p, reward, 0.0) for (cell, reward), p in probabilities.items() if p
            ]
        is_active = np.isin(list(cells), (Cell.OPEN, Cell.START))
        coordinates = np.ndindex(len(rows), column_count)
        return cls(
            state_names=tuple(f"r{row + 1}c{column + 1}" for row, column in coordinates),
            action_names=(tuple(ACTION_OFFSETS),) * len(cells),
            outcomes=Outcomes.from_rows(outcome_rows),
            is_terminal=np.isin(list(cells), list(exit_rewards)),
            is_active=is_active,
            start_probabilities=1.0 * (np.arange(len(cells)) == start_state),
            episode_step_limit=episode_step_limit,
            cells=cells,
            column_count=column_count,
            entered_cells=np.array(entered_cells),
            step_reward=step_reward,
            cliff_reward=cliff_reward,
            exit_rewards=dict(exit_rewards),
            slip=slip,
            wind=wind,
        )

    @property
    def row_count(self) -> int:
        return len(self.cells) // self.column_count

    def find_greedy_path(self, action_values: FloatArray) -> list[int]:
        """Return the cells of the greedy path, up to an exit, a fall, a loop or a full tie."""
        rows = action_values.reshape(len(self.cells), -1)
        entered_cells = self.entered_cells.reshape(rows.shape)
        path = [self.start_state]
        while self.is_active[path[-1]]:
            row = rows[path[-1]]
            cell = int(entered_cells[path[-1], row.argmax()])
            if cell in path or (row == row.max()).all():
                break
            path.append(cell)
        return path


def _list_entered_cells(rows: tuple[str, ...], wind: tuple[int, ...]) -> list[int]:
    """Return the cell that each pair enters: its move, and then the wind of the column it left."""
    column_count = len(rows[0])

    def move_agent(row: int, column: int, offset: tuple[int, int]) -> tuple[int, int]:
        next_row = row + offset[0]
        next_column = column + offset[1]
        is_inside = 0 <= next_row < len(rows) and 0 <= next_column < column_count
        is_free = is_inside and rows[next_row][next_column] != Cell.WALL
        return (next_row, next_column) if is_free else (row, column)

    entered_cells = []
    for row, column in np.ndindex(len(rows), column_count):
        for offset in ACTION_OFFSETS.values():
            position = move_agent(row, column, offset)
            for _ in range(min(abs(wind[column]), len(rows))):
                position = move_agent(
                    *position, ACTION_OFFSETS["up" if wind[column] > 0 else "down"]
                )
            entered_cells.append(position[0] * column_count + position[1])
    return entered_cells
