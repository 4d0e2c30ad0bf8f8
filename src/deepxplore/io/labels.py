"""Each input's label, from a list, an array, or a table of file and label."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import numpy as np
import pandas as pd

from deepxplore.errors import InputError
from deepxplore.io import arrays, headers
from deepxplore.io.cells import plain, read_cells, require_width, usual_width, widths
from deepxplore.io.numbers import decimal_point, is_text, to_numbers
from deepxplore.networks.model import Model
from deepxplore.rows import Array

_HEADINGS = ("label", "class", "target", "y")
_BEYOND_CHANCE = 2.0  # standard errors


class Answers(NamedTuple):
    """What a model says about some of the inputs, in the labels' form."""

    places: Array
    values: Array


def answers_of(model: Model, outputs: Array) -> Array:
    """A class, a set of labels as booleans, or values; the last axis is the outputs'."""
    if model.regression:
        return outputs
    return outputs > 0.5 if model.multi_label else np.asarray(outputs.argmax(axis=-1))


def _rows_of_files(path: Path, listed: Sequence[str], names: Sequence[str]) -> Array | None:
    """For each picture, the row that names it: by path, by its end, or without the suffix."""
    rows: dict[str, list[int]] = {}
    for row, cell in enumerate(listed):
        parts = PurePosixPath(cell.replace("\\", "/")).parts
        for start in range(len(parts)):
            rows.setdefault("/".join(parts[start:]), []).append(row)
    found = []
    for name in map(PurePosixPath, names):
        forms = (str(name), name.name, str(name.with_suffix("")), name.stem)
        found.append(next((rows[form] for form in forms if form in rows), []))
    if not any(found):
        return None
    taken = np.bincount([row for each in found for row in each])
    for picture, own in zip(names, found, strict=True):
        if len(own) != 1 or taken[own[0]] > 1:
            raise InputError(f"{path}: it has no line of its own for {picture}. Give it just one.")
    return np.array(found)[:, 0]


def _numbers(path: Path, cells: pd.DataFrame, separator: str, decimal: str | None) -> Array:
    values = to_numbers(cells.to_numpy(), decimal or decimal_point(path, cells, separator))
    for row, column in np.argwhere(np.isnan(values)):
        raise InputError(
            f"{path}, line {cells.index[row]}: '{cells.iat[row, column]}' is not a number. "
            "Give each class as the number of the models' output, counted from 0."
        )
    return values


def _from_table(
    path: Path, count: int, names: Sequence[str], decimal: str | None
) -> tuple[Array, bool]:
    """The labels, and whether they were matched to the inputs by name."""
    cells, separator = read_cells(path)
    cells = headers.split_titles(cells)[1]
    width = int(max(widths(cells).iloc[0], usual_width(cells)))
    require_width(path, cells != "", width)
    cells, first = cells.iloc[:, :width], cells.iloc[0, :width].tolist()
    is_numbered = len(cells) == count + 1 and first[-1] in ("0", str(width - 2), str(width - 1))
    if is_text(np.array(first)).sum() + (first[0] == "") == width or (is_numbered and "0" in first):
        cells = cells.iloc[1:, int(headers.is_unnamed(first[0])) :]
    named = [column for column in cells.columns if plain(first[column]) in _HEADINGS][:1]
    # A column whose cells all differ names the inputs, and the rows may be in any order.
    others = [column for column in cells.columns if cells.shape[1] > 1 and column not in named]
    keys = [column for column in others if cells[column].is_unique]
    texts = [column for column in others if is_text(cells[column].to_numpy()).any()]
    for key in [*texts, *keys] if names else ():
        if (rows := _rows_of_files(path, cells[key], names)) is not None:
            labels = cells[named] if named else cells.drop(columns=key)
            return _numbers(path, labels.iloc[rows], separator, decimal), True
    return _numbers(path, cells[named] if named and not keys else cells, separator, decimal), False


def _in_models_form(path: Path, values: Array, model: Model) -> Array:
    width, size = values.shape[1], model.output_size
    is_bits = width == size and np.isin(values, (0, 1)).all()
    if model.regression and width == size:
        return values.astype(np.float32)
    if model.multi_label and is_bits:
        return values.astype(bool)
    if model.regression or model.multi_label:
        raise InputError(f"{path}: it has {width} column(s). Give one for each of {size} outputs.")
    if is_bits and (values.sum(axis=1) == 1).all():
        return np.asarray(values.argmax(axis=1))
    if width != 1 or (values != np.rint(values)).any():
        raise InputError(
            f"{path}: this is not one class for each input. Give a single column of whole numbers, "
            "or for pictures the columns file and label."
        )
    return values[:, 0].astype(np.int64)


def _lead(first: Array, second: Array, answers: Answers) -> float:
    """By how many standard errors the first labels fit the answers better, in a sign test."""
    errors = [
        np.abs(np.subtract(x[answers.places], answers.values, dtype=float)) for x in (first, second)
    ]
    errors = [(x > 0) * 1.0 if x.ndim == 1 else x.sum(axis=1) for x in errors]
    wins = np.sign(errors[1] - errors[0])
    return float(wins.sum() / np.sqrt(max(np.abs(wins).sum(), 1)))


def _require_classes(path: Path, labels: Array, classes: int, answers: Answers) -> None:
    if labels.min() >= 1 and (
        labels.max() == classes or _lead(labels - 1, labels, answers) > _BEYOND_CHANCE
    ):
        raise InputError(f"{path}: its labels seem to be counted from 1. Count them from 0.")
    if labels.min() < 0 or labels.max() >= classes:
        raise InputError(
            f"{path}: its labels go from {labels.min()} to {labels.max()}, and the models have "
            f"{classes} classes. Count them from 0 to {classes - 1}."
        )


def _require_order(path: Path, labels: Array, names: Sequence[str], answers: Answers) -> None:
    """Pictures are read in the order of their paths, and people count 2 before 10."""

    def as_counted(place: int) -> list[str | int]:
        parts = re.split("([0-9]+)", names[place].casefold())
        return [int(part) if number % 2 else part for number, part in enumerate(parts)]

    counted = np.empty_like(labels)
    counted[sorted(range(len(names)), key=as_counted)] = labels
    if not np.array_equal(counted, labels) and _lead(labels, counted, answers) < _BEYOND_CHANCE:
        raise InputError(
            f"{path}: its labels could be in either of two orders. Pictures are read in the order "
            "of their paths, in which 10.png comes before 2.png. Give the columns file and label."
        )


def read_labels(
    path: Path,
    count: int,
    names: Sequence[str],
    model: Model,
    answers: Answers,
    decimal: str | None = None,
) -> Array:
    """`names` are the inputs' files, if any. The `answers` only ever refuse a doubtful reading."""
    if path.suffix.lower() in (".npy", ".npz"):
        stored, by_name = np.atleast_1d(arrays.open_array(path)), False
        if stored.dtype.kind not in "biuf" or not stored.size or not np.isfinite(stored).all():
            raise InputError(f"{path}: it does not hold finite numbers. Save the labels as such.")
        values = np.array(stored, np.float64).reshape(len(stored), -1)
    else:
        values, by_name = _from_table(path, count, names, decimal)
    if len(values) != count:
        raise InputError(f"{path}: {len(values)} labels for {count} inputs. Give each input one.")
    labels = _in_models_form(path, values, model)
    if labels.ndim == 1:
        _require_classes(path, labels, model.output_size, answers)
    if names and not by_name:
        _require_order(path, labels, names, answers)
    return labels
