"""Record which datasets belong to the run, what each rests on, and the protocol."""

from deepxplore import files, trials
from deepxplore.pipeline.job import Job
from deepxplore.pipeline.retry import STATUS_VERSION

_KEPT = ("status", "reason", "own", "source", "basis", "weights", "weights_basis")


def run(job: Job) -> None:
    statuses = {path.stem: files.read_record(path, STATUS_VERSION) for path in job.inputs}
    datasets = {
        name: {key: status[key] for key in _KEPT if key in status}
        for name, status in statuses.items()
    }
    files.write_record(job.outputs[0], {"protocol": trials.FORMAT_VERSION, "datasets": datasets}, 1)
