"""Build a dataset's models, and load or train their weights."""

import importlib
from pathlib import Path

from deepxplore import files
from deepxplore.datasets.dataset import Dataset
from deepxplore.models import store
from deepxplore.models.family import Supplies
from deepxplore.pipeline.job import Job
from deepxplore.pipeline.retry import STATUS_VERSION


def run(job: Job) -> None:
    data, sources = job.inputs
    status = files.read_record(sources, STATUS_VERSION)
    supplies = Supplies(
        Dataset.load(data),
        [Path(path) for path in status["files"]] if status["files"] else None,
        status["weights"],
        status["weights_basis"],
        job.settings["training"],
        job.settings["seed"],
        job.checkpoints,
    )
    family = importlib.import_module(f"deepxplore.models.{job.settings['family']}")
    with files.atomic(job.outputs[0]) as folder:
        store.save(folder, family.make(supplies))
