"""An open lesson, with one undo stack for all of its commands."""

import pickle
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path
from threading import Event

from tdviz.core.errors import LessonError
from tdviz.core.files import write_bytes
from tdviz.core.parallel import call_in_worker
from tdviz.lessons.document.serialization import serialize_state
from tdviz.lessons.document.state import DocumentState, Scene
from tdviz.lessons.keys import RawTable
from tdviz.lessons.lesson import Lesson
from tdviz.lessons.loader import MAX_FILE_SIZE, parse_lesson
from tdviz.lessons.writer import format_lesson

_MIN_WORKER_SIZE = 100_000  # bytes of data and text; less is formatted before a process starts


class FileConflictError(LessonError):
    """Saving would overwrite changes that another program made."""


@dataclass(frozen=True, eq=False)
class FileRecord:
    """The file as it was last read or written."""

    name: str
    path: Path | None  # None for a built-in or generated lesson
    text: str
    data: RawTable
    version: int = 0  # counts the changes by other programs

    @classmethod
    def from_lesson(cls, lesson: Lesson, version: int = 0) -> FileRecord:
        """Return the record of the file that `lesson` was read from."""
        return cls(lesson.name, lesson.path, lesson.text, lesson.data, version)

    def read_disk_text(self) -> str | None:
        """Return the file's current text, or None if there is no readable file."""
        try:
            return self.path.read_bytes().decode("utf-8-sig", "replace") if self.path else None
        except OSError:
            return None


class Document:
    def __init__(self, state: DocumentState, is_modified: bool = False) -> None:
        """Open `state`. With `is_modified`, it counts as unsaved, as after a crash."""
        self.state = state
        self.file = FileRecord.from_lesson(state.lesson)
        self.draft: RawTable | None = None  # edits that are not yet valid
        self._revisions = count(1)
        self._saved_revision = self._saved_structure_revision = -1 if is_modified else 0
        self._undo_stack: list[DocumentState] = []
        self._redo_stack: list[DocumentState] = []
        self._merge_key: Hashable = None

    @property
    def title(self) -> str:
        return self.state.lesson.root.title.strip() or Path(self.file.name).stem

    @property
    def is_modified(self) -> bool:
        """Whether closing would lose work. A built-in lesson's settings are not work."""
        if self.file.path is None:
            return self.state.structure_revision != self._saved_structure_revision
        return self.state.revision != self._saved_revision

    @property
    def can_undo(self) -> bool:
        return bool(self._undo_stack or self.draft)

    @property
    def can_redo(self) -> bool:
        return bool(self._redo_stack)

    def record_scene(self, scene: Scene) -> None:
        """Note the steps and views on screen. This is not a command."""
        self.state = self.state.replace_displayed_scene(scene)

    def apply_command(self, new_state: DocumentState, merge_key: Hashable = None) -> None:
        """Make `new_state` current, undoably. Consecutive equal `merge_key`s form one command."""
        old_state = self.state
        revision = old_state.revision
        structure_revision = old_state.structure_revision
        if new_state.lesson is not old_state.lesson or new_state.stops != old_state.stops:
            revision = structure_revision = next(self._revisions)
        elif not new_state.scene.has_same_runs(old_state.scene):
            revision = next(self._revisions)
        if merge_key is None or merge_key != self._merge_key:
            self._undo_stack.append(old_state)
        self._merge_key = merge_key
        self._redo_stack.clear()
        self.draft = None
        self.state = replace(new_state, revision=revision, structure_revision=structure_revision)

    def navigate_to(self, new_state: DocumentState) -> None:
        """Move within or out of the tour. It is a command only if it discards temporary changes."""
        if self.state.has_temporary_changes:
            self.apply_command(new_state)
        else:
            self._merge_key = None
            self.state = new_state

    def undo_command(self) -> None:
        """Discard the draft if there is one, and otherwise undo the latest command."""
        if self.draft is None:
            self._move_state(self._undo_stack, self._redo_stack)
        self.draft = None

    def redo_command(self) -> None:
        """Redo the latest undone command."""
        self.draft = None
        self._move_state(self._redo_stack, self._undo_stack)

    def mark_saved(self, state: DocumentState, file: FileRecord) -> None:
        """Note that `file` holds `state`."""
        self.file = file
        self._saved_revision = state.revision
        self._saved_structure_revision = state.structure_revision
        self._merge_key = None
        if self.state.file_version == state.file_version:
            self.state = replace(self.state, file_version=file.version)

    def apply_reload(self, new_state: DocumentState) -> None:
        """Switch, undoably, to `new_state`, whose lesson another program has written."""
        file = FileRecord.from_lesson(new_state.lesson, self.file.version + 1)
        self.apply_command(new_state)
        self.mark_saved(self.state, replace(file, name=self.file.name))

    def allow_overwrite(self, disk_text: str, disk_lesson: Lesson | None) -> None:
        """Note the user's choice to keep this document over the file, which holds `disk_text`."""
        data = self.file.data if disk_lesson is None else disk_lesson.data
        self.file = replace(self.file, text=disk_text, data=data)
        self.state = replace(self.state, file_version=self.file.version)
        self._saved_revision = -1

    def _move_state(self, source: list[DocumentState], destination: list[DocumentState]) -> None:
        if source:
            destination.append(self.state)
            self.state = source.pop()
            self._merge_key = None


def save_state(
    state: DocumentState, file: FileRecord, path: Path, cancelled: Event | None = None
) -> FileRecord:
    """Write `state` to `path`, with the comments of `file`, and return the new file's record.

    Raises:
        FileConflictError: If `path` is `file`, and holds changes that `state` has not seen.
        LessonError: If it cannot be written, or `cancelled` is set. The old file stays whole.
    """

    def check_cancelled() -> None:
        if cancelled is not None and cancelled.is_set():
            raise LessonError(f"{path} was not written: saving was cancelled")

    data = serialize_state(state, path.absolute())
    create_record = partial(_create_record, data, file.text, state.lesson.text, path)
    is_small = len(pickle.dumps(data)) + len(file.text) < _MIN_WORKER_SIZE
    saved = create_record() if is_small else call_in_worker(create_record, check_cancelled)
    is_same_file = file.path is not None and path.resolve() == file.path.resolve()
    disk_text = file.read_disk_text() if is_same_file else None
    if disk_text is not None and (disk_text != file.text or state.file_version != file.version):
        raise FileConflictError(f"{path} was not written: another program has changed it")
    check_cancelled()
    write_bytes(path, saved.text.encode())
    return replace(saved, version=file.version)


def _create_record(data: RawTable, file_text: str, lesson_text: str, path: Path) -> FileRecord:
    """Return the record of a file at `path` that states `data`, and is known to load."""
    try:
        text = format_lesson(data, file_text)
    except ValueError:  # the user chose to replace a file that is not valid TOML
        text = format_lesson(data, lesson_text)
    if len(text.encode()) > MAX_FILE_SIZE:
        remedy = "reset to clear the timeline, or delete a stop"
        raise LessonError(f"{path} was not written: it would be over 1 MB; {remedy}")
    return FileRecord.from_lesson(parse_lesson(text, str(path), path.absolute()))
