"""One map of a grid in pixels: its cells, and the positions of their numbers and marks."""

from dataclasses import dataclass

from PySide6.QtCore import QRectF

from tdviz.environments.gridworld import ACTION_OFFSETS, Cell, GridWorld
from tdviz.gui.diagrams.control.grid.numbers import WIDEST_VALUE
from tdviz.gui.painting.canvas import create_rect, to_complex
from tdviz.gui.theme.theme import Theme
from tdviz.lessons.schema.view import Numbers

DIRECTIONS = [complex(right, down) for down, right in ACTION_OFFSETS.values()]
MIN_TEXT_SIZE = 11
_MAX_ASPECT_RATIO = 1.45  # of a cell that prints numbers


@dataclass(frozen=True)
class BoardContent:
    """What a board's cells show."""

    numbers: Numbers
    table_count: int = 1  # of action values
    has_shades: bool = True
    has_arrows: bool = True
    has_paths: bool = True  # routes or agents cross the cells' centers
    marks_optimal: bool = False


class GridBoard:
    def __init__(self, grid: GridWorld, box: QRectF, theme: Theme, content: BoardContent) -> None:
        """Center the largest board in `box`. It prints no numbers if they do not fit its cells."""
        self.grid = grid
        self.content = content
        width = max(1, int(box.width() / grid.column_count))
        self.side = self.height = max(1, min(width, int(box.height() / grid.row_count)))
        self.width = min(width, int(_MAX_ASPECT_RATIO * self.height))
        self.text_size = 0.0
        self.number_size = 0j  # of the box that holds one cell's or one action's numbers
        self.number_offsets: list[complex] = []  # from the cell's center, by action
        if content.numbers is not Numbers.NONE:
            self._fit_numbers(theme)
        self.numbers = content.numbers if self.number_offsets else Numbers.NONE
        if self.numbers is Numbers.NONE:
            self.width = self.height
        self.is_staggered = self.numbers is Numbers.ACTION and bool(self.number_offsets[1].imag)
        self._anchor_offset = 0j
        if self.is_staggered:
            self._anchor_offset = self.scale_offset(0.34 - 0.17j)
        elif self.numbers is Numbers.STATE and self.number_offsets != [0]:
            self._anchor_offset = self.scale_offset(0.12j)
        size = (self.width * grid.column_count, self.height * grid.row_count)
        self.box = QRectF(create_rect(to_complex(box.center()), *size).toRect())

    def _fit_numbers(self, theme: Theme) -> None:
        """Find the largest text size at which a cell holds its numbers, if there is one."""
        is_state = self.content.numbers is Numbers.STATE
        for size in range(24 if is_state else 17, MIN_TEXT_SIZE - 1, -1):
            width = theme.measure_text(WIDEST_VALUE, size, bold=True)
            height = 0.8 * theme.get_line_height(size)
            if is_state:
                offsets = self._list_state_offsets(width, height, size == MIN_TEXT_SIZE)
            else:
                height *= self.content.table_count
                offsets = self._list_action_offsets(width, height, size == MIN_TEXT_SIZE)
            if offsets:
                self.text_size = size
                self.number_size = complex(width, height)
                self.number_offsets = offsets
                return

    def _list_state_offsets(self, width: float, height: float, is_tight: bool) -> list[complex]:
        is_alone = not (self.content.has_arrows or self.content.has_paths)
        line_count = (1.3 if is_alone else 2.4) if is_tight else 3.6
        if width + 2 > self.width or line_count * height > self.height:
            return []
        return [0j if is_alone else -0.26j * self.height]

    def _list_action_offsets(self, width: float, height: float, is_tight: bool) -> list[complex]:
        """In a narrow cell, left's number is above right's."""
        x = (self.width - width) / 2 - 2
        if self.width > 2 * width + 0.3 * self.side and self.height > 3.4 * height:
            y = min(0.34 * self.height, (self.height - height) / 2 - 2)
            return [-1j * y, x, 1j * y, -x]
        if is_tight and self.width > 1.4 * width and self.height > 4.2 * height:
            y = 0.12 * self.height
            return [-3j * y, complex(x, y), 3j * y, complex(-x, -y)]
        return []

    def get_center(self, cell: int) -> complex:
        """Return the center of `cell`."""
        row, column = divmod(cell, self.grid.column_count)
        return to_complex(self.box.topLeft()) + self.scale_offset(complex(column + 0.5, row + 0.5))

    def get_anchor(self, cell: int) -> complex:
        """Return the point of `cell` for its arrows, routes and agents. It is clear of its text."""
        if self.grid.cells[cell] == Cell.CLIFF:
            return self.get_center(cell) - 0.32j * self.height
        return self.get_center(cell) + self._anchor_offset

    def get_rect(self, cell: int) -> QRectF:
        """Return the rectangle of `cell`."""
        return create_rect(self.get_center(cell), self.width, self.height)

    def list_number_rects(self, cell: int) -> list[QRectF]:
        """Return the rectangles that `cell` reserves for its numbers."""
        size = self.number_size
        center = self.get_center(cell)
        return [create_rect(center + each, size.real, size.imag) for each in self.number_offsets]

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
