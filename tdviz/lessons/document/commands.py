"""The commands that change a document. Each returns a new state, and none touches a file."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace

from tdviz.core.errors import LessonError
from tdviz.lessons.document.notes import remove_outdated_caption
from tdviz.lessons.document.serialization import serialize_state
from tdviz.lessons.document.state import DocumentState, Scene, Stop, TourPosition
from tdviz.lessons.edits.base import SNAPSHOTS_KEY, Edit
from tdviz.lessons.keys import RawTable
from tdviz.lessons.lesson import Lesson
from tdviz.lessons.schema.fields import validate_name


def visit_stop(state: DocumentState, index: int) -> DocumentState:
    """Return the state at the stop `index`, or at the nearest stop, without temporary changes."""
    if not state.stops:
        return replace(state, tour=None)
    index = min(max(index, 0), len(state.stops) - 1)
    return replace(state, tour=TourPosition(index, state.get_stop_scene(index)))


def leave_tour(state: DocumentState) -> DocumentState:
    """Return the state outside the tour. The step and view stay if the lesson has the same runs."""
    scene = state.displayed_scene
    if state.displayed_lesson is state.lesson and scene.has_same_runs(state.scene):
        state = replace(state, scene=scene)
    return replace(state, tour=None)


def add_stop(state: DocumentState, name: str, caption: str = "") -> DocumentState:
    """Return the state with a stop of what is displayed: after the current stop, or else last."""
    stop = _capture_stop(state, validate_name(name), caption)
    if state.tour is None:
        return replace(state, stops=(*state.stops, stop))
    return _insert_stop(state, state.tour.stop_index + 1, stop)


def add_lesson_stop(state: DocumentState, lesson: Lesson) -> DocumentState:
    """Return the state at a new stop that shows `lesson` as its file opens."""
    scene = _trim_scene(Scene.from_lesson(lesson))
    name = " ".join(lesson.title.split())
    stop = Stop(name, "", scene, lesson.path or lesson.name, lesson)
    return _insert_stop(state, state.tour.stop_index + 1 if state.tour else len(state.stops), stop)


def duplicate_stop(state: DocumentState, index: int) -> DocumentState:
    """Return the state at a copy of the stop `index`, placed after it."""
    stop = state.stops[index]
    return _insert_stop(state, index + 1, replace(stop, name=f"{stop.name} (copy)"))


def update_stop(state: DocumentState, index: int) -> DocumentState:
    """Return the state in which the stop `index` shows what is displayed."""
    old_stop = state.stops[index]
    return _replace_stop(state, index, _capture_stop(state, old_stop.name, old_stop.caption))


def rename_stop(state: DocumentState, index: int, name: str) -> DocumentState:
    """Return the state in which the stop `index` has `name`. Raises LessonError."""
    return _replace_stop(state, index, replace(state.stops[index], name=validate_name(name)))


def set_stop_caption(state: DocumentState, index: int, caption: str) -> DocumentState:
    """Return the state in which the stop `index` has `caption`."""
    return _replace_stop(state, index, replace(state.stops[index], caption=caption))


def move_stop(state: DocumentState, index: int, new_index: int) -> DocumentState:
    """Return the state in which the stop `index` is at `new_index`."""
    order = list(range(len(state.stops)))
    order.insert(new_index, order.pop(index))
    tour = state.tour and replace(state.tour, stop_index=order.index(state.tour.stop_index))
    return replace(state, stops=tuple(state.stops[each] for each in order), tour=tour)


def remove_stop(state: DocumentState, index: int) -> DocumentState:
    """Return the state without the stop `index`. If it is displayed, its successor is visited."""
    tour = state.tour
    state = replace(state, stops=state.stops[:index] + state.stops[index + 1 :])
    if tour is None or tour.stop_index < index:
        return state
    if tour.stop_index == index:
        return visit_stop(state, index)
    return replace(state, tour=replace(tour, stop_index=tour.stop_index - 1))


def set_root_texts(state: DocumentState, texts: Mapping[str, str]) -> DocumentState:
    """Return the state whose lesson has `texts`, such as its title. An empty one is removed."""
    data = {key: value for key, value in {**state.lesson.data, **texts}.items() if value != ""}
    root = state.lesson.root.model_copy(update=texts)
    return replace(state, lesson=replace(state.lesson, data=data, root=root))


def apply_edit(state: DocumentState, panel: str, edit: Edit, draft: RawTable | None) -> RawTable:
    """Return the displayed lesson's data after `edit` of `panel`'s table. It may be invalid.

    Args:
        state: The state to edit.
        panel: The panel whose table `edit` receives.
        edit: The change. It may raise LessonError.
        draft: The invalid result of earlier edits, to continue from.
    """
    state = state.detach_displayed()
    data = deepcopy(draft or serialize_state(state, state.lesson.path))
    first_panel = state.lesson.panels[0]
    data[panel][SNAPSHOTS_KEY] = [
        snapshot
        for bookmark in data.get("bookmarks", ())
        if "lesson" not in bookmark
        for snapshot in (bookmark, *bookmark.get("other_panels", ()))
        if snapshot.get("panel", first_panel).strip().casefold() == panel
    ]
    edit(data[panel])
    del data[panel][SNAPSHOTS_KEY]
    remove_outdated_caption(state.lesson, panel, data[panel])
    return data


def replace_lesson(state: DocumentState, lesson: Lesson) -> DocumentState:
    """Return the state of `lesson`, a new version of `state`'s, at the same stop, if any."""
    new_state = replace(DocumentState.from_lesson(lesson), file_version=state.file_version)
    if (
        state.scene.active_panel in lesson.panels
        and not new_state.scene.active_state.view.fills_window
    ):
        scene = replace(new_state.scene, active_panel=state.scene.active_panel)
        new_state = replace(new_state, scene=scene)
    return new_state if state.tour is None else visit_stop(new_state, state.tour.stop_index)


