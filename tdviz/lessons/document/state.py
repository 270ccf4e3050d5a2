"""An immutable snapshot of an open lesson. Each command produces a new one."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from tdviz.core.errors import LessonError
from tdviz.lessons.document.notes import get_valid_notes
from tdviz.lessons.keys import RawTable
from tdviz.lessons.lesson import Lesson, PanelState, PanelStates
from tdviz.lessons.loader import list_built_in_names, load
from tdviz.lessons.schema.root import BookmarkTable
from tdviz.lessons.schema.view import create_view

type LessonSource = str | Path  # a built-in name, or an absolute path


@dataclass(frozen=True)
class Scene:
    """What the window shows of a lesson."""

    panels: PanelStates
    active_panel: str

    @classmethod
    def from_lesson(cls, lesson: Lesson) -> Scene:
        """Return the scene that `lesson`'s file opens at."""
        states = lesson.panel_states
        filling = (panel for panel, state in states.items() if state.view.fills_window)
        return cls(states, next(filling, lesson.panels[0]))

    @property
    def active_state(self) -> PanelState:
        return self.panels[self.active_panel]

    def replace_panel(self, panel: str, state: PanelState) -> Scene:
        """Return the scene with `state` in `panel`."""
        return replace(self, panels={**self.panels, panel: state})

    def has_same_runs(self, other: Scene) -> bool:
        """Return whether each panel has the same config in `other`, wherever it stands."""
        return all(state.config == other.panels[name].config for name, state in self.panels.items())


@dataclass(frozen=True, eq=False)
class Stop:
    """A stop of the tour. Its scene may omit panels that it does not show."""

    name: str
    caption: str
    scene: Scene | None  # None if `error` says why it cannot be shown
    source: LessonSource | None = None  # set if it shows another lesson
    lesson: Lesson | None = None  # that lesson
    error: str = ""
    table: RawTable = field(default_factory=dict)  # as read from the file; empty for a new stop


@dataclass(frozen=True)
class TourPosition:
    stop_index: int
    scene: Scene  # the stop's, with any temporary changes
    edited_lesson: Lesson | None = None  # the stop's, after a temporary edit of its problem


@dataclass(frozen=True)
class DocumentState:
    lesson: Lesson  # the problem. Its own runs and bookmarks are those of its last validation
    scene: Scene  # outside the tour
    stops: tuple[Stop, ...]
    tour: TourPosition | None = None
    revision: int = 0  # changes with anything that a save writes, except positions and views
    structure_revision: int = 0  # changes with the problem or the stops
    file_version: int = 0  # the version of the file on disk that this state descends from

    @classmethod
    def from_lesson(cls, lesson: Lesson) -> DocumentState:
        """Return the state that `lesson` opens in. Other lessons that its stops show are loaded."""
        cache: dict[LessonSource, Lesson] = {}
        tables = zip(lesson.root.bookmarks, lesson.data.get("bookmarks", ()), strict=True)
        stops = tuple(_create_stop(lesson, bookmark, table, cache) for bookmark, table in tables)
        return cls(lesson, Scene.from_lesson(lesson), stops)

    @property
    def notes(self) -> str:
        return get_valid_notes(self.lesson, self.scene.panels)

    @property
    def stop_index(self) -> int | None:
        return None if self.tour is None else self.tour.stop_index

    @property
    def current_stop(self) -> Stop | None:
        return None if self.tour is None else self.stops[self.tour.stop_index]

    @property
    def displayed_lesson(self) -> Lesson:
        if self.tour is None:
            return self.lesson
        return self.tour.edited_lesson or self.stops[self.tour.stop_index].lesson or self.lesson

    @property
    def displayed_scene(self) -> Scene:
        return self.scene if self.tour is None else self.tour.scene

    @property
    def has_temporary_changes(self) -> bool:
        if self.tour is None:
            return False
        if self.tour.edited_lesson is not None:
            return True
        return not self.tour.scene.has_same_runs(self.get_stop_scene(self.tour.stop_index))

    def has_same_runs(self, other: DocumentState) -> bool:
        """Return whether `other` has this revision, and displays the same lesson and runs."""
        return (
            self.revision == other.revision
            and self.displayed_lesson is other.displayed_lesson
            and self.displayed_scene.has_same_runs(other.displayed_scene)
        )

    def detach_displayed(self) -> DocumentState:
        """Return the state that an edit applies to: during a tour, the displayed scene alone."""
        if self.tour is None:
            return self
        return DocumentState(self.displayed_lesson, self.tour.scene, stops=())

    def replace_displayed_scene(self, scene: Scene) -> DocumentState:
        """Return the state that displays `scene`. During a tour, only the tour changes."""
        if self.tour is None:
            return replace(self, scene=scene)
        return replace(self, tour=replace(self.tour, scene=scene))

    def get_stop_scene(self, index: int) -> Scene:
        """Return a stop's scene. A panel that it omits is at step 0 of the lesson's own run."""
        stop = self.stops[index]
        base_states = stop.lesson.panel_states if stop.lesson else self.scene.panels
        stated = stop.scene.panels if stop.scene else {}
        panels = {
            name: stated.get(name) or PanelState(base.config, 0, create_view(None, base.config))
            for name, base in base_states.items()
        }
        return Scene(panels, stop.scene.active_panel if stop.scene else next(iter(panels)))


def _create_stop(
    owner: Lesson, bookmark: BookmarkTable, table: RawTable, cache: dict[LessonSource, Lesson]
) -> Stop:
    source = None if bookmark.lesson is None else _resolve_source(bookmark.lesson, owner.path)
    stop = Stop(bookmark.name, bookmark.caption, None, source, table=table)
    try:
        if source is not None and source not in cache:
            cache[source] = load(source)
        lesson = None if source is None else cache[source]
        panels = (lesson or owner).resolve_bookmark(bookmark)
    except LessonError as error:
        return replace(stop, error=str(error))
    return replace(stop, scene=Scene(panels, next(iter(panels))), lesson=lesson)


def _resolve_source(reference: str, owner_path: Path | None) -> LessonSource:
    if reference in list_built_in_names():
        return reference
    directory = owner_path.parent if owner_path else Path.cwd()
    return Path(os.path.normpath(directory / reference.replace("\\", "/")))
