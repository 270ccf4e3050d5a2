"""Charts of the run on screen that more than one kind of panel uses."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from tdviz.core.arrays import AnyArray, IntArray
from tdviz.core.records import Update, Updates
from tdviz.environments.mrp import MarkovRewardProcess
from tdviz.gui.figures.rivals import style_rival
from tdviz.gui.models.panel import PanelModel
from tdviz.gui.plotting.figure import (
    Figure,
    Interval,
    Series,
    Shade,
    Ticks,
    get_log_range,
    get_value_range,
    round_up,
)
from tdviz.gui.theme.palette import Palette
from tdviz.simulation.base import Samples
from tdviz.simulation.history import smooth_curve
from tdviz.teaching.noise import denoise_errors

_MAX_AXIS_CHARACTER_COUNT = 18  # with more, some stems would lose their states' names
_MIN_STEM_COUNT = 9
_MAX_STEM_COUNT = 60
_EARLY_STEP_COUNT = 100
_MAX_RAW_EPISODE_COUNT = 20
_SMOOTHING_SHARE = 0.1  # of the episode axis


def get_time_axis(model: PanelModel) -> tuple[Interval, Ticks | None]:
    """Return the range of the step axis, and its ticks if they are fixed."""
    simulation = model.simulation
    # The first few pulls, taken one by one, would be lost on an axis of several seasons.
    if simulation.chart_span is None or (
        0 < simulation.step <= _EARLY_STEP_COUNT and not model.playback.is_playing
    ):
        min_length = model.environment.step_limit or min(20, 9 * simulation.default_rate)
        return (0, min_length if simulation.step <= min_length else round_up(simulation.step)), None
    first = model.timeline.first_chart_step
    tick_steps = [first + simulation.chart_span / 3 * each for each in range(4)]
    return (first, tick_steps[-1]), [(x, f"{x:,.0f}") for x in tick_steps]


def list_sample_sets(model: PanelModel) -> list[tuple[Samples, bool]]:
    """Return the samples to plot, each with whether they precede a whole-run change."""
    sets = [(model.run.previous_samples, True), (model.samples, False)]
    return [(samples, is_previous) for samples, is_previous in sets if samples]


def create_history_series(
    model: PanelModel, read_column: Callable[[Samples, int], AnyArray], learners: list[int]
) -> Iterator[Series]:
    """Yield a line of `read_column` for each of `learners`, after its faded former line."""
    colors = model.colors
    for samples, is_previous in list_sample_sets(model):
        for learner in learners:
            name = model.learner_names[learner]
            color = colors.get_learner_color(learner)
            steps = samples["step"]
            series = Series(
                name, steps, read_column(samples, learner), color, label=name, click_values=steps
            )
            yield fade_series(series, colors) if is_previous else style_rival(series, colors)


def fade_series(series: Series, colors: Palette) -> Series:
    """Return `series` as it is shown after a whole-run change has replaced it."""
    faded = colors.get_tint(series.color, 0.3)
    name = f"{series.name}, before"
    return replace(
        series, name=name, color=faded, width=1.6, label="", has_head=False, is_faint=True
    )


def plot_errors(model: PanelModel) -> Figure:
    """Return the latest updates' errors as stems, a page at a time."""
    if model.selected_learner.is_batch:
        return _plot_batch_errors(model)
    step = model.simulation.step
    half = _MAX_STEM_COUNT // 2
    first = max(0, (step - half - 1) // half * half) if step > _MAX_STEM_COUNT else 0
    updates = model.timeline.recent.updates[model.selected_index]
    x = updates.columns.get("visit_step", updates.step)
    figure = _plot_stems(model, updates[x > first], x[x > first], first, _get_page_size(step))
    steps = model.timeline.recent.transitions
    if (
        steps is None
        or model.selected_learner.is_planner
        or not isinstance(model.environment, MarkovRewardProcess)
        or not model.environment.is_terminal.any()
    ):
        return figure
    steps = steps[steps.step > first]
    return _label_stems(model, figure, steps.step, steps.state, steps.episode, _get_page_size(step))


def _plot_batch_errors(model: PanelModel) -> Figure:
    """One step changes many states, visited or not, so each change has a position of its own."""
    recent = model.timeline.recent
    assert recent.transitions is not None
    updates = recent.updates[model.selected_index]
    updates = updates[denoise_errors(updates, model.environment) != 0][-_MAX_STEM_COUNT:]
    x = np.arange(1, len(updates) + 1)
    episodes = recent.transitions.episode[recent.transitions.step.searchsorted(updates.step)]
    page_size = _get_page_size(len(updates))
    figure = _plot_stems(model, updates, x, 0, page_size)
    return replace(
        _label_stems(model, figure, x, updates.state, episodes, page_size), x_label="episode"
    )


def _get_page_size(stem_count: int) -> int:
    return next((size for size in (_MIN_STEM_COUNT, 18, 30) if stem_count <= size), _MAX_STEM_COUNT)


def _plot_stems(
    model: PanelModel, updates: Updates[Update], x: IntArray, first: int, page_size: int
) -> Figure:
    """Return the errors of `updates` at `x`, on an axis of `page_size` positions after `first`."""
    colors = model.colors
    error = denoise_errors(updates, model.environment)
    is_latest = updates.step == model.simulation.step
    series = [
        Series(
            "error", x[rows], error[rows], color, "stems", width, click_values=updates.step[rows]
        )
        for rows, color, width in (
            (~is_latest, colors.get_tint(colors.error, 0.55), 3.5),
            (is_latest, colors.error, 4.5),
        )
    ]
    return Figure(series, (first + 0.4, first + page_size + 0.6), get_value_range(error), "step")


def _label_stems(
    model: PanelModel,
    figure: Figure,
    x: IntArray,
    states: IntArray,
    episodes: IntArray,
    page_size: int,
) -> Figure:
    """Return `figure` with the consecutive positions `x` named by state, and grouped by episode."""
    names = model.environment.names
    start_rows = np.flatnonzero(np.diff(episodes, prepend=0))
    starts = (x[start_rows] - 0.5).tolist()
    ends = [*starts[1:], *(x[-1:] + 0.5).tolist()]
    spans = list(zip(starts, ends, episodes[start_rows].tolist(), strict=True))
    prefix = "episode " if page_size == _MIN_STEM_COUNT else ""
    longest = max(len(names[state]) for state in model.environment.estimated_indices)
    labels = [(each, names[state]) for each, state in zip(x.tolist(), states.tolist(), strict=True)]
    labels = labels if page_size * longest <= _MAX_AXIS_CHARACTER_COUNT else []
    groups = [((start + end) / 2, f"{prefix}{number:,}") for start, end, number in spans]
    card = model.colors.card
    return replace(
        figure,
        x_ticks=(),
        x_label="step" if labels or not groups else "episode",
        shades=[Shade(start, end, card) for start, end, number in spans if number % 2 == 0],
        point_labels=labels or groups,
        group_labels=groups if labels else (),
    )


def plot_rms_error(model: PanelModel) -> Figure:
    """Return the RMS error over time."""
    if np.isnan(model.simulation.true_values[model.environment.estimated_indices]).any():
        return Figure(message="There is no known truth to measure an error against.")
    series = list(
        create_history_series(
            model, lambda samples, index: samples["rms"][:, index], model.shown_indices
        )
    )
    log = model.uses_log_scale
    x_range, x_ticks = get_time_axis(model)
    diverged = {
        model.learner_names[each]
        for each in model.shown_indices
        if model.simulation.has_diverged(each)
    }
    series = [
        replace(each, label=f"{each.label}: diverged") if each.label in diverged else each
        for each in series
    ]
    y_range = (get_log_range if log else get_value_range)(*(each.y for each in series))
    return Figure(series, x_range, y_range, model.table.step_unit, "RMS error", x_ticks, log=log)


def plot_returns(model: PanelModel) -> Figure:
    """Return the return of each episode, or on a long axis its trailing mean."""
    colors = model.colors
    sample_sets = list_sample_sets(model)
    counts = (samples["episodes"][:, model.shown_indices].max() for samples, _ in sample_sets)
    length = round_up(max([10, *counts]))
    window = round(_SMOOTHING_SHARE * length) if length > _MAX_RAW_EPISODE_COUNT else 1
    series = []
    for samples, is_previous in sample_sets:
        for learner in model.shown_indices:
            episodes = samples["episodes"][:, learner]
            name = model.learner_names[learner]
            rows = np.flatnonzero(np.diff(episodes, prepend=0))
            x = episodes[rows]
            y = smooth_curve(x, samples["return"][rows, learner], window)
            color = colors.get_learner_color(learner)
            line = Series(
                name,
                x,
                y,
                color,
                label=name,
                has_head=True,
                click_values=samples["step"][rows],
            )
            series.append(fade_series(line, colors) if is_previous else style_rival(line, colors))
    # The first episodes are so poor that they would flatten the rest.
    y_range = get_value_range(*(each.y[len(each.y) // 4 :] for each in series))
    y_label = f"return, smoothed over {window:,}" if window > 1 else "return"
    return Figure(series, (0, length), y_range, "episode", y_label)
