"""Learning curves for a tabular MDP. A planner has no returns, and its episodes are sweeps."""

from collections import defaultdict
from dataclasses import astuple
from functools import cached_property
from typing import cast, override

import numpy as np

from tdviz.algorithms.families import ControlAlgorithm, MDPAlgorithm, PlanningAlgorithm
from tdviz.core.arrays import FloatArray, accumulate_sum
from tdviz.core.backends import VectorBackend
from tdviz.core.parallel import Heartbeat
from tdviz.core.random_streams import RandomStreams
from tdviz.environments.bellman import find_best_actions
from tdviz.environments.mdp import TabularMDP
from tdviz.simulation.base import AdvanceOptions
from tdviz.simulation.control.agent import ControlState, run_agent
from tdviz.simulation.control.episode_buffer import EpisodeBuffer
from tdviz.simulation.control.runner import ActionValueTables, AgentPositions, run_control
from tdviz.simulation.control.simulation import ControlSimulation
from tdviz.simulation.curve_meter import CurveMeter, Curves
from tdviz.simulation.request import ExperimentRequest

_BLOCK_SIZE = 512
_BUFFERED_STEP_COUNT = 4096  # of an episode, for the memory budget


class ControlCurveMeter(CurveMeter):
    curve_names = ("return", "optimal")

    def __init__(self, request: ExperimentRequest, heartbeat: Heartbeat) -> None:
        super().__init__(request, heartbeat)
        self._mdp = cast("TabularMDP", request.environment)
        self._learners = {
            index: each
            for index, each in enumerate(request.variants)
            if isinstance(each, ControlAlgorithm)
        }

    @override
    def check_request(self) -> None:
        super().check_request()
        self._mdp.estimate_step_count(1)

    @override
    def get_run_capacity(self) -> float:
        element_count = max(self.request.length.count, 2 * len(self._mdp.names))
        if any(each.waits_for_episode_end for each in self._learners.values()):
            element_count = max(element_count, _BUFFERED_STEP_COUNT)
        return self.compute_run_capacity(element_count, len(self.request.variants))

    @override
    def measure_batch(self, streams: RandomStreams) -> Curves:
        curves = self._allocate_curves(len(streams.runs))
        groups = defaultdict(list)
        for index, learner in self._learners.items():
            groups[learner.table_count, learner.horizon].append(index)
        for group in groups.values():
            results = self._measure_group([self._learners[index] for index in group], streams)
            curves["return"][group], curves["optimal"][group] = results
        return curves

    @override
    def measure_run(self, streams: RandomStreams) -> Curves:
        episode_count = self.request.length.count
        curves = self._allocate_curves(1)
        optimality = self._get_optimality()[self._mdp.pair_slots]
        for index, learner in self._learners.items():
            state = ControlState.create_initial(self._mdp, learner)
            steps = range(0)
            while state.episode_count < episode_count:
                steps = range(steps.stop, steps.stop + 8 * _BLOCK_SIZE)
                starts_episode = state.position.episode_step == 0
                state, _, moves = run_agent(
                    self._mdp, learner, state, streams, steps, episode_count, None
                )
                first = moves[np.append(starts_episode, moves.done[:-1])]
                last = moves[moves.done]
                curves["return"][index, last.episode - 1, 0] = last.episode_return
                curves["optimal"][index, first.episode - 1, 0] = optimality[first.pair]
                self.heartbeat()
        return curves

    def _allocate_curves(self, run_count: int) -> Curves:
        shape = (len(self.request.variants), self.request.length.count, run_count)
        curves = {name: np.full(shape, np.nan) for name in self.curve_names}
        for index, curve in self._planner_curves.items():
            curves["optimal"][index] = curve[:, None]
        return curves

    @cached_property
    def _planner_curves(self) -> dict[int, FloatArray]:
        """By planner: the optimal share of the best actions in the start's update of each sweep."""
        mdp = self._mdp
        is_start = mdp.start_probabilities > 0
        optimality = self._get_optimality().reshape(len(is_start), -1)[is_start]
        curves = {}
        for index, learner in enumerate(self.request.variants):
            if isinstance(learner, PlanningAlgorithm):
                simulation = ControlSimulation.create_initial(
                    mdp, (cast("MDPAlgorithm", learner),), RandomStreams(0)
                )
                curves[index] = curve = np.empty(self.request.length.count)
                for sweep in range(len(curve)):
                    simulation, _ = simulation.advance_steps(mdp.sweep_length, AdvanceOptions())
                    is_greedy = find_best_actions(simulation.get_tables(0)[0, is_start])
                    shares = (is_greedy * optimality).sum(axis=1) / is_greedy.sum(axis=1)
                    curve[sweep] = shares @ mdp.start_probabilities[is_start]
                    self.heartbeat()
        return curves

    def _get_optimality(self) -> FloatArray:
        """Return, by slot, 1 for an optimal action and 0 for another, or NaN if none is known."""
        optimal = self._mdp.get_optimal_values(self.request.variants[0].gamma)
        return np.where(np.isnan(optimal.by_state)[:, None], np.nan, optimal.is_best).ravel()

    def _measure_group(
        self, learners: list[ControlAlgorithm], streams: RandomStreams
    ) -> FloatArray:
        """Return the two curves of `learners`, as [curve, learner, episode, run]."""
        mdp = self._mdp
        episode_count = self.request.length.count
        run_count = len(streams.runs)
        agents = np.arange(len(learners) * run_count)
        initial_values = [ControlState.create_initial(mdp, each).values for each in learners]
        values = np.repeat(initial_values, run_count, axis=0).ravel()
        backend = VectorBackend(agents, run_count)
        waits_for_episode_end = learners[0].waits_for_episode_end
        needs_counts = waits_for_episode_end or any(learner.alpha is None for learner in learners)
        tables = ActionValueTables(
            backend.view_rows(values),
            backend.view_rows(np.zeros(len(values), np.int64)) if needs_counts else None,
            EpisodeBuffer.create_empty(len(agents)) if waits_for_episode_end else None,
        )
        zeros = np.zeros_like(agents)
        positions = AgentPositions(zeros + mdp.start_state, zeros, zeros, zeros > 0, zeros > 0)
        completed_counts = zeros
        curves = np.zeros((2, len(agents), episode_count + 1))  # one more, for surplus steps
        optimality = self._get_optimality()
        has_padding = bool(np.ptp(mdp.action_counts))
        steps = range(0)
        while len(agents):
            # Long blocks make fewer generator calls, and short ones waste fewer surplus steps.
            step_count = max(32, steps.stop // 4, episode_count - int(completed_counts.min()))
            steps = range(steps.stop, steps.stop + min(_BLOCK_SIZE, step_count))
            backend = VectorBackend(agents, run_count, has_padding)
            starts_episode = np.asarray(positions.episode_step) == 0
            log = run_control(mdp, learners, backend, streams, steps, tables, positions)
            done = np.asarray(log.done)
            counts = accumulate_sum(completed_counts, done)
            completed_counts = counts[-1]
            episodes = np.minimum(counts - done, episode_count)
            episodes += agents * (episode_count + 1)
            np.add.at(curves[0].ravel(), episodes.ravel(), np.asarray(log.reward).ravel())
            first_steps = np.flatnonzero(np.vstack([starts_episode, done[:-1]]))
            curves[1].put(
                episodes.take(first_steps), optimality[np.asarray(log.slot).take(first_steps)]
            )
            self.heartbeat()
            is_running = completed_counts < episode_count  # some need twice the steps of others
            agents = agents[is_running]
            completed_counts = completed_counts[is_running]
            positions = AgentPositions(*(column[is_running] for column in astuple(positions)))
        return curves[..., :-1].reshape(2, len(learners), run_count, -1).mT
