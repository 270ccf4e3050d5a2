"""Convert a document's state to the data of a lesson file. Unchanged keys stay as written."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from tdviz.algorithms.base import Algorithm
from tdviz.algorithms.parameters import ALPHA, GAMMA, serialize_value
from tdviz.lessons.document.state import DocumentState, LessonSource, Stop
from tdviz.lessons.keys import RawTable
from tdviz.lessons.lesson import Lesson, PanelState, PanelStates
from tdviz.lessons.schema.events import serialize_event
from tdviz.lessons.schema.panel import PanelTable, create_events
from tdviz.lessons.schema.root import FORMAT, SnapshotTable
from tdviz.lessons.schema.view import ViewTable, create_view, serialize_view
from tdviz.lessons.untried_actions import list_doubtful_actions

_MAX_REPEATED_EVENT_COUNT = 200  # a stop does not repeat a longer list that its panel has too


def serialize_state(state: DocumentState, path: Path | None) -> RawTable:
    """Return the data of a file at `path` that opens in `state`, without temporary changes."""
    lesson = state.lesson
    panels = state.scene.panels
    seed = panels[lesson.panels[0]].config.seed
    data = {**lesson.data, "format": FORMAT}
    _set_optional_key(data, "seed", seed, is_needed=seed != 0 or "seed" in data)
    if lesson.notes and not state.notes:
        del data["notes"]
    for panel, panel_state in panels.items():
        data[panel] = _serialize_panel(lesson, panel, panel_state, seed)
    bookmarks = [_serialize_stop(state, index, path) for index in range(len(state.stops))]
    _set_optional_key(data, "bookmarks", bookmarks, is_needed=bool(bookmarks))
    return data


def _set_optional_key(table: RawTable, key: str, value: Any, is_needed: bool) -> None:
    if is_needed:
        table[key] = value
    else:
        table.pop(key, None)


def _serialize_panel(lesson: Lesson, panel: str, state: PanelState, default_seed: int) -> RawTable:
    table = lesson.get_table(panel)
    data = dict(lesson.data[panel])
    config = state.config
    environment = config.environment
    settings = table.get_shared_settings(environment)
    entries = table.parse_learners(table.learners)
    written_learners = [entry.create_learner(settings) for entry in entries]

    # A value that all learners have goes in the panel's key, unless one has a key of its own.
    for key in settings:
        values = [getattr(learner, key) for learner in config.learners if hasattr(learner, key)]
        first_value, *other_values = values or [settings[key]]
        is_common = all(value == first_value for value in other_values)
        is_overridden = any(key in entry.settings for entry in entries)
        is_by_state = isinstance(settings[key], tuple)  # stops may still refer to that table
        if is_common and first_value != settings[key] and not (is_overridden or is_by_state):
            data[key] = settings[key] = first_value
    inherited = [entry.create_learner(settings) for entry in entries]
    if inherited != list(config.learners):
        rows = data.get("learners", table.default_learners)
        data["learners"] = _merge_learners(table, rows, inherited, config.learners, settings)

    if config.learners != lesson.get_config(panel).learners and list_doubtful_actions(
        table, config
    ):
        data["actions"] = []  # other settings could make the file raise a question when it opens

    written_events = create_events(table.events, environment, written_learners)
    if sorted(written_events, key=lambda event: event.step) != list(config.events):
        rows_by_event = dict(zip(written_events, data.get("events", ()), strict=True))
        events = [rows_by_event.get(e) or serialize_event(e, environment) for e in config.events]
        _set_optional_key(data, "events", events, is_needed=bool(events))
    _set_optional_key(data, "seed", config.seed, is_needed=config.seed != default_seed)
    _set_optional_key(data, "position", state.position, is_needed=state.position > 0)
    if table.show is None or state.view != lesson.panel_states[panel].view or "learners" in data:
        data["show"] = _serialize_view(data.get("show"), state)
    return data


def _serialize_view(written: RawTable | None, state: PanelState) -> RawTable:
    """Return `written` if it still describes the view, and otherwise a new table."""
    with suppress(ValueError):
        if written and create_view(ViewTable.model_validate(written), state.config) == state.view:
            return written
    return serialize_view(state.view, state.config)


def _merge_learners(
    table: PanelTable,
    rows: Sequence[RawTable],
    row_learners: Sequence[Algorithm],
    learners: Sequence[Algorithm],
    shared_settings: Mapping[str, Any],
) -> list[RawTable]:
    """Return a row for each of `learners`, reusing the one of `rows` that is closest to it."""
    unused = dict(enumerate(row_learners))
    matches: dict[int, int] = {}
    for is_exact in (True, False):
        for index, learner in enumerate(learners):
            candidates = [
                row_index
                for row_index, other in unused.items()
                if other == learner
                or (not is_exact and type(other) is type(learner) and other.name == learner.name)
            ]
            if candidates and index not in matches:
                matches[index] = index if index in candidates else candidates[0]
                del unused[matches[index]]
    merged = []
    for index, learner in enumerate(learners):
        if index not in matches:
            merged.append(_serialize_learner(table, learner, shared_settings))
            continue
        row = dict(rows[matches[index]])
        old_learner = row_learners[matches[index]]
        if old_learner != learner and "method" in row:
            expanded = table.learner_parser.expand_table(row)
            if (
                expanded.keys() != row.keys()
                or old_learner.get_base_name() != learner.get_base_name()
            ):
                row = expanded  # its written name states a setting, which may no longer hold
        for parameter in learner.parameters:
            if learner.get_value(parameter) != old_learner.get_value(parameter):
                value = serialize_value(learner.get_value(parameter))
                _set_optional_key(row, parameter.key, value, not isinstance(value, tuple))
        merged.append(row)
    return merged


def _serialize_learner(
    table: PanelTable, learner: Algorithm, shared_settings: Mapping[str, Any]
) -> RawTable:
    """Return a row that states each setting of `learner`, except those in `shared_settings`."""
    row: RawTable = {}
    if learner.method != table.learner_parser.default_method:
        row["method"] = learner.method
    if learner.name:
        row["name"] = learner.name
    for parameter in learner.parameters:
        value = learner.get_value(parameter)
        is_shared = parameter != ALPHA and shared_settings.get(parameter.key) == value
        if parameter != GAMMA and not is_shared and not isinstance(value, tuple):
            row[parameter.key] = serialize_value(value)
    return row


def _serialize_stop(state: DocumentState, index: int, path: Path | None) -> RawTable:
    stop = state.stops[index]
    data = {**stop.table, "name": stop.name}
    _set_optional_key(data, "caption", stop.caption, is_needed=bool(stop.caption))
    if stop.source is not None:
        data["lesson"] = _serialize_source(stop.source, path)
    if stop.scene is None:
        return data
    lesson = stop.lesson or state.lesson
    base_states = stop.lesson.panel_states if stop.lesson else state.scene.panels
    active_panel = stop.scene.active_panel
    data = _serialize_snapshot(
        data, lesson, active_panel, stop.scene.active_state, base_states, stop
    )
    written_others = {
        SnapshotTable.model_validate({"panel": row.get("panel", lesson.panels[0])}).panel: row
        for row in stop.table.get("other_panels", ())
    }
    others = [
        _serialize_snapshot(written_others.get(name, {}), lesson, name, each, base_states, stop)
        for name, each in stop.scene.panels.items()
        if name != active_panel
    ]
    _set_optional_key(data, "other_panels", others, is_needed=bool(others))
    return data


def _serialize_snapshot(
    written: RawTable,
    lesson: Lesson,
    panel: str,
    state: PanelState,
    base_states: PanelStates,
    stop: Stop,
) -> RawTable:
    """Return `written`, with each key that `state` can no longer inherit from `base_states`.

    A stop that was made in the window states everything, so that later edits of the file keep it.
    """
    data = dict(written)
    config = state.config
    base = base_states[panel].config
    is_new = not stop.table
    if is_new or ("panel" not in data and panel != lesson.panels[0]):
        data["panel"] = panel
    if is_new or ("position" not in data and state.position):
        data["position"] = state.position
    if is_new or ("show" not in data and state.view != create_view(None, config)):
        data["show"] = serialize_view(state.view, config)
    if is_new or ("seed" not in data and config.seed != base.seed):
        data["seed"] = config.seed
    gamma = config.learners[0].gamma
    if GAMMA in config.learners[0].parameters and (is_new or gamma != base.learners[0].gamma):
        data["gamma"] = gamma
    if is_new or config.learners != base.learners or "learners" in data:
        table = lesson.get_table(panel)
        data["learners"] = [_serialize_learner(table, learner, {}) for learner in config.learners]
    is_short = len(config.events) <= _MAX_REPEATED_EVENT_COUNT
    if "events" not in data and (config.events != base.events or (is_new and is_short)):
        data["events"] = [serialize_event(event, config.environment) for event in config.events]
    return data


def _serialize_source(source: LessonSource, path: Path | None) -> str:
    if isinstance(source, str):
        return source
    if path is not None:
        with suppress(ValueError):  # on Windows, the two may be on different drives
            return Path(os.path.relpath(source, path.parent)).as_posix()
    return source.as_posix()
