"""The text of a chain's diagram, and the space that it needs."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tdviz.core.formatting import format_number, format_signed
from tdviz.environments.mrp import MarkovRewardProcess
from tdviz.gui.diagrams.value_scale import measure_marks
from tdviz.gui.painting.canvas import measure_pill
from tdviz.gui.theme.theme import Theme

WIDEST_VALUE = "−00.00"
WIDEST_REMARK = "true −0.000"
WIDEST_ERROR = "δ = +0.000"
_MAX_LISTED_REWARD_COUNT = 3
_MAX_FULLY_LABELLED_COUNT = 8  # with more edges, zero rewards and equal probabilities go unlabelled


class TextSizes(NamedTuple):
    name: float
    value: float
    remark: float
    reward: float


LARGE_TEXT = TextSizes(20, 26, 13, 15)
MEDIUM_TEXT = TextSizes(17, 21, 13, 14)
SMALL_TEXT = TextSizes(14, 19, 12, 13)
TINY_TEXT = TextSizes(11, 13, 10, 11)


class NodeRows(NamedTuple):
    """What each non-terminal state shows besides its name."""

    value_count: int = 1
    has_trace: bool = False
    has_scale: bool = False  # it shows levels, whose scale is marked beside one node


class EdgeLabel(NamedTuple):
    """One drawn edge. Without a model, it stands for all given steps between its two states."""

    edges: list[int]
    source: int
    destination: int
    reward: str  # empty if it has no label
    probability: str


@dataclass(frozen=True)
class TextMetrics:
    theme: Theme
    sizes: TextSizes
    rows: NodeRows

    def get_row_height(self, size: float) -> float:
        """Return the height of a row of text of `size`."""
        return 1.14 * self.theme.get_font(size).pixelSize()

    @property
    def remark_height(self) -> float:
        return 1.12 * self.get_row_height(self.sizes.remark)

    @property
    def numbers_size(self) -> complex:
        width = max(
            self.theme.measure_text(WIDEST_VALUE, self.sizes.value, True),
            self.theme.measure_text(WIDEST_REMARK, self.sizes.remark),
        )
        value_height = self.rows.value_count * self.get_row_height(self.sizes.value)
        return complex(width, value_height + (1 + self.rows.has_trace) * self.remark_height)

    @property
    def error_size(self) -> complex:
        return complex(*measure_pill(self.theme, WIDEST_ERROR, self.sizes.reward))

    def measure_scale(self, radius: float) -> complex:
        """Return the size of the scale's marks beside a node of `radius`, or 0 without a scale."""
        return measure_marks(self.theme, radius, self.sizes.remark) if self.rows.has_scale else 0j

    def measure_name(self, lines: list[str]) -> complex:
        """Return the size of a name that is wrapped into `lines`."""
        width = max(self.theme.measure_text(line, self.sizes.name, True) for line in lines)
        return complex(width, len(lines) * self.get_row_height(self.sizes.name))

    def measure_edge_label(self, label: EdgeLabel) -> complex:
        """Return the size of `label`'s pill, or 0 if it has none."""
        if not label.reward:
            return 0
        width = max(
            self.theme.measure_text(label.reward, self.sizes.reward, True),
            self.theme.measure_text(label.probability, self.sizes.remark),
        )
        height = self.get_row_height(self.sizes.reward)
        height += bool(label.probability) * self.get_row_height(self.sizes.remark)
        return complex(width, height) + self.theme.scale * (13 + 6j)


def list_edge_labels(chain: MarkovRewardProcess, unlabelled_count: int = 0) -> list[EdgeLabel]:
    """Return the edges to draw. After the first few, every non-zero reward is in a label."""
    edges = chain.edges
    groups = defaultdict(list)
    for index, pair in enumerate(
        zip(edges.source.tolist(), edges.next_state.tolist(), strict=True)
    ):
        groups[*pair, index if chain.has_model else 0].append(index)
    is_small = len(groups) - unlabelled_count <= _MAX_FULLY_LABELLED_COUNT
    exit_counts = np.bincount(edges.source)[edges.source]
    is_uniform = np.allclose((edges.probability * exit_counts)[unlabelled_count:], 1)
    labels = []
    for (source, destination, _), indices in groups.items():
        first = indices[0]
        reward = _format_rewards(sorted(edges.reward[indices].tolist()))
        if edges.noise[first]:
            reward += f" ± {format_number(edges.noise[first])}"
        probability = ""
        if chain.has_model and exit_counts[first] > 1 and (is_small or not is_uniform):
            probability = format_probability(edges.probability[first])
        is_needed = first >= unlabelled_count and (is_small or reward != "0" or probability)
        labels.append(
            EdgeLabel(indices, source, destination, reward * bool(is_needed), probability)
        )
    return labels


def format_probability(probability: float) -> str:
    """Return `probability` as a percentage."""
    return f"{100 * probability:.3g}%"


def _format_rewards(rewards: list[float]) -> str:
    if len(rewards) > _MAX_LISTED_REWARD_COUNT:
        return f"{format_signed(rewards[0])} to {format_signed(rewards[-1])}"
    return " or ".join(map(format_signed, rewards))
