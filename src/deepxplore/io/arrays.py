"""NumPy files, never unpickled."""

import zipfile
import zlib
from pathlib import Path

import numpy as np

from deepxplore import rows
from deepxplore.errors import InputError
from deepxplore.rows import Array, Rows

MAX_NPZ_BYTES = 4 * 2**30


class MappedArray:
    """A .npy file that is mapped anew for each read, so the pages read do not pile up in memory."""

    def __init__(self, path: Path, shape: tuple[int, ...], dtype: np.dtype[np.generic]) -> None:
        self.path, self.shape, self.dtype = path, shape, dtype

    def __getitem__(self, which: slice | Array) -> Array:
        part = np.array(np.load(self.path, mmap_mode="r")[which], self.dtype)
        return part.reshape(len(part), *self.shape[1:])


def _from_archive(path: Path, key: str | None) -> Array:
    with zipfile.ZipFile(path) as archive:
        sizes = {item.filename.removesuffix(".npy"): item.file_size for item in archive.infolist()}
    key = key or (next(iter(sizes)) if len(sizes) == 1 else None)
    if key not in sizes:
        raise InputError(f"{path}: it holds {', '.join(sizes)}. Name one of them with --key.")
    if sizes[key] > MAX_NPZ_BYTES:
        raise InputError(f"{path}: '{key}' is over 4 GB. Save it as .npy, which is streamed.")
    with np.load(path) as arrays:
        return np.asarray(arrays[key])


def read_array(path: Path, key: str | None = None) -> Rows:
    try:
        with path.open("rb") as file:
            is_archive = file.read(2) == b"PK"
        array = _from_archive(path, key) if is_archive else np.load(path, mmap_mode="r")
    except InputError:
        raise
    except (OSError, ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"{path}: it is damaged, or holds Python objects, which are never loaded. "
            "Save an array of numbers with numpy.save."
        ) from error
    if array.dtype.kind not in "biuf" or array.ndim < 2 or not array.size:
        raise InputError(
            f"{path}: it holds {array.dtype} of shape {array.shape}. "
            "Save numbers, with one input a row."
        )
    dtype = array.dtype.newbyteorder("=") if array.dtype.kind != "b" else np.dtype(np.float32)
    return array.astype(dtype) if is_archive else MappedArray(path, array.shape, dtype)


def value_range(path: Path, inputs: Rows) -> tuple[float, float]:
    """The lowest and highest value, refusing NaN and infinity."""
    low, high = np.inf, -np.inf
    for batch in rows.batches(inputs, max(2**22 // int(np.prod(inputs.shape[1:])), 1)):
        if not np.isfinite(batch).all():
            raise InputError(f"{path}: it holds NaN or infinite values. Remove those rows.")
        low, high = min(low, float(batch.min())), max(high, float(batch.max()))
    return low, high
