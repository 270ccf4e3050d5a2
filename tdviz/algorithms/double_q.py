"""Double Q-learning: one table selects the next action, and the other values it.

The target is R + γ Q₂(S′, argmax Q₁(S′, ·)), or the reverse (Sutton and Barto, equation 6.10).
"""

from dataclasses import dataclass
from typing import override

from tdviz.algorithms.base import Hue
from tdviz.algorithms.families import ControlAlgorithm
from tdviz.core.backends import ActionValues, Backend, Indices, Values


@dataclass(frozen=True, kw_only=True)
class DoubleQLearning(ControlAlgorithm):
    method = "double-q"
    display_name = "Double Q-learning"
    target_formula = "r + γ Q₂(S′, A′)"
    target_description = "uses Q₂'s value of Q₁'s best action"
    hue = Hue.TEAL
    table_count = 2

    @override
    def select_target_action(
        self, backend: Backend, action_values: ActionValues, draw: Values
    ) -> Indices:
        """Return a best action of the updated table. `draw` breaks ties."""
        return backend.select_action(action_values, False, draw)

    @override
    def compute_next_value(
        self, backend: Backend, next_action_values: ActionValues, next_action_value: Values
    ) -> Values:
        """Return the other table's value of the selected action."""
        return next_action_value
