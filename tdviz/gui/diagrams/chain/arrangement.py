"""Position a chain's states in the unit square, with short edges that seldom cross.

States go on a lattice of a few rows, so that their labels fit above and below. Simulated annealing
assigns them, with many candidates side by side. Graph libraries cannot keep some states fixed while
they fill a given rectangle, which `places` needs.
"""

import math
from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from tdviz.core.arrays import AnyArray, IntArray
from tdviz.core.random_streams import RandomStreams, Stream
from tdviz.environments.mrp import MarkovRewardProcess
from tdviz.gui.figures.topology import list_links

_ASPECT_RATIO = 3.2  # of the rectangle that the states' centers span
_CANDIDATE_COUNT = 32
_MAX_OPERATION_COUNT = 200_000  # for each candidate; it bounds the time on a dense chain
_CROSSING_COST = 3.0
_DETOUR_COST = 1.3  # of an edge that must bend round a state
_CROWDING_COST = 30.0
_VERTICAL_COST = 0.25  # a vertical edge is the shortest, and so limits the nodes' size
_BACKWARD_COST = 0.6


def arrange_states(
    chain: MarkovRewardProcess,
    stated: Mapping[str, complex],
    row_count: int = 0,
    aspect_ratio: float = _ASPECT_RATIO,
) -> AnyArray:
    """Return each state's position, x + y j. Those in `stated` keep theirs.

    The default `row_count` suits nodes whose labels are above and below them.
    """
    fixed = tuple((chain.names.index(name), position) for name, position in stated.items())
    return _arrange_on_lattice(chain, fixed, row_count, aspect_ratio)


def wrap_line(chain: MarkovRewardProcess, line: list[int]) -> AnyArray:
    """Return each state's position, with the states of `line` in order on two rows.

    If an edge joins the rows, the second runs from right to left, which keeps that edge short.
    """
    row_length = max(2, math.ceil(len(line) / 2))
    rows, columns = np.divmod(np.argsort(line), row_length)
    xs = columns / (row_length - 1)
    if sorted(line[row_length - 1 : row_length + 1]) in list_links(chain).tolist():
        xs = np.where(rows, 1 - xs, xs)
    return np.asarray(xs + 1j * (rows if rows.any() else 0.5))


def _compute_depths(chain: MarkovRewardProcess) -> AnyArray:
    """Return each state's distance from a start state. An unreachable one is furthest."""
    depths = np.where(chain.start_probabilities > 0, 0, len(chain.names))
    for _ in chain.names:
        np.minimum.at(depths, chain.edges.next_state, depths[chain.edges.source] + 1)
    return depths


@lru_cache(maxsize=16)
def _arrange_on_lattice(
    chain: MarkovRewardProcess,
    fixed: tuple[tuple[int, complex], ...],
    row_count: int,
    aspect_ratio: float,
) -> AnyArray:
    count = len(chain.names)
    fixed_states = [state for state, _ in fixed]
    row_count = row_count or (2 if count <= 12 else 3 if count <= 18 else 4)
    if fixed:
        row_count = max(row_count, min(5, len({round(each.imag, 1) for _, each in fixed})))
    row_capacity = max(2, math.ceil(count / row_count) + (count > 4))
    xs = np.linspace(0, 1, 2 * row_capacity - 1)  # at half the pitch, so rows can be staggered
    lattice = (xs[:, None] + 1j * np.linspace(0, 1, row_count)).ravel()
    cells = np.append(lattice, [position for _, position in fixed])
    depths = _compute_depths(chain)
    initial = np.empty(count, np.int64)
    whole_columns = np.arange(len(lattice)).reshape(-1, row_count)[::2]
    initial[np.argsort(depths, kind="stable")] = whole_columns.ravel()[:count]
    initial[fixed_states] = np.arange(len(lattice), len(cells))
    free_states = np.setdiff1d(np.arange(count), fixed_states)
    if not len(free_states):
        return np.asarray(cells[initial])
    points = aspect_ratio * cells.real + 1j * cells.imag
    spacing = min(aspect_ratio / (row_capacity - 1), 1 / (row_count - 1))
    costs = _LayoutCosts(points, spacing, list_links(chain), depths)
    positions: AnyArray = cells[_anneal_cells(costs, initial, free_states, len(lattice))]
    if fixed:
        return positions
    xs, ys = (
        (each - each.min()) / np.ptp(each) if np.ptp(each) else np.full(count, 0.5)
        for each in (positions.real, positions.imag)
    )
    start_y = ys[depths.argmin()]
    return np.asarray(xs + 1j * (ys if start_y <= 0.5 else 1 - ys))


