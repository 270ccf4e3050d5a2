"""A bandit's charts, its picture among them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from tdviz.algorithms.naming import list_unused_hues
from tdviz.core.arrays import FloatArray
from tdviz.core.backends import SCALAR_BACKEND
from tdviz.core.formatting import format_number
from tdviz.environments.bandit import Bandit, describe_arm
from tdviz.gui.figures.common import (
    create_history_series,
    fade_series,
    get_time_axis,
    list_sample_sets,
)
from tdviz.gui.figures.rivals import style_rival
from tdviz.gui.models.panel import PanelModel
from tdviz.gui.plotting.figure import Figure, Interval, Note, Series, Shade, get_value_range
from tdviz.gui.theme.palette import Palette
from tdviz.simulation.bandit.simulation import BanditSimulation
from tdviz.simulation.base import Samples

_WEIGHT_COUNT = 40
_MAX_LINE_COUNT = 12  # past this, the arms stand side by side in place of running through time


def shows_arms_as_bars(model: PanelModel) -> bool:
    """Return whether there are too many lines to show over time."""
    arms = len(model.environment.names)
    return model.view.arm is None and (
        _compute_bounds(model, model.selected_index) is not None
        or arms > 4
        or arms * len(model.shown_indices) > _MAX_LINE_COUNT
    )


def _compute_bounds(model: PanelModel, index: int) -> FloatArray | None:
    """Return the upper bounds by which a learner will select its next arm, if it has any."""
    simulation = cast("BanditSimulation", model.simulation)
    state = simulation.learner_states[index]
    arguments = (state.estimates.tolist(), state.pull_counts.tolist(), simulation.step + 1)
    bounds = simulation.learners[index].compute_bounds(SCALAR_BACKEND, *arguments)
    return None if bounds is None else np.array(bounds)


def plot_estimates(model: PanelModel) -> Figure:
    """Return the estimates with their true means."""
    colors = model.colors
    if shows_arms_as_bars(model):
        return _plot_arm_bars(model)
    bandit = cast("Bandit", model.environment)
    samples = model.samples
    arms = range(len(bandit.names)) if model.view.arm is None else [model.view.arm]
    steps = samples["step"]
    is_single_arm = len(arms) == 1
    arm_colors = _assign_arm_colors(model, arms)
    series = []
    if not bandit.is_bernoulli[arms].all() and steps[-1] - steps[-min(2, len(steps))] <= 4:
        pulled = np.isin(samples["arm"][:, model.selected_index], arms)
        rewards = samples["reward"][pulled, model.selected_index]
        dot_size = 6 if get_time_axis(model)[0][1] <= 100 else 2.6
        tint = colors.get_tint(colors.edge, 1 if dot_size > 3 else 0.7)
        is_greedy = samples["greedy"][pulled, model.selected_index]
        for name, rows, color in (
            ("reward", is_greedy, tint),
            ("reward, not greedy", ~is_greedy, colors.error if dot_size > 3 else tint),
        ):
            x = steps[pulled][rows]
            series.append(Series(name, x, rewards[rows], color, "dots", dot_size, click_values=x))
    for arm in arms if np.isfinite(model.true_values).any() else ():
        name = "true mean" if is_single_arm else f"true {bandit.names[arm]}"
        means = samples["means"][:, arm]
        color = arm_colors.get(arm, colors.foreground)
        series.append(
            Series(name, steps, means, color, "dashes", 1.3, name, has_head=True, owner=arm)
        )
    for sample_set, is_previous in list_sample_sets(model):
        for learner in model.shown_indices[::-1]:
            color = colors.get_learner_color(learner)
            name = model.learner_names[learner]
            for index, arm in enumerate(arms):
                label = name if is_single_arm else f"{bandit.names[arm]}: {name}"
                short_label = (
                    bandit.names[arm]
                    if len(model.shown_indices) == 1 and not is_single_arm
                    else label
                )
                tint = colors.get_tint(color, 1 - 0.5 * index / max(1, len(arms) - 1))
                x = sample_set["step"]
                y = sample_set["values"][:, learner, arm]
                line = Series(
                    label,
                    x,
                    y,
                    arm_colors.get(arm, tint),
                    "line",
                    2.4,
                    short_label,
                    arm_colors.get(arm, color),
                    True,
                    click_values=x,
                )
                series.append(
                    fade_series(line, colors) if is_previous else style_rival(line, colors)
                )
    x_range, x_ticks = get_time_axis(model)
    lines = [each.y for each in series if each.kind != "dots" or bandit.step_limit is not None]
    if bandit.is_bernoulli[arms].all():  # one early click would put an estimate far off the scale
        lines = [y[len(y) // 10 :] for y in lines]
    y_range = get_value_range(*lines, _list_reward_bounds(model, list(arms)))
    notes = list(_iterate_pull_notes(model, True))
    if any(each.color == colors.error and len(each.x) for each in series):
        notes.append(Note("● not greedy", colors.error))
    shades = list(_create_season_shades(bandit, x_range, colors))
    return Figure(
        series,
        x_range,
        y_range,
        model.table.step_unit,
        x_ticks=x_ticks,
        shades=shades,
        notes=notes,
    )


def _assign_arm_colors(model: PanelModel, arms: Sequence[int]) -> dict[int, str]:
    """Return a color for each of `arms` if they are the rivals: several arms of one learner.

    No arm has a learner's hue, which stands for that learner in the card beside the chart.
    """
    hues = list_unused_hues(model.hues)
    if len(model.shown_indices) > 1 or not 1 < len(arms) <= len(hues):
        return {}
    return {arm: model.theme.colors.learners[hue] for arm, hue in zip(arms, hues, strict=False)}


def _list_reward_bounds(model: PanelModel, arms: list[int]) -> list[float]:
    """The range that the rewards will need, so that the axis holds still."""
    bandit = cast("Bandit", model.environment)
    base_means = cast("BanditSimulation", model.simulation).sampler.base_means[0, arms]
    half_range = (
        np.abs(bandit.amplitude[arms])
        + 2 * bandit.noise[arms]
        + 0.3 * base_means * bandit.is_bernoulli[arms]
    )
    return [*(base_means - half_range), *(base_means + half_range)]


def _create_season_shades(bandit: Bandit, x_range: Interval, colors: Palette) -> Iterator[Shade]:
    if (period := bandit.season_length) is None or x_range[1] - x_range[0] > 40 * period:
        return
    offset = 0.0 if bandit.amplitude[bandit.amplitude != 0][0] > 0 else 0.5
    for year in range(int(x_range[0] // period), int(np.ceil(x_range[1] / period))):
        start = (year + offset) * period
        yield Shade(start, start + period / 2, colors.get_tint(colors.accent, 0.07), "winter")


def _plot_arm_bars(model: PanelModel) -> Figure:
    colors = model.colors
    names = model.environment.names
    shown = model.shown_indices
    x = np.arange(1.0, len(names) + 1)
    width = 0.7 / len(shown)
    series = [
        Series(
            model.learner_names[each],
            x + (index - (len(shown) - 1) / 2) * width,
            model.simulation.get_estimates(each),
            colors.get_tint(colors.get_learner_color(each), 0.75),
            "bars",
            0.9 * width,
            model.learner_names[each] if len(shown) > 1 else "",
            colors.get_learner_color(each),
            click_values=x - 1,
        )
        for index, each in enumerate(shown)
    ]
    series += [
        Series(
            f"true {name}",
            position + np.array([-0.45, 0.45]),
            np.full(2, true_value),
            colors.foreground,
            "dashes",
            1.6,
            owner=arm,
        )
        for arm, (name, position, true_value) in enumerate(
            zip(names, x, model.true_values, strict=True)
        )
    ]
    notes = list(_iterate_pull_notes(model, False))
    for learner, bars in zip(shown, series[: len(shown)], strict=True):
        if (bounds := _compute_bounds(model, learner)) is not None:
            color = colors.get_learner_color(learner)
            rows = np.isfinite(bounds)
            name = f"{bars.name}, bound"
            series.append(
                Series(name, bars.x[rows], bounds[rows], color, "arrows", 2, base=bars.y[rows])
            )
            best = int(bounds.argmax())
            remark = (
                f"{names[best]} leads with {format_number(bounds[best])}"
                if rows.all()
                else "an untried arm comes first"
            )
            notes.insert(0, Note(f"arrow: upper bound; {remark}", color))
    y_range = get_value_range(*(each.y for each in series))
    labels = list(zip(x.tolist(), _list_marked_names(model), strict=True))
    counts = list(zip(x.tolist(), _list_pull_counts(model), strict=True))
    x_range = (0.4, len(names) + 0.6)
    return Figure(series, x_range, y_range, "arm", "estimate", (), labels, counts, notes=notes)


def _list_marked_names(model: PanelModel) -> list[str]:
    """A best arm has a star, unless all arms are equal."""
    is_best = model.true_values == model.true_values.max()
    marks = is_best & ~is_best.all()
    return [
        name + "★" * mark
        for name, mark in zip(model.environment.names, marks.tolist(), strict=True)
    ]


def _list_pull_counts(model: PanelModel) -> list[str]:
    state = cast("BanditSimulation", model.simulation).learner_states[model.selected_index]
    return [f"{count:,}" for count in state.pull_counts.tolist()]


def _iterate_pull_notes(model: PanelModel, lists_arms: bool) -> Iterator[Note]:
    colors = model.colors
    names = _list_marked_names(model)
    owner = f" by {model.learner_names[model.selected_index]}" * (len(model.shown_indices) > 1)
    color = colors.get_learner_color(model.selected_index)
    if lists_arms:
        counts = _list_pull_counts(model)
        arms = range(len(names)) if len(names) <= 4 else [model.view.arm or 0]
        is_numbered = any(name[-1].isdigit() for name in model.environment.names)
        entries = [
            f"{counts[arm]} of {describe_arm(names[arm])}"
            if is_numbered
            else f"{names[arm]} {counts[arm]}"
            for arm in arms
        ]
        yield Note(f"pulls{owner}: {', '.join(entries)}", color)
    else:
        yield Note(f"bottom row: pulls{owner}", color)
    if names != list(model.environment.names):
        yield Note("★ best arm", colors.muted)
    if not lists_arms and np.isfinite(model.true_values).any():
        yield Note("dashed: true mean", colors.muted)


def plot_weights(model: PanelModel) -> Figure:
    """Return the weight of each recent reward in one arm's estimate."""
    colors = model.colors
    simulation = cast("BanditSimulation", model.simulation)
    arm = model.view.arm
    if arm is None:
        pulled = model.timeline.recent.updates[model.selected_index].state
        arm = int(pulled[-1]) if len(pulled) else 0
    series: list[Series] = []
    notes = []
    shown = model.shown_indices
    for index, learner in enumerate(shown):
        each = simulation.get_reward_weights(learner, arm, _WEIGHT_COUNT)
        color = colors.get_learner_color(learner)
        name = model.learner_names[learner]
        age = np.arange(len(each.recent))
        phases = simulation.learner_states[learner].phases
        count = int(simulation.learner_states[learner].pull_counts[arm])
        alpha = phases[0].alpha if phases else simulation.learners[learner].alpha
        if learner == model.selected_index:
            series.insert(
                0, Series(name, age, each.recent, colors.get_tint(color, 0.8), "bars", 0.7)
            )
        else:
            series.append(Series(name, age, each.recent, color, "line" if count > 1 else "markers"))
        x = np.array([_WEIGHT_COUNT + 2.5 + 3 * (index + 0.5) / len(shown)])
        series.append(Series(f"{name}, initial", x, np.array([each.initial]), color, "stems", 3))
        rule = "recent rewards count most"
        if len(phases) > 1:
            rule = "α has varied"
        elif alpha is None:
            rule = "all rewards count the same"
        weight = "under 0.001" if 0 < each.initial < 0.001 else format_number(each.initial)
        notes.append(Note(f"{name}: {rule}; the first guess now weighs {weight}", color))
    y_range = get_value_range(*(each.y for each in series))
    x_ticks = [
        *((age, str(age)) for age in range(0, _WEIGHT_COUNT, 10)),
        (_WEIGHT_COUNT + 4, "guess"),
    ]
    label = f"k, pulls of {describe_arm(model.environment.names[arm])} ago"
    return Figure(
        series,
        (-1, _WEIGHT_COUNT + 7),
        y_range,
        label,
        "weight",
        x_ticks,
        notes=notes,
    )


def plot_optimal_share(model: PanelModel) -> Figure:
    """Return the percentage of pulls so far that were of a best arm."""
    if model.environment.step_limit is not None:
        return Figure(message="Given pulls alone do not say which arm is best.")

    @np.errstate(all="ignore")
    def compute_percentage(samples: Samples, learner: int) -> np.ndarray:
        return np.asarray(100 * samples["optimal"][:, learner] / samples["step"])

    x_range, x_ticks = get_time_axis(model)
    series = [
        replace(each, has_head=not each.is_faint)
        for each in create_history_series(model, compute_percentage, model.shown_indices)
    ]
    return Figure(series, x_range, (0, 100), model.table.step_unit, "% so far", x_ticks)
