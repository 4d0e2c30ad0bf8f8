"""Reading a folder of results."""

import copy
import functools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from deepxplore import files
from deepxplore.errors import InputError
from deepxplore.reproduction.basis import weakest
from deepxplore.reproduction.datasets.registry import DATASETS
from deepxplore.reproduction.packed import as_stored
from deepxplore.reproduction.trials import EARLIER_VERSION, FORMAT_VERSION, read_trials, version_of

TITLES = {name: dataset.title for name, dataset in DATASETS.items()} | {"all": "All"}
PUBLISHED, PUBLISHED_VERSION = "published.json", 1  # the mark of a copy that was made to pass on
EARLIER = (
    "This run was made under an earlier protocol, which misread the paper. Its tables and verdicts "
    "follow the rules of that time, and its verdicts are withdrawn. Run the pipeline with "
    "--forceall for current ones."
)
OUTDATED = "trials of the earlier protocol are not judged; run the pipeline with --forceall"
# All the tables, figures and trials of a run under the earlier protocol.
_OF_EARLIER_RUNS = {
    *(f"table{number:02}" for number in range(1, 13)), "coverage_gains", "retraining", "pollution",
    "survival", "coverage_term", "searches", "figure08", "figure09", "figure10", "accuracy",
    "differences", "differences_examples", "diversity", "code_coverage", "overlap", "full_coverage",
    "sweeps", "twins", "input_coverage", "pollution_examples", "comparison", "comparison_examples",
    "referee",
}  # fmt: skip
# The tables and the figure that only a run with the benchmark has.
OF_BENCHMARK = ("distribution_check", "coverage_faults", "in_distribution")
_NEVER_PUBLISHED = ("data/", "sources/", "models/", "shards/", "suites/")


def title(dataset: str) -> str:
    return TITLES.get(dataset, dataset)


class Reading(NamedTuple):
    point: str
    reading: str
    trials: dict[str, str]  # by `<kind>/<dataset>`: the file that takes the place of those trials


class Results:
    def __init__(self, folder: Path) -> None:
        if not (folder / "run.json").exists():
            raise InputError(f"{folder}: run.json is missing. Name the results folder of a run.")
        self.folder = folder
        self._run = files.read_record(folder / "run.json", 1)
        self.datasets: dict[str, dict[str, Any]] = self._run["datasets"]
        self.ready = [name for name, each in self.datasets.items() if each["status"] == "ready"]
        self.readings = {name: Reading(**x) for name, x in self._run.get("readings", {}).items()}
        self.replaced: dict[str, Path] = {}  # see `under`
        self._version_of = functools.cache(version_of)
        self._read: dict[Path, pd.DataFrame] = {}
        self.published = (folder / PUBLISHED).exists()
        mark = files.read_record(folder / PUBLISHED, PUBLISHED_VERSION) if self.published else {}
        self.withheld: list[str] = mark.get("pictures_withheld", [])

    @functools.cached_property
    def _trial_files(self) -> list[Path]:
        return sorted(self.folder.glob("trials/*/[!.]*.csv*"))

    def stored(self, dataset: str) -> list[Path]:
        return [path for path in self._trial_files if path.name.partition(".")[0] == dataset]

    @functools.cached_property
    def earlier(self) -> bool:
        """Whether the whole run was made under the earlier protocol, whose rules then apply."""
        paths = (path for dataset in self.ready for path in self.stored(dataset))
        return "protocol" not in self._run and FORMAT_VERSION not in map(version_of, paths)

    @functools.cached_property
    def benchmarked(self) -> list[str]:
        return [dataset for dataset in self.ready if self.path("benchmark", dataset).exists()]

    def having(self, names: Iterable[str]) -> list[str]:
        """Those of the tables, figures or trials that this run has."""
        if self.earlier:
            return [name for name in names if name in _OF_EARLIER_RUNS]
        return [name for name in names if self.benchmarked or name not in OF_BENCHMARK]

    def _is_outdated(self, path: Path) -> bool:
        return not self.earlier and self._version_of(path) == EARLIER_VERSION

    def outdated(self, dataset: str) -> list[Path]:
        """Trials of the earlier protocol that are left in a newer run. They are never judged."""
        return list(filter(self._is_outdated, self.stored(dataset)))

    def holds(self, name: str) -> bool:
        """Whether this file of the run belongs in this folder."""
        if self.published and name.startswith(_NEVER_PUBLISHED):
            return False
        return not any(name.endswith(f"_examples/{dataset}.csv") for dataset in self.withheld)

    def path(self, trials: str, dataset: str) -> Path:
        first = self.folder / "trials" / trials / f"{dataset}.csv"
        return self.replaced.get(f"{trials}/{dataset}", as_stored(first))

    def files_of(self, reading: str) -> dict[str, Path]:
        """Those that the reading calls for, for the datasets that could be had."""
        listed = self.readings[reading].trials.items()
        return {
            key: as_stored(self.folder / x)
            for key, x in listed
            if key.partition("/")[2] in self.ready
        }

    def under(self, reading: str) -> "Results":
        """The same run, with that reading's trials wherever it has been run."""
        other = copy.copy(self)
        other.replaced = {
            key: path for key, path in self.files_of(reading).items() if path.exists()
        }
        return other

    def each(self, trials: str) -> Iterator[tuple[str, pd.DataFrame]]:
        """The datasets of this run that have such trials, with the trials."""
        return ((dataset, table) for dataset, table in self.ran(trials) if len(table))

    def ran(self, trials: str) -> Iterator[tuple[str, pd.DataFrame]]:
        """As `each`, but also the datasets on which the study ended with no trial."""
        for dataset in self.ready:
            path = self.path(trials, dataset)
            if path not in self._read and path.exists() and not self._is_outdated(path):
                self._read[path] = read_trials(path)
            if path in self._read:
                yield dataset, self._read[path]

    def basis(self, dataset: str) -> str:
        return weakest(self.datasets[dataset]["basis"], self.datasets[dataset]["weights_basis"])

    def why_missing(self, dataset: str) -> str | None:
        if dataset == "all":
            return None if self.ready else "no dataset could be had"
        if dataset not in self.datasets:
            return "the dataset is not among `datasets` in the config"
        if dataset in self.ready and self.outdated(dataset):
            return OUTDATED
        return self.datasets[dataset].get("reason")

    def provenance(self) -> dict[str, dict[str, Any]]:
        """The records of this run's jobs, by name. Other datasets' are left from earlier runs."""
        folder = self.folder / "provenance"
        records = {
            path.relative_to(folder).with_suffix("").as_posix(): files.read_record(path, 1)
            for path in files.visible_files(folder)
        }
        return {k: v for k, v in records.items() if v["dataset"] in (None, *self.datasets)}
