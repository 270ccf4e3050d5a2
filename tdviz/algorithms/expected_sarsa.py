"""Expected SARSA: the target is R + γ Σ π(a | S′) Q(S′, a) (Sutton and Barto, equation 6.9)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import override

from tdviz.algorithms.agent import Agent
from tdviz.algorithms.base import Hue
from tdviz.algorithms.families import ControlAlgorithm
from tdviz.algorithms.parameters import EPSILON
from tdviz.environments.steps import Transition


class ExpectedSarsaAgent(Agent):
    @override
    def observe_transition(self, transition: Transition) -> None:
        values = self.q[transition.next_state]
        total = 0.0
        for value in values:  # `sum` rounds differently, which would break other ties in saved runs
            total += value
        next_value = (1 - self.epsilon) * max(values) + self.epsilon * (total / len(values))
        target = transition.reward + self.gamma * next_value
        self.update_value(transition, target, next_value)


@dataclass(frozen=True, kw_only=True)
class ExpectedSarsa(ControlAlgorithm):
    method = "expected-sarsa"
    display_name = "Expected SARSA"
    agent_type = ExpectedSarsaAgent
    target_formula = "r + γ Σ π Q(S′, ·)"
    target_description = "uses the ε-greedy expectation"
    target_parameters = (EPSILON,)
    target_label = "mean"
    hue = Hue.VIOLET

    @override
    def list_target_weights(self, action_values: Sequence[float], next_action: int) -> list[float]:
        greedy_weights = super().list_target_weights(action_values, next_action)
        random_weight = self.epsilon / len(action_values)
        return [(1 - self.epsilon) * weight + random_weight for weight in greedy_weights]
