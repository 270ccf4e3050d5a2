"""The row that sets α. When presenting it is the bar, and also holds the method and the step."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from tdviz.algorithms.parameters import ALPHA, Parameter
from tdviz.gui.models.controller import PanelController
from tdviz.gui.painting.canvas import RIGHT
from tdviz.gui.panels.parameters import ParameterControl, ParameterRow
from tdviz.gui.panels.transport_row import describe_position
from tdviz.gui.widgets.base import delete_widget, retain_space, set_names
from tdviz.gui.widgets.buttons import Button, MenuButton, add_menu_item
from tdviz.gui.widgets.label import Label
from tdviz.gui.widgets.layouts import create_row

_MAX_WIDGET_SIZE = 2**24 - 1


class StepSizeRow(QWidget):
    def __init__(self, controller: PanelController) -> None:
        super().__init__()
        self._controller = controller
        self._model = model = controller.model
        theme = model.theme
        self._learner_menu = MenuButton(
            theme, "", self._populate_learners, icon="dot", kind="flat", height=31, size=14
        )
        self._learner_menu.setProperty("role", "title")
        self._alpha_label = Label(theme, "α", 19, "step_size")
        self._alpha = ParameterControl(controller, ALPHA)
        self._average = Button(theme, "1/n", self._toggle_average, height=31, size=14)
        self._average.setProperty("role", "step_size")
        self._average.setCheckable(True)
        self._share = Button(theme, "same α", controller.share_alpha, height=31, size=14)
        self._featured: ParameterRow | None = None
        self._position = Label(theme, size=15, is_elastic=True, align=RIGHT)
        self.stop_label = Label(theme, size=15, bold=True)
        self.sheet_button = Button(theme, icon="parameters", height=31)
        self.sheet_button.setCheckable(True)
        set_names(self._learner_menu, f"{model.name}.whose", "Whose step size this is")
        set_names(self._average, f"{model.name}.average", "Use 1/n as the step size")
        set_names(self._share, f"{model.name}.same_alpha", "Give every learner this step size")
        set_names(
            self.sheet_button, f"{model.name}.parameters", "Speed, seed and other settings", "P"
        )
        self.stop_label.setObjectName(f"{model.name}.stop")
        alpha_items = (self._alpha_label, (self._alpha.slider, 4), self._alpha.box, self._average)
        right_items = (self._share, (self._position, 3), self.sheet_button, self.stop_label)
        self._row = create_row(theme, self._learner_menu, *alpha_items, *right_items)
        self.setLayout(self._row)
        self._alpha.slider.sliderReleased.connect(self.refresh_view)

    def adopt_toggle(self, toggle: QWidget) -> None:
        """Put the learner `toggle` at the start of this row."""
        if self._row.indexOf(toggle) < 0:
            self._row.insertWidget(0, toggle)

    def step_alpha(self, direction: int) -> None:
        """Move α up or down from the value in its box."""
        self._controller.step_alpha(direction, self._alpha.box.value())

    def refresh_view(self) -> None:
        """Show the selected learner's step size and featured parameter."""
        model = self._model
        is_presenting = model.theme.is_presenting
        is_revealed = self._controller.is_revealed
        learner = model.selected_learner
        has_alpha = ALPHA in learner.parameters
        is_averaging = has_alpha and learner.alpha is None
        self._alpha.refresh_view()
        self._average.setChecked(is_averaging)
        self._position.set_text(describe_position(model) if is_presenting else "")
        if self._alpha.slider.isSliderDown():
            return  # the slider must not move under the pointer
        for widget in (self._alpha_label, self._alpha.slider, self._alpha.box):
            widget.setVisible(has_alpha)
        self._alpha.slider.setMaximumWidth(
            model.theme.to_pixels(200) if is_presenting else _MAX_WIDGET_SIZE
        )
        retain_space(self._average, learner.supports_sample_average and not is_presenting)
        is_offered = is_revealed and not is_presenting
        self._average.setVisible(learner.supports_sample_average and (is_averaging or is_offered))
        shown = [model.target_learners[index] for index in model.shown_indices]
        other_learners = [
            each for each in shown if type(each) is not type(learner) and ALPHA in each.parameters
        ]
        can_share = has_alpha and any(each.alpha != learner.alpha for each in other_learners)
        self._share.setVisible(can_share and (is_revealed or not is_presenting))
        self._position.setVisible(is_presenting or not has_alpha)
        self.stop_label.setVisible(is_presenting)
        retain_space(self.sheet_button)
        self.sheet_button.setVisible(
            is_revealed or not is_presenting or self.sheet_button.isChecked()
        )
        self._refresh_learner_menu()
        self._refresh_featured(learner.featured_parameter)

    def _refresh_learner_menu(self) -> None:
        model = self._model
        name = model.theme.elide_text(
            model.learner_names[model.selected_index], 0.2 * self.width(), 14
        )
        color = model.colors.get_learner_color(model.selected_index)
        self._learner_menu.set_content(" " if model.theme.is_presenting else name, "dot", color)
        has_alpha = any(ALPHA in learner.parameters for learner in model.target_learners)
        self._learner_menu.setVisible(has_alpha and len(model.shown_indices) > 1)

    def _refresh_featured(self, parameter: Parameter | None) -> None:
        if self._featured is not None and self._featured.parameter != parameter:
            self._row.removeWidget(self._featured)
            delete_widget(self._featured)
            self._featured = None
        if self._featured is None and parameter is not None:
            self._featured = ParameterRow(self._controller, parameter)
            self._row.insertWidget(self._row.indexOf(self._share), self._featured, 3)
            self._featured.show()
        if self._featured is not None:
            self._featured.refresh_view()

    def _populate_learners(self, menu: QMenu) -> None:
        view = self._model.view
        for index, name in enumerate(self._model.learner_names):
            select = partial(self._controller.select_learner, index, view.shows_all_learners)
            add_menu_item(menu, name, select, index == view.learner_index)

    def _toggle_average(self) -> None:
        is_averaging = self._model.selected_learner.alpha is None
        self._controller.set_parameter(ALPHA, self._alpha.box.value() if is_averaging else None)
