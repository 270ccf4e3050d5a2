"""Learning curves for a bandit."""

from itertools import groupby
from typing import cast, override

import numpy as np

from tdviz.algorithms.families import BanditAlgorithm
from tdviz.core.backends import VectorBackend
from tdviz.core.parallel import Heartbeat
from tdviz.core.random_streams import RandomStreams, Stream
from tdviz.environments.bandit import ArmSampler, Bandit
from tdviz.simulation.bandit.runner import BanditLog, PullBlock, run_bandit
from tdviz.simulation.bandit.simulation import BanditSimulation
from tdviz.simulation.base import AdvanceOptions
from tdviz.simulation.metric_recorder import Curves, MetricRecorder
from tdviz.simulation.request import ExperimentRequest

_BLOCK_ELEMENT_COUNT = 2**20
_SCALAR_BLOCK_SIZE = 8192


class BanditMetricRecorder(MetricRecorder):
    curve_names = ("reward", "optimal")

    def __init__(self, request: ExperimentRequest, heartbeat: Heartbeat) -> None:
        super().__init__(request, heartbeat)
        self._bandit = cast("Bandit", request.environment)
        self._variants = cast("tuple[BanditAlgorithm, ...]", request.variants)

    @override
    def measure_batch(self, streams: RandomStreams) -> Curves:
        shape = (len(self._variants), self.request.length.count, len(streams.runs))
        curves = {"reward": np.empty(shape), "optimal": np.empty(shape, bool)}
        first = 0
        for _, group in groupby(self._variants, type):
            learners = list(group)
            variants = slice(first, first + len(learners))
            self._fill_curves(learners, streams, {k: v[variants] for k, v in curves.items()})
            first = variants.stop
        return curves

    def _fill_curves(
        self, learners: list[BanditAlgorithm], streams: RandomStreams, curves: Curves
    ) -> None:
        bandit = self._bandit
        step_count = self.request.length.count
        run_count = len(streams.runs)
        agents = np.arange(len(learners) * run_count).reshape(-1, run_count)
        backend = VectorBackend(agents, run_count)
        initial_values = [np.zeros(len(bandit.names)) + each.initial_value for each in learners]
        estimates = np.transpose(initial_values)[..., None].repeat(run_count, axis=2)
        pull_counts = np.zeros_like(estimates)
        step_elements = run_count * (len(bandit.names) if bandit.is_drifting.any() else 1)
        block_size = min(500, max(16, _BLOCK_ELEMENT_COUNT // step_elements))
        sampler = ArmSampler.create_initial_state(bandit, streams)
        for first_step in range(0, step_count, block_size):
            count = min(block_size, step_count - first_step)
            sampler, rewards = sampler.sample_steps(count)
            draws = streams.draw_uniform_pairs(Stream.ACTION, first_step, count)
            block = PullBlock(first_step, rewards, draws[0], draws[1])
            log = BanditLog(
                backend.view_rows(curves["reward"].swapaxes(0, 1)[first_step:]),
                backend.view_rows(curves["optimal"].swapaxes(0, 1)[first_step:]),
            )
            run_bandit(bandit, learners, backend, block, estimates, pull_counts, log)
            self.heartbeat()

    @override
    def measure_run(self, streams: RandomStreams) -> Curves:
        step_count = self.request.length.count
        shape = (len(self._variants), step_count, 1)
        curves = {"reward": np.empty(shape), "optimal": np.empty(shape, bool)}
        simulation = BanditSimulation.create_initial_state(self._bandit, self._variants, streams)
        for first_step in range(0, step_count, _SCALAR_BLOCK_SIZE):
            count = min(_SCALAR_BLOCK_SIZE, step_count - first_step)
            simulation, rollout = simulation.advance_steps(count, AdvanceOptions())
            steps = slice(first_step, simulation.step)
            curves["reward"][:, steps, 0] = [updates.target for updates in rollout.updates]
            curves["optimal"][:, steps, 0] = [updates.optimal for updates in rollout.updates]
            self.heartbeat()
        return curves
