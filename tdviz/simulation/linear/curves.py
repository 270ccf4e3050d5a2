"""Learning curves for Baird's counterexample."""

from typing import cast, override

import numpy as np

from tdviz.algorithms.families import LinearAlgorithm
from tdviz.core.arrays import compute_rms_error
from tdviz.core.random_streams import RandomStreams
from tdviz.environments.baird import STATE_COUNT, BairdCounterexample
from tdviz.simulation.linear.runner import LinearState, compute_state_values, run_linear
from tdviz.simulation.metric_recorder import Curves, MetricRecorder

_BLOCK_ELEMENT_COUNT = 2**16


class LinearMetricRecorder(MetricRecorder):
    @override
    def benefits_from_arrays(self, run_count: int) -> bool:
        return True

    @override
    def measure_batch(self, streams: RandomStreams) -> Curves:
        environment = cast("BairdCounterexample", self.request.environment)
        learners = cast("tuple[LinearAlgorithm, ...]", self.request.variants)
        step_count = self.request.length.count
        run_count = len(streams.runs)
        errors = np.empty((len(learners), step_count, run_count))
        block_size = min(1024, max(8, _BLOCK_ELEMENT_COUNT // (run_count * environment.batch_size)))
        for curve, learner in zip(errors, learners, strict=True):
            state = LinearState.create_initial_state(environment, learner, run_count)
            for first_step in range(0, step_count, block_size):
                steps = range(first_step, min(first_step + block_size, step_count))
                state, log = run_linear(environment, learner, streams, steps, state)
                values = compute_state_values(learner, log.weights[1:])
                curve[first_step : steps.stop] = compute_rms_error(values, np.zeros(STATE_COUNT))
                self.heartbeat()
        return {"rms": errors}
