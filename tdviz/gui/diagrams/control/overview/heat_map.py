"""An MDP whose states are named by two coordinates, as a map of shaded cells."""

import math
from typing import Self

from PySide6.QtCore import QRectF

from tdviz.environments.mdp import TabularMDP
from tdviz.gui.diagrams.control.frame import ControlFrame
from tdviz.gui.diagrams.control.grid.numbers import WIDEST_VALUE, format_cell_value
from tdviz.gui.diagrams.control.names import list_action_names
from tdviz.gui.diagrams.control.overview.base import (
    TEXT_SIZE,
    draw_heading,
    draw_update_outlines,
    find_rect_state,
    format_greedy_actions,
    list_outline_parts,
    measure_heading,
)
from tdviz.gui.diagrams.control.overview.coordinates import Coordinates, parse_coordinates
from tdviz.gui.painting.canvas import RIGHT, Canvas, to_complex
from tdviz.gui.theme.theme import Theme

_FONT_SIZES = (20, 18, 16, 14, TEXT_SIZE, 11)
_MAX_ASPECT_RATIO = 2  # of a cell, unless its text is wider
_PADDING = 6


class HeatMap:
    """A cell prints its greedy actions, under its value if there is space for both."""

    def __init__(
        self, coordinates: Coordinates, labels: dict[str, str], area: QRectF, theme: Theme
    ) -> None:
        self._coordinates = coordinates
        self._labels = labels
        cells, row_labels, column_labels, _ = coordinates
        self._padding = padding = theme.to_pixels(_PADDING)

        def measure_widest(texts: list[str], size: float) -> float:
            return max(theme.measure_text(each, size) for each in texts) + padding

        left = measure_widest(row_labels, TEXT_SIZE)
        top = measure_heading(theme) + 1.1 * theme.get_line_height(TEXT_SIZE)
        box = area.adjusted(left, top, -padding, -padding)
        height = box.height() / len(row_labels)
        width = box.width() / len(column_labels)
        texts = list(labels.values())
        sizes = [
            size
            for size in _FONT_SIZES
            if measure_widest([*texts, WIDEST_VALUE], size) <= width
            and 2.2 * theme.get_line_height(size) <= height
        ]
        self._has_values = bool(sizes)
        sizes = sizes or [
            size
            for size in _FONT_SIZES[-2:]
            if measure_widest(texts, size) <= width and theme.get_font(size).pixelSize() <= height
        ]
        self.is_legible = bool(sizes)
        self._size = max(sizes, default=TEXT_SIZE)
        width = min(width, max(_MAX_ASPECT_RATIO * height, measure_widest(texts, self._size)))
        height = min(height, _MAX_ASPECT_RATIO * width)
        margin = (box.width() - width * len(column_labels)) / 2
        self._area = area
        self._origin = origin = complex(box.left() + margin, box.top())
        self._cell_size = complex(width, height)
        self._column_label_width = measure_widest(column_labels, TEXT_SIZE)
        self._rects = {
            state: QRectF(origin.real + column * width, origin.imag + row * height, width, height)
            for state, (row, column) in cells.items()
        }

    @classmethod
    def from_mdp(cls, mdp: TabularMDP, area: QRectF, theme: Theme) -> Self | None:
        """Return the map, or None if `mdp` has no coordinates or its actions fit in no cell."""
        if (coordinates := parse_coordinates(mdp)) is None:
            return None
        labels = {name: coordinates.arrows.get(name, name) for name in list_action_names(mdp)}
        initials = {name: label[0] for name, label in labels.items()}
        options = [labels] + [initials] * (len(set(initials.values())) == len(initials))
        maps = (cls(coordinates, each, area, theme) for each in options)
        return next((each for each in maps if each.is_legible), None)

    def draw_picture(self, canvas: Canvas, frame: ControlFrame) -> list[str]:
        """Draw `frame`, and return the parts of the footer."""
        theme = canvas.theme
        colors = canvas.colors
        fills = draw_heading(canvas, self._area, frame)
        self._draw_axes(canvas)
        width = self._cell_size.real - self._padding
        for state, rect in self._rects.items():
            center = to_complex(rect.center())
            inner = rect.adjusted(0.5, 0.5, -0.5, -0.5)
            if not frame.mdp.is_active[state]:
                canvas.draw_box(inner, 0, colors.card, colors.border)
                if theme.measure_text("end", self._size) <= width:
                    canvas.draw_text(center, "end", self._size, colors.muted)
                continue
            canvas.fill_rect(inner, fills[state])
            lines = [format_cell_value(frame.state_values[state])] * self._has_values
            lines += [format_greedy_actions(frame, state, self._labels, theme, self._size, width)]
            canvas.draw_lines(center, lines, self._size, colors.foreground)
        draw_update_outlines(canvas, frame, self._rects)
        initials = [
            f"{label}: {name}"
            for name, label in self._labels.items()
            if label != name and name not in self._coordinates.arrows
        ]
        parts = [] if self._has_values else ["text: greedy action, or = for a tie"]
        return parts + initials + list_outline_parts(frame)

    def find_state(self, position: complex) -> int | None:
        """Return the state whose cell contains `position`."""
        return find_rect_state(self._rects, position)

    def _draw_axes(self, canvas: Canvas) -> None:
        """Label each row and column, or every few of them if the labels would touch."""
        color = canvas.colors.muted
        line_height = canvas.theme.get_line_height(TEXT_SIZE)
        width, height = self._cell_size.real, self._cell_size.imag
        _, row_labels, column_labels, _ = self._coordinates
        for row in range(0, len(row_labels), math.ceil(line_height / height)):
            position = self._origin + complex(-self._padding, (row + 0.5) * height)
            canvas.draw_text(position, row_labels[row], TEXT_SIZE, color, RIGHT)
        for column in range(0, len(column_labels), math.ceil(self._column_label_width / width)):
            position = self._origin + complex((column + 0.5) * width, -0.6 * line_height)
            canvas.draw_text(position, column_labels[column], TEXT_SIZE, color)
