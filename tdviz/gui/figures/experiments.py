"""Charts of many runs: averaged curves, the sweep, and bias against variance."""

from collections.abc import Sequence

import numpy as np

from tdviz.algorithms.base import Algorithm
from tdviz.core.formatting import format_number, format_values
from tdviz.gui.figures.rivals import list_curve_labels, style_rival
from tdviz.gui.plotting.figure import Figure, Note, Series, get_log_range, get_value_range
from tdviz.gui.theme.palette import Palette
from tdviz.simulation.experiment import ExperimentResult
from tdviz.simulation.prediction.target_distribution import TargetDistribution
from tdviz.simulation.request import get_sweep_identity

_AXIS_LABELS = {
    "rms": "RMS error",
    "reward": "reward",
    "optimal": "share optimal",
    "return": "return",
}
_BIN_COUNT = 41


def plot_averages(
    result: ExperimentResult, curve: str, length: int, log: bool, colors: Palette
) -> Figure:
    """Return each learner's mean `curve` over `length` points, with its standard error."""
    series = []
    ranged_parts = []
    for index, learner in enumerate(result.learners):
        mean = learner.curves[curve].mean
        if np.isnan(mean).all() and not learner.diverged:  # a planner has no returns
            continue
        stderr = learner.curves[curve].stderr
        label = f"{learner.name}: diverged" if learner.diverged else learner.name
        x = np.arange(1, len(mean) + 1)
        width = 2.2 if length <= 200 else 1.2
        color = colors.get_learner_color(index)
        line = Series(learner.name, x, mean, color, "line", width, label, stderr=stderr)
        series.append(style_rival(line, colors))
        # A diverged learner, or the very poor first episodes on a grid, would flatten the rest.
        ranged_parts.append(
            mean[:1] if learner.diverged else mean[len(mean) // 20 * (curve == "return") :]
        )
    y_range = get_log_range(*(each.y for each in series)) if log else get_value_range(*ranged_parts)
    return Figure(series, (0, length), y_range, result.unit, _AXIS_LABELS[curve], log=log)


def plot_sweep(
    result: ExperimentResult,
    settings: Sequence[Algorithm],
    selected_index: int,
    curve: str,
    log: bool,
    colors: Palette,
) -> Figure:
    """Return each learner's mean `curve` against α. `settings` holds the learners.

    The curve of `selected_index` is thicker, and each curve has a dot at its best α.
    """
    assert result.alphas is not None
    order = np.argsort(result.alphas)
    alphas = result.alphas[order]
    sign = 1 if curve == "rms" else -1
    series = []
    optima = []
    identities = list(map(get_sweep_identity, settings))
    labels = list_curve_labels([each.name for each in result.learners], settings)
    for index, learner in enumerate(result.learners):
        equal_indices = [i for i, each in enumerate(identities) if each == identities[index]]
        if equal_indices[0] < index:
            continue  # it differs from an earlier learner only in α, so their curves are equal
        is_selected = selected_index in equal_indices
        color = colors.get_learner_color(index)
        if is_selected and color == colors.muted:
            color = colors.get_learner_color(selected_index)
        name = learner.name
        mean = np.where(learner.diverged_at, np.nan, learner.curves[curve].mean)[order]
        label = f"{labels[index]}, diverges" if learner.diverged else labels[index]
        if not settings[index].is_swept:
            series.append(
                style_rival(Series(name, alphas, mean, color, "dashes", 1.8, label), colors)
            )
            optima += [(sign * mean[0], name)] if np.isfinite(mean[0]) else []
            continue
        width = 3.4 if is_selected else 2
        line = Series(
            name, alphas, mean, color, "line", width, label, click_values=alphas, owner=index
        )
        series.append(line := style_rival(line, colors))
        if np.isfinite(mean).any():
            row = int(np.nanargmin(sign * mean))
            x = alphas[row : row + 1]
            y = mean[row : row + 1]
            size = 1.4 if line.is_background else 1.5 + 0.7 * width
            series.append(
                Series(
                    f"{name}, best", x, y, line.color, "markers", size, click_values=x, owner=index
                )
            )
            optima.append((sign * mean[row], f"{name} at {format_number(alphas[row])}"))
    ys = np.concatenate([each.y for each in series])
    if curve == "rms" and not log:  # past the error of not learning at all, nothing is of interest
        ys = ys[ys <= 1.1 * max(np.nan_to_num(each.y[0]) for each in series)]
    y_range = get_log_range(ys) if log else get_value_range(ys, includes_zero=False)
    best = f" (best: {min(optima)[1]})" if optima else ""
    return Figure(
        series,
        (0, alphas[-1] or 1),
        y_range,
        "α",
        _AXIS_LABELS[curve],
        log=log,
        is_sparse=True,
        x_remark=best,
    )


def plot_targets(
    distributions: Sequence[TargetDistribution],
    names: Sequence[str],
    true_value: float,
    colors: Palette,
) -> Figure:
    """Return a histogram of each learner's targets, beside `true_value`."""
    samples = [each.samples[np.abs(each.samples) < 1e150] for each in distributions]
    tails = [np.quantile(each, [0.002, 0.998]) for each in samples if len(each)]
    low, high = get_value_range(*tails, [true_value], includes_zero=False)
    width = (high - low) / (_BIN_COUNT - 1)
    edges = low + width * (np.arange(-1, _BIN_COUNT + 2) - 0.5)
    series = []
    notes = []
    for index, (name, distribution, values) in enumerate(
        zip(names, distributions, samples, strict=True)
    ):
        color = colors.get_learner_color(index)
        if len(values):
            shares = np.histogram(values, edges)[0] / len(values)
            outline = Series(
                name, np.repeat(edges, 2)[1:-1], np.repeat(shares, 2), color, "line", 1.8
            )
            series.append(style_rival(outline, colors))
        numbers = format_values({"bias": distribution.bias, "variance": distribution.variance})
        notes.append(Note(f"{name}: {numbers if len(values) else 'no target'}", color))
    top = get_value_range(*(each.y * (1.1 + 0.25 * min(3, len(notes))) for each in series))[1]
    series.append(
        Series(
            "true value",
            np.full(2, true_value),
            np.array([0, top]),
            colors.foreground,
            "dashes",
            1.3,
        )
    )
    label = "target (dashed: the true value)"
    return Figure(series, (edges[0], edges[-1]), (0, top), label, "share", notes=notes)


def plot_error_decomposition(
    result: ExperimentResult, learner: int, true_value: float, length: int, colors: Palette
) -> Figure:
    """Return a learner's squared error, which over these runs is bias² + variance."""
    value = result.learners[learner].curves["value"]
    with np.errstate(all="ignore"):
        bias = (value.mean - true_value) ** 2
        variance = np.nan_to_num(value.stderr**2 * (result.runs - 1))
    x = np.arange(1, len(bias) + 1)
    parts = (
        ("squared error", bias + variance, colors.get_learner_color(learner)),
        ("bias²", bias, colors.error),
        ("variance", variance, colors.target),
    )
    series = [Series(name, x, y, color, "line", 2, name) for name, y, color in parts]
    return Figure(series, (0, length), get_value_range(series[0].y), result.unit, "squared error")
