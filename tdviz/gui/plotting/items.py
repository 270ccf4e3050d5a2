"""The items of a chart's scene. Stock items are reused from one figure to the next."""

from collections.abc import Callable
from functools import partial
from typing import Any, override

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPen, QPolygonF
from PySide6.QtWidgets import (
    QGraphicsItem,
    QGraphicsLineItem,
    QGraphicsPolygonItem,
    QGraphicsRectItem,
    QWidget,
)

from tdviz.gui.painting.canvas import Canvas, get_brush, get_pen, to_qpoint
from tdviz.gui.plotting.annotations import get_stem_width
from tdviz.gui.plotting.figure import Figure, Series, Ticks
from tdviz.gui.plotting.incremental_curves import IncrementalCurveItem
from tdviz.gui.plotting.transform import PlotTransform
from tdviz.gui.theme.theme import Theme

_MAX_STOCK_POINT_COUNT = 60  # with more points on its curves, a figure misses the frame budget
_BAND_POINT_COUNT = 100
_CURVE_KINDS = ("line", "dashes", "dots")


class OverlayItem(QGraphicsItem):
    """Draws text and markers, which keep their size in pixels whatever the zoom."""

    def __init__(self, theme: Theme, draw: Callable[[Canvas], None]) -> None:
        super().__init__()
        self.is_exporting = False
        self._theme = theme
        self._draw = draw

    @override
    def boundingRect(self) -> QRectF:
        return QRectF(0, 0, 1e5, 1e5)

    @override
    @np.errstate(all="ignore")
    def paint(self, painter: QPainter, option: object, widget: QWidget | None = None) -> None:
        if self.is_exporting and painter.hasClipping():
            painter.setClipPath(painter.clipPath())  # QSvgGenerator keeps the previous item's clip
        self._draw(Canvas(painter, self._theme, self.is_exporting))


class _ItemPool:
    """Items of one type in a view box. Those that a figure does not use are hidden."""

    def __init__(self, view_box: Any, create_item: Callable[[], Any], z_value: float) -> None:
        self._view_box = view_box
        self._create_item = create_item
        self._z_value = z_value
        self._items: list[Any] = []

    def acquire_items(self, count: int) -> list[Any]:
        while len(self._items) < count:
            item = self._create_item()
            self._view_box.addItem(item, ignoreBounds=True)
            item.setZValue(self._z_value)
            self._items.append(item)
        for index, item in enumerate(self._items):
            item.setVisible(index < count)
        return self._items[:count]


class DataItems:
    """Shades, grid lines, bands, bars and curves, in the view box's data coordinates."""

    def __init__(self, theme: Theme, view_box: Any) -> None:
        self.y_unit = 1.0  # the value of one unit of the view box's y
        self._theme = theme
        self._shades = _ItemPool(view_box, QGraphicsRectItem, 0)
        self._grid_lines = _ItemPool(view_box, QGraphicsLineItem, 1)
        self._bands = _ItemPool(view_box, QGraphicsPolygonItem, 2)
        self._bars = _ItemPool(view_box, self._create_bar_item, 3)
        self._curves = _ItemPool(view_box, partial(pg.PlotCurveItem, antialias=True), 4)
        self.long_curves = IncrementalCurveItem(theme)
        view_box.scene().addItem(self.long_curves)
        self.long_curves.setZValue(10)

    def set_grid(self, ticks: Ticks, transform: PlotTransform) -> None:
        """Draw a horizontal line at each of `ticks`."""
        colors = self._theme.colors
        left, right = transform.x_range
        for item, (value, _) in zip(self._grid_lines.acquire_items(len(ticks)), ticks, strict=True):
            item.setLine(left, value / self.y_unit, right, value / self.y_unit)
            item.setPen(pg.mkPen(colors.border if value == 0 else colors.grid))

    @np.errstate(all="ignore")
    def set_figure(self, figure: Figure, transform: PlotTransform) -> None:
        """Show the series and shades of `figure`."""
        low, high = np.divide(transform.y_range, self.y_unit)
        shades = [shade for shade in figure.shades if shade.color]
        for item, shade in zip(self._shades.acquire_items(len(shades)), shades, strict=True):
            item.setRect(shade.start, low, shade.end - shade.start, high - low)
            item.setPen(get_pen(None))
            item.setBrush(get_brush(shade.color))
        banded = [series for series in figure.series if series.stderr is not None]
        for item, series in zip(self._bands.acquire_items(len(banded)), banded, strict=True):
            self._set_band(item, series, transform)
        bars = [each for each in figure.series if each.kind in ("bars", "stems")]
        bars = [series for series in bars if np.isfinite(series.y).any()]
        for item, series in zip(self._bars.acquire_items(len(bars)), bars, strict=True):
            self._set_bars(item, series, transform)
        curves = [series for series in figure.series if series.kind in _CURVE_KINDS]
        curves.sort(key=lambda series: not series.is_background)
        is_short = sum(len(series.x) for series in curves) <= _MAX_STOCK_POINT_COUNT
        short_curves = [series for series in curves if is_short and series.kind != "dots"]
        self.long_curves.set_series(
            [each for each in curves if each not in short_curves], transform
        )
        items = self._curves.acquire_items(len(short_curves))
        for item, series in zip(items, short_curves, strict=True):
            pen = QPen(
                get_pen(
                    series.color,
                    self._theme.get_stroke_width(series.width),
                    series.kind == "dashes",
                )
            )
            pen.setCosmetic(True)
            y = transform.to_axis_value(series.y) / self.y_unit
            item.setData(series.x, y, pen=pen, connect="finite", antialias=True)

    @staticmethod
    def _create_bar_item() -> Any:
        return pg.BarGraphItem(x=[0], height=[0], width=1, pen=get_pen(None))

    def _set_bars(self, item: Any, series: Series, transform: PlotTransform) -> None:
        width = series.width
        if series.kind == "stems":
            pixels = self._theme.get_stroke_width(get_stem_width(series, transform, self._theme))
            width = pixels / (transform.map_x(1.0) - transform.map_x(0.0))
        is_finite = np.isfinite(series.y)
        heights = transform.to_axis_value(series.y[is_finite]) / self.y_unit
        item.setOpts(
            x=series.x[is_finite], height=heights, width=width, brush=get_brush(series.color)
        )

    def _set_band(self, item: Any, series: Series, transform: PlotTransform) -> None:
        """A long band is averaged over a few points at a time. A jagged polygon is slow to fill."""
        lower = transform.to_axis_value(series.y - series.stderr) / self.y_unit
        upper = transform.to_axis_value(series.y + series.stderr) / self.y_unit
        is_finite = np.isfinite(lower + upper)
        count = int(is_finite.sum())
        corners = []
        if count > 1:
            starts = np.arange(0, count, max(1, count // _BAND_POINT_COUNT))
            sizes = np.diff(starts, append=count)
            columns = (series.x, lower, upper)
            x, lower, upper = (np.add.reduceat(each[is_finite], starts) / sizes for each in columns)
            corners = np.append(x + 1j * lower, (x + 1j * upper)[::-1]).tolist()
        item.setPolygon(QPolygonF(list(map(to_qpoint, corners))))
        item.setPen(get_pen(None))
        item.setBrush(get_brush(series.color))
        item.setOpacity(0.2)
