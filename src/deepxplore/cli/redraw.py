"""`deepxplore redraw`."""

import argparse
import contextlib

from deepxplore.reproduction.audit.results import EARLIER, Results
from deepxplore.reproduction.pipeline.lock import lock_results
from deepxplore.reproduction.pipeline.redraw import redraw


def run(arguments: argparse.Namespace) -> int:
    results = Results(arguments.results)
    folder = results.folder
    with contextlib.nullcontext() if arguments.locked else lock_results(folder):
        redraw(folder)
    if results.earlier:
        print(f"Notice: {EARLIER}")
    print(f"Report: {folder / 'report.html'}")
    return 0
