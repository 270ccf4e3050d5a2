"""n-step SARSA: the target is R₁ + γ R₂ + … + γⁿ Q(Sₙ, Aₙ) (Sutton and Barto, Section 7.2)."""

from collections import deque
from dataclasses import dataclass
from typing import override

from tdviz.algorithms.agent import ActionValues, Agent
from tdviz.algorithms.base import Hue
from tdviz.algorithms.families import ControlAlgorithm
from tdviz.algorithms.n_step import N, NStepTD
from tdviz.algorithms.parameters import ALPHA, EPSILON, GAMMA, INITIAL_VALUE
from tdviz.algorithms.sarsa import MISSING_ACTION_REMARK
from tdviz.core.formatting import format_count
from tdviz.environments.mdp import NO_ACTION
from tdviz.environments.steps import Transition


class NStepSarsaAgent(Agent["NStepSarsa"]):
    def __init__(self, learner: NStepSarsa, initial_values: ActionValues) -> None:
        super().__init__(learner, initial_values)
        self.pending: deque[Transition] = deque()  # the steps that wait for their update

    @override
    def observe_transition(self, transition: Transition) -> None:
        pending = self.pending
        pending.append(transition)
        next_action = self.select_next_action(transition)
        if next_action == NO_ACTION:
            return
        is_last = transition.terminated or transition.truncated
        while pending and (len(pending) >= self.learner.n or is_last):
            target = next_value = self.q[transition.next_state][next_action]
            for step in reversed(pending):
                target = step.reward + self.gamma * target
            self.update_value(pending[0], target, next_value, next_action, pending)
            pending.popleft()

    @override
    def finish_episode(self) -> None:
        super().finish_episode()
        self.pending.clear()

    @override
    def describe_waiting(self, transition: Transition) -> str:
        if transition.truncated:
            return MISSING_ACTION_REMARK
        return f"waiting for {format_count(self.learner.n, 'reward')}"


@dataclass(frozen=True, kw_only=True)
class NStepSarsa(ControlAlgorithm):
    method = "n-step-sarsa"
    display_name = "n-step SARSA"
    agent_type = NStepSarsaAgent
    parameters = (ALPHA, N, EPSILON, GAMMA, INITIAL_VALUE)
    featured_parameter = N
    target_formula = "r₁ + … + γⁿ Q(S′, A′)"
    target_description = "uses the action taken after these rewards"
    conventions = "When an episode stops, update its remaining steps in order."
    hue = Hue.VIOLET

    n: int = 2

    @property
    @override
    def horizon(self) -> int:
        return self.n

    @override
    def get_base_name(self) -> str:
        return f"{self.n}-step SARSA"

    @override
    def get_target_formula(self, reward_count: int | None = None) -> str:
        return NStepTD(n=self.n).get_target_formula(reward_count).replace("V(S′)", "Q(S′, A′)")
