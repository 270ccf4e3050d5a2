"""Record what a widget paints. The recording device is Qt's SVG generator."""

import re
from dataclasses import dataclass, replace
from xml.etree import ElementTree

import numpy as np
from PySide6.QtCore import QBuffer
from PySide6.QtGui import QFont, QFontMetricsF
from PySide6.QtSvg import QSvgGenerator

from tdviz.gui.export.rendering import paint_content

NUMBER = r"-?[\d.]+(?:e[-+]?\d+)?"


@dataclass(frozen=True)
class Shape:
    """A painted element. A point is x + y j in widget pixels. A text's point is its center."""

    tag: str
    points: np.ndarray
    fill: str
    stroke: str
    stroke_width: float
    text: str
    font_size: float

    @property
    def left(self):
        return self.points.real.min()

    @property
    def right(self):
        return self.points.real.max()

    @property
    def top(self):
        return self.points.imag.min()

    @property
    def bottom(self):
        return self.points.imag.max()

    @property
    def width(self):
        return self.right - self.left

    def overlaps_shape(self, other):
        """Adjacent runs of one line of text touch, and do not count."""
        return (
            self.left + 2 < other.right
            and other.left + 2 < self.right
            and self.top < other.bottom
            and other.top < self.bottom
        )

    @property
    def center(self):
        return complex(self.left + self.right, self.top + self.bottom) / 2


class Recording:
    def __init__(self, widget):
        buffer = QBuffer()
        generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
        generator.setOutputDevice(buffer)
        generator.setSize(widget.size())
        paint_content(widget, widget.theme, generator)
        self.shapes = list(
            join_text_runs(parse_shapes(ElementTree.fromstring(buffer.data().data()), {}))
        )
        self.colors = widget.theme.colors
        self.texts = [shape.text for shape in self.shapes if shape.text]

    def contains_text(self, text):
        """Text is painted in runs, which break at lines and at changes of font."""
        return "".join(text.split()) in "".join("".join(self.texts).split())

    def find_shapes(self, **attributes):
        return [
            shape
            for shape in self.shapes
            if all(getattr(shape, name) == value for name, value in attributes.items())
        ]

    def find_text(self, text, **attributes):
        matches = self.find_shapes(text=text, **attributes)
        assert matches, f"{text!r} is not among {self.texts}"
        return matches[-1]

    def find_triangles(self, fill):
        """Return each arrowhead's vertices, tip first."""
        polygons = [shape.points for shape in self.find_shapes(tag="polygon", fill=fill)]
        return [points[:3] for points in polygons if len(set(points.tolist())) == 3]

    def get_stroke_points(self, color):
        strokes = [shape.points for shape in self.find_shapes(stroke=color, text="")]
        return np.concatenate(strokes)


class ChartRecording(Recording):
    """Maps pixels to data through the painted tick labels, as a reader does."""

    def list_ticks(self):
        texts = [shape for shape in self.shapes if re.fullmatch(r"−?[\d.,]+", shape.text)]
        texts = [shape for shape in texts if shape.fill == self.colors.muted]
        return [(shape, float(shape.text.replace("−", "-").replace(",", ""))) for shape in texts]

    def read_y(self, pixels):
        ticks = self.list_ticks()
        left = min(shape.center.real for shape, _ in ticks)
        bottom = max(shape.center.imag for shape, _ in ticks)
        column = [(shape.center.imag, value) for shape, value in ticks if shape.left < left + 18]
        has_x_ticks = any(shape.left >= left + 18 for shape, _ in ticks)
        return fit_line([tick for tick in column if tick[0] < bottom or not has_x_ticks])(pixels)

    def read_x(self, pixels):
        ticks = self.list_ticks()
        bottom = max(shape.center.imag for shape, _ in ticks)
        row = [(shape.center.real, value) for shape, value in ticks if shape.bottom > bottom - 2]
        return fit_line(row)(pixels)

    def read_curve(self, color):
        points = self.get_stroke_points(color)
        return self.read_x(points.real), self.read_y(points.imag)

    def read_dots(self, color):
        centers = np.array([dot.center for dot in self.find_shapes(tag="circle", fill=color)])
        return self.read_x(centers.real), self.read_y(centers.imag)

    def get_y_tolerance(self, pixel_count=2.5):
        return abs(self.read_y(pixel_count) - self.read_y(0))


def fit_line(pairs):
    assert len(pairs) >= 2, "an axis needs two ticks"
    return np.polynomial.Polynomial.fit(*zip(*pairs, strict=True), 1)


def parse_shapes(element, inherited):
    attributes = inherited | element.attrib
    tag = element.tag.rpartition("}")[2]
    if tag in ("defs", "clipPath", "title", "desc"):
        return
    if len(points := parse_points(tag, element, attributes)):
        matrix = parse_numbers(attributes.get("transform", "1 0 0 1 0 0"))
        x_axis, y_axis, origin = matrix[0::2] + 1j * matrix[1::2]
        yield Shape(
            tag,
            origin + points.real * x_axis + points.imag * y_axis,
            attributes.get("fill"),
            attributes.get("stroke"),
            float(attributes.get("stroke-width", 0)),
            element.text if tag == "text" else "",
            float(attributes.get("font-size", 0)) * abs(x_axis),
        )
    for child in element:
        yield from parse_shapes(child, attributes)


def join_text_runs(shapes):
    """Qt paints a line of text in several runs where its script changes, as in "TD(λ)"."""
    previous = None
    for shape in shapes:
        is_continued = (
            previous is not None
            and previous.text
            and shape.text
            and (previous.fill, previous.font_size) == (shape.fill, shape.font_size)
            and abs(complex(previous.right, previous.bottom) - complex(shape.left, shape.bottom))
            < 1
        )
        if is_continued:
            points = np.array([previous.points[0], shape.points[1]])
            previous = replace(previous, points=points, text=previous.text + shape.text)
            continue
        if previous is not None:
            yield previous
        previous = shape
    if previous is not None:
        yield previous


def parse_numbers(text):
    return np.array(re.findall(NUMBER, text), float)


def parse_points(tag, element, attributes):
    def get_point(x_name, y_name):
        return complex(float(attributes[x_name]), float(attributes[y_name]))

    match tag:
        case "path" | "polyline" | "polygon":
            numbers = parse_numbers(element.get("d") or element.get("points") or "")
            return numbers[0::2] + 1j * numbers[1::2]
        case "rect":
            return get_point("x", "y") + np.array([0, get_point("width", "height")])
        case "circle" | "ellipse":
            radius = get_point("r", "r") if tag == "circle" else get_point("rx", "ry")
            return get_point("cx", "cy") + np.array([-radius, radius])
        case "text" if element.text:
            font = QFont(attributes["font-family"])
            font.setPixelSize(round(float(attributes["font-size"])))
            font.setWeight(QFont.Weight(int(attributes["font-weight"])))
            metrics = QFontMetricsF(font)
            corner = complex(metrics.horizontalAdvance(element.text), -metrics.capHeight())
            return get_point("x", "y") + np.array([0, corner])
    return np.array([])
