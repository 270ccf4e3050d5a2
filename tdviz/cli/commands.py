"""What each command does. Imports are lazy, so only the commands that draw load Qt."""

import gc
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any

lazy from tqdm import tqdm

from tdviz.core.errors import LessonError
from tdviz.core.files import write_text
from tdviz.lessons.lesson import Lesson
from tdviz.lessons.loader import (
    DEFAULT_LESSON,
    get_course,
    load,
    read_built_in_text,
    read_built_in_title,
)
lazy from tdviz.gui.application import run_window
lazy from tdviz.gui.export.headless import export_lesson
lazy from tdviz.gui.export.options import ExportOptions
lazy from tdviz.gui.printing.flashcards import print_flashcards
lazy from tdviz.gui.printing.worksheet import print_worksheets
lazy from tdviz.gui.system import describe_missing_library
lazy from tdviz.lessons.experiments import create_lesson_request
lazy from tdviz.lessons.running import count_sweep_steps, resolve_run_length
lazy from tdviz.reports.experiment_data import (
    format_experiment_csv,
    format_experiment_json,
    format_experiment_table,
)
lazy from tdviz.reports.replay import Replay
lazy from tdviz.reports.run_data import format_run_csv, format_run_json
lazy from tdviz.reports.run_table import format_run_table
lazy from tdviz.simulation.experiment import iterate_averages
lazy from tdviz.teaching.worksheets.worksheet import create_worksheets


def _load_lesson(arguments: Namespace) -> Lesson:
    lesson = load(DEFAULT_LESSON if arguments.lesson is None else arguments.lesson)
    output = getattr(arguments, "output", None)
    if output and lesson.path and output.resolve() == lesson.path.resolve():
        raise LessonError(f"{output} is the lesson itself; give -o another name")
    if getattr(arguments, "sweeps", None) is not None:
        arguments.steps = count_sweep_steps(lesson, arguments.panel, arguments.sweeps)
    return lesson.replace_seed(arguments.seed)


def _get_format(arguments: Namespace) -> str:
    """Return --format, or else the format that the output's suffix names, or else "table"."""
    suffix = arguments.output.suffix.lower() if arguments.output else ""
    return str(arguments.format or {".csv": "csv", ".json": "json"}.get(suffix, "table"))


def _write_output(output: Path | None, chunks: Iterable[str]) -> None:
    if output is None:
        sys.stdout.writelines(chunks)
    else:
        write_text(output, chunks)


@contextmanager
def _show_progress(
    total: int, unit: str, is_enabled: bool = True
) -> Iterator[Callable[[int], Any]]:
    if not (is_enabled and sys.stderr.isatty()):
        yield lambda _: None
        return
    with tqdm(total=total, unit=unit, unit_scale=total > 9999, delay=0.5, leave=False) as bar:
        yield bar.update


@contextmanager
def _explain_qt_import_errors() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        if ".so" not in str(error) and "DLL load failed" not in str(error):
            raise
        raise LessonError(describe_missing_library(str(error))) from None


def _list_lessons(arguments: Namespace) -> None:
    if arguments.name is not None:
        _write_output(arguments.output, [read_built_in_text(arguments.name)])
        return
    lines = []
    for group, names in get_course().items():
        lines += [f"{group}\n", *(f"  {name:18}{read_built_in_title(name)}\n" for name in names)]
    _write_output(arguments.output, lines)


def _print_run(arguments: Namespace) -> None:
    lesson = _load_lesson(arguments)
    panel = lesson.resolve_panel(arguments.panel)
    config = lesson.get_config(panel)
    length = resolve_run_length(lesson, panel, arguments.episodes, arguments.steps)
    output_format = _get_format(arguments)
    formatters = {"table": format_run_table, "csv": format_run_csv, "json": format_run_json}
    has_transitions = output_format == "json" and panel == "chain"
    pass_count = 1 if arguments.summary else len(config.learners) + has_transitions
    streams_to_terminal = sys.stdout.isatty() and not (arguments.summary or arguments.output)
    with _show_progress(length.count * pass_count, length.unit, not streams_to_terminal) as advance:
        chunks = formatters[output_format](Replay(config, length, advance), arguments.summary)
        _write_output(arguments.output, chunks)


def _print_experiment(arguments: Namespace) -> None:
    request = create_lesson_request(_load_lesson(arguments), arguments.panel, arguments.runs)
    completed_count = 0
    with _show_progress(request.run_count, "run") as advance:
        for result in iterate_averages(request, lambda: advance(0)):
            advance(result.runs - completed_count)
            completed_count = result.runs
    formatters = {
        "table": format_experiment_table,
        "csv": format_experiment_csv,
        "json": format_experiment_json,
    }
    _write_output(arguments.output, formatters[_get_format(arguments)](result))


def _show_window(arguments: Namespace) -> None:
    gc.disable()  # start-up creates many objects and no garbage; run_window enables it again
    lesson = _load_lesson(arguments)
    with _explain_qt_import_errors():
        run_window(lesson, arguments.theme, arguments.present)


def _export_file(arguments: Namespace) -> None:
    lesson = _load_lesson(arguments)
    with _explain_qt_import_errors(), _show_progress(100, "%") as advance:
        options = {each.name: getattr(arguments, each.name) for each in fields(ExportOptions)}
        remark = export_lesson(lesson, ExportOptions(**options), advance)
    if remark:
        print(remark)


def _write_worksheets(arguments: Namespace) -> None:
    lesson = _load_lesson(arguments)
    lengths = (arguments.episodes, arguments.steps)
    sheets = create_worksheets(lesson, arguments.panel, *lengths, arguments.variants)
    with _explain_qt_import_errors():
        print_worksheets(sheets, arguments.output, arguments.paper, key_path=arguments.key)


def _write_flashcards(arguments: Namespace) -> None:
    with _explain_qt_import_errors():
        print_flashcards(arguments.output, arguments.paper, arguments.compact)


COMMANDS = {
    "lessons": _list_lessons,
    "run": _print_run,
    "experiment": _print_experiment,
    "window": _show_window,
    "export": _export_file,
    "worksheet": _write_worksheets,
    "flashcards": _write_flashcards,
}
