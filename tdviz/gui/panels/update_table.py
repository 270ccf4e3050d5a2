"""The latest updates, as a student would write them."""

from typing import NamedTuple, cast, override

import numpy as np
from PySide6.QtCore import (
    QAbstractListModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    QRectF,
    Qt,
)
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from tdviz.core.records import BanditUpdate, ReturnUpdate
from tdviz.gui.models.controller import PanelController
from tdviz.gui.models.panel import PanelModel
from tdviz.gui.painting.canvas import LEFT, RIGHT, Canvas, fit_formula_size
from tdviz.gui.widgets.base import ignore_size_hint, set_names
from tdviz.teaching.explanations.prediction import PredictionExplainer
from tdviz.teaching.explanations.registry import create_explainer
from tdviz.teaching.formula import Formula, Role, Term, format_formula

type _Index = QModelIndex | QPersistentModelIndex

_FONT_SIZE = 14
_MAX_ROW_COUNT = 10_000  # one step of Monte Carlo can bring far more updates
_NOTE = -1  # in place of an update's index


class _Row(NamedTuple):
    step: int
    update_index: int  # into the recent updates
    traced_state: int | None = None  # another state that the update moves, through its trace


class _UpdateTableModel(QAbstractListModel):
    """A row is written out only when it is shown, so the cost does not grow with the run."""

    def __init__(self, panel: PanelModel, parent: QObject) -> None:
        super().__init__(parent)
        self.rows: list[_Row] = []
        self._panel = panel
        self._formulas: dict[int, Formula] = {}

    def reload_rows(self) -> None:
        panel = self._panel
        self.beginResetModel()
        self._recent = panel.timeline.recent.focus_learner(panel.selected_index)
        self._learner = panel.selected_learner
        self._updates = self._recent.updates[panel.selected_index]
        self._explainer = create_explainer(panel.environment)
        self._notes = self._explainer.list_truncation_notes(self._recent)
        if self._recent.moves:
            self._notes = self._recent.moves[0].list_skipped_updates()
        steps = self._updates.step[-_MAX_ROW_COUNT:].tolist()
        rows = [
            _Row(step, index) for index, step in enumerate(steps, len(self._updates) - len(steps))
        ]
        rows += self._list_traced_rows()
        rows += [_Row(step, _NOTE) for step in self._notes]
        self.rows = [] if panel.is_hidden("table") else sorted(rows, key=lambda row: row.step)
        self._formulas = {}
        self.endResetModel()

    def _list_traced_rows(self) -> list[_Row]:
        updates = self._updates
        if "all_traces" not in updates.columns:
            return []
        is_moved = (updates.all_traces != 0) & (updates.alpha * updates.error != 0)[:, None]
        is_moved[np.arange(len(updates)), updates.state] = False
        indices, states = (each[-_MAX_ROW_COUNT:] for each in is_moved.nonzero())
        return list(
            map(
                _Row, updates.step[indices].tolist(), indices.tolist(), states.tolist(), strict=True
            )
        )

    def get_formula(self, row: int) -> Formula:
        step, index, traced_state = self.rows[row]
        if index == _NOTE:
            return (Term(self._notes[step], Role.MUTED),)
        if row not in self._formulas:
            update = self._updates.get_row(index)
            explanation = self._explainer.explain_update(self._learner, update, self._recent)
            formula = explanation.result_last
            if isinstance(update, BanditUpdate) and explanation.note:
                formula = (*formula, Term(explanation.note, Role.MUTED))
            if traced_state is not None:
                explainer = cast("PredictionExplainer", self._explainer)
                formula = explainer.explain_trace_share(cast("ReturnUpdate", update), traced_state)
            self._formulas[row] = formula
        return self._formulas[row]

    def get_first_index(self, step: int) -> int:
        return int(self._updates.step.searchsorted(step))

    @override
    def rowCount(self, parent: _Index | None = None) -> int:
        return len(self.rows)

    @override
    def data(self, index: _Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole):
            return format_formula(self.get_formula(index.row()))
        return None


class _RowDelegate(QStyledItemDelegate):
    def __init__(self, table: UpdateTableView) -> None:
        super().__init__(table)
        self._table = table

    @override
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        panel = self._table.panel
        self._table.draw_row(Canvas(painter, panel.theme, colors=panel.colors), index.row())


