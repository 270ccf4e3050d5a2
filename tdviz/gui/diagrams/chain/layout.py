"""Lay out a chain: the largest nodes whose labels and edges do not collide."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QRectF

from tdviz.core.arrays import AnyArray
from tdviz.environments.mrp import MarkovRewardProcess
from tdviz.gui.diagrams.chain.geometry import ChainGeometry, NodeLabel, list_node_sizes
from tdviz.gui.diagrams.chain.labels import (
    MEDIUM_TEXT,
    EdgeLabel,
    NodeRows,
    TextMetrics,
    list_edge_labels,
)
from tdviz.gui.diagrams.chain.node_plans import (
    MAX_WRAPPED_LINE_LENGTH,
    SCALE_GAP,
    NodePlan,
    iterate_plans,
    measure_block,
)
from tdviz.gui.diagrams.chain.routes import Layers, Router
from tdviz.gui.figures.topology import find_line
from tdviz.gui.painting.canvas import create_rect, to_complex
from tdviz.gui.painting.occupancy import OccupancyGrid
from tdviz.gui.theme.theme import Theme

_MIN_LABEL_SEPARATION = 30  # a name is this much nearer to its own node than to any other
_MAX_NODE_COUNT = 60
_MAX_EDGE_COUNT = 120
_MAX_COLLISION_COUNT = 12  # with more, a chain of more than `MAX_WRAPPED_LINE_LENGTH` becomes bars
_SIDES = np.array([-1j, 1j, 1, -1, 1 - 1j, -1 - 1j, 1 + 1j, -1 + 1j])


def compute_geometry(
    chain: MarkovRewardProcess,
    stated_positions: Mapping[str, complex],
    area: QRectF,
    theme: Theme,
    rows: NodeRows,
    field: QRectF | None = None,
) -> ChainGeometry:
    """Return the layout of `chain` in `area` with the largest nodes at which nothing collides.

    If `field` is given, the `stated_positions` fall on it, and so stay on the same pixels.
    """
    count = len(chain.names)
    attempts = []
    if count <= _MAX_NODE_COUNT and len(labels := list_edge_labels(chain)) <= _MAX_EDGE_COUNT:
        for plan in iterate_plans(
            chain, stated_positions, area, theme, rows, field if stated_positions else None
        ):
            attempts.append(_place_labels(chain, plan, labels, area))
            if not attempts[-1][0].collision_count or len(attempts) * len(labels) > _MAX_EDGE_COUNT:
                break
    if attempts:
        geometry, router = min(attempts, key=lambda attempt: attempt[0].collision_count)
        is_small = count <= MAX_WRAPPED_LINE_LENGTH or len(stated_positions) == count
        if is_small or geometry.collision_count <= _MAX_COLLISION_COUNT:
            routes = router.add_return_arcs(geometry.routes)
            by_edge = {edge: route for route in routes for edge in route.label.edges}
            geometry = replace(geometry, routes=[by_edge[edge] for edge in range(len(chain.edges))])
            return replace(geometry, labels=list(_place_errors(geometry, router.layers)))
    return _compute_bar_geometry(chain, area, TextMetrics(theme, MEDIUM_TEXT, rows))


def _list_radii(chain: MarkovRewardProcess, plan: NodePlan) -> AnyArray:
    return plan.radius * list_node_sizes(chain)


def _place_labels(
    chain: MarkovRewardProcess, plan: NodePlan, edge_labels: list[EdgeLabel], area: QRectF
) -> tuple[ChainGeometry, Router]:
    scale = plan.metrics.theme.scale
    cell_size = max(3 * scale, area.width() / 360)
    layers = Layers(OccupancyGrid(area, cell_size, True), OccupancyGrid(area, cell_size, False))
    radii = _list_radii(chain, plan)
    for center, radius in zip(plan.centers.tolist(), radii.tolist(), strict=True):
        layers.solid.add_circle(center, radius)
        layers.lines.add_circle(center, radius + 4 * scale)
    straight_edges = [plan.centers[[each.source, each.destination]] for each in edge_labels]
    for points in straight_edges:  # labels keep clear of where the edges will roughly run
        layers.lines.add_path(points)
    scale_box = _place_scale(chain, plan, layers) if plan.metrics.rows.has_scale else None
    place_label = _place_split_label if plan.is_line else _place_block_label
    placed = [place_label(chain, plan, state, layers) for state in range(len(chain.names))]
    for points in straight_edges:
        layers.lines.add_path(points, -1)
    router = Router(layers, plan.centers, radii, plan.metrics)
    routes = router.route_edges(edge_labels)
    labels, overlaps = zip(*placed, strict=True)
    collision_count = sum(overlaps) + sum(route.collision_count for route in routes)
    geometry = ChainGeometry(
        plan.centers.tolist(),
        plan.radius,
        plan.field,
        plan.metrics,
        list(labels),
        routes,
        collision_count,
        scale_box,
    )
    return geometry, router


def _place_scale(chain: MarkovRewardProcess, plan: NodePlan, layers: Layers) -> QRectF:
    """Return the box of the scale's marks: before the leftmost node that has space for them."""
    size = plan.metrics.measure_scale(plan.radius)
    distances = _list_radii(chain, plan) + plan.metrics.theme.to_pixels(SCALE_GAP) + size.real / 2
    positions = plan.centers - distances
    # An outer cell of the area counts as occupied, so a box that touches it is measured smaller.
    inner_size = size - plan.metrics.theme.to_pixels(8)
    overlaps = np.add(*(each.measure_boxes(positions, inner_size) for each in layers))
    is_apart = chain.is_terminal & (not plan.is_line)  # level with no node that has a level
    position = positions[np.lexsort((positions.imag, positions.real, is_apart, overlaps))[0]]
    layers.solid.add_box(position, size)
    return create_rect(position, size.real, size.imag)


