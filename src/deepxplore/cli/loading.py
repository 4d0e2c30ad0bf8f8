"""Models and inputs from the command line's arguments."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from deepxplore.io.load import Inputs, load_inputs
from deepxplore.io.model_files import load_model
from deepxplore.io.preprocessing import choose_preprocessing
from deepxplore.networks.keras_network import Network


def read_inputs(arguments: argparse.Namespace, path: Path, network: Network) -> Inputs:
    options = {"decimal": arguments.decimal, "key": arguments.key}
    return load_inputs(path, network.input_shape, ignore_columns=arguments.ignore_column, **options)


def load_all(
    arguments: argparse.Namespace,
    paths: Sequence[Path],
    inputs_path: Path,
    regression: bool = False,
) -> tuple[list[Network], Inputs]:
    models = [(str(path), load_model(path)) for path in paths]
    first, *_ = (Network(model, name=name) for name, model in models)  # refuses what cannot work
    inputs = read_inputs(arguments, inputs_path, first)
    modes = choose_preprocessing(models, arguments.preprocess, inputs.pixels)
    networks = [
        Network(model, name=name, preprocess=mode, regression=regression)
        for (name, model), mode in zip(models, modes, strict=True)
    ]
    return networks, inputs
