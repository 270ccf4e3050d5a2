"""Export a lesson without a window, for the command line and for the window's worker."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QSize

from tdviz.core.errors import LessonError, create_unknown_error
from tdviz.core.files import write_bytes, write_text
from tdviz.gui.export.options import ExportOptions, ProgressCounter
from tdviz.gui.export.page import render_page
from tdviz.gui.export.page_plan import describe_plan, plan_page
from tdviz.gui.export.panel_pictures import export_panel_picture
from tdviz.gui.export.rendering import PICTURE_FORMATS
from tdviz.gui.export.slides import render_slides
from tdviz.gui.panels.specs import PANEL_SPECS
from tdviz.gui.system import get_application
from tdviz.gui.theme.scaling import compute_scale
from tdviz.gui.theme.theme import Theme
from tdviz.lessons.document.state import DocumentState, Scene
from tdviz.lessons.lesson import Lesson
from tdviz.lessons.running import resolve_run_length
from tdviz.reports.replay import Replay
from tdviz.reports.run_data import format_run_csv
from tdviz.reports.worked_steps import format_latex, format_markdown
from tdviz.simulation.runner import SimulationRunner
from tdviz.teaching.descriptions import create_caption

_SUFFIXES = (*PICTURE_FORMATS, "html", "gif", "csv", "md", "tex")
_TEXT_BLOCK_SIZE = 512  # steps between two reports of progress


def export_lesson(lesson: Lesson, options: ExportOptions, report: Callable[[int], object]) -> str:
    """Write `options.output`, and return a remark on what it includes, or an empty string.

    `report` receives each further per cent, and may raise to cancel.
    """
    suffix = options.suffix
    if suffix not in _SUFFIXES:
        raise LessonError(f"{options.output}: the name must end in one of .{', .'.join(_SUFFIXES)}")
    if options.tour or suffix == "html":
        return _export_whole_lesson(lesson, options, ProgressCounter(report))
    _export_panels(lesson, options, report)
    return ""


def _export_whole_lesson(lesson: Lesson, options: ExportOptions, progress: ProgressCounter) -> str:
    is_page = options.suffix == "html"
    if not is_page and options.suffix != "pdf":
        raise LessonError(f"{options.output}: --tour writes a PDF; give a name that ends in .pdf")
    for key in ("chart", "view", "start", *(() if is_page else ("panel", "episodes", "steps"))):
        if getattr(options, key):
            raise LessonError(
                f"--{key} does not apply to {'a page' if is_page else '--tour'}; leave it out"
            )
    get_application(headless=True)
    size = QSize(*options.size)
    theme = Theme()
    theme.set_appearance(options.palette, 1 if is_page else compute_scale(size, 1, 0, True), True)
    if not is_page:
        write_bytes(options.output, render_slides(lesson, theme, size, progress.add_fraction))
        return ""
    stops = plan_page(lesson, options.panel, options.episodes, options.steps)
    write_text(options.output, [render_page(lesson.title, stops, theme, progress.add_fraction)])
    return describe_plan(stops)


def _export_panels(lesson: Lesson, options: ExportOptions, report: Callable[[int], object]) -> None:
    suffix = options.suffix
    caption = None
    if options.present:
        lesson, options, caption = _select_presented(lesson, options)
    panel = lesson.resolve_panel(options.panel)
    charts = list(PANEL_SPECS[panel].pages)
    if options.chart not in (None, *charts):
        raise create_unknown_error("chart", options.chart, charts)
    if options.start and suffix != "gif":
        raise LessonError("--start is for a GIF; leave it out")
    length = resolve_run_length(lesson, panel, options.episodes, options.steps)
    progress = ProgressCounter(report)
    if suffix in ("md", "tex") or (suffix == "csv" and options.chart in (None, "table")):
        config = lesson.get_config(panel)
        total = max(1, length.count * len(config.learners))
        replay = Replay(
            config, length, lambda count: progress.add_fraction(count / total), _TEXT_BLOCK_SIZE
        )
        format_document = format_markdown if suffix == "md" else format_latex
        chunks = (
            format_run_csv(replay) if suffix == "csv" else format_document(replay, lesson.title)
        )
        write_text(options.output, chunks)
    else:
        export_panel_picture(lesson, panel, length, options, caption, progress)


def _select_presented(
    lesson: Lesson, options: ExportOptions
) -> tuple[Lesson, ExportOptions, tuple[str, str]]:
    """Return what `--present` opens at, with its caption: the first stop, or else the lesson."""
    stops = DocumentState.from_lesson(lesson).stops
    is_specified = (options.panel, options.episodes, options.steps) != (None, None, None)
    if stops and (scene := stops[0].scene) and not is_specified:
        lesson = replace(stops[0].lesson or lesson, panel_states=scene.panels)
        options = replace(options, panel=scene.active_panel, steps=scene.active_state.position)
        return lesson, options, (stops[0].name, stops[0].caption)
    panel = options.panel or Scene.from_lesson(lesson).active_panel
    simulation = SimulationRunner(lesson.get_config(panel)).create_simulation()
    text = create_caption(lesson.get_table(panel).caption, simulation)
    return lesson, replace(options, panel=panel), (lesson.title, text)
