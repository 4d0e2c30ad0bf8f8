"""What a number in the report opens to: its rule, its settings and its own trials."""

from collections.abc import Sequence

import pandas as pd

from deepxplore.reproduction.audit.claims import SWEEP_TABLES, trials_behind
from deepxplore.reproduction.audit.findings import Finding
from deepxplore.reproduction.audit.measures.effort import SWEEPS
from deepxplore.reproduction.audit.measures.measure import Key
from deepxplore.reproduction.audit.results import Results, title
from deepxplore.reproduction.audit.verdicts import RULES_IN_WORDS
from deepxplore.reproduction.packed import as_recorded
from deepxplore.reproduction.render.layout import number

MOST_LINES = 100
_COLUMNS = {"class": "classes", "t": "threshold", "added": "method", "search": "arm"}
_TWINS = ("samples", "neurons", "epochs")


def _wanted(key: Key, trials: pd.DataFrame) -> dict[str, Sequence[object]]:
    """The values that the measure's own trials have, by column."""
    wanted: dict[str, Sequence[object]] = {"model": [key.model]} if key.model else {}
    parts = dict(part.split("=") for part in key.setting.split())
    for name, value in parts.items():
        if key.item in SWEEP_TABLES:
            wanted["value"] = [value]
        elif name in _TWINS:
            wanted |= {"varied": [name], "amount": [value]}
        elif name == "over":
            wanted["method"] = ["deepxplore", "fgsm" if value == "adversarial" else value]
        elif value != "any":
            wanted[_COLUMNS.get(name, name)] = [value]
    direction = key.measure.removeprefix("direction_")
    if key.item in SWEEP_TABLES:
        wanted["parameter"] = [SWEEPS[key.item][0]]
    elif direction.startswith("over_"):
        wanted["method"] = ["deepxplore", direction.removeprefix("over_")]
    elif key.item == "table12" and direction in _TWINS:
        wanted["varied"] = [direction]
    elif key.item == "table02":
        wanted["judged"] = [1]
    elif key.item in ("table06", "table07") and "t" not in parts:
        wanted["headline"] = [True]
        if "lines" in trials:
            wanted["inputs"] = [1 if key.measure.endswith("one_input") else trials.inputs.max()]
    return {name: values for name, values in wanted.items() if name in trials}


def _having(trials: pd.DataFrame, wanted: dict[str, Sequence[object]]) -> pd.DataFrame:
    for name, values in wanted.items():
        is_number = pd.api.types.is_numeric_dtype(trials[name])
        trials = trials[trials[name].isin(pd.to_numeric(values) if is_number else values)]
    return trials


def _kind(key: Key, otherwise: Sequence[str]) -> str:
    if key.item != "ceilings":
        is_refereed = key.measure == "keeps_label"
        return trials_behind(key) or otherwise[is_refereed]
    sources = {
        "item=table02": ("ceilings", "differences"),
        "item=table12": ("twins", "twins"),
        "item=figure09": ("coverage_ceilings", "input_coverage"),
    }
    return sources[key.setting.split()[0]][key.measure == "reached"]


class Evidence:
    """Numbers the entries that the page's script shows. Those with the same trials share them."""

    def __init__(self, results: Results, found: Sequence[Finding]) -> None:
        self.results, self.found, self.jobs = results, found, results.provenance()
        self.entries: list[dict[str, object]] = []
        self._numbers: dict[Key, int] = {}
        self.sources: list[dict[str, object]] = []
        self._places: dict[str, int] = {}

    def _settings(self, path: str, kind: str, dataset: str) -> str:
        makers = [job for job in self.jobs.values() if as_recorded(path) in job["outputs"]]
        first_shard = self.jobs.get(f"shards/{kind}-{dataset}-0")
        settings = {
            k: v for job in filter(None, [first_shard, *makers]) for k, v in job["settings"].items()
        }
        flat = pd.json_normalize(settings).iloc[0].dropna() if settings else pd.Series()
        return ", ".join(f"{name.removeprefix('options.')} = {x}" for name, x in flat.items())

    def _source(self, key: Key, kind: str, dataset: str, trials: pd.DataFrame) -> int:
        wanted = _wanted(key, trials)
        if (name := repr((kind, dataset, wanted))) not in self._places:
            self._places[name] = len(self.sources)
            self.sources.append(self._described(kind, dataset, _having(trials, wanted)))
        return self._places[name]

    def _described(self, kind: str, dataset: str, trials: pd.DataFrame) -> dict[str, object]:
        own = trials.dropna(axis="columns", how="all")
        constant = [name for name in own if len(own) > 1 and own[name].nunique(dropna=False) == 1]
        path = self.results.path(kind, dataset).relative_to(self.results.folder).as_posix()
        return {
            "path": path,
            "settings": self._settings(path, kind, dataset),
            "count": len(own),
            "shared": ", ".join(f"{name} = {own[name].iloc[0]}" for name in constant),
            "lines": own.drop(columns=constant)[:MOST_LINES].to_csv(
                index=False, sep="\t", float_format="%.5g"
            ),
        }

    def number(self, key: Key, trials: Sequence[str] = ()) -> int:
        """`trials` are those of the number's table."""
        if key not in self._numbers:
            kind = _kind(key, trials)
            if kind == "comparison" and "benchmark" in trials:
                kind = "benchmark" if key.dataset in self.results.benchmarked else kind
            rules = [
                f"{RULES_IN_WORDS[x.claim.kind]} The paper has {number(x.claim.paper)}. "
                f"Verdict: {x.verdict} ({x.note})."
                for x in self.found
                if x.claim.key == key
            ]
            words = (title(key.dataset), key.model, key.measure.replace("_", " "), key.setting)
            self._numbers[key] = len(self.entries)
            self.entries.append(
                {
                    "title": ", ".join(filter(None, words)),
                    "rule": rules[0] if rules else "No verdict rests on this number alone.",
                    "sources": [
                        self._source(key, kind, dataset, table)
                        for dataset, table in self.results.each(kind)
                        if key.dataset in (dataset, "all")
                    ],
                }
            )
        return self._numbers[key]
