"""Open the form on a new problem or on the current one, preview it, and apply it."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from tdviz.core.errors import LessonError
from tdviz.gui.window.document_manager import DocumentManager, prepare_lesson
from tdviz.gui.window.panel_container import PanelContainer
from tdviz.gui.window.preferences import Preferences
from tdviz.gui.workers.background import BackgroundQueue
from tdviz.lessons.document.commands import check_editable, replace_lesson
from tdviz.lessons.document.document import Document
from tdviz.lessons.document.state import DocumentState
from tdviz.lessons.lesson import Lesson
from tdviz.teaching.descriptions import summarize_problem
lazy from tdviz.gui.form.problem_form import ProblemForm
lazy from tdviz.lessons.form.fields import (
    ProblemFields,
    create_problem,
    read_fields,
    revise_problem,
)
lazy from tdviz.lessons.form.methods import MethodChoice

_DRAFT_KEY = "problem_draft"
_DRAFT_DELAY_MS = 1500


class ProblemController(QObject):
    """What was typed and not applied is kept: a new problem's even between runs of the program."""

    problem_opened = Signal()  # a new one, with experience to work through

    def __init__(
        self,
        documents: DocumentManager,
        panels: PanelContainer,
        background: BackgroundQueue,
        preferences: Preferences,
    ) -> None:
        super().__init__(panels)
        self._documents = documents
        self._panels = panels
        self._background = background
        self._preferences = preferences
        self._form: ProblemForm | None = None
        self._old_fields: ProblemFields | None = None  # None while the form is on a new problem
        self._revision_drafts: dict[ProblemFields, ProblemFields] = {}  # by the old fields
        self._is_previewing = False
        self._draft_timer = QTimer(self, singleShot=True, interval=_DRAFT_DELAY_MS)
        self._draft_timer.timeout.connect(self._store_draft)
        panels.form_requested.connect(self.open_current_problem)

    def open_new_problem(self) -> None:
        """Open the form, on what was last typed into it and not opened."""
        fields = ProblemFields().select_kind("chain")
        with suppress(ValueError, TypeError, LookupError):  # there is no draft, or a damaged one
            draft = ProblemFields(**json.loads(self._preferences.get_value(_DRAFT_KEY)))
            methods = tuple(MethodChoice(*each) for each in draft.methods)
            fields = replace(draft.select_kind(draft.kind_key), methods=methods)
        self._old_fields = None
        self._open_form(fields)

    def open_current_problem(self) -> None:
        """Open the form on the active panel."""
        self._documents.about_to_change.emit()
        state = self._documents.capture_state()
        try:
            check_editable(state)
        except LessonError as error:
            self._documents.error_reported.emit(str(error))
            return
        self._old_fields = old_fields = read_fields(state, self._panels.model.name)
        self._open_form(self._revision_drafts.get(old_fields, old_fields))

    def _open_form(self, fields: ProblemFields) -> None:
        self._panels.pause_all()
        if self._form is None:
            self._form = ProblemForm(self._panels.theme, self._panels.window())
            self._form.fields_changed.connect(self._request_preview)
            self._form.fields_changed.connect(self._draft_timer.start)
            self._form.apply_requested.connect(self._apply_form)
            self._form.rejected.connect(self._store_draft)
        self._form.open_fields(fields, self._old_fields is None)
        self._request_preview()

    def _create_builder(self, fields: ProblemFields) -> Callable[[object], Lesson]:
        """Return the background job that makes the lesson of `fields`."""
        if (old_fields := self._old_fields) is None:
            return lambda _: prepare_lesson(create_problem(fields))
        state = self._documents.state
        return lambda _: prepare_lesson(revise_problem(state, fields, old_fields))

    def _request_preview(self) -> None:
        """One preview is built at a time. If the fields have changed meanwhile, another follows."""
        if self._is_previewing or (form := self._form) is None:
            return
        self._is_previewing = True
        fields = form.fields

        def show_result(result: Lesson | LessonError) -> None:
            self._is_previewing = False
            if not form.isVisible():
                return
            if form.fields != fields:
                self._request_preview()
            elif isinstance(result, LessonError):
                form.show_error(result)
            else:
                form.preview.show_panel(result, fields.kind.panel)
                form.show_summary(
                    summarize_problem(result.get_config(fields.kind.panel).environment)
                )

        self._background.submit_job("", self._create_builder(fields), show_result, show_result)

    def _apply_form(self) -> None:
        form = self._form
        assert form is not None
        fields = form.fields
        old_fields = self._old_fields

        def open_lesson(lesson: Lesson) -> None:
            if not form.isVisible() or form.fields != fields:
                return  # it was applied already, or the user has typed on
            self._draft_timer.stop()
            form.accept()
            if old_fields is not None:
                self._revision_drafts.pop(old_fields, None)
                if fields != old_fields:
                    self._documents.apply_command(partial(replace_lesson, lesson=lesson))
                return
            self._preferences.set_value(_DRAFT_KEY, "")
            self._documents.show_document(
                Document(DocumentState.from_lesson(lesson), is_modified=True)
            )
            if fields.text.strip():
                self.problem_opened.emit()
            else:
                self._panels.controller.set_editing(True)

        self._background.submit_job(
            "Reading the problem…", self._create_builder(fields), open_lesson, form.show_error
        )

    def _store_draft(self) -> None:
        assert self._form is not None
        self._draft_timer.stop()
        if self._old_fields is None:
            self._preferences.set_value(_DRAFT_KEY, json.dumps(asdict(self._form.fields)))
        else:
            self._revision_drafts[self._old_fields] = self._form.fields
