"""Check my answers: a table for the student's own estimates, beside the lesson."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import partial
from typing import override

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QLabel, QSizePolicy

from tdviz.core.errors import LessonError
from tdviz.gui.models.controller import PanelController
from tdviz.gui.painting.canvas import Canvas
from tdviz.gui.practice.answer_table import AnswerTableView
from tdviz.gui.theme.theme import Theme
from tdviz.gui.widgets.base import CanvasWidget, release_focus, set_names, set_role
from tdviz.gui.widgets.buttons import Button
from tdviz.gui.widgets.label import Label
from tdviz.gui.widgets.layouts import create_column, create_row
from tdviz.gui.widgets.segmented import Option, SegmentedControl
from tdviz.gui.workers.background import BackgroundQueue
from tdviz.teaching.answers import parse_answers
from tdviz.teaching.homework.marking import Mark, Verdict, check_answers
from tdviz.teaching.homework.pasting import distribute_text
from tdviz.teaching.homework.rivals import Rival, find_rival
from tdviz.teaching.homework.sheet import AnswerSheet, Cell

_WIDTH = 400
_PROMPT = "Type or paste your own estimates after each {}. Leave out any that you like."

type _Texts = dict[tuple[int, str], str]  # by row and subject, which outlast a change of columns


class AnswerPanel(CanvasWidget):
    def __init__(
        self, theme: Theme, background: BackgroundQueue, get_document: Callable[[], Hashable]
    ) -> None:
        super().__init__(theme)
        self._background = background
        self._get_document = get_document
        self._controller: PanelController | None = None
        self._sheet: AnswerSheet | None = None
        self._sheet_key: object = None
        self._owner: tuple[Hashable, ...] = ()  # the document, panel and learner of the sheet
        self._texts_by_owner: dict[tuple[Hashable, ...], _Texts] = defaultdict(dict)
        self._preferred_unit = ""
        self._rival: Rival | None = None
        self._carried_texts: _Texts = {}  # checked as soon as the rival's sheet is ready
        self._method = Label(theme, size=14, is_elastic=True)
        self._units = SegmentedControl(theme, "answers.unit", height=28)
        self._units.selected.connect(self._select_unit)
        self._table = set_names(AnswerTableView(theme), "answers.table", "Your estimates")
        self._table.setToolTip("")
        self._table.text_pasted.connect(self._paste_text)
        self._table.cell_edited.connect(self._handle_edit)
        self._message = set_names(QLabel(wordWrap=True), "answers.message", "Result")
        self._message.setTextFormat(Qt.TextFormat.PlainText)
        self._switch = Button(theme, "Switch", self._switch_method)
        set_names(self._switch, "answers.switch", "Switch to the method that fits these answers")
        check = Button(theme, "Check", self._check_answers, kind="primary")
        close = Button(theme, "", self.close_panel, icon="close", kind="flat", height=26)
        set_names(check, "answers.check", "Check these answers")
        set_names(close, "answers.close", "Close")
        title = create_row(
            theme, Label(theme, "Check my answers", 17, "foreground", True), None, close
        )
        rows = (
            title,
            self._method,
            self._units,
            (self._table, 1000),
            self._message,
            create_row(theme, self._switch, None, check),
            None,
        )
        self.setLayout(create_column(theme, *rows, margins=(14, 12)))
        self._switch.hide()
        self.setObjectName("answers")
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Ignored)

    def open_panel(self, controller: PanelController) -> None:
        """Show the panel for `controller`'s selected learner, ready for typing."""
        self.show()
        self.follow_controller(controller)
        self._table.setFocus()

    def close_panel(self) -> None:
        """Hide the panel. What was typed is kept."""
        release_focus(self)
        self.hide()

    def follow_controller(self, controller: PanelController) -> None:
        """Show the table of `controller`'s selected learner, if that has changed."""
        self._controller = controller
        model = controller.model
        if self.isHidden():
            return
        config = model.timeline.config.select_learner(model.selected_index)
        owner = (self._get_document(), model.name, model.selected_index)
        if (key := (config, owner)) != self._sheet_key:
            self._sheet_key = key
            self._sheet = None
            unit = model.table.step_unit
            self._background.submit_job(
                "Preparing the table…",
                lambda _: AnswerSheet.from_config(config, unit),
                partial(self._accept_sheet, key, owner),
                lambda error: self._show_message(f"{error}.", "invalid"),
            )

    @override
    def sizeHint(self) -> QSize:
        return QSize(self.theme.to_pixels(_WIDTH), 0)

    @override
    def draw_content(self, canvas: Canvas) -> None:
        canvas.draw_box(self.area, 13, canvas.colors.panel, canvas.colors.border)

    def _get_stored_texts(self, sheet: AnswerSheet) -> _Texts:
        return self._texts_by_owner[*self._owner, sheet.unit]

    def _get_cell_texts(self, sheet: AnswerSheet) -> dict[Cell, str]:
        """Return the typed texts that have a cell in `sheet`."""
        columns = {subject: column for column, subject in enumerate(sheet.subjects)}
        return {
            (row, columns[subject]): text
            for (row, subject), text in self._get_stored_texts(sheet).items()
            if row < len(sheet.steps) and subject in columns
        }

    def _store_texts(self, sheet: AnswerSheet, texts: dict[Cell, str]) -> None:
        for (row, column), text in texts.items():
            self._get_stored_texts(sheet)[row, sheet.subjects[column]] = text

    def _accept_sheet(self, key: object, owner: tuple[Hashable, ...], sheet: AnswerSheet) -> None:
        if key != self._sheet_key:
            return
        self._owner = owner
        sheet = sheet.select_unit(self._preferred_unit)
        carried, self._carried_texts = self._carried_texts, {}
        self._get_stored_texts(sheet).update(carried)
        self._show_sheet(sheet)
        if carried:
            self._check_answers()

    def _show_sheet(self, sheet: AnswerSheet) -> None:
        self._sheet = sheet
        description = sheet.exercise.describe_method()
        self._method.set_text(description[0].upper() + description[1:])
        options = [Option(unit, f"After each {unit}") for unit in sheet.steps_by_unit]
        self._units.set_options(options, sheet.unit)
        self._units.setVisible(len(options) > 1)
        rows = [f"{sheet.unit} {row + 1}" for row in range(len(sheet.steps))]
        self._table.set_headings(rows, sheet.subjects)
        self._table.show_cells(self._get_cell_texts(sheet), {})
        self._show_message(_PROMPT.format(sheet.unit))

    def _select_unit(self, unit: str) -> None:
        """What was typed in the rows of the other kind is kept."""
        self._table.setFocus()
        self._preferred_unit = unit
        if (sheet := self._sheet) is not None and unit != sheet.unit:
            self._show_sheet(sheet.select_unit(unit))

    def _show_message(self, text: str, role: str = "", rival: Rival | None = None) -> None:
        self._message.setText(text)
        self._message.setAccessibleDescription(text)
        set_role(self._message, role)
        self._rival = rival
        self._switch.setVisible(rival is not None)
        if rival is not None:
            self._switch.set_content(f"Switch to {rival.name}")

    def _handle_edit(self, cell: Cell, text: str) -> None:
        if self._sheet is not None:
            self._store_texts(self._sheet, {cell: text})
            if len(text.split()) > 1 and not parse_answers(text):  # several values in one cell
                self._paste_text(text, cell)

    def _paste_text(self, text: str, typed_cell: Cell | None = None) -> None:
        if self._sheet is None:
            return
        try:
            sheet, cells = distribute_text(
                self._sheet, text, typed_cell or self._table.current_cell
            )
        except LessonError as error:
            self._show_message(f"✗ {str(error)[0].upper()}{str(error)[1:]}.", "invalid")
            return
        if typed_cell is not None:
            self._store_texts(self._sheet, {typed_cell: ""})
        self._store_texts(sheet, cells)
        if sheet is self._sheet:
            self._table.show_cells(self._get_cell_texts(sheet), {})
            self._show_message(_PROMPT.format(sheet.unit))
        else:
            self._preferred_unit = sheet.unit
            self._show_sheet(sheet)

    def _check_answers(self) -> None:
        self._table.setFocus()  # this commits the cell that is being typed
        if (sheet := self._sheet) is None or self._controller is None:
            return
        texts = self._get_cell_texts(sheet)
        model = self._controller.model
        context = (model.timeline.config, model.selected_index, model.table)

        def mark_texts(_: object) -> tuple[Verdict, Rival | None]:
            verdict = check_answers(sheet, texts)
            is_wrong = Mark.WRONG in verdict.marks.values()
            return verdict, find_rival(sheet, texts, *context) if is_wrong else None

        self._background.submit_job(
            "Checking…", mark_texts, partial(self._show_verdict, sheet, texts)
        )

    def _show_verdict(
        self, sheet: AnswerSheet, texts: dict[Cell, str], result: tuple[Verdict, Rival | None]
    ) -> None:
        if (
            sheet is not self._sheet
            or self._controller is None
            or texts != self._get_cell_texts(sheet)
        ):
            return
        verdict, rival = result
        self._table.show_cells(texts, verdict.marks)
        self._table.clearSelection()
        if wrong := [cell for cell, mark in verdict.marks.items() if mark is not Mark.CORRECT]:
            self._table.scrollTo(self._table.model().index(*wrong[0]))
        if rival is not None:
            message = f"These are not the estimates of {sheet.exercise.describe_method()}."
            self._show_message(
                f"{message} All of them are right for {rival.description}.", "", rival
            )
            return
        self._show_message(verdict.message, "" if verdict.step is None else "invalid")
        if verdict.step is not None:
            self._controller.jump_to_step(verdict.step)
            self._controller.model.run.select_update(verdict.update_index)

    def _switch_method(self) -> None:
        """Select the method that fits, adding it if need be, and check the same answers again."""
        if self._rival is None or self._sheet is None or (controller := self._controller) is None:
            return
        self._carried_texts = dict(self._get_stored_texts(self._sheet))
        if isinstance(self._rival.learner, int):
            controller.select_learner(self._rival.learner)
        else:
            controller.add_learner(self._rival.learner)
        self.follow_controller(controller)
