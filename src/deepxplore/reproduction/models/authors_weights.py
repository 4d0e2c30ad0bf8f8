"""The authors' weight files, which are Keras 2 HDF5 without an architecture."""

from pathlib import Path

import h5py

from deepxplore.errors import InputError
from deepxplore.networks.backend import keras


def load_authors_weights(model: keras.Model, path: Path) -> None:
    """Layers are matched by order, since their names differ between the authors' models."""
    with h5py.File(path, "r") as file:
        layers = [file[name] for name in file.attrs["layer_names"]]
        weights = [layer[name][()] for layer in layers for name in layer.attrs["weight_names"]]
    if [values.shape for values in weights] != [tuple(each.shape) for each in model.weights]:
        raise InputError(f"{path}: these weights do not fit {model.name}. Use the authors' file.")
    model.set_weights(weights)
