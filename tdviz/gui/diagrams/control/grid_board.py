"""One learner's grid in pixels."""

import math

from PySide6.QtCore import QRectF

from tdviz.environments.gridworld import ACTION_OFFSETS, GridWorld
from tdviz.gui.painting.canvas import RIGHT, Canvas, create_rect, to_complex
from tdviz.gui.theme.theme import Theme

DIRECTIONS = [complex(right, down) for down, right in ACTION_OFFSETS.values()]
AXIS_TEXT_SIZE = 12
_MAX_ASPECT_RATIO = 1.45  # of a cell that prints its action values


class GridBoard:
    def __init__(self, grid: GridWorld, box: QRectF, theme: Theme, table_count: int) -> None:
        """With a `table_count` of 0, the cells print state values however large they are."""
        self.grid = grid
        width = max(1, int(box.width() / grid.column_count))
        height = max(1, int(box.height() / grid.row_count))
        wide_width = min(width, int(_MAX_ASPECT_RATIO * height))
        line_height = theme.get_line_height(11)
        self.prints_actions = (
            table_count > 0
            and wide_width > 2.55 * theme.measure_text("−0.00", 11, True)
            and min(height, wide_width) > 3.6 * table_count * line_height
        )
        self.height = min(height, width)
        value_width = 1.15 * theme.measure_text("−00.0", 11)
        self.prints_value = wide_width > value_width and self.height > 2 * line_height
        self.width = wide_width if self.prints_value else self.height
        self.marks_optimal = self.height > theme.to_pixels(40)
        self.side = self.height
        size = (self.width * grid.column_count, self.height * grid.row_count)
        self.box = QRectF(create_rect(to_complex(box.center()), *size).toRect())

    def get_center(self, cell: int) -> complex:
        """Return the center of `cell`."""
        row, column = divmod(cell, self.grid.column_count)
        return to_complex(self.box.topLeft()) + self.scale_offset(complex(column + 0.5, row + 0.5))

    def get_rect(self, cell: int) -> QRectF:
        """Return the rectangle of `cell`."""
        return create_rect(self.get_center(cell), self.width, self.height)

    def scale_offset(self, offset: complex) -> complex:
        """Return `offset`, which is in cells, in pixels."""
        return complex(offset.real * self.width, offset.imag * self.height)

    def find_cell(self, position: complex) -> int | None:
        """Return the cell at `position`."""
        offset = position - to_complex(self.box.topLeft())
        if not (0 <= offset.real < self.box.width() and 0 <= offset.imag < self.box.height()):
            return None
        return int(offset.imag // self.height) * self.grid.column_count + int(
            offset.real // self.width
        )

    def get_wedge(self, pair: int) -> list[complex]:
        """Return the closed outline of the quarter of a cell that stands for `pair`."""
        cell, action = self.grid.split_pair(pair)
        center = self.get_center(cell)
        corners = (self.scale_offset(0.49 * DIRECTIONS[action] * turn) for turn in (1 + 1j, 1 - 1j))
        return [center, *(center + each for each in corners), center]

    def draw_coordinates(self, canvas: Canvas) -> None:
        """Label the rows and columns as the cells' names do, and each column with its wind."""
        grid = self.grid
        theme = canvas.theme
        color = canvas.colors.muted
        line_height = theme.get_line_height(AXIS_TEXT_SIZE)
        for row in range(0, grid.row_count, math.ceil(line_height / self.height)):
            position = complex(self.box.left() - 4, self.get_center(row * grid.column_count).imag)
            canvas.draw_text(position, f"r{row + 1}", AXIS_TEXT_SIZE, color, RIGHT)
        width = theme.measure_text(f"c{grid.column_count}", AXIS_TEXT_SIZE) + 3
        for column in range(0, grid.column_count, math.ceil(width / self.width)):
            position = complex(self.get_center(column).real, self.box.bottom() + 0.6 * line_height)
            canvas.draw_text(position, f"c{column + 1}", AXIS_TEXT_SIZE, color)
            if wind := grid.wind[column]:
                text = f"{'↑' if wind > 0 else '↓'}{abs(wind)}"
                canvas.draw_text(
                    position + 1j * line_height,
                    text,
                    AXIS_TEXT_SIZE,
                    canvas.colors.foreground,
                    bold=True,
                )
