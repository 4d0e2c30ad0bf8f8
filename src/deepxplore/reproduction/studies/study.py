"""How a study is declared: each has a module of its name, which holds one `STUDY`.

Planning a run reads these modules, so one that trains imports TensorFlow inside its function.
"""

import functools
import importlib
import typing
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic import create_model

from deepxplore.reproduction.checkpoints import Trials
from deepxplore.reproduction.options import Section

# Arguments that several studies borrow from elsewhere in the config.
MAX_STEPS = {"max_steps": "counts.max_steps"}
SEEDS = {"seeds": "counts.seeds"} | MAX_STEPS
DIGITS = {"training_digits": "counts.training_digits", "batch_size": "training.mnist.batch_size"}
EPOCHS = {"epochs": "training.mnist.epochs"}


@dataclass(frozen=True)
class Study:
    """`measure` takes a `Subject`, and settings by name. Those that it does not borrow are its
    section of `studies` in the config, which is checked against their annotations."""

    measure: Callable[..., Trials | dict[str, Trials]]
    datasets: tuple[str, ...] = ()  # none: every dataset, the user's own too
    borrows: Mapping[str, str] = field(default_factory=dict)  # an argument's key in the config
    searches: bool = False  # whether it reads the config's `search`
    suites_of: str | None = None  # a campaign whose suites it takes, as `suites`
    gives: tuple[str, ...] = ()  # if `measure` returns several kinds of trials, their names
    timed: bool = False  # whether it needs the machine to itself
    items: tuple[str, ...] = ()  # what a reading may name in `touches` to have it run again
    dear: bool = False  # whether its other readings wait for `./run readings`
    only_for_readings: bool = False

    @property
    def name(self) -> str:
        return self.measure.__module__.rpartition(".")[2]

    @property
    def trials(self) -> tuple[str, ...]:
        return self.gives or (self.name,)

    def runs_on(self, dataset: str) -> bool:
        return not self.datasets or dataset in self.datasets

    @functools.cached_property
    def options(self) -> type[Section]:
        hints = typing.get_type_hints(self.measure, include_extras=True)
        given = ("subject", "suites", "return", *self.borrows)
        own: dict[str, Any] = {name: hint for name, hint in hints.items() if name not in given}
        return create_model(self.name, __base__=Section, **own)


def module_of(name: str) -> str:
    return f"{__package__}.{name}"


def declared(name: str) -> Study:
    """Imports that study alone, so that its jobs do not depend on the others' code."""
    study: Study = importlib.import_module(module_of(name)).STUDY
    return study
