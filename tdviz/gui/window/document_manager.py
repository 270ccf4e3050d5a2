"""The documents that a window has open, and the commands on the current one."""

import os
from collections.abc import Callable, Hashable
from dataclasses import replace
from enum import Enum, auto
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from tdviz.core.errors import LessonError
from tdviz.gui.workers.background import BackgroundQueue
from tdviz.lessons.document.commands import apply_edit, replace_displayed_lesson
from tdviz.lessons.document.document import Document
from tdviz.lessons.document.state import DocumentState, Scene
from tdviz.lessons.edits.base import Edit
from tdviz.lessons.keys import RawTable
from tdviz.lessons.lesson import Lesson, PanelState
from tdviz.lessons.loader import load
from tdviz.simulation.runner import SimulationRunner

DISCARDED_DRAFT_MESSAGE = "The edit that was not yet valid has been left out."
_MAX_UNMODIFIED_COUNT = 40  # documents that are kept although they have no unsaved changes


class Transition(Enum):
    OPEN = auto()  # another document
    REVISION = auto()
    STOP = auto()


class DocumentManager(QObject):
    about_to_change = Signal()  # whatever is being typed must be committed now
    scene_changed = Signal(object)  # a Transition; the panels must display the current state
    document_opened = Signal(bool)  # whether for the first time
    state_changed = Signal()  # the stops, the undo stack, the draft or the modified flag
    error_reported = Signal(str)  # an empty text withdraws the previous error

    def __init__(
        self,
        lesson: Lesson,
        capture_scene: Callable[[], Scene],
        background: BackgroundQueue,
        parent: QObject,
    ) -> None:
        """Open `lesson`. `capture_scene` returns what the panels display."""
        super().__init__(parent)
        self.document = Document(DocumentState.from_lesson(lesson))
        self.documents = [self.document]  # least recently shown first
        self._capture_scene = capture_scene
        self._background = background

    @property
    def state(self) -> DocumentState:
        return self.document.state

    def capture_state(self) -> DocumentState:
        """Return the current state, with the steps and views that are displayed."""
        self.document.record_scene(self._capture_scene())
        return self.document.state

    def capture_lesson(self) -> Lesson:
        """Return the displayed lesson with its displayed runs, for an export."""
        state = self.capture_state()
        lesson = replace(state.displayed_lesson, panel_states=state.displayed_scene.panels)
        if state.current_stop is None or state.current_stop.lesson is None:
            return replace(lesson, name=self.document.file.name)
        return lesson

    def find_document(self, source: str | Path) -> Document | None:
        """Return the open document of `source`, a built-in name or a path."""
        for document in reversed(self.documents):
            path = document.file.path
            if isinstance(source, str):
                if path is None and document.file.name == source:
                    return document
            elif path is not None and os.path.realpath(path) == os.path.realpath(source):
                return document
        return None

    def open_lesson(self, source: str | Path) -> None:
        """Show the built-in lesson or file `source`, as it was left if it is already open."""
        if document := self.find_document(source):
            self.show_document(document)
            return
        self._background.submit_job(
            f"Opening {Path(source).name}…",
            lambda _: load_state(source),
            lambda state: self.show_document(Document(state), is_first_visit=True),
            self._report_error,
        )

    def show_document(self, document: Document, is_first_visit: bool = False) -> None:
        """Make `document` the current one."""
        self.about_to_change.emit()
        self.capture_state()
        had_draft = self.discard_draft()
        self.document = document
        others = [each for each in self.documents if each is not document]
        evicted = [each for each in others if not each.is_modified][:-_MAX_UNMODIFIED_COUNT]
        self.documents = [*(each for each in others if each not in evicted), document]
        self.scene_changed.emit(Transition.OPEN)
        self.state_changed.emit()
        self.document_opened.emit(is_first_visit)
        if had_draft:
            self.error_reported.emit(DISCARDED_DRAFT_MESSAGE)

    def record_panel_command(self, panel: str, previous: PanelState, merge_key: Hashable) -> None:
        """Make undoable what a controller has just done to `panel`, which was in `previous`."""
        scene = self._capture_scene()
        draft = self.document.draft
        self.document.record_scene(scene.replace_panel(panel, previous))
        self.document.apply_command(self.state.replace_displayed_scene(scene), merge_key)
        if draft is not None:
            self.error_reported.emit(DISCARDED_DRAFT_MESSAGE)
        self.state_changed.emit()

    def apply_command(
        self, command: Callable[[DocumentState], DocumentState], merge_key: Hashable = None
    ) -> None:
        """Replace the current state by `command`'s result, undoably."""
        state = self.capture_state()
        try:
            new_state = command(state)
        except LessonError as error:
            self.error_reported.emit(f"Not applied: {error}")
            return
        self.document.apply_command(new_state, merge_key)
        if new_state.displayed_scene is not state.displayed_scene:
            self.scene_changed.emit(Transition.REVISION)
        self.state_changed.emit()

    def navigate_tour(self, move: Callable[[DocumentState], DocumentState]) -> None:
        """Go to the state that `move` returns. It is undoable if temporary changes are lost."""
        self.about_to_change.emit()
        self.document.draft = None
        self.document.navigate_to(move(self.capture_state()))
        self.scene_changed.emit(Transition.STOP)
        self.state_changed.emit()

    def edit_problem(self, panel: str, edit: Edit, keeps_draft: bool) -> None:
        """Apply `edit` to `panel`'s table. With `keeps_draft`, an invalid result is held."""
        document = self.document
        state = self.capture_state()
        draft = document.draft

        def validate_edit(_: object) -> tuple[RawTable, DocumentState | LessonError]:
            data = apply_edit(state, panel, edit, draft)
            try:
                lesson = prepare_lesson(state.displayed_lesson.replace_data(data))
                return data, replace_displayed_lesson(state, lesson)
            except LessonError as error:
                return data, error

        def accept_edit(result: tuple[RawTable, DocumentState | LessonError]) -> None:
            data, outcome = result
            if document is not self.document:
                self.error_reported.emit("Not applied: another lesson was opened during the edit")
            elif document.state.stop_index != state.stop_index:
                self.error_reported.emit("Not applied: another stop was visited during the edit")
            elif not document.state.has_same_runs(state) or document.draft is not draft:
                self.edit_problem(panel, edit, keeps_draft)  # another command came first
            elif isinstance(outcome, LessonError):
                document.draft = data if keeps_draft else None
                self.error_reported.emit(f"Not applied{' yet' * keeps_draft}: {outcome}")
                self.state_changed.emit()
            else:
                document.apply_command(outcome)
                self.notify_revised()

        def reject_edit(error: LessonError) -> None:
            self.error_reported.emit(f"Not applied: {error}")
            self.state_changed.emit()

        self._background.submit_job("Applying the edit…", validate_edit, accept_edit, reject_edit)

    def discard_draft(self) -> bool:
        """Drop any edits that are not yet valid. Return whether there were some."""
        had_draft = self.document.draft is not None
        if had_draft:
            self.document.draft = None
            self.state_changed.emit()
        return had_draft

    def undo_command(self) -> None:
        """Undo the latest command, and return to the step at which it was given."""
        self.about_to_change.emit()
        self.capture_state()
        self.document.undo_command()
        self.notify_revised()

    def redo_command(self) -> None:
        """Redo the latest undone command."""
        self.about_to_change.emit()
        self.capture_state()
        self.document.redo_command()
        self.notify_revised()

    def notify_revised(self) -> None:
        """Tell the window that the current document has another state."""
        self.error_reported.emit("")
        self.scene_changed.emit(Transition.REVISION)
        self.state_changed.emit()

    def _report_error(self, error: LessonError) -> None:
        self.error_reported.emit(str(error))


def prepare_lesson(lesson: Lesson) -> Lesson:
    """Return `lesson` after filling the caches that its first frame needs. Safe in any thread."""
    for state in lesson.panel_states.values():
        SimulationRunner(state.config).create_simulation().create_empty_rollout(
            includes_sample=True
        )
    return lesson


def load_state(source: str | Path) -> DocumentState:
    """Return the initial state of the built-in lesson or file `source`. Raises LessonError."""
    return DocumentState.from_lesson(prepare_lesson(load(source)))
