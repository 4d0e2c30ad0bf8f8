"""Running a stage, and recording how its results were made."""

import dataclasses
import importlib
import sys
import time
import typing
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TextIO

from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from deepxplore import files
from deepxplore.locks import locked
from deepxplore.reproduction.checkpoints import Checkpoints
from deepxplore.reproduction.pipeline.code_digest import code_digest
from deepxplore.reproduction.pipeline.job import EVALUATIONS, READ, TRAININGS, WRITTEN, Job, Spec
from deepxplore.reproduction.pipeline.provenance import (
    PROVENANCE_VERSION,
    checksums,
    environment,
    without_paths,
)


def parameters(spec: Spec) -> dict[str, Any]:
    """The annotation of each of the stage's files and settings."""
    run = importlib.import_module(spec.modules[0]).run
    hints = typing.get_type_hints(run, include_extras=True)
    return {name: hint for name, hint in hints.items() if name not in ("job", "return")}


def _rounding(spec: Spec, gpu: str | None, module: str) -> str:
    """Jobs for which this is equal get the same values from the module."""
    return files.digest([spec.dataset, spec.threads, gpu, code_digest([f"deepxplore.{module}"])])


def execute(
    spec: Spec,
    record: Path,
    given: Mapping[str, object],
    gpu: str | None = None,
    console: TextIO | None = None,
) -> None:
    """Run the stage with the arguments `given`, and write their provenance to `record`.

    `gpu` is the name of the one in use.
    """
    results, started, hints = Path(spec.results), time.perf_counter(), parameters(spec)
    arguments = {name: TypeAdapter(x).validate_python(given[name]) for name, x in hints.items()}
    settings = dict(arguments)

    def take(role: str) -> list[Path]:
        taken = [settings.pop(name) for name, x in hints.items() if role in typing.get_args(x)]
        return [path for each in taken for path in (each if isinstance(each, list) else [each])]

    inputs, outputs = take(READ), take(WRITTEN)
    scratch = results / ".checkpoints" / f"{record.parent.name}-{record.stem}"
    # A job can outlive a Snakemake that was killed. Its successor waits for it.
    with locked(scratch / "lock"):
        for output in (*outputs, record):
            for draft in output.parent.glob(f".draft-*-{output.name}"):
                files.remove(draft)
        provenance = dataclasses.asdict(spec)
        provenance |= {
            "settings": to_jsonable_python(settings),
            "arguments": files.digest({name: str(given[name]) for name in settings}),
            "inputs": checksums(results, inputs),
        }
        del provenance["results"]
        job = Job(
            results,
            spec.dataset or "",
            Checkpoints(scratch / files.digest(provenance)),
            results / EVALUATIONS / _rounding(spec, gpu, "search.engine"),
            results / TRAININGS / _rounding(spec, gpu, "reproduction.models.training"),
            console or sys.stderr,
        )
        importlib.import_module(spec.modules[0]).run(job, **arguments)

        provenance |= {
            "used": job.used,
            "outputs": checksums(results, outputs),
            "seconds": round(time.perf_counter() - started, 1),
        }
        files.write_record(record, without_paths(provenance) | environment(gpu), PROVENANCE_VERSION)
        for leftover in scratch.glob("*/"):
            files.remove(leftover)
