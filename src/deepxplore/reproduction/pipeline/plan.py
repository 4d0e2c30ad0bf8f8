"""What the rules ask of the config: each job's settings, and no more than it depends on.

Settings with parts are given as JSON. Only a run that is going to fetch uses the network.
"""

import dataclasses
import functools
import math
import os
import sys
import time
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from deepxplore import files
from deepxplore.reproduction.datasets import dataset as datasets
from deepxplore.reproduction.datasets.download import Downloader
from deepxplore.reproduction.datasets.pin import Pin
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
    """`may_ask` says whether an address that an earlier run could not reach may be asked again."""

    def __init__(self, config: Config, may_ask: Callable[[], bool] = lambda: False) -> None:
        self.config, self.may_ask, self.started = config, may_ask, time.time()
        self.results = Path(config.results).as_posix()
        self.datasets = list(dict.fromkeys([*config.datasets, *config.own]))
        self._lock: AbstractContextManager[object] | None = None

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

    @functools.cached_property
    def _reach(self) -> Reach:
        config = self.config
        named = filter(None, os.environ.get("DEEPXPLORE_MIRRORS", "").split(os.pathsep))
        stand_in = os.environ.get("DEEPXPLORE_REHEARSAL") or None
        mirrors = [] if config.generated or stand_in else [*named, *config.mirrors]
        cache = f"{config.cache}/made-up" if stand_in else config.cache
        offline, strict = config.offline or config.generated, config.require == "paper"
        return Reach(cache, mirrors, offline, strict, config.generated, stand_in)

    @functools.cached_property
    def _downloader(self) -> Downloader:
        return Downloader(stand_in=self._reach.stand_in)

    @functools.cache  # noqa: B019
    def reach(self, record: str) -> str:
        """Where a fetching job may look. `record` is where its last run noted what it missed."""
        reach = self._reach
        offers = self._downloader.offers if not reach.offline and self.may_ask() else None
        attempt = retry.attempt(Path(self.results, record), [*reach.mirrors, reach.cache], offers)
        return as_json(dataclasses.replace(reach, attempt=attempt))

    def download_notice(self, jobs: Collection[str]) -> str:
        """`jobs` are those that will run, by the names of their records."""
        pins: list[Pin] = []
        for name in (name for name in self.datasets if name in DATASETS):
            if f"data/{name}" in jobs:
                folder = self.config.folders.get(name)
                wanted = DATASETS[name].pins(self._wanted(name))
                pins += [
                    x for x in wanted if not (folder and Path(folder, Path(x.path).name).exists())
                ]
            is_trained = self.config.weights == "train" and DATASETS[name].recipe
            if f"weights/{name}" in jobs and not is_trained:
                pins += [x for each in DATASETS[name].weights[:1] for xs in each.models for x in xs]
        megabytes = self._reach.sources(sys.stderr).megabytes_to_download(pins)
        if not megabytes:
            return ""
        return (
            f"About {megabytes:,} MB will be downloaded to {self._reach.cache}. "
            "To do without, add --config offline=true."
        )

    def folder(self, dataset: str) -> str:
        return as_json(self.config.folders.get(dataset))

    def fingerprint(self, dataset: str) -> str:
        if own := self.config.own.get(dataset):
            return _fingerprint(own.inputs, own.rules, own.labels, *own.models)
        return _fingerprint(self.config.folders.get(dataset))

    def _wanted(self, dataset: str) -> datasets.Wanted:
        seeds = self.setting("counts.seeds", dataset)
        return datasets.Wanted(self.config.resize, seeds, dataset in self.config.folders)

    def data_options(self, dataset: str) -> str:
        return as_json(DATASETS[dataset].options(self._wanted(dataset)))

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
