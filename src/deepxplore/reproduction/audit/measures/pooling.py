"""Claims on all datasets are judged on those with the paper's basis."""

from typing import NamedTuple

import pandas as pd

from deepxplore.reproduction.audit.results import Results, title
from deepxplore.reproduction.basis import PAPER, weakest


class Pool(NamedTuple):
    trials: pd.DataFrame  # with a `dataset` column, and only the repeats that all datasets have
    basis: str
    note: str


def pooled(results: Results, trials: dict[str, pd.DataFrame]) -> Pool | None:
    """With no dataset on the paper's basis, the others give a value that is not comparable."""
    papers = {name: own for name, own in trials.items() if not results.datasets[name].get("own")}
    chosen = {name: own for name, own in papers.items() if own.basis.iloc[0] == PAPER} or papers
    if not chosen:
        return None
    shared = set.intersection(*(set(own.repeat) for own in chosen.values()))
    table = pd.concat([own.assign(dataset=name) for name, own in chosen.items()])
    note = f"on {', '.join(map(title, chosen))}"
    return Pool(table[table.repeat.isin(shared)], weakest(*table.basis.unique()), note)
