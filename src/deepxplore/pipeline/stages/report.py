"""Write the report."""

from deepxplore import files
from deepxplore.audit.results import Results
from deepxplore.pipeline.job import Job
from deepxplore.render.report import report_page


def run(job: Job) -> None:
    files.write_text(job.outputs[0], report_page(Results(job.results)))
