"""A table of rows in flight, whose columns are arrays or sparse matrices."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from deepxplore import rows
from deepxplore.rows import Array, Rows

Batch: TypeAlias = dict[str, Rows]

_PARAMETER = "parameter:"


def size(batch: Batch) -> int:
    return len(batch["attempt"]) if batch else 0


def take(batch: Batch, which: Array) -> Batch:
    """The rows that a mask or an index picks."""
    if which.dtype == bool:
        if which.all():
            return dict(batch)
        which = np.flatnonzero(which)
    return {name: column[which] for name, column in batch.items()}


def join(batches: Sequence[Batch]) -> Batch:
    filled = [batch for batch in batches if size(batch)] or [batches[-1]]
    if len(filled) == 1:
        return filled[0]
    return {name: rows.concatenate([batch[name] for batch in filled]) for name in filled[0]}


def parameters(batch: Batch) -> dict[str, Array]:
    """The constraint's own columns."""
    own = (name for name in batch if name.startswith(_PARAMETER))
    return {name.removeprefix(_PARAMETER): batch[name] for name in own}


def as_columns(own: dict[str, Array]) -> Batch:
    return {_PARAMETER + name: values for name, values in own.items()}