class _LayoutCosts:
    """Tables over the cells at `points`, from which any assignment's cost is looked up."""

    def __init__(self, points: AnyArray, spacing: float, links: IntArray, depths: AnyArray) -> None:
        self.first, self.second = links.T
        offsets = points - points[:, None]  # [from, to]
        distances = np.abs(offsets)
        # [a, b, c]: c in coordinates whose x axis runs from a to b
        local = offsets[:, None] * (offsets.conj() / np.maximum(distances, 1e-9))[..., None]
        is_between = (local.real > 1e-6) & (local.real < distances[..., None] - 1e-6)
        self._sides = np.sign(local.imag.round(6)).astype(np.int8)
        self._is_blocking = is_between & (np.abs(local.imag) < 0.42 * spacing)
        self._lengths = 0.55 * distances**1.3 + _VERTICAL_COST * (offsets.real == 0)
        self._is_crowded = distances < 0.95 * spacing
        self._xs = points.real
        self._directions = np.sign(depths[self.second] - depths[self.first])
        self._is_start = depths == 0

    def measure_assignments(self, cells: IntArray) -> AnyArray:
        """Return the cost of each row of `cells`, which is [candidate, state]."""
        starts = cells[:, self.first]
        ends = cells[:, self.second]
        cell_count = len(self._xs)
        triples = ((starts * cell_count + ends) * cell_count)[..., None] + cells[:, None]
        sides = self._sides.take(triples)
        straddles = sides.take(self.first, axis=2) * sides.take(self.second, axis=2) < 0
        advances = (self._xs[ends] - self._xs[starts]) * self._directions
        crowded = self._is_crowded.take(cells[..., None] * cell_count + cells[:, None])
        return np.asarray(
            _CROSSING_COST / 2 * (straddles & straddles.mT).sum(axis=(1, 2))
            + _DETOUR_COST * self._is_blocking.take(triples).sum(axis=(1, 2))
            + _CROWDING_COST * crowded.sum(axis=(1, 2))
            + (self._lengths[starts, ends] + _BACKWARD_COST * (advances < 0)).sum(axis=1)
            + 0.4 * self._xs[cells[:, self._is_start]].mean(axis=1)
        )


def _anneal_cells(
    costs: _LayoutCosts, initial: IntArray, free_states: IntArray, lattice_size: int
) -> IntArray:
    """Return the cheapest assignment found. A move takes one state to a cell, or swaps two."""
    operation_count = (len(costs.first) + len(initial)) ** 2
    round_count = min(22 * len(free_states), max(60, _MAX_OPERATION_COUNT // operation_count))
    streams = RandomStreams(0, range(_CANDIDATE_COUNT))
    state_draws, cell_draws = streams.draw_uniform_pairs(Stream.ACTION, 0, round_count)
    acceptance_draws, _ = streams.draw_uniform_pairs(Stream.TRANSITION, 0, round_count)
    moved_states = free_states[(state_draws * len(free_states)).astype(np.int64)]
    new_cells = (cell_draws * lattice_size).astype(np.int64)
    temperatures = np.geomspace(1.2, 0.04, round_count)[:, None]
    thresholds = -temperatures * np.log(acceptance_draws)
    cells = np.tile(initial, (_CANDIDATE_COUNT, 1))
    current_costs = costs.measure_assignments(cells)
    rows = np.arange(_CANDIDATE_COUNT)
    for index, (states, targets) in enumerate(zip(moved_states, new_cells, strict=True)):
        proposal = np.where(cells == targets[:, None], cells[rows, states][:, None], cells)
        proposal[rows, states] = targets
        proposed_costs = costs.measure_assignments(proposal)
        is_accepted = proposed_costs < current_costs + thresholds[index]
        cells[is_accepted] = proposal[is_accepted]
        current_costs[is_accepted] = proposed_costs[is_accepted]
        if index % 12 == 11:  # the better half replaces the worse
            survivors = np.tile(current_costs.argsort()[: _CANDIDATE_COUNT // 2], 2)
            cells = cells[survivors]
            current_costs = current_costs[survivors]
    return np.asarray(cells[current_costs.argmin()])
