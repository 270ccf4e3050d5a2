"""Q-learning: the target is R + γ max Q(S′, ·) (Sutton and Barto, equation 6.8)."""

from dataclasses import dataclass
from typing import override

from tdviz.algorithms.agent import Agent
from tdviz.algorithms.base import Hue
from tdviz.algorithms.families import ControlAlgorithm
from tdviz.environments.steps import Transition


class QLearningAgent[Settings](Agent[Settings]):
    @override
    def observe_transition(self, transition: Transition) -> None:
        next_value = max(self.q[transition.next_state])
        target = transition.reward + self.gamma * next_value
        self.update_value(transition, target, next_value)


@dataclass(frozen=True, kw_only=True)
class QLearning(ControlAlgorithm):
    method = "q-learning"
    display_name = "Q-learning"
    agent_type = QLearningAgent
    target_formula = "r + γ max Q(S′, ·)"
    target_description = "uses the best next action"
    target_label = "max"
    hue = Hue.ORANGE
