"""A validated lesson, ready to run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tdviz.algorithms.base import Algorithm
from tdviz.algorithms.parameters import GAMMA
from tdviz.core.errors import (
    LessonError,
    create_unknown_error,
    locate_error,
    locate_errors,
    quote_value,
)
from tdviz.environments.base import Environment
from tdviz.lessons.keys import PANEL_NAMES, RawTable, fold_data_keys
from tdviz.lessons.migrations import iterate_migrations
from tdviz.lessons.schema.fields import SEED_VALIDATOR
from tdviz.lessons.schema.panel import PanelTable, create_events
from tdviz.lessons.schema.root import FORMAT, BookmarkTable, RootTable, SnapshotTable, validate_root
from tdviz.lessons.schema.view import View, create_view
from tdviz.lessons.text.errors import AmbiguityError
from tdviz.lessons.untried_actions import check_untried_actions
from tdviz.simulation.config import RunConfig


@dataclass(frozen=True)
class PanelState:
    """Everything that determines what a panel shows."""

    config: RunConfig
    position: int
    view: View


type PanelStates = Mapping[str, PanelState]  # by the panel's name


@dataclass(frozen=True, eq=False)
class Lesson:
    """Create one with `tdviz.load`."""

    name: str  # a built-in name, or the file's path as it was given
    path: Path | None
    text: str  # the file as it was read
    data: RawTable  # the same as plain tables, with lower-case keys
    root: RootTable
    panel_states: PanelStates

    @property
    def title(self) -> str:
        return self.root.title.strip() or Path(self.name).stem

    @property
    def notes(self) -> str:
        return self.root.notes.strip()

    @property
    def panels(self) -> tuple[str, ...]:
        return tuple(self.panel_states)

    def resolve_panel(self, panel: str | None) -> str:
        """Return `panel`, or the first panel if it is None. Raises LessonError if it is absent."""
        if panel is None or panel in self.panels:
            return panel or self.panels[0]
        available = " and ".join(self.panels)
        raise LessonError(f"{self.name} has no {quote_value(panel)} panel; it has {available}")

    def get_table(self, panel: str) -> PanelTable:
        """Return the table of `panel`."""
        table: PanelTable = getattr(self.root, panel)
        return table

    def get_config(self, panel: str | None = None) -> RunConfig:
        """Return the run of `panel`, or of the first panel."""
        return self.panel_states[self.resolve_panel(panel)].config

    def replace_seed(self, seed: int | None) -> Lesson:
        """Return the lesson with `seed` in every panel, or unchanged if `seed` is None."""
        if seed is None:
            return self
        with locate_errors("seed"):
            valid_seed = SEED_VALIDATOR(seed.__index__() if hasattr(seed, "__index__") else seed)
        states = {
            panel: replace(state, config=replace(state.config, seed=valid_seed))
            for panel, state in self.panel_states.items()
        }
        return replace(self, panel_states=states)

    def replace_data(self, data: RawTable) -> Lesson:
        """Return the same file with the contents `data`. Raises LessonError."""
        return create_lesson(data, self.name, self.path, self.text)

    def resolve_bookmark(self, bookmark: BookmarkTable) -> PanelStates:
        """Return the panels that `bookmark` describes, its own first. Raises LessonError."""
        panel = self._get_snapshot_panel(bookmark)
        states = {panel: self._resolve_snapshot(panel, bookmark)}
        for index, snapshot in enumerate(bookmark.other_panels):
            with locate_errors("other_panels", index):
                panel = self._get_snapshot_panel(snapshot)
                if panel in states:
                    raise LessonError(f"the panel {quote_value(panel)} is given twice; keep one")
                states[panel] = self._resolve_snapshot(panel, snapshot)
        return states

    def _get_snapshot_panel(self, snapshot: SnapshotTable) -> str:
        panel = snapshot.panel or self.panels[0]
        if panel not in self.panels:
            raise create_unknown_error("panel", panel, self.panels)
        return panel

    def _resolve_snapshot(self, panel: str, snapshot: SnapshotTable) -> PanelState:
        table = self.get_table(panel)
        config = self.get_config(panel)
        environment = config.environment
        learners = config.learners
        if snapshot.learners is not None:
            settings = table.get_shared_settings(environment)
            if GAMMA.key in settings:
                settings[GAMMA.key] = learners[0].gamma
            entries = table.parse_learners(snapshot.learners)
            learners = tuple(entry.create_learner(settings) for entry in entries)
            check_model(environment, learners)
        if snapshot.gamma is not None:
            if GAMMA not in learners[0].parameters:
                raise locate_error("gamma", error="this panel has no discount; remove that key")
            learners = tuple(each.replace_value(GAMMA, snapshot.gamma) for each in learners)
        seed = config.seed if snapshot.seed is None else snapshot.seed
        config = replace(config, learners=learners, seed=seed)
        if snapshot.events is not None:
            config = config.replace_events(create_events(snapshot.events, environment, learners))
        elif list(map(type, learners)) != list(map(type, self.get_config(panel).learners)):
            create_events(table.events, environment, learners)  # they must suit these learners too
        return PanelState(config, snapshot.position, create_view(snapshot.show, config))


def create_lesson(data: RawTable, name: str, path: Path | None = None, text: str = "") -> Lesson:
    """Return the lesson that `data` describes, migrated to the current format.

    Args:
        data: The file's contents as plain tables.
        name: A built-in name, or the file's path as it was given.
        path: The file's absolute path.
        text: The file's text.

    Raises:
        LessonError: If `data` is invalid.
    """
    version = next((value for key, value in data.items() if key.casefold() == "format"), FORMAT)
    if isinstance(version, int) and version > FORMAT:
        cause = f"format {version} is from a newer tdviz, and this one reads format {FORMAT}"
        raise LessonError(f"{cause}; update tdviz to open it")
    root = validate_root(data)
    data = fold_data_keys(data)
    if root.format < FORMAT:
        errors = []
        for migrated in iterate_migrations(data, root):
            try:
                return _create_migrated_lesson(migrated, name, path, text)
            except LessonError as error:
                errors.append(error)
        raise errors[0]
    states = {}
    for panel in PANEL_NAMES:
        if table := getattr(root, panel):
            with locate_errors(panel):
                states[panel] = _create_panel_state(table, root.seed)
    if not states:
        raise LessonError("there is no panel; add [chain], [bandit], [control] or [triad]")
    lesson = Lesson(name, path, text, data, root, states)
    for index, bookmark in enumerate(root.bookmarks):
        if bookmark.lesson is None:
            with locate_errors("bookmarks", index):
                lesson.resolve_bookmark(bookmark)
    return lesson


def _create_migrated_lesson(data: RawTable, name: str, path: Path | None, text: str) -> Lesson:
    """Before format 3, a state had only the actions that the episodes show."""
    try:
        return create_lesson(data, name, path, text)
    except LessonError as error:
        choices = error.origin.choices if isinstance(error.origin, AmbiguityError) else ()
        if not any(choice.key == "actions" for choice in choices):
            raise
    return create_lesson(data | {"control": data["control"] | {"actions": []}}, name, path, text)


def check_model(environment: Environment, learners: Sequence[Algorithm]) -> None:
    """Raise LessonError if one of `learners` plans, and `environment` has no model."""
    for index, learner in enumerate(learners):
        if learner.is_planner and not environment.has_model:
            cause = f"{learner.display_name} needs a model, and given episodes are not one"
            remedy = f"add {environment.model_key}, or choose a method that samples"
            raise locate_error("learners", index, error=f"{cause}; {remedy}")


def _create_panel_state(table: PanelTable, default_seed: int) -> PanelState:
    entries = table.parse_learners(table.learners)
    environment = table.create_environment()
    settings = table.get_shared_settings(environment)
    learners = tuple(entry.create_learner(settings) for entry in entries)
    check_model(environment, learners)
    config = RunConfig(environment, learners, default_seed if table.seed is None else table.seed)
    config = config.replace_events(create_events(table.events, environment, learners))
    check_untried_actions(table, config)
    return PanelState(config, table.position, create_view(table.show, config))
