"""Run the searches of one campaign on one shard of its seeds."""

import shutil

from deepxplore import files
from deepxplore.pipeline.job import Job
from deepxplore.pipeline.stages.study import load_subject
from deepxplore.studies.campaigns import CAMPAIGNS
from deepxplore.studies.searcher import Searcher


def run(job: Job) -> None:
    searcher, (first, last) = Searcher(load_subject(job)), job.settings["seeds"]
    index = searcher.seeds(last)[first:]
    with files.atomic(job.outputs[0]) as folder:
        folder.mkdir()
        for search in CAMPAIGNS[job.settings["campaign"]](searcher, job.settings["max_steps"]):
            kept = job.checkpoints.path(f"{search.name}.h5")
            assert kept
            if not kept.exists():
                print(search.name, flush=True)
                suite = searcher.run(index, search.settings, search.constraint, progress=True)
                suite.settings["basis"] = searcher.subject.basis
                suite.save(kept)
            shutil.copyfile(kept, folder / kept.name)
