"""What distinguishes the kinds of panel: a diagram, and a choice of other pages."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from functools import partial
from typing import NamedTuple

from tdviz.algorithms.base import Algorithm
from tdviz.algorithms.families import TraceAlgorithm
from tdviz.gui.diagrams.backups import BackupsView
from tdviz.gui.diagrams.baird import BairdDiagram
from tdviz.gui.diagrams.bandit import BanditDiagram
from tdviz.gui.diagrams.chain.diagram import ChainDiagram
from tdviz.gui.diagrams.control.diagram import ControlDiagram
from tdviz.gui.diagrams.control.q_table import QTableView
from tdviz.gui.figures.bandit import plot_optimal_share, plot_weights
from tdviz.gui.figures.chain import plot_episode, plot_lambda_weights, plot_values
from tdviz.gui.figures.common import plot_errors, plot_returns, plot_rms_error
from tdviz.gui.models.controller import PanelController
from tdviz.gui.models.panel import PanelModel
from tdviz.gui.panels.experiment_pages import BiasPage, ExperimentPage, RunsPage, SweepPage
from tdviz.gui.panels.profile_chart import ProfileChart
from tdviz.gui.panels.update_table import UpdateTableView
from tdviz.gui.plotting.figure import Figure
from tdviz.gui.plotting.run_chart import RunChart
from tdviz.gui.widgets.base import PanelCanvas
from tdviz.lessons.schema.view import EXPERIMENT_CHARTS
from tdviz.simulation.prediction.simulation import MAX_TRACKED_STATE_COUNT

type Page = PanelCanvas | RunChart | UpdateTableView | ExperimentPage

DIAGRAM = "picture"
_UPDATE_PAGE_KEYS = (DIAGRAM, "table", "q-table", "backups", "errors", "lambda")


class PageGroup(IntEnum):
    """What a page is about. Menus list the groups in this order."""

    UPDATE = 0
    RUN = 1
    EXPERIMENT = 2

    @property
    def heading(self) -> str:
        return ("Each update", "This run", "Averaged over runs")[self]


class PageSpec(NamedTuple):
    key: str
    title: str
    create_page: Callable[[PanelController], Page]
    applies_to: Callable[[PanelModel], bool] = lambda _: True
    is_standalone: bool = False  # it is not about one update, so it is presented without the card
    multi_step_title: str = ""  # replaces `title` unless the learner's target has one reward

    @property
    def group(self) -> PageGroup:
        if self.key in EXPERIMENT_CHARTS:
            return PageGroup.EXPERIMENT
        return PageGroup.UPDATE if self.key in _UPDATE_PAGE_KEYS else PageGroup.RUN

    def get_title(self, learner: Algorithm) -> str:
        """Return the page's title while `learner` is selected."""
        is_one_step = learner.horizon == 1 and not (learner.is_batch or learner.is_planner)
        return self.title if is_one_step else self.multi_step_title or self.title


@dataclass(frozen=True)
class PanelSpec:
    title: str
    create_diagram: Callable[[PanelController], PanelCanvas | BanditDiagram]
    charts: tuple[PageSpec, ...]  # the first that applies is the default
    shows_errors: bool = True  # the chart of errors is always there too

    @property
    def pages(self) -> dict[str, PageSpec]:
        diagram = PageSpec(DIAGRAM, "Diagram", self.create_diagram)
        return {page.key: page for page in (diagram, *self.charts, _ERRORS)}


def _declare_chart(
    key: str,
    title: str,
    plot: Callable[[PanelModel], Figure],
    applies_to: Callable[[PanelModel], bool] = lambda _: True,
) -> PageSpec:
    return PageSpec(key, title, partial(RunChart, key, plot), applies_to)


def _has_model(model: PanelModel) -> bool:
    return model.environment.has_model


def _has_returns(model: PanelModel) -> bool:
    return model.environment.has_model and not model.selected_learner.is_planner


def _has_traces(model: PanelModel) -> bool:
    return isinstance(model.selected_learner, TraceAlgorithm)


def _has_few_states(model: PanelModel) -> bool:
    return len(model.environment.estimated_indices) <= MAX_TRACKED_STATE_COUNT


_ERRORS = _declare_chart("errors", "TD error δ", plot_errors)._replace(
    multi_step_title="Target − old"
)
_RMS_ERROR = _declare_chart("error", "RMS error", plot_rms_error, _has_model)
_BACKUPS = PageSpec("backups", "Backups", BackupsView, is_standalone=True)
_COMMON_PAGES = (
    PageSpec("table", "Table", UpdateTableView),
    PageSpec("runs", "Many runs", RunsPage, _has_model, is_standalone=True),
    PageSpec("sweep", "Sweep of α", SweepPage, _has_model, is_standalone=True),
)
_CHAIN_PAGES = (
    _declare_chart("values", "Values over time", plot_values, _has_few_states),
    PageSpec("profile", "Values across states", ProfileChart),
    _declare_chart("episode", "Changes along an episode", plot_episode),
    _declare_chart("lambda", "Weights of the λ-return", plot_lambda_weights, _has_traces),
    _BACKUPS,
    _RMS_ERROR,
    *_COMMON_PAGES,
    PageSpec("bias", "Bias and variance", BiasPage, _has_model, is_standalone=True),
)
_BANDIT_PAGES = (
    _declare_chart("weights", "Weight of past rewards", plot_weights),
    _RMS_ERROR,
    _declare_chart("best", "Best arm chosen", plot_optimal_share, _has_model),
    *_COMMON_PAGES,
)
_CONTROL_PAGES = (
    _declare_chart("returns", "Return", plot_returns, _has_returns),
    PageSpec("q-table", "Q-table", QTableView),
    _BACKUPS,
    _COMMON_PAGES[0],
    *(page._replace(applies_to=_has_returns) for page in _COMMON_PAGES[1:]),
)

PANEL_SPECS = {
    "chain": PanelSpec("Chain", ChainDiagram, _CHAIN_PAGES),
    "bandit": PanelSpec("Bandit", BanditDiagram, _BANDIT_PAGES, shows_errors=False),
    "control": PanelSpec("Control", ControlDiagram, _CONTROL_PAGES),
    "triad": PanelSpec("Deadly triad", BairdDiagram, (_RMS_ERROR, *_COMMON_PAGES)),
}
