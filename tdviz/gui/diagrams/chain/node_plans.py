"""Candidate sizes and positions of a chain's nodes, from the largest to the most compact."""

import math
from collections.abc import Iterator, Mapping
from itertools import starmap
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF

from tdviz.core.arrays import AnyArray
from tdviz.environments.mrp import MarkovRewardProcess
from tdviz.gui.diagrams.chain.arrangement import arrange_states, wrap_line
from tdviz.gui.diagrams.chain.geometry import list_node_sizes
from tdviz.gui.diagrams.chain.labels import (
    LARGE_TEXT,
    MEDIUM_TEXT,
    SMALL_TEXT,
    TINY_TEXT,
    NodeRows,
    TextMetrics,
    TextSizes,
    list_edge_labels,
)
from tdviz.gui.diagrams.chain.routes import HEAD_CLEARANCE
from tdviz.gui.figures.topology import find_line
from tdviz.gui.painting.canvas import create_rect, to_complex
from tdviz.gui.theme.theme import Theme

_MAX_RADIUS = 66
_MIN_RADIUS = 15
_MAX_NAME_WIDTH = 210
_MIN_TAIL_LENGTH = 16  # of an edge before its label, with the gaps at both rims
_LINE_RADIUS_RATIO = 0.275  # of a node's radius to the pitch of a row
SCALE_GAP = 10  # between a node's rim and the scale's marks
MAX_WRAPPED_LINE_LENGTH = 12  # a longer line that does not fit one row becomes bars
_MAX_ARRANGED_COUNT = 24
# The text sizes, the least length of an edge, and whether labels have margins outside the rows.
_SPACIOUS_ROWS = (
    (LARGE_TEXT, 104, True),
    (LARGE_TEXT, 104, False),
    (MEDIUM_TEXT, 108, True),
    (MEDIUM_TEXT, 84, False),
)
_COMPACT_ROWS = (
    (SMALL_TEXT, 150, True),
    (SMALL_TEXT, 120, False),
    (TINY_TEXT, 150, True),
    (TINY_TEXT, 90, False),
)


class NodePlan(NamedTuple):
    """Nodes with their wrapped names, before their labels and edges are placed."""

    metrics: TextMetrics
    names: list[list[str]]
    centers: AnyArray
    radius: float
    field: QRectF
    is_line: bool = False


def iterate_plans(
    chain: MarkovRewardProcess,
    stated_positions: Mapping[str, complex],
    area: QRectF,
    theme: Theme,
    rows: NodeRows,
    field: QRectF | None,
) -> Iterator[NodePlan]:
    """Yield ways to fit the nodes, from the largest to the most compact."""
    count = len(chain.names)
    line = None if stated_positions else find_line(chain)

    def iterate_line_plans(*all_sizes: TextSizes) -> Iterator[NodePlan]:
        for sizes in all_sizes:
            if line and (plan := _plan_line(chain, line, area, TextMetrics(theme, sizes, rows))):
                yield plan

    def plan_rows(sizes: TextSizes, edge_length: float, has_margins: bool) -> NodePlan:
        positions = wrap_line(chain, line) if line else arrange_states(chain, stated_positions)
        metrics = TextMetrics(theme, sizes, rows)
        return _plan_rows(chain, positions, area, metrics, edge_length, has_margins, field)

    yield from iterate_line_plans(LARGE_TEXT, MEDIUM_TEXT)
    max_count = MAX_WRAPPED_LINE_LENGTH if line else _MAX_ARRANGED_COUNT + len(stated_positions)
    if count > max_count:
        yield from iterate_line_plans(SMALL_TEXT)
        return
    for sizes, edge_length, has_margins in _SPACIOUS_ROWS:
        plan = plan_rows(sizes, edge_length, has_margins)
        if plan.radius >= (2.6 if sizes is LARGE_TEXT else 1.7) * theme.to_pixels(_MIN_RADIUS):
            yield plan
    yield from iterate_line_plans(SMALL_TEXT)
    yield from starmap(plan_rows, _COMPACT_ROWS)


