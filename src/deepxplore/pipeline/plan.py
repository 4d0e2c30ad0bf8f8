"""What the rules ask of the config: each job's settings, and no more than it depends on."""

import functools
import json
import math
import os
import shutil
import time
from pathlib import Path
from typing import IO, Any

from deepxplore import files
from deepxplore.pipeline import retry
from deepxplore.pipeline.job import describe_job
from deepxplore.pipeline.lock import lock_results

FAMILIES = {
    "mnist": "lenet", "imagenet": "imagenet", "driving": "dave", "pdf": "pdf", "drebin": "drebin",
}  # fmt: skip


def _fingerprint(*paths: str | None) -> str:
    """Changes when a user's files do, without reading them."""
    found = [file for path in paths if path for file in files.visible_files(Path(path))]
    return files.digest([(str(f), (stat := f.stat()).st_size, stat.st_mtime_ns) for f in found])


class Plan:
    def __init__(self, config: dict[str, Any]) -> None:
        self.config, self.started = config, time.time()
        self.results = Path(config["results"]).as_posix()
        self.datasets: list[str] = list(dict.fromkeys([*config["datasets"], *config["own"]]))
        self._lock: IO[str] | None = None

    @functools.cached_property
    def gpu(self) -> int:
        """The `gpu` resource of a job that runs models. With none, such jobs share the cores."""
        if self.config["device"] != "auto":
            return int(self.config["device"] == "gpu")
        hidden = os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")
        return int(not hidden and shutil.which("nvidia-smi") is not None)

    def lock(self) -> None:
        self._lock = lock_results(Path(self.results))

    def spec(self, stage: str, dataset: str | None = None, *also: str, **settings: Any) -> str:
        """A job's one parameter. `also` names the modules that the stage loads by name."""
        threads = self.threads(dataset) if dataset else 1
        return json.dumps(describe_job(self.results, stage, dataset, also, threads, settings))

    def threads(self, dataset: str) -> int:
        return int(self.config["threads"].get(dataset, self.config["threads"]["default"]))

    def section(self, name: str, dataset: str) -> dict[str, Any]:
        return dict(self.config[name]["default"] | self.config[name].get(dataset, {}))

    def search(self, dataset: str) -> dict[str, Any]:
        settings, own = self.section("search", dataset), self.config["own"].get(dataset, {})
        if "rules" in own:  # steps are then in deviations, not in grey levels
            table = {key: self.section("search", "pdf")[key] for key in ("step", "epsilon")}
            settings |= table | self.config["search"].get(dataset, {})
        return settings | ({"tolerance": own["tolerance"]} if "tolerance" in own else {})

    def _sources(self, dataset: str, record: str) -> dict[str, Any]:
        config = self.config
        named = [
            path for path in os.environ.get("DEEPXPLORE_MIRRORS", "").split(os.pathsep) if path
        ]
        settings = {key: config[key] for key in ("cache", "offline", "generated", "require")}
        settings["mirrors"] = [] if config["generated"] else named + config["mirrors"]
        places = (*settings["mirrors"], config["cache"])
        online = not (config["offline"] or config["generated"])
        token = retry.token(Path(self.results, record.format(dataset)), places, online)
        return settings | {"attempt": token}

    @functools.cache  # noqa: B019
    def data_spec(self, dataset: str) -> str:
        if own := self.config["own"].get(dataset):
            content = _fingerprint(
                own["inputs"], own.get("rules"), own.get("labels"), *own["models"]
            )
            return self.spec("own_data", dataset, **own, content=content)
        folder = self.config["folders"].get(dataset)
        settings = self._sources(dataset, "data/{}/status.json")
        settings |= {"folder": folder, "content": _fingerprint(folder), "options": {}}
        if dataset == "imagenet":  # some seeds are passed over, because the models disagree on them
            needed = 3 * self.section("counts", dataset)["seeds"]
            settings["options"]["pictures_needed"] = max(needed, 100)
        if dataset in ("imagenet", "driving"):
            settings["options"]["resize"] = self.config["resize"]
        made_up = ["datasets.generated"] if self.config["generated"] else []
        return self.spec("fetch_data", dataset, f"datasets.{dataset}", *made_up, **settings)

    def weights_spec(self, dataset: str) -> str:
        settings = self._sources(dataset, "sources/{}.json")
        return self.spec("fetch_weights", dataset, weights=self.config["weights"], **settings)

    def models_spec(self, dataset: str) -> str:
        if own := self.config["own"].get(dataset):
            return self.spec("models", dataset, "models.own", family="own", seed=0, training=own)
        family, training = FAMILIES[dataset], self.config["training"].get(dataset, {})
        settings = {"family": family, "seed": self.config["seed"], "training": training}
        return self.spec("models", dataset, f"models.{family}", **settings)

    def _campaign_seeds(self, campaign: str, dataset: str) -> int:
        counts = self.section("counts", dataset)
        return int(counts["seeds" if campaign == "differences" else "comparison_seeds"])

    def shards(self, campaign: str, dataset: str) -> range:
        size = self.section("counts", dataset)["shard"]
        return range(math.ceil(self._campaign_seeds(campaign, dataset) / size))

    def shard_spec(self, campaign: str, dataset: str, shard: int) -> str:
        counts = self.section("counts", dataset)
        last = min((shard + 1) * counts["shard"], self._campaign_seeds(campaign, dataset))
        return self.spec(
            "generate",
            dataset,
            campaign=campaign,
            seed=self.config["seed"],
            search=self.search(dataset),
            seeds=[shard * counts["shard"], last],
            max_steps=counts["max_steps" if campaign == "differences" else "comparison_steps"],
        )

    def verify_spec(self, dataset: str) -> str:
        own, usual = self.config["studies"]["differences"], self.search(dataset)["constraint"]
        return self.spec("collect", dataset, constraint=usual, **own)

    def study_spec(self, study: str, dataset: str) -> str:
        section = "timing" if study == "sweep_steps" else study  # they sweep the same values
        counts, own = self.section("counts", dataset), self.config["studies"].get(section, {})
        from_counts, recipe, searches = _STUDIES[study]
        options = {name: counts[key] for name, key in from_counts.items()}
        options |= {name: self.config["training"]["mnist"][name] for name in recipe}
        return self.spec(
            "study",
            dataset,
            f"studies.{study}",
            study=study,
            seed=self.config["seed"],
            search=self.search(dataset) if searches else {},
            options=options | own,
        )


