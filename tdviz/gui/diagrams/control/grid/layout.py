"""Divide a grid's picture among its boards and the entries of its key."""

import math
from dataclasses import dataclass, replace

from PySide6.QtCore import QRectF

from tdviz.environments.gridworld import GridWorld
from tdviz.gui.diagrams.control.grid.board import BoardContent, GridBoard
from tdviz.gui.diagrams.control.grid.numbers import MAX_SMALL_CELL_COUNT
from tdviz.gui.diagrams.control.grid.routes import NOT_LEARNED
from tdviz.gui.diagrams.control.grid.terrain import AXIS_TEXT_SIZE, WIND_LABEL, WIND_LINE_COUNT
from tdviz.gui.painting.canvas import measure_pill
from tdviz.gui.theme.theme import Theme
from tdviz.lessons.schema.view import Numbers

LABEL_SIZE = 15
_GAP = 14


@dataclass(frozen=True)
class GridRequest:
    """What a picture must show. With the area and the theme, it determines the layout."""

    grid: GridWorld
    numbers: Numbers
    table_count: int
    is_planner: bool
    names: tuple[str, ...]  # of the learners that share the map


@dataclass(frozen=True)
class GridLayout:
    boards: list[GridBoard]  # one, or a planner's values and then its greedy actions
    has_routes: bool
    route_entries: list[QRectF]  # by route; empty if the labels are on the routes
    scale_entry: QRectF | None


def compute_layout(request: GridRequest, area: QRectF, theme: Theme) -> GridLayout:
    """Return the layout with the largest cells, among those that print the requested numbers."""
    numbers = request.numbers
    is_shared = len(request.names) > 1
    has_numbers = numbers is not Numbers.NONE
    content = BoardContent(
        numbers,
        request.table_count,
        has_shades=has_numbers or not is_shared,
        has_arrows=numbers is Numbers.ACTION or not is_shared,
        marks_optimal=len(request.grid.cells) <= MAX_SMALL_CELL_COUNT and not is_shared,
    )
    if request.is_planner and numbers is Numbers.STATE:
        values = BoardContent(numbers, has_arrows=False, has_paths=False)
        actions = replace(content, numbers=Numbers.NONE, has_shades=False, has_paths=is_shared)
        layout = _arrange_parts(request, [values, actions], area, theme, is_shared)
        if layout.boards[0].numbers is numbers:
            return layout
    if is_shared and not has_numbers:
        boards = arrange_boards(request.grid, [content], area, theme)
        if _can_hold_labels(boards[0], request.names, theme):
            return GridLayout(boards, True, [], None)
    layout = _arrange_parts(request, [content], area, theme, numbers is not Numbers.ACTION)
    if layout.boards[0].numbers is numbers:
        return layout
    return compute_layout(replace(request, numbers=Numbers.NONE), area, theme)


def arrange_boards(
    grid: GridWorld, contents: list[BoardContent], area: QRectF, theme: Theme
) -> list[GridBoard]:
    """Return a board for each of `contents`, in a row or a column. Several have titles."""
    line_height = theme.get_line_height(AXIS_TEXT_SIZE)
    left = theme.measure_text(f"r{grid.row_count}", AXIS_TEXT_SIZE) + 6
    if any(grid.wind[:2]):
        left = theme.measure_text(WIND_LABEL, AXIS_TEXT_SIZE + 1, bold=True) + 6
    above = 1.1 * line_height + 1.2 * theme.get_line_height(LABEL_SIZE) * (len(contents) > 1)
    below = WIND_LINE_COUNT * line_height * any(grid.wind) + 4

    def arrange_columns(column_count: int) -> list[GridBoard]:
        width = area.width() / column_count
        height = area.height() * column_count / len(contents)
        box = QRectF(
            area.left() + left, area.top() + above, width - left - 8, height - above - below
        )
        step = (width, 0) if column_count > 1 else (0, height)
        return [
            GridBoard(grid, box.translated(index * step[0], index * step[1]), theme, content)
            for index, content in enumerate(contents)
        ]

    return max(map(arrange_columns, (len(contents), 1)), key=_rate_boards)


def _rate_boards(boards: list[GridBoard]) -> tuple[bool, int]:
    return boards[0].numbers is not Numbers.NONE, boards[0].side


def _can_hold_labels(board: GridBoard, names: tuple[str, ...], theme: Theme) -> bool:
    width, height = max(measure_pill(theme, f"{name}: {NOT_LEARNED}", LABEL_SIZE) for name in names)
    return board.box.width() > 1.3 * width and board.box.height() > 2.5 * len(names) * height


def _arrange_parts(
    request: GridRequest, contents: list[BoardContent], area: QRectF, theme: Theme, has_routes: bool
) -> GridLayout:
    """Put the key to the right of the boards or under them, whichever leaves larger cells."""
    names = request.names * has_routes
    has_scale = contents[0].has_shades
    count = len(names) + has_scale
    gap = theme.to_pixels(_GAP)
    texts = (NOT_LEARNED, *request.names)
    width = max(theme.measure_text(text, LABEL_SIZE, bold=True) for text in texts)
    width = min(width, 0.45 * area.width()) + gap
    height = 2 * theme.get_line_height(LABEL_SIZE)

    def create_layout(is_beside: bool) -> GridLayout:
        if is_beside:
            column_count = math.ceil(count / max(1, area.height() // (height + gap)))
            pitch = height + gap
        else:
            column_count = min(count, max(1, int(area.width() // width)))
            pitch = height + gap / 4
        key = QRectF(0, 0, column_count * width, math.ceil(count / column_count) * pitch)
        margins = (-key.width() - gap, 0.0) if is_beside else (0.0, -key.height())
        boards = arrange_boards(request.grid, contents, area.adjusted(0, 0, *margins), theme)
        bounds = boards[0].box.united(boards[-1].box)
        key.moveCenter(bounds.center())
        if is_beside:
            key.moveLeft(bounds.right() + 1.5 * gap)
            key.moveTop(max(area.top(), min(key.top(), area.bottom() - key.height())))
        else:
            wind_height = WIND_LINE_COUNT * theme.get_line_height(AXIS_TEXT_SIZE)
            key.moveTop(bounds.bottom() + 4 + wind_height * any(request.grid.wind))
            key.moveLeft(max(area.left(), min(key.left(), area.right() - key.width())))
        entries = [
            QRectF(key.left() + column * width, key.top() + row * pitch, width - gap, height)
            for row, column in (divmod(index, column_count) for index in range(count))
        ]
        return GridLayout(
            boards, has_routes, entries[: len(names)], entries[-1] if has_scale else None
        )

    return max(map(create_layout, (True, False)), key=lambda each: _rate_boards(each.boards))
