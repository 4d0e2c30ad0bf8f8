"""What the rules ask of the config: each job's settings, and no more than it depends on.

Settings with parts are given as JSON. Nothing here uses the network.
"""

import functools
import math
import os
import shutil
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from deepxplore import files
from deepxplore.reproduction.datasets import dataset as datasets
from deepxplore.reproduction.datasets.registry import DATASETS
from deepxplore.reproduction.pipeline import retry
from deepxplore.reproduction.pipeline.config import Config, entry
from deepxplore.reproduction.pipeline.job import Spec
from deepxplore.reproduction.pipeline.lock import lock_results
from deepxplore.reproduction.pipeline.reach import Reach
from deepxplore.reproduction.studies import study as studies
from deepxplore.reproduction.studies.campaigns import CAMPAIGNS
from deepxplore.reproduction.studies.registry import STUDIES


def as_json(value: object) -> str:
    return to_json(value).decode()


def _fingerprint(*paths: str | None) -> str:
    """Changes when a user's files do, without reading them."""
    found = [file for path in paths if path for file in files.visible_files(Path(path))]
    return files.digest([(str(f), (stat := f.stat()).st_size, stat.st_mtime_ns) for f in found])


class Plan:
    """`answers` says whether an address that an earlier run could not reach is in reach now."""

    def __init__(self, config: Config, answers: Callable[[str], bool] = lambda _: False) -> None:
        self.config, self.answers, self.started = config, answers, time.time()
        self.results = Path(config.results).as_posix()
        self.datasets = list(dict.fromkeys([*config.datasets, *config.own]))
        self._lock: AbstractContextManager[object] | None = None

    @functools.cached_property
    def gpu(self) -> int:
        """The `gpu` resource of a job that runs models. With none, such jobs share the cores."""
        if self.config.device != "auto":
            return int(self.config.device == "gpu")
        hidden = os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")
        return int(not hidden and shutil.which("nvidia-smi") is not None)

    def lock(self) -> None:
        self._lock = lock_results(Path(self.results))

    def threads(self, dataset: str) -> int:
        return entry(self.config.threads, dataset)

    def priority(self, dataset: str) -> int:
        return DATASETS[dataset].priority if dataset in DATASETS else 0

    def setting(self, key: str, dataset: str) -> Any:
        """The value of a key such as `counts.seeds`."""
        section, *inner = key.split(".")
        value = getattr(self.config, section)
        by_dataset = section in ("counts", "search")
        return functools.reduce(getattr, inner, entry(value, dataset) if by_dataset else value)

    def job(self, stage: str, dataset: str | None = None, *also: str, timed: bool = False) -> str:
        """`also` names the modules that the stage loads by name."""
        threads = self.threads(dataset) if dataset else 1
        return Spec.of(self.results, stage, dataset, also, threads, timed).to_json()

    def fetching_job(self, stage: str, dataset: str) -> str:
        return self.job(stage, dataset, *[datasets.module_of(dataset)] * (dataset in DATASETS))

    @functools.cache  # noqa: B019
    def reach(self, record: str) -> str:
        """Where a fetching job may look. `record` is where its last run noted what it missed."""
        config = self.config
        named = filter(None, os.environ.get("DEEPXPLORE_MIRRORS", "").split(os.pathsep))
        mirrors = [] if config.generated else [*named, *config.mirrors]
        offline = config.offline or config.generated
        places, answers = [*mirrors, config.cache], None if offline else self.answers
        attempt = retry.attempt(Path(self.results, record), places, answers)
        strict = config.require == "paper"
        return as_json(Reach(config.cache, mirrors, offline, strict, config.generated, attempt))

    def folder(self, dataset: str) -> str:
        return as_json(self.config.folders.get(dataset))

    def fingerprint(self, dataset: str) -> str:
        if own := self.config.own.get(dataset):
            return _fingerprint(own.inputs, own.rules, own.labels, *own.models)
        return _fingerprint(self.config.folders.get(dataset))

    def data_options(self, dataset: str) -> str:
        wanted = datasets.Wanted(self.config.resize, self.setting("counts.seeds", dataset))
        return as_json(DATASETS[dataset].options(wanted))

    def family(self, dataset: str) -> str:
        name = DATASETS[dataset].models if dataset in DATASETS else "own"
        return f"deepxplore.reproduction.models.{name}"

    def recipe(self, dataset: str) -> str:
        return as_json(self.config.own.get(dataset) or getattr(self.config.training, dataset, {}))

    def search(self, dataset: str) -> str:
        return as_json(entry(self.config.search, dataset))

    def shards(self, campaign: str, dataset: str) -> list[range]:
        """The seeds of each."""
        seeds, size = (
            self.setting(x, dataset) for x in (CAMPAIGNS[campaign].seeds, "counts.shard")
        )
        return [range(seeds)[n * size : (n + 1) * size] for n in range(math.ceil(seeds / size))]

    def others(self, campaign: str, dataset: str, count: str, most: int) -> int:
        """A count for the constraints beside the usual one, which has `most`."""
        is_aside = campaign == "differences" and not self.config.studies.differences.union  # type: ignore[attr-defined]
        return min(self.setting(f"counts.{count}", dataset) or most, most) if is_aside else most

    def study_job(self, study: str, dataset: str) -> str:
        return self.job("study", dataset, studies.module_of(study), timed=STUDIES[study].timed)

    def study_search(self, study: str, dataset: str) -> str:
        return self.search(dataset) if STUDIES[study].searches else as_json(None)

    def study_options(self, study: str, dataset: str) -> str:
        return as_json(self.options(STUDIES[study], dataset))

    def options(self, study: studies.Study, dataset: str) -> dict[str, object]:
        borrowed = {name: self.setting(key, dataset) for name, key in study.borrows.items()}
        return borrowed | dict(getattr(self.config.studies, study.name, {}))
