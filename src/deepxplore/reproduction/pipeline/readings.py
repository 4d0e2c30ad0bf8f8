"""The jobs that the config's other readings of the paper call for."""

from pathlib import Path
from typing import NamedTuple

from deepxplore.reproduction.pipeline.config import entry, under
from deepxplore.reproduction.pipeline.plan import Plan, as_json
from deepxplore.reproduction.studies.registry import FOR_READINGS
from deepxplore.reproduction.studies.study import module_of
from deepxplore.reproduction.trials import CHEAP, DEAR


class Rerun(NamedTuple):
    """One job: a study on a dataset, under all cheap readings that touch it or all dear ones."""

    tier: str
    study: str
    dataset: str

    @property
    def folder(self) -> str:
        return f"trials/{self.tier}/{self.study}/{self.dataset}"


class Readings:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.readings = plan, plan.config.readings
        self.reruns: dict[Rerun, list[str]] = {}
        for name, reading in self.readings.items():
            for study in FOR_READINGS.values():
                tier = DEAR if reading.dear or study.dear else CHEAP
                touched = reading.datasets if set(study.items) & set(reading.touches) else []
                for dataset in filter(study.runs_on, touched):
                    if dataset in plan.datasets:
                        self.reruns.setdefault(Rerun(tier, study.name, dataset), []).append(name)

    def wanted(self, all_asked_for: bool) -> list[Rerun]:
        """Once the dear readings have been started, every run keeps them up to date."""
        with_dear = all_asked_for or Path(self.plan.results, "trials", DEAR).exists()
        return [rerun for rerun in self.reruns if with_dear or rerun.tier == CHEAP]

    def job(self, rerun: Rerun) -> str:
        is_timed = FOR_READINGS[rerun.study].timed
        return self.plan.job("reread", rerun.dataset, module_of(rerun.study), timed=is_timed)

    def variants(self, rerun: Rerun) -> str:
        study, variants = FOR_READINGS[rerun.study], {}
        for name in self.reruns[rerun]:
            changed = Plan(under(self.plan.config, name))
            options = changed.options(study, rerun.dataset)
            if "time_sweeps" in options:  # their verdicts are in steps, which need no clock
                options["time_sweeps"] = False
            search = entry(changed.config.search, rerun.dataset) if study.searches else None
            choices = self.readings[name].model_dump(include={"method", "scaled"})
            variants[name] = choices | {"search": search, "options": options}
        return as_json(variants)

    def index(self) -> str:
        """For run.json: each reading, and the files that take the place of the first reading's."""
        return as_json(
            {
                name: {
                    "point": reading.point,
                    "reading": reading.reading,
                    "trials": {
                        f"{FOR_READINGS[x.study].trials[0]}/{x.dataset}": f"{x.folder}/{name}.csv"
                        for x, names in self.reruns.items()
                        if name in names
                    },
                }
                for name, reading in self.readings.items()
            }
        )
