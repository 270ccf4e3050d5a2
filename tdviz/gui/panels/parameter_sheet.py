"""The popup that holds a panel's other settings, and adds and removes learners."""

from functools import partial

from PySide6.QtWidgets import QMenu

from tdviz.algorithms.parameters import ALPHA
from tdviz.gui.models.controller import PanelController
from tdviz.gui.panels.parameters import ParameterRow
from tdviz.gui.widgets.base import FloatingBox, delete_widget, set_names
from tdviz.gui.widgets.buttons import Button, MenuButton, add_menu_item
from tdviz.gui.widgets.inputs import ComboBox
from tdviz.gui.widgets.label import Label
from tdviz.gui.widgets.layouts import create_column, create_row
from tdviz.gui.widgets.segmented import Option, SegmentedControl
from tdviz.lessons.form.methods import list_presets
from tdviz.lessons.schema.fields import MAX_LEARNER_COUNT

_SCOPES = (
    Option("now", "from now", "A change applies to the coming updates"),
    Option("run", "whole run", "A change replays the run so far, on the same draws"),
)


class ParameterSheet(FloatingBox):
    """It floats inside the window, so that the keys keep working."""

    def __init__(self, controller: PanelController) -> None:
        self._model = model = controller.model
        theme = model.theme
        super().__init__(theme)
        self._controller = controller
        self._rows: list[ParameterRow] = []
        self._title = Label(theme, size=14, color="foreground", bold=True, is_elastic=True)
        self._scope = SegmentedControl(theme, f"{model.name}.scope", 30, 13)
        self._scope.selected.connect(lambda key: controller.set_scope(key == "run"))
        self._speed = ComboBox(theme, 30, 14)
        self._speed.currentTextChanged.connect(self._set_speed)
        self._seed = Button(
            theme, "seed", controller.draw_new_seed, icon="dice", height=30, size=13
        )
        self._add = MenuButton(theme, "Add a learner", self._populate_menu, height=30, size=13)
        self._remove = Button(
            theme, "Remove this one", controller.remove_learner, height=30, size=13
        )
        self.setObjectName(f"{model.name}.sheet")
        set_names(self._speed, f"{model.name}.speed", "Speed")
        set_names(self._seed, f"{model.name}.seed", "Start again with a new seed", "N")
        set_names(self._add, f"{model.name}.add_learner", "Add a learner")
        set_names(self._remove, f"{model.name}.remove_learner", "Remove this learner")
        self._list = create_column(theme)
        rows = (
            create_row(theme, self._add, self._remove, None),
            create_row(theme, Label(theme, "Changes apply", 14, "foreground"), None, self._scope),
            create_row(
                theme, Label(theme, "Speed", 14, "foreground"), self._speed, None, self._seed
            ),
        )
        self.setLayout(
            create_column(theme, self._title, self._list, *rows, gap=9, margins=(14, 12))
        )

    def refresh_view(self) -> None:
        """Show the selected learner's settings. Their rows are created when first shown."""
        model = self._model
        speeds = model.playback.speeds
        self._speed.set_items(
            list(speeds), sum(rate < model.playback.rate for rate in speeds.values())
        )
        self._scope.set_options(_SCOPES, "run" if self._controller.changes_whole_run else "now")
        self._seed.set_content(f"seed {model.timeline.config.seed}", "dice")
        learner = model.selected_learner
        parameters = [
            each for each in learner.parameters if each not in (ALPHA, learner.featured_parameter)
        ]
        if self.isHidden():
            return
        if parameters != [row.parameter for row in self._rows]:
            for row in self._rows:
                self._list.removeWidget(row)
                delete_widget(row)
            self._rows = [ParameterRow(self._controller, parameter) for parameter in parameters]
            for row in self._rows:
                self._list.addWidget(row)
                row.show()
        for row in self._rows:
            row.refresh_view()
        self._title.set_text(model.learner_names[model.selected_index])
        self._add.setVisible(len(model.learner_names) < MAX_LEARNER_COUNT)
        self._remove.setVisible(len(model.learner_names) > 1)

    def _set_speed(self, label: str) -> None:
        self._controller.set_rate(self._model.playback.speeds[label])

    def _populate_menu(self, menu: QMenu) -> None:
        for preset in list_presets(self._model.table.learner_parser):
            if self._model.environment.has_model or not preset.learner.is_planner:
                add_menu_item(menu, preset.label, partial(self._controller.add_learner, preset.row))
