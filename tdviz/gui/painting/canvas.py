"""The drawing primitives of every picture. A point is a complex number x + y j, in pixels."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache

from PySide6.QtCore import QByteArray, QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPainterPath, QPen, QPolygonF
from PySide6.QtSvg import QSvgRenderer

from tdviz.gui.theme.palette import Palette
from tdviz.gui.theme.theme import Theme
from tdviz.lessons.loader import read_asset
from tdviz.teaching.formula import Formula, Role

LEFT = 0.0
CENTER = 0.5
RIGHT = 1.0
BOLD_ROLES = (Role.NEW, Role.STEP_SIZE, Role.TARGET)


def to_qpoint(position: complex) -> QPointF:
    """Return `position` as Qt's point."""
    return QPointF(position.real, position.imag)


def to_complex(position: QPointF) -> complex:
    """Return Qt's point `position` as x + y j."""
    return complex(position.x(), position.y())


def create_rect(center: complex, width: float, height: float) -> QRectF:
    """Return the rectangle of `width` and `height` around `center`."""
    return QRectF(center.real - width / 2, center.imag - height / 2, width, height)


def ease_progress(phase: float, start: float = 0.0, end: float = 1.0) -> float:
    """Return a smooth rise from 0 to 1, as `phase` goes from `start` to `end`."""
    share = min(1.0, max(0.0, (phase - start) / (end - start)))
    return share * share * (3 - 2 * share)


@lru_cache(maxsize=512)
def get_pen(color: str | None, width: float = 1.0, dashed: bool = False) -> QPen:
    """Return a round-capped pen, or no pen if `color` is None."""
    if color is None:
        return QPen(Qt.PenStyle.NoPen)
    pen = QPen(QColor(color), width, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin)
    if dashed:
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        pen.setDashPattern([3.2, 2.2])
    return pen


@lru_cache(maxsize=512)
def get_brush(color: str | None) -> QBrush:
    """Return a solid brush, or no brush if `color` is None."""
    return QBrush(QColor(color)) if color else QBrush()


def read_icon_svg(name: str, color: str) -> QByteArray:
    """Return the icon `name` as SVG, in `color`."""
    return QByteArray(read_asset("icons", f"{name}.svg").replace("currentColor", color).encode())


@lru_cache(maxsize=128)
def _get_icon_renderer(name: str, color: str) -> QSvgRenderer:
    return QSvgRenderer(read_icon_svg(name, color))


def measure_terms(theme: Theme, formula: Formula, size: float) -> list[float]:
    """Return the width of each term of `formula`, with the space after it."""
    space = 0.3 * size * theme.scale
    return [
        theme.measure_text(term.text, size, term.role in BOLD_ROLES) + space for term in formula
    ]


def fit_formula_size(
    theme: Theme, formula: Formula, available_width: float, size: float, min_size: float = 10
) -> float:
    """Return the largest size from `size` down to `min_size` at which `formula` fits."""
    while size > min_size and (width := sum(measure_terms(theme, formula, size))) > available_width:
        size = max(min_size, min(size - 1, int(size * available_width / width) + 1))
    return size


