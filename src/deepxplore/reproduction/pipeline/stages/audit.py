"""Write the verdicts: on each cell, on each claim in words, and under each other reading."""

from deepxplore import files
from deepxplore.reproduction.audit.results import Results
from deepxplore.reproduction.pipeline.job import Inputs, Job, Outputs
from deepxplore.reproduction.render.verdict_files import verdict_files


def run(job: Job, evidence: Inputs, verdicts: Outputs) -> None:
    texts = verdict_files(Results(job.results))
    for path in verdicts:
        files.write_text(path, texts[path.name])
