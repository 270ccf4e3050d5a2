"""A state as a circle that fills from a zero line to its estimate. A negative fill is hatched."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QLineF, QRectF

from tdviz.gui.diagrams.value_scale import ValueScale
from tdviz.gui.painting.canvas import Canvas, create_rect
from tdviz.gui.painting.pixmap_cache import PixmapCache

_HATCH_PITCH = 8  # along a level


class Fill(NamedTuple):
    color: str
    value: float
    old: float | None = None  # the latest update's start, from which a darker band runs


class ValueNode(NamedTuple):
    center: complex
    radius: float
    scale: ValueScale
    fills: Sequence[Fill]
    true_value: float
    outline: str
    bold: bool

    def draw_node(self, canvas: Canvas, pixmap_cache: PixmapCache, state: int) -> None:
        """Draw the node. `state` identifies its parts in `pixmap_cache`."""
        side = 2 * (self.radius + canvas.theme.get_stroke_width(3))
        box = create_rect(self.center, side, side)
        outline = (
            self.scale,
            self.true_value if math.isfinite(self.true_value) else None,
            self.outline,
            self.bold,
        )
        pixmap_cache.draw_part(
            canvas, ("fills", state), (self.scale, self.fills), box, self._draw_fills
        )
        pixmap_cache.draw_part(canvas, ("rim", state), outline, box, self._draw_outline)

    def _get_level(self, value: float) -> float:
        return self.scale.map_value(value, self.center, self.radius)

    def _get_chord(self, y: float) -> tuple[float, float]:
        """Where a level meets the rim."""
        half = math.sqrt(max(0, self.radius**2 - (y - self.center.imag) ** 2))
        return self.center.real - half, self.center.real + half

    def _draw_fills(self, canvas: Canvas) -> None:
        center = self.center
        radius = self.radius
        colors = canvas.colors
        width = 2 * radius / len(self.fills)
        thickness = canvas.theme.get_stroke_width(1.8)
        zero_level = self._get_level(0)
        canvas.draw_circle(center, radius, colors.panel)
        for index, fill in enumerate(self.fills):
            left = center.real - radius + index * width
            y = self._get_level(fill.value)
            starts = [(zero_level, 0.12 if fill.value < 0 else 0.3)] + (
                [] if fill.old is None else [(self._get_level(fill.old), 0.55)]
            )
            for start, strength in starts:
                if start != y:
                    band = QRectF(left, min(start, y), width, abs(y - start))
                    with canvas.open_layer(clip=band):
                        canvas.draw_circle(center, radius, colors.get_tint(fill.color, strength))
            if y > zero_level:
                self._draw_hatching(
                    canvas, QRectF(left, zero_level, width, y - zero_level), fill.color
                )
            start, end = self._get_chord(y)
            if (length := min(end, left + width) - max(start, left)) > 0:
                canvas.fill_rect(
                    QRectF(max(start, left), y - thickness / 2, length, thickness), fill.color
                )

    def _draw_hatching(self, canvas: Canvas, band: QRectF, color: str) -> None:
        """Draw diagonals across the part of `band` within the rim."""
        x = self.center.real
        y = self.center.imag
        pitch = canvas.theme.get_stroke_width(_HATCH_PITCH)
        count = int(math.sqrt(2) * self.radius / pitch)
        lines = []
        for index in range(-count, count + 1):
            # The diagonal is (x + offset + t, y + offset − t), and meets the rim at t = ±reach.
            offset = index * pitch / 2
            reach = math.sqrt(max(0, self.radius**2 / 2 - offset**2))
            start = max(-reach, band.left() - x - offset, y + offset - band.bottom())
            end = min(reach, band.right() - x - offset, y + offset - band.top())
            if start < end:
                lines.append(
                    QLineF(
                        x + offset + start, y + offset - start, x + offset + end, y + offset - end
                    )
                )
        canvas.set_style(None, color, 1)
        canvas.painter.drawLines(lines)

    def _draw_outline(self, canvas: Canvas) -> None:
        def draw_level(value: float, color: str, width: float, dashed: bool) -> None:
            left, right = self._get_chord(y := self._get_level(value))
            if right > left:
                canvas.draw_line(complex(left, y), complex(right, y), color, width, dashed)

        draw_level(0, canvas.colors.muted, 1.2, False)
        if math.isfinite(self.true_value):
            draw_level(self.true_value, canvas.colors.foreground, 1.3, True)
        canvas.draw_circle(self.center, self.radius, None, self.outline, 3.2 if self.bold else 1.8)
