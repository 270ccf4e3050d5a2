"""The pages that show many runs: averaged curves, the sweep, and bias against variance."""

from dataclasses import replace
from typing import Any, cast, override

import numpy as np
from PySide6.QtWidgets import QWidget

from tdviz.algorithms.families import LinearAlgorithm
from tdviz.algorithms.naming import get_learner_names
from tdviz.algorithms.parameters import ALPHA
from tdviz.core.arrays import FloatArray
from tdviz.core.errors import LessonError
from tdviz.core.formatting import format_count
from tdviz.gui.figures.experiments import (
    plot_averages,
    plot_error_decomposition,
    plot_sweep,
    plot_targets,
)
from tdviz.gui.models.controller import PanelController
from tdviz.gui.models.experiment import ExperimentOutcome, Request
from tdviz.gui.plotting.annotations import PointHit
from tdviz.gui.plotting.figure import Figure, Series
from tdviz.gui.plotting.run_chart import HIDDEN_FIGURE, PanelChart
from tdviz.gui.widgets.base import retain_space, set_names
from tdviz.gui.widgets.buttons import Button
from tdviz.gui.widgets.inputs import ComboBox
from tdviz.gui.widgets.label import Label
from tdviz.gui.widgets.layouts import create_column, create_row
from tdviz.gui.widgets.segmented import Option, SegmentedControl
from tdviz.lessons.experiments import create_request
from tdviz.simulation.experiment import ExperimentResult
from tdviz.simulation.families import get_family
from tdviz.simulation.history import extract_curve
from tdviz.simulation.prediction.simulation import PredictionSimulation
from tdviz.simulation.prediction.target_distribution import TargetRequest
from tdviz.simulation.request import ExperimentRequest, get_sweep_identity

_BAR_HEIGHT = 24
_FONT_SIZE = 12
_DEFAULT_ALPHAS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1.0)
_LINEAR_ALPHAS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05)  # Baird's feature vectors are long


class ExperimentPage(QWidget):
    """Requests its result whenever its inputs change, and plots each reply."""

    key = ""

    def __init__(self, controller: PanelController) -> None:
        super().__init__()
        self.controller = controller
        self.model = model = controller.model
        self.chart = PanelChart(self.key, controller)
        self._status = Label(model.theme, size=_FONT_SIZE, is_elastic=True)
        self._status.setObjectName(f"{model.name}.{self.key}.status")
        self._toggle = SegmentedControl(
            model.theme, f"{model.name}.{self.key}.view", _BAR_HEIGHT, _FONT_SIZE
        )
        self._toggle.selected.connect(model.view_state.select_chart_view)
        self.bar = create_row(model.theme, self._toggle, gap=5)
        self._controls = QWidget()
        self._controls.setLayout(self.bar)
        retain_space(self._controls)
        top_row = create_row(model.theme, (self._status, 1), self._controls, gap=5)
        self.setLayout(create_column(model.theme, top_row, (self.chart, 1), gap=2))
        controller.reveal_changed.connect(self._refresh_controls)
        self._figure_key: object = None

    @property
    def view_names(self) -> tuple[str, ...]:
        return get_family(self.model.environment).recorder_type.curve_names

    @property
    def view_name(self) -> str:
        name = self.model.view.chart_view
        return name if name in self.view_names else self.view_names[0]

    def get_inputs(self) -> object:
        """Return everything that the request depends on."""
        return (
            self.model.target_learners,
            self.model.timeline.config.seed,
            self.model.table.experiment,
        )

    def create_request(self) -> Request:
        """Return the request for the current settings. Raises LessonError."""
        return replace(self.create_default_request(), alphas=())

    def create_default_request(self) -> ExperimentRequest:
        """Return the lesson's own experiment, with the current settings."""
        timeline = self.model.timeline
        config = timeline.config.restart_from(timeline.target_step)
        return create_request(config, self.model.table.experiment)

    def get_figure_key(self) -> object:
        """Return everything but the outcome that the figure depends on."""
        model = self.model
        return model.view, model.colors, model.theme.cache_key, model.is_hidden("truth")

    def create_figure(self, request: Any, result: Any) -> Figure:
        """Return the figure of `result`, which answers `request`."""
        raise NotImplementedError

    def refresh_view(self) -> None:
        """Request the experiment if its inputs have changed, and show its outcome."""
        experiments = self.model.experiments
        self._refresh_controls()
        self._toggle.setVisible(len(self.view_names) > 1)
        self._toggle.set_options([Option(name, name) for name in self.view_names], self.view_name)
        experiments.request_outcome(self.key, self.get_inputs(), self.create_request)
        outcome = experiments.get_outcome(self.key)
        self._status.set_text(self._describe_status(outcome))
        key = (outcome, self.get_figure_key())
        if key != self._figure_key:
            self._figure_key = key
            self.chart.show_figure(self._select_figure(outcome))

    def _refresh_controls(self) -> None:
        self._controls.setVisible(self.controller.offers_controls)

    def _describe_status(self, outcome: ExperimentOutcome | None) -> str:
        if outcome is None or (outcome.is_final and self.model.experiments.is_computing(self.key)):
            return "computing…"
        if isinstance(outcome.result, ExperimentResult):
            total = format_count(cast("ExperimentRequest", outcome.request).run_count, "run")
            return total if outcome.is_final else f"{outcome.result.runs:,} of {total}…"
        return ""

    def _select_figure(self, outcome: ExperimentOutcome | None) -> Figure:
        if self.key in self.model.view.hidden_parts:
            return HIDDEN_FIGURE
        if self.model.is_hidden(self.key):
            return Figure(message="Hidden along with the true values.")
        if outcome is None:
            return Figure(message="Computing…")
        if isinstance(outcome.result, LessonError):
            text = str(outcome.result)
            return Figure(message=f"{text[0].upper()}{text[1:]}.")
        return self.create_figure(outcome.request, outcome.result)


