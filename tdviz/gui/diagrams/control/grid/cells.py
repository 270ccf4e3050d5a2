"""Draw a board's open cells. A cell's shade is its value, and its arrows its greedy actions."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtGui import QPixmap

from tdviz.core.arrays import FloatArray, IntArray
from tdviz.gui.diagrams.control.frame import ControlFrame
from tdviz.gui.diagrams.control.grid.board import DIRECTIONS, GridBoard
from tdviz.gui.diagrams.control.grid.numbers import format_cell_value
from tdviz.gui.painting.canvas import Canvas
from tdviz.gui.painting.pixmap_cache import render_pixmap
from tdviz.gui.plotting.figure import Interval, get_value_range
from tdviz.gui.theme.palette import Palette
from tdviz.lessons.schema.view import Numbers

SHADE_COUNT = 12  # a cell is redrawn only when its shade changes by one of these


class _Columns(NamedTuple):
    """The parts of a row of `CellPainter._list_appearances`."""

    arrows: slice = slice(4)
    optimal: slice = slice(4, 8)
    shades: slice = slice(8, 12)  # by action
    numbers: slice = slice(12, None)


_COLUMNS = _Columns()


def get_shade_color(colors: Palette, shade: float) -> str:
    """Return the color of `shade`, from 1 to SHADE_COUNT. An untouched cell has the shade 0."""
    return colors.get_tint(colors.accent, 0.4 * shade / SHADE_COUNT)


@np.errstate(all="ignore")
def compute_shades(values: FloatArray, value_range: Interval) -> IntArray:
    """Return the shade of each of `values`, from 1 to SHADE_COUNT across `value_range`."""
    low, high = value_range
    return (1.5 + (SHADE_COUNT - 1) * np.clip((values - low) / (high - low), 0, 1)).astype(np.int64)


class CellPainter:
    """Draws one board on one surface, and remembers what is there."""

    def __init__(self, board: GridBoard) -> None:
        self.value_range: Interval | None = None  # of the shades that are drawn, if any are
        self._board = board
        self._drawn: FloatArray | None = None
        self._tiles: dict[tuple[float, ...], QPixmap] = {}  # cells without their numbers

    def draw_changed_cells(
        self, canvas: Canvas, frame: ControlFrame, route_cells: Sequence[int] = ()
    ) -> None:
        """Draw the cells that look different from the previous call. The first draws all.

        In `route_cells`, a route replaces the arrow of a single greedy action.
        """
        appearances = self._list_appearances(frame, list(route_cells))
        is_stale = self._board.grid.is_active
        if self._drawn is not None:
            is_stale = is_stale & (appearances != self._drawn).any(axis=1)
        for cell in np.flatnonzero(is_stale).tolist():
            self._draw_cell(canvas, cell, appearances[cell].tolist())
        self._drawn = appearances

    @np.errstate(all="ignore")
    def _list_appearances(self, frame: ControlFrame, route_cells: list[int]) -> FloatArray:
        """Return a row for each cell. A cell looks the same for as long as its row is equal."""
        board = self._board
        content = board.content
        is_learned = board.grid.is_active & (frame.is_planner | ~frame.is_greedy.all(axis=1))
        is_action = board.numbers is Numbers.ACTION
        values = np.nan_to_num(
            frame.tables.mean(axis=0) if is_action else frame.state_values[:, None]
        )
        shades = np.zeros(frame.is_greedy.shape, int)
        self.value_range = None
        if content.has_shades and is_learned.any():
            self.value_range = get_value_range(values[is_learned])
            shades[is_learned] = compute_shades(values[is_learned], self.value_range)
        arrows = frame.is_greedy & is_learned[:, None] & content.has_arrows
        arrows[route_cells] &= arrows[route_cells].sum(axis=1, keepdims=True) > 1
        is_optimal = np.zeros_like(arrows)
        if frame.optimal is not None and content.marks_optimal:
            is_optimal = frame.optimal.is_best
        numbers = np.nan_to_num(np.hstack([*frame.tables])) if is_action else values
        return np.column_stack([arrows, is_optimal, shades, numbers][: 3 + bool(board.text_size)])

    def _draw_cell(self, canvas: Canvas, cell: int, appearance: list[float]) -> None:
        board = self._board
        box = board.get_rect(cell)
        paint = partial(self._draw_tile, cell=cell, appearance=appearance)
        if board.numbers is Numbers.ACTION or canvas.is_exporting:
            paint(canvas)
        else:  # many cells look alike
            key = (cell == board.grid.start_state, *appearance[: _COLUMNS.numbers.start])
            if key not in self._tiles:
                self._tiles[key] = render_pixmap(canvas, box, paint)
            canvas.painter.drawPixmap(box.topLeft(), self._tiles[key])
        if board.numbers is not Numbers.NONE:
            with canvas.open_layer(clip=box):
                self._draw_numbers(canvas, cell, appearance)

    def _draw_numbers(self, canvas: Canvas, cell: int, appearance: list[float]) -> None:
        board = self._board
        for index, offset in enumerate(board.number_offsets):
            values = appearance[_COLUMNS.numbers][index :: len(board.number_offsets)]
            is_bold = appearance[index] if board.numbers is Numbers.ACTION else any(values)
            canvas.draw_lines(
                board.get_center(cell) + offset,
                [format_cell_value(value) for value in values],
                board.text_size,
                canvas.colors.foreground,
                bool(is_bold),
                board.number_size.imag / len(values),
            )

    def _draw_tile(self, canvas: Canvas, cell: int, appearance: list[float]) -> None:
        board = self._board
        colors = canvas.colors
        box = board.get_rect(cell)
        fills = [get_shade_color(colors, shade) for shade in appearance[_COLUMNS.shades]]
        inner = box.adjusted(1, 1, -1, -1)
        canvas.fill_rect(box, colors.border)
        canvas.fill_rect(inner, fills[0])
        with canvas.open_layer(clip=inner):
            if board.numbers is Numbers.ACTION:
                for action, fill in enumerate(fills):
                    wedge = board.get_wedge(board.grid.get_pair(cell, action))
                    canvas.draw_polygon(wedge, fill, colors.grid)
            self._draw_arrows(canvas, cell, appearance[_COLUMNS.arrows])
            size = min(0.08 * board.side, canvas.theme.to_pixels(7))
            for direction, is_optimal in zip(DIRECTIONS, appearance[_COLUMNS.optimal], strict=True):
                if is_optimal:
                    tip = board.get_center(cell) + board.scale_offset(direction / 2) - direction
                    corners = (tip - size * direction * turn for turn in (0, 1 + 1j, 1 - 1j))
                    canvas.draw_polygon(list(corners), colors.target)

    def _draw_arrows(self, canvas: Canvas, cell: int, is_greedy: list[float]) -> None:
        board = self._board
        if board.is_staggered:
            return  # staggered numbers fill the cell, and the greedy ones are bold
        center = board.get_anchor(cell)
        is_single = sum(is_greedy) == 1
        share = {Numbers.NONE: 0.2 if is_single else 0.28, Numbers.STATE: 0.18}
        reach = share.get(board.numbers, 0.12) * board.side
        if cell == board.grid.start_state and board.numbers is Numbers.NONE:
            reach *= 0.7  # its name is under the arrows
        width = min(2.4, max(1.2, 0.022 * board.side / canvas.theme.scale))
        for direction, is_drawn in zip(DIRECTIONS, is_greedy, strict=True):
            if is_drawn:
                points = [center - reach * direction * is_single, center + reach * direction]
                head = min((0.7 if is_single else 0.5) * reach, 0.14 * board.side)
                canvas.draw_arrow(points, canvas.colors.foreground, width, head)
