"""Run one entry of the benchmark on the seeds of the default comparison, and verify its finds."""

import dataclasses
import shutil

from pydantic import Json

from deepxplore import files
from deepxplore.errors import InputError
from deepxplore.reproduction.benchmark.contenders import (
    constraint_of,
    searches_of,
    standard_searches,
)
from deepxplore.reproduction.benchmark.options import Contender
from deepxplore.reproduction.pipeline import evaluations
from deepxplore.reproduction.pipeline.job import Input, Job, Output
from deepxplore.reproduction.pipeline.stages.study import load_subject
from deepxplore.reproduction.studies.search_options import SearchOptions
from deepxplore.reproduction.studies.searcher import Searcher
from deepxplore.suites.verify import verify


def run(
    job: Job,
    data: Input,
    models: Input,
    suites: Output,
    seed: int,
    search: Json[SearchOptions],
    seeds: int,
    max_steps: int,
    contender: Json[Contender | None],
    fingerprint: str,
) -> None:
    """`fingerprint` changes with the user's code."""
    subject = load_subject(job, data, models, seed, search)
    searcher, arm = Searcher(subject), suites.name
    searches = searches_of(searcher, arm, contender) if contender else standard_searches(searcher)
    index = searcher.seeds(seeds)
    with evaluations.shared(job.evaluations, subject.networks), files.atomic(suites) as folder:
        folder.mkdir()
        for each in searches:
            kept = job.checkpoints.path(f"{each.name}.h5")
            assert kept
            if not kept.exists():
                settings = dataclasses.replace(each.settings, max_steps=max_steps)
                suite = searcher.run(index, settings, constraint_of(searcher, each))
                if problems := verify(suite, subject.networks).problems:
                    raise InputError(
                        f"{each.name}: its finds do not verify: {'; '.join(problems)}. Have the "
                        "method take its steps through the constraint."
                    )
                print(each.name, "verified:", suite.summary(), flush=True)
                suite.settings["basis"] = subject.basis
                suite.save(kept)
            shutil.copyfile(kept, folder / kept.name)
