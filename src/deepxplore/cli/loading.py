"""Models and inputs from the command line's arguments."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from deepxplore.io.load import Inputs, Reading
from deepxplore.io.models import load_all
from deepxplore.networks.model import Model, Task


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
    )