_SEEDS = {"seeds": "seeds", "max_steps": "max_steps"}
_DIGITS = {"training_digits": "training_digits"}
# For each study: its arguments by their names in `counts`; those from the MNIST recipe; and
# whether it searches.
_STUDIES: dict[str, tuple[dict[str, str], tuple[str, ...], bool]] = {
    "accuracy": ({"scored": "scored"}, (), False),
    "code_coverage": ({"draws": "coverage_draws"}, (), False),
    "whole_test_set": ({}, (), False),
    "overlap": ({}, (), False),
    "diversity": (_SEEDS, (), True),
    "input_coverage": (_SEEDS | {"shares": "test_shares", "repeats": "coverage_runs"}, (), True),
    "timing": (_SEEDS | {"repeats": "timing_runs", "step_budget": "step_budget"}, (), True),
    "sweep_steps": (
        {"runs": "sweep_runs", "max_steps": "max_steps", "step_budget": "step_budget"}, (), True,
    ),
    "twins": (_DIGITS, ("epochs", "batch_size"), True),
    "retraining": (_DIGITS | {"max_steps": "max_steps"}, ("batch_size",), True),
    "pollution": (_DIGITS | {"max_steps": "max_steps"}, ("epochs", "batch_size"), True),
    "referee": (_DIGITS, ("epochs", "batch_size"), False),
}  # fmt: skip
