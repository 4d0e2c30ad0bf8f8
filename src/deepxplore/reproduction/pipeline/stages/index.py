"""Record which datasets belong to the run, what each rests on, and the protocol."""

from deepxplore import files
from deepxplore.reproduction import trials
from deepxplore.reproduction.pipeline.job import Inputs, Job, Output
from deepxplore.reproduction.pipeline.retry import STATUS_VERSION

_KEPT = ("status", "reason", "own", "source", "basis", "weights", "weights_basis")


def run(job: Job, sources: Inputs, index: Output) -> None:
    statuses = {path.stem: files.read_record(path, STATUS_VERSION) for path in sources}
    datasets = {
        name: {key: status[key] for key in _KEPT if key in status}
        for name, status in statuses.items()
    }
    files.write_record(index, {"protocol": trials.FORMAT_VERSION, "datasets": datasets}, 1)
