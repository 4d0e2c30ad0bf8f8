"""Write the verdict on every claim."""

from deepxplore import files
from deepxplore.audit.findings import audit_table
from deepxplore.audit.results import Results
from deepxplore.pipeline.job import Job
from deepxplore.render.formats import to_csv


def run(job: Job) -> None:
    files.write_text(job.outputs[0], to_csv(audit_table(Results(job.results))))
