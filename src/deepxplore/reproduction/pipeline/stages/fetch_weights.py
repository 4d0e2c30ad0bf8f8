"""Choose a dataset's weights, and write the record that says whether the dataset can run."""

from pathlib import Path

from pydantic import Json

from deepxplore import files
from deepxplore.errors import InputError
from deepxplore.reproduction.basis import GENERATED, PAPER, SUBSTITUTE, weakest
from deepxplore.reproduction.datasets.dataset import declared
from deepxplore.reproduction.datasets.sources import Sources, Unavailable
from deepxplore.reproduction.pipeline.job import Input, Job, Output
from deepxplore.reproduction.pipeline.reach import Reach
from deepxplore.reproduction.pipeline.retry import STATUS_VERSION


def _choose(
    dataset: str, data: Path, sources: Sources, pretrained: bool, train: bool
) -> dict[str, object]:
    record = files.read_record(data / "dataset.json", 1)
    basis, splits = record["basis"], record["splits"]
    # With the split `all`, the training frames are cut out of the paper's test set.
    trained_basis = weakest(basis, SUBSTITUTE if "all" in splits else PAPER)
    trained: dict[str, object] = {
        "weights": "trained here",
        "weights_basis": trained_basis,
        "files": None,
    }
    choices = declared(dataset).weights if pretrained else ()
    if not choices or (train and "train" in splits):
        return trained
    reasons = []
    for choice in choices:
        try:
            paths = [str(sources.get_all(pins)[-1]) for pins in choice.models]
            if sources.generated:
                return {"weights": "made-up weights", "weights_basis": GENERATED, "files": paths}
            return {"weights": choice.source, "weights_basis": choice.basis, "files": paths}
        except Unavailable as error:
            if sources.strict:
                raise InputError(f"{error}. `require: paper` allows no fallback.") from None
            reasons.append(str(error))
    return trained if "train" in splits else {"status": "not run", "reason": reasons[0]}


def run(job: Job, data: Input, choice: Output, reach: Json[Reach], weights: str) -> None:
    sources, status = (
        reach.sources(job.console),
        files.read_record(data / "status.json", STATUS_VERSION),
    )
    if status.get("own"):
        status |= {"weights": "the named models", "weights_basis": status["basis"], "files": None}
    elif status["status"] == "ready":
        status |= _choose(job.dataset, data, sources, not reach.generated, weights == "train")
    status |= {"missed": sources.missed, "attempt": reach.attempt}
    files.write_record(choice, status, STATUS_VERSION)
    job.used = sources.used
