"""Prepare a dataset from the best source in reach, or record why there is none."""

import dataclasses
import tempfile
from pathlib import Path

import numpy as np
from pydantic import Json

from deepxplore import files
from deepxplore.errors import InputError
from deepxplore.reproduction.basis import GENERATED, PAPER
from deepxplore.reproduction.datasets.dataset import declared
from deepxplore.reproduction.datasets.sources import Sources, Unavailable
from deepxplore.reproduction.pipeline.job import Job, Output
from deepxplore.reproduction.pipeline.reach import Reach
from deepxplore.reproduction.pipeline.retry import STATUS_VERSION


def _prepare(
    name: str, sources: Sources, options: dict[str, object], folder: Path
) -> dict[str, str]:
    try:
        dataset = declared(name).load(sources, **options)
    except Unavailable as error:
        return {"status": "not run", "reason": str(error)}
    if sources.generated:
        dataset = dataclasses.replace(
            dataset, source="generated data", basis=GENERATED, test_basis=None
        )
    dataset.save(folder)
    return {"status": "ready", "source": dataset.source, "basis": dataset.basis}


def run(
    job: Job,
    data: Output,
    reach: Json[Reach],
    folder: Json[Path | None],
    fingerprint: str,
    options: Json[dict[str, object]],
) -> None:
    """`folder` is the user's own copy, and `fingerprint` changes with its files."""
    if folder and not folder.is_dir():
        raise InputError(f"{folder}: no such folder. Correct folders.{job.dataset} in the config.")
    with files.atomic(data) as draft, tempfile.TemporaryDirectory() as scratch:
        sources = reach.sources(job.console, folder)
        if reach.generated:
            sources.cache = sources.folder = Path(scratch, "generated")
            sources.folder.mkdir()
            declared(job.dataset).write_demo(sources.folder, np.random.default_rng(0))
        status = _prepare(job.dataset, sources, options, draft)
        if sources.strict and status.get("basis") != PAPER:
            cause = status.get("reason") or f"only a substitute is in reach ({status['source']})"
            raise InputError(
                f"{job.dataset}: {cause}. `require: paper` allows no fallback; docs/data.md says "
                "where to put the paper's data."
            )
        looked = {"missed": sources.missed, "attempt": reach.attempt}
        files.write_record(draft / "status.json", status | looked, STATUS_VERSION)
    job.used = dict(sorted(sources.used.items()))
    if len(job.used) > 20:
        job.used = {f"{len(job.used)} files": f"digest:{files.digest(job.used)}"}
