"""The window's dialogs. None of them blocks: each hands its answer to a function."""

import html
import traceback
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QLabel,
    QLineEdit,
    QMessageBox,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from tdviz.gui.widgets.base import set_names

type FormField = (
    str | tuple[str, ...] | tuple[int, int, int]
)  # text; choices; or a value with its limits


def _open_dialog(dialog: QDialog, name: str, title: str) -> None:
    dialog.setObjectName(f"dialog.{name}")
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()


def choose_file(
    parent: QWidget,
    title: str,
    formats: dict[str, str],
    accept: Callable[[Path], Any],
    suggested: Path | None = None,
) -> None:
    """Ask for a file to save if one is `suggested`, or else to open. `formats` is by suffix."""
    dialog = QFileDialog(parent)
    filters = {f"{name} (*.{suffix})": suffix for suffix, name in formats.items()}
    dialog.setNameFilters([*filters, *([] if suggested else ["All files (*)"])])
    dialog.setFileMode(
        QFileDialog.FileMode.AnyFile if suggested else QFileDialog.FileMode.ExistingFile
    )
    if suggested:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(next(iter(formats)))
        dialog.filterSelected.connect(
            lambda name_filter: dialog.setDefaultSuffix(filters[name_filter])
        )
        dialog.selectFile(str(suggested))

    def accept_name(name: str) -> None:
        """Qt adds no default suffix to a name that has a dot, such as "Lecture 6.2"."""
        path = Path(name)
        if suggested is None or path.suffix.lower().removeprefix(".") in formats:
            accept(path)
        elif (path := path.with_name(f"{path.name}.{dialog.defaultSuffix()}")).exists():
            _confirm_overwrite(parent, path, accept)
        else:
            accept(path)

    dialog.fileSelected.connect(accept_name)
    _open_dialog(dialog, "file", title)


def show_form(
    parent: QWidget, title: str, fields: dict[str, FormField], accept: Callable[..., Any]
) -> None:
    """Ask for `fields`, and pass their values to `accept`."""
    dialog = QDialog(parent)
    form = QFormLayout(dialog)
    readers = list[Callable[[], Any]]()
    for label, field in fields.items():
        widget: QWidget
        if isinstance(field, str):
            widget = QLineEdit(field)
            widget.setMinimumWidth(380)
            widget.selectAll()  # so that typing replaces the default
            readers.append(widget.text)
        elif isinstance(field[0], int):
            value, low, high = map(int, field)
            widget = QSpinBox(minimum=low, maximum=high, value=value)
            widget.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
            readers.append(widget.value)
        else:
            widget = QComboBox()
            widget.addItems(list(map(str, field)))
            readers.append(widget.currentText)
        form.addRow(label, set_names(widget, f"dialog.{label.lower()}", label))
    buttons = QDialogButtonBox(
        QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
    )
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    form.addRow(buttons)
    dialog.accepted.connect(lambda: accept(*(read() for read in readers)))
    _open_dialog(dialog, "form", title)


def _create_message_box(
    parent: QWidget, text: str, buttons: QMessageBox.StandardButton
) -> QMessageBox:
    box = QMessageBox(parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    box.setStandardButtons(buttons)
    return box


def _confirm_overwrite(parent: QWidget, path: Path, accept: Callable[[Path], Any]) -> None:
    buttons = QMessageBox.StandardButton
    box = _create_message_box(parent, f"{path.name} exists. Replace it?", buttons.Yes | buttons.No)
    box.button(buttons.Yes).clicked.connect(lambda: accept(path))
    _open_dialog(box, "overwrite", "Replace the file")


def ask_to_save(
    parent: QWidget, title: str, save: Callable[[], Any], discard: Callable[[], Any]
) -> None:
    """Ask whether to `save` or `discard` the changes to the lesson `title`."""
    buttons = QMessageBox.StandardButton
    box = _create_message_box(
        parent, f"Save your changes to “{title}”?", buttons.Save | buttons.Discard | buttons.Cancel
    )
    answers: dict[int, Callable[[], Any]] = {buttons.Save: save, buttons.Discard: discard}
    box.finished.connect(lambda: answers.get(box.standardButton(box.clickedButton()), bool)())
    _open_dialog(box, "unsaved", "Unsaved changes")


def ask_question(
    parent: QWidget, name: str, text: str, choices: Mapping[str, Callable[[], Any]]
) -> None:
    """Ask `text`, with Cancel and a button for each of `choices`, an action by its label."""
    box = _create_message_box(parent, text, QMessageBox.StandardButton.Cancel)
    actions: dict[object, Callable[[], Any]] = {}
    for label, action in choices.items():
        button = box.addButton(label, QMessageBox.ButtonRole.ActionRole)
        button.setObjectName(f"dialog.{name}.{label.lower()}")
        actions[button] = action
    box.setDefaultButton(QMessageBox.StandardButton.Cancel)
    box.finished.connect(lambda: actions.get(box.clickedButton(), bool)())
    _open_dialog(box, name, "tdviz")


def show_key_list(parent: QWidget, keys: Iterable[tuple[str, str]]) -> None:
    """Show `keys`, each a shortcut with its description."""
    cells = [
        f"<td><b>{html.escape(key)}</b></td><td>{html.escape(description)}</td>"
        for key, description in keys
    ]
    half = (len(cells) + 1) // 2
    rows = (f"<tr>{''.join(cells[index::half])}</tr>" for index in range(half))
    dialog = QDialog(parent)
    QVBoxLayout(dialog).addWidget(QLabel(f"<table cellpadding='4'>{''.join(rows)}</table>"))
    _open_dialog(dialog, "keys", "Keys")


def show_exception(parent: QWidget, error: BaseException) -> None:
    """Show an unexpected `error`, unless one is already shown."""
    if parent.findChild(QMessageBox, "dialog.error") is None:
        summary = f"{type(error).__name__}: {str(error)[:200]}"
        text = f"Something went wrong, but your run is kept.\n{summary}"
        box = _create_message_box(parent, text, QMessageBox.StandardButton.Ok)
        box.setDetailedText("".join(traceback.format_exception(error)))
        _open_dialog(box, "error", "tdviz")
