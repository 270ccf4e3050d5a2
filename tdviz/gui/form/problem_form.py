"""The form's widgets. It shows `ProblemFields`, and reports each change of them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import override

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence, QShortcut, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import (
    QDialog,
    QFormLayout,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QTextEdit,
    QWidget,
)

from tdviz.core.errors import LessonError
from tdviz.core.validators import UNIT_INTERVAL
from tdviz.gui.form.method_chooser import MethodChooser
from tdviz.gui.form.preview import ProblemPreview
from tdviz.gui.painting.text_block import count_utf16_units
from tdviz.gui.theme.theme import Theme
from tdviz.gui.widgets.base import delete_widget, set_names, set_role
from tdviz.gui.widgets.buttons import ENTER_KEYS, Button
from tdviz.gui.widgets.inputs import LineEdit, NumberBox
from tdviz.gui.widgets.label import Label
from tdviz.gui.widgets.layouts import create_column, create_row
from tdviz.gui.widgets.segmented import Option, SegmentedControl
from tdviz.lessons.form.fields import DEFAULT_TITLE, ProblemFields
from tdviz.lessons.form.kinds import PROBLEM_KINDS
from tdviz.lessons.form.methods import MethodChoice, list_presets
from tdviz.lessons.form.questions import apply_choice, locate_field
from tdviz.lessons.text.errors import AmbiguityError, Choice, TextError

_SIZE = QSize(1280, 700)
_LINE_FIELDS = {  # each with its label and placeholder
    "initial_value": ("Initial values", "0, or by name: A = 1, B = 0.5"),
    "terminal": ("Terminal states", "end and T need no mention"),
    "states": ("Other states", "any that no episode leaves"),
    "actions": ("Other actions", "any that every state has, tried or not"),
    "title": ("Title", DEFAULT_TITLE),
}
_MAX_CHOICE_COUNT = 3
_CHOICE_NAMES = {"terminal": "ended", "states": "cut_off"}  # by the key that the choice extends
_WORD = re.compile(r"[^\s,;]*")


class ProblemForm(QDialog):
    fields_changed = Signal()
    apply_requested = Signal()

    def __init__(self, theme: Theme, parent: QWidget) -> None:
        super().__init__(parent)
        self.theme = theme
        self._shown_fields = ProblemFields()
        self._is_new = True
        self._methods_by_kind: dict[str, tuple[MethodChoice, ...]] = {}
        self._error: LessonError | None = None
        self.preview = ProblemPreview(theme)
        self._kinds = SegmentedControl(theme, "problem.kind")
        self._kinds.selected.connect(self._select_kind)
        self._text = set_names(QPlainTextEdit(), "problem.episodes", "The given experience")
        self._notes = set_names(QPlainTextEdit(), "problem.notes", "Notes")
        self._notes.setFixedHeight(theme.to_pixels(54))
        self._alpha = set_names(NumberBox(theme, UNIT_INTERVAL), "problem.alpha", "Step size α")
        self._gamma = set_names(NumberBox(theme, UNIT_INTERVAL), "problem.gamma", "Discount γ")
        self._gamma_label = Label(theme, "γ", 17, "foreground")
        self._lines = {
            key: set_names(LineEdit(theme), f"problem.{key}", label)
            for key, (label, _) in _LINE_FIELDS.items()
        }
        self._methods = MethodChooser(theme, (), ())
        self._status = set_names(QLabel(wordWrap=True), "problem.status", "Status")
        self._status.setTextFormat(Qt.TextFormat.PlainText)
        self._status.setMinimumHeight(theme.to_pixels(58))
        self._choice_buttons = [
            self._create_button(f"choice.{index}", "Answer", partial(self._answer_question, index))
            for index in range(_MAX_CHOICE_COUNT)
        ]
        self._apply = self._create_button("apply", "Open", self._request_apply, "primary")
        self._arrange_widgets()
        self._connect_inputs()
        self.setObjectName("problem")

    @property
    def fields(self) -> ProblemFields:
        return ProblemFields(
            kind_key=self._shown_fields.kind_key,
            text=self._text.toPlainText(),
            methods=self._methods.choices,
            alpha=self._alpha.value(),
            gamma=self._gamma.value(),
            notes=self._notes.toPlainText(),
            **{key: line.text() for key, line in self._lines.items()},
        )

    def open_fields(self, fields: ProblemFields, is_new: bool) -> None:
        """Open the form on `fields`, of a new problem or of the current lesson."""
        self._is_new = is_new
        self.setWindowTitle("New problem" if is_new else "Problem, title and notes")
        self._show_fields(fields)
        self.show_summary("")
        parent_size = self.parentWidget().size() * 0.94  # type: ignore[union-attr]
        self.resize((_SIZE * self.theme.scale).boundedTo(parent_size))
        self._text.setFocus()
        self.open()
        self.activateWindow()

    def show_summary(self, text: str) -> None:
        """Show `text` in place of any error."""
        self._show_status(text, "")
        self._text.setExtraSelections([])
        for line in self._lines.values():
            set_role(line, "")
        self._hide_choices()
        is_blank = self._is_new and not self._text.toPlainText().strip()
        self._apply.set_content(
            "Draw one instead" if is_blank else "Open" if self._is_new else "Apply"
        )

    def show_error(self, error: LessonError) -> None:
        """Show `error` with its cure, and mark where it is."""
        self.show_summary("")
        self._error = error
        message = error.get_unlocated_message()
        key, offset = locate_field(self.fields, error)
        if isinstance(origin := error.origin, TextError):
            message = origin.question if isinstance(origin, AmbiguityError) else str(origin)
        if key in self._lines:
            set_role(self._lines[key], "invalid")
            message = f"{_LINE_FIELDS[key][0]}: {message}"
        elif isinstance(origin, TextError):
            message = f"Line {self._mark_text(offset + origin.position.offset)}: {message}"
        if isinstance(origin, AmbiguityError):
            self._show_choices(origin.choices)
        self._show_status(f"✗ {message[0].upper()}{message[1:]}", "invalid")

    @override
    def done(self, result: int) -> None:
        """A field that is hidden with the focus would keep its caret when the form reopens."""
        if focused := self.focusWidget():
            focused.clearFocus()
        super().done(result)

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in ENTER_KEYS:  # Enter in a field would press the first button
            super().keyPressEvent(event)

    def _create_button(
        self, key: str, label: str, action: Callable[[], object], kind: str = "plain"
    ) -> Button:
        button = Button(self.theme, label, action, kind=kind)
        button.setAutoDefault(False)
        return set_names(button, f"problem.{key}", label)

    def _arrange_widgets(self) -> None:
        theme = self.theme
        self._rows = QFormLayout()
        numbers = create_row(theme, self._alpha, self._gamma_label, self._gamma, None, gap=12)
        self._rows.addRow("Step size α", numbers)
        for key, (label, placeholder) in _LINE_FIELDS.items():
            self._lines[key].setPlaceholderText(placeholder)
            self._lines[key].setMaxLength(10**6)
            self._rows.addRow(label, self._lines[key])
        self._rows.addRow("Notes", self._notes)
        self._left = create_column(
            theme, self._kinds, (self._text, 1), self._methods, self._rows, gap=9
        )
        close = self._create_button("close", "Close", self.reject)
        self._apply.setToolTip("Ctrl+Enter")
        choices = create_row(theme, *self._choice_buttons, None)
        buttons = create_row(theme, None, close, self._apply)
        right = create_column(theme, (self.preview, 1), self._status, choices, buttons)
        self.setLayout(create_row(theme, (self._left, 5), (right, 7), gap=18, margins=(16, 16)))

    def _connect_inputs(self) -> None:
        self.fields_changed.connect(self._hide_choices)
        for editor in (self._text, self._notes):
            editor.setTabChangesFocus(True)
            editor.setToolTip("")
            editor.textChanged.connect(self.fields_changed)
        for line in self._lines.values():
            line.textChanged.connect(self.fields_changed)
        for box in (self._alpha, self._gamma):
            box.valueChanged.connect(self.fields_changed)
        for key in ("Ctrl+Return", "Ctrl+Enter"):
            QShortcut(QKeySequence(key), self).activated.connect(self._request_apply)

    def _show_fields(self, fields: ProblemFields) -> None:
        kind = fields.kind
        self._shown_fields = fields
        with QSignalBlocker(self):
            options = [Option(key, each.label) for key, each in PROBLEM_KINDS.items() if each.label]
            self._kinds.set_options(options, fields.kind_key)
            self._kinds.setVisible(self._is_new)
            if fields.text != self._text.toPlainText():
                self._text.setPlainText(fields.text)
            self._text.setPlaceholderText(kind.placeholder)
            self._text.setVisible(bool(kind.text_key))
            self._notes.setPlainText(fields.notes)
            self._alpha.show_value(fields.alpha)
            self._gamma.show_value(fields.gamma)
            for widget in (self._gamma, self._gamma_label):
                widget.setVisible(kind.has_key("gamma"))
            for key, line in self._lines.items():
                line.setText(getattr(fields, key))
                self._rows.setRowVisible(line, key == "title" or kind.has_key(key))
        methods = MethodChooser(
            self.theme, list_presets(kind.table_type.learner_parser), fields.methods
        )
        methods.changed.connect(self.fields_changed)
        self._left.replaceWidget(self._methods, methods)
        delete_widget(self._methods)
        self._methods = methods

    def _select_kind(self, key: str) -> None:
        if key != self._shown_fields.kind_key:
            self._methods_by_kind[self._shown_fields.kind_key] = self._methods.choices
            fields = self.fields.select_kind(key)
            methods = self._methods_by_kind.get(key, fields.methods)
            self._show_fields(replace(fields, methods=methods))
            self._text.setFocus()
            self.fields_changed.emit()

    def _show_choices(self, choices: Sequence[Choice]) -> None:
        for index, (button, choice) in enumerate(zip(self._choice_buttons, choices, strict=False)):
            button.set_content(choice.label)
            set_names(
                button, f"problem.{_CHOICE_NAMES.get(choice.key, f'choice.{index}')}", choice.label
            )
            button.show()

    def _answer_question(self, index: int) -> None:
        """Change the fields to the reading at `index`. Ctrl+Z in the field takes that back."""
        assert self._error is not None and isinstance(self._error.origin, AmbiguityError)
        fields = apply_choice(self.fields, self._error, self._error.origin.choices[index])
        editors: dict[str, QLineEdit | QPlainTextEdit] = {"text": self._text, **self._lines}
        for key, editor in editors.items():
            if (text := getattr(fields, key)) != getattr(self.fields, key):
                editor.selectAll()
                (editor.insert if isinstance(editor, QLineEdit) else editor.insertPlainText)(text)
        self._text.setFocus()

    def _hide_choices(self) -> None:
        """A question's edits fit only the text that raised it."""
        for button in self._choice_buttons:
            button.hide()
            button.setObjectName("")

    def _request_apply(self) -> None:
        for box in self.findChildren(NumberBox):
            box.interpretText()
        self.apply_requested.emit()

    def _show_status(self, text: str, role: str) -> None:
        self._status.setText(text)
        self._status.setAccessibleDescription(text)
        set_role(self._status, role)
        self.preview.set_stale(bool(role))

    def _mark_text(self, offset: int) -> int:
        """Underline the word at `offset` of the text, and return its line's number."""
        text = self._text.toPlainText()
        offset = min(offset, max(0, len(text) - 1))
        word = _WORD.match(text, offset, offset + 40)
        start = count_utf16_units(text[:offset])
        cursor = self._text.textCursor()
        cursor.setPosition(start)
        length = count_utf16_units(word[0] if word else "")
        cursor.movePosition(
            QTextCursor.MoveOperation.NextCharacter, QTextCursor.MoveMode.KeepAnchor, max(1, length)
        )
        colors = self.theme.colors
        style = QTextCharFormat()
        style.setBackground(QColor(colors.get_tint(colors.warning, 0.22)))
        style.setUnderlineColor(QColor(colors.warning))
        style.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
        selection = QTextEdit.ExtraSelection()
        selection.cursor = cursor
        selection.format = style
        self._text.setExtraSelections([selection])
        return text.count("\n", 0, offset) + 1
