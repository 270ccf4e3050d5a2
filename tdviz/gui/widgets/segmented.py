"""A row of buttons of which one is checked."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, override

from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy

from tdviz.gui.theme.theme import Theme
from tdviz.gui.widgets.base import delete_widget, set_names, set_role
from tdviz.gui.widgets.buttons import Button

_INSET = 2


class Option(NamedTuple):
    key: str
    label: str
    description: str = ""
    hue: int | None = None


class _Segment(Button):
    @override
    def nextCheckState(self) -> None:
        """The model determines which segment is checked."""


class SegmentedControl(QFrame):
    selected = Signal(str)

    def __init__(self, theme: Theme, name: str, height: float = 32, size: float = 14) -> None:
        super().__init__()
        self.theme = theme
        self._name = name
        self._height = height
        self._size = size
        self._options: Sequence[Option] = ()
        self._current_key = ""
        self._buttons: dict[str, Button] = {}
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        theme.changed.connect(self._arrange_buttons)

    def set_options(self, options: Sequence[Option], current_key: str) -> None:
        """Show `options`, with that of `current_key` checked."""
        if (options, current_key) == (self._options, self._current_key):
            return
        keys = [option.key for option in options]
        if keys != list(self._buttons):
            for button in self._buttons.values():
                delete_widget(button)
            self._buttons = {key: self._create_button(key) for key in keys}
        self._options = options
        self._current_key = current_key
        for option, button in zip(options, self._buttons.values(), strict=True):
            set_names(button, f"{self._name}.{option.key}", option.description or option.label)
            button.setChecked(option.key == current_key)
        self._arrange_buttons()

    @override
    def sizeHint(self) -> QSize:
        width = sum(self._measure_labels(22)) + 2 * self.theme.to_pixels(_INSET)
        return QSize(int(width) + 1, self.theme.to_pixels(self._height))

    @override
    def minimumSizeHint(self) -> QSize:
        widths = (min(width, self.theme.to_pixels(40)) for width in self._measure_labels(12)[:3])
        return QSize(int(sum(widths)), self.theme.to_pixels(self._height))

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange_buttons()

    def _create_button(self, key: str) -> Button:
        select = partial(self.selected.emit, key)
        button = _Segment(self.theme, "", select, kind="segment", size=self._size)
        button.setCheckable(True)
        button.setParent(self)
        button.show()
        return button

    def _measure_labels(self, padding: float) -> list[float]:
        return [
            self.theme.measure_text(option.label, self._size, True) + self.theme.to_pixels(padding)
            for option in self._options
        ]

    def _arrange_buttons(self) -> None:
        self.updateGeometry()
        if not self._options:
            return
        inset = self.theme.to_pixels(_INSET)
        available_width = self.width() - 2 * inset
        widths = self._measure_labels(10)
        extra_width = (available_width - sum(widths)) / len(widths)
        x = float(inset)
        for index, (option, button) in enumerate(
            zip(self._options, self._buttons.values(), strict=True)
        ):
            width = widths[index] + extra_width
            label = self.theme.elide_text(option.label, width - 4, self._size, True)
            button.set_content(label)
            set_role(button, "" if option.hue is None else f"hue{option.hue}")
            button.setGeometry(round(x), inset, round(width), self.height() - 2 * inset)
            x += width
