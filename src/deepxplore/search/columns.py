"""Tables whose columns are the fields of a dataclass."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from deepxplore import rows
from deepxplore.rows import Array


class Columns:
    """Each field is an array, a sparse matrix, a dict of those, another such table, or None."""

    def __len__(self) -> int:
        first = next(iter(vars(self).values()))
        return len(first) if isinstance(first, Columns) else rows.count(first)

    def take(self, which: Array) -> Self:
        """The rows that a mask or an index picks."""
        if which.dtype == bool:
            if which.all():
                return self
            which = np.flatnonzero(which)
        return type(self)(**_take(vars(self), which))

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        filled = [part for part in parts if len(part)] or [parts[-1]]
        return filled[0] if len(filled) == 1 else cls(**_join([vars(part) for part in filled]))


def _take(column: Any, which: Array) -> Any:
    if isinstance(column, dict):
        return {name: _take(values, which) for name, values in column.items()}
    if isinstance(column, Columns):
        return column.take(which)
    return None if column is None else column[which]


def _join(parts: Sequence[Any]) -> Any:
    first = parts[0]
    if isinstance(first, dict):
        return {name: _join([part[name] for part in parts]) for name in first}
    if isinstance(first, Columns):
        return first.join(parts)
    return None if first is None else rows.concatenate(parts)
