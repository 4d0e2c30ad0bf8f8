"""What a run says when it ends."""

from pathlib import Path

import pandas as pd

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
        counts = pd.read_csv(results / "audit.csv").verdict.value_counts()
        tally = ", ".join(f"{count} {verdict}" for verdict, count in counts.items())
        lines += ["", f"Claims: {tally}", f"Report: {report}"]
    return "\n".join(lines)
