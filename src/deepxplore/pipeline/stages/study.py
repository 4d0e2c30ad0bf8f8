"""Run one study on one dataset, and store its trials."""

import importlib

from deepxplore.datasets.dataset import Dataset
from deepxplore.models import store
from deepxplore.pipeline.job import Job
from deepxplore.studies.subject import Subject
from deepxplore.suite import Suite
from deepxplore.trials import write_trials


def load_subject(job: Job) -> Subject:
    """A job's first two inputs are its dataset and its models."""
    data, models = job.inputs[:2]
    cards = store.load_cards(models)
    networks = [store.load(models, card) for card in cards]
    job.used = {network.name: f"sha256:{network.checksum}" for network in networks}
    seed, search = job.settings.get("seed", 0), job.settings.get("search", {})
    return Subject(Dataset.load(data), cards, networks, seed, search, job.checkpoints)


def run(job: Job) -> None:
    subject, name, options = load_subject(job), job.settings["study"], dict(job.settings["options"])
    for folder in job.inputs[2:]:
        options["suites"] = {path.stem: Suite.load(path) for path in sorted(folder.glob("*.h5"))}
    result = importlib.import_module(f"deepxplore.studies.{name}").measure(subject, **options)
    tables = result if isinstance(result, dict) else {name: result}
    for path in job.outputs:
        write_trials(path, tables[path.parent.name], subject.basis)
