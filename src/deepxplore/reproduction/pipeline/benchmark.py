"""The jobs that the config's benchmark calls for."""

import re
from collections.abc import Collection
from pathlib import Path

from deepxplore import files
from deepxplore.coverage.deepgauge_guides import CRITERIA
from deepxplore.errors import InputError
from deepxplore.io.named import NAMED, sources_of
from deepxplore.reproduction.audit.results import OF_BENCHMARK
from deepxplore.reproduction.options import unknown
from deepxplore.reproduction.pipeline.plan import Plan, as_json
from deepxplore.search.methods.registry import METHODS

STANDARD_ARM = "standard"  # the job of the default run's methods under the constraints it lacks


class BenchmarkPlan:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.options = plan, plan.config.benchmark
        self.arms = [STANDARD_ARM, *self.options.searches]

    def datasets(self, targets: Collection[str]) -> list[str]:
        """Once the benchmark has been run on a dataset, every run keeps that up to date."""
        started = {path.stem for path in Path(self.plan.results).glob("trials/benchmark/*.csv")}
        is_asked_for = bool({"benchmark", *OF_BENCHMARK} & {*targets})
        wanted = {*started, *(self.options.datasets if is_asked_for else ())}
        chosen = [dataset for dataset in self.plan.datasets if dataset in wanted]
        if is_asked_for and not chosen:
            raise InputError(
                "config: benchmark.datasets: none of them is among `datasets`. Add one to either."
            )
        return chosen

    def contender(self, arm: str) -> str:
        return as_json(self.options.searches.get(arm))

    def fingerprint(self, arm: str) -> str:
        """Of the files that hold the user's classes. A name that leads nowhere is refused here."""
        sums: list[str] = []
        contender = self.options.searches.get(arm)
        for part, known in (("method", METHODS), ("criterion", CRITERIA)):
            name, place = getattr(contender, part, None), f"config: benchmark.searches.{arm}"
            if name is None or name in known:
                continue
            if not re.fullmatch(NAMED, name):
                own = "Name your own as package.module:Class."
                raise InputError(f"{place}: {unknown(part, name, known)} {own}")
            if not (paths := sources_of(name)):
                raise InputError(
                    f"{place}: there is no module '{name.partition(':')[0]}'. Put it in the "
                    "working folder, or install it."
                )
            sums += map(files.sha256, paths)
        return files.digest(sorted(set(sums)))

    def criteria(self) -> str:
        return as_json({name: x for name, x in self.options.searches.items() if x.criterion})

    def distribution(self, dataset: str) -> str:
        options = self.options.distribution
        return as_json(options if dataset in options.datasets else None)
