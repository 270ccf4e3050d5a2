"""Draw a chain's edges, and the error or the return that travels back along them."""

from collections.abc import Iterable

import numpy as np
from PySide6.QtCore import QRectF

from tdviz.core.formatting import format_number, format_signed
from tdviz.core.records import ReturnUpdate
from tdviz.gui.diagrams.chain.frame import ERROR_FLOW_END, ChainFrame
from tdviz.gui.diagrams.chain.geometry import ChainGeometry
from tdviz.gui.diagrams.chain.labels import TextMetrics
from tdviz.gui.diagrams.chain.routes import Route
from tdviz.gui.painting.canvas import Canvas, create_rect, ease_progress

_MAX_HOP_COUNT = 40
_MIN_DISTANCE_RATIO = 1.5  # of a label's distance from another hop to that from its own


def get_head_length(geometry: ChainGeometry) -> float:
    """Return the length of an arrowhead, in pixels."""
    return min(geometry.metrics.theme.get_stroke_width(12), 0.5 * geometry.radius)


def draw_edge_label(
    canvas: Canvas, route: Route, metrics: TextMetrics, color: str, fill: str, reward: str = ""
) -> None:
    """Draw `route`'s label, if it has one. `reward` replaces its mean reward."""
    if (center := route.label_position) is None:
        return
    label = route.label
    canvas.draw_box(create_rect(center, route.label_size.real, route.label_size.imag), 9, fill)
    offset = 0.5j * bool(label.probability) * metrics.get_row_height(metrics.sizes.remark)
    canvas.draw_text(
        center - offset, reward or label.reward, metrics.sizes.reward, color, bold=True
    )
    if label.probability:
        below = center + 0.5j * metrics.get_row_height(metrics.sizes.reward)
        canvas.draw_text(below, label.probability, metrics.sizes.remark, canvas.colors.muted)


def draw_labeled_edges(
    canvas: Canvas, routes: Iterable[Route], metrics: TextMetrics, head_length: float
) -> None:
    """Draw each distinct one of `routes` as an arrow, and then their labels."""
    colors = canvas.colors
    distinct_routes = dict.fromkeys(routes)
    for route in distinct_routes:
        canvas.draw_arrow(route.points.tolist(), colors.edge, 1.6, head_length)
    for route in distinct_routes:
        draw_edge_label(canvas, route, metrics, colors.foreground, colors.card)


def draw_paid_edges(canvas: Canvas, geometry: ChainGeometry, frame: ChainFrame) -> None:
    """Highlight the latest move, and the earlier edges whose rewards a target holds."""
    colors = canvas.colors
    for edge in np.flatnonzero(frame.chain.edges.source == frame.planned_state).tolist():
        route = geometry.routes[edge]
        canvas.draw_arrow(
            route.points.tolist(), colors.target, 2.8, 1.15 * get_head_length(geometry)
        )
        draw_edge_label(
            canvas, route, geometry.metrics, colors.target, colors.get_tint(colors.target, 0.13)
        )
    if not len(frame.steps):
        return
    rows = frame.reward_rows[-_MAX_HOP_COUNT:] or [len(frame.steps) - 1]
    latest = geometry.routes[frame.find_edge(-1)]
    # An edge that was taken twice shows its earlier turn, as its return does.
    rows_by_route = {geometry.routes[frame.find_edge(row)]: row for row in reversed(rows)}
    if len(frame.steps) - 1 in rows:
        rows_by_route[latest] = len(frame.steps) - 1
    head_length = 1.15 * get_head_length(geometry)
    for route in rows_by_route:
        canvas.draw_arrow(
            route.points.tolist(), colors.foreground, 2.8 if route is latest else 2, head_length
        )
    for route, row in rows_by_route.items():
        is_paid = route is not latest or frame.move_progress > 0.5
        color = colors.target if is_paid else colors.foreground
        fill = colors.get_tint(colors.target, 0.13) if is_paid else colors.card
        reward = format_signed(frame.steps.reward[row]) if is_paid else ""
        draw_edge_label(canvas, route, geometry.metrics, color, fill, reward)


def draw_flow(canvas: Canvas, geometry: ChainGeometry, frame: ChainFrame) -> None:
    """Draw the selected learner's update as it flows back to its state."""
    selected = frame.selected
    if (update := selected.update) is None or selected.progress <= 0:
        return
    if frame.returns:
        _draw_returns(canvas, geometry, frame)
        return
    route = geometry.routes[frame.find_edge(-1)] if isinstance(update, ReturnUpdate) else None
    flow = ease_progress(selected.progress, 0, ERROR_FLOW_END)
    color = canvas.colors.error
    position = _get_state_position(geometry, frame, update.state)
    if route is not None:
        _draw_arc(canvas, geometry, route, flow, color)
        position = next(iter(route.return_label_positions), position)
    with canvas.open_layer(ease_progress(flow, 0.3, 0.7)):
        _draw_flow_label(canvas, geometry, position, update.state, frame.error_text, color)


