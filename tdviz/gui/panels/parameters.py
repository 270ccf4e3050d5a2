"""A control for any parameter."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from tdviz.algorithms.parameters import ALPHA, Parameter, ParameterValue
from tdviz.core.validators import ChoiceValidator, NumberValidator
from tdviz.gui.models.controller import PanelController
from tdviz.gui.widgets.base import set_names, set_role
from tdviz.gui.widgets.inputs import NumberBox
from tdviz.gui.widgets.label import Label
from tdviz.gui.widgets.layouts import create_row
from tdviz.gui.widgets.segmented import Option, SegmentedControl
from tdviz.gui.widgets.slider import ValueSlider

_UNIT_STOPS = tuple(each / 100 for each in range(101))
_UNBOUNDED_STOPS = tuple(each / 10 for each in range(-50, 51))
_INTEGER_STOPS = (1, 2, 3, 4, 5, 6, 8, 10, 16, 20, 32, 50, 64, 100, 128, 200, 256, 512, 1000)


class ParameterControl(QObject):
    """A slider and a number box that set one numeric parameter."""

    def __init__(self, controller: PanelController, parameter: Parameter, key: str = "") -> None:
        """`key` replaces the parameter's own in the controls' names."""
        limits = parameter.validator
        assert isinstance(limits, NumberValidator)
        model = controller.model
        self.box = NumberBox(model.theme, limits)
        super().__init__(self.box)
        self._controller = controller
        self._parameter = parameter
        self._is_dragging = False
        stops = _UNIT_STOPS if limits.maximum == 1 else _UNBOUNDED_STOPS
        stops = _INTEGER_STOPS if limits.is_integer else stops
        self._stops = [stop for stop in stops if limits.minimum <= stop <= limits.maximum]
        name = f"{model.name}.{key or parameter.key}"
        description = f"{parameter.label}: {parameter.description}"
        self.slider = set_names(ValueSlider(model.theme, "muted"), name, description)
        self.slider.setMaximum(len(self._stops) - 1)
        self.slider.valueChanged.connect(self._handle_slider)
        self.slider.sliderPressed.connect(controller.begin_drag)
        self.slider.sliderReleased.connect(self._end_drag)
        set_names(self.box, f"{name}_value", description).show_value(0.1)
        self.box.valueChanged.connect(self._set_value)
        self.box.ambiguous_text_entered.connect(self._resolve_text)

    def refresh_view(self) -> None:
        """Show the selected learner's value of the parameter."""
        learner = self._controller.model.selected_learner
        applies = self._parameter in learner.parameters
        value = learner.get_value(self._parameter) if applies else None
        role = "step_size" if self._parameter == ALPHA else "muted"
        if not isinstance(value, int | float):  # 1/n, or an initial value for each state
            value = self.box.value()
            role = "idle"
        self.box.show_value(value, role)
        self.slider.value_text = (
            "1/n" if role == "idle" and self._parameter == ALPHA else f"{value:g}"
        )
        set_role(self.slider, role)
        if self._stops[self.slider.value()] != value:
            distances = [abs(stop - value) for stop in self._stops]
            self.slider.show_value(distances.index(min(distances)))
        self.slider.setEnabled(applies)
        self.box.setEnabled(applies)

    def _handle_slider(self, index: int) -> None:
        value = self._parameter.validator(self._stops[index])
        self._controller.set_parameter(self._parameter, value, self._is_dragging)
        self._is_dragging = self.slider.isSliderDown()

    def _end_drag(self) -> None:
        self._is_dragging = False
        self._controller.end_drag()

    def _set_value(self, value: float | str) -> None:
        self._controller.set_parameter(self._parameter, self._parameter.validator(value))

    def _resolve_text(self, text: str) -> None:
        self._controller.resolve_number(text, self._set_value)


class ParameterRow(QWidget):
    """A parameter's label, with the control that suits its validator."""

    def __init__(self, controller: PanelController, parameter: Parameter) -> None:
        super().__init__()
        self.parameter = parameter
        self._model = model = controller.model
        label = Label(model.theme, parameter.label, 14, "foreground")
        self._control: ParameterControl | SegmentedControl
        if isinstance(parameter.validator, NumberValidator):
            self._control = control = ParameterControl(controller, parameter)
            self.setLayout(create_row(model.theme, label, (control.slider, 1), control.box))
            return
        self._values: dict[str, ParameterValue] = {"off": False, "on": True}
        if isinstance(parameter.validator, ChoiceValidator):
            self._values = {option: option for option in parameter.validator.options}
        self._control = toggle = SegmentedControl(
            model.theme, f"{model.name}.{parameter.key}", 28, 13
        )
        toggle.selected.connect(lambda key: controller.set_parameter(parameter, self._values[key]))
        self.setLayout(create_row(model.theme, label, None, toggle))

    def refresh_view(self) -> None:
        """Show the selected learner's value of the parameter."""
        if isinstance(self._control, ParameterControl):
            self._control.refresh_view()
            return
        parameter = self.parameter
        value = self._model.selected_learner.get_value(parameter)
        options = [
            Option(key, key, f"{parameter.label} {key}. {parameter.description}")
            for key in self._values
        ]
        current_key = next(key for key, each in self._values.items() if each == value)
        self._control.set_options(options, current_key)
