"""Double Q-learning: one table selects the next action, and the other values it.

The target is R + γ Q₂(S′, argmax Q₁(S′, ·)), or the reverse (Sutton and Barto, equation 6.10).
"""

from dataclasses import dataclass
from typing import override

from tdviz.algorithms.agent import ActionValues, Agent
from tdviz.algorithms.base import Hue
from tdviz.algorithms.families import ControlAlgorithm
from tdviz.core.backends import select_greedy_action
from tdviz.environments.steps import Transition


class DoubleQAgent(Agent):
    table_count = 2

    def __init__(self, learner: DoubleQLearning, initial_values: ActionValues) -> None:
        super().__init__(learner, initial_values)
        self.policy_values = [[2 * value for value in row] for row in initial_values]  # Q₁ + Q₂

    @override
    def observe_transition(self, transition: Transition) -> None:
        ((coin, tie_draw),) = self.draws.get_own_pairs(self.step_index, 1)
        table = 1 if coin < 0.5 else 0
        best_action = select_greedy_action(self.tables[table][transition.next_state], tie_draw)
        next_value = self.tables[1 - table][transition.next_state][best_action]
        target = transition.reward + self.gamma * next_value
        self.update_value(transition, target, next_value, best_action, table=table)
        state, action = transition.state, transition.action
        self.policy_values[state][action] = (
            self.tables[0][state][action] + self.tables[1][state][action]
        )


@dataclass(frozen=True, kw_only=True)
class DoubleQLearning(ControlAlgorithm):
    method = "double-q"
    display_name = "Double Q-learning"
    agent_type = DoubleQAgent
    subject_formula = "Q₁(S, A)"
    target_formula = "r + γ Q₂(S′, A′)"
    target_description = "uses Q₂'s value of Q₁'s best action"
    conventions = "Each row names the table to update. An estimate is the mean of the two tables."
    reported_columns = ("table",)
    hue = Hue.TEAL
