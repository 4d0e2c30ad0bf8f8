"""`deepxplore redraw`."""

import argparse
import contextlib

from deepxplore.audit.results import Results
from deepxplore.pipeline.lock import lock_results
from deepxplore.pipeline.redraw import redraw


def run(arguments: argparse.Namespace) -> int:
    folder = Results(arguments.results).folder
    with contextlib.nullcontext() if arguments.locked else lock_results(folder):
        redraw(folder)
    print(f"Report: {folder / 'report.html'}")
    return 0
