"""Keras model files. No code in them is ever run."""

import contextlib
import json
import re
import zipfile
from pathlib import Path
from typing import Any

import h5py

from deepxplore.errors import InputError
from deepxplore.io import keras2
from deepxplore.networks import keras_preprocessing  # noqa: F401 (files may name its layers)
from deepxplore.networks.backend import keras

MAX_BYTES = 8 * 2**30


def _require_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{path}: it is over 8 GB. Load it yourself and use the Python API.")


def _as_keras_loads_it(path: Path) -> keras.Model:
    # A relative path such as hf://x must never be taken for an address.
    return keras.saving.load_model(path.resolve(), compile=False, safe_mode=True)


def _with_loss(model: keras.Model, training: dict[str, Any] | None) -> keras.Model:
    """The loss tells what the outputs are. Only its name is taken, and the model not compiled."""
    loss = (training or {}).get("loss")
    if isinstance(loss, dict):
        loss = (
            loss.get("config") if loss.get("class_name") == "function" else loss.get("class_name")
        )
    model.loss = loss if isinstance(loss, str) else None
    return model


def _from_archive(path: Path) -> keras.Model:
    with zipfile.ZipFile(path) as archive:
        _require_size(path, sum(item.file_size for item in archive.infolist()))
        saved, about = (json.loads(archive.read(f"{x}.json")) for x in ("config", "metadata"))
    if about["keras_version"].startswith("2."):
        model = keras2.rebuild(saved)
        model.load_weights(path.resolve())
    else:
        model = _as_keras_loads_it(path)
    return _with_loss(model, saved.get("compile_config"))


def _from_keras_2(path: Path, file: h5py.File) -> keras.Model:
    try:
        model = keras2.rebuild(json.loads(file.attrs["model_config"]))
        keras2.load_weights(model, file["model_weights"])
    except Exception:
        # Keras 3 keeps a few old layers for its own loader.
        with contextlib.suppress(Exception):
            return _as_keras_loads_it(path)
        raise
    return model


def _from_hdf5(path: Path) -> keras.Model:
    _require_size(path, path.stat().st_size)
    with h5py.File(path, "r") as file:
        if "model_config" not in file.attrs:
            raise InputError(
                f"{path}: it holds weights only. Build the model, load these weights, and "
                "save the whole with model.save('model.keras')."
            )
        version, backend = (
            x.decode() if isinstance(x := file.attrs.get(name, ""), bytes) else x
            for name in ("keras_version", "backend")
        )
        if version.startswith("1.") or backend == "theano":
            raise ValueError("Keras 1 or Theano saved it")
        model = _from_keras_2(path, file) if version.startswith("2.") else _as_keras_loads_it(path)
        return _with_loss(model, json.loads(file.attrs.get("training_config", "{}")))


def _cause(error: BaseException) -> str:
    while error.__cause__ or error.__context__:
        error = error.__cause__ or error.__context__ or error
    text = str(error).strip()
    if "safe_mode" in text or "unsafe" in text or text == "Lambda":
        return "it holds Python code (a Lambda layer), which is never run from a file"
    if isinstance(error, keras2.NotBuiltIn):
        return f"it needs the custom object '{text}'"
    if unknown := re.search(r"(?:locate \w+|Unknown layer:) '(\w+)'", text):
        return f"it needs the custom object '{unknown[1]}'"
    return f"it cannot be rebuilt ({' '.join(text.split())[:400]})"


def load_model(path: Path) -> keras.Model:
    if not path.is_file() or path.suffix.lower() not in (".keras", ".h5", ".hdf5"):
        cause = "not a .keras or .h5 file" if path.exists() else "no such file"
        raise InputError(f"{path}: {cause}. Name a file written by model.save('model.keras').")
    is_archive = zipfile.is_zipfile(path)
    if not is_archive and not h5py.is_hdf5(path):
        raise InputError(f"{path}: it is damaged or not a Keras model. Save the model again.")
    try:
        return _from_archive(path) if is_archive else _from_hdf5(path)
    except InputError:
        raise
    except Exception as error:  # Keras raises many kinds for a file that it cannot rebuild
        raise InputError(
            f"{path}: {_cause(error)}. Save it again with built-in layers, or load it yourself and "
            "use the Python API."
        ) from error
