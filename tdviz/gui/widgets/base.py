"""The base classes of widgets that draw themselves, and helpers for all widgets."""

import html
from typing import Protocol, override

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from tdviz.gui.models.controller import PanelController
from tdviz.gui.painting.canvas import Canvas
from tdviz.gui.theme.palette import Palette
from tdviz.gui.theme.theme import Theme


def format_tooltip(text: str) -> str:
    """Return a tooltip that shows `text` literally."""
    return f"<qt>{html.escape(text)}</qt>" if text else ""


def set_names[W: QWidget](widget: W, name: str, description: str, key: str = "") -> W:
    """Give `widget` its object `name`, and a `description` for tooltips and screen readers."""
    widget.setObjectName(name)
    widget.setAccessibleName(description)
    text = f"{description} ({key})" if key else description
    widget.setToolTip(format_tooltip(text))
    widget.setAccessibleDescription(text)  # or a screen reader would get the tooltip's markup
    return widget


def set_role(widget: QWidget, role: str) -> None:
    """Set the property by which the style sheet colors `widget`."""
    if role != (widget.property("role") or ""):
        widget.setProperty("role", role)
        widget.style().polish(widget)
        widget.update()


def ignore_size_hint(widget: QWidget) -> None:
    """Ignore the size hint of `widget`, so that it fills its layout's remaining space."""
    widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)


def release_focus(widget: QWidget) -> None:
    """Call before hiding `widget`, or Qt may pass the focus to a field that swallows the keys."""
    focused = widget.window().focusWidget()
    if focused and (focused is widget or widget.isAncestorOf(focused)):
        widget.window().setFocus()


def delete_widget(widget: QWidget) -> None:
    """Hide `widget`, clear its names and delete it later. Safe within its own signal."""
    release_focus(widget)
    widget.hide()
    for each in (widget, *widget.findChildren(QWidget)):
        each.setObjectName("")
    widget.deleteLater()


class CanvasWidget(QWidget):
    """Its `draw_content` serves the screen and the exports alike."""

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.theme = theme
        theme.changed.connect(self.apply_theme)

    @property
    def colors(self) -> Palette:
        return self.theme.colors

    @property
    def area(self) -> QRectF:
        return QRectF(self.rect())

    def apply_theme(self) -> None:
        """Follow a change of the theme."""
        self.updateGeometry()
        self.update()

    def draw_content(self, canvas: Canvas) -> None:
        """Draw the widget on `canvas`."""

    @override
    @np.errstate(all="ignore")
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            canvas = Canvas(painter, self.theme, colors=self.colors)
            if self.testAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent):
                # At a fractional pixel ratio, the edge of `area` covers only part of a pixel.
                canvas.fill_rect(self.area.adjusted(-1, -1, 1, 1), canvas.colors.panel)
            self.draw_content(canvas)


class PanelCanvas(CanvasWidget):
    """A drawn view of a panel. It is opaque, so Qt need not repaint what is behind it."""

    def __init__(self, controller: PanelController) -> None:
        super().__init__(controller.model.theme)
        self.controller = controller
        self.model = controller.model
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        ignore_size_hint(self)

    @property
    @override
    def colors(self) -> Palette:
        return self.model.colors

    def refresh_view(self) -> None:
        """Repaint for the model's current state."""
        self.update()

    def refresh_animation(self) -> None:
        """Follow a change of the animation's phase alone."""
        self.update()

    def draw_focus_ring(self, canvas: Canvas) -> None:
        """Outline the view if it has the keyboard focus."""
        if self.hasFocus() and not canvas.is_exporting:
            canvas.draw_box(self.area, 8, None, canvas.colors.step_size, 2.5)


class Refreshable(Protocol):
    def isVisible(self) -> bool: ...
    def refresh_view(self) -> None: ...


@np.errstate(all="ignore")  # huge rewards overflow, and are then left off the charts
def refresh_visible(*views: Refreshable) -> None:
    """Refresh those of `views` that are visible."""
    for view in views:
        if view.isVisible():
            view.refresh_view()


def retain_space(widget: QWidget, is_retained: bool = True) -> None:
    """Set whether `widget` keeps its space while hidden, so that its neighbors stay still."""
    policy = widget.sizePolicy()
    policy.setRetainSizeWhenHidden(is_retained)
    widget.setSizePolicy(policy)


class FloatingBox(CanvasWidget):
    """An opaque background for controls that float over the content."""

    @override
    def draw_content(self, canvas: Canvas) -> None:
        canvas.draw_box(self.area, 12, canvas.colors.panel, canvas.colors.edge, 1.2)
