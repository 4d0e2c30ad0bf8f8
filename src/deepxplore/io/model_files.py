"""Keras model files, loaded in safe mode."""

import re
import zipfile
from pathlib import Path

import h5py

from deepxplore.errors import InputError
from deepxplore.networks import keras_preprocessing  # noqa: F401 (files may name its layers)
from deepxplore.networks.backend import keras

MAX_BYTES = 8 * 2**30


def _check_file(path: Path) -> None:
    if not path.is_file() or path.suffix not in (".keras", ".h5", ".hdf5"):
        cause = "not a .keras or .h5 file" if path.exists() else "no such file"
        raise InputError(f"{path}: {cause}. Name a file written by model.save('model.keras').")
    size = path.stat().st_size
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            size = sum(item.file_size for item in archive.infolist())
    elif h5py.is_hdf5(path):
        with h5py.File(path, "r") as file:
            if "model_config" not in file.attrs:
                raise InputError(
                    f"{path}: it holds weights only. Build the model, load these weights, and "
                    "save the whole with model.save('model.keras')."
                )
    else:
        raise InputError(f"{path}: it is damaged or not a Keras model. Save the model again.")
    if size > MAX_BYTES:
        raise InputError(f"{path}: it is over 8 GB. Load it yourself and use the Python API.")


def load_model(path: Path) -> keras.Model:
    try:
        _check_file(path)
        # A relative path such as hf://x must never be taken for an address.
        return keras.saving.load_model(path.resolve(), compile=False, safe_mode=True)
    except InputError:
        raise
    except Exception as error:  # Keras raises many kinds for a file that it cannot rebuild
        text = str(error)
        if "safe_mode" in text or "unsafe" in text:
            cause = "it holds Python code (a Lambda layer), which is never run from a file"
        elif unknown := re.search(r"(?:locate \w+|Unknown layer:) '(\w+)'", text):
            cause = f"it needs the custom object '{unknown[1]}'"
        else:
            cause = f"Keras cannot rebuild it ({text.strip().partition(chr(10))[0][:200]})"
        raise InputError(
            f"{path}: {cause}. Save it again with built-in layers, or load it yourself and use "
            "the Python API."
        ) from error
