"""On-policy first-visit Monte Carlo control, with an ε-greedy policy (Sutton and Barto, 5.4)."""

from dataclasses import dataclass
from typing import override

from tdviz.algorithms.agent import ActionValues, Agent
from tdviz.algorithms.base import Hue
from tdviz.algorithms.families import ControlAlgorithm
from tdviz.algorithms.returns import list_episode_returns
from tdviz.environments.steps import Transition


class MonteCarloAgent(Agent):
    def __init__(self, learner: MonteCarloControl, initial_values: ActionValues) -> None:
        super().__init__(learner, initial_values)
        self.episode: list[Transition] = []

    @override
    def observe_transition(self, transition: Transition) -> None:
        self.episode.append(transition)
        if not transition.terminated:
            return
        returns = list_episode_returns([step.reward for step in self.episode], self.gamma)
        visited = set()
        for time, step in enumerate(self.episode):
            if (step.state, step.action) not in visited:
                visited.add((step.state, step.action))
                self.update_value(step, returns[time], path=self.episode, start=time)

    @override
    def finish_episode(self) -> None:
        super().finish_episode()
        self.episode = []

    @override
    def describe_waiting(self, transition: Transition) -> str:
        if transition.truncated:
            return "the episode is cut off, so it has no return"
        return "waiting for the episode to end"


@dataclass(frozen=True, kw_only=True)
class MonteCarloControl(ControlAlgorithm):
    method = "mc"
    display_name = "Monte Carlo control"
    agent_type = MonteCarloAgent
    target_formula = "G"
    target_description = "uses the whole return"
    conventions = "Update only the first visit of each action in an episode."
    hue = Hue.RED
    aliases = frozendict({"Monte Carlo": {}})

    alpha: float | None = None

    @property
    @override
    def horizon(self) -> None:
        return None