def replace_displayed_lesson(state: DocumentState, lesson: Lesson) -> DocumentState:
    """Return the state that displays the edited `lesson`. During a tour, only the tour changes."""
    if state.tour is None:
        return replace_lesson(state, lesson)
    scene = replace_lesson(state.detach_displayed(), lesson).scene
    return replace(state, tour=replace(state.tour, scene=scene, edited_lesson=lesson))


def reload_lesson(state: DocumentState, lesson: Lesson, old_data: RawTable) -> DocumentState:
    """Return the state of `lesson`, whose file held `old_data` before another program changed it.

    A panel stays at its step, unless the file now names another.
    """
    new_state = replace_lesson(state, lesson)
    scene = new_state.scene
    for panel in lesson.panels:
        is_same_position = lesson.data[panel].get("position") == old_data.get(panel, {}).get(
            "position"
        )
        if panel in state.scene.panels and is_same_position:
            position = state.scene.panels[panel].position
            scene = scene.replace_panel(panel, replace(scene.panels[panel], position=position))
    return replace(new_state, scene=scene)


def _trim_scene(scene: Scene) -> Scene:
    """Return `scene` without the panels that its active panel covers."""
    if scene.active_state.view.fills_window:
        return replace(scene, panels={scene.active_panel: scene.active_state})
    return scene


def _capture_stop(state: DocumentState, name: str, caption: str) -> Stop:
    if state.tour is not None and state.tour.edited_lesson is not None:
        cause = "a stop cannot have a problem of its own"
        raise LessonError(f"{cause}; leave the tour, and edit the problem for all of its stops")
    stop = Stop(name, caption, _trim_scene(state.displayed_scene))
    current = state.current_stop
    if current is not None and current.lesson is not None:
        return replace(stop, source=current.source, lesson=current.lesson)
    return stop


def _insert_stop(state: DocumentState, index: int, stop: Stop) -> DocumentState:
    stops = (*state.stops[:index], stop, *state.stops[index:])
    return visit_stop(replace(state, stops=stops), index)


def _replace_stop(state: DocumentState, index: int, stop: Stop) -> DocumentState:
    old_stop = state.stops[index]
    state = replace(state, stops=(*state.stops[:index], stop, *state.stops[index + 1 :]))
    if state.current_stop is stop and stop.scene is not old_stop.scene:
        return visit_stop(state, index)
    return state
