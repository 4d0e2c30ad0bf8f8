"""Running a stage, and recording how its results were made."""

import datetime
import fcntl
import importlib.metadata
import os
import platform
import resource
import subprocess
import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from deepxplore import files
from deepxplore.checkpoints import Checkpoints
from deepxplore.code_digest import code_digest

PROVENANCE_VERSION = 1
_PACKAGES = (
    "deepxplore", "tensorflow", "keras", "keras-hub", "numpy", "pandas", "scipy", "pillow",
    "matplotlib", "h5py", "snakemake",
)  # fmt: skip


@dataclass
class Job:
    results: Path
    dataset: str | None
    settings: dict[str, Any]
    inputs: list[Path]
    outputs: list[Path]
    checkpoints: Checkpoints
    # The checksums of the source files and weights that the stage read, for the provenance.
    used: dict[str, str] = field(default_factory=dict)


def checksums(results: Path, paths: Iterable[Path]) -> dict[str, str]:
    # Not subfolders: short of memory, Keras unpacks a model into one, perhaps for another job.
    found = [f for path in paths for f in files.visible_files(path) if path in (f, f.parent)]
    return {file.relative_to(results).as_posix(): files.sha256(file) for file in found}


def _commit() -> str | None:
    checkout = Path(__file__).parents[3]
    if not (checkout / ".git").exists():
        return None
    command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    try:
        return subprocess.check_output(command, cwd=checkout, text=True).strip()
    except (OSError, subprocess.CalledProcessError):
        return None


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return names[0] if names else platform.processor()


def environment(gpu: bool) -> dict[str, Any]:
    packages = {"python": platform.python_version()}
    for name in _PACKAGES:
        try:
            packages[name] = importlib.metadata.version(name)
        except importlib.metadata.PackageNotFoundError:
            continue
    hardware = {"processor": _processor(), "cores": os.cpu_count(), "gpu": gpu}
    return {
        "commit": _commit(),
        "packages": packages,
        "hardware": hardware | {"system": f"{platform.system()} {platform.machine()}"},
        "finished": datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
    }


def describe_job(
    results: str, stage: str, dataset: str | None, also: Iterable[str], threads: int, settings: Any
) -> dict[str, Any]:
    """All that a job's results depend on, but for its input files."""
    modules = [f"deepxplore.{name}" for name in (f"pipeline.stages.{stage}", *also)]
    code = {"modules": modules, "code": code_digest(modules), "threads": threads}
    return code | {"results": results, "dataset": dataset, "settings": settings}


def execute(
    spec: dict[str, Any], inputs: list[Path], outputs: list[Path], gpu: bool = False
) -> None:
    """Run the stage, and write the last output: the provenance of the others."""
    results, started = Path(spec["results"]), time.perf_counter()
    *products, record = outputs
    scratch = results / ".checkpoints" / f"{record.parent.name}-{record.stem}"
    scratch.mkdir(parents=True, exist_ok=True)
    with (scratch / "lock").open("w") as lock:
        # A job can outlive a Snakemake that was killed. Its successor waits for it.
        fcntl.flock(lock, fcntl.LOCK_EX)
        for product in outputs:
            for draft in product.parent.glob(f".draft-*-{product.name}"):
                files.remove(draft)
        read = checksums(results, inputs)
        own = scratch / files.digest([spec, read])
        job = Job(results, spec["dataset"], spec["settings"], inputs, products, Checkpoints(own))
        importlib.import_module(spec["modules"][0]).run(job)

        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        provenance = {key: value for key, value in spec.items() if key != "results"} | {
            "used": job.used,
            "inputs": read,
            "outputs": checksums(results, products),
            "seconds": round(time.perf_counter() - started, 1),
            "memory_mb": peak >> (20 if sys.platform == "darwin" else 10),
        }
        files.write_record(record, provenance | environment(gpu), PROVENANCE_VERSION)
        for leftover in scratch.glob("*/"):
            files.remove(leftover)
