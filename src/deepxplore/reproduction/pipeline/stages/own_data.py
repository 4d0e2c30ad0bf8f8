"""Prepare a dataset from the user's own files."""

from pathlib import Path

import numpy as np
from pydantic import Json

from deepxplore import files, rows
from deepxplore.errors import InputError
from deepxplore.io.load import is_picture_shape, load_inputs
from deepxplore.io.model_files import load_model
from deepxplore.io.rules import read_rules
from deepxplore.io.tables import Table, read_table
from deepxplore.networks.keras_network import Network
from deepxplore.networks.keras_preprocessing import UNITS
from deepxplore.reproduction.basis import SUBSTITUTE
from deepxplore.reproduction.datasets.own import Own
from deepxplore.reproduction.datasets.prepared import PICTURE_CONSTRAINTS, Facts, Prepared, Split
from deepxplore.reproduction.pipeline.job import Job, Output
from deepxplore.reproduction.pipeline.retry import STATUS_VERSION
from deepxplore.rows import Array


def _labels(own: Own, count: int) -> Array | None:
    if not own.labels:
        return None
    values = read_table(Path(own.labels)).values
    is_class = (values == np.abs(np.rint(values))).all()
    if values.shape != (count, 1) or not (own.tolerance or is_class):
        raise InputError(f"{own.labels}: give {count} lines, each with one input's label.")
    return values[:, 0].astype(np.float32 if own.tolerance else np.int64)


def run(job: Job, data: Output, own: Json[Own], fingerprint: str) -> None:
    """`fingerprint` changes with the user's files."""
    path, rules = Path(own.inputs), None
    shape = Network(load_model(Path(own.models[0])), name=own.models[0]).input_shape
    inputs = load_inputs(
        path, shape, ignore_columns=own.ignore_columns, decimal=own.decimal, key=own.key
    )
    usual = PICTURE_CONSTRAINTS if is_picture_shape(shape) else ("none",)
    constraints = tuple(own.constraints or usual)
    if own.rules:
        rules = read_rules(Path(own.rules), Table(inputs.rows[:], inputs.columns), own.decimal)
        constraints = ("features",)
    mode = (own.preprocess or "none").split(",")[0] if inputs.pixels else "none"
    oracle = "tolerance" if own.tolerance else "classes"
    facts = Facts(constraints, oracle, inputs.bounds, UNITS.get(mode, 1.0))
    splits = {"test": Split(inputs.rows, _labels(own, rows.count(inputs.rows)))}
    dataset = Prepared(f"your own: {path.name}", SUBSTITUTE, facts, splits, rules=rules)
    status = {"status": "ready", "own": True, "source": dataset.source, "basis": dataset.basis}
    with files.atomic(data) as folder:
        dataset.save(folder)
        files.write_record(folder / "status.json", status, STATUS_VERSION)
