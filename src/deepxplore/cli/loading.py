"""Models, inputs and constraints from the command line's arguments."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from deepxplore.constraints.base import Constraint
from deepxplore.constraints.features import Features
from deepxplore.constraints.fitting import named_constraint
from deepxplore.errors import InputError
from deepxplore.io.column_order import in_models_order
from deepxplore.io.load import Inputs, Reading
from deepxplore.io.models import load_all
from deepxplore.io.rules import read_rules
from deepxplore.networks.model import Model, Task
from deepxplore.search.oracles import Oracle, Tolerance


def reading_of(arguments: argparse.Namespace) -> Reading:
    header = None if arguments.header is None else arguments.header == "yes"
    return Reading(arguments.ignore_column, arguments.decimal, header, arguments.key)


def load(
    arguments: argparse.Namespace, models: Sequence[Path], inputs: Path, task: Task | None = None
) -> tuple[list[Model], Inputs]:
    return load_all(
        models,
        inputs,
        preprocess=arguments.preprocess,
        task=task,
        channels=arguments.channels,
        shape=arguments.input_shape,
        reading=reading_of(arguments),
        labels=getattr(arguments, "labels", None),
        classes=getattr(arguments, "classes", None),
    )


def task_and_oracle(arguments: argparse.Namespace) -> tuple[Task | None, Oracle | None]:
    if arguments.tolerance is None:
        return arguments.task, None
    if arguments.task not in (None, "regression"):
        raise InputError("--tolerance is for regressors. Leave out it or --task.")
    return "regression", Tolerance(arguments.tolerance)


def constraint_for(
    arguments: argparse.Namespace, name: str, rules: Path | None, seeds: Inputs, model: Model
) -> tuple[Constraint, Inputs]:
    """Also the seeds, whose columns the `rules` may put in another order."""
    if arguments.rules and name != "features":
        raise InputError("--rules is for --constraint features. Name that, or leave them out.")
    if rules is None:
        bounds = arguments.bounds and tuple(arguments.bounds)
        return named_constraint(name, seeds, model.preprocess, arguments.size, bounds), seeds
    seeds = in_models_order(seeds, rules, model, arguments.column_order)
    decimal = arguments.decimal if arguments.rules else None
    return Features(read_rules(rules, seeds.table, decimal)), seeds


def given(arguments: argparse.Namespace, *names: str) -> dict[str, Any]:
    """Those of these options that the user has set. The others keep the library's defaults."""
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}
