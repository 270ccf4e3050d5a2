"""A panel's top row: its name, its discount, and the choice of what it shows."""

from functools import partial
from typing import override

from PySide6.QtWidgets import QMenu, QWidget

from tdviz.algorithms.parameters import ALPHA, EPSILON, GAMMA
from tdviz.environments.bandit import Bandit
from tdviz.environments.gridworld import GridWorld
from tdviz.gui.diagrams.control.grid.numbers import select_numbers
from tdviz.gui.models.controller import PanelController
from tdviz.gui.painting.canvas import LEFT, RIGHT, Canvas
from tdviz.gui.panels.arrangement import MAIN_SLOT, assign_pages
from tdviz.gui.panels.page_slot import populate_page_menu
from tdviz.gui.panels.parameters import ParameterControl
from tdviz.gui.panels.specs import DIAGRAM, PANEL_SPECS
from tdviz.gui.panels.transport_row import describe_position
from tdviz.gui.widgets.base import PanelCanvas, set_names
from tdviz.gui.widgets.buttons import Button, MenuButton, add_menu_item
from tdviz.gui.widgets.label import Label
from tdviz.gui.widgets.layouts import create_row
from tdviz.gui.widgets.segmented import Option, SegmentedControl
from tdviz.lessons.schema.view import Numbers
from tdviz.teaching.descriptions import create_caption

_MAX_NAME_COUNT = 3  # an export lists the shown learners up to this many
_NUMBER_OPTIONS = (
    Option(Numbers.STATE, "V", "Print each cell's value, V"),
    Option(Numbers.ACTION, "Q", "Print each action's value, Q"),
    Option(Numbers.NONE, "None", "Print no values in the cells"),
)


class Header(QWidget):
    def __init__(self, controller: PanelController) -> None:
        super().__init__()
        self._controller = controller
        self._model = model = controller.model
        self.can_be_alone = False
        theme = model.theme
        populate = partial(populate_page_menu, model, MAIN_SLOT)
        self._title = MenuButton(theme, "", populate, kind="title", height=32, size=20)
        self._caption = Label(theme, is_elastic=True, keeps_first_part=True)
        self._gamma_label = Label(theme, "γ =")
        self._gamma = ParameterControl(controller, GAMMA, "discount")
        self._gamma.slider.setParent(self)
        self._gamma.slider.hide()
        self._arm_menu = MenuButton(theme, "", self._populate_arms, height=32, size=14)
        self._numbers_label = Label(theme, "Numbers")
        self._numbers = SegmentedControl(theme, f"{model.name}.numbers")
        self._numbers.selected.connect(self._select_numbers)
        set_names(self._numbers, f"{model.name}.numbers", "The numbers in the grid's cells")
        self._alone = Button(theme, "", controller.toggle_alone, kind="flat", height=28)
        set_names(self._title, f"{model.name}.main", "Choose the main view")
        set_names(self._arm_menu, f"{model.name}.arms", "The arm on show")
        set_names(self._alone, f"{model.name}.alone", "Let this panel take the whole window", "F")
        items = (
            self._gamma_label,
            self._gamma.box,
            (self._caption, 1),
            self._alone,
            self._arm_menu,
            self._numbers_label,
            self._numbers,
        )
        self._row = create_row(theme, self._title, *items)
        self.setLayout(self._row)

    def adopt_toggle(self, toggle: QWidget) -> None:
        """Put the learner `toggle` at the end of this row."""
        if self._row.indexOf(toggle) < 0:
            self._row.addWidget(toggle)

    def refresh_view(self) -> None:
        """Show the main view's title, γ and the caption."""
        model = self._model
        spec = PANEL_SPECS[model.name]
        main = assign_pages(model).get(MAIN_SLOT, DIAGRAM)
        title = spec.title if main == DIAGRAM else spec.pages[main].title
        self._title.set_content("View" if model.theme.is_presenting else title)
        caption = create_caption(model.table.caption, model.simulation, (EPSILON,))
        self._caption.set_text("" if model.theme.is_presenting else caption)
        has_gamma = GAMMA in model.selected_learner.parameters
        self._gamma_label.setVisible(has_gamma)
        self._gamma.box.setVisible(has_gamma)
        self._gamma.refresh_view()
        self._alone.set_content("", "shrink" if model.view.fills_window else "expand")
        is_offered = self._controller.is_revealed and not model.theme.is_presenting
        self._alone.setVisible(self.can_be_alone and is_offered)
        names = model.environment.names if isinstance(model.environment, Bandit) else ()
        self._arm_menu.setVisible(len(names) > 1)
        arm = model.view.arm
        self._arm_menu.set_content("All arms" if arm is None else f"Arm {names[arm][:16]}")
        self._refresh_numbers()

    def _refresh_numbers(self) -> None:
        model = self._model
        grid = model.environment
        is_offered = isinstance(grid, GridWorld) and DIAGRAM in assign_pages(model).values()
        self._numbers.setVisible(is_offered)
        self._numbers_label.setVisible(is_offered and not model.theme.is_presenting)
        if isinstance(grid, GridWorld):
            self._numbers.set_options(_NUMBER_OPTIONS, select_numbers(model, grid))

    def _select_numbers(self, key: str) -> None:
        self._model.view_state.select_numbers(Numbers(key))

    def _populate_arms(self, menu: QMenu) -> None:
        model = self._model
        for arm, name in [(None, "All arms"), *enumerate(model.environment.names)]:
            select = partial(model.view_state.select_arm, arm)
            add_menu_item(menu, name, select, arm == model.view.arm)


class StaticHeader(PanelCanvas):
    """The header or bar of an export: the shown learners and the step, in place of the controls."""

    @override
    def draw_content(self, canvas: Canvas) -> None:
        model = self.model
        colors = canvas.colors
        gap = self.theme.to_pixels(14)
        y = 0.5j * self.height()
        left = 0.0
        parts = [describe_position(model)]
        if not self.theme.is_presenting:
            title = PANEL_SPECS[model.name].title
            left = gap + canvas.draw_text(y, title, 20, colors.foreground, LEFT, True)
            parts.insert(0, create_caption(model.table.caption, model.simulation))
        if model.view.arm is not None:
            parts.append(f"arm {model.environment.names[model.view.arm]}")
        indices = model.shown_indices if len(model.shown_indices) <= _MAX_NAME_COUNT else []
        for index in indices:
            width = 0.55 * self.width() / len(indices)
            name = model.learner_names[index]
            left += gap + canvas.draw_text(
                left + y, name, 15, colors.get_learner_color(index), LEFT, True, width
            )
        learner = model.selected_learner
        if self.theme.is_presenting and len(indices) == 1 and ALPHA in learner.parameters:
            text = ALPHA.describe_value(learner.alpha)
            left += gap + canvas.draw_text(left + y, text, 17, colors.step_size, LEFT, True)
        text = " · ".join(parts)
        size = self.theme.fit_font_size(text, self.width() - left, 14, 10)
        canvas.draw_text(
            self.width() + y, text, size, colors.muted, RIGHT, False, self.width() - left
        )
