"""Semi-gradient TD(0): w ← w + α ρ δ x(S) (Sutton and Barto, equation 11.2).

Each cause of the deadly triad, and each usual remedy, is a parameter.
"""

from dataclasses import dataclass
from typing import override

import numpy as np

from tdviz.algorithms.base import Hue
from tdviz.algorithms.families import LinearAlgorithm
from tdviz.algorithms.parameters import ALPHA, GAMMA, Parameter
from tdviz.core.arrays import FloatArray
from tdviz.core.backends import Values
from tdviz.core.validators import BooleanValidator, NumberValidator

BOOTSTRAPPING = Parameter(
    "bootstrapping",
    "Bootstrapping",
    BooleanValidator(),
    "The target uses the next estimate, not the return.",
)
OFF_POLICY = Parameter(
    "off_policy",
    "Off-policy",
    BooleanValidator(),
    "Evaluate the target policy, not the one that is followed.",
)
APPROXIMATION = Parameter(
    "approximation",
    "Approximation",
    BooleanValidator(),
    "States share weights, in place of a table.",
)
REPLAY = Parameter(
    "replay", "Replay", BooleanValidator(), "Learn from a batch of remembered steps."
)
TARGET_PERIOD = Parameter(
    "target_period",
    "Target copy every",
    NumberValidator(1, 1000, is_integer=True),
    "Steps between copies to the target network; 1 is no target network.",
    name_format="target every {}",
)
TRIAD_PARAMETERS = (BOOTSTRAPPING, OFF_POLICY, APPROXIMATION, REPLAY, TARGET_PERIOD)


@dataclass(frozen=True, kw_only=True)
class SemiGradientTD(LinearAlgorithm):
    method = "semi-gradient-td"
    display_name = "All three causes"
    parameters = (ALPHA, GAMMA, *TRIAD_PARAMETERS)
    target_formula = "0 + γ V(S′)"
    hue = Hue.BLUE
    aliases = frozendict({"all three": {}})
    restart_parameters = (APPROXIMATION,)

    @override
    def compute_target(self, next_value: FloatArray) -> Values:
        """Return 0 + γ v(S′), or without bootstrapping the return, which is 0."""
        return self.gamma * next_value if self.bootstrapping and self.gamma else 0.0

    @override
    def compute_weight_change(
        self, features: FloatArray, errors: FloatArray, importance_ratios: FloatArray
    ) -> FloatArray:
        """Return the mean of α ρ δ x(S) over the samples."""
        step_sizes = self.alpha * importance_ratios / len(features)
        change: FloatArray = np.einsum("sr,srw->rw", step_sizes * errors, features)
        return change

    @override
    def get_base_name(self) -> str:
        deviations = {
            "no bootstrapping": not self.bootstrapping,
            "on-policy": not self.off_policy,
            "table": not self.approximation,
            "replay": self.replay,
            f"target every {self.target_period}": self.target_period > 1,
        }
        return ", ".join(text for text, applies in deviations.items() if applies) or "all three"

    @override
    def get_target_formula(self, reward_count: int | None = None) -> str:
        return self.target_formula if self.bootstrapping else "G"
