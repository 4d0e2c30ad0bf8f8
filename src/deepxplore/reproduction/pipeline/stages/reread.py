"""Run one study on one dataset under other readings of the paper, and store each one's trials."""

import dataclasses

from pydantic import BaseModel, Json

from deepxplore import files
from deepxplore.reproduction.checkpoints import Checkpoints
from deepxplore.reproduction.models.unscaled import unscaled
from deepxplore.reproduction.pipeline import evaluations
from deepxplore.reproduction.pipeline.job import Input, Job, Output
from deepxplore.reproduction.pipeline.stages.study import load_subject
from deepxplore.reproduction.studies.search_options import SearchName, SearchOptions
from deepxplore.reproduction.studies.study import declared
from deepxplore.reproduction.trials import write_trials


class Variant(BaseModel):
    """What the study is given under one reading."""

    method: SearchName
    scaled: bool
    search: SearchOptions | None
    options: dict[str, object]


def run(
    job: Job,
    data: Input,
    models: Input,
    trials: Output,
    study: str,
    seed: int,
    readings: Json[dict[str, Variant]],
) -> None:
    first, declaration = load_subject(job, data, models, seed), declared(study)
    sharing = first.networks if declaration.searches else ()
    with evaluations.shared(job.evaluations, sharing), files.atomic(trials) as folder:
        for name, variant in readings.items():
            print(name, flush=True)
            subject = dataclasses.replace(
                first,
                networks=first.networks if variant.scaled else list(map(unscaled, first.networks)),
                search=variant.search,
                method=variant.method,
                checkpoints=Checkpoints(job.checkpoints.path(name)),
            )
            result = declaration.measure(subject, **variant.options)
            own = result[declaration.trials[0]] if isinstance(result, dict) else result
            write_trials(folder / f"{name}.csv", own, subject.basis)
