"""The editor's fields, which replace the card: one state, transition or arm at a time."""

from collections.abc import Callable
from functools import partial
from typing import Any, override

from PySide6.QtWidgets import QMenu, QWidget

from tdviz.environments.mdp import TabularMDP
from tdviz.gui.models.controller import PanelController
from tdviz.gui.painting.canvas import Canvas
from tdviz.gui.widgets.base import PanelCanvas, delete_widget, set_names
from tdviz.gui.widgets.buttons import Button, MenuButton, add_menu_item
from tdviz.gui.widgets.inputs import ComboBox, LineEdit
from tdviz.gui.widgets.label import Label
from tdviz.gui.widgets.layouts import LayoutItem, create_column, create_row
from tdviz.lessons.edits.arms import (
    add_arm,
    get_names_by_entry,
    remove_arm,
    rename_arm,
    set_drift,
    set_rewards,
)
from tdviz.lessons.edits.base import Edit, set_key
from tdviz.lessons.edits.chain import (
    add_outcome,
    add_state,
    add_transition,
    clear_positions,
    list_states,
    remove_state,
    remove_transition,
    rename_action,
    rename_state,
    set_start_state,
)
from tdviz.lessons.keys import RawTable
from tdviz.lessons.schema.bandit import DRIFT_KEYS

_HINTS = {  # by whether the problem has transitions
    True: "Drag a state to move it, or onto another to join them.",
    False: "An empty field takes its default.",
}
_CONTROL_HEIGHT = 30
_FONT_SIZE = 13


