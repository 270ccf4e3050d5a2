"""Each learner's greedy route, or the trail that stands in for it, and the route's label."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np
from PySide6.QtCore import QRectF

from tdviz.core.formatting import format_count
from tdviz.environments.gridworld import Cell, GridWorld
from tdviz.gui.diagrams.control.frame import ControlFrame
from tdviz.gui.diagrams.control.grid.board import GridBoard
from tdviz.gui.painting.canvas import Canvas, create_rect
from tdviz.simulation.base import AgentTransitions

NOT_LEARNED = "no route learned yet"  # the longest status
_MAX_WIDTH = 6.5


@dataclass(frozen=True)
class Route:
    learner_index: int
    status: str
    cells: list[int]  # from the start to an exit or a cliff; empty if the route reaches neither
    trail: list[tuple[int, int]]  # then, the distinct moves of the latest episode
    offset_index: float  # its index among the routes, counted from their middle

    @classmethod
    def from_frame(cls, grid: GridWorld, frame: ControlFrame, offset_index: float) -> Route:
        """Return the route that is greedy for the values of `frame`, if no move slips."""
        cells = grid.find_greedy_path(1.0 * frame.is_greedy)
        last = cells[-1]
        if grid.is_active[last]:
            status = NOT_LEARNED if frame.is_greedy[last].all() else "route loops"
            return cls(
                frame.learner_index, status, [], _list_trail(grid, frame.moves), offset_index
            )
        status = format_count(len(cells) - 1, "move")
        if grid.cells[last] == Cell.CLIFF:
            status = "route falls off"
        return cls(frame.learner_index, status, cells, [], offset_index)

    def get_offset(self, board: GridBoard, scale: float) -> complex:
        """Return the route's offset from the cells' anchors in pixels, at the theme's `scale`."""
        return self.offset_index * min(0.13 * board.side, 2 * _MAX_WIDTH * scale) * (1 + 1j)

    def draw_line(self, canvas: Canvas, board: GridBoard) -> None:
        """Draw the route as a thick arrow, or the trail as thin lines."""
        scale = canvas.theme.scale
        offset = self.get_offset(board, scale)
        color = canvas.colors.get_learner_color(self.learner_index)
        width = min(_MAX_WIDTH, max(2, 0.075 * board.side / scale))
        if self.cells:
            points = [board.get_anchor(cell) + offset for cell in self.cells]
            last_move = points[-1] - points[-2]
            if last_move.imag < -board.height / 2:  # from below, it stops under the exit's name
                tip_y = board.get_rect(self.cells[-1]).bottom() - 0.07 * board.height
                points[-1] += last_move * (tip_y - points[-1].imag) / last_move.imag
            canvas.draw_arrow(points, color, width, 2.6 * canvas.theme.get_stroke_width(width))
        elif self.trail:
            anchors = {cell: board.get_anchor(cell) + offset for cell in set(chain(*self.trail))}
            ends = (anchors[cell] for cell in chain(*self.trail))
            canvas.draw_segments(ends, canvas.colors.get_tint(color, 0.7), width / 3.5)

    def iterate_label_centers(self, board: GridBoard, scale: float) -> Iterator[complex]:
        """Yield positions for the label, the best first: along the longest level stretch."""
        offset = self.get_offset(board, scale)
        stretches: list[list[int]] = []
        for cell in self.cells or sorted(set(chain(*self.trail))):
            if not stretches or abs(cell - stretches[-1][-1]) != 1:
                stretches.append([])
            stretches[-1].append(cell)
        for cells in sorted(stretches, key=len, reverse=True):
            points = [board.get_anchor(cell) + offset for cell in cells]
            middle = (points[0] + points[-1]) / 2
            yield from sorted([middle, *points], key=lambda point: abs(point - middle))


def find_free_rect(
    centers: Iterable[complex], size: tuple[float, float], bounds: QRectF, occupied: list[QRectF]
) -> QRectF | None:
    """Return the first rectangle of `size` at `centers`, moved into `bounds`, that is free."""
    if size[0] > bounds.width() or size[1] > bounds.height():
        return None
    for center in centers:
        rect = create_rect(center, *size)
        rect.moveLeft(max(bounds.left(), min(rect.left(), bounds.right() - rect.width())))
        rect.moveTop(max(bounds.top(), min(rect.top(), bounds.bottom() - rect.height())))
        if not any(map(rect.adjusted(-1, -1, 1, 1).intersects, occupied)):
            return rect
    return None


def list_entered_cells(grid: GridWorld, moves: AgentTransitions) -> list[int]:
    """Return the cell that each of `moves` ends in. A fall ends in the cliff, not at the start."""
    entered = grid.entered_cells[moves.pair]
    is_cliff = ~(grid.is_active[entered] | grid.is_terminal[entered])
    is_fall = is_cliff & (moves.next_state == grid.start_state)
    return list(np.where(is_fall, entered, moves.next_state).tolist())


def _list_trail(grid: GridWorld, moves: AgentTransitions | None) -> list[tuple[int, int]]:
    """Return the distinct moves of the latest episode that `moves` hold whole, or else of the last.

    A slip into the cliff has no recorded cell, and is left out.
    """
    if not moves:
        return []
    spans = list(pairwise((np.flatnonzero(moves.done) + 1).tolist()))
    moves = moves[slice(*spans[-1])] if spans else moves[moves.episode == moves.episode[-1]]
    steps = np.column_stack([moves.state, list_entered_cells(grid, moves)])
    neighbors = grid.entered_cells.reshape(len(grid.cells), -1)[moves.state]
    steps = np.sort(steps[(neighbors == steps[:, 1:]).any(axis=1)]).tolist()
    return sorted({(first, second) for first, second in steps if first != second})
