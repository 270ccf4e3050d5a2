"""An MDP whose states are named by numbers: its values as a curve, above its greedy actions."""

import math
from itertools import groupby
from typing import NamedTuple, Self

import numpy as np
from PySide6.QtCore import QRectF

from tdviz.core.arrays import FloatArray
from tdviz.environments.mdp import TabularMDP
from tdviz.gui.diagrams.control.frame import ControlFrame
from tdviz.gui.diagrams.control.grid.numbers import WIDEST_VALUE
from tdviz.gui.diagrams.control.names import list_action_names, list_ordered_states, parse_number
from tdviz.gui.diagrams.control.overview.base import TEXT_SIZE, TITLE_SIZE
from tdviz.gui.diagrams.control.overview.sweeps import EarlySweeps
from tdviz.gui.painting.canvas import LEFT, RIGHT, Canvas
from tdviz.gui.plotting.figure import Ticks, create_ticks, get_value_range
from tdviz.gui.plotting.labels import spread_positions
from tdviz.gui.plotting.transform import PlotTransform
from tdviz.gui.theme.theme import Theme

_ACTION_SHARE = 0.36  # of the two plots' height
_MAX_ACTION_SHARE = 0.55
_MAX_LABEL_SHARE = 0.25  # of the width
_WIDEST_END_LABEL = "sweep 0,000"
_MAX_DOTTED_STATE_COUNT = 40  # a curve over more states has no dots
_GAP = 8


class _Curve(NamedTuple):
    label: str
    values: FloatArray  # by state
    color: str
    label_color: str
    width: float
    is_dashed: bool = False


