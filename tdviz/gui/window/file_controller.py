"""Keep documents and their files in step: save, follow changes on disk, and resolve conflicts."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from tdviz.core.errors import LessonError
from tdviz.gui.widgets.banner import Banner, Choice
from tdviz.gui.window.dialogs import ask_to_save, choose_file
from tdviz.gui.window.document_manager import DocumentManager, prepare_lesson
from tdviz.gui.window.preferences import Preferences
from tdviz.gui.workers.background import BackgroundQueue
from tdviz.lessons.document.commands import reload_lesson
from tdviz.lessons.document.document import Document, FileConflictError, FileRecord, save_state
from tdviz.lessons.lesson import Lesson
from tdviz.lessons.loader import load

type Callback = Callable[[], object]

_LESSON_FORMATS = {"toml": "Lessons"}
_FILE_TOPIC = "file"
_CHECK_DELAY_MS = 50  # so that a save by this window is recorded first, and not parsed again


class FileController(QObject):
    close_approved = Signal()  # the user has answered one question that blocked closing

    def __init__(
        self,
        documents: DocumentManager,
        background: BackgroundQueue,
        preferences: Preferences,
        messages: Banner,
        dialog_parent: QWidget,
    ) -> None:
        super().__init__(dialog_parent)
        self._documents = documents
        self._background = background
        self._preferences = preferences
        self._messages = messages
        self._dialog_parent = dialog_parent
        self._discarded: list[Document] = []  # for one attempt to close
        self._reported_text: str | None = None  # the text on disk that was last acted on
        self._watcher = QFileSystemWatcher(self)
        check_timer = QTimer(self, singleShot=True, interval=_CHECK_DELAY_MS)
        check_timer.timeout.connect(self._check_file)
        for signal in (self._watcher.fileChanged, self._watcher.directoryChanged):
            signal.connect(lambda _: check_timer.start())
        documents.document_opened.connect(self._follow_document)

    def suggest_path(self, suffix: str) -> Path:
        """Return a path beside the current lesson: its stem, followed by `suffix`."""
        file = self._documents.document.file
        return (file.path.parent if file.path else Path.cwd()) / f"{Path(file.name).stem}{suffix}"

    def choose_lesson(self, accept: Callable[[Path], object]) -> None:
        """Ask for a lesson file, and pass it to `accept`."""
        choose_file(self._dialog_parent, "Open a lesson", _LESSON_FORMATS, accept)

    def save_document(self, on_saved: Callback | None = None) -> None:
        """Save the current document to its file, or to one that the user chooses."""
        if path := self._documents.document.file.path:
            self._save_to_path(on_saved, path)
        else:
            self.save_document_as(on_saved)

    def save_document_as(self, on_saved: Callback | None = None, suffix: str = ".toml") -> None:
        """Save the current document to a file that the user chooses."""
        accept = partial(self._save_to_path, on_saved)
        path = self.suggest_path(suffix)
        choose_file(self._dialog_parent, "Save this moment", _LESSON_FORMATS, accept, path)

    def confirm_close(self) -> bool:
        """Return whether nothing is unsaved. Otherwise ask about one document."""
        discarded = self._discarded
        self._discarded = []  # so that Cancel revokes the earlier answers
        documents = self._documents
        modified = [
            each for each in documents.documents if each.is_modified and each not in discarded
        ]
        if not modified:
            return True
        if documents.document not in modified:
            documents.show_document(modified[0])

        def continue_closing(*newly_discarded: Document) -> None:
            self._discarded = [*discarded, *newly_discarded]
            self.close_approved.emit()

        save = partial(self.save_document, continue_closing)
        discard = partial(continue_closing, documents.document)
        ask_to_save(self._dialog_parent, documents.document.title, save, discard)
        return False

    def _save_to_path(self, on_saved: Callback | None, path: Path) -> None:
        self._documents.about_to_change.emit()
        if self._background.is_busy:  # an edit or a save is under way, and this one follows it
            retry = partial(self._start_save, self._documents.document, on_saved, path)
            self._background.submit_job(f"Saving {path.name}…", lambda _: None, lambda _: retry())
        else:
            self._start_save(self._documents.document, on_saved, path)

    def _start_save(self, document: Document, on_saved: Callback | None, path: Path) -> None:
        self._documents.capture_state()
        state = document.state

        def finish_save(file: FileRecord) -> None:
            document.mark_saved(state, file)
            self._watch_file()
            self._documents.state_changed.emit()
            note = " Temporary changes were not saved." if state.has_temporary_changes else ""
            self._messages.show_message(f"Saved {path}{'.' * bool(note)}{note}", topic="saved")
            if on_saved:
                on_saved()

        def report_failure(error: LessonError) -> None:
            if isinstance(error, FileConflictError) and document is self._documents.document:
                self._read_file(
                    partial(self._ask_about_conflict, partial(self.save_document, on_saved))
                )
            else:
                self._messages.show_error(error)

        work = partial(save_state, state, document.file, path)
        self._background.submit_job(f"Saving {path.name}…", work, finish_save, report_failure)

    def _follow_document(self) -> None:
        self._watch_file()
        self._check_file()

    def _watch_file(self) -> None:
        self._reported_text = None
        if watched := self._watcher.files() + self._watcher.directories():
            self._watcher.removePaths(watched)
        path = self._documents.document.file.path
        if path and path.exists():
            # Many editors replace a file instead of writing to it, which only its directory shows.
            self._watcher.addPaths([str(path), str(path.parent)])
            self._preferences.add_recent_path(path)

    def _check_file(self) -> None:
        file = self._documents.document.file
        if file.path is None or (text := file.read_disk_text()) is None:
            return
        if str(file.path) not in self._watcher.files():
            self._watcher.addPath(str(file.path))
        if text == file.text:
            if self._reported_text is not None:
                self._reported_text = None
                self._messages.clear_message(_FILE_TOPIC)
        elif text != self._reported_text:
            self._reported_text = text
            self._read_file(self._handle_external_change)

    def _read_file(self, accept: Callable[[str, Lesson | LessonError], object]) -> None:
        """Pass the current file's text to `accept`, with its lesson or why it is not one."""
        document = self._documents.document
        file = document.file

        def read_lesson(_: object) -> tuple[str, Lesson | LessonError]:
            assert file.path is not None
            try:
                lesson = prepare_lesson(load(file.path))
            except LessonError as error:
                return file.read_disk_text() or "", error
            return lesson.text, lesson

        def deliver_lesson(result: tuple[str, Lesson | LessonError]) -> None:
            if document is self._documents.document:
                accept(*result)

        self._background.submit_job(f"Reading {Path(file.name).name}…", read_lesson, deliver_lesson)

    def _handle_external_change(self, text: str, lesson: Lesson | LessonError) -> None:
        document = self._documents.document
        if text == document.file.text:  # it was this window's own save
            return
        self._messages.clear_message(_FILE_TOPIC)
        if isinstance(lesson, LessonError):
            text = f"{lesson}. The last good version stays on show."
            self._messages.show_message(text, is_error=True, topic=_FILE_TOPIC)
        elif lesson.data == document.file.data:  # only comments or layout, which a save keeps
            document.file = replace(document.file, text=text)
        elif document.is_modified:
            self._ask_about_conflict(None, text, lesson)
        else:
            self._take_file_version(lesson)

    def _take_file_version(self, lesson: Lesson) -> None:
        documents = self._documents
        documents.about_to_change.emit()
        document = documents.document
        document.apply_reload(reload_lesson(documents.capture_state(), lesson, document.file.data))
        documents.notify_revised()

    def _ask_about_conflict(
        self, on_kept: Callback | None, text: str, lesson: Lesson | LessonError
    ) -> None:
        document = self._documents.document

        def keep_own_version() -> None:
            document.allow_overwrite(text, lesson if isinstance(lesson, Lesson) else None)
            self._documents.state_changed.emit()
            if on_kept:
                on_kept()

        choices: list[Choice] = [("Keep mine", keep_own_version)]
        if isinstance(lesson, Lesson):
            choices.append(("Take the file's", partial(self._take_file_version, lesson)))
        choices.append(("Save mine as a copy", partial(self.save_document_as, None, "-copy.toml")))
        name = Path(document.file.name).name
        question = (
            f"Another program has changed {name}, and so have you. Nothing is overwritten yet."
        )
        self._messages.show_question(question, choices, _FILE_TOPIC)
