"""The text around a chart's plot area."""

import math

from PySide6.QtCore import QSize

from tdviz.gui.painting.canvas import RIGHT, Canvas
from tdviz.gui.plotting.annotations import TEXT_SIZE
from tdviz.gui.plotting.figure import Figure, Ticks
from tdviz.gui.plotting.transform import PlotTransform
from tdviz.gui.theme.theme import Theme


def get_line_height(theme: Theme) -> float:
    """Return the height of a line of axis text."""
    return theme.get_font(TEXT_SIZE).pixelSize() * 1.35


def count_label_rows(figure: Figure, size: QSize, theme: Theme) -> int:
    """Return how many rows of text `figure` has under its ticks. A small chart has none."""
    if size.height() < 8 * get_line_height(theme):
        return 0
    has_phrases = any(" " in text and not text[-1].isdigit() for _, text in figure.point_labels)
    return 1 + (has_phrases and not figure.group_labels and size.height() > theme.to_pixels(240))


def draw_ticks(canvas: Canvas, x_ticks: Ticks, y_ticks: Ticks, transform: PlotTransform) -> None:
    """Draw the text of each tick that is within `transform`'s ranges."""
    color = canvas.colors.muted
    box = transform.box
    y = box.bottom() + 0.7 * get_line_height(canvas.theme)
    for value, text in x_ticks:
        if box.left() - 1 < (x := transform.map_x(value)) < box.right() + 1:
            canvas.draw_text(complex(x, y), text, TEXT_SIZE, color)
    x = box.left() - canvas.theme.to_pixels(6)
    for value, text in y_ticks:
        canvas.draw_text(complex(x, transform.map_axis_value(value)), text, TEXT_SIZE, color, RIGHT)


def draw_axis_labels(canvas: Canvas, figure: Figure, transform: PlotTransform, size: QSize) -> None:
    """Draw the names of `figure`'s axes, shades, points and groups, in a chart of `size`."""
    theme = canvas.theme
    color = canvas.colors.muted
    box = transform.box
    line_height = get_line_height(theme)
    for shade in figure.shades:
        left = max(box.left(), transform.map_x(shade.start))
        right = min(box.right(), transform.map_x(shade.end))
        if shade.label and theme.measure_text(shade.label, TEXT_SIZE) < right - left:
            top = complex((left + right) / 2, box.top() + 0.5 * line_height)
            canvas.draw_text(top, shade.label, TEXT_SIZE, color)
    row_count = count_label_rows(figure, size, theme)
    first_y = box.bottom() + 0.7 * line_height
    last_y = first_y + 1.05 * row_count * line_height
    _draw_label_row(canvas, figure.point_labels, transform, first_y, max(1, row_count))
    if row_count and figure.group_labels:
        _draw_label_row(canvas, figure.group_labels, transform, last_y, 1)
    elif row_count:
        texts = (figure.x_label + figure.x_remark, figure.x_label)
        fitting = [text for text in texts if theme.measure_text(text, TEXT_SIZE) < size.width()]
        half_width = theme.measure_text(text := "".join(fitting[:1]), TEXT_SIZE) / 2
        x = min(max(box.center().x(), half_width), size.width() - half_width)
        canvas.draw_text(complex(x, last_y), text, TEXT_SIZE, color)
    if 0 < theme.measure_text(figure.y_label, TEXT_SIZE) < box.height() + theme.to_pixels(6):
        with canvas.open_layer():
            canvas.painter.translate(0.5 * line_height, box.center().y())
            canvas.painter.rotate(-90)
            canvas.draw_text(0, figure.y_label, TEXT_SIZE, color)


def _draw_label_row(
    canvas: Canvas, labels: Ticks, transform: PlotTransform, y: float, max_line_count: int
) -> None:
    """A label is whole and under its own point. One that would touch its neighbor is left out."""
    theme = canvas.theme
    box = transform.box
    next_free_x = -math.inf
    for value, text in labels:
        if not transform.x_range[0] <= value <= transform.x_range[1]:
            continue
        width = box.width() / len(labels) - theme.to_pixels(6)
        if theme.measure_text(text, TEXT_SIZE) > width:
            text = text.removeprefix("episode ")
        longest_word = max(theme.measure_text(word, TEXT_SIZE) for word in text.split())
        lines = theme.wrap_text(text, max(width, longest_word + 1), TEXT_SIZE)
        lines = lines if len(lines) <= max_line_count else [text]
        half_width = max(theme.measure_text(line, TEXT_SIZE) for line in lines) / 2
        x = transform.map_x(value)
        if max(0, next_free_x) < x - half_width and x + half_width < box.right() + theme.to_pixels(
            22
        ):
            offset = (len(lines) - 1) * theme.get_line_height(TEXT_SIZE) / 2
            canvas.draw_lines(complex(x, y + offset), lines, TEXT_SIZE, canvas.colors.muted)
            next_free_x = x + half_width + theme.to_pixels(5)
