"""The user's own models, as members of the pipeline."""

from pathlib import Path

import numpy as np

from deepxplore.backend import keras
from deepxplore.errors import InputError
from deepxplore.inputs.model_files import load_model
from deepxplore.inputs.preprocessing import choose_preprocessing
from deepxplore.models.family import Members, Supplies
from deepxplore.models.store import Card, name_of


def load_own(path: str) -> keras.Model:
    return load_model(Path(path))


def make(supplies: Supplies) -> Members:
    own = supplies.training
    models = [(path, load_own(path)) for path in own["models"]]
    pixels = supplies.dataset.splits["test"].inputs.dtype == np.uint8
    modes = choose_preprocessing(models, own.get("preprocess"), pixels)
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
            regression="tolerance" in own,
        )
        if card.network(model).kind == "regression" and not card.regression:
            raise InputError(f"{path}: it is a regressor. Give its dataset a `tolerance`.")
        yield card, model
