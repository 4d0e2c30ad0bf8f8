"""Prepare a dataset from the best source in reach, or record why there is none."""

import dataclasses
import importlib
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from deepxplore import files
from deepxplore.basis import GENERATED, PAPER
from deepxplore.datasets.sources import Sources, Unavailable
from deepxplore.errors import InputError
from deepxplore.pipeline.job import Job
from deepxplore.pipeline.retry import STATUS_VERSION


def sources_for(settings: dict[str, Any], folder: Path | None = None) -> Sources:
    return Sources(
        cache=Path(settings["cache"]),
        mirrors=[Path(mirror) for mirror in settings["mirrors"]],
        folder=folder,
        offline=settings["offline"] or settings["generated"],
        strict=settings["require"] == PAPER,
        generated=settings["generated"],
    )


def _prepare(job: Job, sources: Sources, folder: Path) -> dict[str, Any]:
    loader = importlib.import_module(f"deepxplore.datasets.{job.dataset}")
    try:
        dataset = loader.load(sources, **job.settings["options"])
    except Unavailable as error:
        return {"status": "not run", "reason": str(error)}
    if sources.generated:
        made_up = {"source": "generated data", "basis": GENERATED, "test_basis": None}
        dataset = dataclasses.replace(dataset, **made_up)
    dataset.save(folder)
    return {"status": "ready", "source": dataset.source, "basis": dataset.basis}


def run(job: Job) -> None:
    named = job.settings["folder"]
    if named and not Path(named).is_dir():
        raise InputError(f"{named}: no such folder. Correct folders.{job.dataset} in the config.")
    with files.atomic(job.outputs[0]) as folder, tempfile.TemporaryDirectory() as scratch:
        sources = sources_for(job.settings, Path(named) if named else None)
        if sources.generated:
            sources.cache = sources.folder = Path(scratch, "generated")
            sources.folder.mkdir()
            write = importlib.import_module("deepxplore.datasets.generated").WRITERS[job.dataset]
            write(sources.folder, np.random.default_rng(0))
        status = _prepare(job, sources, folder)
        if sources.strict and status.get("basis") != PAPER:
            cause = status.get("reason") or f"only a substitute is in reach ({status['source']})"
            raise InputError(
                f"{job.dataset}: {cause}. `require: paper` allows no fallback; docs/data.md says "
                "where to put the paper's data."
            )
        status |= {"missed": sources.missed, "attempt": job.settings["attempt"]}
        files.write_record(folder / "status.json", status, STATUS_VERSION)
    job.used = dict(sorted(sources.used.items()))
    if len(job.used) > 20:
        job.used = {f"{len(job.used)} files": f"digest:{files.digest(job.used)}"}
