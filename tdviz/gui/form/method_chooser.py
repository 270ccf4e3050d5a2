"""A check box for each method, with its 1/n switch and its defining parameter."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from tdviz.core.validators import NumberValidator
from tdviz.gui.theme.theme import Theme
from tdviz.gui.widgets.base import set_names
from tdviz.gui.widgets.buttons import Button
from tdviz.gui.widgets.inputs import NumberBox
from tdviz.gui.widgets.label import Label
from tdviz.gui.widgets.layouts import create_column, create_row
from tdviz.lessons.form.methods import MethodChoice, MethodPreset


class _MethodRow(QWidget):
    changed = Signal()

    def __init__(
        self, theme: Theme, preset: MethodPreset, name: str, choice: MethodChoice | None
    ) -> None:
        super().__init__()
        self._preset = preset
        self.check_box = set_names(QCheckBox(preset.label), name, preset.label)
        self.check_box.setChecked(choice is not None)
        self._average = Button(theme, "1/n", height=26, size=13)
        self._average.setCheckable(True)
        self._average.setChecked(choice is not None and choice.is_averaging)
        set_names(self._average, f"{name}.average", f"Use 1/n in place of α for {preset.label}")
        row = create_row(theme, self.check_box, None, gap=5)
        self._extras: list[QWidget] = []
        self._box: NumberBox | None = None
        featured = preset.learner.featured_parameter
        if featured is not None and isinstance(featured.validator, NumberValidator):
            self._box = NumberBox(theme, featured.validator)
            setting = None if choice is None else choice.setting
            self._box.show_value(preset.learner.get_value(featured) if setting is None else setting)
            self._box.valueChanged.connect(self.changed)
            set_names(self._box, f"{name}.{featured.key}", featured.description)
            self._extras += [Label(theme, featured.label), self._box]
        self._average.setParent(self)
        self._average.hide()
        self._extras += [self._average] * preset.offers_average
        for widget in self._extras:
            row.addWidget(widget)
        self.setLayout(row)
        self.setFixedHeight(theme.to_pixels(31))
        self.check_box.toggled.connect(self._show_extras)
        self.check_box.toggled.connect(self.changed)
        self._average.toggled.connect(self.changed)
        self._show_extras(choice is not None)

    @property
    def choice(self) -> MethodChoice:
        return MethodChoice(
            self._preset.label, self._average.isChecked(), self._box.value() if self._box else None
        )

    def _show_extras(self, is_shown: bool) -> None:
        for widget in self._extras:
            widget.setVisible(is_shown)


class MethodChooser(QWidget):
    changed = Signal()

    def __init__(
        self, theme: Theme, presets: Sequence[MethodPreset], choices: Sequence[MethodChoice]
    ) -> None:
        super().__init__()
        by_label = {choice.label: choice for choice in choices}
        with QSignalBlocker(self):
            self._rows = [
                _MethodRow(theme, preset, f"problem.method.{index}", by_label.get(preset.label))
                for index, preset in enumerate(presets)
            ]
        for row in self._rows:
            row.changed.connect(self.changed)
        half = (len(self._rows) + 1) // 2
        columns = (
            create_column(theme, *rows, None, gap=0)
            for rows in (self._rows[:half], self._rows[half:])
        )
        self.setLayout(create_row(theme, *((column, 1) for column in columns), gap=16))

    @property
    def choices(self) -> tuple[MethodChoice, ...]:
        return tuple(row.choice for row in self._rows if row.check_box.isChecked())
