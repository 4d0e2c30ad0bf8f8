"""The report: one self-contained page with the verdicts and all of their evidence."""

import base64
import json
from collections import Counter
from pathlib import Path
from typing import Any

from deepxplore.reproduction.audit.claims import assumptions
from deepxplore.reproduction.audit.conclusions import CONCLUSIONS, conclusions
from deepxplore.reproduction.audit.findings import Finding, findings
from deepxplore.reproduction.audit.results import EARLIER, TITLES, Results, title
from deepxplore.reproduction.audit.verdicts import VERDICTS
from deepxplore.reproduction.basis import GENERATED
from deepxplore.reproduction.render.evidence import MOST_LINES, Evidence
from deepxplore.reproduction.render.figures.registry import FIGURES
from deepxplore.reproduction.render.headlines import headlines
from deepxplore.reproduction.render.layout import estimate_cell, number, withheld_note
from deepxplore.reproduction.render.sentences import on_readings, rests_on, sentence
from deepxplore.reproduction.render.tables import DETAILS, TABLES, lay_out
from deepxplore.suites.pages import card, render_page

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
# The figures that stand before a table, unless an earlier table has them.
_FIGURES_BEFORE = {
    "table03": ["figure08"],
    "coverage_gains": ["figure09", "figure09_controls"],
    "retraining_leads": ["figure10", "figure10_controls"],
    "retraining": ["figure10"],
    "pollution": ["pollution"],
    "distribution_check": ["in_distribution"],
}


def _counts(found: list[Finding]) -> list[tuple[str, int]]:
    counts = Counter(each.verdict for each in found if not each.holds_by_construction)
    return [(verdict, counts[verdict]) for verdict in VERDICTS if counts[verdict]]


def _figure(results: Results, name: str) -> dict[str, Any]:
    picture = base64.b64encode((results.folder / f"figures/{name}.png").read_bytes()).decode()
    return {"id": name, "title": FIGURES[name].caption, "table": None, "png": picture}


def _sections(results: Results) -> list[dict[str, Any]]:
    sections: dict[str, dict[str, Any]] = {}
    for name in results.having(TABLES):
        for figure in results.having(_FIGURES_BEFORE.get(name, [])):
            sections.setdefault(figure, _figure(results, figure))
        table, anchor = lay_out(results, name), f"{name}-table" if name in FIGURES else name
        sections[anchor] = {"id": anchor, "title": table.title, "table": table}
        sections[anchor] |= {"trials": TABLES[name].trials, "folded": name.endswith(DETAILS)}
    return list(sections.values())


def _claims(results: Results) -> list[dict[str, Any]]:
    return [
        vars(each)
        | {"sentence": sentence(results, each), "rests_on": rests_on(each)}
        | {"readings": on_readings(results, each).replace("`", ""), "is_turned": bool(each.turned)}
        for each in conclusions(results)
    ]


def _overview(claims: list[dict[str, Any]]) -> list[tuple[str, list[dict[str, Any]]]]:
    groups = {name: [each for each in claims if each["verdict"] == name] for name in CONCLUSIONS}
    return [(verdict, own) for verdict, own in groups.items() if own]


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
    found, claims = findings(results), _claims(results)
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
        claims=claims,
        claim_names={each["id"]: each["id"] for each in claims},
        claim_of={cell.claim.id: each["id"] for each in claims for cell in each["cells"]},
        overview=_overview(claims),
        readings=None if results.earlier else _figure(results, "readings"),
        headlines=list(headlines(results)),
        by_construction=sum(each.holds_by_construction for each in found),
        evidence=Evidence(results, found),
        most_lines=MOST_LINES,
        counts=_counts(found),
        verdict_names={name: name for name in VERDICTS if any(x.verdict == name for x in found)},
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
