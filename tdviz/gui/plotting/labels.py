"""Place the label of every curve: beside its end, with a leader line if it had to move.

Among many curves, one that leaves through the top of the plot is labelled above its exit.
Where labels do not fit that way, all go in a legend above the plot. None is dropped or shortened.
"""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF, QSizeF

from tdviz.core.arrays import FloatArray
from tdviz.gui.painting.canvas import LEFT, Canvas, create_rect
from tdviz.gui.plotting.figure import Figure, Series
from tdviz.gui.plotting.transform import PlotTransform
from tdviz.gui.theme.theme import Theme

LABEL_SIZE = 13
_GAP = 9  # between a curve's end and its label
_LEADER_LENGTH = 14
_SWATCH_WIDTH = 26
_MIN_CROWDED_COUNT = 5  # among so many curves, a label inside the plot would cover others
_MAX_GUTTER_FRACTION = 0.42
_MAX_HEADER_FRACTION = 0.45


class PlacedLabel(NamedTuple):
    series: Series
    box: QRectF
    anchor: complex  # the end of its curve


class HeaderItem(NamedTuple):
    """A note, or with `series` an entry of the legend."""

    text: str
    color: str
    position: complex  # of its left end
    series: Series | None = None


class LabelPlan(NamedTuple):
    """The space that a figure's labels and notes need around its plot."""

    gutter_width: float  # on the right; 0 with a legend
    header: list[HeaderItem]
    header_height: float  # it includes the row of `exiting`
    exiting: Sequence[Series] = ()  # the curves that are labelled above the plot

    @property
    def has_legend(self) -> bool:
        return any(item.series for item in self.header)


def plan_labels(figure: Figure, size: QSizeF, theme: Theme) -> LabelPlan:
    """Return where the labels and notes of `figure` go, in a chart of `size`."""
    labelled = [series for series in figure.series if series.label]
    line_height = theme.get_line_height(LABEL_SIZE)
    header = []
    note_lines = [
        (line, note.color)
        for note in figure.notes
        for line in theme.wrap_text(note.text, size.width() - 4, LABEL_SIZE, True)
    ]
    if len(note_lines) * line_height <= _MAX_HEADER_FRACTION * size.height():
        header = [HeaderItem(text, color, 0) for text, color in note_lines]
    header = _flow_items(header, size.width(), theme)
    exiting = _list_exiting_series(figure, labelled)
    ending = [series for series in labelled if series not in exiting]
    widths = [theme.measure_text(series.label, LABEL_SIZE, True) for series in ending]
    gutter_width = max(widths) + theme.to_pixels(_GAP + _LEADER_LENGTH) if widths else 0
    header_height = _measure_header(header, theme)
    header_height += _get_pitch(theme) + theme.to_pixels(_LEADER_LENGTH) if exiting else 0
    fits_gutter = gutter_width <= _MAX_GUTTER_FRACTION * size.width()
    fits_column = len(ending) * _get_pitch(theme) <= size.height() - header_height
    fits_row = _measure_exit_labels(exiting, theme).sum() <= size.width()
    if not labelled or (
        fits_gutter and fits_column and fits_row and _can_label_ends(figure, labelled)
    ):
        return LabelPlan(gutter_width, header, header_height, exiting)
    entries = [HeaderItem(each.label, each.label_color or each.color, 0, each) for each in labelled]
    header = _flow_items([*header, *entries], size.width(), theme)
    return LabelPlan(0, header, _measure_header(header, theme))


def place_end_labels(
    labelled: Sequence[Series], transform: PlotTransform, bounds: QRectF, theme: Theme
) -> list[PlacedLabel]:
    """Return a box within `bounds` for each of `labelled`, as near its curve's end as fits."""
    ends = {each: _find_end(each, transform) for each in labelled}
    anchors = {each: end for each, end in ends.items() if end is not None}
    visible = sorted(anchors, key=lambda each: -anchors[each].real)
    widths = {each: theme.measure_text(each.label, LABEL_SIZE, True) for each in visible}
    gap = theme.to_pixels(_GAP)
    leader_length = theme.to_pixels(_LEADER_LENGTH)
    columns: list[list[Series]] = []  # labels that could overlap share a column
    for series in visible:
        reach = anchors[series].real + gap + leader_length + widths[series]
        if not columns or reach < anchors[columns[-1][0]].real:
            columns.append([])
        columns[-1].append(series)
    pitch = _get_pitch(theme)
    labels = []
    for column in columns:
        left = anchors[column[0]].real + gap
        column.sort(key=lambda each: anchors[each].imag)
        targets = [anchors[each].imag for each in column]
        # A column covers the ticks under the plot area only if it has no other space.
        bottom = min(
            bounds.bottom(), max(transform.box.bottom() + 2, bounds.top() + len(column) * pitch)
        )
        ys = spread_positions(targets, np.full(len(column), pitch), bounds.top(), bottom)
        left += leader_length * (np.abs(ys - targets).max() > 0.25 * pitch)
        for series, y in zip(column, ys.tolist(), strict=True):
            box = QRectF(left, y - pitch / 2, widths[series], pitch)
            labels.append(PlacedLabel(series, box, anchors[series]))
    return labels


