"""Draw one figure."""

from deepxplore import files
from deepxplore.audit.results import Results
from deepxplore.pipeline.job import Job
from deepxplore.render.figures import figure_files


def run(job: Job) -> None:
    contents = figure_files(Results(job.results), job.settings["name"])
    for path in job.outputs:
        files.write_bytes(path, contents[path.suffix])
