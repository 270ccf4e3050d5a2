"""Open the form on a new problem or on the current one, preview it, and apply it."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from itertools import count

from PySide6.QtCore import QObject, QTimer, Signal

from tdviz.core.errors import LessonError
from tdviz.gui.window.dialogs import ask_question
from tdviz.gui.window.document_manager import DocumentManager, prepare_lesson
from tdviz.gui.window.panel_container import PanelContainer
from tdviz.gui.window.preferences import Preferences
from tdviz.gui.workers.background import BackgroundQueue
from tdviz.lessons.document.commands import leave_tour
from tdviz.lessons.document.document import Document
from tdviz.lessons.document.state import DocumentState
from tdviz.lessons.lesson import Lesson
from tdviz.teaching.descriptions import summarize_problem
lazy from tdviz.gui.form.problem_form import ProblemForm
lazy from tdviz.gui.form.revision import Revision
lazy from tdviz.lessons.form.fields import DEFAULT_TITLE, ProblemFields, create_problem
lazy from tdviz.lessons.form.methods import MethodChoice

type _DraftKey = tuple[Document, int | None, str]  # with the stop's index and the panel

_DRAFT_KEY = "problem_draft"
_DRAFT_DELAY_MS = 1500


class ProblemController(QObject):
    """What was typed and not applied is kept: a new problem's even between runs of the program."""

    problem_opened = Signal()  # a new one, with experience to work through
    close_approved = Signal()  # the user has discarded a draft that blocked closing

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
        self._revision: Revision | None = None  # None while the form is on a new problem
        self._revision_drafts: dict[_DraftKey, Revision] = {}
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
        self._revision = None
        self._open_form(fields)

    def open_current_problem(self) -> None:
        """Open the form on the active panel, with any changes that were typed and not applied."""
        self._documents.about_to_change.emit()
        self._open_revision(self._panels.model.name)

    def confirm_close(self) -> bool:
        """Return whether no change is unapplied, outside tours. Otherwise ask about one draft."""
        if self._form is not None and self._form.isVisible():
            self._form.reject()
        key = next((key for key in self._revision_drafts if key[1] is None), None)
        if key is None:
            return True
        document, _, panel = key

        def review_draft() -> None:
            self._documents.show_document(document)
            self._documents.navigate_tour(leave_tour)
            self._open_revision(panel)

        def discard_draft() -> None:
            del self._revision_drafts[key]
            self.close_approved.emit()

        text = f"You typed changes to “{document.title}” into the form, and did not apply them."
        choices = {"Show them": review_draft, "Discard": discard_draft}
        ask_question(self._panels.window(), "unapplied", text, choices)
        return False

    def _open_revision(self, panel: str) -> None:
        state = self._documents.capture_state()
        draft = self._revision_drafts.pop((self._documents.document, state.stop_index, panel), None)
        self._revision = draft.rebase_onto(state) if draft else Revision.from_state(state, panel)
        self._open_form(self._revision.fields)

    def _open_form(self, fields: ProblemFields) -> None:
        self._panels.pause_all()
        if self._form is None:
            self._form = ProblemForm(self._panels.theme, self._panels.window())
            self._form.fields_changed.connect(self._request_preview)
            self._form.fields_changed.connect(self._draft_timer.start)
            self._form.apply_requested.connect(self._apply_form)
            self._form.accepted.connect(self._draft_timer.stop)
            self._form.rejected.connect(self._store_draft)
        self._form.open_fields(fields, self._revision is None)
        self._request_preview()

    def _create_builder(self, fields: ProblemFields) -> Callable[[object], Lesson]:
        """Return the background job that makes the lesson of `fields`."""
        if self._revision is not None:
            revision = replace(self._revision, fields=fields)
            return lambda _: prepare_lesson(revision.create_lesson())
        titled_fields = replace(fields, title=fields.title.strip() or self._find_unused_title())
        return lambda _: prepare_lesson(create_problem(titled_fields))

    def _find_unused_title(self) -> str:
        used_titles = {document.title for document in self._documents.documents}
        titles = (f"{DEFAULT_TITLE} {number}".removesuffix(" 1") for number in count(1))
        return next(title for title in titles if title not in used_titles)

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

        def accept_lesson(lesson: Lesson) -> None:
            if not form.isVisible() or form.fields != fields:
                return  # it was applied already, or the user has typed on
            if self._revision is None:
                self._open_new_lesson(form, lesson)
            else:
                self._apply_revision(form, replace(self._revision, fields=fields), lesson)

        self._background.submit_job(
            "Reading the problem…", self._create_builder(fields), accept_lesson, form.show_error
        )

    def _open_new_lesson(self, form: ProblemForm, lesson: Lesson) -> None:
        form.accept()
        self._preferences.set_value(_DRAFT_KEY, "")
        self._documents.show_document(Document(DocumentState.from_lesson(lesson), is_modified=True))
        if form.fields.text.strip():
            self.problem_opened.emit()
        else:
            self._panels.controller.set_editing(True)

    def _apply_revision(self, form: ProblemForm, revision: Revision, lesson: Lesson) -> None:
        if not revision.changes:
            form.accept()
        elif self._documents.state.displayed_lesson is revision.seen_lesson:
            form.accept()
            self._documents.apply_command(partial(revision.apply_to, lesson=lesson))
        else:
            self._ask_about_conflict(form, revision)

    def _ask_about_conflict(self, form: ProblemForm, revision: Revision) -> None:
        def apply_changes() -> None:
            state = self._documents.capture_state()
            self._revision = replace(
                revision.rebase_onto(state), seen_lesson=state.displayed_lesson
            )
            form.open_fields(self._revision.fields, is_new=False)
            self._apply_form()

        text = (
            f"“{self._documents.document.title}” has changed since you began typing, in its file "
            "or in the window. Applying replaces the new contents of each field that you changed."
        )
        choices = {"Apply mine": apply_changes, "Discard mine": form.accept}
        ask_question(form, "conflict", text, choices)

    def _store_draft(self) -> None:
        """Keep a new problem's fields on disk, and a revision's if its form has closed."""
        assert self._form is not None
        self._draft_timer.stop()
        fields = self._form.fields
        if self._revision is None:
            self._preferences.set_value(_DRAFT_KEY, json.dumps(asdict(fields)))
        elif not self._form.isVisible() and fields != self._revision.base_fields:
            draft = replace(self._revision, fields=fields)
            key = (self._documents.document, draft.base.stop_index, fields.kind.panel)
            self._revision_drafts[key] = draft
