"""Route each edge together with its label, clear of nodes, text and the other edges."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from tdviz.core.arrays import AnyArray
from tdviz.gui.diagrams.chain.labels import EdgeLabel, TextMetrics
from tdviz.gui.painting.occupancy import OccupancyGrid

_POINT_COUNT = 49
_T = np.linspace(0, 1, _POINT_COUNT)
_BEZIER_WEIGHTS = np.array([(1 - _T) ** 3, 3 * _T * (1 - _T) ** 2, 3 * _T**2 * (1 - _T), _T**3])
# The angle at which an edge leaves the straight line, to its left if it is positive.
_BENDS = np.array([0, 0.13, -0.13, 0.27, -0.27, 0.42, -0.42, 0.6, -0.6, 0.8, -0.8, 1.05, -1.05])
_RETURN_BENDS = np.array([0.8, -0.8, 0.6, -0.6, 1.0, -1.0, 0.4, -0.4])
_LOOP_ANGLES = np.linspace(-np.pi / 2, 1.5 * np.pi, 16, endpoint=False)
_LABEL_INDICES = np.array([24, 21, 27, 18, 30, 15, 33, 12, 36, 9, 39])
_COLLISION_COST = 40.0
_DEVIATION_COST = 4.0  # exceeds the occupancy grid's rounding, so that free edges match
_SWEEP_COUNT = 3
HEAD_CLEARANCE = 14  # between a label and the tip of its arrow
_MIN_RETURN_GAP = 14  # closer return arcs of a two-way pair would look like one double arrow


class Layers(NamedTuple):
    solid: OccupancyGrid  # nodes and text, which nothing may cover
    lines: OccupancyGrid  # edges and the margins of nodes, which only other edges may cross


@dataclass(frozen=True, eq=False)
class Route:
    label: EdgeLabel
    points: AnyArray  # from rim to rim
    label_position: complex | None = None
    label_size: complex = 0
    collision_count: float = 0
    return_points: AnyArray | None = None  # a free arc back along the edge, for its error
    return_label_positions: tuple[complex, ...] = ()  # free ones beside that arc, the best first

    @property
    def hop_points(self) -> AnyArray:
        """The line that a return's label belongs to. A loop has no arc besides itself."""
        return self.points if self.return_points is None else self.return_points


