"""TensorFlow and Keras, imported quietly and with the settings that the search is tuned for."""

import contextlib
import functools
import gc
import os
import sys
import tempfile
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np

from deepxplore import fast_paths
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
    # TF32 keeps ten bits of a product, and a find near a boundary would not verify on a CPU.
    tf.config.experimental.enable_tensor_float_32_execution(False)

Tensor: TypeAlias = Any

__all__ = ["Tensor", "gpu_memory", "gpu_name", "keras", "padded", "tf", "unpadded"]


def gpu_name() -> str | None:
    gpus = tf.config.get_visible_devices("GPU")
    details = tf.config.experimental.get_device_details(gpus[0]) if gpus else None
    return None if details is None else str(details.get("device_name", "a GPU"))


@functools.cache
def gpu_memory() -> int:
    """The bytes that TensorFlow may use on the first GPU, or 0 without one."""
    if not tf.config.get_visible_devices("GPU"):
        return 0
    from tensorflow.python.client import device_lib

    return next(int(x.memory_limit) for x in device_lib.list_local_devices() if "GPU" in x.name)


def _grain(rows: int) -> int:
    return 1 << max(rows.bit_length() - 4, 0)


def unpadded(rows: int) -> int:
    """The largest batch of at most this many rows that `padded` leaves as it is."""
    return rows - rows % _grain(rows)


def padded(feed: Array, *beside: Array) -> list[Array]:
    """Repeat rows of a batch, with its other columns, up to a size that oneDNN is quick with.

    It compiles each operation anew for each size, so there are only eight sizes to an octave. For
    one picture it may fall back to a reference convolution, 600 times slower.
    """
    grain = _grain(len(feed)) if fast_paths.is_on("padding") else 1
    size = 2 if len(feed) == 1 and feed.ndim > 2 else -(-len(feed) // grain) * grain
    if size == len(feed) or os.environ["TF_ENABLE_ONEDNN_OPTS"] == "0":
        return [feed, *beside]
    return [np.concatenate([values, values[: size - len(feed)]]) for values in (feed, *beside)]
