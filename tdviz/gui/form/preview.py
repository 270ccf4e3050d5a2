"""The diagram and the transitions of the problem that the form describes."""

from dataclasses import replace
from typing import override

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QColor, QResizeEvent
from PySide6.QtWidgets import QWidget

from tdviz.gui.models.controller import PanelController
from tdviz.gui.models.panel import PanelModel
from tdviz.gui.painting.canvas import Canvas
from tdviz.gui.panels.arrangement import split_main_rect
from tdviz.gui.panels.experience_list import ExperienceList
from tdviz.gui.panels.specs import PANEL_SPECS
from tdviz.gui.theme.theme import Theme
from tdviz.gui.widgets.base import (
    CanvasWidget,
    delete_widget,
    ignore_size_hint,
    refresh_visible,
    set_names,
)
from tdviz.lessons.lesson import Lesson, PanelState
from tdviz.lessons.schema.view import View

_MAX_PREVIEW_PULL_COUNT = 1000
_PAUSE_MS = 250
_OVERLAY_OPACITY = 0.65


class _StaleOverlay(CanvasWidget):
    """Fades the views under it. An opacity effect would blend opaque views with old pixels."""

    @override
    def draw_content(self, canvas: Canvas) -> None:
        color = QColor(canvas.colors.panel)
        color.setAlphaF(_OVERLAY_OPACITY)
        canvas.painter.fillRect(self.area, color)


class ProblemPreview(CanvasWidget):
    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self._controller: PanelController | None = None
        self._views: list[QWidget] = []
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._redraw_diagram)
        self._overlay = _StaleOverlay(theme)
        self._overlay.setParent(self)
        self._overlay.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._overlay.hide()
        set_names(self, "problem.preview", "Preview").setToolTip("")
        ignore_size_hint(self)

    def show_panel(self, lesson: Lesson, panel: str) -> None:
        """Show `panel` of `lesson` before any learning, or a bandit with its given pulls."""
        config = lesson.get_config(panel)
        pull_count = config.environment.given_step_count * (panel == "bandit")
        state = PanelState(config, min(pull_count, _MAX_PREVIEW_PULL_COUNT), View())
        controller = self._controller
        if controller is None or controller.model.name != panel:
            controller = self._create_views(lesson, panel, replace(state, position=0))
        else:  # the layout of a dense diagram is slow, so it waits for a pause in the typing
            self._diagram.setUpdatesEnabled(False)
            self._pause.start()
        controller.load_state(lesson, state, is_new_lesson=True)
        self._arrange_views()

    def set_stale(self, is_stale: bool) -> None:
        """Fade the preview while it shows an earlier text than the form's."""
        self._overlay.setVisible(is_stale)
        self._overlay.raise_()
        if is_stale:  # the overlay is translucent, so what is under it must repaint too
            self._redraw_diagram()

    @override
    def draw_content(self, canvas: Canvas) -> None:
        canvas.draw_box(self.area, 12, canvas.colors.panel, canvas.colors.border)

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange_views()

    def _create_views(self, lesson: Lesson, panel: str, state: PanelState) -> PanelController:
        for view in self._views:
            delete_widget(view)
        owner = QObject()
        model = PanelModel.from_state(lesson, panel, state, self.theme, owner)
        self._controller = controller = PanelController(model, owner, is_interactive=False)
        self._list = set_names(ExperienceList(controller), "problem.transitions", "Transitions")
        self._diagram = PANEL_SPECS[panel].create_diagram(controller)
        set_names(self._diagram, "problem.diagram", "Diagram").setEnabled(False)
        owner.setParent(self._diagram)
        self._views = [self._list, self._diagram]
        for view in self._views:
            view.setToolTip("")
            view.setParent(self)
        for child in (*self._list.findChildren(QWidget), *self._diagram.findChildren(QWidget)):
            child.setObjectName("")  # the names belong to the window's own panel
        self._diagram.show()
        return controller

    def _redraw_diagram(self) -> None:
        if self._controller is not None:
            self._diagram.setUpdatesEnabled(True)
            self.update()

    def _arrange_views(self) -> None:
        if self._controller is None:
            return
        margin = self.theme.to_pixels(10)
        box = self.rect().adjusted(margin, margin, -margin, -margin)
        self._overlay.setGeometry(box)
        has_list = self._controller.model.environment.given_step_count > 0
        if has_list:
            list_rect, box = split_main_rect(box, self._list.natural_width)
            self._list.setGeometry(list_rect)
        self._list.setVisible(has_list)
        if box != self._diagram.geometry():  # its old pixels would be cropped
            self._diagram.setGeometry(box)
            self._redraw_diagram()
        refresh_visible(self._list, self._diagram)
