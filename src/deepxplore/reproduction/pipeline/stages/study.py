"""Run one study on one dataset, and store its trials."""

from pathlib import Path

from pydantic import Json

from deepxplore.reproduction.datasets.prepared import Prepared
from deepxplore.reproduction.models import store
from deepxplore.reproduction.pipeline import evaluations
from deepxplore.reproduction.pipeline.job import Input, Inputs, Job, Outputs
from deepxplore.reproduction.studies.search_options import SearchOptions
from deepxplore.reproduction.studies.study import declared
from deepxplore.reproduction.studies.subject import Subject
from deepxplore.reproduction.trials import write_trials
from deepxplore.suites.suite import Suite


def load_subject(
    job: Job, data: Path, models: Path, seed: int = 0, search: SearchOptions | None = None
) -> Subject:
    cards = store.load_cards(models)
    networks = [store.load(models, card) for card in cards]
    job.used = {network.name: f"sha256:{network.checksum}" for network in networks}
    return Subject(
        Prepared.load(data), cards, networks, seed, search, job.checkpoints, job.trainings
    )


def run(
    job: Job,
    data: Input,
    models: Input,
    suites: Inputs,
    trials: Outputs,
    study: str,
    seed: int,
    search: Json[SearchOptions | None],
    options: Json[dict[str, object]],
) -> None:
    subject = load_subject(job, data, models, seed, search)
    for folder in suites:
        options["suites"] = {path.stem: Suite.load(path) for path in sorted(folder.glob("*.h5"))}
    with evaluations.shared(job.evaluations, subject.networks if search else ()):
        result = declared(study).measure(subject, **options)
    tables = result if isinstance(result, dict) else {study: result}
    for path in trials:
        write_trials(path, tables[path.parent.name], subject.basis)
