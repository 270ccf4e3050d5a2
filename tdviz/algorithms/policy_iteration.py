"""Policy iteration: evaluate a policy by sweeps, then make it greedy (Sutton and Barto, 4.3)."""

from dataclasses import dataclass
from typing import override

import numpy as np

from tdviz.algorithms.base import Hue
from tdviz.algorithms.families import MDPAlgorithm, PlanningAlgorithm
from tdviz.algorithms.parameters import GAMMA, INITIAL_VALUE, SWEEP, Parameter
from tdviz.core.arrays import FloatArray
from tdviz.core.validators import NumberValidator
from tdviz.environments.bellman import BellmanModel, find_best_actions

TOLERANCE = Parameter(
    "tolerance", "θ", NumberValidator(0), "An evaluation ends once no value moves by more."
)
EVALUATION_SWEEPS = Parameter(
    "evaluation_sweeps",
    "Evaluation sweeps",
    NumberValidator(1, is_integer=True),
    "An evaluation ends after this many sweeps at the latest.",
    name_format="{}-sweep evaluation",
)


@dataclass(frozen=True, kw_only=True)
class PolicyIteration(PlanningAlgorithm, MDPAlgorithm):
    method = "policy-iteration"
    display_name = "Policy iteration"
    parameters = (SWEEP, TOLERANCE, EVALUATION_SWEEPS, GAMMA, INITIAL_VALUE)
    target_formula = "Σ π Σ p [r + γ V(S′)]"
    hue = Hue.SLATE
    keeps_policy = True

    tolerance: float = 1e-6
    evaluation_sweeps: int = 1000

    @override
    def compute_state_values(self, action_values: FloatArray, policy: FloatArray) -> FloatArray:
        """Return the expectation of each state's action values under `policy`."""
        return np.asarray((policy * np.where(policy > 0, action_values, 0)).sum(axis=1))

    @override
    def has_converged(self, largest_change: float) -> bool:
        return largest_change <= self.tolerance

    @override
    def improve_policy(
        self, model: BellmanModel, values: FloatArray, largest_change: float, sweep_count: int
    ) -> FloatArray | None:
        """Return the greedy policy once the evaluation has ended. Ties get equal shares."""
        if not self.has_converged(largest_change) and sweep_count < self.evaluation_sweeps:
            return None
        is_greedy = find_best_actions(model.compute_action_values(values, self.gamma))
        return np.asarray(is_greedy / is_greedy.sum(axis=1, keepdims=True))
