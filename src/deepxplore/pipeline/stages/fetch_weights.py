"""Choose a dataset's weights, and write the record that says whether the dataset can run."""

from typing import Any

from deepxplore import files
from deepxplore.basis import GENERATED, PAPER, SUBSTITUTE, weakest
from deepxplore.datasets.sources import Sources, Unavailable
from deepxplore.datasets.weights import WEIGHTS
from deepxplore.errors import InputError
from deepxplore.pipeline.job import Job
from deepxplore.pipeline.retry import STATUS_VERSION
from deepxplore.pipeline.stages.fetch_data import sources_for


def _choose(job: Job, sources: Sources, data: dict[str, Any]) -> dict[str, Any]:
    splits = files.read_record(job.inputs[0] / "dataset.json", 1)["splits"]
    # With the split `all`, the training frames are cut out of the paper's test set.
    trained_basis = weakest(data["basis"], SUBSTITUTE if "all" in splits else PAPER)
    trained = {"weights": "trained here", "weights_basis": trained_basis, "files": None}
    choices = WEIGHTS.get(str(job.dataset), [])
    if data.get("own"):
        return trained | {"weights": "the named models"}
    if data["basis"] == GENERATED or not choices:
        return trained
    if job.settings["weights"] == "train" and "train" in splits:
        return trained
    for choice in choices:
        try:
            paths = [str(sources.get_all(pins)[-1]) for pins in choice.models]
            return {"weights": choice.source, "weights_basis": choice.basis, "files": paths}
        except Unavailable as error:
            if sources.strict:
                raise InputError(f"{error}. `require: paper` allows no fallback.") from None
            reason = str(error)
    return trained if "train" in splits else {"status": "not run", "reason": reason}


def run(job: Job) -> None:
    sources = sources_for(job.settings)
    status = files.read_record(job.inputs[0] / "status.json", STATUS_VERSION)
    if status["status"] == "ready":
        status |= _choose(job, sources, status)
    status |= {"missed": sources.missed, "attempt": job.settings["attempt"]}
    files.write_record(job.outputs[0], status, STATUS_VERSION)
    job.used = sources.used
