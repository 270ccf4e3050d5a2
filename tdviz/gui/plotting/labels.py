"""Place the label of every curve: beside its end, with a leader line if it had to move.

Where labels do not fit that way, all go in a legend above the plot. None is dropped or shortened.
"""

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
    header_height: float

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
    widths = [theme.measure_text(series.label, LABEL_SIZE, True) for series in labelled]
    gutter_width = max(widths) + theme.to_pixels(_GAP + _LEADER_LENGTH) if widths else 0
    free_height = size.height() - _measure_header(header, theme)
    fits_gutter = gutter_width <= _MAX_GUTTER_FRACTION * size.width()
    fits_column = len(labelled) * _get_pitch(theme) <= free_height
    if labelled and not (fits_gutter and fits_column and _can_label_ends(figure, labelled)):
        entries = [
            HeaderItem(each.label, each.label_color or each.color, 0, each) for each in labelled
        ]
        header = _flow_items([*header, *entries], size.width(), theme)
        gutter_width = 0
    return LabelPlan(gutter_width, header, _measure_header(header, theme))


def place_end_labels(
    figure: Figure, transform: PlotTransform, bounds: QRectF, theme: Theme
) -> list[PlacedLabel]:
    """Return a box within `bounds` for each label of `figure`, as near its curve's end as fits."""
    ends = {each: _find_end(each, transform) for each in figure.series if each.label}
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
        ys = _spread_positions(targets, pitch, bounds.top() + pitch / 2, bottom - pitch / 2)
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
    for series, box, anchor in place_end_labels(
        figure, transform, area.adjusted(0, plan.header_height, 0, 0), theme
    ):
        color = series.label_color or series.color
        start = complex(box.left(), box.center().y())
        if box.left() < transform.box.right():  # so that no line runs through the text
            with canvas.open_layer(0.85):
                canvas.fill_rect(box, canvas.colors.panel)
        if abs(start - anchor) > 1.25 * theme.to_pixels(_GAP):
            canvas.draw_line(anchor, start - 2, canvas.colors.get_tint(color, 0.6), 0.8)
        canvas.draw_text(start, series.label, LABEL_SIZE, color, LEFT, True)


def _get_pitch(theme: Theme) -> float:
    return 1.1 * theme.get_font(LABEL_SIZE).pixelSize()


def _can_label_ends(figure: Figure, labelled: Sequence[Series]) -> bool:
    """Bars have no end, and curves that leave the chart among many others end out of sight."""
    if any(series.kind in ("bars", "arrows") for series in labelled):
        return False
    low, high = figure.y_range
    last_values = np.array([series.y[-1] for series in labelled if len(series.y)])
    return (
        figure.log
        or len(labelled) < 5
        or bool(((low <= last_values) & (last_values <= high)).all())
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


def _spread_positions(
    targets: Sequence[float], pitch: float, low: float, high: float
) -> FloatArray:
    """Return positions `pitch` apart, nearest to the ascending `targets` (isotonic regression)."""
    offsets = pitch * np.arange(len(targets))
    blocks: list[list[float]] = []
    for value in (targets - offsets).tolist():
        blocks.append([value])
        while len(blocks) > 1 and fmean(blocks[-2]) > fmean(blocks[-1]):
            blocks[-2:] = [blocks[-2] + blocks[-1]]
    fitted = [fmean(block) for block in blocks for _ in block]
    return np.asarray(np.maximum(np.minimum(fitted, high - offsets[-1]), low) + offsets)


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
