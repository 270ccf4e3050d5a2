"""The `show` key, and the view that it describes."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, Any

from pydantic import BeforeValidator

from tdviz.core.errors import LessonError, create_unknown_error, locate_error
from tdviz.core.validators import ChoiceValidator, NumberValidator
from tdviz.environments.bandit import Bandit
from tdviz.lessons.keys import RawTable
from tdviz.lessons.schema.fields import Boolean, Name, Table, declare_key, wrap_in_list
from tdviz.simulation.config import RunConfig
from tdviz.simulation.families import list_curve_names
from tdviz.simulation.prediction.simulation import is_episode_kept

_CHARTS = (
    "errors",
    "values",
    "table",
    "weights",
    "error",
    "best",
    "returns",
    "picture",
    "backups",
    "profile",
    "episode",
    "lambda",
    "q-table",
)
DEFAULT_EPISODES = (0, 1, 10, 100)
EXPERIMENT_CHARTS = ("runs", "sweep", "bias")
_CHART_VALIDATOR = ChoiceValidator("chart", (*_CHARTS, *EXPERIMENT_CHARTS))
_PART_VALIDATOR = ChoiceValidator(
    "part", ("truth", "card", "experience", *_CHART_VALIDATOR.options)
)
_MAXIMIZED_VALIDATOR = ChoiceValidator("part", ("picture", "errors", "tabs"))
_CURVE_VALIDATOR = ChoiceValidator("view", (*list_curve_names(), "targets", "estimate"))


class Numbers(StrEnum):
    """The values that a grid's cells print."""

    STATE = "state"
    ACTION = "action"
    NONE = "none"


_NUMBERS_VALIDATOR = ChoiceValidator("numbers", tuple(map(str, Numbers)))


@dataclass(frozen=True)
class View:
    """What a panel shows of its run."""

    learner_index: int = 0  # the selected learner
    shows_all_learners: bool = False
    arm: int | None = None  # None is all arms
    main: str = ""  # the main view; empty for the diagram
    chart: str = ""  # the chart beside it; empty for the default
    episodes: tuple[int, ...] = DEFAULT_EPISODES  # of the values across states
    chart_view: str = ""  # which curve or view a many-runs chart shows; empty for its first
    state: int | None = None  # of the bias chart; None for the first
    numbers: Numbers | None = None  # None for the default of the grid
    overlays_run: bool = False
    hidden_parts: frozenset[str] = frozenset()
    maximized_part: str = ""
    is_alone: bool = False
    is_unfolded: bool = False

    @property
    def fills_window(self) -> bool:
        return self.is_alone or bool(self.maximized_part)


def _normalize_learner(value: object) -> object:
    return "all" if str(value).casefold() == "all" else value


def validate_episode(value: object) -> int:
    """Return `value` as the number of an episode whose estimates a run keeps."""
    episode: int = NumberValidator(0, 10_000, is_integer=True)(value)
    if not is_episode_kept(episode):
        raise LessonError(f"must be from 0 to 100, 1000 or 10000, not {episode}")
    return episode


_Episode = Annotated[int, BeforeValidator(validate_episode)]


