"""Prepare a dataset from the user's own files."""

from pathlib import Path
from typing import Any

import numpy as np

from deepxplore import files, rows
from deepxplore.basis import SUBSTITUTE
from deepxplore.coverage.network import Network
from deepxplore.coverage.preprocessing import UNITS
from deepxplore.datasets.dataset import PICTURE_CONSTRAINTS, Dataset, Facts, Split
from deepxplore.errors import InputError
from deepxplore.inputs.load import is_picture_shape, load_inputs
from deepxplore.inputs.model_files import load_model
from deepxplore.inputs.rules import read_rules
from deepxplore.inputs.tables import Table, read_table
from deepxplore.pipeline.job import Job
from deepxplore.pipeline.retry import STATUS_VERSION
from deepxplore.rows import Array


def _labels(own: dict[str, Any], count: int) -> Array | None:
    if "labels" not in own:
        return None
    values = read_table(Path(own["labels"])).values
    is_class = (values == np.abs(np.rint(values))).all()
    if values.shape != (count, 1) or not ("tolerance" in own or is_class):
        raise InputError(f"{own['labels']}: give {count} lines, each with one input's label.")
    return values[:, 0].astype(np.float32 if "tolerance" in own else np.int64)


def run(job: Job) -> None:
    own, path = job.settings, Path(job.settings["inputs"])
    shape = Network(load_model(Path(own["models"][0])), name=own["models"][0]).input_shape
    options = {name: own[name] for name in ("ignore_columns", "decimal", "key") if name in own}
    inputs, rules = load_inputs(path, shape, **options), None
    usual = PICTURE_CONSTRAINTS if is_picture_shape(shape) else ("none",)
    constraints = tuple(own.get("constraints", usual))
    if "rules" in own:
        table = Table(inputs.rows[:], inputs.columns)
        rules, constraints = (
            read_rules(Path(own["rules"]), table, own.get("decimal")),
            ("features",),
        )
    mode = own.get("preprocess", "none").split(",")[0] if inputs.pixels else "none"
    oracle = "tolerance" if "tolerance" in own else "classes"
    facts = Facts(constraints, oracle, inputs.bounds, UNITS.get(mode, 1.0))
    splits = {"test": Split(inputs.rows, _labels(own, rows.count(inputs.rows)))}
    dataset = Dataset(f"your own: {path.name}", SUBSTITUTE, facts, splits, rules=rules)
    status = {"status": "ready", "own": True, "source": dataset.source, "basis": dataset.basis}
    with files.atomic(job.outputs[0]) as folder:
        dataset.save(folder)
        files.write_record(folder / "status.json", status, STATUS_VERSION)
