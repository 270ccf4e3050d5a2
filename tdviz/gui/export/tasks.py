"""The worker tasks that write files for the window. Only the worker needs the lazy imports."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tdviz.core.worker_protocol import TaskContext
from tdviz.lessons.document.state import DocumentState
from tdviz.lessons.lesson import Lesson
lazy from tdviz.gui.export.headless import export_lesson
lazy from tdviz.gui.export.options import ExportOptions
lazy from tdviz.gui.printing.flashcards import print_flashcards
lazy from tdviz.gui.printing.worksheet import print_worksheets
lazy from tdviz.lessons.document.serialization import serialize_state
lazy from tdviz.teaching.worksheets.worksheet import create_worksheets


def write_lesson_export(
    path: Path, lesson: Lesson, options: Mapping[str, Any], context: TaskContext
) -> str:
    """Export `lesson` to `path` with `options`, sending the percentage that is complete."""
    percent = 0

    def report_progress(increment: int) -> None:
        nonlocal percent
        context.check_cancelled()
        if increment:
            percent += increment
            context.send_result(percent)

    return export_lesson(lesson, ExportOptions(path, **options), report_progress)


def write_document_export(
    path: Path, state: DocumentState, options: Mapping[str, Any], context: TaskContext
) -> str:
    """Export `state`'s lesson with its stops, as it would be saved."""
    lesson = state.lesson.replace_data(serialize_state(state, state.lesson.path))
    return write_lesson_export(path, lesson, options, context)


def write_worksheets(
    path: Path,
    lesson: Lesson,
    options: Mapping[str, Any],
    paper: str,
    key_path: Path | None,
    context: TaskContext,
) -> str:
    """Write the worksheets of `options` to `path`, and keys to `key_path` if given."""
    print_worksheets(
        create_worksheets(lesson, **options), path, paper, context.check_cancelled, key_path
    )
    return f"The key is in {key_path.name}." if key_path else ""


def write_flashcards(path: Path, paper: str, is_compact: bool, context: TaskContext) -> None:
    """Write the flashcards to `path`."""
    print_flashcards(path, paper, is_compact)