class Canvas:
    """A painter with a theme. Text is always plain: nothing here interprets markup."""

    def __init__(
        self,
        painter: QPainter,
        theme: Theme,
        is_exporting: bool = False,
        colors: Palette | None = None,
    ) -> None:
        """With `is_exporting`, no cached pixmap is used. `colors` replaces the theme's palette."""
        self.painter = painter
        self.theme = theme
        self.colors = colors or theme.colors
        self.is_exporting = is_exporting
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    @contextmanager
    def open_layer(self, opacity: float = 1.0, clip: QRectF | None = None) -> Iterator[None]:
        """Apply `opacity` and `clip` within the block, and then restore the painter."""
        self.painter.save()
        self.painter.setOpacity(self.painter.opacity() * opacity)
        if clip is not None:
            self.painter.setClipRect(clip, Qt.ClipOperation.IntersectClip)
        try:
            yield
        finally:
            self.painter.restore()

    def set_style(
        self, fill: str | None, outline: str | None, width: float = 1, dashed: bool = False
    ) -> None:
        """Set the brush to `fill`, and the pen to `outline`. None draws nothing."""
        self.painter.setBrush(get_brush(fill))
        self.painter.setPen(get_pen(outline, self.theme.get_stroke_width(width), dashed))

    def draw_text(
        self,
        position: complex,
        text: str,
        size: float,
        color: str,
        align: float = CENTER,
        bold: bool = False,
        available_width: float | None = None,
    ) -> float:
        """Draw `text` centered vertically on `position`, and return its width."""
        font, width, height = self.theme.typeset_text(text, size, bold)
        if available_width is not None and width > available_width + 1:
            text = self.theme.elide_text(text, available_width, size, bold)
            width = self.theme.measure_text(text, size, bold)
        self.painter.setFont(font)
        self.painter.setPen(get_pen(color))
        self.painter.drawText(
            QPointF(position.real - align * width, round(position.imag + height / 2)), text
        )
        return width

    def draw_lines(
        self,
        center: complex,
        lines: Sequence[str],
        size: float,
        color: str,
        bold: bool = False,
        line_height: float | None = None,
    ) -> None:
        """Draw `lines`, as from `Theme.wrap_text`, centered on `center`."""
        line_height = line_height or self.theme.get_line_height(size)
        for row, line in enumerate(lines):
            position = center + 1j * line_height * (row - (len(lines) - 1) / 2)
            self.draw_text(position, line, size, color, bold=bold)

    def draw_paragraph(
        self, box: QRectF, text: str, size: float, color: str, centered: bool = True
    ) -> None:
        """Draw `text` wrapped in `box`, at a smaller size if necessary."""
        alignment = Qt.AlignmentFlag.AlignHCenter if centered else Qt.AlignmentFlag.AlignLeft
        flags = int(alignment | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap)
        while (
            size > 9
            and self.theme.get_metrics(size).boundingRect(box, flags, text).height() > box.height()
        ):
            size -= 1
        self.painter.setFont(self.theme.get_font(size))
        self.painter.setPen(get_pen(color))
        self.painter.drawText(box, flags, text)

    def draw_formula(
        self,
        position: complex,
        formula: Formula,
        size: float,
        learner_index: int,
        available_width: float,
        widths: Sequence[float] = (),
    ) -> float:
        """Draw `formula` with each term in its role's color, and return its width."""
        term_widths = widths or measure_terms(self.theme, formula, size)
        longest = max(term_widths, default=0)
        if sum(term_widths) > available_width + 1:  # shorten the longest terms first
            while sum(min(each, longest) for each in term_widths) > available_width and longest > 8:
                longest *= 0.95
        x = 0.0
        for term, width in zip(formula, term_widths, strict=True):
            color = self.colors.get_role_color(term.role, learner_index)
            bold = term.role in BOLD_ROLES
            term_width = longest - self.theme.to_pixels(4) if width > longest else None
            self.draw_text(position + x, term.text, size, color, LEFT, bold, term_width)
            x += min(width, longest)
        return x

    def draw_box(
        self,
        box: QRectF,
        radius: float,
        fill: str | None,
        outline: str | None = None,
        width: float = 1,
    ) -> None:
        """Draw a rectangle with corners of `radius`. The outline stays inside `box`."""
        self.set_style(fill, outline, width)
        inset = self.theme.get_stroke_width(width) / 2 if outline else 0
        radius = min(radius * self.theme.scale, box.height() / 2, box.width() / 2)
        self.painter.drawRoundedRect(box.adjusted(inset, inset, -inset, -inset), radius, radius)

    def fill_rect(self, box: QRectF, color: str) -> None:
        """Fill `box` with `color`."""
        self.painter.fillRect(box, get_brush(color))

    def draw_circle(
        self,
        position: complex,
        radius: float,
        fill: str | None,
        outline: str | None = None,
        width: float = 1,
    ) -> None:
        """Draw a circle around `position`."""
        self.set_style(fill, outline, width)
        self.painter.drawEllipse(to_qpoint(position), radius, radius)

    def draw_line(
        self, start: complex, end: complex, color: str, width: float = 1, dashed: bool = False
    ) -> None:
        """Draw a line from `start` to `end`."""
        self.set_style(None, color, width, dashed)
        self.painter.drawLine(to_qpoint(start), to_qpoint(end))

    def draw_segments(self, ends: Iterable[complex], color: str, width: float) -> None:
        """Draw a line between each two of `ends`. Flat caps make many lines much faster."""
        pen = QPen(QColor(color), self.theme.get_stroke_width(width), c=Qt.PenCapStyle.FlatCap)
        self.painter.setPen(pen)
        self.painter.drawLines([to_qpoint(each) for each in ends])

    def draw_polygon(
        self, corners: Sequence[complex], fill: str | None, outline: str | None = None
    ) -> None:
        """Draw the polygon with `corners`."""
        self.set_style(fill, outline)
        self.painter.drawPolygon(QPolygonF([to_qpoint(corner) for corner in corners]))

    def draw_polyline(
        self, points: Sequence[complex], color: str, width: float, dashed: bool = False
    ) -> None:
        """Draw a line through `points`."""
        path = QPainterPath(to_qpoint(points[0]))
        for each in points[1:]:
            path.lineTo(to_qpoint(each))
        self.set_style(None, color, width, dashed)
        self.painter.drawPath(path)

    def draw_dots(self, centers: Iterable[complex], radius: float, color: str) -> None:
        """Draw a filled circle around each of `centers`."""
        self.set_style(color, None)
        for center in centers:
            self.painter.drawEllipse(to_qpoint(center), radius, radius)

    def draw_arrow(self, points: Sequence[complex], color: str, width: float, head: float) -> None:
        """Draw a line through `points` that ends in a head `head` pixels long."""
        tip = points[-1]
        shaft = list(points[:-1])
        while len(shaft) > 1 and abs(tip - shaft[-1]) < head:
            shaft.pop()
        if not (length := abs(tip - shaft[-1])):
            return
        head_vector = (shaft[-1] - tip) / length * min(head, length)
        self.draw_polyline([*shaft, tip + 0.8 * head_vector], color, width)
        self.draw_polygon(
            [tip, tip + head_vector * (1 + 0.48j), tip + head_vector * (1 - 0.48j)], color
        )

    def draw_pill(
        self, position: complex, text: str, size: float, color: str, fill: str, bold: bool = True
    ) -> None:
        """Draw `text` on a rounded background of `fill`."""
        width, height = measure_pill(self.theme, text, size, bold)
        self.draw_box(create_rect(position, width, height), height, fill)
        self.draw_text(position, text, size, color, bold=bold)

    def draw_icon(self, name: str, position: complex, size: float, color: str) -> None:
        """Draw the icon `name`, centered on `position`."""
        side = size * self.theme.scale
        _get_icon_renderer(name, color).render(self.painter, create_rect(position, side, side))


def measure_pill(theme: Theme, text: str, size: float, bold: bool = True) -> tuple[float, float]:
    """Return the width and height that `Canvas.draw_pill` gives `text`."""
    height = theme.get_font(size).pixelSize() * 1.6
    return theme.measure_text(text, size, bold) + 0.65 * height, height
