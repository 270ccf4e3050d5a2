"""Learning curves for a chain."""

from dataclasses import replace
from typing import cast, override

import numpy as np

from tdviz.algorithms.families import PredictionAlgorithm, TraceAlgorithm
from tdviz.core.arrays import CACHE_ELEMENT_COUNT, compute_rms_error
from tdviz.core.errors import LessonError
from tdviz.core.parallel import Heartbeat
from tdviz.core.random_streams import RandomStreams
from tdviz.environments.base import Trajectory
from tdviz.environments.mrp import MarkovRewardProcess
from tdviz.environments.trajectory_sampler import TrajectorySampler
from tdviz.simulation.base import AdvanceOptions
from tdviz.simulation.metric_recorder import Curves, MetricRecorder
from tdviz.simulation.prediction.records import PredictionState, StepBlock
from tdviz.simulation.prediction.runner import group_learners, run_prediction
from tdviz.simulation.prediction.simulation import PredictionSimulation
from tdviz.simulation.request import ExperimentRequest

_BLOCK_ELEMENT_COUNT = 2**20
_MIN_VECTOR_AGENT_COUNT = 10
_MIN_VECTOR_TRACE_AGENT_COUNT = 3  # traces are arrays even for one run


class PredictionMetricRecorder(MetricRecorder):
    relative_step_cost = 1

    def __init__(self, request: ExperimentRequest, heartbeat: Heartbeat) -> None:
        super().__init__(request, heartbeat)
        self._chain = cast("MarkovRewardProcess", request.environment)
        self._variants = cast("tuple[PredictionAlgorithm, ...]", request.variants)
        self._groups = group_learners(self._variants)
        self._trace_count = sum(isinstance(each, TraceAlgorithm) for each in self._variants)

    @override
    def check_request(self) -> None:
        gamma = self._variants[0].gamma
        if self._chain.has_model and np.isnan(self._chain.get_true_values(gamma)).any():
            cause = f"with γ = {gamma:g} this chain has no true values to measure against"
            raise LessonError(f"{cause}; lower γ")
        super().check_request()

    @override
    def get_run_capacity(self) -> float:
        group_size = max(map(len, self._groups))
        state_count = len(self._chain.names)
        step_elements = self.request.expected_step_count * (1 + 8 / group_size)
        sample_elements = self.request.length.count * state_count
        capacity = self.compute_run_capacity(3 * max(step_elements, sample_elements), group_size)
        if self._trace_count:  # each step reads every trace
            return min(capacity, max(1, CACHE_ELEMENT_COUNT / (self._trace_count * state_count)))
        return capacity

    @override
    def benefits_from_arrays(self, run_count: int) -> bool:
        agent_count = run_count * len(self._variants) // len(self._groups)
        if self._trace_count == len(self._variants):
            return agent_count >= _MIN_VECTOR_TRACE_AGENT_COUNT
        return agent_count >= _MIN_VECTOR_AGENT_COUNT

    @override
    def measure_batch(self, streams: RandomStreams) -> Curves:
        request = self.request
        point_count = request.length.count
        run_count = len(streams.runs)
        trajectory = self._sample_trajectories(streams)
        if request.length.episodes:
            sample_indices = np.minimum(trajectory.count_previous_episodes(), point_count)
        else:
            sample_indices = np.arange(point_count)[:, None].repeat(run_count, axis=1)
        block = StepBlock(trajectory, sample_indices, point_count)
        names = ["rms"] if request.tracked_state is None else ["rms", "value"]
        curves = {name: np.empty((len(self._variants), point_count, run_count)) for name in names}
        states = self._chain.estimated_indices
        for group in self._groups:
            learners = [self._variants[index] for index in group]
            state = PredictionState.create_initial_state(self._chain, learners, run_count)
            samples = run_prediction(self._chain, learners, state, block).samples
            true_values = self._chain.get_true_values(learners[0].gamma)[states, None, None]
            errors = compute_rms_error(samples.take(states, axis=1), true_values, axis=1)
            curves["rms"][group] = np.moveaxis(errors, -1, 0)
            if request.tracked_state is not None:
                curves["value"][group] = np.moveaxis(samples[:, request.tracked_state], -1, 0)
            self.heartbeat()
        if request.length.episodes:
            for index in np.flatnonzero(trajectory.done.sum(axis=0) < point_count).tolist():
                unfinished_run = replace(streams, runs=streams.runs[index : index + 1])
                for name, curve in self.measure_run(unfinished_run).items():
                    curves[name][..., index] = curve[..., 0]
        return curves

    @override
    def measure_run(self, streams: RandomStreams) -> Curves:
        request = self.request
        length = request.length
        simulation = PredictionSimulation.create_initial_state(self._chain, self._variants, streams)
        simulation = replace(simulation, tracked_states=np.array([request.tracked_state or 0]))
        step_elements = 16 if length.episodes else 16 + len(self._chain.names)
        block_size = _BLOCK_ELEMENT_COUNT // (len(self._variants) * step_elements)
        block_size = min(8192, max(64, block_size))
        # A batch learner solves only for visible steps, and every episode's result is needed.
        first_visible_step = 0 if any(each.is_batch for each in self._variants) else np.inf
        parts = []
        while (count := length.count - simulation.measure_progress(length)) > 0:
            if length.episodes:
                count = max(simulation.step, int(request.expected_step_count) + 64)
            sampler, trajectory = simulation.sample_steps(min(count, block_size), length.episodes)
            indices = np.flatnonzero(trajectory.done | (length.episodes is None))
            options = AdvanceOptions(simulation.step + 1 + indices, None, first_visible_step)
            simulation, rollout = simulation.learn_steps(sampler, trajectory, options)
            if rollout.samples:
                parts.append(rollout.samples)
            self.heartbeat()
        curves = {"rms": np.concatenate([part["rms"] for part in parts]).T[..., None]}
        if request.tracked_state is not None:
            curves["value"] = np.concatenate([part["values"] for part in parts]).swapaxes(0, 1)
        return curves

    def _sample_trajectories(self, streams: RandomStreams) -> Trajectory:
        """Return the steps of all runs. An exceptionally long run is left unfinished."""
        sampler = TrajectorySampler.create_initial_state(self._chain, streams)
        episode_count = self.request.length.episodes
        if episode_count is None:
            return sampler.sample_steps(self.request.length.count)[1]
        expected_count = self.request.expected_step_count
        mean_group_size = len(self._variants) / len(self._groups)
        completed_counts = np.zeros(len(streams.runs), np.int64)
        parts: list[Trajectory] = []
        while sampler.step < 4 * expected_count + 64:
            unfinished_count = (completed_counts < episode_count).sum()
            is_cheaper_alone = 50 * mean_group_size * unfinished_count <= len(streams.runs)
            if not unfinished_count or (is_cheaper_alone and sampler.step > 1.5 * expected_count):
                break
            sampler, trajectory = sampler.sample_steps(
                int(expected_count / (8 if parts else 1)) + 8
            )
            parts.append(trajectory)
            completed_counts += trajectory.done.sum(axis=0)
            self.heartbeat()
        return parts[0].append_rows(*parts[1:])
