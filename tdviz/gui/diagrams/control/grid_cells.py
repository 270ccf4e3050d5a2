"""Draw a board's cells. A cell's shade is its value, and its arrows its greedy actions."""

from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtGui import QPixmap

from tdviz.core.arrays import FloatArray
from tdviz.core.formatting import format_signed
from tdviz.environments.gridworld import Cell
from tdviz.gui.diagrams.control.frame import ControlFrame
from tdviz.gui.diagrams.control.grid_board import DIRECTIONS, GridBoard
from tdviz.gui.painting.canvas import Canvas
from tdviz.gui.painting.pixmap_cache import render_pixmap
from tdviz.gui.plotting.figure import get_value_range, round_up

_SHADE_COUNT = 12  # a cell is redrawn only when its shade changes by one of these


class _Columns(NamedTuple):
    """The parts of a row of `CellPainter._list_appearances`."""

    shade: int = 0
    arrows: slice = slice(1, 5)
    optimal: slice = slice(5, 9)
    numbers: slice = slice(9, None)


_COLUMNS = _Columns()


def _format_short(value: float) -> str:
    """Return at most five characters for the usual values."""
    magnitude = abs(value)
    text = f"{value:.{2 if magnitude < 9.995 else 1 if magnitude < 99.95 else 0}f}"
    text = f"{value:.1e}" if not magnitude < 1e5 else text
    return ("0" if not value else text).replace("-", "−")


