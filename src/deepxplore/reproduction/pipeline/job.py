"""What a stage is given. Its `run` takes a `Job`, and then its files and settings by name."""

import dataclasses
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, TextIO

from deepxplore.reproduction.checkpoints import Checkpoints
from deepxplore.reproduction.pipeline.code_digest import code_digest

# In the results folder.
EVALUATIONS, TRAININGS, GPUS = ".evaluations", ".trainings", ".gpus"
READ, WRITTEN = "read", "written"
Input = Annotated[Path, READ]
Inputs = Annotated[list[Path], READ]
Output = Annotated[Path, WRITTEN]
Outputs = Annotated[list[Path], WRITTEN]


@dataclass(frozen=True)
class Spec:
    """All that a job's results depend on, but for the stage's own arguments."""

    modules: list[str]  # the stage's first
    code: str
    threads: int
    results: str
    dataset: str | None
    timed: bool

    @classmethod
    def of(
        cls,
        results: str,
        stage: str,
        dataset: str | None = None,
        also: Iterable[str] = (),
        threads: int = 1,
        timed: bool = False,
    ) -> "Spec":
        modules = [f"{__package__}.stages.{stage}", *also]
        return cls(modules, code_digest(modules), threads, results, dataset, timed)

    def to_json(self) -> str:
        return json.dumps(dataclasses.asdict(self))


@dataclass
class Job:
    results: Path
    dataset: str  # empty for a job on the whole run
    checkpoints: Checkpoints
    evaluations: Path  # shared with the dataset's jobs that round as this one does
    trainings: Path  # likewise
    console: TextIO  # the terminal; whatever else the job prints goes to its log
    # The checksums of the source files and weights that the stage read, for the provenance.
    used: dict[str, str] = field(default_factory=dict)
