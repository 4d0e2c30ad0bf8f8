"""Each input's label: from class folders, a column, a file, or memory."""

import dataclasses
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from deepxplore import rows
from deepxplore.errors import InputError
from deepxplore.io import arrays, classes
from deepxplore.io.classes import Answers, ClassNames
from deepxplore.io.label_files import read_label_cells
from deepxplore.io.load import AnyInputs, Inputs, is_table
from deepxplore.io.numbers import decimal_point, is_text, to_numbers
from deepxplore.io.trivial import require_skill
from deepxplore.networks.model import Model, answers_of, raw_outputs
from deepxplore.rows import Array

# `folders`, the name of a column, the path of a file, or one label for each input.
AnyLabels: TypeAlias = Any
FOLDERS = "folders"
_CHECKED = 500  # so many inputs are enough to show that labels are being misread


class Labels(NamedTuple):
    values: Array
    class_names: tuple[str, ...]


def label_column(labels: AnyLabels, given: AnyInputs) -> str | None:
    """The column that the `labels` name, if the inputs are a table and no file has that name."""
    if not (isinstance(labels, str) and is_table(given)) or Path(labels).is_file():
        return None
    if is_table(labels) or Path(labels).suffix.lower() in (".npy", ".npz"):
        raise InputError(f"{labels}: no such file. Check the path of the labels.")
    return labels


def _in_models_form(source: object, values: Array, model: Model) -> Array:
    width, size = values.shape[1], model.output_size
    is_bits = width == size and np.isin(values, (0, 1)).all()
    if model.regression and width == size:
        return values
    if model.multi_label and is_bits:
        return values.astype(bool)
    if model.regression or model.multi_label:
        raise InputError(
            f"{source}: it has {width} column(s). Give one for each of {size} outputs."
        )
    if is_bits and (values.sum(axis=1) == 1).all():
        return np.asarray(values.argmax(axis=1))
    if width != 1 or (values != np.rint(values)).any():
        other = " If the models give no classes, say so with --tolerance or --task."
        raise InputError(
            f"{source}: this is not one class for each input. Give a single column of classes, "
            f"or for pictures the columns file and label.{other * model.task_is_guessed}"
        )
    return values[:, 0].astype(np.int64)


