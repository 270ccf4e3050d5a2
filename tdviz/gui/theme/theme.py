"""The colors of one window, and the scale that all of its sizes follow."""

from functools import lru_cache
from itertools import pairwise

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QFont, QFontMetricsF, QGuiApplication, QTextLayout, QTextOption

from tdviz.gui.theme.palette import LIGHT, Palette

_MIN_PRESENTING_SIZE = 16  # pixels at 1024×768
_PRESENTING_FACTOR = 1.15
_MAX_LINE_COUNT = 5


class Theme(QObject):
    """Sizes in the code are those of a 1600×900 window. `to_pixels` scales them."""

    changed = Signal()

    def __init__(self, colors: Palette = LIGHT, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.colors = colors
        self.scale = 1.0
        self.is_presenting = False
        self.text_scale = 1.0  # when presenting, text grows without the parts that hold it
        self.reduced_motion = False

    @property
    def cache_key(self) -> tuple[Palette, float, bool, float]:
        """Everything that a cached drawing depends on."""
        return self.colors, self.scale, self.is_presenting, self.text_scale

    @property
    def layout_key(self) -> tuple[float, bool, float]:
        """Everything that a cached layout depends on."""
        return self.cache_key[1:]

    @property
    def background(self) -> str:
        """The color behind the panels."""
        return self.colors.panel if self.is_presenting else self.colors.window

    def set_appearance(
        self, colors: Palette, scale: float, is_presenting: bool, text_scale: float | None = None
    ) -> None:
        """Set these fields, and emit `changed` if any differs."""
        text_scale = text_scale or self.text_scale
        if (colors, scale, is_presenting, text_scale) != self.cache_key:
            self.text_scale = text_scale
            self.colors = colors
            self.scale = scale
            self.is_presenting = is_presenting
            self.changed.emit()

    def to_pixels(self, size: float) -> int:
        """Return `size` at the window's scale."""
        return round(size * self.scale)

    def get_stroke_width(self, width: float) -> float:
        """Return a line's `width` at the window's scale. Lines are thicker when presenting."""
        return max(1.0, width * self.scale * (1.3 if self.is_presenting else 1))

    def get_font(self, size: float, bold: bool = False) -> QFont:
        """Return the font of `size`."""
        return _create_font(self._get_pixel_size(size), bold)

    def measure_text(self, text: str, size: float, bold: bool = False) -> float:
        """Return the width of `text` in pixels."""
        return _typeset_text(text, self._get_pixel_size(size), bold)[1]

    def get_metrics(self, size: float, bold: bool = False) -> QFontMetricsF:
        """Return the metrics of the font of `size`."""
        return _create_metrics(self._get_pixel_size(size), bold)

    def typeset_text(
        self, text: str, size: float, bold: bool = False
    ) -> tuple[QFont, float, float]:
        """Return the font, the width of `text`, and the height of capitals."""
        return _typeset_text(text, self._get_pixel_size(size), bold)

    def elide_text(self, text: str, available_width: float, size: float, bold: bool = False) -> str:
        """Return `text`, shortened in the middle to `available_width`."""
        if self.measure_text(text, size, bold) <= available_width + 1:
            return text
        return self.get_metrics(size, bold).elidedText(
            text, Qt.TextElideMode.ElideMiddle, available_width
        )

    def get_line_height(self, size: float) -> float:
        """Return the distance between two lines of text of `size`."""
        return 1.25 * self._get_pixel_size(size)

    def wrap_text(
        self, text: str, available_width: float, size: float, bold: bool = False
    ) -> list[str]:
        """Return `text` as lines within `available_width`. Only a sixth line would be elided."""
        if self.measure_text(text, size, bold) <= available_width:
            return [text]
        layout = QTextLayout(text, self.get_font(size, bold))
        option = QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        layout.setTextOption(option)
        offsets: list[int] = []  # Qt counts UTF-16 units
        layout.beginLayout()
        while len(offsets) < _MAX_LINE_COUNT and (line := layout.createLine()).isValid():
            line.setLineWidth(available_width)
            offsets.append(2 * line.textStart())
        layout.endLayout()
        units = text.encode("utf-16-le")
        *lines, last_line = (
            units[start:end].decode("utf-16-le").strip()
            for start, end in pairwise([*offsets, None])
        )
        return [*lines, self.elide_text(last_line, available_width, size, bold)]

    def fit_font_size(
        self, text: str, available_width: float, size: float, min_size: float, bold: bool = False
    ) -> float:
        """Return the largest size from `size` down to `min_size` at which `text` fits."""
        while size > min_size and self.measure_text(text, size, bold) > available_width:
            size = max(min_size, size - 1)
        return size

    def _get_pixel_size(self, size: float) -> int:
        if self.is_presenting:
            size = max(_MIN_PRESENTING_SIZE, size * _PRESENTING_FACTOR * self.text_scale)
        return max(6, round(size * self.scale))


@lru_cache(maxsize=256)
def _create_font(pixels: int, bold: bool) -> QFont:
    font = QGuiApplication.font()
    font.setPixelSize(pixels)
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    font.setFeature(QFont.Tag("tnum"), 1)  # digits of one width, so that numbers do not jitter
    font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)  # it fringes on a projector
    return font


@lru_cache(maxsize=256)
def _create_metrics(pixels: int, bold: bool) -> QFontMetricsF:
    return QFontMetricsF(_create_font(pixels, bold))


@lru_cache(maxsize=4096)
def _typeset_text(text: str, pixels: int, bold: bool) -> tuple[QFont, float, float]:
    metrics = _create_metrics(pixels, bold)
    return _create_font(pixels, bold), metrics.horizontalAdvance(text), metrics.capHeight()
