"""The curves of learners that share a chart."""

from collections.abc import Sequence
from dataclasses import replace

from tdviz.algorithms.base import Algorithm
from tdviz.algorithms.naming import MAX_COLORED_COUNT
from tdviz.gui.plotting.figure import Series
from tdviz.gui.theme.palette import Palette


def style_rival(series: Series, colors: Palette) -> Series:
    """Return a learner's `series`: thin, pale and behind the others if the learner has no hue."""
    if series.color != colors.muted:
        return series
    return replace(
        series,
        color=colors.get_tint(colors.edge, 0.8),
        label_color=colors.muted,
        width=0.7 * series.width,
        is_background=True,
    )


def list_curve_labels(names: Sequence[str], learners: Sequence[Algorithm]) -> list[str]:
    """Return `names`, or for many learners of one algorithm what differs, such as "n = 4"."""
    parameter = learners[0].featured_parameter
    is_one_algorithm = len(set(map(type, learners))) == 1
    if parameter is None or not is_one_algorithm or len(learners) <= MAX_COLORED_COUNT:
        return list(names)
    labels = [each.name or parameter.describe_value(each.get_value(parameter)) for each in learners]
    return labels if len(set(labels)) == len(labels) else list(names)
