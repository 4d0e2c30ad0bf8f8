"""Any of the supported inputs, in the shape that a model takes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from deepxplore.errors import InputError
from deepxplore.io import arrays, pictures, tables
from deepxplore.rows import Rows


@dataclass(frozen=True)
class Inputs:
    rows: Rows
    bounds: tuple[float, float]
    columns: list[str] | None = None

    @property
    def pixels(self) -> bool:
        """Whether these are pixels in 0-255, which a model may want preprocessed."""
        return bool(self.rows.dtype == np.uint8)


def is_picture_shape(shape: Sequence[int]) -> bool:
    return len(shape) == 2 or (len(shape) == 3 and shape[2] in (1, 3))


def load_inputs(
    path: Path,
    shape: tuple[int, ...],
    *,
    ignore_columns: Sequence[str] = (),
    decimal: str | None = None,
    key: str | None = None,
) -> Inputs:
    suffix = path.suffix.lower()
    if not path.exists():
        raise InputError(f"{path}: no such file or folder. Check the path.")
    if path.is_dir() or suffix in pictures.SUFFIXES:
        if not is_picture_shape(shape):
            raise InputError(
                f"{path}: the model takes shape {shape}, not grey or RGB pictures with channels "
                "last. Give the inputs as a .npy file of that shape."
            )
        return Inputs(pictures.Pictures(pictures.find_pictures(path), shape), (0, 255))
    if suffix in (".csv", ".tsv", ".txt"):
        table = tables.read_table(path, ignore_columns, decimal)
        if table.values.shape[1] != math.prod(shape):
            raise InputError(
                f"{path}: {table.values.shape[1]} columns, and the model takes {math.prod(shape)} "
                "values. Leave out label and id columns with --ignore-column."
            )
        values = table.values.reshape(-1, *shape)
        return Inputs(values, arrays.value_range(path, values), table.names)
    if suffix not in (".npy", ".npz"):
        raise InputError(f"{path}: unknown kind of file. Give pictures, .npy, .npz or .csv.")
    values = _shaped(path, arrays.read_array(path, key), shape)
    low, high = (0, 255) if values.dtype == np.uint8 else arrays.value_range(path, values)
    if values.dtype.kind != "f" and is_picture_shape(shape) and low >= 0 and high <= 255:
        return Inputs(_as(path, values, shape, np.dtype(np.uint8)), (0, 255))
    return Inputs(values, (low, high))


def _shaped(path: Path, values: Rows, shape: tuple[int, ...]) -> Rows:
    """Add or drop axes of length one, or unfold flat rows; never reorder values."""
    have, want = ([n for n in each if n > 1] for each in (values.shape[1:], shape))
    if have != want and not (math.prod(have) == math.prod(want) and 1 in (len(have), len(want))):
        raise InputError(
            f"{path}: its rows have shape {values.shape[1:]}, and the model takes {shape}. "
            "Save the array in that shape."
        )
    return _as(path, values, shape, values.dtype)


def _as(path: Path, values: Rows, shape: tuple[int, ...], dtype: np.dtype[np.generic]) -> Rows:
    if isinstance(values, arrays.MappedArray):
        return arrays.MappedArray(path, (values.shape[0], *shape), dtype)
    return values.reshape(-1, *shape).astype(dtype, copy=False)
