"""Average many runs. Batches depend on the request alone, so every caller gets the same bits."""

import math
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from tdviz.algorithms.naming import get_learner_names
from tdviz.core.arrays import BoolArray, FloatArray
from tdviz.core.parallel import Heartbeat, map_on_cores
from tdviz.core.random_streams import RandomStreams
from tdviz.simulation.config import RunLength
from tdviz.simulation.families import get_family
from tdviz.simulation.metric_recorder import MetricRecorder
from tdviz.simulation.request import ExperimentRequest, get_sweep_identity
from tdviz.simulation.statistics import Moments

# A cost is a number of updates, each weighted by its family's `relative_step_cost`.
_MIN_PARALLEL_COST = 1.5e7  # a cheaper experiment ends before other processes could help
_MAX_SPLIT_COUNT = 256


@dataclass(frozen=True, eq=False)
class Curve:
    mean: FloatArray
    stderr: FloatArray


@dataclass(frozen=True, eq=False)
class LearnerCurves:
    name: str
    curves: dict[str, Curve]
    diverged_at: BoolArray  # for each α of a sweep; otherwise a single element

    @property
    def diverged(self) -> bool:
        return bool(self.diverged_at.any())


@dataclass(frozen=True, eq=False)
class ExperimentResult:
    runs: int
    unit: str  # element i of a curve is "episode" or "step" i + 1, unless there are `alphas`
    alphas: FloatArray | None
    learners: tuple[LearnerCurves, ...]


def create_recorder(
    request: ExperimentRequest, heartbeat: Heartbeat = lambda: None
) -> MetricRecorder:
    """Return the recorder of `request`'s family."""
    return get_family(request.environment).recorder_type(request, heartbeat)


def split_runs(request: ExperimentRequest) -> list[range]:
    """Return the runs of each batch."""
    recorder = create_recorder(request)
    capacity = max(1, int(recorder.get_run_capacity()))
    total = request.run_count
    split_count = min(
        math.ceil(_estimate_cost(request) / recorder.max_batch_cost),
        total // recorder.min_batch_run_count,
        _MAX_SPLIT_COUNT,
    )
    count = max(math.ceil(total / capacity), split_count)
    return [range(total * index // count, total * (index + 1) // count) for index in range(count)]


def iterate_averages(
    request: ExperimentRequest, heartbeat: Heartbeat = lambda: None
) -> Iterator[ExperimentResult]:
    """Yield the averages so far, after each batch of runs. Raises LessonError."""
    create_recorder(request, heartbeat).check_request()
    simulation = get_family(request.environment).simulation_type.create_initial_state(
        request.environment, request.variants, RandomStreams(request.seed)
    )
    limits = [simulation.get_divergence_limit(index) for index in range(len(request.variants))]
    diverged = np.zeros(len(limits), bool)
    totals: dict[str, Moments] = {}
    batches = split_runs(request)
    is_parallel = _estimate_cost(request) >= _MIN_PARALLEL_COST
    core_count = (os.process_cpu_count() or 1) if is_parallel else 1
    results = map_on_cores(partial(_measure_batch, request), batches, core_count, heartbeat)
    for runs, (moments, largest_errors) in zip(batches, results, strict=True):
        with np.errstate(all="ignore"):
            diverged = diverged | ~(largest_errors <= limits)
            for name, each in moments.items():
                totals[name] = totals[name] + each if name in totals else each
            result = _create_result(request, runs.stop, totals, diverged)
        yield result


def _estimate_cost(request: ExperimentRequest) -> float:
    return request.expected_update_count * create_recorder(request).relative_step_cost


def _measure_batch(
    request: ExperimentRequest, runs: range, heartbeat: Heartbeat
) -> tuple[dict[str, Moments], FloatArray]:
    """Return each curve's moments over `runs`, and each variant's largest RMS error."""
    moments = {}
    largest_errors = np.zeros(len(request.variants))
    with np.errstate(all="ignore"):
        np.setbufsize(512)  # within this block; rows shorter than the buffer are copied
        for name, curve in create_recorder(request, heartbeat).measure_runs(runs).items():
            if name == "rms":
                largest_errors = curve.max(axis=(1, 2))
            points = curve.mean(axis=1, keepdims=True) if request.alphas else curve
            moments[name] = Moments.from_values(points)
    return moments, largest_errors


def list_previews(request: ExperimentRequest) -> list[ExperimentRequest]:
    """Return smaller requests, whose curves can be shown while `request` is computed."""
    run_cost = _estimate_cost(request) / request.run_count
    previews = []
    if run_cost > 40_000 and not request.alphas:
        count = max(1, int(request.length.count * 10_000 / run_cost))
        length = RunLength(episodes=count) if request.length.episodes else RunLength(steps=count)
        previews.append(replace(request, run_count=1, length=length))
    for run_count in (1, 50):
        if 8 * run_count <= request.run_count and request.run_count * run_cost > 1_000_000:
            previews.append(replace(request, run_count=run_count))
    return previews


def _create_result(
    request: ExperimentRequest, run_count: int, totals: dict[str, Moments], diverged: BoolArray
) -> ExperimentResult:
    learners = request.learners
    if request.alphas:
        # A learner's own α plays no part, so no name may state it or distinguish equal curves.
        identities = list(map(get_sweep_identity, learners))
        learners = tuple(
            replace(identity, name=learner.name if identities.count(identity) == 1 else "")
            for learner, identity in zip(learners, identities, strict=True)
        )
    shape = (len(learners), -1)
    curves = {
        name: Curve(moments.mean.reshape(shape), moments.standard_error.reshape(shape))
        for name, moments in totals.items()
    }
    results = tuple(
        LearnerCurves(
            name=name,
            curves={
                key: Curve(each.mean[index], each.stderr[index]) for key, each in curves.items()
            },
            diverged_at=diverged.reshape(shape)[index],
        )
        for index, name in enumerate(get_learner_names(learners))
    )
    alphas = np.array(request.alphas) if request.alphas else None
    return ExperimentResult(run_count, request.length.unit, alphas, results)
