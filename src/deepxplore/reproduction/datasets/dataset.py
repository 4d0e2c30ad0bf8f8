"""How a dataset is declared: each has a module of its name, which holds one `DATASET`."""

import importlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from deepxplore.reproduction.datasets.pin import Pin
from deepxplore.reproduction.datasets.prepared import Facts, Prepared
from deepxplore.reproduction.datasets.weights import WeightSet
from deepxplore.reproduction.options import Count, Section


class Epochs(Section):
    epochs: Count
    batch_size: Count


class Wanted(NamedTuple):
    """What the config asks of a dataset."""

    resize: str
    seeds: int
    has_folder: bool  # of the user's own


@dataclass(frozen=True, kw_only=True)
class Dataset:
    title: str
    facts: Facts
    load: Callable[..., Prepared]  # takes `Sources`, and the `options`
    pins: Callable[[Wanted], Sequence[Pin]] = lambda _: ()  # what `load` would download
    options: Callable[[Wanted], Mapping[str, object]] = lambda _: {}
    write_demo: Callable[[Path, np.random.Generator], None]  # made-up files, in the real formats
    models: str  # the module in `models` that makes them
    weights: Sequence[WeightSet] = ()  # tried in order; failing all, the models are trained
    recipe: type[Section] | None = None  # its section of `training` in the config
    priority: int = 0  # the jobs of the slowest datasets start first


def module_of(name: str) -> str:
    return f"{__package__}.{name}"


def declared(name: str) -> Dataset:
    """Imports that dataset alone, so that its jobs do not depend on the others' code."""
    dataset: Dataset = importlib.import_module(module_of(name)).DATASET
    return dataset
