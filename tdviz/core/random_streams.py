"""Random numbers addressed by seed, stream, run and step.

Any range of steps can be drawn again, so replay needs no generator state, and a run gets the same
numbers alone as in a batch. NumPy guarantees a stable raw output from a bit generator, but not
from `Generator`'s methods, so saved lessons depend on the raw output alone.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

import numpy as np

from tdviz.core.arrays import CACHE_ELEMENT_COUNT, FloatArray

# The distance between consecutive runs in a stream: the jump that PCG64DXSM.jumped makes.
_RUN_STRIDE = 0x9E3779B97F4A7C15F39CC0605CEDC835


class Stream(IntEnum):
    """Independent streams. Saved lessons depend on these numbers."""

    TRANSITION = 0
    REWARD_NOISE = 1
    ACTION = 2
    ARM_NOISE = 3
    BERNOULLI = 4
    INITIAL_MEAN = 5
    DRIFT = 6
    REPLAY = 7
    AGENT = 8  # for a rule's own use


@lru_cache(maxsize=64)
def _create_seed_sequence(seed: int, stream: Stream) -> np.random.SeedSequence:
    return np.random.SeedSequence(seed, spawn_key=(int(stream),))


@dataclass(frozen=True)
class RandomStreams:
    """The random numbers of the consecutive runs in `runs`."""

    seed: int
    runs: range = range(1)

    def draw_uniform_pairs(self, stream: Stream, start: int, count: int) -> FloatArray:
        """Return two numbers in (0, 1) for `count` steps from `start`, as [2, step, run]."""
        uniform = np.empty((2, count, len(self.runs)))
        for runs, pairs in self._iterate_uniform_pairs(stream, start, count):
            uniform[..., runs] = pairs
        return uniform

    def draw_normals(self, stream: Stream, start: int, count: int) -> FloatArray:
        """Return Box–Muller standard normals for `count` steps from `start`, as [step, run]."""
        offset = start % 2
        pair_count = (offset + count + 1) // 2
        normals = np.empty((2 * pair_count, len(self.runs)))
        for runs, pairs in self._iterate_uniform_pairs(stream, start // 2, pair_count):
            radius_draws, angle_draws = pairs
            radius = np.sqrt(-2 * np.log(radius_draws))
            # The tangent of the half angle gives both cosine and sine, at a third of their cost.
            tangent = np.tan(np.pi * (angle_draws - 0.5))
            tangent_squared = tangent * tangent
            radius /= 1 + tangent_squared
            normals[0::2, runs] = radius * (1 - tangent_squared)
            normals[1::2, runs] = radius * (2 * tangent)
        return normals[offset : offset + count]

    def _iterate_uniform_pairs(
        self, stream: Stream, start: int, count: int
    ) -> Iterator[tuple[slice, FloatArray]]:
        """Yield each slice of the runs that fits the processor's cache, and its pairs."""
        generator = np.random.PCG64DXSM(_create_seed_sequence(self.seed, stream))
        generator.advance((self.runs.start * _RUN_STRIDE + int(start)) % 2**128)
        gap = _RUN_STRIDE - int(count)
        chunk_size = max(8, CACHE_ELEMENT_COUNT // (2 * count + 1))
        for first in range(0, len(self.runs), chunk_size):
            runs = slice(first, first + chunk_size)
            words = np.empty((len(self.runs[runs]), count), "<u8")
            for row in words:
                row[:] = generator.random_raw(count)
                generator.advance(gap)
            uniform = words.view("<u4").reshape(*words.shape, 2).T.astype(np.float64, order="C")
            uniform += 0.5
            uniform *= 2.0**-32
            yield runs, uniform


class ChoiceGenerator:
    """Random choices that are the same on every machine for the same `seed`."""

    def __init__(self, seed: int) -> None:
        self._streams = RandomStreams(seed)
        self._draw_count = 0

    def choose_one[T](self, options: Sequence[T]) -> T:
        """Return a uniformly random element of `options`."""
        draw = self._streams.draw_uniform_pairs(Stream.ACTION, self._draw_count, 1).flat[0]
        self._draw_count += 1
        return options[int(draw * len(options))]
