"""One run of Baird's counterexample."""

from dataclasses import dataclass, replace
from typing import Any, Self, override

import numpy as np

from tdviz.algorithms.families import LinearAlgorithm
from tdviz.core.arrays import FloatArray, compute_rms_error
from tdviz.core.random_streams import RandomStreams
from tdviz.core.records import LinearUpdate, Updates
from tdviz.environments.baird import STATE_COUNT, BairdCounterexample
from tdviz.simulation.base import AdvanceOptions, Rollout, Simulation
from tdviz.simulation.linear.runner import (
    LinearLog,
    LinearState,
    compute_state_values,
    get_features,
    run_linear,
)


@dataclass(frozen=True, eq=False)
class LinearSimulation(Simulation):
    environment: BairdCounterexample
    learners: tuple[LinearAlgorithm, ...]
    learner_states: tuple[LinearState, ...]

    @classmethod
    @override
    def create_initial_state(
        cls,
        environment: BairdCounterexample,
        learners: tuple[LinearAlgorithm, ...],
        streams: RandomStreams,
    ) -> Self:
        states = tuple(
            LinearState.create_initial_state(environment, learner, 1) for learner in learners
        )
        return cls(environment, learners, streams, 0, states)

    @property
    @override
    def true_values(self) -> FloatArray:
        return np.zeros(STATE_COUNT)

    @override
    def get_estimates(self, learner_index: int) -> FloatArray:
        return compute_state_values(self.learners[learner_index], self.get_weights(learner_index))

    def get_weights(self, learner_index: int) -> FloatArray:
        """Return a learner's weights."""
        return np.asarray(self.learner_states[learner_index].weights[0])

    @override
    def get_error_scale(self, learner_index: int) -> float:
        learner = self.learners[learner_index]
        initial = LinearState.create_initial_state(self.environment, learner, 1)
        return float(np.abs(compute_state_values(learner, initial.weights)).max())

    @override
    def advance_steps(self, count: int, options: AdvanceOptions) -> tuple[Self, Rollout]:
        steps = range(self.step, self.step + count)
        states = []
        updates = []
        errors = []
        for learner, state in zip(self.learners, self.learner_states, strict=True):
            new_state, log = run_linear(self.environment, learner, self.streams, steps, state)
            values = compute_state_values(learner, log.weights[:, 0])
            states.append(new_state)
            updates.append(self._create_updates(learner, log, values[1:]))
            sampled_values = values[options.sample_steps - self.step]
            errors.append(compute_rms_error(sampled_values, self.true_values))
        samples = {"step": options.sample_steps, "rms": np.stack(errors, axis=1)}
        rollout = Rollout(tuple(updates), samples if len(options.sample_steps) else {})
        return replace(self, step=steps.stop, learner_states=tuple(states)), rollout

    def _create_updates(
        self, learner: LinearAlgorithm, log: LinearLog, new_values: FloatArray
    ) -> Updates[Any]:
        count, batch_size, _ = log.old.shape
        states = log.trajectory.state[:, 0, 0]
        return Updates(
            LinearUpdate,
            step=np.arange(self.step + 1, self.step + 1 + count),
            state=states,
            old=log.old[:, 0, 0],
            target=log.target[:, 0, 0],
            alpha=np.full(count, learner.alpha),
            new=new_values[np.arange(count), states],
            next_state=log.trajectory.next_state[:, 0, 0],
            next_value=log.next_value[:, 0, 0],
            gamma=np.full(count, learner.gamma),
            importance_ratio=log.importance_ratio[:, 0, 0],
            bootstraps=np.full(count, learner.bootstrapping),
            batch_size=np.full(count, batch_size),
            squared_feature_norm=np.square(get_features(learner)).sum(axis=1)[states],
        )
