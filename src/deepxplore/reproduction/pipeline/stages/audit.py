"""Write the verdict on every claim."""

from deepxplore import files
from deepxplore.reproduction.audit.findings import audit_table
from deepxplore.reproduction.audit.results import Results
from deepxplore.reproduction.pipeline.job import Inputs, Job, Output
from deepxplore.reproduction.render.formats import to_csv


def run(job: Job, evidence: Inputs, verdicts: Output) -> None:
    files.write_text(verdicts, to_csv(audit_table(Results(job.results))))
