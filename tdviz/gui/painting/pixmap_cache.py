"""Cache the static parts of a picture as pixmaps, which are cheap to draw again."""

from collections.abc import Callable, Hashable

from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QPainter, QPixmap

from tdviz.gui.painting.canvas import Canvas


def render_pixmap(canvas: Canvas, box: QRectF, paint: Callable[[Canvas], None]) -> QPixmap:
    """Return what `paint` would draw in `box` of `canvas`, on a transparent background."""
    pixel_ratio = canvas.painter.deviceTransform().m11()
    pixmap = QPixmap((box.size() * pixel_ratio + QSizeF(0.49, 0.49)).toSize())  # rounded up
    pixmap.setDevicePixelRatio(pixel_ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.translate(-box.topLeft())
        paint(Canvas(painter, canvas.theme, colors=canvas.colors))
    return pixmap


class PixmapCache:
    """The cached parts of one view. Exports bypass it."""

    def __init__(self) -> None:
        self._parts: dict[Hashable, tuple[object, QPixmap | None]] = {}

    def draw_part(
        self,
        canvas: Canvas,
        part: Hashable,
        appearance: object,
        box: QRectF,
        paint: Callable[[Canvas], None],
    ) -> None:
        """Draw `part`. `paint` stays in `box`, and depends only on `appearance`."""
        if canvas.is_exporting:
            paint(canvas)
            return
        device = canvas.painter.deviceTransform()
        key = (appearance, box, device, canvas.theme.cache_key, canvas.colors)
        cached_key, pixmap = self._parts.get(part, (None, None))
        if key != cached_key:  # it may be moving, so wait to see it a second time
            self._parts[part] = key, None
            paint(canvas)
            return
        pixels = device.mapRect(box).toAlignedRect()  # whole ones, also at a fractional scale
        aligned_box = device.inverted()[0].mapRect(pixels.toRectF())
        if pixmap is None:
            pixmap = render_pixmap(canvas, aligned_box, paint)
            self._parts[part] = key, pixmap
        canvas.painter.drawPixmap(aligned_box.topLeft(), pixmap)