class Inspector(PanelCanvas):
    def __init__(self, controller: PanelController) -> None:
        super().__init__(controller)
        model = self.model
        theme = self.theme
        self._subjects: list[str | int] = []
        self._form_key: object = None
        self._form = QWidget()
        self._boxes: dict[tuple[str, ...], LineEdit] = {}
        self._subject_box = set_names(
            ComboBox(theme, _CONTROL_HEIGHT, 14), f"{model.name}.edit.subject", "What to edit"
        )
        self._subject_box.activated.connect(
            lambda index: model.editor.select_item(self._subjects[index])
        )
        self._hint = Label(theme, size=12, is_elastic=True)
        done = Button(
            theme,
            "Done",
            partial(controller.set_editing, False),
            kind="primary",
            height=_CONTROL_HEIGHT,
            size=_FONT_SIZE,
        )
        form = Button(
            theme, "More…", controller.form_requested.emit, height=_CONTROL_HEIGHT, size=_FONT_SIZE
        )
        top = create_row(
            theme,
            self._subject_box,
            (self._hint, 1),
            set_names(form, f"{model.name}.edit.form", "Episodes, methods, title and notes"),
            set_names(done, f"{model.name}.edit.done", "Stop editing"),
        )
        self._column = create_column(theme, top, (self._form, 1), margins=(14, 10))
        self.setLayout(self._column)

    @override
    def refresh_view(self) -> None:
        model = self.model
        table = self.model.editor.table
        transitions = table.get("transitions", ())
        arms = table.get("arms", ())
        labels: dict[str | int, str] = {state: f"State {state}" for state in list_states(table)}
        labels |= {
            index: (
                f"{each['from']}{f', {each["action"]}' if 'action' in each else ''} → {each['to']}"
            )
            for index, each in enumerate(transitions)
        }
        for index, names in enumerate(get_names_by_entry(table)):
            labels[index] = f"Arm {names[0]}" + (f" to {names[-1]}" if len(names) > 1 else "")
        self._subjects = list(labels)
        self._subject_box.setVisible(bool(labels))
        self._hint.set_text(
            "Click a state or an action, or drag it."
            if self._has_actions
            else _HINTS[bool(transitions)]
        )
        selection = model.editor.selection
        if selection not in labels:
            selection = next(iter(labels), None)
        entry: RawTable = (
            (transitions or arms)[selection] if isinstance(selection, int) else {"name": selection}
        )
        drift = str(entry.get("drift", {}).get("kind", "none")).casefold()
        rewards = str(entry.get("rewards", "normal")).casefold()
        if (form_key := (selection, drift, rewards)) != self._form_key:
            self._form_key = form_key
            self._build_form(selection, drift, rewards)
        if selection is not None:
            self._subject_box.set_items(list(labels.values()), self._subjects.index(selection))
        for path, box in self._boxes.items():
            owner = entry if len(path) == 1 else entry[path[0]]
            if not (box.hasFocus() and box.isModified()):
                box.setText(str(owner.get(path[-1], "")))

    def _build_form(self, selection: str | int | None, drift: str, rewards: str) -> None:
        self._boxes = {}
        rows: list[list[LayoutItem]] = []
        if isinstance(selection, str):
            rows = self._create_state_rows(selection)
        elif selection is not None:
            rows = (
                self._create_transition_rows(selection)
                if "transitions" in self.model.editor.table
                else self._create_arm_rows(selection, drift, rewards)
            )
        form = QWidget()
        form.setLayout(
            create_column(
                self.theme, *(create_row(self.theme, *items, None, gap=6) for items in rows), None
            )
        )
        self._column.replaceWidget(self._form, form)
        focused = self._form.focusWidget()
        replacement = (
            form.findChild(QWidget, focused.objectName())
            if focused and focused.hasFocus()
            else None
        )
        delete_widget(self._form)
        self._form = form
        form.show()
        if replacement is not None:
            replacement.setFocus()

    def _create_state_rows(self, state: str) -> list[list[LayoutItem]]:
        def create_rename(text: str) -> Edit:
            self.model.editor.follow_rename(text.strip())
            return partial(rename_state, state, text)

        label = "Add an action to" if self._has_actions else "Join to"
        join = self._create_state_menu("join", label, label, partial(add_transition, state))
        return [
            [
                *self._create_field(("name",), create_rename),
                self._create_button("start", "Start here", partial(set_start_state, state)),
                self._create_button("tidy", "Tidy the layout", clear_positions),
            ],
            [
                self._create_button("add", "Add a state after it", partial(add_state, state)),
                join,
                self._create_button("remove", "Remove", partial(remove_state, state)),
            ],
        ]

    def _create_state_menu(
        self, key: str, label: str, accessible_name: str, edit: Callable[[str, RawTable], None]
    ) -> MenuButton:
        """Return a menu of all states. Selecting one applies `edit`, with that state first."""

        def populate_menu(menu: QMenu) -> None:
            for state in list_states(self.model.editor.table):
                command = partial(self.controller.restructure_problem, partial(edit, state))
                add_menu_item(menu, state, command)

        button = MenuButton(
            self.theme, label, populate_menu, height=_CONTROL_HEIGHT, size=_FONT_SIZE
        )
        return set_names(button, f"{self.model.name}.edit.{key}", accessible_name)

    def _create_transition_rows(self, index: int) -> list[list[LayoutItem]]:
        fields = [
            item
            for key in ("reward", "noise", "probability")
            for item in self._create_key_field("transitions", index, key)
        ]
        second: list[LayoutItem] = [
            self._create_button("remove", "Remove", partial(remove_transition, index))
        ]
        if self._has_actions:
            button = self._create_state_menu(
                "outcome", "It may also lead to", "Add an outcome", partial(add_outcome, index)
            )
            name_field = self._create_field(
                ("action",), lambda text: partial(rename_action, index, text)
            )
            second[:0] = [*name_field, button]
        return [fields, second]

    @property
    def _has_actions(self) -> bool:
        return isinstance(self.model.environment, TabularMDP)

    def _create_arm_rows(self, index: int, drift: str, rewards: str) -> list[list[LayoutItem]]:
        first = [*self._create_field(("name",), lambda text: partial(rename_arm, index, text))]
        for key in ("mean", "noise")[: 1 + (rewards == "normal")]:
            first += self._create_key_field("arms", index, key)
        first.append(
            self._create_choice(
                "rewards", ("normal", "bernoulli"), rewards, partial(set_rewards, index)
            )
        )
        second: list[LayoutItem] = [
            Label(self.theme, "drift", _FONT_SIZE),
            self._create_choice("drift", ("none", *DRIFT_KEYS), drift, partial(set_drift, index)),
        ]
        for key in DRIFT_KEYS.get(drift, ()):
            second += self._create_key_field("arms", index, "drift", key)
        second.append(self._create_button("add", "Add", add_arm))
        return [
            first,
            [*second, self._create_button("remove", "Remove", partial(remove_arm, index))],
        ]

    def _request_edit(self, edit: Edit) -> None:
        self.controller.edit_requested.emit(edit)

    def _create_button(self, key: str, label: str, edit: Edit) -> Button:
        button = Button(
            self.theme,
            label,
            partial(
                self._request_edit if key == "tidy" else self.controller.restructure_problem, edit
            ),
            height=_CONTROL_HEIGHT,
            size=_FONT_SIZE,
        )
        return set_names(button, f"{self.model.name}.edit.{key}", label)

    def _create_choice(
        self, key: str, options: tuple[str, ...], current: str, edit: Callable[[str, Any], None]
    ) -> ComboBox:
        combo_box = set_names(
            ComboBox(self.theme, _CONTROL_HEIGHT, _FONT_SIZE),
            f"{self.model.name}.edit.{key}",
            key.capitalize(),
        )
        combo_box.set_items(options, options.index(current))
        combo_box.textActivated.connect(lambda option: self._request_edit(partial(edit, option)))
        return combo_box

    def _create_key_field(self, rows: str, index: int, *path: str) -> list[LayoutItem]:
        return self._create_field(path, lambda text: partial(set_key, rows, index, path, text))

    def _create_field(self, path: tuple[str, ...], edit: Callable[[str], Edit]) -> list[LayoutItem]:
        box = self._boxes[path] = set_names(
            LineEdit(self.theme, 76), f"{self.model.name}.edit.{path[-1]}", path[-1]
        )

        def commit_text() -> None:
            if box.isModified():
                box.setModified(False)
                box.clearFocus()
                if path in (("name",), ("action",)):
                    self._request_edit(edit(box.text()))
                else:
                    self.controller.resolve_number(
                        box.text(), lambda text: self._request_edit(edit(text))
                    )

        box.editingFinished.connect(commit_text)
        return [Label(self.theme, path[-1], _FONT_SIZE), box]

    @override
    def draw_content(self, canvas: Canvas) -> None:
        canvas.draw_box(self.area, 10, canvas.colors.card, canvas.colors.step_size, 1.2)