class ViewTable(Table):
    example = '{ learner = 1, chart = "table" }'

    learner: Annotated[Any, BeforeValidator(_normalize_learner)] = declare_key(
        None, 'The learner on show, counted from 0, or "all".'
    )
    selected: Annotated[Any, BeforeValidator(_normalize_learner)] = declare_key(
        None, 'With "all": the learner that the controls act on. The default is 0.'
    )
    arm: Name | None = declare_key(None, "The one arm on show.")
    all_arms: Boolean = declare_key(False, "Show every arm.")
    main: Annotated[str, BeforeValidator(_CHART_VALIDATOR)] | None = declare_key(
        None, "The main view. The default is the picture."
    )
    chart: Annotated[str, BeforeValidator(_CHART_VALIDATOR)] | None = declare_key(
        None, "The chart beside it."
    )
    view: Annotated[str, BeforeValidator(_CURVE_VALIDATOR)] | None = declare_key(
        None, "What a many-runs chart shows."
    )
    state: Name | None = declare_key(None, "The state of the bias chart.")
    episodes: Annotated[tuple[_Episode, ...], BeforeValidator(wrap_in_list)] = declare_key(
        DEFAULT_EPISODES, "The episodes after which `profile` draws the values."
    )
    numbers: Annotated[str, BeforeValidator(_NUMBERS_VALIDATOR)] | None = declare_key(
        None, "What a grid's cells print: V, Q or nothing. The default is V up to 30 cells."
    )
    overlay: Boolean = declare_key(False, "Draw this run over the many runs.")
    hidden: Annotated[
        tuple[Annotated[str, BeforeValidator(_PART_VALIDATOR)], ...], BeforeValidator(wrap_in_list)
    ] = declare_key((), 'What is covered up: "truth", "card", "experience", or charts.')
    maximized: Annotated[str, BeforeValidator(_MAXIMIZED_VALIDATOR)] | None = declare_key(
        None, "The one part that fills the window."
    )
    alone: Boolean = declare_key(False, "The panel fills the window.")
    unfolded: Boolean = declare_key(False, "The card unfolds its rule.")


def create_view(table: ViewTable | None, config: RunConfig) -> View:
    """Return the view that `table` describes, or the default view. Raises LessonError."""
    table = table or ViewTable.model_construct()
    environment = config.environment
    indices = range(len(config.learners))
    for key, extra_values in (("learner", ["all"]), ("selected", [])):
        value = getattr(table, key)
        if isinstance(value, bool | float) or value not in (None, *indices, *extra_values):
            remedy = f"must be from 0 to {indices[-1]}" + ', or "all"' * len(extra_values)
            raise locate_error("show", key, error=remedy)

    def find_name(key: str) -> int | None:
        name = getattr(table, key)
        if name is not None and name not in environment.names:
            raise locate_error(
                "show", key, error=create_unknown_error(key, name, environment.names)
            )
        return None if name is None else environment.names.index(name)

    arm = find_name("arm")
    shows_all_learners = table.learner == "all"
    if isinstance(environment, Bandit):
        shows_all_learners |= table.learner is None
        if arm is None and not table.all_arms and environment.is_drifting.sum() == 1:
            arm = int(environment.is_drifting.argmax())
    return View(
        learner_index=table.learner if isinstance(table.learner, int) else table.selected or 0,
        shows_all_learners=shows_all_learners,
        arm=arm,
        main=table.main or "",
        chart=table.chart or "",
        episodes=table.episodes,
        chart_view=table.view or "",
        state=find_name("state"),
        numbers=Numbers(table.numbers) if table.numbers else None,
        overlays_run=table.overlay,
        hidden_parts=frozenset(table.hidden),
        maximized_part=table.maximized or "",
        is_alone=table.alone,
        is_unfolded=table.unfolded,
    )


def serialize_view(view: View, config: RunConfig) -> RawTable:
    """Return the `show` table that describes `view`."""
    names = config.environment.names
    optional_keys = {
        "selected": view.shows_all_learners and view.learner_index,
        "arm": view.arm is not None and names[view.arm],
        "all_arms": view.arm is None and isinstance(config.environment, Bandit),
        "main": view.main,
        "chart": view.chart,
        "episodes": view.episodes != DEFAULT_EPISODES and list(view.episodes),
        "view": view.chart_view,
        "state": view.state is not None and names[view.state],
        "numbers": view.numbers and view.numbers.value,
        "overlay": view.overlays_run,
        "hidden": sorted(view.hidden_parts),
        "maximized": view.maximized_part,
        "alone": view.is_alone,
        "unfolded": view.is_unfolded,
    }
    learner = "all" if view.shows_all_learners else view.learner_index
    return {"learner": learner} | {key: value for key, value in optional_keys.items() if value}
