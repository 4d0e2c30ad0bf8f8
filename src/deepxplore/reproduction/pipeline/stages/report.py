"""Write the report."""

from deepxplore import files
from deepxplore.reproduction.audit.results import Results
from deepxplore.reproduction.pipeline.job import Inputs, Job, Output
from deepxplore.reproduction.render.report import report_page


def run(job: Job, evidence: Inputs, page: Output) -> None:
    files.write_text(page, report_page(Results(job.results)))
