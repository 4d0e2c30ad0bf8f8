"""Run the searches of one campaign on one shard of its seeds."""

import dataclasses
import shutil

from pydantic import Json

from deepxplore import files
from deepxplore.reproduction.pipeline.job import Input, Job, Output
from deepxplore.reproduction.pipeline.stages.study import load_subject
from deepxplore.reproduction.studies.campaigns import CAMPAIGNS
from deepxplore.reproduction.studies.search_options import SearchOptions
from deepxplore.reproduction.studies.searcher import Searcher


def run(
    job: Job,
    data: Input,
    models: Input,
    suites: Output,
    campaign: str,
    seed: int,
    search: Json[SearchOptions],
    first: int,
    last: int,
    max_steps: int,
) -> None:
    searcher = Searcher(load_subject(job, data, models, seed, search))
    index = searcher.seeds(last)[first:]
    with files.atomic(suites) as folder:
        folder.mkdir()
        for each in CAMPAIGNS[campaign].searches(searcher):
            kept = job.checkpoints.path(f"{each.name}.h5")
            assert kept
            if not kept.exists():
                print(each.name, flush=True)
                settings = dataclasses.replace(each.settings, max_steps=max_steps)
                suite = searcher.run(index, settings, each.constraint, progress=True)
                suite.settings["basis"] = searcher.subject.basis
                suite.save(kept)
            shutil.copyfile(kept, folder / kept.name)
