"""One agent at one step of a run. It is never changed: advancing works on a copy."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from tdviz.algorithms.agent import Agent, Draws
from tdviz.algorithms.families import ControlAlgorithm
from tdviz.core.arrays import FloatArray
from tdviz.core.random_streams import RandomStreams
from tdviz.core.records import Updates
from tdviz.environments.mdp import TabularMDP
from tdviz.environments.steps import MDPSource
from tdviz.simulation.base import AdvanceOptions, AgentTransitions
from tdviz.simulation.control.driver import Progress, drive_agent
from tdviz.simulation.control.recording import StepRecorder


def create_agent(mdp: TabularMDP, learner: ControlAlgorithm) -> Agent:
    """Return `learner`'s agent before any step."""
    rows = mdp.create_initial_values(learner.initial_value).reshape(len(mdp.state_names), -1)
    counts = mdp.action_counts.tolist()
    return learner.agent_type(
        learner, [row[:count] for row, count in zip(rows.tolist(), counts, strict=True)]
    )


@dataclass(frozen=True, eq=False)
class ControlState:
    mdp: TabularMDP
    agent: Agent
    progress: Progress
    is_next_greedy: bool | None = None
    episode_count: int = 0
    last_return: float = np.nan  # of the latest complete episode

    @classmethod
    def create_initial_state(cls, mdp: TabularMDP, learner: ControlAlgorithm) -> Self:
        """Return `learner`'s state before any step."""
        return cls(mdp, create_agent(mdp, learner), Progress())

    @cached_property
    def tables(self) -> FloatArray:
        """The action values as [table, state, action], padded with -inf."""
        mdp = self.mdp
        tables = np.full(
            (len(self.agent.tables), len(mdp.state_names), mdp.max_action_count), -np.inf
        )
        exists = np.arange(mdp.max_action_count) < mdp.action_counts[:, None]
        tables[:, exists] = [[*row for row in table] for table in self.agent.tables]
        return tables

    def advance_steps(
        self,
        learner: ControlAlgorithm,
        streams: RandomStreams,
        steps: range,
        options: AdvanceOptions,
        forced_pair: int | None,
    ) -> tuple[Self, Updates[Any], AgentTransitions]:
        """Return the state after `steps`, or at the episode limit, and the records."""
        agent = self.agent.copy_agent()
        agent.apply_settings(learner)
        agent.counts_visits = True
        agent.draws = Draws(streams, steps)
        progress = replace(self.progress, first_steps=[], returns=[])
        is_next_greedy = self.is_next_greedy if forced_pair is None else None
        hidden_count = options.first_visible_step - steps.start - 1
        recorder = StepRecorder(agent, progress.episode_return, is_next_greedy, hidden_count)
        source = MDPSource(self.mdp, streams, steps, forced_pair)
        limit = options.episode_limit
        remaining = None if limit is None else limit - self.episode_count
        drive_agent(agent, source, progress, len(steps), remaining, recorder.observe_transition)
        del agent.draws  # a checkpoint keeps neither these nor the recorder
        agent.record_update = None
        state = replace(
            self,
            agent=agent,
            progress=replace(progress, first_steps=[], returns=[]),
            is_next_greedy=recorder.is_next_greedy,
            episode_count=self.episode_count + len(progress.returns),
            last_return=progress.returns[-1] if progress.returns else self.last_return,
        )
        return state, *recorder.create_tables(self.mdp, steps.start + 1, self.episode_count + 1)
