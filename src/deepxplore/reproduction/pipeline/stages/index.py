"""Record which datasets belong to the run, their basis, the protocol and the readings."""

from pydantic import Json

from deepxplore import files
from deepxplore.reproduction import trials
from deepxplore.reproduction.pipeline.job import Inputs, Job, Output
from deepxplore.reproduction.pipeline.provenance import without_paths
from deepxplore.reproduction.pipeline.retry import STATUS_VERSION

_KEPT = ("status", "reason", "own", "source", "basis", "weights", "weights_basis")


def run(job: Job, sources: Inputs, index: Output, readings: Json[dict[str, object]]) -> None:
    statuses = {path.stem: files.read_record(path, STATUS_VERSION) for path in sources}
    datasets = {
        name: {key: without_paths(status[key]) for key in _KEPT if key in status}
        for name, status in statuses.items()
    }
    run = {"protocol": trials.FORMAT_VERSION, "datasets": datasets, "readings": readings}
    files.write_record(index, run, 1)