class CellPainter:
    """Draws one board on one surface, and remembers what is there."""

    def __init__(self, board: GridBoard) -> None:
        self._board = board
        self._drawn: FloatArray | None = None
        self._tiles: dict[tuple[object, ...], QPixmap] = {}  # cells without their numbers

    def draw_changed_cells(self, canvas: Canvas, frame: ControlFrame) -> None:
        """Draw the cells that look different from the previous call. The first draws all."""
        appearances = self._list_appearances(frame)
        is_stale = np.ones(len(appearances), bool)
        if self._drawn is None:
            self._board.draw_coordinates(canvas)
        else:
            is_stale = (appearances != self._drawn).any(axis=1)
        for cell in np.flatnonzero(is_stale).tolist():
            self._draw_cell(canvas, cell, appearances[cell].tolist(), frame)
        self._drawn = appearances

    @np.errstate(all="ignore")
    def _list_appearances(self, frame: ControlFrame) -> FloatArray:
        """Return a row for each cell. A cell looks the same for as long as its row is equal."""
        values = np.nan_to_num(frame.state_values)
        is_learned = self._board.grid.is_active & (frame.is_planner | ~frame.is_greedy.all(axis=1))
        shades = np.zeros(len(values))
        if is_learned.any():  # an untouched cell keeps its initial value, and no shade
            low, high = get_value_range(values[is_learned])
            shades[is_learned] = 1 + (_SHADE_COUNT - 1) * np.clip(
                (values[is_learned] - low) / (high - low), 0, 1
            )
        is_optimal = (
            np.zeros_like(frame.is_greedy) if frame.optimal is None else frame.optimal.is_best
        )
        numbers = values[:, None][:, : self._board.prints_value]
        if self._board.prints_actions:
            numbers = np.nan_to_num(np.hstack([values[:, None], *frame.tables]))
            shades[:] = 0
            numbers = np.column_stack(
                [numbers, np.full(len(values), round_up(np.abs(numbers).max()))]
            )
        return np.column_stack([shades.astype(int), frame.is_greedy, is_optimal, numbers])

    def _draw_cell(
        self, canvas: Canvas, cell: int, appearance: list[float], frame: ControlFrame
    ) -> None:
        board = self._board
        paint = partial(self._draw_tile, cell=cell, appearance=appearance, frame=frame)
        if board.prints_actions or canvas.is_exporting:
            paint(canvas)
        else:  # many cells look alike
            box = board.get_rect(cell)
            key = (board.grid.cells[cell], *appearance[: _COLUMNS.numbers.start])
            if key not in self._tiles:
                self._tiles[key] = render_pixmap(canvas, box, paint)
            canvas.painter.drawPixmap(box.topLeft(), self._tiles[key])
        if board.prints_value and not board.prints_actions and board.grid.is_active[cell]:
            self._draw_state_value(canvas, cell, appearance[_COLUMNS.numbers.start])

    def _draw_state_value(self, canvas: Canvas, cell: int, value: float) -> None:
        board = self._board
        theme = canvas.theme
        text = _format_short(value)
        size = theme.fit_font_size(
            text, 0.86 * board.width, min(20, 0.26 * board.side / theme.scale), 9
        )
        color = canvas.colors.foreground if value else canvas.colors.muted
        with canvas.open_layer(clip=board.get_rect(cell)):
            canvas.draw_text(
                board.get_center(cell) - 0.22j * board.height, text, max(size, 10), color
            )

    def _draw_tile(
        self, canvas: Canvas, cell: int, appearance: list[float], frame: ControlFrame
    ) -> None:
        colors = canvas.colors
        letter = self._board.grid.cells[cell]
        box = self._board.get_rect(cell)
        color = colors.get_learner_color(frame.learner_index)
        reward = self._board.grid.exit_rewards.get(letter)
        is_good = letter == Cell.GOAL or (reward or 0) > 0
        fill = colors.get_tint(color, 0.28 * appearance[_COLUMNS.shade] / _SHADE_COUNT)
        if not self._board.grid.is_active[cell]:
            fill = (
                colors.edge
                if letter == Cell.WALL
                else colors.get_tint(colors.target if is_good else colors.warning, 0.2)
            )
        canvas.fill_rect(box, colors.border)
        canvas.fill_rect(box.adjusted(1, 1, -1, -1), fill)
        if self._board.grid.is_active[cell]:
            with canvas.open_layer(clip=box):
                self._draw_estimates(canvas, cell, appearance, frame)
        elif letter != Cell.WALL:
            word = Cell(letter).name.lower() if letter in Cell else "end"
            is_special = reward is not None and (
                reward != self._board.grid.step_reward or letter != Cell.GOAL
            )
            self._draw_words(canvas, cell, format_signed(reward or 0) * is_special, word)

    def _draw_words(self, canvas: Canvas, cell: int, reward: str, word: str) -> None:
        theme = canvas.theme
        width = self._board.width - 4
        word = next(
            (
                each
                for each in (word, self._board.grid.cells[cell])
                if theme.measure_text(each, 13) < width
            ),
            "",
        )
        size = theme.fit_font_size(
            reward, width, min(26, self._board.height / 3 / theme.scale), 9, True
        )
        rows = [(reward, size, True), (word, 13, False)]
        rows = [row for row in rows if row[0] and theme.measure_text(*row) <= width + 3]
        rows = rows[
            : 1 + (self._board.height > theme.get_line_height(size) + theme.get_line_height(13))
        ]
        heights = [theme.get_line_height(row[1]) for row in rows]
        position = self._board.get_center(cell) - 0.5j * sum(heights)
        for (text, text_size, is_bold), height in zip(rows, heights, strict=True):
            canvas.draw_text(
                position + 0.5j * height, text, text_size, canvas.colors.foreground, bold=is_bold
            )
            position += 1j * height

    def _draw_estimates(
        self, canvas: Canvas, cell: int, appearance: list[float], frame: ControlFrame
    ) -> None:
        theme = canvas.theme
        colors = canvas.colors
        center = self._board.get_center(cell)
        is_greedy = appearance[_COLUMNS.arrows]
        numbers = appearance[_COLUMNS.numbers]
        arrow_center = center
        reach = 0.28 * self._board.side
        if self._board.prints_actions:
            reach = 0.15 * self._board.side
            self._draw_action_values(canvas, cell, numbers[1:-1], numbers[-1], is_greedy)
        elif numbers:
            reach = 0.2 * self._board.side
            arrow_center += 0.2j * self._board.height
        for direction, greedy, is_optimal in zip(
            DIRECTIONS, is_greedy, appearance[_COLUMNS.optimal], strict=True
        ):
            if greedy and (frame.is_planner or not all(is_greedy)):
                tail = arrow_center - 0.8 * reach * direction * (sum(is_greedy) == 1)
                canvas.draw_arrow(
                    [tail, arrow_center + reach * direction], colors.foreground, 1.2, 0.62 * reach
                )
            if is_optimal and self._board.marks_optimal:
                edge = center + self._board.scale_offset(0.5 * direction) - 1.5 * direction
                size = min(0.07 * self._board.side, theme.to_pixels(6))
                canvas.draw_polygon(
                    [edge, edge - size * direction * (1 + 1j), edge - size * direction * (1 - 1j)],
                    colors.target,
                )
        if (
            self._board.grid.cells[cell] == Cell.START
            and theme.get_line_height(12) < 0.6 * self._board.side
        ):
            canvas.draw_text(
                center + self._board.scale_offset(-0.36 + 0.33j),
                Cell.START,
                12,
                colors.foreground,
                bold=True,
            )

    def _draw_action_values(
        self,
        canvas: Canvas,
        cell: int,
        values: list[float],
        scale: float,
        is_greedy: list[float],
    ) -> None:
        theme = canvas.theme
        colors = canvas.colors
        center = self._board.get_center(cell)
        for action in range(len(DIRECTIONS)):
            value = sum(values[action :: len(DIRECTIONS)]) * len(DIRECTIONS) / len(values)
            fill = colors.get_tint(
                colors.target if value > 0 else colors.warning, 0.24 * abs(value) / scale
            )
            canvas.draw_polygon(
                self._board.get_wedge(self._board.grid.get_pair(cell, action)), fill
            )
        for corner in (0.5 + 0.5j, 0.5 - 0.5j):
            canvas.draw_line(
                center - self._board.scale_offset(corner),
                center + self._board.scale_offset(corner),
                colors.border,
            )
        size = theme.fit_font_size(
            "−0.00",
            0.33 * self._board.width,
            min(17, self._board.height / 5 / theme.scale),
            11,
            True,
        )
        for action, direction in enumerate(DIRECTIONS):
            is_bold = bool(is_greedy[action]) and not all(is_greedy)
            lines = [_format_short(value) for value in values[action :: len(DIRECTIONS)]]
            color = colors.foreground if is_bold else colors.get_tint(colors.foreground, 0.8)
            canvas.draw_lines(
                center + self._board.scale_offset(0.3 * direction),
                lines,
                size,
                color,
                is_bold,
                0.9 * theme.get_line_height(size),
            )
