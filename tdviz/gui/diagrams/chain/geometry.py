"""A chain in pixels: its nodes, labels and edges, or else a strip of bars."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF

from tdviz.core.arrays import FloatArray
from tdviz.environments.mrp import MarkovRewardProcess
from tdviz.gui.diagrams.chain.labels import (
    TextMetrics,
)
from tdviz.gui.diagrams.chain.routes import Route

TERMINAL_SIZE = 0.72  # half the side of a terminal state's square, in radii


def list_node_sizes(chain: MarkovRewardProcess) -> FloatArray:
    """Return the distance from each state's center that edges and labels keep, in radii."""
    return np.where(chain.is_terminal, 1.15 * TERMINAL_SIZE, 1)


class NodeLabel(NamedTuple):
    name_lines: list[str]
    name_box: QRectF
    numbers_box: QRectF  # empty for a terminal state
    token_direction: complex  # where on the rim the token rests
    error_position: complex | None = None  # a free one, for an error that is on no edge


@dataclass(frozen=True, eq=False)
class ChainGeometry:
    centers: list[complex]
    radius: float
    field: QRectF  # where the unit square of positions falls
    metrics: TextMetrics
    labels: list[NodeLabel] = dataclasses.field(default_factory=list)
    routes: list[Route] = dataclasses.field(default_factory=list)  # by edge; several may share one
    collision_count: float = 0
    scale_box: QRectF | None = None  # of the scale's marks; without it, nodes show no levels

    @property
    def uses_bars(self) -> bool:
        return not self.labels

    @property
    def bar_pitch(self) -> float:
        return self.field.width() / len(self.centers)

    def find_state(self, position: complex) -> int | None:
        """Return the state whose node or bar contains `position`."""
        offsets = np.array(self.centers) - position
        distances = np.abs(offsets.real) if self.uses_bars else np.abs(offsets)
        state = int(distances.argmin())
        limit = self.bar_pitch if self.uses_bars else self.radius
        return state if distances[state] <= limit else None

    def get_unit_position(self, point: complex) -> complex:
        """Return the position in the unit square that is nearest to the pixel `point`."""
        x = (point.real - self.field.left()) / max(1, self.field.width())
        y = (point.imag - self.field.top()) / max(1, self.field.height())
        return complex(*np.clip([x, y], 0, 1))

    def get_unit_positions(self, names: Sequence[str]) -> dict[str, complex]:
        """Return the position of each node in the unit square, by its name. Bars have none."""
        positions = map(self.get_unit_position, () if self.uses_bars else self.centers)
        return dict(zip(names, positions, strict=False))
