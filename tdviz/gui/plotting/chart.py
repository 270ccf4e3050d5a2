"""The pyqtgraph widget that shows any figure."""

from typing import override

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QResizeEvent, QWheelEvent

from tdviz.gui.painting.canvas import Canvas, to_complex
from tdviz.gui.plotting.annotations import (
    TEXT_SIZE,
    PointHit,
    draw_annotations,
    draw_readout,
    find_nearest_point,
)
from tdviz.gui.plotting.axis_labels import (
    count_label_rows,
    draw_axis_labels,
    draw_ticks,
    get_line_height,
)
from tdviz.gui.plotting.figure import Figure, Interval, Ticks, create_ticks
from tdviz.gui.plotting.items import DataItems, OverlayItem
from tdviz.gui.plotting.labels import LabelPlan, draw_labels, plan_labels
from tdviz.gui.plotting.transform import PlotTransform
from tdviz.gui.theme.theme import Theme
from tdviz.gui.widgets.base import ignore_size_hint

_MAX_ZOOM = 100
_CLICK_DISTANCE = 22
_DRAG_THRESHOLD = 5


class Chart(pg.GraphicsView):  # type: ignore[misc]
    """A view box and an overlay. A PlotWidget's axes and menus would cost 10 ms a chart."""

    point_clicked = Signal(object)  # a PointHit
    pressed = Signal()
    zoom_changed = Signal()

    _is_initialized = False  # pyqtgraph calls resizeEvent from its constructor

    def __init__(self, theme: Theme) -> None:
        super().__init__(background=None)
        self.theme = theme
        self.figure = Figure()
        self.plot_transform = PlotTransform(QRectF(0, 0, 1, 1), (0, 1), (0, 1), False)
        self._label_plan = LabelPlan(0, [], 0)
        self.is_zoomed = False
        self._is_zoomable = False
        self._hovered: PointHit | None = None
        self._press_position = 0j
        self._axes_key: object = None
        self._ticks: tuple[Ticks, Ticks] = ((), ())  # of x and y
        self._view_box = pg.ViewBox(enableMouse=False, enableMenu=False)
        self.addItem(self._view_box)
        self._view_box.disableAutoRange()
        self._view_box.sigRangeChangedManually.connect(self._handle_zoom)
        self._items = DataItems(theme, self._view_box)
        self._overlay = OverlayItem(theme, self._draw_overlay)
        self._overlay.setZValue(20)
        self.addItem(self._overlay)
        self.setViewportUpdateMode(self.ViewportUpdateMode.NoViewportUpdate)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAcceptDrops(False)
        self.viewport().setAcceptDrops(False)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.viewport().setAutoFillBackground(False)
        ignore_size_hint(self)
        self._is_initialized = True

    def show_figure(self, figure: Figure) -> None:
        """Show `figure`. A zoomed chart keeps its range."""
        self.figure = figure
        self._hovered = None
        self._update_scene()

    def set_zoomable(self, is_zoomable: bool) -> None:
        """Enable or disable zooming and panning with the mouse. A change resets the range."""
        if is_zoomable != self._is_zoomable:
            self._is_zoomable = is_zoomable
            self._view_box.setMouseEnabled(is_zoomable, is_zoomable)
            self.reset_zoom()

    def reset_zoom(self) -> None:
        """Show the figure's own range."""
        self.is_zoomed = False
        self._update_scene()
        self.zoom_changed.emit()

    def draw_content(self, canvas: Canvas) -> None:
        """Draw the scene on `canvas` as vectors."""
        self._overlay.is_exporting = self._items.long_curves.is_exporting = True
        try:
            self.scene().prepareForPaint()
            self.scene().render(canvas.painter, QRectF(self.rect()), QRectF(self.rect()))
        finally:
            self._overlay.is_exporting = self._items.long_curves.is_exporting = False

    def _handle_zoom(self) -> None:
        self.is_zoomed = True
        self._update_scene()
        self.zoom_changed.emit()

    def _update_scene(self) -> None:
        self._update_axes()
        self._items.set_figure(self.figure, self.plot_transform)
        self.viewport().update()

    def _get_view_ranges(self) -> tuple[Interval, Interval]:
        (left, right), (low, high) = self._view_box.viewRange()
        return (left, right), (low * self._items.y_unit, high * self._items.y_unit)

    def _update_axes(self) -> None:
        """Lay out the plot area and its ticks, if a range or the size has changed."""
        theme = self.theme
        figure = self.figure
        ranges = self._get_view_ranges() if self.is_zoomed else (figure.x_range, figure.y_range)
        x_range, y_range = ranges
        self._label_plan = plan = plan_labels(figure, QSizeF(self.size()), theme)
        is_blank = bool(figure.message and not figure.series)
        style = (
            figure.log,
            figure.is_sparse,
            figure.x_ticks,
            bool(figure.y_label),
            is_blank,
            self.is_zoomed,
            count_label_rows(figure, self.size(), theme),
        )
        key = (self.size(), theme.cache_key, ranges, plan.gutter_width, plan.header_height, style)
        if key == self._axes_key:
            return
        self._axes_key = key
        line_height = get_line_height(theme)
        top = theme.to_pixels(4) + round(plan.header_height)
        bottom = round((1.3 + 1.1 * count_label_rows(figure, self.size(), theme)) * line_height)
        height = max(1, self.height() - top - bottom)
        y_ticks = (
            [] if is_blank else create_ticks(y_range, height / (2.3 * line_height), log=figure.log)
        )
        tick_width = max((theme.measure_text(text, TEXT_SIZE) for _, text in y_ticks), default=0)
        name_width = 1.1 * line_height if figure.y_label else 0
        left = round(max(tick_width, theme.to_pixels(22)) + theme.to_pixels(8) + name_width)
        x_tick_width = theme.measure_text(f"{x_range[1]:,.0f}", TEXT_SIZE)
        right = round(max(plan.gutter_width, theme.to_pixels(22), x_tick_width / 2 + 1))
        x_ticks = figure.x_ticks
        if x_ticks is None or (x_ticks and self.is_zoomed):
            spacing = x_tick_width + theme.to_pixels(30)
            count = max(1, self.width() - left - right) / spacing
            x_ticks = create_ticks(x_range, count, is_integer=x_range[1] - x_range[0] > 3)

        self.setBackground(theme.colors.panel)
        box = QRectF(left, top, max(1, self.width() - left - right), height)
        self._view_box.setGeometry(box)
        if not self.is_zoomed:
            self._set_home_range(min(0.1, 0.6 * line_height / height))
        self._ticks = (() if is_blank else x_ticks, y_ticks)
        overflow = _MAX_ZOOM if self.is_zoomed or figure.is_sparse else PlotTransform.overflow
        self.plot_transform = PlotTransform(box, *self._get_view_ranges(), figure.log, overflow)
        self._items.set_grid(y_ticks, self.plot_transform)

    def _set_home_range(self, padding: float) -> None:
        left, right = self.figure.x_range
        low, high = self.figure.y_range
        # Qt cannot invert a transform whose scale is extreme.
        unit = self._items.y_unit = 1.0 if 1e-4 < high - low < 1e9 else high - low
        margin = (high - low) / unit * padding
        low = low / unit - margin
        high = high / unit + margin
        self._view_box.setLimits(
            xMin=left,
            xMax=right,
            minXRange=(right - left) / _MAX_ZOOM,
            minYRange=(high - low) / _MAX_ZOOM,
            maxYRange=(high - low) * _MAX_ZOOM,
        )
        self._view_box.setRange(xRange=(left, right), yRange=(low, high), padding=0)

    def _draw_overlay(self, canvas: Canvas) -> None:
        figure = self.figure
        area = QRectF(self.rect())
        draw_ticks(canvas, *self._ticks, self.plot_transform)
        draw_axis_labels(canvas, figure, self.plot_transform, self.size())
        draw_annotations(canvas, figure, self.plot_transform)
        draw_labels(canvas, figure, self._label_plan, self.plot_transform, area)
        if figure.message and not figure.series:
            canvas.draw_box(area, 10, canvas.colors.card)
            text_box = area.adjusted(12, 6, -12, -6)
            canvas.draw_paragraph(text_box, figure.message, 14, canvas.colors.muted)
        if self._hovered and not canvas.is_exporting:
            draw_readout(canvas, figure, self._hovered, area)

    def _find_point(self, event: QMouseEvent) -> PointHit | None:
        position = to_complex(event.position())
        max_distance = self.theme.to_pixels(_CLICK_DISTANCE)
        return find_nearest_point(self.figure, self.plot_transform, position, max_distance)

    def _handle_click(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            hit = self._find_point(event)
            self.pressed.emit()
            if hit is not None and hit.series.click_values is not None:
                self.point_clicked.emit(hit)

    @override
    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self._is_initialized:
            self._update_scene()

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._press_position = to_complex(event.position())
        if self._is_zoomable:
            super().mousePressEvent(event)
        else:
            self._handle_click(event)

    @override
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._is_zoomable:
            super().mouseMoveEvent(event)
        self._hovered = self._find_point(event)
        is_clickable = self._hovered is not None and self._hovered.series.click_values is not None
        cursors = Qt.CursorShape
        self.viewport().setCursor(
            cursors.PointingHandCursor if is_clickable else cursors.ArrowCursor
        )
        self.viewport().update()

    @override
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._is_zoomable:
            super().mouseReleaseEvent(event)
            if abs(to_complex(event.position()) - self._press_position) < _DRAG_THRESHOLD:
                self._handle_click(event)

    @override
    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    @override
    def leaveEvent(self, event: QEvent) -> None:
        self._hovered = None
        self.viewport().update()

    @override
    def wheelEvent(self, event: QWheelEvent) -> None:
        if self._is_zoomable:
            super().wheelEvent(event)
        else:
            event.ignore()

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.ignore()
