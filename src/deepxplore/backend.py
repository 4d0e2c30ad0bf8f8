"""TensorFlow and Keras, imported quietly and with the settings that the search is tuned for."""

import contextlib
import gc
import os
import sys
import tempfile
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np

from deepxplore.rows import Array

os.environ.setdefault("KERAS_BACKEND", "tensorflow")
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# TensorFlow leaves oneDNN off on many CPUs, where small convolutions are then three times slower.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")


@contextlib.contextmanager
def _without_start_up_notices() -> Iterator[None]:
    """TensorFlow's C++ side writes notices that ignore its log level; show them only on failure."""
    sys.stderr.flush()
    original = os.dup(2)
    with tempfile.TemporaryFile() as notices:
        os.dup2(notices.fileno(), 2)
        try:
            yield
        except Exception:
            notices.seek(0)
            os.write(original, notices.read())
            raise
        finally:
            os.dup2(original, 2)
            os.close(original)


@contextlib.contextmanager
def _without_collecting_garbage() -> Iterator[None]:
    """The import makes a million objects that all stay, and looking them over takes a second."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


with _without_start_up_notices(), _without_collecting_garbage():
    import keras
    import tensorflow as tf

    for _gpu in tf.config.list_physical_devices("GPU"):
        # The caller may have started the GPU already, and then its own setting stands.
        with contextlib.suppress(RuntimeError):
            tf.config.experimental.set_memory_growth(_gpu, True)

Tensor: TypeAlias = Any

__all__ = ["Tensor", "keras", "never_alone", "tf"]


def never_alone(feed: Array, *beside: Array) -> list[Array]:
    """Double a batch of one picture, with its other columns.

    For a batch of one, oneDNN may fall back to a reference convolution, 600 times slower.
    """
    if len(feed) == 1 and feed.ndim > 2 and os.environ["TF_ENABLE_ONEDNN_OPTS"] != "0":
        return [np.concatenate([values, values]) for values in (feed, *beside)]
    return [feed, *beside]
