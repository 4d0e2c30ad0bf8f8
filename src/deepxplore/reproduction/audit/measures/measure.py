"""One measured number, named as the ledger of claims names it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from deepxplore.reproduction.audit.estimates import Estimate

# Measures with this prefix are paired differences that a claim says are above zero.
DIRECTION = "direction_"


class Key(NamedTuple):
    item: str
    dataset: str
    model: str
    measure: str
    setting: str


@dataclass(frozen=True)
class Measure:
    key: Key
    estimate: Estimate
    basis: str


Measures: TypeAlias = Iterator[Measure]


@dataclass(frozen=True)
class Row:
    """What the measures of one line of a table share."""

    item: str
    dataset: str
    basis: str
    model: str = ""
    setting: str = ""

    def __call__(self, **estimates: Estimate) -> Measures:
        for name, estimate in estimates.items():
            key = Key(self.item, self.dataset, self.model, name, self.setting)
            yield Measure(key, estimate, self.basis)
