"""The linear runner. It serves a single run and an experiment alike."""

from dataclasses import dataclass

import numpy as np

from tdviz.algorithms.families import LinearAlgorithm
from tdviz.core.arrays import FloatArray
from tdviz.core.random_streams import RandomStreams
from tdviz.environments.baird import SHARED_FEATURES, TABULAR_FEATURES, BairdCounterexample
from tdviz.environments.base import Trajectory


@dataclass(frozen=True, eq=False)
class LinearState:
    """One learner's weights, as [run, weight]."""

    weights: FloatArray
    target_weights: FloatArray  # the target network's copy

    @classmethod
    def create_initial_state(
        cls, environment: BairdCounterexample, learner: LinearAlgorithm, run_count: int
    ) -> LinearState:
        """Return the initial state. A table starts at the values that the shared weights give."""
        weights = environment.initial_weights
        if not learner.approximation:
            weights = np.append(SHARED_FEATURES @ weights, 0)
        weights = np.tile(weights, (run_count, 1))
        return cls(weights, weights)


@dataclass(frozen=True, eq=False)
class LinearLog:
    """Every array but `weights` is [step, sample, run]."""

    weights: FloatArray  # [step, run, weight]: before the first step, and after each
    trajectory: Trajectory
    old: FloatArray
    next_value: FloatArray
    target: FloatArray
    importance_ratio: FloatArray


def get_features(learner: LinearAlgorithm) -> FloatArray:
    """Return `learner`'s features, as [state, weight]."""
    return SHARED_FEATURES if learner.approximation else TABULAR_FEATURES


@np.errstate(all="ignore")
def compute_state_values(learner: LinearAlgorithm, weights: FloatArray) -> FloatArray:
    """Return the values as [..., state], for `weights` as [..., weight]."""
    return np.asarray(weights @ get_features(learner).T)


@np.errstate(all="ignore")
def run_linear(
    environment: BairdCounterexample,
    learner: LinearAlgorithm,
    streams: RandomStreams,
    steps: range,
    state: LinearState,
) -> tuple[LinearState, LinearLog]:
    """Return `learner`'s state after the steps with indices `steps`, and their log."""
    trajectory = environment.sample_steps(streams, steps.start, len(steps), learner.replay)
    # A state has at most two features, each 1 or 2, so the order of a dot product changes no bit.
    features = get_features(learner).take(trajectory.state, axis=0)
    next_features = get_features(learner).take(trajectory.next_state, axis=0)
    shape = trajectory.state.shape
    ratios = np.ones(shape)
    if learner.off_policy:
        ratios = environment.compute_importance_ratios(trajectory.next_state)
    log = LinearLog(
        weights=np.repeat(state.weights[None], len(steps) + 1, axis=0),
        trajectory=trajectory,
        old=np.empty(shape),
        next_value=np.empty(shape),
        target=np.empty(shape),
        importance_ratio=ratios,
    )
    weights = state.weights
    target_weights = state.target_weights
    for i, step in enumerate(steps):
        if step % learner.target_period == 0:
            target_weights = weights
        log.old[i] = old = np.vecdot(features[i], weights)
        log.next_value[i] = next_value = np.vecdot(next_features[i], target_weights)
        log.target[i] = target = learner.compute_target(next_value)
        weights = weights + learner.compute_weight_change(features[i], target - old, ratios[i])
        log.weights[i + 1] = weights
    return LinearState(weights, target_weights), log
