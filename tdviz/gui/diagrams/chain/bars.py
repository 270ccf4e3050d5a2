"""A chain that is too dense for nodes, as bars. Only the numbers of the update are printed."""

import math
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from tdviz.core.arrays import FloatArray
from tdviz.core.formatting import format_number, format_signed
from tdviz.core.records import ReturnUpdate
from tdviz.gui.diagrams.chain.frame import ChainFrame
from tdviz.gui.diagrams.chain.geometry import ChainGeometry
from tdviz.gui.diagrams.token import draw_token
from tdviz.gui.painting.canvas import LEFT, RIGHT, Canvas, create_rect, measure_pill
from tdviz.gui.plotting.figure import create_ticks

_MAX_LABELLED_EXIT_COUNT = 4


@dataclass
class BarDrawing:
    canvas: Canvas
    geometry: ChainGeometry
    frame: ChainFrame

    def draw_axes(self, canvas: Canvas) -> None:
        """Draw what depends only on the scale and the true values."""
        box = self.geometry.field
        colors = canvas.colors
        scale = self.frame.scale
        size = self.geometry.metrics.sizes.remark
        for value, text in create_ticks(
            (scale.low, scale.high), box.height() / canvas.theme.to_pixels(60)
        ):
            y = float(self._map_values(value))
            canvas.fill_rect(
                QRectF(box.left(), y, box.width(), 1), colors.grid if value else colors.edge
            )
            canvas.draw_text(complex(box.left() - 5, y), text, size, colors.muted, RIGHT)
        self._draw_names(canvas)
        self._draw_exits(canvas)

    def draw_chain(self) -> None:
        """Draw the estimates, a dash at each true value, and the step in progress."""
        frame = self.frame
        colors = self.canvas.colors
        pitch = self.geometry.bar_pitch
        xs = np.real(self.geometry.centers)
        self._draw_reward_span()
        width = pitch * (0.8 if pitch > 4 else 1) / len(frame.estimates)
        zero = self._map_values(0.0)
        for index, (learner, each) in enumerate(frame.estimates.items()):
            lefts = xs + (index - len(frame.estimates) / 2) * width
            color = colors.get_tint(colors.get_learner_color(learner), 0.65)
            self._fill_bars(lefts, width, self._map_values(each.fill_values), zero, color)
        is_known = np.isfinite(frame.true_values) & ~frame.chain.is_terminal
        ys = self._map_values(frame.true_values[is_known])
        self._fill_bars(xs[is_known] - 0.35 * pitch, 0.7 * pitch, ys - 1, ys + 1, colors.foreground)
        if frame.traces is not None:
            self._draw_traces(frame.traces)
        self._draw_update()
        self._draw_token()

    @property
    def _token_y(self) -> float:
        return self.geometry.field.bottom() + self.canvas.theme.to_pixels(13)

    def _map_values(self, values: FloatArray | float) -> FloatArray:
        scale = self.frame.scale
        box = self.geometry.field
        shares = np.clip((np.nan_to_num(values) - scale.low) / (scale.high - scale.low), 0, 1)
        return np.asarray(box.bottom() - shares * box.height())

    def _fill_bars(
        self, lefts: FloatArray, width: float, ends: FloatArray, bases: FloatArray, color: str
    ) -> None:
        columns = (lefts, np.minimum(ends, bases), np.abs(ends - bases))
        rows = zip(*(column.tolist() for column in columns), strict=True)
        if rects := [QRectF(left, top, width, height) for left, top, height in rows if height]:
            with self.canvas.open_layer():
                self.canvas.painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)  # slow
                self.canvas.set_style(color, None)
                self.canvas.painter.drawRects(rects)

    def _draw_names(self, canvas: Canvas) -> None:
        """Where not all fit, every second or third name is shown, and so on."""
        metrics = self.geometry.metrics
        size = metrics.sizes.remark
        chain = self.frame.chain
        states = sorted(
            chain.estimated_indices.tolist(), key=lambda each: self.geometry.centers[each].real
        )
        longest = max((chain.names[state] for state in states), key=len)
        width = canvas.theme.measure_text(longest, size) + canvas.theme.to_pixels(8)
        y = self._token_y + canvas.theme.to_pixels(11) + metrics.remark_height / 2
        for state in states[:: math.ceil(width / self.geometry.bar_pitch)]:
            x = self.geometry.centers[state].real
            if width / 2 < x < self.geometry.field.right() - width / 2 + canvas.theme.to_pixels(14):
                canvas.draw_text(complex(x, y), chain.names[state], size, canvas.colors.muted)

    def _draw_exits(self, canvas: Canvas) -> None:
        chain = self.frame.chain
        colors = canvas.colors
        box = self.geometry.field
        size = self.geometry.metrics.sizes.reward
        terminals = np.flatnonzero(chain.is_terminal).tolist()
        side = canvas.theme.to_pixels(20)
        for state in terminals if len(terminals) <= _MAX_LABELLED_EXIT_COUNT else ():
            x = self.geometry.centers[state].real
            canvas.draw_box(
                create_rect(complex(x, self._token_y), side, side), 4, colors.card, colors.edge, 1.6
            )
            rewards = set(chain.edges.reward[chain.edges.next_state == state].tolist())
            if len(rewards) == 1:
                text = format_signed(rewards.pop())
                width, height = measure_pill(canvas.theme, text, size)
                center = complex(
                    min(x, box.right() + side / 2 - width / 2), box.bottom() - height / 2
                )
                canvas.draw_pill(
                    center, text, size, colors.target, colors.get_tint(colors.target, 0.13)
                )

    def _draw_traces(self, traces: FloatArray) -> None:
        canvas = self.canvas
        colors = canvas.colors
        metrics = self.geometry.metrics
        size = metrics.sizes.remark
        pitch = self.geometry.bar_pitch
        xs = np.real(self.geometry.centers)
        bottom = self._token_y + canvas.theme.to_pixels(11) + 3 * metrics.remark_height
        heights = 1.9 * metrics.remark_height * traces / max(1.0, traces.max())
        color = colors.get_tint(colors.step_size, 0.55)
        self._fill_bars(xs - 0.4 * pitch, 0.8 * pitch, bottom - heights, np.array(bottom), color)
        canvas.draw_text(
            1j * (bottom - metrics.remark_height / 2), "trace z", size, colors.step_size, LEFT
        )
        if canvas.theme.measure_text("0.00", size) < pitch - 3:
            for state in np.flatnonzero(traces >= 0.005).tolist():
                position = complex(xs[state], bottom + metrics.remark_height / 2)
                canvas.draw_text(position, f"{traces[state]:.2f}", size, colors.step_size)

    def _draw_reward_span(self) -> None:
        """Shade the states that the path of a multi-step target covers."""
        frame = self.frame
        if rows := frame.reward_rows:
            states = np.append(frame.steps.state[rows], frame.steps.next_state[rows])
            xs = np.real(self.geometry.centers)[states]
            radius = self.canvas.theme.to_pixels(11)
            band = create_rect(
                complex((xs.min() + xs.max()) / 2, self._token_y),
                np.ptp(xs) + 2 * radius,
                2 * radius,
            )
            self.canvas.draw_box(
                band, 11, self.canvas.colors.get_tint(self.canvas.colors.target, 0.3)
            )

    def _draw_update(self) -> None:
        """Print the new estimate and the estimate in its target, each tied to its bar."""
        frame = self.frame
        selected = frame.selected
        if (update := selected.update) is None or selected.progress <= 0:
            return
        canvas = self.canvas
        colors = canvas.colors
        names = frame.chain.names
        color = colors.get_learner_color(frame.selected_index)
        value = format_number(selected.printed_values[update.state])
        pills = [
            (f"V({names[update.state]}) = {value}", color, update.state),
            (frame.error_text, colors.error, None),
        ]
        if isinstance(update, ReturnUpdate) and not frame.chain.is_terminal[update.next_state]:
            text = f"V({names[update.next_state]}) = {format_number(update.next_value)}"
            pills.append((text, colors.target, update.next_state))
            if (
                self.geometry.centers[update.next_state].real
                < self.geometry.centers[update.state].real
            ):
                pills.reverse()
        size = self.geometry.metrics.sizes.name
        widths = [measure_pill(canvas.theme, text, size)[0] + 4 for text, _, _ in pills]
        height = measure_pill(canvas.theme, "", size)[1]
        middle = self.geometry.centers[update.state].real
        left = max(0, min(middle - sum(widths) / 2, self.geometry.field.right() - sum(widths)))
        for (text, fill, state), width in zip(pills, widths, strict=True):
            center = complex(left + width / 2, height / 2)
            if state is not None:
                top = float(self._map_values(max(0, selected.fill_values[state])))
                x = self.geometry.centers[state].real
                canvas.draw_polyline(
                    [center, complex(x, min(top, 1.4 * height)), complex(x, top)], fill, 1.3
                )
            canvas.draw_pill(center, text, size, colors.panel, fill)
            left += width

    def _draw_token(self) -> None:
        frame = self.frame
        states = [] if frame.start_state is None else [frame.start_state]
        if len(frame.steps):
            states = [int(frame.steps.state[-1]), int(frame.steps.next_state[-1])]
        path = [complex(self.geometry.centers[state].real, self._token_y) for state in states]
        draw_token(self.canvas, path, frame.move_progress, self.canvas.theme.to_pixels(9))
