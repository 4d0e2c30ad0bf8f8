"""Write one table."""

from deepxplore import files
from deepxplore.audit.results import Results
from deepxplore.pipeline.job import Job
from deepxplore.render.tables import table_files


def run(job: Job) -> None:
    texts = table_files(Results(job.results), job.settings["name"])
    for path in job.outputs:
        files.write_text(path, texts[path.suffix])
