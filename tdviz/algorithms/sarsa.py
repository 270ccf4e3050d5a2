"""SARSA: Q(S, A) ← Q(S, A) + α [R + γ Q(S′, A′) − Q(S, A)] (Sutton and Barto, equation 6.7)."""

from dataclasses import dataclass
from typing import override

from tdviz.algorithms.agent import Agent
from tdviz.algorithms.base import Hue
from tdviz.algorithms.families import ControlAlgorithm
from tdviz.environments.mdp import NO_ACTION
from tdviz.environments.steps import Transition

MISSING_ACTION_REMARK = "the episode is cut off before the next action, which the target needs"


class SarsaAgent(Agent):
    @override
    def observe_transition(self, transition: Transition) -> None:
        next_action = self.select_next_action(transition)
        if next_action != NO_ACTION:
            next_value = self.q[transition.next_state][next_action]
            target = transition.reward + self.gamma * next_value
            self.update_value(transition, target, next_value, next_action)

    @override
    def describe_waiting(self, transition: Transition) -> str:
        return MISSING_ACTION_REMARK


@dataclass(frozen=True, kw_only=True)
class Sarsa(ControlAlgorithm):
    method = "sarsa"
    display_name = "SARSA"
    agent_type = SarsaAgent
    target_formula = "r + γ Q(S′, A′)"
    target_description = "uses the next action taken"
    hue = Hue.BLUE
