"""Run the searches of one campaign on one shard of its seeds."""

import dataclasses
import shutil

from pydantic import Json

from deepxplore import files
from deepxplore.reproduction.pipeline import evaluations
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
    other_seeds: int,
    other_steps: int,
) -> None:
    """`other_seeds` and `other_steps` limit the searches under any but the usual constraint."""
    subject = load_subject(job, data, models, seed, search)
    searcher = Searcher(subject)
    seeds = searcher.seeds(last)
    with evaluations.shared(job.evaluations, subject.networks), files.atomic(suites) as folder:
        folder.mkdir()
        for each in CAMPAIGNS[campaign].searches(searcher):
            kept = job.checkpoints.path(f"{each.name}.h5")
            assert kept
            if not kept.exists():
                print(each.name, flush=True)
                is_usual = each.constraint == searcher.usual
                count, steps = (last, max_steps) if is_usual else (other_seeds, other_steps)
                settings = dataclasses.replace(each.settings, max_steps=steps)
                suite = searcher.run(seeds[first:count], settings, each.constraint, progress=True)
                print(suite.summary(), f"in {suite.model_passes} passes", flush=True)
                suite.settings["basis"] = subject.basis
                suite.save(kept)
            shutil.copyfile(kept, folder / kept.name)