class UpdateTableView(QTableView):
    """A click on a row goes to its update."""

    def __init__(self, controller: PanelController) -> None:
        super().__init__()
        self.panel = controller.model
        self._controller = controller
        self._rows = _UpdateTableModel(self.panel, self)
        self._shown_step = -1
        self._font_size: float = _FONT_SIZE
        self.setModel(self._rows)
        self.setItemDelegate(_RowDelegate(self))
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().hide()
        self.setShowGrid(False)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.verticalScrollBar().setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.verticalScrollBar().valueChanged.connect(self._fit_visible_rows)
        set_names(self.verticalScrollBar(), f"{self.panel.name}.table.scroll", "Scroll the table")
        set_names(self, f"{self.panel.name}.table", "Table of the latest updates").setToolTip("")
        ignore_size_hint(self)

    def refresh_view(self) -> None:
        """Show the recent updates. After a step, scroll to the latest row."""
        position = self.verticalScrollBar().value()
        row_height = round(self.panel.theme.get_font(_FONT_SIZE).pixelSize() * 1.5)
        self.verticalHeader().setDefaultSectionSize(row_height)
        self._rows.reload_rows()
        self.updateGeometries()
        if self.panel.timeline.step != self._shown_step:
            self._shown_step = self.panel.timeline.step
            position = self.verticalScrollBar().maximum()
        self.verticalScrollBar().setValue(position)
        self._fit_visible_rows()

    def draw_content(self, canvas: Canvas) -> None:
        """Draw the visible rows on `canvas`, or why there are none."""
        canvas.colors = self.panel.colors
        for row in self._list_visible_rows():
            self.draw_row(canvas, row)
        if not self._rows.rows:
            area = QRectF(self.viewport().rect())
            text = (
                "Hidden. Click to reveal." if self.panel.is_hidden("table") else "No updates yet."
            )
            canvas.draw_box(area, 10, canvas.colors.card)
            canvas.draw_paragraph(area, text, 14, canvas.colors.muted)

    def draw_row(self, canvas: Canvas, row: int) -> None:
        """Draw `row` at its position in the viewport."""
        panel = self.panel
        colors = canvas.colors
        step, index, _ = self._rows.rows[row]
        box = QRectF(0, self.rowViewportPosition(row), self.viewport().width(), self.rowHeight(row))
        if box.bottom() > self.viewport().height():
            return
        if step == self._shown_step:
            offset = panel.get_update_progress(panel.selected_index).update_index
            if index == self._rows.get_first_index(step) + offset:
                canvas.draw_box(box, 5, colors.card)
        start = complex(self._get_gutter_width(), box.center().y())
        canvas.draw_text(start - panel.theme.to_pixels(8), f"{step:,}", 12, colors.muted, RIGHT)
        formula = self._rows.get_formula(row)
        width = box.width() - start.real
        if self._font_size > 12:
            canvas.draw_formula(start, formula, self._font_size, panel.selected_index, width)
        else:  # as one run of text it is narrower, and still legible
            text = format_formula(formula)
            size = panel.theme.fit_font_size(text, width, _FONT_SIZE, 9)
            canvas.draw_text(start, text, size, colors.foreground, LEFT, available_width=width)

    def _get_gutter_width(self) -> float:
        theme = self.panel.theme
        return theme.measure_text(f"{self._shown_step:,}", 12) + theme.to_pixels(14)

    def _list_visible_rows(self) -> range:
        first_row = max(0, self.rowAt(0))
        count = max(1, self.viewport().height() // self.verticalHeader().defaultSectionSize())
        return range(first_row, min(first_row + count, len(self._rows.rows)))

    def _fit_visible_rows(self) -> None:
        formulas = [self._rows.get_formula(row) for row in self._list_visible_rows()]
        width = self.viewport().width() - self._get_gutter_width()
        sizes = (
            fit_formula_size(self.panel.theme, each, width, _FONT_SIZE, 9) for each in formulas
        )
        self._font_size = min(sizes, default=_FONT_SIZE)
        description = "; ".join(map(format_formula, formulas))
        self.setAccessibleDescription("hidden" if self.panel.is_hidden("table") else description)
        self.viewport().update()

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self._rows.rows:
            with QPainter(self.viewport()) as painter:
                self.draw_content(Canvas(painter, self.panel.theme))

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.verticalScrollBar().setValue(self.verticalScrollBar().maximum())
        self._fit_visible_rows()

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        row = self.rowAt(round(event.position().y()))
        if self.panel.is_hidden("table"):
            self._controller.toggle_hidden("table")
        elif row >= 0:
            step, index, _ = self._rows.rows[row]
            offset = max(0, index - self._rows.get_first_index(step))
            self._controller.jump_to_step(step)
            self.panel.run.select_update(offset)
