"""NumPy files, never unpickled."""

import zipfile
import zlib
from pathlib import Path

import numpy as np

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


def open_array(path: Path, key: str | None = None) -> Array:
    """A .npy file is mapped, and not read."""
    try:
        with path.open("rb") as file:
            is_archive = file.read(2) == b"PK"
        return _from_archive(path, key) if is_archive else np.load(path, mmap_mode="r")
    except InputError:
        raise
    except (OSError, ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"{path}: it is damaged, or holds Python objects, which are never loaded. "
            "Save an array of numbers with numpy.save."
        ) from error


def usable_type(source: object, array: Array) -> np.dtype[np.generic]:
    """The type in which these inputs are searched and stored."""
    if array.dtype.kind == "b" or array.dtype.name == "bfloat16":
        return np.dtype(np.float32)
    if array.dtype.kind not in "iuf" or array.ndim < 2:
        raise InputError(
            f"{source}: it holds {array.dtype} of shape {array.shape}. "
            "Give numbers, with one input a row."
        )
    return array.dtype.newbyteorder("=")


def read_array(path: Path, key: str | None = None) -> Rows:
    array = open_array(path, key)
    dtype = usable_type(path, array)
    if not array.size:
        raise InputError(f"{path}: it is empty. Save it with one input a row.")
    is_mapped = isinstance(array, np.memmap)
    return MappedArray(path, array.shape, dtype) if is_mapped else array.astype(dtype)