def draw_labels(
    canvas: Canvas, figure: Figure, plan: LabelPlan, transform: PlotTransform, area: QRectF
) -> None:
    """Draw the notes of `figure`, and its legend or its labels."""
    theme = canvas.theme
    swatch_width = theme.to_pixels(_SWATCH_WIDTH)
    for index, item in enumerate(plan.header):
        if item.series is not None:
            _draw_legend_key(canvas, item.series, item.position, index, transform)
        start = item.position + swatch_width * (item.series is not None)
        canvas.draw_text(
            start, item.text, LABEL_SIZE, item.color, LEFT, True, area.width() - start.real
        )
    if plan.has_legend:
        return
    _draw_exit_labels(canvas, plan, transform, area)
    ending = [each for each in figure.series if each.label and each not in plan.exiting]
    bounds = area.adjusted(0, plan.header_height, 0, 0)
    for series, box, anchor in place_end_labels(ending, transform, bounds, theme):
        color = series.label_color or series.color
        start = complex(box.left(), box.center().y())
        if box.left() < transform.box.right():  # so that no line runs through the text
            with canvas.open_layer(0.85):
                canvas.fill_rect(box, canvas.colors.panel)
        if abs(start - anchor) > 1.25 * theme.to_pixels(_GAP):
            canvas.draw_line(anchor, start - 2, canvas.colors.get_tint(color, 0.6), 0.8)
        canvas.draw_text(start, series.label, LABEL_SIZE, color, LEFT, True)


def _draw_exit_labels(
    canvas: Canvas, plan: LabelPlan, transform: PlotTransform, area: QRectF
) -> None:
    """Draw the labels of `plan.exiting` in a row, each with a leader line to its curve's exit."""
    theme = canvas.theme
    exits = {each: _find_exit(each, transform) for each in plan.exiting}
    row = sorted(exits, key=lambda each: exits[each].real)
    if not row:
        return
    targets = [exits[each].real for each in row]
    xs = spread_positions(targets, _measure_exit_labels(row, theme), area.left(), area.right())
    bottom = plan.header_height - theme.to_pixels(_LEADER_LENGTH)
    for series, x in zip(row, xs.tolist(), strict=True):
        color = series.label_color or series.color
        canvas.draw_line(exits[series], complex(x, bottom + 1), series.color, 0.8)
        center = complex(x, bottom - _get_pitch(theme) / 2)
        canvas.draw_text(center, series.label, LABEL_SIZE, color, bold=True)


def _list_exiting_series(figure: Figure, labelled: Sequence[Series]) -> list[Series]:
    """Return those of `labelled` that end above the plot, if the chart is crowded."""
    if figure.log or len(labelled) < _MIN_CROWDED_COUNT:
        return []
    return [each for each in labelled if _get_last_value(each) > figure.y_range[1]]


def _get_last_value(series: Series) -> float:
    """Return the last finite y of `series`, or NaN if it has none."""
    for rows in (slice(-1, None), slice(None)):
        if len(values := series.y[rows][np.isfinite(series.y[rows])]):
            return float(values[-1])
    return math.nan


def _measure_exit_labels(row: Sequence[Series], theme: Theme) -> FloatArray:
    widths = [theme.measure_text(series.label, LABEL_SIZE, True) for series in row]
    return np.array(widths) + theme.to_pixels(_LEADER_LENGTH)


def _find_exit(series: Series, transform: PlotTransform) -> complex:
    """Return where `series` last crosses the top of the plot, or else its end."""
    box = transform.box
    is_finite = np.isfinite(series.y)
    x = transform.map_x(series.x[is_finite])
    y = transform.map_y(series.y[is_finite])
    row = np.flatnonzero(y >= box.top()).max(initial=0)
    if row + 1 == len(y):
        exit_x = x[row]
    else:
        exit_x = np.interp(box.top(), y[[row + 1, row]], x[[row + 1, row]])
    return complex(min(max(exit_x, box.left()), box.right()), max(y[-1], box.top()))


def _get_pitch(theme: Theme) -> float:
    return 1.1 * theme.get_font(LABEL_SIZE).pixelSize()


