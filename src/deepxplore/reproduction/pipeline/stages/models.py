"""Build a dataset's models, and load or train their weights."""

import importlib
from pathlib import Path

from pydantic import Json

from deepxplore import files
from deepxplore.reproduction.datasets.prepared import Prepared
from deepxplore.reproduction.models import store
from deepxplore.reproduction.models.family import Supplies
from deepxplore.reproduction.pipeline.job import Input, Job, Output
from deepxplore.reproduction.pipeline.retry import STATUS_VERSION


def run(
    job: Job,
    data: Input,
    sources: Input,
    models: Output,
    family: str,
    seed: int,
    recipe: Json[dict[str, object]],
) -> None:
    status = files.read_record(sources, STATUS_VERSION)
    supplies = Supplies(
        Prepared.load(data),
        [Path(path) for path in status["files"]] if status["files"] else None,
        status["weights"],
        status["weights_basis"],
        recipe,
        seed,
        job.checkpoints,
    )
    with files.atomic(models) as folder:
        store.save(folder, importlib.import_module(family).make(supplies))
