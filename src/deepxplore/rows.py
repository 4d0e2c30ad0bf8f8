"""Inputs in their natural form, one a row: a dense array, or a sparse matrix of bits."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Array: TypeAlias = NDArray[Any]
# An array, a CSR matrix, or a lazy reader with `shape`, `dtype` and indexing by rows.
Rows: TypeAlias = Any


def scalar(value: Any) -> Any:
    """Python's own number for one of NumPy's. Anything else stays as it is."""
    return value.item() if isinstance(value, np.generic | np.ndarray) and not value.ndim else value


def is_sparse(rows: Rows) -> bool:
    return bool(sparse.issparse(rows))


def dense(rows: Rows) -> Array:
    return np.asarray(rows.toarray() if is_sparse(rows) else rows)


def spread(total: int, most: int) -> Array:
    """Some places, evenly through the rows, since files are often sorted by class."""
    return np.linspace(0, total - 1, min(most, total)).astype(int)


def count(rows: Rows) -> int:
    return int(rows.shape[0])


def concatenate(parts: Sequence[Rows]) -> Rows:
    return sparse.vstack(parts, format="csr") if is_sparse(parts[0]) else np.concatenate(parts)


def batches(rows: Rows, size: int) -> Iterator[Rows]:
    for start in range(0, count(rows), size):
        yield rows[start : start + size]


def flat(array: Array) -> Array:
    """One vector a row. Unlike `reshape(n, -1)`, this also works with no rows."""
    return array.reshape(len(array), int(np.prod(array.shape[1:])))


def per_row(values: Array, like: Array) -> Array:
    """Shape one value a row so that it broadcasts over `like`."""
    return values.reshape((len(values),) + (1,) * (like.ndim - 1))


def bits(row_of_bit: Array, column_of_bit: Array, shape: tuple[int, int]) -> Rows:
    ones = np.ones(len(row_of_bit), np.uint8)
    places = (row_of_bit.astype(np.int32), column_of_bit.astype(np.int32))
    return sparse.csr_array((ones, places), shape=shape)


def _row_sums(first: Rows, second: Rows, scale: float | Array | None) -> Array:
    if is_sparse(first):
        return np.asarray((first != second).sum(axis=1), np.float64).ravel()
    sums = np.zeros(count(first))
    for start in range(0, count(first), 256):
        part = slice(start, start + 256)
        change = np.abs(first[part].astype(np.float64) - second[part])
        sums[part] = flat(change > 0 if scale is None else change / scale).sum(axis=1)
    return sums


def distance(first: Rows, second: Rows, scale: float | Array = 1.0) -> Array:
    """The L1 distance between matching rows, in units of `scale`."""
    return _row_sums(first, second, scale)


def changed(first: Rows, second: Rows) -> Array:
    """How many values differ between matching rows."""
    return _row_sums(first, second, None).astype(np.int64)
