"""The interface through which each family measures an experiment's curves."""

from abc import ABC, abstractmethod

import numpy as np

from tdviz.core.arrays import AnyArray
from tdviz.core.parallel import Heartbeat
from tdviz.core.random_streams import RandomStreams
from tdviz.simulation.request import ExperimentRequest

_BATCH_ELEMENT_COUNT = 2**23
_MAX_AGENT_COUNT = 8192  # wider arrays fall out of the processor's cache
_MIN_VECTOR_AGENT_COUNT = 32  # with fewer agents, scalars are faster than arrays
_MAX_OVERCOMMIT = 4  # very long runs may use this much more memory, so that arrays pay off

type Curves = dict[str, AnyArray]  # each is [variant, point, run]


class MetricRecorder(ABC):
    """Measures the learning curves of one request, in batches of runs."""

    curve_names: tuple[str, ...] = ("rms",)
    relative_step_cost = 4
    max_batch_cost = 1e8  # a costlier batch is split, so that the cores can share it
    min_batch_run_count = 250  # a narrower batch of arrays takes nearly as long as a wider one

    def __init__(self, request: ExperimentRequest, heartbeat: Heartbeat) -> None:
        self.request = request
        self.heartbeat = heartbeat

    @abstractmethod
    def measure_batch(self, streams: RandomStreams) -> Curves:
        """Return the curves of the runs of `streams`."""

    def measure_run(self, streams: RandomStreams) -> Curves:
        """Return the curves of the one run of `streams`."""
        return self.measure_batch(streams)

    def check_request(self) -> None:
        """Raise LessonError if the request has no answer."""
        self.request.check_limits()

    def get_run_capacity(self) -> float:
        """Return how many runs fit side by side in the memory budget."""
        element_count = max(self.request.expected_step_count, len(self.request.environment.names))
        return self.compute_run_capacity(element_count, len(self.request.variants))

    def benefits_from_arrays(self, run_count: int) -> bool:
        """Return whether `run_count` runs are faster side by side than one at a time."""
        return run_count * len(self.request.variants) >= _MIN_VECTOR_AGENT_COUNT

    @staticmethod
    def compute_run_capacity(element_count: float, variant_count: int) -> float:
        """Return the run capacity, if each variant of a run needs `element_count` numbers."""
        capacity = min(_BATCH_ELEMENT_COUNT / element_count, _MAX_AGENT_COUNT) / variant_count
        efficient_count = 4 * _MIN_VECTOR_AGENT_COUNT / variant_count
        return max(capacity, min(_MAX_OVERCOMMIT * capacity, efficient_count))

    def measure_runs(self, runs: range) -> Curves:
        """Return the curves of `runs`, by whichever of the two ways is faster."""
        if self.benefits_from_arrays(len(runs)) and self.get_run_capacity() >= 1:
            return self.measure_batch(RandomStreams(self.request.seed, runs))
        streams = (RandomStreams(self.request.seed, range(run, run + 1)) for run in runs)
        parts = [self.measure_run(each) for each in streams]
        return {name: np.concatenate([part[name] for part in parts], axis=2) for name in parts[0]}
