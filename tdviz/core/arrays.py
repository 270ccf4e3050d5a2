"""Array types, and array operations that NumPy lacks."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

type FloatArray = NDArray[np.float64]
type IntArray = NDArray[np.int64]
type BoolArray = NDArray[np.bool_]
type AnyArray = NDArray[Any]
type RowSelector = int | slice | AnyArray | tuple[int | slice | AnyArray | None, ...]

EMPTY_INDICES: IntArray = np.empty(0, np.int64)
CACHE_ELEMENT_COUNT = 2**15  # an array of this size stays in the processor's cache
RELATIVE_TOLERANCE = 1e-13  # a smaller relative difference is accumulated rounding error
_MIN_ROW_LOOP_SIZE = 256  # on wider rows, a loop is several times faster than cumsum


@dataclass(frozen=True, eq=False)
class ColumnTable:
    """A table whose fields are arrays of equal length along their first axis."""

    def __len__(self) -> int:
        first_column = next(iter(vars(self).values()))
        return len(first_column)

    def __getitem__(self, rows: RowSelector) -> Self:
        return type(self)(*(column[rows] for column in vars(self).values()))

    def append_rows(self, *tables: Self) -> Self:
        """Return a table with the rows of `tables` after this table's."""
        if not tables:
            return self
        columns = zip(*(vars(table).values() for table in (self, *tables)), strict=True)
        return type(self)(*map(np.concatenate, columns))


def replace_item[A: AnyArray](array: A, index: RowSelector, value: ArrayLike) -> A:
    """Return a copy of `array` with `value` at `index`. Checkpoints share the original."""
    result = array.copy()
    result[index] = value
    return result


def accumulate_sum(initial: ArrayLike, amounts: AnyArray) -> AnyArray:
    """Return the total after each row of `amounts`, starting from `initial`.

    Rows are added strictly in order, so splitting `amounts` into blocks changes no bit.
    """
    totals = np.concatenate([np.broadcast_to(initial, (1, *amounts.shape[1:])), amounts])
    if totals[0].size < _MIN_ROW_LOOP_SIZE:
        return np.cumsum(totals, axis=0)[1:]
    for previous_row, row in pairwise(totals):
        row += previous_row
    return totals[1:]


def argsort_stable(keys: IntArray) -> IntArray:
    """Return the indices that sort the non-negative `keys`, with ties in their original order."""
    narrow_keys = keys.astype(np.min_scalar_type(keys.max(initial=0)))  # enables radix sort
    return np.argsort(narrow_keys, kind="stable")


def count_previous_occurrences(keys: IntArray) -> IntArray:
    """Return, for each element of `keys`, the number of equal elements before it."""
    group_sizes = np.bincount(keys)
    group_starts = np.cumsum(group_sizes) - group_sizes
    counts = np.empty(len(keys), np.int64)
    counts[argsort_stable(keys)] = np.arange(len(keys)) - np.repeat(group_starts, group_sizes)
    return counts


def reconstruct_snapshots(
    initial: FloatArray,
    indices: IntArray,
    new_values: FloatArray,
    first_snapshots: IntArray,
    snapshot_count: int,
) -> FloatArray:
    """Return the contents of a table at several times, from a log of writes to it.

    Args:
        initial: The table before any write. Axes after the first are carried along.
        indices: The row of each write. Writes to one row are in chronological order.
        new_values: The value of each write.
        first_snapshots: The first snapshot that includes each write, or `snapshot_count`.
        snapshot_count: The length of the result's first axis.
    """
    row_count = len(initial)
    sources = np.zeros((snapshot_count + 1) * row_count, np.int64)
    sources[:row_count] = np.arange(row_count)
    write_numbers = np.arange(row_count, row_count + len(indices))
    np.maximum.at(sources, first_snapshots * row_count + indices, write_numbers)
    latest_sources = np.maximum.accumulate(sources.reshape(-1, row_count)[:snapshot_count])
    return np.concatenate([initial, new_values]).take(latest_sources, axis=0)


@np.errstate(all="ignore")
def compute_rms_error(estimates: FloatArray, true_values: FloatArray, axis: int = -1) -> FloatArray:
    """Return the root-mean-square error along `axis`. One within rounding error is 0."""
    error = np.sqrt(np.mean(np.square(estimates - true_values), axis=axis))
    scale = np.abs(true_values).max(axis=-1 if axis == -1 else None)
    return np.where(error < RELATIVE_TOLERANCE * scale, 0.0, error)
