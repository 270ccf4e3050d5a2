"""Baird's counterexample: seven states, and the eight weights that they share."""

from functools import lru_cache, partial
from typing import cast, override

import numpy as np
from PySide6.QtCore import QRectF

from tdviz.algorithms.families import LinearAlgorithm
from tdviz.core.arrays import BoolArray
from tdviz.core.formatting import format_number, format_subscript
from tdviz.core.records import LinearUpdate, Update
from tdviz.environments.baird import STATE_COUNT, WEIGHT_COUNT, BairdCounterexample
from tdviz.gui.diagrams.token import draw_token
from tdviz.gui.diagrams.value_node import Fill, ValueNode
from tdviz.gui.diagrams.value_scale import ValueScale, measure_marks
from tdviz.gui.models.controller import PanelController
from tdviz.gui.painting.canvas import RIGHT, Canvas, create_rect, ease_progress
from tdviz.gui.painting.pixmap_cache import PixmapCache
from tdviz.gui.widgets.base import PanelCanvas
from tdviz.simulation.linear.runner import LinearState, compute_state_values, get_features
from tdviz.simulation.linear.simulation import LinearSimulation

_MARK_SIZE = 13


@lru_cache(maxsize=16)
def _plan_scale(environment: BairdCounterexample, learner: LinearAlgorithm) -> ValueScale:
    """Return the scale that holds `learner`'s initial estimates."""
    weights = LinearState.create_initial_state(environment, learner, 1).weights
    return ValueScale.from_values(compute_state_values(learner, weights))


