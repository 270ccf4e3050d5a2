"""A run that can be played, changed and rewound exactly.

It keeps a checkpoint at regular intervals, and reaches any other step by replaying from one. Only
the latest steps are kept in full. A replay is divided into short slices, so it can be interrupted.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest
from time import perf_counter

import numpy as np

from tdviz.core.arrays import FloatArray
from tdviz.core.records import Update, Updates
from tdviz.simulation.base import AdvanceOptions, Rollout, Samples, Simulation, Transitions
from tdviz.simulation.config import MAX_STEP_COUNT, RunConfig
from tdviz.simulation.history import DENSE_STEP_COUNT, SampleHistory, list_sample_steps
from tdviz.simulation.runner import SimulationRunner

RECENT_STEP_COUNT = 200
_MAX_LOOKAHEAD_STEP_COUNT = 16_000
_MAX_SAMPLED_VALUE_COUNT = 2**21  # in one slice
_CHECKPOINT_VALUE_COUNT = 2000  # with more estimates than this, checkpoints are further apart
_SLICE_GROWTH = 4


class Timeline:
    """`simulation` is the state at `step`, and `recent` records the steps just before it."""

    simulation: Simulation
    recent: Rollout
    _call_overhead: float  # the shortest time that any advance has taken

    def __init__(self, config: RunConfig) -> None:
        self.target_step = 0  # `step` lags behind it during a long replay
        self.furthest_step = 0
        self._seconds_per_step = 2e-5  # as last measured
        self._restart_run(config)

    @property
    def config(self) -> RunConfig:
        return self._runner.config

    @property
    def step(self) -> int:
        return self.simulation.step

    @property
    def is_replaying(self) -> bool:
        return self.step != self.target_step

    @property
    def step_limit(self) -> int:
        return self.config.environment.step_limit or MAX_STEP_COUNT

    @property
    def samples(self) -> Samples:
        if self.simulation.chart_span is None:
            return self._history.get_samples(self.step)
        first_row = self.recent.samples["step"].searchsorted(self.first_chart_step)
        return {name: rows[first_row:] for name, rows in self.recent.samples.items()}

    @property
    def first_chart_step(self) -> float:
        """Where the charts begin. It moves in jumps, so between them curves only grow."""
        if self.simulation.chart_span is None:
            return 0.0
        third = self.simulation.chart_span / 3
        return max(0.0, math.ceil(self.step / third - 3) * third)

    def get_latest_updates(self, learner_index: int) -> Updates[Update]:
        """Return the updates that the current step brought a learner."""
        return self.recent.updates[learner_index].select_steps(self.step, self.step)

    def preview_step(self) -> Rollout:
        """Return the coming step, without taking it."""
        return self.simulation.advance_steps(1, AdvanceOptions())[1]

    def preview_transitions(self, count: int) -> Transitions:
        """Return up to `count` coming transitions of a chain, as far as the next event."""
        count = self._runner.limit_step_count(self.step, count)
        _, rollout = self.simulation.isolate_experience(0).advance_steps(count, AdvanceOptions())
        assert rollout.transitions is not None
        return rollout.transitions

    def get_previous_estimates(self, learner_index: int) -> FloatArray:
        """Return a chain learner's estimates without the updates of the current step."""
        values = self._before_events.get_estimates(learner_index).copy()
        updates = self.get_latest_updates(learner_index)
        if "all_traces" in updates.columns:
            values -= (updates.alpha * updates.error) @ updates.all_traces
        values[updates.state[::-1]] = updates.old[::-1]
        return values

    def preview_episode(self) -> Transitions:
        """Return a chain's latest transition, if any, and the rest of its episode within reach."""
        assert self.recent.transitions is not None
        steps = self.recent.transitions[-1:]
        if not steps.done.any():
            rollouts = self._iterate_episode_rollouts(0)
            steps = steps.append_rows(*filter(None, (each.transitions for _, each in rollouts)))
        return steps[: int(steps.done.argmax()) + 1] if steps.done.any() else steps

    def find_episode_end(self, learner_index: int) -> int:
        """Return the step that ends a learner's current episode, or where a short search stops."""
        last_step = self.step
        for step, rollout in self._iterate_episode_rollouts(learner_index):
            last_step = int(rollout.get_episode_ends(0).min(initial=step))
        return last_step

    def _iterate_episode_rollouts(self, learner_index: int) -> Iterator[tuple[int, Rollout]]:
        """Yield the coming blocks, each with its last step, until one ends a learner's episode."""
        runner = SimulationRunner(self.config.select_learner(learner_index))
        simulation = self.simulation.isolate_experience(learner_index)
        block_size = 32
        while simulation.step - self.step < _MAX_LOOKAHEAD_STEP_COUNT:
            count = runner.limit_step_count(simulation.step, block_size)
            if not count:
                return
            simulation, rollout = simulation.advance_steps(count, AdvanceOptions())
            yield simulation.step, rollout
            if len(rollout.get_episode_ends(0)):
                return
            simulation = runner.apply_events(simulation)
            block_size *= 2

    def estimate_step_capacity(self, seconds: float) -> int:
        """Return about how many steps add `seconds` to the cost of one. It is at least one."""
        return int(min(max(1, seconds / self._seconds_per_step), MAX_STEP_COUNT))

    def seek_step(self, step: int, timeout: float = math.inf) -> None:
        """Set the target step, and move towards it for about `timeout` seconds at most."""
        self.target_step = max(0, min(step, self.step_limit))
        self.furthest_step = max(self.furthest_step, self.target_step)
        self.continue_replay(timeout)

    def continue_replay(self, timeout: float = math.inf) -> None:
        """Move towards the target step, for about `timeout` seconds at most."""
        deadline = perf_counter() + timeout
        first_visible_step = self.target_step - self._retained_step_count
        index = min(max(0, first_visible_step) // self._interval, len(self._checkpoints) - 1)
        lacks_updates = self._first_complete_step > max(0, first_visible_step)
        is_past_target = self.target_step < self.step
        if lacks_updates or is_past_target or self._checkpoints[index].step > self.step:
            self._restore_checkpoint(index)
        start_time = perf_counter()
        start_step = self.step
        while self.step < self.target_step:
            count = self._get_slice_size(first_visible_step, deadline - perf_counter())
            self._take_steps(count, first_visible_step)
            elapsed = perf_counter() - start_time
            self._call_overhead = min(self._call_overhead, elapsed)
            variable_cost = max(elapsed - self._call_overhead, elapsed / _SLICE_GROWTH)
            self._seconds_per_step = variable_cost / (self.step - start_step)
            if perf_counter() > deadline:
                return

    def set_config(self, config: RunConfig) -> None:
        """Switch to `config`, keeping what it leaves valid. Then call `continue_replay`."""
        if replace(config, events=()) != replace(self.config, events=()):
            self._restart_run(config)
            self.target_step = min(self.target_step, self.step_limit)
            return
        changed_steps = (
            min(event.step for event in pair if event)
            for pair in zip_longest(self.config.events, config.events)
            if pair[0] != pair[1]
        )
        first_changed_step = next(changed_steps, None)
        if first_changed_step is None:
            return
        if first_changed_step == 0:
            self._restart_run(config)
            return
        self._runner = SimulationRunner(config)
        del self._checkpoints[first_changed_step // self._interval + 1 :]
        if first_changed_step < self.step:
            first_step = max(0, first_changed_step - self._retained_step_count)
            self._restore_checkpoint(first_step // self._interval)
        self.simulation = self._runner.apply_events(self._before_events)

    def _restart_run(self, config: RunConfig) -> None:
        self._runner = SimulationRunner(config)
        initial = self._runner.create_simulation().enable_details()
        value_count = len(config.environment.names) * len(config.learners)
        self._interval = 1024 * math.ceil(value_count / _CHECKPOINT_VALUE_COUNT)
        self._max_sample_count = max(16, _MAX_SAMPLED_VALUE_COUNT // value_count)
        self._retained_step_count = max(RECENT_STEP_COUNT, initial.chart_span or 0)
        self._has_uneven_cost = any(learner.is_batch for learner in config.learners)
        self._call_overhead = math.inf
        self._checkpoints = [initial]
        self._history = SampleHistory()
        self._restore_checkpoint(0)

    def _restore_checkpoint(self, index: int) -> None:
        self._before_events = self._checkpoints[index]
        self.simulation = self._runner.apply_events(self._before_events)
        self.recent = self._store_samples(self.simulation.create_empty_rollout(index == 0))
        self._first_complete_step = 0  # `recent` has every update from this step on
        self._max_slice_size = 1 if self._has_uneven_cost else 16

    def _get_slice_size(self, first_visible_step: int, seconds: float) -> int:
        limits = [
            self.target_step - self.step,
            self._interval - self.step % self._interval,
            # Samples thin out as the run grows, so later slices can be longer.
            self._max_sample_count * max(1, self.step // DENSE_STEP_COUNT),
        ]
        if math.isfinite(seconds):
            if self._has_uneven_cost and self.step + 1 == first_visible_step:
                self._max_slice_size = 1  # from here on, each episode is solved
            limits += [self._max_slice_size, self.estimate_step_capacity(seconds)]
            if self._has_uneven_cost and self.step + 1 < first_visible_step:
                # Here a slice costs one solution whatever its length.
                limits[-2:] = [first_visible_step - self.step - 1]
        return self._runner.limit_step_count(self.step, min(limits))

    def _take_steps(self, count: int, first_visible_step: int) -> None:
        first_step = self.step + 1
        last_step = self.step + count
        if self.simulation.chart_span:
            sample_steps = np.arange(first_step, last_step + 1)
        else:
            sample_steps = list_sample_steps(first_step, last_step)
        options = AdvanceOptions(sample_steps, first_visible_step=first_visible_step)
        self._before_events, rollout = self.simulation.advance_steps(count, options)
        self.simulation = self._runner.apply_events(self._before_events)
        rollout = self._store_samples(rollout)
        self.recent = self.recent.append_rollout(rollout, last_step - self._retained_step_count)
        if first_step < first_visible_step:
            self._first_complete_step = min(first_visible_step, last_step + 1)
        self._max_slice_size = max(self._max_slice_size, _SLICE_GROWTH * count)
        if last_step == len(self._checkpoints) * self._interval:
            self._checkpoints.append(self._before_events)

    def _store_samples(self, rollout: Rollout) -> Rollout:
        if self.simulation.chart_span:
            return rollout
        self._history.record_samples(rollout.samples)
        return replace(rollout, samples={})
