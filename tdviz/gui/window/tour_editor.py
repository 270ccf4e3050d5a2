"""The side list in which a tour's stops are added, changed and reordered."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any, override

from PySide6.QtCore import QPoint, QSignalBlocker, Qt, Signal
from PySide6.QtGui import (
    QHideEvent,
    QIcon,
    QKeySequence,
    QMouseEvent,
    QPixmap,
    QShortcut,
    QShowEvent,
)
from PySide6.QtWidgets import (
    QAbstractItemView,
    QListWidget,
    QListWidgetItem,
    QMenu,
    QPlainTextEdit,
    QSizePolicy,
)

from tdviz.gui.painting.canvas import Canvas
from tdviz.gui.theme.theme import Theme
from tdviz.gui.widgets.base import CanvasWidget, format_tooltip, release_focus, set_names
from tdviz.gui.widgets.buttons import Button, MenuButton
from tdviz.gui.widgets.label import Label
from tdviz.gui.widgets.layouts import LayoutItem, create_column, create_row
from tdviz.gui.window.document_manager import DocumentManager
from tdviz.gui.window.thumbnails import THUMBNAIL_SIZE, ThumbnailCache
from tdviz.gui.window.tour_controller import TourController
from tdviz.lessons.document.commands import (
    add_stop,
    duplicate_stop,
    move_stop,
    remove_stop,
    rename_stop,
    set_stop_caption,
    update_stop,
)
from tdviz.lessons.document.state import DocumentState

_WIDTH = 290


class StopList(QListWidget):
    stop_moved = Signal(int, int)

    def __init__(self) -> None:
        super().__init__()
        self.setWordWrap(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setEditTriggers(
            QAbstractItemView.EditTrigger.DoubleClicked
            | QAbstractItemView.EditTrigger.EditKeyPressed
        )
        self._dragged_row = -1

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._dragged_row = self.indexAt(event.position().toPoint()).row()
        super().mousePressEvent(event)

    @override
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """The stop follows the pointer, so the list itself shows where it will go."""
        y = min(max(round(event.position().y()), 0), self.viewport().height() - 1)
        index = self.indexAt(QPoint(self.viewport().width() // 2, y))
        row = index.row() if index.isValid() else self.count() - 1
        is_dragging = self._dragged_row >= 0 and event.buttons() & Qt.MouseButton.LeftButton
        if is_dragging and row != self._dragged_row:
            self.stop_moved.emit(self._dragged_row, row)
            self._dragged_row = row


class TourEditor(CanvasWidget):
    def __init__(
        self,
        theme: Theme,
        documents: DocumentManager,
        tour: TourController,
        populate_lessons: Callable[[QMenu], object],
    ) -> None:
        """`populate_lessons` fills the menu that adds a stop of another lesson."""
        super().__init__(theme)
        self._documents = documents
        self._tour = tour
        self._drag_key = object()
        self._listed_stops = documents.state.stops
        self.thumbnails = ThumbnailCache(theme, self)
        self._list = set_names(StopList(), "tour.stops", "The tour's stops")
        self._list.setToolTip("")
        self._caption = set_names(QPlainTextEdit(), "tour.caption", "The stop's caption")
        self._caption.setPlaceholderText("Caption")
        self._caption.setTabChangesFocus(True)

        def create_button(
            key: str, label: str, description: str, action: Callable[[], None]
        ) -> Button:
            button = Button(theme, label, action, height=30, size=13)
            button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
            return set_names(button, f"tour.{key}", description)

        add = create_button("add", "Add", "Add a stop of what is shown", self._add_stop)
        self._stop_buttons = (
            create_button(
                "update", "Update", "Update this stop to what is shown", self._update_stop
            ),
            create_button("rename", "Rename", "Rename this stop", self._edit_name),
            create_button("duplicate", "Duplicate", "Duplicate this stop", self._duplicate_stop),
            create_button("delete", "Delete", "Delete this stop", self._delete_stop),
        )
        lessons = MenuButton(theme, "Another lesson", populate_lessons, height=30, size=13)
        set_names(lessons, "tour.lesson", "Add a stop that shows another lesson")
        close = Button(theme, "", self.hide, icon="close", kind="flat", height=26)
        set_names(close, "tour.close", "Close the tour editor", "Ctrl+T")
        update, *other_buttons = self._stop_buttons
        rows: list[LayoutItem] = [
            create_row(theme, Label(theme, "Tour", 20, "foreground", True), None, close),
            create_row(theme, add, lessons, gap=5),
            (self._list, 1),
            self._caption,
            create_row(theme, update, other_buttons[0], gap=5),
            create_row(theme, *other_buttons[1:], gap=5),
        ]
        self.setLayout(create_column(theme, *rows, margins=(12, 13)))
        self.setObjectName("tour")
        for key, offset in (("Alt+Up", -1), ("Alt+Down", 1)):
            QShortcut(QKeySequence(key), self).activated.connect(partial(self._shift_stop, offset))
        self._list.pressed.connect(self._begin_drag)
        self._list.currentRowChanged.connect(self._visit_row)
        self._list.itemClicked.connect(lambda item: self._visit_row(self._list.row(item)))
        self._list.stop_moved.connect(self._move_stop)
        self._list.itemChanged.connect(self._rename_stop)
        self._list.itemDelegate().closeEditor.connect(self._refresh_thumbnails)
        self._caption.textChanged.connect(self._set_caption)
        self.thumbnails.thumbnail_added.connect(self._refresh_thumbnails)
        documents.state_changed.connect(self._refresh_view)
        self.apply_theme()

    @override
    def apply_theme(self) -> None:
        self.setFixedWidth(self.theme.to_pixels(_WIDTH))
        self._caption.setFixedHeight(self.theme.to_pixels(96))
        self._list.setIconSize(THUMBNAIL_SIZE * self.theme.scale)
        self._refresh_view()

    @override
    def draw_content(self, canvas: Canvas) -> None:
        canvas.draw_box(self.area, 13, canvas.colors.panel, canvas.colors.border)

    @override
    def showEvent(self, event: QShowEvent) -> None:
        self._refresh_view()

    @override
    def hideEvent(self, event: QHideEvent) -> None:
        release_focus(self)
        self.thumbnails.request_thumbnails([])

    def _refresh_view(self) -> None:
        if not self.isVisible():
            return
        state = self._documents.state
        with QSignalBlocker(self._list), QSignalBlocker(self._caption):
            while self._list.count() > len(state.stops):
                self._list.takeItem(self._list.count() - 1)
            while self._list.count() < len(state.stops):
                item = QListWidgetItem(self._list)
                item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
            for row, stop in enumerate(state.stops):
                self._list.item(row).setText(stop.name)
                self._list.item(row).setToolTip(format_tooltip(stop.error or stop.caption))
            if state.tour:
                self._list.setCurrentRow(state.tour.stop_index)
            elif len(state.stops) == len(self._listed_stops) + 1:  # select the added stop
                is_same = [*map(operator.is_, state.stops, self._listed_stops, strict=False), False]
                self._list.setCurrentRow(is_same.index(False))
            self._listed_stops = state.stops
            row = self._list.currentRow()
            caption = state.stops[row].caption if row >= 0 else ""
            if caption != self._caption.toPlainText():
                self._caption.setPlainText(caption)
        for widget in (self._caption, *self._stop_buttons):
            widget.setEnabled(row >= 0)
        subjects = [
            (stop.lesson or state.lesson, stop.scene.active_panel, stop.scene.active_state)
            for stop in state.stops
            if stop.scene
        ]
        self.thumbnails.request_thumbnails(subjects)
        self._refresh_thumbnails()
        self._list.scrollTo(self._list.currentIndex())  # a new row has only now got its height

    def _refresh_thumbnails(self) -> None:
        if self._list.state() == QAbstractItemView.State.EditingState:
            return  # a change of the item would reset the name that is being typed
        colors = self.theme.colors
        with QSignalBlocker(self._list):
            for row, stop in enumerate(self._documents.state.stops[: self._list.count()]):
                pixmap = (
                    self.thumbnails.get_thumbnail(stop.scene.active_state) if stop.scene else None
                )
                if pixmap is None:
                    pixmap = QPixmap(THUMBNAIL_SIZE * 2)
                    pixmap.fill(colors.get_tint(colors.warning, 0.3) if stop.error else colors.card)
                icon = QIcon(pixmap)
                icon.addPixmap(pixmap, QIcon.Mode.Selected)
                self._list.item(row).setIcon(icon)

    def _apply_to_stop(self, command: Callable[..., DocumentState], **arguments: Any) -> None:
        if (row := self._list.currentRow()) >= 0:
            self._documents.apply_command(partial(command, index=row, **arguments))

    def _visit_row(self, row: int) -> None:
        tour = self._documents.state.tour
        is_by_user = self._list.underMouse() or self._list.hasFocus()
        if row >= 0 and is_by_user and (tour is None or tour.stop_index != row):
            self._tour.visit_stop(row)

    def _add_stop(self) -> None:
        self._list.setFocus()  # which accepts a name that is being typed
        self._documents.apply_command(partial(add_stop, name=self._tour.get_default_stop_name()))
        self._edit_name()

    def _edit_name(self) -> None:
        is_editing = self._list.state() == QAbstractItemView.State.EditingState
        if not (is_editing or self._list.isPersistentEditorOpen(self._list.currentItem())):
            self._list.editItem(self._list.currentItem())

    def _rename_stop(self, item: QListWidgetItem) -> None:
        if name := item.text().strip():
            self._documents.apply_command(
                partial(rename_stop, index=self._list.row(item), name=name)
            )
        self._refresh_view()

    def _update_stop(self) -> None:
        self._apply_to_stop(update_stop)

    def _duplicate_stop(self) -> None:
        self._apply_to_stop(duplicate_stop)

    def _delete_stop(self) -> None:
        self._apply_to_stop(remove_stop)

    def _set_caption(self) -> None:
        row = self._list.currentRow()
        command = partial(set_stop_caption, index=row, caption=self._caption.toPlainText())
        self._documents.apply_command(command, merge_key=("caption", row))

    def _begin_drag(self) -> None:
        self._drag_key = object()

    def _move_stop(self, row: int, new_row: int) -> None:
        with QSignalBlocker(self._list):
            self._list.setCurrentRow(new_row)
        self._documents.apply_command(
            partial(move_stop, index=row, new_index=new_row), self._drag_key
        )

    def _shift_stop(self, offset: int) -> None:
        row = self._list.currentRow()
        if row >= 0 and 0 <= row + offset < self._list.count():
            self._begin_drag()
            self._move_stop(row, row + offset)
