"""One run in a tabular MDP."""

from dataclasses import dataclass, replace
from typing import Any, Self, cast, override

import numpy as np

from tdviz.algorithms.families import ControlAlgorithm, MDPAlgorithm, PlanningAlgorithm
from tdviz.core.arrays import BoolArray, FloatArray, IntArray
from tdviz.core.random_streams import RandomStreams, Stream
from tdviz.core.records import Updates
from tdviz.environments.bellman import find_best_actions
from tdviz.environments.mdp import ExactValues, TabularMDP
from tdviz.environments.outcomes import select_outcomes
from tdviz.simulation.base import AdvanceOptions, AgentTransitions, Rollout, Samples, Simulation
from tdviz.simulation.config import Steering, SteeringEvent
from tdviz.simulation.control.state import ControlState
from tdviz.simulation.planning import PlannerState, run_planning

# Both are relative to the largest value.
_MAX_SETTLED_RESIDUAL = 1e-9
_MIN_SOLUTION_GAP = 1e-4


@dataclass(frozen=True, eq=False)
class ControlSimulation(Simulation):
    """A planner has no episodes, so its sweeps count as episodes."""

    default_rate = 5
    steering_kinds = (Steering.ACTION,)

    environment: TabularMDP
    learners: tuple[MDPAlgorithm, ...]
    learner_states: tuple[ControlState | PlannerState, ...]
    forced_pair: int | None = None

    @classmethod
    @override
    def create_initial_state(
        cls, environment: TabularMDP, learners: tuple[MDPAlgorithm, ...], streams: RandomStreams
    ) -> Self:
        def create_state(learner: MDPAlgorithm) -> ControlState | PlannerState:
            if isinstance(learner, ControlAlgorithm):
                return ControlState.create_initial_state(environment, learner)
            values = environment.create_initial_values(learner.initial_value)
            state_values = values.reshape(len(environment.state_names), -1).max(axis=1)
            return PlannerState.create_initial_state(environment.bellman_model, state_values)

        return cls(environment, learners, streams, 0, tuple(map(create_state, learners)))

    @property
    @override
    def true_values(self) -> FloatArray:
        return self.environment.get_optimal_values(self.learners[0].gamma).by_pair

    @property
    def true_state_values(self) -> FloatArray:
        return self.environment.get_optimal_values(self.learners[0].gamma).by_state

    def get_tables(self, learner_index: int) -> FloatArray:
        """Return a learner's action values as [table, state, action], padded with -inf."""
        mdp = self.environment
        state = self.learner_states[learner_index]
        if isinstance(state, PlannerState):
            return mdp.expand_rows(state.action_values)[None]
        return state.tables

    def get_current_tables(self, learner_index: int) -> FloatArray:
        """Return `get_tables`, but for a planner the sums over its current state values.

        A planner's stored action values are older: each is from its state's latest update.
        """
        state = self.learner_states[learner_index]
        if isinstance(state, PlannerState):
            gamma = self.learners[learner_index].gamma
            return self.environment.compute_action_values(state.values, gamma)[None]
        return self.get_tables(learner_index)

    def find_greedy_actions(self, learner_index: int) -> BoolArray:
        """Return a mask, as [state, action], of the greedy actions for a learner's estimates."""
        tables = self.get_current_tables(learner_index)
        return find_best_actions(tables.mean(axis=0), self.environment.noise_floor)

    def get_evaluated_policy(self, learner_index: int) -> FloatArray | None:
        """Return the policy whose values a learner estimates, or None if they are the optimal ones.

        Its rows are those of the Bellman model. An improved policy counts from its first update.
        """
        state = self.learner_states[learner_index]
        learner = cast("PlanningAlgorithm", self.learners[learner_index])
        if isinstance(state, PlannerState) and learner.keeps_policy:
            return state.evaluated_policy
        return None

    def get_learner_truth(self, learner_index: int) -> ExactValues:
        """Return what a learner estimates: its evaluated policy's values, or the optimal ones."""
        gamma = self.learners[learner_index].gamma
        if (policy := self.get_evaluated_policy(learner_index)) is None:
            return self.environment.get_optimal_values(gamma)
        return self.environment.get_policy_values(gamma, policy)

    @np.errstate(all="ignore")
    def has_other_solution(self, learner_index: int) -> bool:
        """Return whether a planner has settled on a Bellman solution that is not the optimum."""
        mdp = self.environment
        state = self.learner_states[learner_index]
        learner = cast("PlanningAlgorithm", self.learners[learner_index])
        if not (
            isinstance(state, PlannerState) and len(loops := mdp.find_free_loops(learner.gamma))
        ):
            return False
        model = mdp.bellman_model
        optimal = self.true_state_values
        action_values = model.compute_action_values(state.values, learner.gamma)
        backups = (
            action_values.max(axis=1),
            learner.compute_state_values(action_values, state.policy),
        )
        has_optimum = np.isfinite(optimal[model.states])
        residual = np.abs(backups - state.values[model.states])[:, has_optimum].max()
        scale = np.abs([state.values, optimal])[:, np.isfinite(optimal)].max()
        gap = np.abs(state.values - optimal)[loops].max()
        return bool(residual <= _MAX_SETTLED_RESIDUAL * scale and gap > _MIN_SOLUTION_GAP * scale)

    @override
    def get_estimates(self, learner_index: int) -> FloatArray:
        return np.asarray(
            self.get_tables(learner_index).mean(axis=0).ravel()[self.environment.pair_slots]
        )

    def get_current_state(self, learner_index: int) -> int | None:
        """Return the state that a learner's next step leaves, or None if it takes none."""
        mdp = self.environment
        state = self.learner_states[learner_index]
        if isinstance(state, PlannerState):
            return None
        if self.step < len(mdp.given):
            return int(mdp.given.state[self.step])
        if state.progress.episode_step:
            return state.progress.state
        draws = self.streams.draw_uniform_pairs(Stream.TRANSITION, self.step, 1)[1]
        return int(select_outcomes(mdp.start_probabilities, draws)[0, 0])

    def get_state_values(self, learner_index: int) -> FloatArray:
        """Return a planner's own V, or else each state's largest action value."""
        state = self.learner_states[learner_index]
        if isinstance(state, PlannerState):
            return state.values
        return np.asarray(self.get_tables(learner_index).mean(axis=0).max(axis=1))

    @override
    def get_subject_values(self, learner_index: int) -> FloatArray:
        return np.append(self.get_estimates(learner_index), self.get_state_values(learner_index))

    @override
    def list_subjects(self, learner_index: int) -> IntArray:
        mdp = self.environment
        if self.learners[learner_index].is_planner:
            return len(mdp.names) + np.flatnonzero(mdp.is_active)
        return mdp.estimated_indices

    @override
    def count_episodes(self, learner_index: int) -> int:
        state = self.learner_states[learner_index]
        if isinstance(state, PlannerState):
            return state.step // self.environment.sweep_length
        return state.episode_count

    @override
    def can_finish_episode(self) -> bool:
        return self.environment.is_episodic or self.step < self.environment.given_step_count

    @override
    def isolate_experience(self, learner_index: int) -> Self:
        selected = slice(learner_index, learner_index + 1)
        return replace(
            self, learners=self.learners[selected], learner_states=self.learner_states[selected]
        )

    @override
    def apply_steering(self, event: SteeringEvent) -> Self:
        return replace(self, forced_pair=event.subject)

    @override
    def advance_steps(self, count: int, options: AdvanceOptions) -> tuple[Self, Rollout]:
        outputs = [self._run_learner(index, count, options) for index in range(len(self.learners))]
        states, updates, moves = zip(*outputs, strict=True)
        step_count = max(
            len(own_moves) or len(own_updates) for _, own_updates, own_moves in outputs
        )
        simulation = replace(
            self, step=self.step + step_count, learner_states=states, forced_pair=None
        )
        return simulation, Rollout(
            updates, self._create_samples(options.sample_steps, moves), moves=moves
        )

    def _run_learner(
        self, index: int, count: int, options: AdvanceOptions
    ) -> tuple[ControlState | PlannerState, Updates[Any], AgentTransitions]:
        mdp = self.environment
        learner = self.learners[index]
        state = self.learner_states[index]
        if isinstance(state, ControlState):
            steps = range(self.step, self.step + count)
            control = cast("ControlAlgorithm", learner)
            return state.advance_steps(control, self.streams, steps, options, self.forced_pair)
        if options.episode_limit is not None:
            count = min(count, options.episode_limit * mdp.sweep_length - state.step)
        planner = cast("PlanningAlgorithm", learner)
        return *run_planning(
            mdp.bellman_model, planner, state, count, len(mdp.names)
        ), AgentTransitions.create_empty()

    def _create_samples(
        self, sample_steps: IntArray, moves: tuple[AgentTransitions, ...]
    ) -> Samples:
        if not len(sample_steps):
            return {}
        episode_counts = []
        returns = []
        for state, table in zip(self.learner_states, moves, strict=True):
            new_counts = table.step[table.done].searchsorted(sample_steps, "right")
            agent = state if isinstance(state, ControlState) else None
            episode_counts.append(new_counts + (agent.episode_count if agent else 0))
            last_return = agent.last_return if agent else np.nan
            returns.append(np.append(last_return, table.episode_return[table.done])[new_counts])
        return {
            "step": sample_steps,
            "episodes": np.stack(episode_counts, axis=1),
            "return": np.stack(returns, axis=1),
        }
