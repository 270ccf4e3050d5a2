"""The scale that all nodes of a diagram share, and its marks."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from PySide6.QtCore import QRectF

from tdviz.core.arrays import FloatArray
from tdviz.core.formatting import format_signed
from tdviz.gui.painting.canvas import RIGHT, Canvas, create_rect
from tdviz.gui.plotting.figure import round_up
from tdviz.gui.theme.theme import Theme

_HALF_HEIGHT = 0.8  # of the scale, in radii. At the rim, a level would have no width
_MIN_SIDE_RATIO = 0.2  # of the scale's shorter side to its longer; less would show nothing
_MAX_MAGNITUDE = 1e299
_PLANNED_MANTISSAS = (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10)
_WIDENED_MANTISSAS = (1, 2, 5, 10)  # far apart, so that a scale seldom changes
_WIDEST_MARK = "+0.00"
_TICK_LENGTH = 5
_MARK_GAP = 4  # between a mark's number and its tick


@dataclass(frozen=True)
class ValueScale:
    """A range with round ends that includes 0."""

    low: float
    high: float
    widened_ends: tuple[float, ...] = ()  # those of `low` and `high` that `widen_to` has moved

    @classmethod
    def from_values(cls, values: FloatArray) -> Self:
        """Return the smallest scale that holds every finite one of `values`."""
        extents = _measure_extents(values)
        min_extent = _MIN_SIDE_RATIO * max(extents)
        below, above = (
            round_up(max(each, min_extent), _PLANNED_MANTISSAS) if each else 0.0 for each in extents
        )
        return cls(0.0 - below, above if min_extent else 1.0)

    def widen_to(self, values: FloatArray) -> ValueScale:
        """Return this scale, with each end that `values` exceed moved to 1, 2 or 5 × 10ⁿ."""
        extents = _measure_extents(values)
        min_extent = _MIN_SIDE_RATIO * max(*extents, -self.low, self.high)
        low, high = (
            sign * round_up(max(extent, min_extent), _WIDENED_MANTISSAS)
            if extent > abs(end) + 1e-9 * (self.high - self.low)
            else end
            for sign, extent, end in zip((-1, 1), extents, (self.low, self.high), strict=True)
        )
        return ValueScale(low, high, tuple(end for end in (low, high) if end not in self.ends))

    @property
    def ends(self) -> tuple[float, float]:
        return self.low, self.high

    def normalize_value(self, value: float) -> float:
        """Return where `value` lies on the scale, from 0 to 1. NaN lies at the value 0."""
        share = ((0 if math.isnan(value) else value) - self.low) / (self.high - self.low)
        return min(1, max(0, share))

    def map_value(self, value: float, center: complex, radius: float) -> float:
        """Return the pixel y of `value` in the node at `center`."""
        return center.imag + _HALF_HEIGHT * radius * (1 - 2 * self.normalize_value(value))

    def unmap_y(self, y: float, center: complex, radius: float) -> float:
        """Return the value on the scale nearest to the pixel `y` of the node at `center`."""
        share = 0.5 + (center.imag - y) / (2 * _HALF_HEIGHT * radius)
        return self.low + min(1, max(0, share)) * (self.high - self.low)

    def draw_marks(self, canvas: Canvas, box: QRectF, radius: float, size: float) -> None:
        """Draw the scale as an axis in `box`, which is level with a node of `radius`.

        A widened end is highlighted. An end whose number would touch 0 has only its tick.
        """
        theme = canvas.theme
        colors = canvas.colors
        center = complex(box.right(), box.center().y())
        ys = {value: self.map_value(value, center, radius) for value in (0.0, *self.ends)}
        points = {value: complex(box.right() - 1, y) for value, y in ys.items()}
        canvas.draw_line(points[self.low], points[self.high], colors.edge, 1.2)
        inset = theme.to_pixels(_TICK_LENGTH + _MARK_GAP)
        height = theme.get_font(size).pixelSize()
        longer_end = max(self.ends, key=abs)
        labelled = [longer_end]
        labelled += [0.0] if abs(ys[0] - ys[longer_end]) >= height else []
        labelled += [
            end for end in self.ends if end != longer_end and abs(ys[end] - ys[0]) >= height
        ]
        for point in points.values():
            canvas.draw_line(point - theme.to_pixels(_TICK_LENGTH), point, colors.edge, 1.2)
        for value in labelled:
            text = format_signed(value)
            is_widened = value in self.widened_ends
            text_size = theme.fit_font_size(text, box.width() - inset, size, 6, is_widened)
            position = points[value] - inset
            if is_widened:
                width = theme.measure_text(text, text_size, True)
                pill = create_rect(position - width / 2, width + inset * 0.7, 1.2 * height)
                canvas.draw_box(pill, 5, colors.foreground)
            color = colors.panel if is_widened else colors.muted
            canvas.draw_text(position, text, text_size, color, RIGHT, is_widened)


def measure_marks(theme: Theme, radius: float, size: float) -> complex:
    """Return the size of the box that `ValueScale.draw_marks` needs."""
    width = theme.measure_text(_WIDEST_MARK, size) + theme.to_pixels(_TICK_LENGTH + _MARK_GAP)
    return complex(width, 2 * _HALF_HEIGHT * radius + 1.2 * theme.get_font(size).pixelSize())


def _measure_extents(values: FloatArray) -> tuple[float, float]:
    """Return how far the finite `values` reach below and above 0."""
    finite = values[np.abs(values) < _MAX_MAGNITUDE]
    return -float(finite.min(initial=0)), float(finite.max(initial=0))
