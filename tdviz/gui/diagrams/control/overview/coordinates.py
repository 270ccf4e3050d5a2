"""The rows and columns of an MDP whose states are named by two coordinates."""

from itertools import product
from typing import NamedTuple

from tdviz.environments.mdp import TabularMDP
from tdviz.gui.diagrams.control.names import list_action_names, list_ordered_states, split_name

_MIN_DENSITY = 0.3  # of states among the cells; a sparser map would be mostly blank
_ARROWS = {-1j: "↑", 1 + 0j: "→", 1j: "↓", -1 + 0j: "←"}
_DIRECTION_NAMES = ("up north u n", "right east r e", "down south d s", "left west l w")
_DIRECTIONS = {
    name: direction
    for direction, names in zip(_ARROWS, _DIRECTION_NAMES, strict=True)
    for name in names.split()
}


class Coordinates(NamedTuple):
    cells: dict[int, tuple[int, int]]  # by state: its row and its column
    row_labels: list[str]
    column_labels: list[str]
    arrows: dict[str, str]  # by action name; empty unless the actions are directions


def parse_coordinates(mdp: TabularMDP) -> Coordinates | None:
    """Return the map of `mdp`, or None unless its states' names differ only in two integers.

    The first integer is the row, unless the map must be turned for "up" to lead up.
    """
    parts = [split_name(name) for name in mdp.state_names]
    patterns = {parts[state][0] for state in list_ordered_states(mdp)}
    if len(patterns) != 1 or len(pattern := patterns.pop()) != 3:
        return None
    points = {state: numbers for state, (texts, numbers) in enumerate(parts) if texts == pattern}
    axes = [sorted({point[axis] for point in points.values()}) for axis in (0, 1)]
    cell_count = len(axes[0]) * len(axes[1])
    if len(set(points.values())) < len(points) or len(points) < _MIN_DENSITY * cell_count:
        return None
    drifts = _measure_drifts(mdp, points)
    # For each orientation, how far the moves go in the directions that their actions name.
    agreements = {
        (axis, row_sign, column_sign): row_sign * drifts[axis].imag
        + column_sign * drifts[1 - axis].real
        for axis, row_sign, column_sign in product((0, 1), (1, -1), (1, -1))
    }
    axis, row_sign, column_sign = orientation = max(agreements, key=agreements.__getitem__)
    rows, columns = axes[axis][::row_sign], axes[1 - axis][::column_sign]
    cells = {
        state: (rows.index(point[axis]), columns.index(point[1 - axis]))
        for state, point in points.items()
    }

    def format_labels(own_axis: int, numbers: list[int]) -> list[str]:
        texts = (f"{number}".replace("-", "−") for number in numbers)
        if all(letter.isalpha() and len(letter) == 1 for letter in pattern[:2]):
            return [pattern[own_axis] + text for text in texts]
        return [("({}, ·)", "(·, {})")[own_axis].format(text) for text in texts]

    names = list_action_names(mdp) if agreements[orientation] > 0 else []
    arrows = {
        name: _ARROWS[_DIRECTIONS[name.lower()]] for name in names if name.lower() in _DIRECTIONS
    }
    return Coordinates(cells, format_labels(axis, rows), format_labels(1 - axis, columns), arrows)


def _measure_drifts(mdp: TabularMDP, points: dict[int, tuple[int, ...]]) -> list[complex]:
    """Return, for each coordinate, the sum of its expected changes × their actions' directions."""
    directions = [_DIRECTIONS.get(name.lower(), 0) for names in mdp.action_names for name in names]
    outcomes = mdp.outcomes
    columns = (outcomes.source, outcomes.next_state, outcomes.probability)
    drifts = [0j, 0j]
    for pair, next_state, probability in zip(*(each.tolist() for each in columns), strict=True):
        if (state := int(mdp.pair_states[pair])) in points and next_state in points:
            changes = [
                end - start for start, end in zip(points[state], points[next_state], strict=True)
            ]
            if sum(map(abs, changes)) == 1:  # a longer jump, such as a reset, has no direction
                for axis, change in enumerate(changes):
                    drifts[axis] += probability * change * directions[pair]
    return drifts
