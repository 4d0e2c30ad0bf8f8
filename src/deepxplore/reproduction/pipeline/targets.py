"""Refuses a table or a figure that was asked for by name, and could only be empty."""

from collections.abc import Iterable

from deepxplore.errors import InputError
from deepxplore.reproduction.datasets.registry import DATASETS
from deepxplore.reproduction.pipeline.plan import Plan
from deepxplore.reproduction.render.figures.registry import FIGURES
from deepxplore.reproduction.render.tables import TABLES
from deepxplore.reproduction.studies.registry import is_made_for, made_for
from deepxplore.reproduction.trials import BENCHMARK_TRIALS


def check_targets(plan: Plan, targets: Iterable[str]) -> None:
    for name in sorted(targets):
        trials = [x for items in (TABLES, FIGURES) if name in items for x in items[name].trials]
        trials = [each for each in trials if each not in BENCHMARK_TRIALS]
        if name == "readings" or not trials:
            continue
        if any(is_made_for(x, y, y in plan.config.own) for x in trials for y in plan.datasets):
            continue
        needed = sorted({dataset for each in trials for dataset in made_for(each)})
        whose = " and ".join(f"{DATASETS[x].title}'s" for x in needed) or "for the paper's datasets"
        raise InputError(
            f"{name}: this study is {whose}, and does not run on "
            f"{', '.join(plan.datasets) or 'no dataset'}. Add {' or '.join(needed) or 'one'} to "
            "`datasets`, or ask for another target."
        )