class StateLine:
    """Both plots share the axis of states. Named actions have a row each."""

    def __init__(self, mdp: TabularMDP, sweeps: EarlySweeps, area: QRectF, theme: Theme) -> None:
        self._sweeps = sweeps
        self._area = area
        self._states = list_ordered_states(mdp)
        numbers = np.array([parse_number(name) for name in mdp.state_names], float)
        order = np.argsort(numbers)[: np.isfinite(numbers).sum()].tolist()
        # A terminal state interrupts a curve.
        runs = groupby(order, set(self._states).__contains__)
        self._runs = [list(states) for has_action, states in runs if has_action]
        self._gap = gap = theme.to_pixels(_GAP)
        line_height = theme.get_line_height(TEXT_SIZE)
        self._title_height = title_height = 1.6 * theme.get_line_height(TITLE_SIZE)
        height = area.height() - 2 * title_height - 2 * line_height
        names = list_action_names(mdp)
        levels = np.array([parse_number(name) for name in names], float)
        if np.isfinite(levels).all() and len(set(levels)) == len(levels) > 1:
            action_height = _ACTION_SHARE * height
            action_range = get_value_range(levels, includes_zero=levels.min() <= 1)
            tick_count = action_height / (1.3 * line_height)
            self._action_ticks = create_ticks(action_range, tick_count, not (levels % 1).any())
        else:
            levels = -np.arange(len(names), dtype=float)
            action_height = min(1.5 * line_height, _MAX_ACTION_SHARE * height / len(names))
            self._action_ticks = list(zip(levels.tolist(), names, strict=True))
            action_height *= len(names)
            action_range = (0.5 - len(names), 0.5)
        labels = [WIDEST_VALUE, *(text for _, text in self._action_ticks)]
        left = max(theme.measure_text(each, TEXT_SIZE) for each in labels) + 2 * gap
        right = theme.measure_text(_WIDEST_END_LABEL, TEXT_SIZE, True) + gap
        self.is_legible = (
            left <= _MAX_LABEL_SHARE * area.width()
            and action_height >= 0.85 * line_height * len(self._action_ticks)
        )
        self._value_box = box = QRectF(
            area.left() + left,
            area.top() + title_height,
            area.width() - left - right,
            height - action_height,
        )
        top = box.bottom() + title_height + 0.6 * line_height
        self._actions = PlotTransform(
            QRectF(box.left(), top, box.width(), action_height),
            (numbers[order[0]], numbers[order[-1]]),
            action_range,
            False,
        )
        self._xs = self._actions.map_x(numbers)  # by state
        ys = dict(zip(names, self._actions.map_y(levels).tolist(), strict=True))
        pair_ys = np.array([ys[name] for own_names in mdp.action_names for name in own_names])
        self._points = self._xs[mdp.pair_states] + 1j * pair_ys  # by pair
        self._radius = min(max(0.36 * box.width() / len(order), 1.5), theme.to_pixels(6))
        widest = max(theme.measure_text(mdp.state_names[each], TEXT_SIZE) for each in order)
        tick_count = box.width() / (1.4 * widest + 2 * gap)
        is_integer = not (numbers[order] % 1).any()
        self._state_ticks = create_ticks(self._actions.x_range, tick_count, is_integer)

    @classmethod
    def from_mdp(
        cls, mdp: TabularMDP, sweeps: EarlySweeps, area: QRectF, theme: Theme
    ) -> Self | None:
        """Return the line, or None unless the states are distinct numbers and the actions fit."""
        numbers = [parse_number(mdp.state_names[each]) for each in list_ordered_states(mdp)]
        if None in numbers or not len(set(numbers)) == len(numbers) > 1:
            return None
        line = cls(mdp, sweeps, area, theme)
        return line if line.is_legible else None

    def draw_picture(self, canvas: Canvas, frame: ControlFrame) -> list[str]:
        """Draw `frame`, and return the parts of the footer."""
        curves = self._list_curves(canvas, frame)
        value_range = get_value_range(*(each.values[self._states] for each in curves))
        values = PlotTransform(self._value_box, self._actions.x_range, value_range, False, 0)
        line_height = canvas.theme.get_line_height(TEXT_SIZE)
        ticks = create_ticks(value_range, min(6, values.box.height() / (1.5 * line_height)))
        title = f"Values of {frame.policy_name}" if frame.policy_name else "Value of each state"
        self._draw_axes(canvas, values, ticks, title)
        self._draw_axes(canvas, self._actions, self._action_ticks, "Greedy actions")
        self._draw_state_axis(canvas)
        for curve in curves:
            self._draw_curve(canvas, values, curve)
        self._draw_end_labels(canvas, values, curves)
        parts = self._draw_greedy_actions(canvas, frame)
        return parts + self._draw_update(canvas, values, frame)

    def find_state(self, position: complex) -> int | None:
        """Return the state nearest to `position`, if that is over the plots."""
        box = self._value_box.united(self._actions.box).adjusted(-self._gap, 0, self._gap, 0)
        if not box.contains(position.real, position.imag):
            return None
        return self._states[int(np.abs(self._xs[self._states] - position.real).argmin())]

    def _list_curves(self, canvas: Canvas, frame: ControlFrame) -> list[_Curve]:
        """Return the curves from back to front."""
        colors = canvas.colors
        curves = [
            _Curve(f"sweep {sweep}", values, colors.edge, colors.muted, 1.2)
            for sweep, values in enumerate(self._sweeps.list_values(frame), 1)
        ]
        if truth := frame.quick_truth:
            curves.append(_Curve("true", truth.by_state, colors.muted, colors.muted, 1.2, True))
        sweep = math.ceil(frame.simulation.step / frame.mdp.sweep_length)
        label = (f"sweep {sweep:,}" if sweep else "initial") if frame.is_planner else "max Q"
        color = colors.get_learner_color(frame.learner_index)
        return [*curves, _Curve(label, frame.state_values, color, color, 3)]

    def _draw_axes(self, canvas: Canvas, plot: PlotTransform, ticks: Ticks, title: str) -> None:
        colors = canvas.colors
        box = plot.box
        position = complex(self._area.left(), box.top() - 0.68 * self._title_height)
        canvas.draw_text(position, title, TITLE_SIZE, colors.foreground, LEFT, True)
        for value, text in ticks:
            y = plot.map_axis_value(value)
            canvas.fill_rect(QRectF(box.left(), round(y), box.width(), 1), colors.grid)
            position = complex(box.left() - 1.5 * self._gap, y)
            canvas.draw_text(position, text, TEXT_SIZE, colors.muted, RIGHT)

    def _draw_state_axis(self, canvas: Canvas) -> None:
        color = canvas.colors.muted
        y = self._actions.box.bottom() + 0.85 * canvas.theme.get_line_height(TEXT_SIZE)
        for value, text in self._state_ticks:
            canvas.draw_text(complex(self._actions.map_x(value), y), text, TEXT_SIZE, color)
        canvas.draw_text(complex(self._area.right() - 1, y), "state", TEXT_SIZE, color, RIGHT)

    def _draw_curve(self, canvas: Canvas, plot: PlotTransform, curve: _Curve) -> None:
        points = self._xs + 1j * plot.map_y(curve.values)
        for run in self._runs:
            for is_finite, group in groupby(points[run].tolist(), np.isfinite):
                if is_finite:
                    canvas.draw_polyline(list(group), curve.color, curve.width, curve.is_dashed)
        if len(self._states) <= _MAX_DOTTED_STATE_COUNT:
            radius = canvas.theme.get_stroke_width(curve.width + 0.5)
            canvas.draw_dots(filter(np.isfinite, points[self._states]), radius, curve.color)

    def _draw_end_labels(self, canvas: Canvas, plot: PlotTransform, curves: list[_Curve]) -> None:
        """In a low plot, only the front curves have labels."""
        box = plot.box
        line_height = canvas.theme.get_line_height(TEXT_SIZE)
        ends = [
            (y, curve)
            for curve in curves[::-1][: 1 + int(box.height() / line_height)]
            if np.isfinite(y := plot.map_y(curve.values[self._states[-1]]))
        ]
        ends.sort(key=lambda end: end[0])
        ys = spread_positions(
            [y for y, _ in ends],
            np.full(len(ends), line_height),
            box.top() - line_height / 2,
            box.bottom() + line_height / 2,
        )
        for y, (_, curve) in zip(ys.tolist(), ends, strict=True):
            position = complex(box.right() + self._gap, y)
            is_bold = curve is curves[-1]
            canvas.draw_text(position, curve.label, TEXT_SIZE, curve.label_color, LEFT, is_bold)

    def _draw_greedy_actions(self, canvas: Canvas, frame: ControlFrame) -> list[str]:
        """Draw a dot for each greedy action, and return the footer's key to them."""
        if frame.hides_action_values:
            return ["the greedy actions are hidden"]
        mdp = frame.mdp
        is_greedy = frame.is_greedy.ravel()[mdp.pair_slots]
        counts = mdp.action_counts
        is_tied = ((frame.is_greedy.sum(axis=1) == counts) & (counts > 1))[mdp.pair_states]
        color = canvas.colors.get_learner_color(frame.learner_index)
        pale_color = canvas.colors.get_tint(color, 0.35)
        canvas.draw_dots(self._points[is_tied].tolist(), 0.7 * self._radius, pale_color)
        canvas.draw_dots(self._points[is_greedy & ~is_tied].tolist(), self._radius, color)
        return ["every tied action is marked"] + ["pale: all tie"] * bool(is_tied.any())

    def _draw_update(self, canvas: Canvas, plot: PlotTransform, frame: ControlFrame) -> list[str]:
        """Mark the updated state and the states that it read, and return the footer's key."""
        if (state := frame.marked_state) is None:
            return []
        colors = canvas.colors
        x = self._xs[state]
        for box in (plot.box, self._actions.box):
            canvas.draw_line(complex(x, box.top()), complex(x, box.bottom()), colors.error, 1.5)
        points = self._xs + 1j * plot.map_y(frame.state_values)
        read = [each for each in frame.list_read_states() if frame.mdp.is_active[each]]
        radius = self._radius + canvas.theme.to_pixels(4)
        # These are on the axis, because a synchronous sweep reads older values than the curve's.
        ticks = self._xs[read, None] + 1j * (plot.box.bottom() + np.array([-radius, radius]))
        canvas.draw_segments(ticks.ravel().tolist(), colors.target, 3)
        centers = [points[state]]
        if frame.updated_pair is not None:
            centers.append(self._points[frame.updated_pair])
        for center in filter(np.isfinite, centers):
            canvas.draw_circle(center, radius, None, colors.error, 2)
        return ["magenta: updated"] + ["green: read by its target"] * bool(read)
