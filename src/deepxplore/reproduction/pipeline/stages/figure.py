"""Draw one figure."""

from deepxplore import files
from deepxplore.reproduction.audit.results import Results
from deepxplore.reproduction.pipeline.job import Inputs, Job, Outputs
from deepxplore.reproduction.render.figures.registry import figure_files


def run(job: Job, evidence: Inputs, forms: Outputs, name: str) -> None:
    contents = figure_files(Results(job.results), name)
    for path in forms:
        files.write_bytes(path, contents[path.suffix])
