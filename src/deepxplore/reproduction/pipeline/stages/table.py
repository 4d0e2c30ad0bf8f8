"""Write one table."""

from deepxplore import files
from deepxplore.reproduction.audit.results import Results
from deepxplore.reproduction.pipeline.job import Inputs, Job, Outputs
from deepxplore.reproduction.render.tables import table_files


def run(job: Job, evidence: Inputs, forms: Outputs, name: str) -> None:
    texts = table_files(Results(job.results), name)
    for path in forms:
        files.write_text(path, texts[path.suffix])
