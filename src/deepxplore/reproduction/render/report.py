"""The report: one self-contained page with the verdicts and all of their evidence."""

import base64
import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from deepxplore.reproduction.audit.claims import assumptions
from deepxplore.reproduction.audit.findings import Finding, findings
from deepxplore.reproduction.audit.results import EARLIER, TITLES, Results, title
from deepxplore.reproduction.audit.verdicts import VERDICTS
from deepxplore.reproduction.basis import GENERATED
from deepxplore.reproduction.render.figures import FIGURES
from deepxplore.reproduction.render.headlines import headlines
from deepxplore.reproduction.render.layout import estimate_cell, number, withheld_note
from deepxplore.reproduction.render.tables import TABLES, lay_out
from deepxplore.suites.gallery import card, render_page

ITEMS = {
    "table01": "Table 1: models",
    "table02": "Table 2: differences",
    "table05": "Table 5: diversity",
    "table06": "Table 6: code coverage",
    "table07": "Table 7: overlap",
    "table08": "Table 8: full coverage",
    "table09": "Table 9: step size",
    "table10": "Table 10: λ₁",
    "table11": "Table 11: λ₂",
    "table12": "Table 12: twins",
    "figure09": "Figure 9: coverage",
    "figure10": "Figure 10: retraining",
    "pollution": "Pollution",
    "abstract": "One difference a second",
}
_FIGURE_10 = ("figure10", "Figure 10. Accuracy while retraining")
# The figure, with its caption, that stands before the first of its tables.
_FIGURE_BEFORE = {
    "table03": ("figure08", "Figure 8. Seeds and generated inputs, with each model's answer"),
    "coverage_gains": ("figure09", "Figure 9. Neuron coverage of equally many inputs"),
    "retraining_leads": _FIGURE_10,
    "retraining": _FIGURE_10,
    "pollution": ("pollution", "Finding polluted training data"),
}


def _counts(found: list[Finding]) -> list[tuple[str, int]]:
    counts = Counter(each.verdict for each in found)
    return [(verdict, counts[verdict]) for verdict in VERDICTS if counts[verdict]]


def _sections(results: Results) -> list[dict[str, Any]]:
    def evidence(names: Sequence[str]) -> list[str]:
        paths = [results.path(name, dataset) for name in names for dataset in results.ready]
        return [path.relative_to(results.folder).as_posix() for path in paths if path.exists()]

    sections: list[dict[str, Any]] = []
    for name in results.having(TABLES):
        figure, heading = _FIGURE_BEFORE.get(name, ("", ""))
        if figure and figure not in (section["id"] for section in sections):
            picture = base64.b64encode((results.folder / f"figures/{figure}.png").read_bytes())
            shown = {
                "title": heading,
                "png": picture.decode(),
                "trials": evidence(FIGURES[figure].trials),
            }
            sections.append({"id": figure, "table": None, **shown})
        table = lay_out(results, name)
        anchor = f"{name}-table" if name in FIGURES else name
        sections.append(
            {
                "id": anchor,
                "title": table.title,
                "table": table,
                "trials": evidence(TABLES[name].trials),
            }
        )
    return sections


def _galleries(results: Results) -> dict[str, list[dict[str, Any]]]:
    compared = dict(results.each("comparison_examples"))
    shown = dict(results.each("differences_examples")) | compared
    return {
        f"{title(dataset)} (basis: {trials.basis.iloc[0]})": [
            card(example)
            for example in trials.drop_duplicates(["arm", "constraint"])
            .sort_values("constraint", kind="stable")
            .to_dict("records")
        ]
        for dataset in results.ready
        if (trials := shown.get(dataset)) is not None
        and (dataset == "mnist" or not results.withheld)
    }


def _provenance(results: Results) -> dict[str, Any]:
    jobs = {name: job for name, job in results.provenance().items() if job["dataset"]}

    def distinct(key: str) -> list[Any]:
        return list({json.dumps(job[key]): job[key] for job in jobs.values()}.values())

    parts = ("code", "settings", "used", "outputs")
    details = {name: json.dumps({k: job[k] for k in parts}, indent=1) for name, job in jobs.items()}
    summary = {key: distinct(key) for key in ("commit", "packages", "hardware")}
    return summary | {"jobs": jobs, "details": details}


def report_page(results: Results) -> str:
    found = findings(results)
    grid = {
        item: {
            dataset: _counts([each for each in found if each.claim.key[:2] == (item, dataset)])
            for dataset in TITLES
        }
        for item in ITEMS
    }
    return render_page(
        Path(__file__).parent / "templates/report.html",
        generated=any(results.basis(dataset) == GENERATED for dataset in results.ready),
        earlier=EARLIER if results.earlier else "",
        published=results.published,
        withheld=withheld_note(results),
        datasets=results.datasets,
        headlines=headlines(results, found),
        counts=_counts(found),
        verdict_names={verdict: verdict for verdict, _ in _counts(found)},
        grid=grid,
        item_names=ITEMS,
        dataset_names=TITLES,
        sections=_sections(results),
        findings=found,
        galleries=_galleries(results),
        assumptions=assumptions(),
        provenance=_provenance(results),
        dataset_title=title,
        number=number,
        estimate_cell=estimate_cell,
    )
