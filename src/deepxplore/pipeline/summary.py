"""What a run says when it ends."""

import csv
from collections import Counter
from pathlib import Path

from deepxplore import files


def closing_summary(results: Path, started: float) -> str:
    lines = [""]
    if (results / "run.json").exists():
        for name, status in files.read_record(results / "run.json", 1)["datasets"].items():
            if status["status"] == "ready":
                sources = f"{status['source']} [{status['basis']}]"
                lines.append(f"{name}: {sources}; {status['weights']} [{status['weights_basis']}]")
            else:
                lines.append(f"{name}: NOT RUN. {status['reason']}. Then run the same command.")
    report = results / "report.html"
    if report.exists() and report.stat().st_mtime >= started:
        with (results / "audit.csv").open(encoding="utf-8") as audit:
            counts = Counter(claim["verdict"] for claim in csv.DictReader(audit))
        tally = ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())
        lines += ["", f"Claims: {tally}", f"Report: {report}"]
    return "\n".join(lines)
