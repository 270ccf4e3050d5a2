"""Export panels, with no window, as a picture, an animation or a chart's data."""

import math
from collections.abc import Iterator
from dataclasses import replace

from PySide6.QtCore import QObject, QSize

from tdviz.core.errors import LessonError, create_unknown_error
from tdviz.core.files import open_atomically, write_bytes, write_text
from tdviz.gui.export.images import FRAME_MS, Pixels, write_gif
from tdviz.gui.export.options import ExportOptions, ProgressCounter
from tdviz.gui.export.picture import PANEL, WINDOW, Picture
from tdviz.gui.export.rendering import extract_pixels, record_vectors, render_image
from tdviz.gui.models.panel import PanelModel
from tdviz.gui.models.transport import TransportController
from tdviz.gui.panels.experiment_pages import ExperimentPage
from tdviz.gui.plotting.chart import Chart
from tdviz.gui.system import get_application
from tdviz.gui.theme.scaling import MIN_PANEL_WIDTH, compute_scale
from tdviz.gui.theme.theme import Theme
from tdviz.lessons.lesson import Lesson, PanelState
from tdviz.reports.replay import Replay
from tdviz.simulation.config import MAX_STEP_COUNT, RunLength
from tdviz.simulation.families import get_family

_MAX_ANIMATION_SECONDS = 20  # a longer range of steps is played faster


def export_panel_picture(
    lesson: Lesson,
    panel: str,
    length: RunLength,
    options: ExportOptions,
    caption: tuple[str, str] | None,
    progress: ProgressCounter,
) -> None:
    """Write `options.output`, with `panel` after `length`. A `caption` selects presenter mode."""
    end_steps = _find_end_steps(lesson, panel, length, options)
    get_application(headless=True)
    owner = QObject()
    models = _create_models(lesson, end_steps, options, owner)
    try:
        with _create_picture(models, options, caption) as picture:
            _write_picture(picture, models, options, lesson.title, progress)
    finally:
        for model in models:
            model.experiments.worker.kill_process()


def _find_end_steps(
    lesson: Lesson, panel: str, length: RunLength, options: ExportOptions
) -> dict[str, int]:
    """Return each shown panel's last step. The others play as long as `panel`, or stay as saved."""
    state = lesson.panel_states[panel]
    if length.estimate_step_count(state.config.environment) > MAX_STEP_COUNT:
        raise LessonError(f"a picture shows at most {MAX_STEP_COUNT:,} steps; ask for fewer")
    has_length = options.episodes is not None or options.steps is not None
    if not has_length and lesson.root.is_given("format") and lesson.get_table(panel).show:
        length = RunLength(steps=state.position)  # a saved step, even if it is 0
    end_step = (
        Replay(state.config, length).finish_run().step if length.steps is None else length.steps
    )
    if not 0 <= options.start <= end_step:
        raise LessonError(f"--start must be from 0 to {end_step:,}, the last step")
    end_steps = {panel: end_step}
    if options.panel is None and options.chart is None:
        seconds = end_step / _get_default_rate(state)
        for name, other in lesson.panel_states.items():
            saved_step = 0 if has_length else other.position
            end_steps.setdefault(name, saved_step or round(seconds * _get_default_rate(other)))
    return end_steps


def _get_default_rate(state: PanelState) -> int:
    return get_family(state.config.environment).simulation_type.default_rate


def _create_models(
    lesson: Lesson, end_steps: dict[str, int], options: ExportOptions, owner: QObject
) -> list[PanelModel]:
    panel_count = 1 if options.panel or options.chart else len(lesson.panels)
    scale = compute_scale(
        QSize(*options.size), panel_count, 4 if options.chart else 0, options.present
    )
    theme = Theme(parent=owner)
    theme.set_appearance(options.palette, scale, options.present)
    models = []
    for name, end_step in end_steps.items():
        state = replace(lesson.panel_states[name], position=end_step)
        if options.panel or options.chart:
            chart = options.chart or state.view.chart
            view = replace(
                state.view,
                is_alone=True,
                chart=chart,
                main=options.chart or state.view.main,
                chart_view=options.view or state.view.chart_view,
            )
            state = replace(state, view=view)
        models.append(PanelModel.from_state(lesson, name, state, theme, owner))
        models[-1].timeline.continue_replay()
    filling = [model for model in models if model.view.fills_window]
    fitting_count = max(1, options.size[0] // theme.to_pixels(MIN_PANEL_WIDTH))
    return filling[:1] or (models if len(models) <= fitting_count else models[:1])


def _create_picture(
    models: list[PanelModel], options: ExportOptions, caption: tuple[str, str] | None
) -> Picture:
    theme = models[0].theme
    if caption is not None:
        return Picture(models, WINDOW, QSize(*options.size), theme, caption)
    part = options.chart or (PANEL if options.panel else WINDOW)
    size = QSize(*options.size)
    if options.chart:
        size -= QSize(theme.to_pixels(72), theme.to_pixels(80))
    elif options.panel:
        size -= QSize(theme.to_pixels(28), theme.to_pixels(70))
    return Picture(models, part, size, theme)


def _write_picture(
    picture: Picture,
    models: list[PanelModel],
    options: ExportOptions,
    title: str,
    progress: ProgressCounter,
) -> None:
    page = picture.root
    if options.view is not None and not options.present:
        if not isinstance(page, ExperimentPage):
            raise LessonError("--view is for the charts runs, sweep and bias; leave it out")
        if options.view not in page.view_names:
            raise create_unknown_error("view", options.view, page.view_names)
    for model in models:
        model.experiments.worker.wait_for_result()
    picture.refresh_views()
    outcome = models[0].experiments.get_outcome(options.chart or "")
    if outcome and isinstance(outcome.result, LessonError):
        raise outcome.result
    widget = picture.widget
    if options.suffix == "gif":
        with open_atomically(options.output) as file:
            write_gif(
                file, _render_frames(picture, models, options.start, progress), picture.theme.colors
            )
    elif options.suffix == "csv":
        if not isinstance(widget, Chart):
            raise LessonError("this picture has no data of its own; leave out --chart")
        write_text(options.output, widget.figure.iterate_csv())
    elif options.suffix == "png":
        image = render_image(widget, picture.theme, 2 if options.chart else 1)
        write_bytes(options.output, extract_pixels(image).encode_png())
    else:
        write_bytes(options.output, record_vectors(widget, picture.theme, options.suffix, title)())


def _render_frames(
    picture: Picture, models: list[PanelModel], start_step: int, progress: ProgressCounter
) -> Iterator[Pixels]:
    frame_duration = FRAME_MS / 1000
    lead = models[0]
    duration = min(
        _MAX_ANIMATION_SECONDS, (lead.timeline.step - start_step) / lead.playback.default_rate
    )
    controllers = [TransportController(model) for model in models]
    for controller in controllers:
        model = controller.model
        playback = model.playback
        playback.end_step = model.timeline.step
        playback.frame_timeout = math.inf
        model.timeline.seek_step(start_step if model is lead else 0)
        if duration and playback.remaining_step_count:
            playback.rate = playback.remaining_step_count / duration
            playback.start_playing()
    while True:
        picture.refresh_views()
        yield extract_pixels(render_image(picture.widget, picture.theme))
        if not any(model.playback.needs_clock for model in models):
            return
        for controller in controllers:
            controller.advance_time(frame_duration)
        progress.add_fraction(frame_duration / max(duration, frame_duration))
