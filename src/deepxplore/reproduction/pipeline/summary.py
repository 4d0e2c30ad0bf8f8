"""What a run says when it ends."""

from pathlib import Path

import pandas as pd

from deepxplore import files
from deepxplore.reproduction.pipeline.retry import STATUS_VERSION


def _failed_downloads(results: Path, dataset: str) -> list[str]:
    """Why a substitute stands in."""
    paths = (results / "data" / dataset / "status.json", results / "sources" / f"{dataset}.json")
    records = [files.read_record(path, STATUS_VERSION) for path in paths if path.exists()]
    first_of_cause: dict[str, str] = {}
    for missed in (each for record in records for each in record.get("missed", ())):
        first_of_cause.setdefault(missed.get("cause"), missed["path"])
    return [f"  {path} could not be had: {why}." for why, path in first_of_cause.items() if why]


def closing_summary(results: Path, started: float) -> str:
    lines = [""]
    if (results / "run.json").exists():
        for name, status in files.read_record(results / "run.json", 1)["datasets"].items():
            if status["status"] == "ready":
                sources = f"{status['source']} [{status['basis']}]"
                lines.append(f"{name}: {sources}; {status['weights']} [{status['weights_basis']}]")
                lines += _failed_downloads(results, name)
            else:
                whole = results / "sources" / f"{name}.json"  # which has any path in full
                why = (files.read_record(whole, STATUS_VERSION) if whole.exists() else status).get(
                    "reason"
                )
                lines += [f"{name}: NOT RUN. {why}. Then run the same command."] * bool(why)
    report = results / "report.html"
    if report.exists() and report.stat().st_mtime >= started:
        if (results / "claims.csv").exists():  # a run of the earlier protocol has none
            claims = pd.read_csv(results / "claims.csv")
            lines += ["", *(f"{each.verdict:>21}  {each.claim}" for each in claims.itertuples())]
        lines += ["", f"Report: {report}"]
    return "\n".join(lines)
