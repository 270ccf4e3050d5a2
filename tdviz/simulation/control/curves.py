"""Learning curves for a tabular MDP. A planner has no returns, and its episodes are sweeps."""

from functools import lru_cache
from typing import cast, override

import numpy as np

from tdviz.algorithms.agent import Draws
from tdviz.algorithms.families import ControlAlgorithm, MDPAlgorithm
from tdviz.core.arrays import FloatArray
from tdviz.core.random_streams import RandomStreams
from tdviz.environments.bellman import find_best_actions
from tdviz.environments.mdp import TabularMDP
from tdviz.environments.steps import MDPSource
from tdviz.simulation.base import AdvanceOptions
from tdviz.simulation.control.driver import Progress, drive_agent
from tdviz.simulation.control.simulation import ControlSimulation
from tdviz.simulation.control.state import create_agent
from tdviz.simulation.metric_recorder import Curves, MetricRecorder
from tdviz.simulation.request import ExperimentRequest

_MIN_BLOCK_SIZE = 128
_MAX_BLOCK_SIZE = 4096
_MAX_BLOCK_UPDATE_COUNT = 30_000  # between two heartbeats


class ControlMetricRecorder(MetricRecorder):
    """Agents run one at a time, so a batch may be as small as one run."""

    curve_names = ("return", "optimal")
    relative_step_cost = 16
    max_batch_cost = 1e6
    min_batch_run_count = 1

    @property
    def _mdp(self) -> TabularMDP:
        return cast("TabularMDP", self.request.environment)

    @override
    def check_request(self) -> None:
        super().check_request()
        self._mdp.estimate_step_count(1)

    @override
    def get_run_capacity(self) -> float:
        return self.compute_run_capacity(self.request.length.count, len(self.request.variants))

    @override
    def measure_batch(self, streams: RandomStreams) -> Curves:
        request = self.request
        shape = (len(request.variants), request.length.count, len(streams.runs))
        curves = {name: np.full(shape, np.nan) for name in self.curve_names}
        optimal = self._mdp.get_optimal_values(request.variants[0].gamma)
        optimality = np.where(np.isnan(optimal.by_state)[:, None], np.nan, optimal.is_best)
        rows = optimality.tolist()
        for column, run in enumerate(streams.runs):
            runs = self._run_agents(RandomStreams(streams.seed, range(run, run + 1)))
            for index, progress in runs.items():
                curves["return"][index, :, column] = progress.returns
                shares = [rows[step.state][step.action] for step in progress.first_steps]
                curves["optimal"][index, :, column] = shares
        for index, learner in enumerate(request.variants):
            if learner.is_planner:
                curve = _get_planner_curves(request)
                if index not in curve:
                    curve[index] = self._measure_planner(cast("MDPAlgorithm", learner), optimality)
                curves["optimal"][index] = curve[index][:, None]
        return curves

    def _run_agents(self, streams: RandomStreams) -> dict[int, Progress]:
        """Return the episodes of each variant that acts. They share each block's draws."""
        episode_count = self.request.length.count
        agents = {
            index: create_agent(self._mdp, learner)
            for index, learner in enumerate(self.request.variants)
            if isinstance(learner, ControlAlgorithm)
        }
        runs = {index: Progress() for index in agents}
        update_count = max(learner.updates_per_step for learner in self.request.variants)
        steps = range(0)
        while running := [
            index for index, each in runs.items() if len(each.returns) < episode_count
        ]:
            size = min(max(_MIN_BLOCK_SIZE, 2 * episode_count, steps.stop // 2), _MAX_BLOCK_SIZE)
            steps = range(
                steps.stop, steps.stop + min(size, _MAX_BLOCK_UPDATE_COUNT // update_count)
            )
            source = MDPSource(self._mdp, streams, steps)
            draws = Draws(streams, steps)
            for index in running:
                agents[index].draws = draws
                drive_agent(agents[index], source, runs[index], len(steps), episode_count)
                self.heartbeat()
        return runs

    def _measure_planner(self, learner: MDPAlgorithm, optimality: FloatArray) -> FloatArray:
        """Return the optimal share of the best actions in the start's update of each sweep."""
        mdp = self._mdp
        is_start = mdp.start_probabilities > 0
        simulation = ControlSimulation.create_initial_state(mdp, (learner,), RandomStreams(0))
        curve = np.empty(self.request.length.count)
        for sweep in range(len(curve)):
            simulation, _ = simulation.advance_steps(mdp.sweep_length, AdvanceOptions())
            is_greedy = find_best_actions(simulation.get_tables(0)[0, is_start])
            shares = (is_greedy * optimality[is_start]).sum(axis=1) / is_greedy.sum(axis=1)
            curve[sweep] = shares @ mdp.start_probabilities[is_start]
            self.heartbeat()
        return curve


@lru_cache(maxsize=1)
def _get_planner_curves(request: ExperimentRequest) -> dict[int, FloatArray]:
    """Return the planners' curves that are known so far. They are the same in every batch."""
    return {}
