"""Show the current document in the panels, and pass their changes back to it."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QAbstractSpinBox, QLineEdit

from tdviz.gui.widgets.banner import Banner
from tdviz.gui.widgets.base import CanvasWidget
from tdviz.gui.widgets.inline_editor import InlineEditor
from tdviz.gui.window.actions import Controllers
from tdviz.gui.window.document_manager import DISCARDED_DRAFT_MESSAGE, Transition
from tdviz.lessons.edits.base import Edit
from tdviz.lessons.loader import DEFAULT_LESSON

_ERROR_TOPIC = "document"


class DocumentBinding(QObject):
    def __init__(
        self, window: CanvasWidget, controllers: Controllers, captions: Banner, messages: Banner
    ) -> None:
        super().__init__(window)
        self._window = window
        self._controllers = controllers
        self._documents = documents = controllers.documents
        self._panels = panels = controllers.panels
        self._captions = captions
        self._messages = messages
        self._displayed_name = ""
        documents.about_to_change.connect(self._commit_typing)
        documents.scene_changed.connect(self.show_scene)
        documents.document_opened.connect(self._handle_document_opened)
        documents.state_changed.connect(self._update_editors)
        documents.error_reported.connect(self._show_document_error)
        panels.command_applied.connect(documents.record_panel_command)
        panels.edit_requested.connect(self._edit_problem)
        panels.editing_changed.connect(self._handle_editing)

    def show_scene(self, transition: Transition) -> None:
        """Display the current document's scene."""
        state = self._documents.state
        lesson = state.displayed_lesson
        is_new_lesson = transition is Transition.OPEN or lesson.name != self._displayed_name
        self._displayed_name = lesson.name
        self._messages.clear_message(None if transition is Transition.OPEN else "saved")
        if transition is Transition.OPEN:
            self._captions.clear_message()
        lessons = [state.lesson, *(stop.lesson for stop in state.stops if stop.lesson)]
        self._controllers.appearance.update_scale(max(len(each.panels) for each in lessons))
        self._panels.retain_panels(lessons)
        self._panels.show_scene(
            lesson, state.displayed_scene, is_new_lesson, transition is Transition.STOP
        )
        if transition is Transition.OPEN:
            self._controllers.practice.hide_deck()
            self._window.setFocus()

    def _commit_typing(self) -> None:
        for editor in self._window.findChildren(InlineEditor):
            editor.close_editor()
        if isinstance(self._window.focusWidget(), QLineEdit | QAbstractSpinBox):
            self._window.setFocus()

    def _handle_document_opened(self, is_first_visit: bool) -> None:
        state = self._documents.state
        tour = self._controllers.tour
        if (
            is_first_visit
            and state.stops
            and (state.lesson.root.tour or self._window.theme.is_presenting)
        ):
            tour.visit_stop(0)
        elif state.tour is None and state.lesson.name != DEFAULT_LESSON and state.notes:
            tour.toggle_notes()
        tour.report_broken_stops()

    def _show_document_error(self, text: str) -> None:
        if text:
            self._messages.show_message(text, is_error=True, topic=_ERROR_TOPIC)
        else:
            self._messages.clear_message(_ERROR_TOPIC)

    def _edit_problem(self, panel: str, edit: Edit) -> None:
        self._documents.edit_problem(panel, edit, self._panels.panels[panel].model.editor.is_active)

    def _handle_editing(self) -> None:
        is_editing = any(panel.model.editor.is_active for panel in self._panels.panels.values())
        if is_editing and self._documents.state.tour is None:
            self._captions.clear_message()  # if an edit removed the notes, the nodes would move
        if not is_editing and self._documents.discard_draft():
            self._messages.show_status(DISCARDED_DRAFT_MESSAGE)

    def _update_editors(self) -> None:
        document = self._documents.document
        data = document.draft or document.state.displayed_lesson.data
        for name, panel in self._panels.panels.items():
            panel.model.editor.set_table(data[name], is_valid=document.draft is None)
