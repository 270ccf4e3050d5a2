"""Draw a chain as nodes: its edges, each state's level and numbers, and the token."""

import math
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QRectF

from tdviz.core.formatting import format_number
from tdviz.gui.diagrams.chain.flow import (
    draw_flow,
    draw_labeled_edges,
    draw_paid_edges,
    get_head_length,
)
from tdviz.gui.diagrams.chain.frame import ChainFrame
from tdviz.gui.diagrams.chain.geometry import TERMINAL_SIZE, ChainGeometry
from tdviz.gui.diagrams.token import draw_token
from tdviz.gui.diagrams.value_node import Fill, ValueNode
from tdviz.gui.painting.canvas import Canvas, create_rect, to_complex
from tdviz.gui.painting.pixmap_cache import PixmapCache
from tdviz.lessons.text.vocabulary import is_end_word

MAX_VALUE_ROW_COUNT = 3  # of numbers beside a node


def draw_edges(canvas: Canvas, geometry: ChainGeometry) -> None:
    """Draw the edges, their labels and the states' names, which no step changes."""
    colors = canvas.colors
    metrics = geometry.metrics
    draw_labeled_edges(canvas, geometry.routes, metrics, get_head_length(geometry))
    for label in geometry.labels:
        center = to_complex(label.name_box.center())
        height = metrics.get_row_height(metrics.sizes.name)
        canvas.draw_lines(
            center, label.name_lines, metrics.sizes.name, colors.foreground, True, height
        )


@dataclass
class ChainDrawing:
    canvas: Canvas
    geometry: ChainGeometry
    frame: ChainFrame
    pixmap_cache: PixmapCache

    def draw_chain(self) -> None:
        """Draw everything that `draw_edges` does not."""
        self._draw_scale()
        draw_paid_edges(self.canvas, self.geometry, self.frame)
        for state in range(len(self.geometry.centers)):
            if self.frame.chain.is_terminal[state]:
                self._draw_terminal(state)
            else:
                self._draw_node(state)
                self._draw_cached_numbers(state)
        draw_flow(self.canvas, self.geometry, self.frame)
        radius = min(self.canvas.theme.to_pixels(10), 0.26 * self.geometry.radius)
        draw_token(self.canvas, self._get_token_path(), self.frame.move_progress, radius)

    def _draw_scale(self) -> None:
        if (box := self.geometry.scale_box) is None:
            return
        scale = self.frame.scale
        size = self.geometry.metrics.sizes.remark
        paint = partial(scale.draw_marks, box=box, radius=self.geometry.radius, size=size)
        bounds = box.adjusted(-box.width(), -2, 2, 2)
        self.pixmap_cache.draw_part(self.canvas, "scale", scale, bounds, paint)

    def _draw_terminal(self, state: int) -> None:
        canvas = self.canvas
        colors = canvas.colors
        center = self.geometry.centers[state]
        side = 2 * TERMINAL_SIZE * self.geometry.radius
        corner_radius = 0.2 * side / canvas.theme.scale
        canvas.draw_box(
            create_rect(center, side, side), corner_radius, colors.card, colors.edge, 1.6
        )
        is_named_end = is_end_word(self.frame.chain.names[state])
        if canvas.theme.measure_text("end", 13) < 0.9 * side and not is_named_end:
            canvas.draw_text(center, "end", 13, colors.muted)

    def _draw_node(self, state: int) -> None:
        canvas = self.canvas
        colors = canvas.colors
        frame = self.frame
        radius = self.geometry.radius
        center = self.geometry.centers[state]
        color = colors.get_learner_color(frame.selected_index)
        if self.geometry.scale_box is None:
            canvas.draw_circle(center, radius, colors.panel, color, 1.8)
            return
        is_updated = frame.selected.get_old_value(state) is not None
        trace = 0.0 if frame.traces is None else min(1.5, frame.traces[state])
        halo_radius = radius + min(0.18 * radius, canvas.theme.to_pixels(8))
        if trace > 0.01:
            canvas.draw_circle(
                center, halo_radius, colors.get_tint(colors.step_size, 0.1 + 0.4 * trace)
            )
        elif is_updated:
            canvas.draw_circle(center, halo_radius, colors.get_tint(color, 0.18))
        fills = [
            Fill(
                colors.get_learner_color(learner),
                each.fill_values[state],
                each.get_old_value(state),
            )
            for learner, each in frame.estimates.items()
        ]
        outline = color if len(fills) == 1 else colors.muted
        node = ValueNode(
            center, radius, frame.scale, fills, frame.true_values[state], outline, is_updated
        )
        node.draw_node(canvas, self.pixmap_cache, state)

    def _draw_cached_numbers(self, state: int) -> None:
        frame = self.frame
        has_all_rows = len(frame.estimates) <= MAX_VALUE_ROW_COUNT
        learners = list(frame.estimates) if has_all_rows else [frame.selected_index]
        values = [(each, frame.estimates[each].printed_values[state]) for each in learners]
        true_value = frame.true_values[state]
        remark = f"true {format_number(true_value)}" if math.isfinite(true_value) else ""
        trace = None if frame.traces is None else round(float(frame.traces[state]), 2)
        box = self.geometry.labels[state].numbers_box
        paint = partial(self._draw_numbers, box, values, remark, trace)
        bounds = box.adjusted(-box.width() / 2, -4, box.width() / 2, 4)
        self.pixmap_cache.draw_part(
            self.canvas, ("numbers", state), (values, remark, trace), bounds, paint
        )

    def _draw_numbers(
        self,
        box: QRectF,
        values: list[tuple[int, float]],
        remark: str,
        trace: float | None,
        canvas: Canvas,
    ) -> None:
        metrics = self.geometry.metrics
        colors = canvas.colors
        row_height = metrics.get_row_height(metrics.sizes.value)
        position = complex(box.center().x(), box.top())
        for learner, value in values:
            text = format_number(value)
            size = canvas.theme.fit_font_size(text, 1.1 * box.width(), metrics.sizes.value, 9, True)
            color = colors.get_learner_color(learner)
            canvas.draw_text(position + 0.5j * row_height, text, size, color, bold=True)
            position += 1j * row_height
        position += 0.5j * metrics.remark_height
        canvas.draw_text(position, remark, metrics.sizes.remark, colors.muted)
        if trace is not None:
            row = create_rect(
                position + 1j * metrics.remark_height, box.width(), metrics.remark_height
            )
            canvas.fill_rect(row, colors.card)
            row.setWidth(min(1.0, trace) * row.width())
            canvas.fill_rect(row, colors.get_tint(colors.step_size, 0.3))
            text = f"z = {trace:.2f}"
            canvas.draw_text(
                position + 1j * metrics.remark_height, text, metrics.sizes.remark, colors.foreground
            )

    def _get_token_path(self) -> list[complex]:
        geometry = self.geometry
        frame = self.frame

        def get_rest_position(state: int) -> complex:
            distance = geometry.radius * (TERMINAL_SIZE if frame.chain.is_terminal[state] else 1)
            return geometry.centers[state] + distance * geometry.labels[state].token_direction

        if not len(frame.steps):
            return [] if frame.start_state is None else [get_rest_position(frame.start_state)]
        start = get_rest_position(int(frame.steps.state[-1]))
        end = get_rest_position(int(frame.steps.next_state[-1]))
        return [start, *geometry.routes[frame.find_edge(-1)].points.tolist(), end]
