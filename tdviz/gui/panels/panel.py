"""A panel in the window: its content, its controls, and which signal refreshes which part."""

from itertools import cycle
from typing import override

from PySide6.QtCore import QEvent, QPoint, QRect, QRectF
from PySide6.QtGui import QEnterEvent, QHideEvent, QMouseEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QApplication

from tdviz.algorithms.parameters import ALPHA
from tdviz.gui.models.controller import PanelController
from tdviz.gui.painting.canvas import Canvas
from tdviz.gui.panels.content_panel import ContentPanel
from tdviz.gui.panels.header import Header
from tdviz.gui.panels.learner_toggle import LearnerToggle
from tdviz.gui.panels.page_slot import PageSlot
from tdviz.gui.panels.parameter_sheet import ParameterSheet
from tdviz.gui.panels.specs import DIAGRAM
from tdviz.gui.panels.step_size_row import StepSizeRow
from tdviz.gui.panels.transport_row import TransportRow
from tdviz.gui.widgets.base import FloatingBox, refresh_visible, release_focus
from tdviz.lessons.schema.view import EXPERIMENT_CHARTS
from tdviz.teaching.descriptions import describe_estimates

_STEP_SIZE_ROW_HEIGHT = 32
_TRANSPORT_ROW_HEIGHT = 42
_SHEET_WIDTH = 380
_DRAWER_HEADER_WIDTH = 330