class BairdDiagram(PanelCanvas):
    """Each state is joined to the weights that it reads, so an update can be seen to spread."""

    def __init__(self, controller: PanelController) -> None:
        super().__init__(controller)
        self._pixmap_cache = PixmapCache()

    @property
    def _learner(self) -> LinearAlgorithm:
        return cast("LinearAlgorithm", self.model.selected_learner)

    @property
    def _gutter_width(self) -> float:
        return measure_marks(self.theme, 0, _MARK_SIZE).real

    @property
    def _pitch(self) -> float:
        return (self.width() - self._gutter_width) / STATE_COUNT

    @property
    def _radius(self) -> float:
        return min(0.33 * self._pitch, 0.17 * self.height())

    def _get_center(self, state: int) -> complex:
        x = self._gutter_width + (state + 0.5) * self._pitch
        return complex(x, self.theme.to_pixels(42) + self._radius)

    def _get_weight_box(self, weight: int) -> QRectF:
        to_pixels = self.theme.to_pixels
        height = 0.2 * self.height()
        middle = (weight + 0.5) * self.width() / WEIGHT_COUNT
        return QRectF(
            middle - to_pixels(15), self.height() - to_pixels(20) - height, to_pixels(30), height
        )

    @override
    def draw_content(self, canvas: Canvas) -> None:
        model = self.model
        colors = canvas.colors
        update, progress = model.get_shown_update(model.selected_index)
        is_changed = np.zeros(WEIGHT_COUNT, bool)
        if isinstance(update, LinearUpdate) and update.importance_ratio != 0:
            is_changed = get_features(self._learner)[update.state] > 0
        self._pixmap_cache.draw_part(
            canvas, "board", self._learner.approximation, self.area, self._draw_background
        )
        for state, weight in zip(
            *(get_features(self._learner) * is_changed).nonzero(), strict=True
        ):
            is_own = update is not None and state == update.state
            self._draw_connection(
                canvas, state, weight, colors.get_tint(colors.error, 1 if is_own else 0.5), is_own
            )
        self._draw_states(canvas, update, progress)
        self._draw_weights(canvas, is_changed)
        if model.simulation.has_diverged(model.selected_index):
            y = (self._get_center(0).imag + self._radius + self._get_weight_box(0).top()) / 2
            canvas.draw_pill(
                complex(self.width() / 2, y), "diverged", 16, colors.panel, colors.warning
            )

    def _draw_background(self, canvas: Canvas) -> None:
        """All that no step changes."""
        colors = canvas.colors
        features = get_features(self._learner)
        for state, weight in zip(*features.nonzero(), strict=True):
            self._draw_connection(canvas, state, weight, colors.border, False)
        for state, name in enumerate(self.model.environment.names):
            above = self._get_center(state) - 1j * (self._radius + self.theme.to_pixels(33))
            canvas.draw_text(above, name, 13, colors.foreground, bold=True)
        for weight in np.flatnonzero(features.any(axis=0)).tolist():
            canvas.fill_rect(box := self._get_weight_box(weight), colors.card)
            beside = complex(box.left() - 3, box.center().y())
            canvas.draw_text(beside, f"w{format_subscript(weight + 1)}", 13, colors.muted, RIGHT)

    def _draw_connection(
        self, canvas: Canvas, state: int, weight: int, color: str, bold: bool
    ) -> None:
        box = self._get_weight_box(weight)
        width = 1.1 * get_features(self._learner)[state, weight] + bold
        start = self._get_center(state) + 1j * self._radius
        canvas.draw_line(start, complex(box.center().x(), box.top()), color, width)

    def _draw_scale(self, canvas: Canvas, scale: ValueScale) -> None:
        size = measure_marks(self.theme, self._radius, _MARK_SIZE)
        center = self._get_center(0) - self._radius - size.real / 2 - 0.15 * self._pitch
        box = create_rect(center, size.real, size.imag)
        paint = partial(scale.draw_marks, box=box, radius=self._radius, size=_MARK_SIZE)
        bounds = box.adjusted(-box.width(), -2, 2, 2)
        self._pixmap_cache.draw_part(canvas, "scale", scale, bounds, paint)

    def _draw_states(self, canvas: Canvas, update: Update | None, progress: float) -> None:
        model = self.model
        theme = self.theme
        colors = canvas.colors
        radius = self._radius
        simulation = model.simulation
        previous = model.playback.previous
        color = colors.get_learner_color(model.selected_index)
        final_values = {each: simulation.get_estimates(each) for each in model.shown_indices}
        scale = _plan_scale(cast("LinearSimulation", simulation).environment, self._learner)
        scale = scale.widen_to(np.concatenate(list(final_values.values())))
        self._draw_scale(canvas, scale)
        true_values = model.true_values
        remaining = 1 - ease_progress(progress, 0.4)
        levels = {
            each: new + remaining * (previous.get_estimates(each) - new) if previous else new
            for each, new in final_values.items()
        }
        for state, value in enumerate(final_values[model.selected_index].tolist()):
            fills = [
                Fill(colors.get_learner_color(each), values[state])
                for each, values in levels.items()
            ]
            center = self._get_center(state)
            is_updated = update is not None and state == update.state
            node = ValueNode(center, radius, scale, fills, true_values[state], color, is_updated)
            node.draw_node(canvas, self._pixmap_cache, state)
            size = theme.fit_font_size(text := format_number(value), self._pitch - 6, 17, 9, True)
            canvas.draw_text(
                center - 1j * (radius + theme.to_pixels(15)), text, size, color, bold=True
            )
        if isinstance(update, LinearUpdate):
            position = self._get_center(update.next_state) + radius * (0.7 - 0.7j)
            draw_token(canvas, [position], 1, theme.to_pixels(7))

    def _draw_weights(self, canvas: Canvas, is_changed: BoolArray) -> None:
        model = self.model
        theme = self.theme
        colors = canvas.colors
        weights = cast("LinearSimulation", model.simulation).get_weights(model.selected_index)
        scale = ValueScale.from_values(weights)
        tint = colors.get_tint(colors.get_learner_color(model.selected_index), 0.6)
        for weight, value in enumerate(
            weights[: WEIGHT_COUNT if self._learner.approximation else STATE_COUNT].tolist()
        ):
            box = self._get_weight_box(weight)
            zero, level = (
                box.bottom() - box.height() * scale.normalize_value(each) for each in (0, value)
            )
            canvas.fill_rect(QRectF(box.left(), zero, box.width(), level - zero).normalized(), tint)
            outline = colors.error if is_changed[weight] else colors.edge
            canvas.draw_box(box, 2, None, outline, 1 + is_changed[weight])
            size = theme.fit_font_size(
                text := format_number(value), self.width() / WEIGHT_COUNT - 4, 13, 9
            )
            below = complex(box.center().x(), box.bottom() + theme.to_pixels(11))
            canvas.draw_text(below, text, size, colors.foreground)