def _draw_returns(canvas: Canvas, geometry: ChainGeometry, frame: ChainFrame) -> None:
    """The return hops back over each edge of the path, and gains that edge's reward."""
    assert frame.selected.update is not None
    colors = canvas.colors
    rows = frame.reward_rows[::-1]
    hop_position = frame.return_progress * len(rows)
    hops: dict[Route, tuple[int, float]] = {}  # an edge that was taken twice shows its earlier turn
    for index, row in list(enumerate(rows))[-_MAX_HOP_COUNT:]:
        if index < hop_position:
            hops[geometry.routes[frame.find_edge(row)]] = (row, min(1.0, hop_position - index))
    for route, (_, flow) in hops.items():
        _draw_arc(canvas, geometry, route, flow, colors.target)
    labelled = {route: row for route, (row, flow) in hops.items() if flow > 0.5}
    if frame.return_progress >= 1 and frame.update_row is not None:
        current = geometry.routes[frame.find_edge(frame.update_row)]
        labelled.pop(current, None)
        labelled = {current: frame.update_row, **labelled}
    first_rows = {int(frame.steps.state[row]): row for row in rows}
    taken: list[QRectF] = []
    for route, row in labelled.items():
        state = route.label.source
        is_current = row == frame.update_row
        position = _find_return_position(geometry, route, hops, taken)
        if position is None and is_current:
            position = _get_state_position(geometry, frame, state)
        if position is not None:
            size = geometry.metrics.error_size
            taken.append(create_rect(position, size.real, size.imag))
        elif is_current or (row == first_rows[state] and np.isnan(frame.true_values[state])):
            # The label goes under its state's numbers, which have room for one.
            if (box := geometry.labels[state].numbers_box) in taken:
                continue
            taken.append(box)
        else:
            continue
        text = f"G = {format_number(frame.returns[row])}"
        _draw_flow_label(canvas, geometry, position, state, text, colors.target, is_current)


def _get_state_position(geometry: ChainGeometry, frame: ChainFrame, state: int) -> complex | None:
    """Return a free position beside `state`, or None if the last row of its numbers is empty."""
    is_row_used = np.isfinite(frame.true_values[state]) or frame.traces is not None
    return geometry.labels[state].error_position if is_row_used else None


def _find_return_position(
    geometry: ChainGeometry, route: Route, hops: Iterable[Route], taken: list[QRectF]
) -> complex | None:
    """Return a position clear of `taken`, and much nearer to `route`'s hop than to other `hops`."""
    size = geometry.metrics.error_size
    other_points = np.concatenate([[], *(each.hop_points for each in hops if each is not route)])
    for position in route.return_label_positions:
        own_distance = np.abs(route.hop_points - position).min()
        other_distance = np.abs(other_points - position).min(initial=np.inf)
        box = create_rect(position, size.real, size.imag)
        if other_distance > _MIN_DISTANCE_RATIO * own_distance and not any(
            map(box.intersects, taken)
        ):
            return position
    return None


def _draw_arc(
    canvas: Canvas, geometry: ChainGeometry, route: Route, flow: float, color: str
) -> None:
    if route.return_points is not None:
        is_still = canvas.theme.reduced_motion
        count = None if is_still else max(2, round(flow * len(route.return_points)))
        with canvas.open_layer(flow if is_still else 1):
            canvas.draw_arrow(
                route.return_points[:count].tolist(), color, 2.6, get_head_length(geometry)
            )


def _draw_flow_label(
    canvas: Canvas,
    geometry: ChainGeometry,
    position: complex | None,
    state: int,
    text: str,
    color: str,
    is_solid: bool = True,
) -> None:
    """With no `position`, the label covers the last row of `state`'s numbers."""
    metrics = geometry.metrics
    theme = canvas.theme
    colors = canvas.colors
    height = metrics.error_size.imag
    padding = 0.6 * height
    size = theme.fit_font_size(
        text, metrics.error_size.real - padding, metrics.sizes.reward, 10, True
    )
    width = theme.measure_text(text, size, True) + padding
    if position is None:
        box = geometry.labels[state].numbers_box
        height = metrics.remark_height + 1
        width = max(width - padding / 2, box.width() + 4)
        position = complex(max(box.center().x(), width / 2), box.bottom() - height / 2)
    canvas.draw_box(
        create_rect(position, width, height),
        height,
        color if is_solid else colors.get_tint(color, 0.13),
    )
    canvas.draw_text(position, text, size, colors.panel if is_solid else color, bold=True)
