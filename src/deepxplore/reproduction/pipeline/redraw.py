"""Every table and figure, the audit and the report, again from the stored trials."""

from collections.abc import Iterable
from pathlib import Path

from deepxplore.reproduction.audit.results import Results
from deepxplore.reproduction.pipeline.execute import execute
from deepxplore.reproduction.pipeline.job import Spec
from deepxplore.reproduction.render.figures.registry import FIGURES
from deepxplore.reproduction.render.tables import TABLES
from deepxplore.reproduction.render.verdict_files import verdict_names
from deepxplore.reproduction.studies.registry import TRIALS


def redraw(folder: Path) -> None:
    results = Results(folder)

    def draw(stage: str, record: str, trials: Iterable[str], **arguments: object) -> None:
        paths = [results.path(name, dataset) for name in trials for dataset in results.ready]
        if record in ("audit/audit", "figures/readings"):
            paths += [path for name in results.readings for path in results.files_of(name).values()]
        arguments["evidence"] = [folder / "run.json", *paths]
        execute(Spec.of(str(folder), stage), folder / f"provenance/{record}.json", arguments)

    for name in results.having(TABLES):
        forms = [folder / f"tables/{name}.{suffix}" for suffix in ("csv", "md", "tex")]
        draw("table", f"tables/{name}", TABLES[name].trials, name=name, forms=forms)
    for name in results.having(FIGURES):
        forms = [folder / f"figures/{name}.{suffix}" for suffix in ("png", "pdf")]
        draw("figure", f"figures/{name}", FIGURES[name].trials, name=name, forms=forms)
    draw("audit", "audit/audit", TRIALS, verdicts=[folder / x for x in verdict_names(results)])
    tables = [folder / f"tables/{name}.csv" for name in results.having(TABLES)]
    figures = [folder / f"figures/{name}.png" for name in results.having(FIGURES)]
    arguments = {
        "evidence": [folder / "audit.csv", *tables, *figures],
        "page": folder / "report.html",
    }
    execute(Spec.of(str(folder), "report"), folder / "provenance/report/report.json", arguments)
