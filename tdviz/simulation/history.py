"""A run's samples from its first step on, thinned as the run grows so that memory stays small."""

import numpy as np

from tdviz.core.arrays import AnyArray, IntArray
from tdviz.simulation.base import Samples
from tdviz.simulation.config import RunLength

DENSE_STEP_COUNT = 2048
# Every step at first, then 1,024 steps for each doubling: always more than a chart has pixels.
_SAMPLE_STEPS: IntArray = np.concatenate(
    [np.arange(DENSE_STEP_COUNT), *(np.arange(1024, 2048) << shift for shift in range(1, 11))]
)


def list_sample_steps(first_step: int, last_step: int) -> IntArray:
    """Return the steps from `first_step` to `last_step`, inclusive, that the history keeps."""
    return _SAMPLE_STEPS[slice(*_SAMPLE_STEPS.searchsorted([first_step, last_step + 1]))]


class SampleHistory:
    def __init__(self) -> None:
        self._columns: Samples = {}

    def record_samples(self, samples: Samples) -> None:
        """Store `samples`, whose steps are consecutive elements of `list_sample_steps`."""
        for name, rows in samples.items():
            if name not in self._columns:
                self._columns[name] = np.empty((len(_SAMPLE_STEPS), *rows.shape[1:]), rows.dtype)
            first_row = _SAMPLE_STEPS.searchsorted(samples["step"][0])
            self._columns[name][first_row : first_row + len(rows)] = rows

    def get_samples(self, last_step: int) -> Samples:
        """Return evenly spaced samples up to `last_step`. A replay may overwrite the arrays."""
        count = int(_SAMPLE_STEPS.searchsorted(last_step, "right"))
        rows: slice | IntArray = slice(count)
        if count > DENSE_STEP_COUNT:
            stride = 1 << (last_step.bit_length() - 11)
            rows = np.flatnonzero(_SAMPLE_STEPS[:count] % stride == 0)
        return {name: column[rows] for name, column in self._columns.items()}


def smooth_curve(x: IntArray, y: AnyArray, window: int) -> AnyArray:
    """Return, for each of the increasing `x`, the mean of `y` over (x − `window`, x]."""
    ends = np.arange(1, len(x) + 1)
    starts = x.searchsorted(x - window, "right")
    sums = np.append(0, np.cumsum(y))
    return np.asarray((sums[ends] - sums[starts]) / (ends - starts))


def extract_curve(
    samples: Samples, learner_index: int, curve_name: str, length: RunLength
) -> tuple[AnyArray, AnyArray]:
    """Return x and y of one run, measured as an experiment of `length` measures each of its runs.

    Where the samples are thinned, an episode's point is the first sample after it.
    """
    x = samples["step"]
    if curve_name not in samples:
        return x[:0], x[:0]
    y = samples[curve_name][:, learner_index]
    if curve_name == "optimal":
        y = np.diff(y) / np.diff(x)
        x = x[1:]
    elif length.episodes:
        episodes = samples["episodes"][:, learner_index]
        rows = np.flatnonzero(np.diff(episodes, prepend=0))
        x = episodes[rows]
        y = y[rows]
    is_shown = x <= length.count
    return x[is_shown], y[is_shown]