@dataclasses.dataclass(frozen=True)
class LabelReader:
    """Labels for `count` inputs, whose files have the `names` if they are pictures."""

    count: int
    names: Sequence[str]
    model: Model
    answers: Answers
    class_names: Sequence[str] = ()

    def read(self, labels: AnyLabels, decimal: str | None = None) -> Labels:
        if isinstance(labels, str) and labels == FOLDERS:
            return self._from_folders()
        if isinstance(labels, pd.DataFrame):
            return self.from_cells("The labels", labels.rename(columns=str), ".", "row")
        if not isinstance(labels, str | os.PathLike):
            return self._from_array("The labels", np.asarray(labels))
        path = Path(labels)
        if path.suffix.lower() in (".npy", ".npz"):
            read, by_name = self._from_array(path, np.atleast_1d(arrays.open_array(path))), False
        else:
            cells, separator, by_name = read_label_cells(path, self.count, self.names)
            point = decimal or decimal_point(path, cells, separator)
            read = self.from_cells(path, cells, point, "line")
        if self.names and not by_name:
            classes.require_order(path, read.values, self.names, self.answers)
        return read

    def from_cells(self, source: object, cells: pd.DataFrame, point: str, unit: str) -> Labels:
        """The table's index has the number of each `unit`, which is a line or a row."""
        self._require_count(source, len(cells))
        if cells.shape[1] > 1:
            cells = cells.iloc[:, classes.by_header(source, [*cells], self.class_names)]
        texts = np.char.strip(np.where(cells.isna(), "", cells.to_numpy(object)).astype(str))
        values = to_numbers(texts, point)
        for column in np.flatnonzero([kind.kind in "biuf" for kind in cells.dtypes]):
            values[:, column] = cells.iloc[:, column].to_numpy(np.float64, na_value=np.nan)
        is_one_class = cells.shape[1] == 1 and not (self.model.regression or self.model.multi_label)
        are_words = np.isnan(values).mean() > 0.25 and is_text(texts).any()  # not a stray one
        are_names = is_one_class and (are_words or np.isin(texts, self.class_names).all())
        for row, column in np.argwhere(texts == "" if are_names else np.isnan(values)):
            raise InputError(
                f"{source}, {unit} {cells.index[row]}: '{texts[row, column]}' is not a "
                f"{'class' if are_names else 'number'}. Give each input its label."
            )
        if are_names:
            return self._from_names(source, texts[:, 0])
        return self._from_numbers(source, values)

    def _require_count(self, source: object, found: int) -> None:
        if found != self.count:
            raise InputError(
                f"{source}: {found} labels for {self.count} inputs. Give each input one."
            )

    def _from_folders(self) -> Labels:
        if not self.names or self.model.regression or self.model.multi_label:
            raise InputError(
                "Folders give labels only to pictures that have one class each. Name a file of "
                "labels, or a column."
            )
        for name in (name for name in self.names if "/" not in name):
            raise InputError(f"{name}: it is in no class folder. Move it into one.")
        # Of a list of paths, nothing says where the class folders begin.
        is_listed = any(Path(name).is_absolute() for name in self.names)
        folders = [name.split("/")[-2 if is_listed else 0] for name in self.names]
        return self._from_names("The folder of pictures", np.array(folders))

    def _from_array(self, source: object, stored: Array) -> Labels:
        self._require_count(source, len(stored) if stored.ndim else 1)
        return self.from_cells(source, pd.DataFrame(rows.flat(stored)), ".", "row")

    def _from_names(self, source: object, texts: Array) -> Labels:
        size = self.model.output_size
        return Labels(*classes.by_name(source, texts, self.class_names, size, self.answers))

    def _from_numbers(self, source: object, values: Array) -> Labels:
        labels = _in_models_form(source, values, self.model)
        if labels.ndim == 1:
            classes.require_classes(source, labels, self.model.output_size, self.answers)
        if not self.class_names:
            classes.require_unswapped(source, labels, self.model.output_size, self.answers)
        return Labels(labels, tuple(self.class_names))


def with_labels(
    inputs: Inputs,
    models: Sequence[Model],
    labels: AnyLabels,
    class_names: ClassNames | None = None,
    decimal: str | None = None,
) -> Inputs:
    """The `labels` must be those for which `label_column` was asked when the inputs were read."""
    count, model = rows.count(inputs.rows), models[0]
    stated = next((each.class_names for each in models if each.class_names), ())
    names = inputs.class_names or stated
    if class_names is not None:
        if inputs.labels is not None and labels is None and names:
            raise InputError("These inputs have classes already. Give `classes` to `read_inputs`.")
        names = classes.read_class_names(class_names, model.output_size)
    if names != stated and sorted(names) == sorted(stated):
        raise InputError(f"A model has its classes in the order {','.join(stated)}. Give that one.")
    if labels is None or not count:
        return dataclasses.replace(inputs, class_names=names)
    index = rows.spread(count, _CHECKED)
    outputs = raw_outputs([model], inputs.rows[index], np.float64)[:, 0]
    answers = Answers(index, answers_of(model, outputs))
    reader = LabelReader(count, inputs.names, model, answers, names)
    if inputs.label_cells:
        column, point = inputs.label_cells
        unit = "row" if inputs.lines is None else "line"
        read = reader.from_cells(inputs.source, column.to_frame(), point, unit)
    else:
        read = reader.read(labels, decimal)
    inputs = dataclasses.replace(
        inputs, labels=read.values, class_names=read.class_names, label_cells=None
    )
    require_skill(model, inputs, *answers)
    return inputs