class Panel(ContentPanel):
    header: Header

    def __init__(self, controller: PanelController) -> None:
        model = controller.model
        super().__init__(controller, Header(controller))
        self.setObjectName(model.name)
        self.setAccessibleName(f"{self.spec.title} panel")
        self.step_size_row = StepSizeRow(controller)
        self._learner_toggle = LearnerToggle(controller)
        self._transport_row = TransportRow(controller)
        self._drawer = FloatingBox(self.theme)  # behind the header and transport when presenting
        self._sheet = ParameterSheet(controller)
        for widget in (
            self._learner_toggle,
            self.step_size_row,
            self._transport_row,
            self._drawer,
            self._sheet,
        ):
            widget.setParent(self)
        self._sheet.hide()
        self._is_outlined = False
        self._staggered_groups = cycle(
            [None, *self.slots.values()]
        )  # None is the card and controls
        self._stale_group_count = 0
        self._has_just_moved = False
        self._was_awaiting_token = False
        model.run.run_changed.connect(self.refresh_run)
        model.run.frame_played.connect(self._refresh_frame)
        model.run.phase_changed.connect(self._refresh_animation)
        model.view_state.selection_changed.connect(self.refresh_all)
        model.view_state.layout_changed.connect(self.refresh_all)
        model.view_state.chart_changed.connect(self._refresh_charts)
        model.view_state.card_changed.connect(self.refresh_all)
        model.practice.session_changed.connect(self.refresh_all)
        model.editor.activity_changed.connect(self.refresh_all)
        model.editor.content_changed.connect(self._refresh_card)
        model.experiments.outcome_changed.connect(self._refresh_charts)
        controller.scope_changed.connect(self._refresh_sheet)
        controller.reveal_changed.connect(self._refresh_revealed)
        self.step_size_row.sheet_button.clicked.connect(controller.activated)
        self.step_size_row.sheet_button.toggled.connect(self._refresh_sheet)

    @property
    def is_in_use(self) -> bool:
        """Whether the controls that appear on demand must stay."""
        rows = (self.header, self._transport_row, self._sheet)
        return self._sheet.isVisible() or any(row.underMouse() for row in rows)

    def set_outlined(self, is_outlined: bool) -> None:
        """Mark the panel as the one that the keys act on, or remove that mark."""
        if is_outlined != self._is_outlined:
            self._is_outlined = is_outlined
            self.update()

    @override
    def refresh_all(self) -> None:
        super().refresh_all()
        if not set(EXPERIMENT_CHARTS) & set(self.page_keys.values()):
            self.model.experiments.cancel_request()

    @override
    def refresh_run(self) -> None:
        self._refresh_diagram()
        self._refresh_charts()
        self._refresh_controls()

    @override
    def place_bars(self, box: QRect) -> QRect:
        to_pixels = self.theme.to_pixels
        is_presenting = self.theme.is_presenting
        content = super().place_bars(box)
        transport_height = to_pixels(_TRANSPORT_ROW_HEIGHT)
        if is_presenting:
            self.step_size_row.setGeometry(self.header.geometry())
            drawer = content.adjusted(0, 0, 0, transport_height + to_pixels(12) - content.height())
            self._drawer.setGeometry(drawer)
            rows = drawer.adjusted(to_pixels(12), to_pixels(6), -to_pixels(12), -to_pixels(6))
            header_width = to_pixels(_DRAWER_HEADER_WIDTH)
            self.header.setGeometry(rows.adjusted(0, 0, header_width - rows.width(), 0))
            rows.setLeft(rows.left() + header_width + to_pixels(10))
        else:
            rows = box
            height = to_pixels(_STEP_SIZE_ROW_HEIGHT)
            top = box.bottom() - transport_height - to_pixels(6) - height
            self.step_size_row.setGeometry(box.left(), top, box.width(), height)
            content.setBottom(top - to_pixels(13))
        self._transport_row.setGeometry(rows.adjusted(0, rows.height() - transport_height, 0, 0))
        (self.step_size_row if is_presenting else self.header).adopt_toggle(self._learner_toggle)
        self._drawer.setVisible(is_presenting and self.controller.is_revealed)
        self._drawer.raise_()
        for row in (self.header, self._transport_row):
            if is_presenting and not self.controller.is_revealed:
                release_focus(row)
            row.setVisible(not is_presenting or self.controller.is_revealed)
            row.raise_()
        return content

    @override
    def apply_theme(self) -> None:
        super().apply_theme()
        self.refresh_all()

    @override
    def draw_content(self, canvas: Canvas) -> None:
        super().draw_content(canvas)
        if self._is_outlined:
            canvas.draw_box(self.area, 13, None, canvas.colors.accent, 1.5)
        if not self.theme.is_presenting:
            row = self.step_size_row.geometry()
            divider = QRectF(row.left(), row.top() - self.theme.to_pixels(7), row.width(), 1)
            canvas.fill_rect(divider, canvas.colors.grid)

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._refresh_controls()

    @override
    def showEvent(self, event: QShowEvent) -> None:
        self.refresh_all()

    @override
    def hideEvent(self, event: QHideEvent) -> None:
        self.model.experiments.cancel_request()

    @override
    def enterEvent(self, event: QEnterEvent) -> None:
        if not self.theme.is_presenting:
            self.controller.set_revealed(True)

    @override
    def leaveEvent(self, event: QEvent) -> None:
        if not self.theme.is_presenting and not QApplication.activePopupWidget():
            self.controller.set_revealed(False)

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.controller.activated.emit()

    def _list_chart_slots(self) -> list[PageSlot]:
        return [slot for slot in self.slots.values() if slot.key != DIAGRAM and slot.isVisible()]

    def _refresh_diagram(self) -> None:
        self._was_awaiting_token = self.model.is_awaiting_token
        refresh_visible(self.diagram, self.experience_list)

    def _refresh_charts(self) -> None:
        refresh_visible(*self._list_chart_slots())

    def _refresh_card(self) -> None:
        refresh_visible(self.get_current_card())
        self.diagram.update()  # it shows the editor's selection

    def _refresh_revealed(self) -> None:
        self.place_bars(self.inner_rect)
        self._refresh_controls()

    def _refresh_controls(self) -> None:
        shares_row = self.theme.is_presenting and ALPHA in self.model.selected_learner.parameters
        self._learner_toggle.set_max_width((0.36 if shares_row else 0.52) * self.width())
        description = describe_estimates(self.model.simulation, self.model.shown_indices)
        self.diagram.setAccessibleDescription(description)
        self._transport_row.refresh_view()
        self._learner_toggle.refresh_view()
        refresh_visible(self.header, self.get_current_card(), self.step_size_row)
        self._refresh_sheet()

    def _refresh_frame(self, has_moved: bool) -> None:
        """The diagram shows every step. The other parts take turns, in idle frames if any are."""
        charts = self._list_chart_slots()
        if has_moved:
            self._refresh_diagram()
            self._stale_group_count = 1 + len(charts)
        is_free_frame = self._has_just_moved or not has_moved or not self.diagram.isVisible()
        if self._stale_group_count and is_free_frame:
            self._stale_group_count -= 1
            if slot := next(each for each in self._staggered_groups if each in (None, *charts)):
                refresh_visible(slot)
            else:
                self._refresh_controls()
        self._has_just_moved = has_moved

    def _refresh_animation(self) -> None:
        if self.isVisible():
            self.diagram.refresh_animation()
            self.card.refresh_animation()
            if self._was_awaiting_token and not self.model.is_awaiting_token:
                self._was_awaiting_token = False
                self._refresh_charts()

    def _refresh_sheet(self) -> None:
        button = self.step_size_row.sheet_button
        if not button.isChecked():
            release_focus(self._sheet)
        self._sheet.setVisible(button.isChecked())
        self._sheet.refresh_view()
        if button.isChecked():
            width = self.theme.to_pixels(_SHEET_WIDTH)
            height = self._sheet.sizeHint().height()
            corner = button.mapTo(self, QPoint(button.width(), -self.theme.to_pixels(5)))
            self._sheet.setGeometry(
                max(0, corner.x() - width), max(0, corner.y() - height), width, height
            )
            self._sheet.raise_()