class RunsPage(ExperimentPage):
    key = "runs"

    def __init__(self, controller: PanelController) -> None:
        super().__init__(controller)
        model = self.model
        self._overlay = Button(model.theme, "this run", height=_BAR_HEIGHT, size=_FONT_SIZE)
        self._overlay.setCheckable(True)
        self._overlay.clicked.connect(model.view_state.set_overlay)
        set_names(self._overlay, f"{model.name}.runs.overlay", "Overlay the run on screen")
        self.bar.addWidget(self._overlay)

    @override
    def refresh_view(self) -> None:
        self._overlay.setChecked(self.model.view.overlays_run)
        super().refresh_view()

    @override
    def get_figure_key(self) -> object:
        run = (self.model.timeline.step, self.model.timeline.config)
        return super().get_figure_key(), run if self.model.view.overlays_run else None

    @override
    def create_figure(self, request: ExperimentRequest, result: ExperimentResult) -> Figure:
        model = self.model
        name = self.view_name
        figure = plot_averages(
            result, name, request.length.count, model.uses_log_scale, model.colors
        )
        if not model.view.overlays_run:
            return figure
        x, y = extract_curve(model.samples, model.selected_index, name, request.length)
        overlay = Series("this run", x, y, model.colors.foreground, "line", 0.8)
        return replace(figure, series=[*figure.series, overlay])


class SweepPage(ExperimentPage):
    """A click on a point adopts its α."""

    key = "sweep"

    def __init__(self, controller: PanelController) -> None:
        super().__init__(controller)
        self.chart.point_clicked.connect(self._adopt_alpha)

    @override
    def get_inputs(self) -> object:
        identities = list(map(get_sweep_identity, self.model.target_learners))
        return identities, self.model.timeline.config.seed, self.model.table.experiment

    @override
    def create_request(self) -> Request:
        request = self.create_default_request()
        size = self.model.table.experiment
        if size and size.alphas:
            return request
        is_linear = isinstance(request.learners[0], LinearAlgorithm)
        alphas = _LINEAR_ALPHAS if is_linear else _DEFAULT_ALPHAS
        return replace(request, alphas=alphas, run_count=min(request.run_count, 100))

    @override
    def create_figure(self, request: ExperimentRequest, result: ExperimentResult) -> Figure:
        model = self.model
        return plot_sweep(
            result,
            request.learners,
            model.selected_index,
            self.view_name,
            model.uses_log_scale,
            model.colors,
        )

    def _adopt_alpha(self, hit: PointHit) -> None:
        model = self.model
        index = min(hit.series.owner, len(model.learner_names) - 1)
        self.controller.select_learner(index, model.view.shows_all_learners)
        if ALPHA in model.selected_learner.parameters:
            self.controller.set_parameter(ALPHA, float(hit.series.x[hit.row]))


class BiasPage(ExperimentPage):
    """Bias against variance, for one state's targets or for its estimate."""

    key = "bias"

    def __init__(self, controller: PanelController) -> None:
        super().__init__(controller)
        self._inputs: object = None
        self._state_box = ComboBox(self.model.theme, _BAR_HEIGHT, _FONT_SIZE, 70)
        set_names(self._state_box, f"{self.model.name}.bias.state", "State")
        self._state_box.currentIndexChanged.connect(self._select_state)
        self.bar.insertWidget(1, self._state_box)

    @property
    @override
    def view_names(self) -> tuple[str, ...]:
        return ("targets", "estimate")

    @property
    def _state(self) -> int:
        states = self.model.environment.estimated_indices
        state = self.model.view.state
        return state if state is not None and state in states else int(states[0])

    @override
    def refresh_view(self) -> None:
        environment = self.model.environment
        states = environment.estimated_indices.tolist()
        names = [environment.names[state] for state in states]
        self._state_box.set_items(names, states.index(self._state))
        super().refresh_view()

    @override
    def get_inputs(self) -> object:
        model = self.model
        estimates = None
        if self.view_name == "targets":
            if (
                self._inputs
                and model.playback.is_playing
                and model.experiments.is_computing(self.key)
            ):
                return self._inputs  # during play, one reply is awaited before the next request
            estimates = [each.tobytes() for each in self._list_estimates()]
        self._inputs = (super().get_inputs(), self._state, estimates)
        return self._inputs

    @override
    def create_request(self) -> Request:
        simulation = cast("PredictionSimulation", self.model.simulation)
        if self.view_name == "estimate":
            return replace(self.create_default_request(), alphas=(), tracked_state=self._state)
        if not np.isfinite(simulation.true_values[self._state]):
            raise LessonError("this state has no known true value to compare its targets with")
        return TargetRequest(
            chain=simulation.environment,
            learners=simulation.learners,
            estimates=self._list_estimates(),
            state=self._state,
            seed=simulation.streams.seed,
        )

    @override
    def create_figure(self, request: Request, result: Any) -> Figure:
        model = self.model
        true_values = model.simulation.true_values
        if isinstance(request, TargetRequest):
            names = get_learner_names(request.learners)
            return plot_targets(result, names, float(true_values[request.state]), model.colors)
        index = min(model.selected_index, len(result.learners) - 1)
        true_value = float(true_values[request.tracked_state or 0])
        return plot_error_decomposition(
            result, index, true_value, request.length.count, model.colors
        )

    def _list_estimates(self) -> tuple[FloatArray, ...]:
        simulation = self.model.simulation
        return tuple(map(simulation.get_estimates, range(len(simulation.learners))))

    def _select_state(self, index: int) -> None:
        self.model.view_state.select_state(int(self.model.environment.estimated_indices[index]))