@dataclass(frozen=True)
class Router:
    layers: Layers
    centers: AnyArray
    radii: AnyArray  # a terminal state's square is smaller than a circle
    metrics: TextMetrics
    half_sizes: AnyArray | None = None  # of each node that is a box, and 0 for a circle

    def route_edges(self, labels: list[EdgeLabel]) -> list[Route]:
        """Return a route for each of `labels`, and add them to the layers."""
        pairs = {(label.source, label.destination) for label in labels}
        lengths = [
            abs(self.centers[each.source] - self.centers[each.destination]) for each in labels
        ]
        order = sorted(range(len(labels)), key=lambda index: lengths[index] or np.inf)
        routes: dict[int, Route] = {}
        for _ in range(_SWEEP_COUNT):
            for index in order:
                label = labels[index]
                if index in routes:
                    self._add_route(routes[index], -1)
                routes[index] = self._route_edge(label, (label.destination, label.source) in pairs)
                self._add_route(routes[index], 1)
            if not any(route.collision_count for route in routes.values()):
                break
        return [routes[index] for index in range(len(labels))]

    def add_return_arcs(self, routes: Iterable[Route]) -> Iterator[Route]:
        """Yield `routes`, each with an arc back to its source and a label position, where free."""
        by_pair: dict[tuple[int, int], Route] = {}
        for route in routes:
            pair = (route.label.source, route.label.destination)
            by_pair[pair] = self._add_return_arc(route, by_pair.get(pair[::-1]))
            yield by_pair[pair]

    def _add_return_arc(self, route: Route, opposite: Route | None) -> Route:
        label = route.label
        size = self.metrics.error_size
        solid, lines = self.layers
        is_loop = label.source == label.destination
        paths = route.points[None]
        if not is_loop:
            length = abs(route.points[-1] - route.points[0]) / self.metrics.theme.scale
            bends = _RETURN_BENDS * min(1, 260 / max(1, length))
            paths = self._create_arcs(label.destination, label.source, bends)
        positions, position_costs = self._list_label_positions(paths, size, (0, 1, -1, 2, -2))
        is_free = solid.measure_boxes(positions, size) + lines.measure_boxes(positions, size) == 0
        is_free &= ~self._hides_head(paths, positions, size)
        is_blocked = (solid.measure_paths(paths) > 0) & (not is_loop)
        heights = paths[:, _POINT_COUNT // 2].imag - paths[:, 0].imag
        path_costs = np.arange(len(paths)) // 2 + 4 * (heights > 0) + lines.measure_paths(paths) / 2
        if opposite is not None and opposite.return_points is not None:
            gaps = np.abs(paths[:, _POINT_COUNT // 2] - opposite.return_points[_POINT_COUNT // 2])
            path_costs += 500 * (gaps < self.metrics.theme.to_pixels(_MIN_RETURN_GAP))
        costs = (path_costs + 1e6 * is_blocked)[:, None] + position_costs + 1e3 * ~is_free
        path = int(costs.min(axis=1).argmin())
        if is_blocked[path]:
            return route
        columns = costs[path].argsort(stable=True)
        free_positions = positions[path, columns[is_free[path, columns]]]
        points = None if is_loop else paths[path]
        return replace(
            route, return_points=points, return_label_positions=tuple(free_positions.tolist())
        )

    def _add_route(self, route: Route, amount: int) -> None:
        self.layers.lines.add_path(route.points, amount)
        if route.label_position is not None:
            self.layers.solid.add_box(route.label_position, route.label_size, amount)

    def _route_edge(self, label: EdgeLabel, is_two_way: bool) -> Route:
        solid, lines = self.layers
        size = self.metrics.measure_edge_label(label)
        scale = self.metrics.theme.scale
        if label.source == label.destination:
            paths = self._create_loops(label.source, size)
            path_costs = 0.01 * np.arange(len(paths))
        else:
            paths = self._create_arcs(label.source, label.destination, _BENDS)
            length = abs(paths[0, -1] - paths[0, 0]) / scale
            preferred_bend = is_two_way * (0.42 if length < 170 else 0.27)
            deviations = np.abs(_BENDS - preferred_bend)
            path_costs = deviations * (8 + length / 25) + _DEVIATION_COST * (deviations > 0)
        path_hits = solid.measure_paths(paths)
        path_costs = path_costs + _COLLISION_COST * path_hits + 1.2 * lines.measure_paths(paths)
        if not size:
            path = int(path_costs.argmin())
            return Route(label, paths[path], collision_count=path_hits[path])
        positions, position_costs = self._list_label_positions(paths, size, (0, 1, -1))
        hits = solid.measure_boxes(positions, size) + lines.measure_boxes(positions, size) / 3
        costs = path_costs[:, None] + position_costs + 18 * self._hides_head(paths, positions, size)
        costs += _COLLISION_COST * np.sqrt(hits)
        path, column = np.unravel_index(costs.argmin(), costs.shape)
        collision_count = path_hits[path] + hits[path, column]
        return Route(label, paths[path], complex(positions[path, column]), size, collision_count)

    def _hides_head(self, paths: AnyArray, positions: AnyArray, size: complex) -> AnyArray:
        """Return whether a label of `size` at each of `positions` is on its path's arrowhead."""
        to_tip = positions - paths[:, -1:]
        margin = size / 2 + self.metrics.theme.get_stroke_width(HEAD_CLEARANCE) * (1 + 1j)
        return np.asarray((np.abs(to_tip.real) < margin.real) & (np.abs(to_tip.imag) < margin.imag))

    def _create_curves(
        self, source: int, destination: int, exits: AnyArray, entries: AnyArray, reach: AnyArray
    ) -> AnyArray:
        """Return cubic curves that leave and enter the two nodes along the given unit vectors."""
        gap = self.metrics.theme.to_pixels(4)
        starts = self.centers[source] + (self._measure_rim(source, exits) + gap) * exits
        ends = self.centers[destination] + (self._measure_rim(destination, entries) + gap) * entries
        controls = np.column_stack([starts, starts + reach * exits, ends + reach * entries, ends])
        return np.asarray(controls @ _BEZIER_WEIGHTS)

    def _measure_rim(self, node: int, directions: AnyArray) -> AnyArray:
        """Return the distance from `node`'s center to its outline, along each of `directions`."""
        if self.half_sizes is None or not (size := self.half_sizes[node]):
            return np.full(len(directions), self.radii[node])
        return np.asarray(
            1 / np.maximum(np.abs(directions.real) / size.real, np.abs(directions.imag) / size.imag)
        )

    def _create_arcs(self, source: int, destination: int, bends: AnyArray) -> AnyArray:
        offset = self.centers[destination] - self.centers[source]
        direction = offset / abs(offset) if offset else 1
        turns = np.exp(1j * bends)
        radius_sum = self.radii[source] + self.radii[destination]
        reach = np.maximum(abs(offset) - radius_sum * turns.real, 3) / 3
        return self._create_curves(
            source, destination, direction / turns, -direction * turns, reach
        )

    def _create_loops(self, state: int, label_size: complex) -> AnyArray:
        directions = np.tile(np.exp(1j * _LOOP_ANGLES), 2)
        extents = (
            np.abs(directions.real) * label_size.real + np.abs(directions.imag) * label_size.imag
        )
        reach = self.metrics.theme.scale * np.repeat([56, 30], len(_LOOP_ANGLES)) + 0.75 * extents
        turn = np.exp(0.55j)
        return self._create_curves(state, state, directions / turn, directions * turn, reach)

    def _list_label_positions(
        self, paths: AnyArray, size: complex, sides: tuple[int, ...]
    ) -> tuple[AnyArray, AnyArray]:
        """Return positions on each path, or touching it at one of `sides`, with their costs."""
        tangents = paths[:, _LABEL_INDICES + 1] - paths[:, _LABEL_INDICES - 1]
        normals = 1j * np.exp(1j * np.angle(tangents))
        extents = (np.abs(normals.real) * size.real + np.abs(normals.imag) * size.imag) / 2
        shifts = normals * (extents + self.metrics.theme.scale)
        positions = np.hstack([paths[:, _LABEL_INDICES] + side * shifts for side in sides])
        distances = np.abs(_LABEL_INDICES - _POINT_COUNT // 2) / 3
        return positions, np.concatenate([distances + 9 * abs(side) for side in sides])
