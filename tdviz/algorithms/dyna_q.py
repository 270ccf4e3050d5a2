"""Dyna-Q: Q-learning, with further updates on remembered transitions (Sutton and Barto, 8.2)."""

from dataclasses import dataclass
from typing import override

from tdviz.algorithms.agent import ActionValues
from tdviz.algorithms.base import Hue
from tdviz.algorithms.parameters import ALPHA, EPSILON, GAMMA, INITIAL_VALUE, Parameter
from tdviz.algorithms.q_learning import QLearning, QLearningAgent
from tdviz.core.validators import NumberValidator
from tdviz.environments.steps import Transition

PLANNING_STEPS = Parameter(
    "planning_steps",
    "Planning",
    NumberValidator(0, 1000, is_integer=True),
    "How many remembered transitions are replayed after each step.",
    name_format="{} planning steps",
)


class DynaQAgent(QLearningAgent["DynaQ"]):
    def __init__(self, learner: DynaQ, initial_values: ActionValues) -> None:
        super().__init__(learner, initial_values)
        # A row for each visited state, with the latest outcome of each action taken there.
        self.model: list[list[Transition]] = []
        self.model_rows: dict[int, int] = {}  # by state

    @override
    def observe_transition(self, transition: Transition) -> None:
        apply_q_learning = super().observe_transition
        apply_q_learning(transition)
        self._store_transition(transition)
        model = self.model
        draws = self.draws.get_own_pairs(self.step_index, self.learner.planning_steps)
        for state_draw, action_draw in draws:
            outcomes = model[int(state_draw * len(model))]
            apply_q_learning(outcomes[int(action_draw * len(outcomes))])

    def _store_transition(self, step: Transition) -> None:
        if step.state not in self.model_rows:
            self.model_rows[step.state] = len(self.model)
            self.model.append([])
        outcomes = self.model[self.model_rows[step.state]]
        remembered = Transition(
            step.state,
            step.action,
            step.reward,
            step.next_state,
            step.terminated,
            is_simulated=True,
            is_greedy=step.is_greedy,
        )
        for index, outcome in enumerate(outcomes):
            if outcome.action == step.action:
                outcomes[index] = remembered
                return
        outcomes.append(remembered)


@dataclass(frozen=True, kw_only=True)
class DynaQ(QLearning):
    method = "dyna-q"
    display_name = "Dyna-Q"
    agent_type = DynaQAgent
    parameters = (ALPHA, PLANNING_STEPS, EPSILON, GAMMA, INITIAL_VALUE)
    featured_parameter = PLANNING_STEPS
    target_description = "uses the best next action, on real and on simulated steps"
    conventions = "A row marked “simulated” replays the latest outcome of its action."
    reported_columns = ("simulated",)
    hue = Hue.BROWN

    planning_steps: int = 5

    @property
    @override
    def updates_per_step(self) -> int:
        return 1 + self.planning_steps
