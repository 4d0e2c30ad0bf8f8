"""What a stage is given, and the record of how its results were made."""

import datetime
import importlib.metadata
import os
import platform
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from deepxplore import files
from deepxplore.checkpoints import Checkpoints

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
    found = [file for path in paths for file in files.visible_files(path)]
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
