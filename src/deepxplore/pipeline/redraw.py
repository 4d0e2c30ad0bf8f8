"""Every table and figure, the audit and the report, again from the stored trials."""

from collections.abc import Iterable
from pathlib import Path

from deepxplore.audit.results import Results
from deepxplore.pipeline.job import describe_job, execute
from deepxplore.render.catalogue import FIGURES, TABLES, TRIALS, part_of_run


def redraw(folder: Path) -> None:
    results = Results(folder)

    def draw(
        stage: str, record: str, trials: Iterable[str], outputs: list[str], **settings: str
    ) -> None:
        paths = [results.path(name, dataset) for name in trials for dataset in results.ready]
        execute(
            describe_job(str(folder), stage, None, (), 1, settings),
            [folder / "run.json", *paths],
            [folder / name for name in (*outputs, f"provenance/{record}.json")],
        )

    for stage, items, suffixes in (("table", TABLES, "csv md tex"), ("figure", FIGURES, "png pdf")):
        for name in part_of_run(items, results.earlier):
            stem = f"{stage}s/{name}"
            outputs = [f"{stem}.{each}" for each in suffixes.split()]
            draw(stage, stem, items[name], outputs, name=name)
    draw("audit", "audit/audit", TRIALS, ["audit.csv"])
    draw("report", "report/report", TRIALS, ["report.html"])
