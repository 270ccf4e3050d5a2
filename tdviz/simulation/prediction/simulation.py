"""One run of a chain."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self, override

import numpy as np

from tdviz.algorithms.families import PredictionAlgorithm
from tdviz.core.arrays import EMPTY_INDICES, FloatArray, IntArray, compute_rms_error, replace_item
from tdviz.core.random_streams import RandomStreams
from tdviz.environments.base import Trajectory
from tdviz.environments.mrp import MarkovRewardProcess
from tdviz.environments.trajectory_sampler import TrajectorySampler
from tdviz.simulation.base import AdvanceOptions, Rollout, Samples, Simulation, Transitions
from tdviz.simulation.config import Steering, SteeringEvent
from tdviz.simulation.prediction.records import BlockResult, PredictionState, StepBlock
from tdviz.simulation.prediction.runner import run_prediction

MAX_TRACKED_STATE_COUNT = 8
_PENDING_CHUNK_SIZE = 1024  # pending steps are kept in chunks, so a long episode is not recopied

type PendingSteps = tuple[Trajectory, ...]


def is_episode_kept(episode: int, episode_count: int = 10**9) -> bool:
    """Return whether a run of `episode_count` episodes keeps its estimates after `episode`."""
    return episode <= 100 or episode in (1000, 10_000) or episode >= episode_count - 1


@dataclass(frozen=True, eq=False)
class PredictionSimulation(Simulation):
    default_rate = 1
    steering_kinds = (Steering.MOVE, Steering.ESTIMATE)

    environment: MarkovRewardProcess
    learners: tuple[PredictionAlgorithm, ...]
    sampler: TrajectorySampler
    learner_states: tuple[PredictionState, ...]
    pending_steps: tuple[PendingSteps, ...]  # by learner
    tracked_states: IntArray  # the states whose estimates are in the samples
    episode_count: int = 0
    # By episode, the estimates [learner, state] after it. None unless details are recorded.
    episode_estimates: Mapping[int, FloatArray] | None = None

    @classmethod
    @override
    def create_initial_state(
        cls,
        environment: MarkovRewardProcess,
        learners: tuple[PredictionAlgorithm, ...],
        streams: RandomStreams,
    ) -> Self:
        states = environment.estimated_indices
        return cls(
            environment=environment,
            learners=learners,
            streams=streams,
            step=0,
            sampler=TrajectorySampler.create_initial_state(environment, streams),
            learner_states=tuple(
                PredictionState.create_initial_state(environment, [learner], 1)
                for learner in learners
            ),
            pending_steps=((),) * len(learners),
            tracked_states=states if len(states) <= MAX_TRACKED_STATE_COUNT else EMPTY_INDICES,
        )

    @property
    @override
    def true_values(self) -> FloatArray:
        return self.environment.get_true_values(self.learners[0].gamma)

    @override
    def get_estimates(self, learner_index: int) -> FloatArray:
        return self.learner_states[learner_index].values[:, 0, 0]

    def get_eligibility_traces(self, learner_index: int) -> FloatArray:
        """Return a learner's trace for each state. Most algorithms leave them at 0."""
        return self.learner_states[learner_index].eligibility_traces[:, 0, 0]

    @override
    def count_episodes(self, learner_index: int) -> int | None:
        has_episodes = self.environment.is_terminal.any() or len(self.environment.given)
        return self.episode_count if has_episodes else None

    @override
    def can_finish_episode(self) -> bool:
        if self.step < len(self.environment.given):
            return True
        state = self.sampler.get_current_state()
        return state is None or bool(self.environment.can_terminate[state])

    @override
    def get_error_scale(self, learner_index: int) -> float:
        amounts = (
            np.nan_to_num(self.true_values),
            self.environment.list_rewards(),
            self.environment.edges.noise,
            self.learners[learner_index].initial_value,
        )
        return max(float(np.abs(each).max(initial=0)) for each in amounts)

    @override
    def enable_details(self) -> Self:
        estimates = np.array([self.get_estimates(index) for index in range(len(self.learners))])
        return replace(self, episode_estimates={self.episode_count: estimates})

    @override
    def isolate_experience(self, learner_index: int) -> Self:
        return replace(
            self, episode_estimates=None, learners=(), learner_states=(), pending_steps=()
        )

    @override
    def apply_steering(self, event: SteeringEvent) -> Self:
        if event.value is None:
            return replace(self, sampler=replace(self.sampler, forced_state=event.subject))
        states = tuple(
            replace(state, values=replace_item(state.values, event.subject, event.value))
            if event.learner_index in (None, index)
            else state
            for index, state in enumerate(self.learner_states)
        )
        return replace(self, learner_states=states)

    @override
    def advance_steps(self, count: int, options: AdvanceOptions) -> tuple[Self, Rollout]:
        sampler, trajectory = self.sample_steps(count, options.episode_limit)
        return self.learn_steps(sampler, trajectory, options)

    def sample_steps(
        self, count: int, episode_limit: int | None
    ) -> tuple[TrajectorySampler, Trajectory]:
        """Return the sampler after `count` steps or `episode_limit` episodes, and those steps."""
        sampler, trajectory = self.sampler.sample_steps(count)
        if episode_limit is not None:
            ends = np.flatnonzero(trajectory.done)[episode_limit - self.episode_count - 1 :]
            if len(ends):
                return self.sampler.sample_steps(int(ends[0]) + 1)
        return sampler, trajectory

    def learn_steps(
        self, sampler: TrajectorySampler, trajectory: Trajectory, options: AdvanceOptions
    ) -> tuple[Self, Rollout]:
        """Return the result of `advance_steps`, for the output of `sample_steps`."""
        sample_steps = options.sample_steps[options.sample_steps <= sampler.step]
        kept_ends = self._list_kept_episode_ends(trajectory)
        all_steps = np.union1d(sample_steps, [*kept_ends.values()]) if kept_ends else sample_steps
        options = replace(options, sample_steps=all_steps)
        outputs = [self._run_learner(i, trajectory, options) for i in range(len(self.learners))]
        results = [result for result, _ in outputs]
        steps = trajectory[:, 0]
        transitions = Transitions(
            **vars(steps),
            step=np.arange(self.step + 1, sampler.step + 1),
            episode=self.episode_count + 1 + steps.count_previous_episodes(),
        )
        end_steps = transitions.step[steps.done]
        simulation = replace(
            self,
            step=sampler.step,
            sampler=sampler,
            learner_states=tuple(result.state for result in results),
            pending_steps=tuple(pending for _, pending in outputs),
            episode_count=self.episode_count + len(end_steps),
        )
        if kept_ends and self.episode_estimates is not None:
            estimates = {
                episode: values
                for episode, values in self.episode_estimates.items()
                if is_episode_kept(episode, simulation.episode_count)
            }
            for episode, step in kept_ends.items():
                row = all_steps.searchsorted(step)
                estimates[episode] = np.array([each.samples[row, :, 0, 0] for each in results])
            simulation = replace(simulation, episode_estimates=estimates)
            rows = all_steps.searchsorted(sample_steps)
            results = [replace(each, samples=each.samples[rows]) for each in results]
        samples = self._create_samples(sample_steps, results, end_steps)
        return simulation, Rollout(tuple(each.updates for each in results), samples, transitions)

    def _list_kept_episode_ends(self, trajectory: Trajectory) -> dict[int, int]:
        """Return the last step of each episode of `trajectory` whose estimates are recorded."""
        if self.episode_estimates is None:
            return {}
        end_steps = (self.step + 1 + np.flatnonzero(trajectory.done)).tolist()
        total = self.episode_count + len(end_steps)
        ends = enumerate(end_steps, self.episode_count + 1)
        return {episode: step for episode, step in ends if is_episode_kept(episode, total)}

    def _run_learner(
        self, index: int, new_steps: Trajectory, options: AdvanceOptions
    ) -> tuple[BlockResult, PendingSteps]:
        learner = self.learners[index]
        pending = self.pending_steps[index]
        is_waiting = learner.waits_for_episode_end and not new_steps.done.any()
        if is_waiting:  # no update is due, so one step is enough to get an empty result
            trajectory = new_steps[-1:]
        else:
            first_part, *other_parts = (*pending, new_steps)
            trajectory = first_part.append_rows(*other_parts)
        last_step = self.step + len(new_steps)
        step_numbers = np.arange(last_step - len(trajectory), last_step) + 1
        sample_indices = options.sample_steps.searchsorted(np.maximum(step_numbers, self.step + 1))
        block = StepBlock(
            trajectory=trajectory,
            sample_indices=sample_indices[:, None],
            sample_count=len(options.sample_steps),
            step_numbers=step_numbers,
            first_new_step=self.step + 1,
            first_visible_step=options.first_visible_step,
            records_details=self.episode_estimates is not None,
        )
        result = run_prediction(self.environment, [learner], self.learner_states[index], block)
        if is_waiting:
            return result, self._extend_pending_steps(pending, new_steps)
        remaining = np.arange(
            result.completed_step_count, len(trajectory)
        )  # copies, unlike a slice
        return result, (trajectory[remaining],) if len(remaining) else ()

    def _extend_pending_steps(self, pending: PendingSteps, new_steps: Trajectory) -> PendingSteps:
        chain = self.environment
        is_given = self.step + len(new_steps) < len(chain.given)
        if not (is_given or chain.can_terminate[new_steps.next_state[-1, 0]]):
            return ()  # this episode will never stop
        if pending and len(pending[-1]) < _PENDING_CHUNK_SIZE:
            return (*pending[:-1], pending[-1].append_rows(new_steps))
        return (*pending, new_steps)

    def _create_samples(
        self, sample_steps: IntArray, results: list[BlockResult], end_steps: IntArray
    ) -> Samples:
        if not len(sample_steps):
            return {}
        states = self.environment.estimated_indices
        estimates = [result.samples[:, :, 0, 0] for result in results]
        errors = [
            compute_rms_error(each[:, states], self.true_values[states]) for each in estimates
        ]
        episode_counts = self.episode_count + end_steps.searchsorted(sample_steps, "right")
        return {
            "step": sample_steps,
            "rms": np.stack(errors, axis=1),
            "values": np.stack([each[:, self.tracked_states] for each in estimates], axis=1),
            "episodes": episode_counts[:, None].repeat(len(results), axis=1),
        }
