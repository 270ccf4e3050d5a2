"""Sample a Markov reward process. Its experience depends on the seed alone, not on a learner."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from tdviz.core.arrays import FloatArray, IntArray
from tdviz.core.backends import SCALAR_BACKEND, Backend, Buffer, Indices, Values, VectorBackend
from tdviz.core.random_streams import RandomStreams, Stream
from tdviz.environments.base import Trajectory
from tdviz.environments.mrp import MarkovRewardProcess
from tdviz.environments.outcomes import select_outcomes

_BETWEEN_EPISODES = -1
_MIN_VECTOR_RUN_COUNT = 12  # with fewer runs, scalars are faster than arrays


@dataclass(frozen=True, eq=False)
class TrajectorySampler:
    """The state of each run after `step` steps."""

    chain: MarkovRewardProcess
    streams: RandomStreams
    step: int
    states: IntArray
    forced_state: int | None = None  # the state that the next step must reach

    @classmethod
    def create_initial_state(cls, chain: MarkovRewardProcess, streams: RandomStreams) -> Self:
        """Return the sampler at step 0, for the runs of `streams`."""
        return cls(chain, streams, 0, np.full(len(streams.runs), _BETWEEN_EPISODES))

    def get_current_state(self) -> int | None:
        """Return the state that the first run's next step leaves, or None if there is none."""
        if self.step < len(self.chain.given):
            return int(self.chain.given.state[self.step])
        if not self.chain.has_model:
            return None
        if self.states[0] != _BETWEEN_EPISODES:
            return int(self.states[0])
        _, start_draws = self.streams.draw_uniform_pairs(Stream.TRANSITION, self.step, 1)
        return int(self._select_start_states(start_draws)[0, 0])

    def get_forceable_edges(self) -> dict[int, int]:
        """Return each state to which the next step can be forced, with the index of its edge."""
        if self.step < len(self.chain.given):
            return {}
        edges = self.chain.possible_edges
        indices = np.flatnonzero(edges.source == self.get_current_state())
        return dict(zip(edges.next_state[indices].tolist(), indices.tolist(), strict=True))

    def sample_steps(self, count: int) -> tuple[Self, Trajectory]:
        """Return the sampler after up to `count` steps, and those steps as [step, run]."""
        given = self.chain.given[self.step : self.step + count]
        if not len(given):
            return self._sample_from_model(count)
        columns = (column[:, None].repeat(len(self.states), 1) for column in vars(given).values())
        trajectory = Trajectory(*columns)
        sampler = replace(self, step=self.step + len(given), forced_state=None)
        if len(given) == count or not self.chain.has_model:
            return sampler, trajectory
        sampler, sampled = sampler._sample_from_model(count - len(given))
        return sampler, trajectory.append_rows(sampled)

    def _sample_from_model(self, count: int) -> tuple[Self, Trajectory]:
        edges = self.chain.possible_edges
        indices = self._sample_edge_indices(count)
        reward = edges.reward[indices]
        if edges.noise.any():
            normals = self.streams.draw_normals(Stream.REWARD_NOISE, self.step, count)
            with np.errstate(all="ignore"):
                reward += edges.noise[indices] * normals
        terminated = self.chain.is_terminal[edges.next_state][indices]
        trajectory = Trajectory(
            state=edges.source[indices],
            reward=reward,
            next_state=edges.next_state[indices],
            terminated=terminated,
            truncated=np.zeros_like(terminated),
        )
        states = np.where(terminated[-1], _BETWEEN_EPISODES, trajectory.next_state[-1])
        return replace(self, step=self.step + count, states=states, forced_state=None), trajectory

    def _sample_edge_indices(self, count: int) -> IntArray:
        draws, start_draws = self.streams.draw_uniform_pairs(Stream.TRANSITION, self.step, count)
        if self.forced_state is not None and self.forced_state in self.get_forceable_edges():
            edge = self.get_forceable_edges()[self.forced_state]
            upper_bound = self.chain.guide_table.cumulative_probabilities[edge]
            draws[0] = upper_bound - self.chain.possible_edges.probability[edge] / 2
        run_count = len(self.states)
        if run_count >= _MIN_VECTOR_RUN_COUNT:
            backend = VectorBackend(np.arange(run_count), run_count)
            return self._follow_edges(backend, self.states, draws, start_draws)
        runs = zip(self.states.tolist(), draws.T, start_draws.T, strict=True)
        return np.column_stack([self._follow_edges(SCALAR_BACKEND, *run) for run in runs])

    def _follow_edges(
        self, backend: Backend, state: Indices, draws: FloatArray, start_draws: FloatArray
    ) -> IntArray:
        """Return the index of each step's edge. A row offset stands for a state in the table."""
        chain = self.chain
        guide = chain.guide_table
        row_length = guide.interval_count
        start_states = np.flatnonzero(chain.start_probabilities).tolist()
        has_random_start = len(start_states) > 1
        restart_offset = _BETWEEN_EPISODES if has_random_start else start_states[0] * row_length
        destinations = chain.possible_edges.next_state
        next_offsets: Buffer[Indices] = backend.create_table(
            np.where(chain.is_terminal[destinations], restart_offset, destinations * row_length)
        )
        start_offsets: Buffer[Indices] = backend.view_rows(
            self._select_start_states(start_draws if has_random_start else draws[:0]) * row_length
        )
        first_edges: Buffer[Indices] = backend.view_rows(guide.first_outcomes.ravel())
        upper_bounds: Buffer[Values] = backend.view_rows(guide.cumulative_probabilities)
        draw_rows: Buffer[Values] = backend.view_rows(draws)
        intervals: Buffer[Indices] = backend.view_rows(guide.find_intervals(draws))
        edge_log: Buffer[Indices] = backend.allocate_rows(len(draws), np.int64)
        comparison_count = guide.comparison_count
        select_where = backend.select_where

        offset = select_where(state == _BETWEEN_EPISODES, restart_offset, state * row_length)
        for index, interval in enumerate(intervals):
            if has_random_start:
                offset = select_where(offset == _BETWEEN_EPISODES, start_offsets[index], offset)
            edge = first_edges[offset + interval]
            if comparison_count:
                for _ in range(comparison_count):
                    edge += draw_rows[index] >= upper_bounds[edge]
            edge_log[index] = edge
            offset = next_offsets[edge]
        return np.asarray(edge_log)

    def _select_start_states(self, draws: FloatArray) -> IntArray:
        return select_outcomes(self.chain.start_probabilities, draws)