def _plan_line(
    chain: MarkovRewardProcess, line: list[int], area: QRectF, metrics: TextMetrics
) -> NodePlan | None:
    """Return one row, with names above and numbers below, or None if it is too dense."""
    theme = metrics.theme
    # The scale's marks stand before the first node, partly within that node's pitch.
    gutter = metrics.measure_scale(0).real + theme.to_pixels(SCALE_GAP) * metrics.rows.has_scale
    pitch = min(
        area.width() / len(line),
        (area.width() - gutter) / (len(line) - 0.5 + _LINE_RADIUS_RATIO),
        theme.to_pixels(340),
    )
    name_width = pitch - theme.to_pixels(12)
    words = [word for name in chain.names for word in name.split()]
    if max(metrics.numbers_size.real, metrics.measure_name(words).real) > name_width:
        return None
    names = [theme.wrap_text(name, name_width, metrics.sizes.name, True) for name in chain.names]
    above = max(metrics.measure_name(lines).imag for lines in names) + theme.to_pixels(22)
    below = metrics.numbers_size.imag + theme.to_pixels(14)
    radius = min(
        _LINE_RADIUS_RATIO * pitch, (area.height() - above - below) / 2, theme.to_pixels(88)
    )
    radius = min(radius, _get_max_line_radius(chain, pitch, metrics))
    if radius < theme.to_pixels(_MIN_RADIUS) * (1 if metrics.sizes is SMALL_TEXT else 1.7):
        return None
    x = max(area.center().x(), area.left() + gutter + radius + pitch * (len(line) - 1) / 2)
    middle = complex(x, (area.height() + above - below) / 2)
    centers = middle + pitch * (np.argsort(line) - (len(line) - 1) / 2)
    field = create_rect(
        middle,
        pitch * (len(line) - 1),
        min(4 * radius, max(0.0, 2 * min(middle.imag, area.height() - middle.imag) - 1.4 * radius)),
    )
    return NodePlan(metrics, names, centers, radius, field, is_line=True)


def _get_max_line_radius(chain: MarkovRewardProcess, pitch: float, metrics: TextMetrics) -> float:
    """Return the radius at which each straight edge still shows its arrowhead beside its label."""
    labels = list_edge_labels(chain)
    pairs = {(label.source, label.destination) for label in labels}
    node_sizes = list_node_sizes(chain)
    clearance = metrics.theme.get_stroke_width(HEAD_CLEARANCE + _MIN_TAIL_LENGTH)
    return min(
        (
            (pitch - metrics.measure_edge_label(label).real - clearance)
            / float(node_sizes[label.source] + node_sizes[label.destination])
            for label in labels
            if (label.destination, label.source) not in pairs
        ),
        default=math.inf,
    )


def _plan_rows(
    chain: MarkovRewardProcess,
    positions: AnyArray,
    area: QRectF,
    metrics: TextMetrics,
    edge_length: float,
    has_margins: bool,
    fixed_field: QRectF | None,
) -> NodePlan:
    """Return the largest nodes that leave `edge_length` between any two.

    With `has_margins`, labels have space above and below the outer rows, and otherwise beside them.
    """
    theme = metrics.theme
    offsets = (positions - positions[:, None])[np.triu_indices(len(positions), 1)]
    unit_pitch = np.abs(offsets.real[np.abs(offsets.imag) < 0.2]).min(initial=1)
    name_width = area.width() * unit_pitch / (1 + unit_pitch) - theme.to_pixels(14)
    name_width = min(max(name_width, metrics.numbers_size.real), theme.to_pixels(_MAX_NAME_WIDTH))
    names = [theme.wrap_text(name, name_width, metrics.sizes.name, True) for name in chain.names]
    sizes = np.array([measure_block(chain, metrics, *each) for each in enumerate(names)])
    top, bottom = (
        has_margins * sizes.imag[is_outer].max(initial=0) + theme.to_pixels(16)
        for is_outer in (positions.imag < 0.2, positions.imag > 0.8)
    )
    radius = float(theme.to_pixels(_MAX_RADIUS))
    while True:
        left, right = (
            max(
                radius + theme.to_pixels(9),
                sizes.real[is_outer].max(initial=0) / 2 + theme.to_pixels(6),
            )
            if has_margins
            else radius + sizes.real[is_outer].max(initial=0) + theme.to_pixels(16)
            for is_outer in (positions.real < 0.05, positions.real > 0.95)
        )
        if metrics.rows.has_scale:
            left = max(
                left, radius + metrics.measure_scale(0).real + theme.to_pixels(SCALE_GAP + 4)
            )
        field = fixed_field or area.adjusted(left, top + radius, -right, -bottom - radius)
        gap = np.abs(offsets.real * field.width() + 1j * offsets.imag * field.height())
        fits = field.isValid() and gap.min(initial=math.inf) >= 2 * radius + theme.to_pixels(
            edge_length
        )
        fits &= area.contains(field.adjusted(-radius, -radius, radius, radius))
        if fits or radius < theme.to_pixels(_MIN_RADIUS + 5):
            break
        radius *= 0.95
    centers = positions.real * field.width() + 1j * positions.imag * field.height()
    return NodePlan(metrics, names, centers + to_complex(field.topLeft()), radius, field)


def measure_block(
    chain: MarkovRewardProcess, metrics: TextMetrics, state: int, lines: list[str]
) -> complex:
    """Return the size of `state`'s name, as `lines`, above its numbers."""
    name = metrics.measure_name(lines)
    numbers = 0j if chain.is_terminal[state] else metrics.numbers_size
    return complex(max(name.real, numbers.real), name.imag + numbers.imag)