def _can_label_ends(figure: Figure, labelled: Sequence[Series]) -> bool:
    """Bars have no end, and curves that fall below the plot among many others end out of sight."""
    if any(series.kind in ("bars", "arrows") for series in labelled):
        return False
    return (
        figure.log
        or len(labelled) < _MIN_CROWDED_COUNT
        or not any(_get_last_value(series) < figure.y_range[0] for series in labelled)
    )


def _flow_items(items: Sequence[HeaderItem], width: float, theme: Theme) -> list[HeaderItem]:
    line_height = theme.get_line_height(LABEL_SIZE)
    position = 2 + 0.5j * line_height
    placed = []
    for item in items:
        item_width = theme.measure_text(item.text, LABEL_SIZE, True)
        item_width += theme.to_pixels(_SWATCH_WIDTH) * (item.series is not None)
        if position.real > 2 and position.real + item_width > width:
            position = complex(2, position.imag + line_height)
        placed.append(item._replace(position=position))
        position += item_width + theme.to_pixels(16)
    return placed


def _measure_header(header: Sequence[HeaderItem], theme: Theme) -> float:
    return header[-1].position.imag + 0.7 * theme.get_line_height(LABEL_SIZE) if header else 0


def _find_end(series: Series, transform: PlotTransform) -> complex | None:
    """Return the last point of `series` within the plot, or else its last finite one."""
    box = transform.box
    for rows in (slice(-1, None), slice(None)):
        x = transform.map_x(series.x[rows])
        y = transform.map_y(series.y[rows])
        is_inside = (y >= box.top()) & (y <= box.bottom()) & (x <= box.right() + 1)
        if is_inside.any():
            return complex(max(x[is_inside][-1], box.left()), y[is_inside][-1])
    is_finite = np.isfinite(y)
    if not is_finite.any():
        return None
    return complex(
        min(x[is_finite][-1], box.right()), np.clip(y[is_finite][-1], box.top(), box.bottom())
    )


def spread_positions(
    targets: Sequence[float], extents: FloatArray, low: float, high: float
) -> FloatArray:
    """Return the centers of disjoint intervals of `extents`, between `low` and `high`.

    They are the nearest to the ascending `targets`, by isotonic regression.
    """
    offsets = np.cumsum(extents) - extents / 2
    blocks: list[list[float]] = []
    for value in (targets - offsets).tolist():
        blocks.append([value])
        while len(blocks) > 1 and fmean(blocks[-2]) > fmean(blocks[-1]):
            blocks[-2:] = [blocks[-2] + blocks[-1]]
    fitted = [fmean(block) for block in blocks for _ in block]
    return np.asarray(np.maximum(np.minimum(fitted, high - extents.sum()), low) + offsets)


def _draw_legend_key(
    canvas: Canvas, series: Series, start: complex, index: int, transform: PlotTransform
) -> None:
    """A curve's key has a symbol that the curve carries too, so color is not the only cue."""
    width = canvas.theme.to_pixels(_SWATCH_WIDTH - 5)
    if series.kind == "bars":
        canvas.fill_rect(create_rect(start + width / 2, 0.7 * width, 0.55 * width), series.color)
        return
    if series.kind == "arrows":
        canvas.draw_arrow([start, start + width], series.color, 2.5, 0.5 * width)
        return
    canvas.draw_line(
        start, start + width, series.color, min(2.4, series.width), series.kind == "dashes"
    )
    _draw_symbol(canvas, start + width / 2, index, series.color)
    points = transform.map_x(series.x) + 1j * transform.map_y(series.y)
    box = transform.box
    points = points[
        (points.imag >= box.top()) & (points.imag <= box.bottom()) & (points.real >= box.left())
    ]
    points = points[points.real <= box.right() + 1]
    for share in (0.3, 0.6, 0.9) if len(points) else ():
        x = points[0].real + (share + 0.03 * (index % 7 - 3)) * (points[-1] - points[0]).real
        _draw_symbol(canvas, complex(np.interp(x, points.real, points)), index, series.color)


def _draw_symbol(canvas: Canvas, center: complex, index: int, color: str) -> None:
    corner_count, turn = ((16, 0), (4, 0.5), (3, 0), (4, 0), (3, 0.5))[index % 5]
    angles = 2 * np.pi * (np.arange(corner_count) + turn) / corner_count
    radius = canvas.theme.get_stroke_width(3.4 + 6 / corner_count)
    fill = canvas.colors.panel if index // 5 % 2 else color
    canvas.draw_polygon((center - 1j * radius * np.exp(1j * angles)).tolist(), fill, color)
