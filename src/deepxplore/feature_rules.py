"""What each column of a table may do, and the encoding that the PDF models expect."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from deepxplore.rows import Array


@dataclass(frozen=True, eq=False)
class Rules:
    """One entry a feature in every field."""

    names: tuple[str, ...]
    whole: Array  # integers and booleans
    boolean: Array
    may_rise: Array
    may_fall: Array
    low: Array
    high: Array
    mean: Array
    deviation: Array
    group: Array | None = None  # the name of each one-hot column's group, and "" for the others

    @classmethod
    def for_table(
        cls, values: Array, names: Sequence[str], kind: Array, may: Array, group: Array
    ) -> "Rules":
        """From the words of a rules file. The values give the bounds and the deviations."""
        values = np.asarray(values, np.float64)
        whole, boolean, deviation = kind != "float", kind == "bool", values.std(axis=0)
        low, high = values.min(axis=0), values.max(axis=0)
        return cls(
            names=tuple(names),
            whole=whole,
            boolean=boolean,
            may_rise=np.isin(may, ("change", "increase")),
            may_fall=np.isin(may, ("change", "decrease")),
            low=np.where(boolean, 0, np.where(whole, np.ceil(low), low)),
            high=np.where(boolean, 1, np.where(whole, np.floor(high), high)),
            mean=values.mean(axis=0),
            deviation=np.where(deviation == 0, 1, deviation),
            group=group if (group != "").any() else None,
        )

    @classmethod
    def inferred(cls, values: Array, names: Sequence[str] | None) -> "Rules":
        """Each column keeps its type and its range, and one that never varies stays."""
        names = names or [f"x{number}" for number in range(values.shape[1])]
        boolean = np.asarray(np.isin(values, (0, 1)).all(axis=0))
        whole = (values == np.rint(values)).all(axis=0)
        kind = np.where(boolean, "bool", np.where(whole, "int", "float"))
        may = np.where(values.min(axis=0) < values.max(axis=0), "change", "stay")
        return cls.for_table(values, names, kind, may, _one_hot_groups(values, names, boolean))

    @property
    def groups(self) -> dict[str, Array]:
        """The columns of each one-hot group."""
        named = np.array([]) if self.group is None else self.group
        return {name: np.flatnonzero(named == name) for name in sorted(set(named) - {""})}

    def encode(self, raw: Array) -> Array:
        """Standardise, then round integers half away from zero and cut booleans at 0.5."""
        standard = (raw - self.mean) / self.deviation
        rounded = np.sign(standard) * np.floor(np.abs(standard) + 0.5)
        encoded = np.where(self.whole, rounded, standard)
        return np.asarray(np.where(self.boolean, standard >= 0.5, encoded))


def _one_hot_groups(values: Array, names: Sequence[str], boolean: Array) -> Array:
    """Columns of which exactly one is set in every row: those named alike, or side by side."""
    group = np.full(len(names), "", object)

    def is_free(columns: Array | int) -> bool:
        return bool(np.all(boolean[columns]) and np.all(group[columns] == ""))

    stems: dict[str, list[int]] = {}
    for column in np.flatnonzero(boolean).tolist():
        for end in re.finditer(r"(?<=.)[_=:. ]", names[column]):
            stems.setdefault(names[column][: end.start()], []).append(column)
    for stem in sorted(stems, key=len):
        columns = np.array(stems[stem])
        if len(columns) > 1 and is_free(columns) and (values[:, columns].sum(axis=1) == 1).all():
            group[columns] = stem
    for first in range(len(names)):
        total, last = np.zeros(len(values)), first
        while last < len(names) and is_free(last) and total.max() <= 1 and not total.all():
            total, last = total + values[:, last], last + 1
        if last - first > 1 and (total == 1).all() and values[:, first].any():
            group[first:last] = f"{names[first]} to {names[last - 1]}"
    return group.astype(str)
