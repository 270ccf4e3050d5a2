"""The table of Check my answers. It shows texts by cell with their marks, and reports edits."""

from collections.abc import Mapping, Sequence
from typing import override

from PySide6.QtCore import QEvent, QModelIndex, QPersistentModelIndex, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from tdviz.gui.theme.theme import Theme
from tdviz.gui.widgets.buttons import ENTER_KEYS
from tdviz.teaching.homework.marking import Mark
from tdviz.teaching.homework.sheet import Cell

_MARK_ROLE = Qt.ItemDataRole.UserRole
_ROW_HEIGHT = 32


class _MarkDelegate(QStyledItemDelegate):
    @override
    def initStyleOption(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().initStyleOption(option, index)
        option.text = f"{index.data(_MARK_ROLE) or ''} {option.text}".strip()


class AnswerTableView(QTableWidget):
    text_pasted = Signal(str)
    cell_edited = Signal(object, str)

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self.setItemDelegate(_MarkDelegate(self))
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.itemChanged.connect(self._report_edit)

    @property
    def current_cell(self) -> Cell:
        return max(0, self.currentRow()), max(0, self.currentColumn())

    def set_headings(self, rows: Sequence[str], columns: Sequence[str]) -> None:
        """Give the table these `rows` and `columns`, and move to its first cell."""
        theme = self._theme
        widest = max(theme.measure_text(each, 14, True) for each in ["✗ −0.0000", *columns])
        self.horizontalHeader().setMinimumSectionSize(round(widest) + theme.to_pixels(8))
        self.verticalHeader().setDefaultSectionSize(theme.to_pixels(_ROW_HEIGHT))
        self.setColumnCount(len(columns))
        self.setRowCount(len(rows))
        self.setHorizontalHeaderLabels(list(columns))
        self.setVerticalHeaderLabels(list(rows))
        self.setMaximumHeight((len(rows) + 1) * theme.to_pixels(_ROW_HEIGHT) + theme.to_pixels(12))
        self.setCurrentCell(0, 0)

    def show_cells(self, texts: Mapping[Cell, str], marks: Mapping[Cell, Mark]) -> None:
        """Show `texts` with their `marks`, and nothing in any other cell."""
        colors = self._theme.colors
        tints = {
            Mark.CORRECT: colors.target,
            Mark.WRONG: colors.warning,
            Mark.UNCLEAR: colors.step_size,
        }
        with QSignalBlocker(self):
            for row in range(self.rowCount()):
                for column in range(self.columnCount()):
                    cell = (row, column)
                    if (item := self.item(*cell)) is None and cell in texts:
                        self.setItem(*cell, item := QTableWidgetItem())
                    if item is not None:
                        mark = marks.get(cell)
                        item.setText(texts.get(cell, ""))
                        self._set_mark(
                            item, mark, colors.get_tint(tints[mark], 0.18) if mark else ""
                        )

    @override
    def event(self, event: QEvent) -> bool:
        """The table takes typing before the window's shortcuts do."""
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            is_command = event.modifiers() & Qt.KeyboardModifier.ControlModifier
            event.setAccepted(
                not is_command
                and event.key() != Qt.Key.Key_Escape
                and not Qt.Key.Key_F1 <= event.key() <= Qt.Key.Key_F12
            )
            return True
        return super().event(event)

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            self.text_pasted.emit(QGuiApplication.clipboard().text())
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            for item in self.selectedItems():
                item.setText("")
        elif event.key() not in ENTER_KEYS:
            super().keyPressEvent(event)

    @override
    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        """Enter goes on to the next cell, as Tab does."""
        hints = QAbstractItemDelegate.EndEditHint
        super().closeEditor(editor, hints.NoHint if hint == hints.SubmitModelCache else hint)
        if hint == hints.SubmitModelCache:
            self.setCurrentIndex(
                self.moveCursor(self.CursorAction.MoveNext, Qt.KeyboardModifier.NoModifier)
            )

    def _set_mark(self, item: QTableWidgetItem, mark: Mark | None, color: str) -> None:
        item.setData(_MARK_ROLE, str(mark or ""))
        item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, mark.name.lower() if mark else "")
        item.setData(Qt.ItemDataRole.BackgroundRole, QColor(color) if mark else None)

    def _report_edit(self, item: QTableWidgetItem) -> None:
        with QSignalBlocker(self):
            self._set_mark(item, None, "")
        self.cell_edited.emit((item.row(), item.column()), item.text())
