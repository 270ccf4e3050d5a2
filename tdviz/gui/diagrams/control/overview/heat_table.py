"""Any MDP as a table of states, with shaded values and greedy actions, in several blocks."""

import math

from PySide6.QtCore import QRectF

from tdviz.environments.mdp import TabularMDP
from tdviz.gui.diagrams.control.frame import ControlFrame
from tdviz.gui.diagrams.control.grid.numbers import WIDEST_VALUE, format_cell_value
from tdviz.gui.diagrams.control.names import list_action_names, list_ordered_states
from tdviz.gui.diagrams.control.overview.base import (
    TEXT_SIZE,
    draw_heading,
    draw_update_outlines,
    find_rect_state,
    format_greedy_actions,
    list_outline_parts,
    measure_heading,
)
from tdviz.gui.diagrams.control.q_table import select_page
from tdviz.gui.painting.canvas import LEFT, Canvas
from tdviz.gui.theme.theme import Theme

_FONT_SIZES = (18, 16, 14, TEXT_SIZE)
_ROW_PITCH = 1.15  # in lines
_MAX_ROW_PITCH = 1.8
_HEADERS = ("state", "V", "greedy")


class HeatTable:
    """It uses the largest font at which all states fit, and otherwise shows a page of them."""

    def __init__(self, mdp: TabularMDP, area: QRectF, theme: Theme) -> None:
        self._area = area
        self._box = box = area.adjusted(0, measure_heading(theme), 0, 0)
        self._states = states = list_ordered_states(mdp)
        self._labels = {name: name for name in list_action_names(mdp)}
        self._rects: dict[int, QRectF] = {}  # of the latest page
        columns = ([mdp.state_names[each] for each in states], [WIDEST_VALUE], self._labels)
        longest = [
            max([header, *texts], key=lambda text: theme.measure_text(text, TEXT_SIZE, True))
            for header, texts in zip(_HEADERS, columns, strict=True)
        ]
        for size in _FONT_SIZES:
            line_height = theme.get_line_height(size)
            widths = [theme.measure_text(each, size, True) + 0.6 * line_height for each in longest]
            max_block_count = max(1, int(box.width() / sum(widths)))
            max_row_count = max(1, int(box.height() / (_ROW_PITCH * line_height)) - 1)
            if sum(widths) <= box.width() and max_block_count * max_row_count >= len(states):
                break
        self._size = size
        self._padding = 0.3 * line_height
        self._block_count = max(1, min(max_block_count, math.ceil(len(states) / max_row_count)))
        self._row_count = max(1, min(max_row_count, math.ceil(len(states) / self._block_count)))
        self._row_height = min(_MAX_ROW_PITCH * line_height, box.height() / (self._row_count + 1))
        self._block_width = width = box.width() / self._block_count
        extra_width = width - sum(widths)
        value_width = widths[1] + max(0, 0.25 * extra_width)
        name_width = widths[0] + (
            0.1 * extra_width
            if extra_width > 0
            else extra_width * widths[0] / (widths[0] + widths[2])
        )
        self._widths = name_width, value_width, width - name_width - value_width

    def draw_picture(self, canvas: Canvas, frame: ControlFrame) -> list[str]:
        """Draw the page with the updated state, and return the parts of the footer."""
        colors = canvas.colors
        fills = draw_heading(canvas, self._area, frame)
        states = select_page(self._states, frame.marked_state, self._block_count * self._row_count)
        for block in range(self._block_count):
            self._draw_row(canvas, self._get_rect(block, 0), _HEADERS, colors.muted, False)
        self._rects = {}
        name_width, value_width, action_width = self._widths
        action_width -= 2 * self._padding
        for index, state in enumerate(states):
            block, row = divmod(index, self._row_count)
            self._rects[state] = rect = self._get_rect(block, row + 1)
            cell = QRectF(rect.left() + name_width, rect.top(), value_width, rect.height())
            canvas.fill_rect(cell, fills[state])
            canvas.fill_rect(QRectF(rect.left(), round(rect.top()), rect.width(), 1), colors.border)
            texts = (
                frame.mdp.state_names[state],
                format_cell_value(frame.state_values[state]),
                format_greedy_actions(
                    frame, state, self._labels, canvas.theme, self._size, action_width
                ),
            )
            self._draw_row(canvas, rect, texts, colors.foreground, True)
        draw_update_outlines(canvas, frame, self._rects)
        page = f"{len(states):,} of {len(self._states):,} states, around the update"
        return [page] * (len(states) < len(self._states)) + list_outline_parts(frame)

    def find_state(self, position: complex) -> int | None:
        """Return the state whose row contains `position`."""
        return find_rect_state(self._rects, position)

    def _get_rect(self, block: int, row: int) -> QRectF:
        left = self._box.left() + block * self._block_width
        top = self._box.top() + row * self._row_height
        return QRectF(left, top, self._block_width - self._padding, self._row_height)

    def _draw_row(
        self, canvas: Canvas, rect: QRectF, texts: tuple[str, str, str], color: str, is_bold: bool
    ) -> None:
        name, value, actions = texts
        name_width, value_width, action_width = self._widths
        padding = self._padding
        position = complex(rect.left() + padding, rect.center().y())
        canvas.draw_text(position, name, self._size, color, LEFT, is_bold, name_width - padding)
        position += name_width
        canvas.draw_text(position + value_width / 2 - padding, value, self._size, color)
        canvas.draw_text(
            position + value_width, actions, self._size, color, LEFT, False, action_width - padding
        )
