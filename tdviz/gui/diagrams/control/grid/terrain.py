"""The parts of a map that no learner changes: its coordinates, wind, regions and their names."""

import math
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from PySide6.QtCore import QRectF

from tdviz.core.formatting import format_signed
from tdviz.environments.gridworld import Cell, GridWorld
from tdviz.gui.diagrams.control.grid.board import MIN_TEXT_SIZE, GridBoard
from tdviz.gui.painting.canvas import LEFT, RIGHT, Canvas, create_rect, to_complex
from tdviz.gui.theme.palette import Palette
from tdviz.gui.theme.theme import Theme
from tdviz.lessons.schema.view import Numbers

AXIS_TEXT_SIZE = 12
WIND_LABEL = "wind"
WIND_LINE_COUNT = 1.5  # the height of the row of wind arrows
_REGION_TINT = 0.16
_MAX_BAND_TEXT_SIZE = 15  # of a name under its cell's center


class Name(NamedTuple):
    text: str
    size: float
    rect: QRectF


class Region(NamedTuple):
    """Connected cells that have one letter, and that an agent cannot act in."""

    letter: str
    rects: list[QRectF]  # one for each horizontal run of cells
    name: Name | None


class Terrain:
    def __init__(self, board: GridBoard, theme: Theme) -> None:
        self._board = board
        self._theme = theme
        self._regions = [self._create_region(cells) for cells in _find_regions(board.grid)]
        self._start_name = self._fit_start_name()
        names = (self._start_name, *(region.name for region in self._regions))
        self.name_rects = [name.rect for name in names if name]

    def draw_terrain(self, canvas: Canvas) -> None:
        """Draw everything but the start's name, whose cell changes."""
        self._draw_coordinates(canvas)
        if any(self._board.grid.wind):
            self._draw_wind(canvas)
        for region in self._regions:
            self._draw_region(canvas, region)

    def draw_start_name(self, canvas: Canvas) -> None:
        """Name the start cell, if it has the space."""
        if self._start_name:
            _draw_name(canvas, self._start_name, canvas.colors.foreground)

    def _create_region(self, cells: list[int]) -> Region:
        board = self._board
        grid = board.grid
        letter = grid.cells[cells[0]]
        keys = {cell: (cell - index, cell // grid.column_count) for index, cell in enumerate(cells)}
        runs = [list(run) for _, run in groupby(cells, keys.get)]
        rects = [board.get_rect(run[0]).united(board.get_rect(run[-1])) for run in runs]
        box = max(rects, key=QRectF.width)
        size = min(22, 0.24 * board.side / self._theme.scale)
        if letter != Cell.CLIFF and board.content.has_paths:
            box = self._get_bottom_band(box)
            size = min(size, _MAX_BAND_TEXT_SIZE)
        return Region(letter, rects, self._fit_name(_list_names(grid, letter), box, size))

    def _fit_start_name(self) -> Name | None:
        board = self._board
        box = self._get_bottom_band(board.get_rect(board.grid.start_state))
        if board.numbers is Numbers.ACTION:
            box.setWidth((board.width - board.number_size.real) / 2)
        elif board.numbers is Numbers.STATE and board.content.has_arrows:
            box.setWidth(0.36 * board.width)
        elif board.number_offsets == [0] and board.height < 3 * board.number_size.imag:
            return None
        return self._fit_name(["start", Cell.START], box, _MAX_BAND_TEXT_SIZE)

    def _get_bottom_band(self, box: QRectF) -> QRectF:
        """Return the part of `box` under its center, or all of it if that part holds no text."""
        height = max(0.34 * box.height(), 0.9 * self._theme.get_line_height(MIN_TEXT_SIZE))
        return box.adjusted(0, max(0, box.height() - height), 0, 0)

    def _fit_name(self, texts: list[str], box: QRectF, max_size: float) -> Name | None:
        """Return the first of `texts` that fits `box`, at its largest size up to `max_size`."""
        theme = self._theme
        for text in texts:
            for size in range(max(int(max_size), 14), MIN_TEXT_SIZE - 1, -1):
                width = theme.measure_text(text, size, bold=True) + 4
                height = 0.8 * theme.get_line_height(size)
                margin = 0.14 * self._board.width * (size > MIN_TEXT_SIZE)
                if width + margin <= box.width() and height <= box.height():
                    return Name(text, size, create_rect(to_complex(box.center()), width, height))
        return None

    def _draw_region(self, canvas: Canvas, region: Region) -> None:
        colors = canvas.colors
        color = _get_region_color(self._board.grid, region.letter, colors)
        fill = color if region.letter == Cell.WALL else colors.get_tint(color, _REGION_TINT)
        for rect in region.rects:
            canvas.fill_rect(rect, fill)
            if region.letter == Cell.CLIFF:
                _draw_hatching(canvas, rect, colors.get_tint(color, 2 * _REGION_TINT))
        if region.name:
            canvas.fill_rect(region.name.rect, fill)
            _draw_name(canvas, region.name, color)

    def _draw_coordinates(self, canvas: Canvas) -> None:
        """Label the rows and columns as the cells' names do."""
        board = self._board
        grid = board.grid
        color = canvas.colors.muted
        line_height = self._theme.get_line_height(AXIS_TEXT_SIZE)
        for row in range(0, grid.row_count, math.ceil(line_height / board.height)):
            position = complex(board.box.left() - 4, board.get_center(row * grid.column_count).imag)
            canvas.draw_text(position, f"r{row + 1}", AXIS_TEXT_SIZE, color, RIGHT)
        width = self._theme.measure_text(f"c{grid.column_count}", AXIS_TEXT_SIZE) + 6
        for column in range(0, grid.column_count, math.ceil(width / board.width)):
            position = complex(board.get_center(column).real, board.box.top() - 0.55 * line_height)
            canvas.draw_text(position, f"c{column + 1}", AXIS_TEXT_SIZE, color)

    def _draw_wind(self, canvas: Canvas) -> None:
        """Draw an arrow under a column for each cell that it pushes, or one with that count."""
        board = self._board
        theme = self._theme
        color = canvas.colors.foreground
        length = (WIND_LINE_COUNT - 0.4) * theme.get_line_height(AXIS_TEXT_SIZE)
        y = board.box.bottom() + 0.7 * length
        first_column = next(column for column, wind in enumerate(board.grid.wind) if wind)
        position = complex(board.get_rect(first_column).left() - 4, y)
        canvas.draw_text(position, WIND_LABEL, AXIS_TEXT_SIZE + 1, color, RIGHT, bold=True)
        pitch = min(0.65 * length, board.width / 2.5)
        for column, wind in enumerate(board.grid.wind):
            center = complex(board.get_center(column).real, y)
            count = abs(wind)
            if count * pitch > board.width:
                canvas.draw_text(center, str(count), AXIS_TEXT_SIZE, color, LEFT)
                center -= pitch / 2
                count = 1
            reach = -0.5j * math.copysign(length, wind)
            for index in range(count):
                middle = center + pitch * (index - (count - 1) / 2)
                canvas.draw_arrow([middle - reach, middle + reach], color, 2, 0.8 * pitch)


def _find_regions(grid: GridWorld) -> Iterator[list[int]]:
    """Yield the cells of each region, in reading order."""
    remaining = {cell for cell, is_active in enumerate(grid.is_active) if not is_active}
    width = grid.column_count
    while remaining:
        cells = [remaining.pop()]
        for cell in cells:
            column = cell % width
            sides = (cell - (column > 0), cell + (column < width - 1))
            for neighbor in (cell - width, cell + width, *sides):
                if neighbor in remaining and grid.cells[neighbor] == grid.cells[cell]:
                    remaining.remove(neighbor)
                    cells.append(neighbor)
        yield sorted(cells)


def _list_names(grid: GridWorld, letter: str) -> list[str]:
    """Return the names of a region of `letter`, the longest first."""
    if letter == Cell.WALL:
        return []
    if letter == Cell.CLIFF:
        reward = format_signed(grid.cliff_reward)
        return [f"cliff: {reward}, back to the start", f"cliff {reward}", "cliff", letter]
    reward = format_signed(grid.exit_rewards[letter])
    if letter != Cell.GOAL:
        return [f"exit {reward}", reward, letter]
    if grid.exit_rewards[letter] == grid.step_reward:
        return ["goal", letter]
    return [f"goal {reward}", reward, letter]


def _get_region_color(grid: GridWorld, letter: str, colors: Palette) -> str:
    if letter == Cell.WALL:
        return colors.edge
    is_good = letter == Cell.GOAL or grid.exit_rewards.get(letter, 0) > 0
    return colors.target if is_good else colors.warning


def _draw_name(canvas: Canvas, name: Name, color: str) -> None:
    canvas.draw_text(to_complex(name.rect.center()), name.text, name.size, color, bold=True)


def _draw_hatching(canvas: Canvas, rect: QRectF, color: str) -> None:
    """The lines have x + y at multiples of their pitch, so those of adjacent rectangles meet."""
    pitch = canvas.theme.to_pixels(14)
    first = int(rect.left() + rect.top()) // pitch * pitch + pitch
    for total in range(first, int(rect.right() + rect.bottom()), pitch):
        left = max(rect.left(), total - rect.bottom())
        right = min(rect.right(), total - rect.top())
        canvas.draw_line(complex(left, total - left), complex(right, total - right), color)