def _place_split_label(
    chain: MarkovRewardProcess, plan: NodePlan, state: int, layers: Layers
) -> tuple[NodeLabel, float]:
    to_pixels = plan.metrics.theme.to_pixels
    name_size = plan.metrics.measure_name(plan.names[state])
    numbers_size = 0j if chain.is_terminal[state] else plan.metrics.numbers_size
    boxes = []
    for size, side, gap in ((name_size, -1j, 12), (numbers_size, 1j, 10)):
        center = plan.centers[state] + side * (plan.radius + to_pixels(gap) + size.imag / 2)
        boxes.append(create_rect(center, size.real, size.imag))
        layers.solid.add_box(center, size)
    return NodeLabel(plan.names[state], boxes[0], boxes[1], -1j), 0


def _place_block_label(
    chain: MarkovRewardProcess, plan: NodePlan, state: int, layers: Layers
) -> tuple[NodeLabel, float]:
    metrics = plan.metrics
    size = measure_block(chain, metrics, state, plan.names[state])
    center = plan.centers[state]
    radii = _list_radii(chain, plan)
    distance = radii[state] + metrics.theme.to_pixels(9)
    directions = _SIDES / np.abs(_SIDES)
    positions = (
        center
        + distance * directions
        + (_SIDES.real * size.real + 1j * _SIDES.imag * size.imag) / 2
    )
    offsets = plan.centers - positions[:, None]
    gaps = np.hypot(
        np.maximum(np.abs(offsets.real) - size.real / 2, 0),
        np.maximum(np.abs(offsets.imag) - size.imag / 2, 0),
    )
    gaps -= radii
    is_near = gaps < gaps[:, [state]] + metrics.theme.to_pixels(_MIN_LABEL_SEPARATION)
    overlaps = layers.solid.measure_boxes(positions, size) + (is_near.sum(axis=1) - 1)
    is_low = center.imag > plan.field.center().y() + 1
    preferences = np.array([is_low, not is_low, 2, 2, 4, 4, 4, 4])
    side = int((20 * overlaps + layers.lines.measure_boxes(positions, size) + preferences).argmin())
    layers.solid.add_box(positions[side], size)
    block = create_rect(positions[side], size.real, size.imag)
    name_height = metrics.measure_name(plan.names[state]).imag
    name_box = block.adjusted(0, 0, 0, name_height - size.imag)
    numbers_box = block.adjusted(0, name_height, 0, 0)
    token_direction = directions[side] * np.exp(0.9j)
    return NodeLabel(plan.names[state], name_box, numbers_box, token_direction), overlaps[side]


def _place_errors(geometry: ChainGeometry, layers: Layers) -> Iterator[NodeLabel]:
    """Yield each label with a free position for its state's error, beside its text or its node."""
    size = geometry.metrics.error_size
    gap = geometry.metrics.theme.to_pixels(7)
    centers = np.array(geometry.centers)
    sides = np.array([1j, -1j, 1, -1])
    text_centers = [
        to_complex(each.name_box.united(each.numbers_box).center()) for each in geometry.labels
    ]
    for state, label in enumerate(geometry.labels):
        node_box = create_rect(centers[state], 2 * geometry.radius, 2 * geometry.radius)
        positions = np.concatenate(
            [
                to_complex(box.center())
                + gap * sides
                + (
                    sides.real * (box.width() + size.real)
                    + 1j * sides.imag * (box.height() + size.imag)
                )
                / 2
                for box in (label.numbers_box, label.name_box, node_box)
            ]
        )
        is_free = np.add(*(each.measure_boxes(positions, size) for each in layers)) == 0
        distances = np.minimum(
            *(np.abs(positions[:, None] - each) for each in (centers, text_centers))
        )
        is_nearest = distances.argmin(axis=1) == state
        yield label._replace(
            error_position=next(iter(positions[is_free & is_nearest].tolist()), None)
        )


def _compute_bar_geometry(
    chain: MarkovRewardProcess, area: QRectF, metrics: TextMetrics
) -> ChainGeometry:
    theme = metrics.theme
    left = theme.measure_text("−0.25", metrics.sizes.remark) + theme.to_pixels(8)
    bottom = theme.to_pixels(26) + (1 + 3 * metrics.rows.has_trace) * metrics.remark_height
    field = area.adjusted(left, 1.3 * metrics.error_size.imag, -theme.to_pixels(10), -bottom)
    ranks = np.argsort(find_line(chain) or range(len(chain.names)))
    xs = field.left() + (ranks + 0.5) * field.width() / len(ranks)
    return ChainGeometry(
        (xs + 1j * field.center().y()).tolist(), field.height() / 2, field, metrics
    )
