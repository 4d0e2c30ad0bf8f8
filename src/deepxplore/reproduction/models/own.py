"""The user's own models, as members of the pipeline."""

from pathlib import Path

import numpy as np

from deepxplore.errors import InputError
from deepxplore.io.model_files import load_model
from deepxplore.io.preprocessing import choose_preprocessing
from deepxplore.networks.backend import keras
from deepxplore.reproduction.datasets.own import Own
from deepxplore.reproduction.models.family import Members, Supplies
from deepxplore.reproduction.models.store import Card, name_of


def load_own(path: str) -> keras.Model:
    return load_model(Path(path))


def make(supplies: Supplies) -> Members:
    own = Own.model_validate(supplies.training)
    models = [(path, load_own(path)) for path in own.models]
    pixels = supplies.dataset.splits["test"].inputs.dtype == np.uint8
    modes = choose_preprocessing(models, own.preprocess, pixels)
    for number, ((path, model), mode) in enumerate(zip(models, modes, strict=True), 1):
        card = Card(
            f"OWN_C{number}",
            Path(path).name,
            supplies.dataset.basis,
            supplies.weights_source,
            name_of(load_own),
            {"path": path},
            papers_architecture=False,
            preprocess=mode,
            regression=own.tolerance is not None,
        )
        if card.network(model).regression and not card.regression:
            raise InputError(f"{path}: it is a regressor. Give its dataset a `tolerance`.")
        yield card, model
