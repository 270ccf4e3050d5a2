"""Draw a widget's content as pixels or as vectors."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QSize, QSizeF
from PySide6.QtGui import QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QWidget

from tdviz.gui.export.images import Pixels
from tdviz.gui.export.svg_text import convert_text_to_outlines
from tdviz.gui.painting.canvas import Canvas
from tdviz.gui.panels.content_panel import ContentPanel
from tdviz.gui.theme.theme import Theme
from tdviz.gui.widgets.base import CanvasWidget

PICTURE_FORMATS = {"png": "PNG image", "pdf": "PDF, as vectors", "svg": "SVG, as vectors"}
RESOLUTION = 96  # pixels an inch


def paint_content(root: QWidget, theme: Theme, device: QPaintDevice) -> None:
    """Draw `root` on `device`, as `paint_widgets` does."""
    with QPainter(device) as painter:
        paint_widgets(root, theme, painter)


@np.errstate(all="ignore")
def paint_widgets(root: QWidget, theme: Theme, painter: QPainter) -> None:
    """Draw `root` and its descendants that have `draw_content`. Controls have none.

    QWidget.render would rasterize parts of a PDF, and lose the curves of an SVG.
    """

    def paint_widget(widget: QWidget) -> None:
        if draw_content := getattr(widget, "draw_content", None):
            colors = widget.colors if isinstance(widget, CanvasWidget) else theme.colors
            with canvas.open_layer():
                draw_content(Canvas(painter, theme, is_exporting=True, colors=colors))
        for child in widget.children():
            if isinstance(child, QWidget) and child.isVisibleTo(widget) and not child.isWindow():
                with canvas.open_layer():
                    painter.translate(child.pos())
                    paint_widget(child)

    canvas = Canvas(painter, theme)
    background = theme.background if isinstance(root, ContentPanel) else theme.colors.panel
    canvas.fill_rect(root.rect().toRectF(), background)
    paint_widget(root)


def render_image(widget: QWidget, theme: Theme, pixel_ratio: float = 1.0) -> QImage:
    """Return `widget`'s content as an image with `pixel_ratio`."""
    image = QImage(widget.size() * pixel_ratio, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(pixel_ratio)
    paint_content(widget, theme, image)
    return image


def extract_pixels(image: QImage) -> Pixels:
    """Return a copy of the pixels of `image`."""
    return Pixels((image.width(), image.height()), bytes(image.constBits()))


def create_pdf_writer(buffer: QBuffer, size: QSize, title: str) -> QPdfWriter:
    """Return a writer to `buffer`, whose pages are `size` pixels."""
    writer = QPdfWriter(buffer)
    points = QSizeF(size) * 72 / RESOLUTION
    writer.setPageSize(
        QPageSize(points, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch)
    )
    writer.setPageMargins(QMarginsF())
    writer.setCreator("tdviz")
    writer.setResolution(RESOLUTION)
    writer.setTitle(title)
    return writer


def render_svg(widget: QWidget, theme: Theme, title: str) -> str:
    """Return `widget`'s content as SVG whose text names this machine's font."""
    buffer = QBuffer()
    generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # Tiny 1.2 cannot clip
    generator.setOutputDevice(buffer)
    generator.setSize(widget.size())
    generator.setViewBox(widget.rect())
    generator.setResolution(RESOLUTION)
    generator.setTitle(title)
    paint_content(widget, theme, generator)
    return bytes(buffer.data().data()).decode()


def record_vectors(widget: QWidget, theme: Theme, suffix: str, title: str) -> Callable[[], bytes]:
    """Draw `widget`, and return a function that completes its file, in any thread.

    `suffix` is "pdf" or "svg", and `title` is the file's title.
    """
    if suffix == "svg":
        svg = render_svg(widget, theme, title)
        return lambda: convert_text_to_outlines(svg).encode()
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    paint_content(widget, theme, create_pdf_writer(buffer, widget.size(), title))
    return partial(bytes, buffer.data().data())
