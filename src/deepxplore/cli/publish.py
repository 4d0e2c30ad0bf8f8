"""`deepxplore publish`."""

import argparse

from deepxplore import files
from deepxplore.reproduction.pipeline.publish import publish


def run(arguments: argparse.Namespace) -> int:
    publish(arguments.results, arguments.destination)
    size = sum(path.stat().st_size for path in files.visible_files(arguments.destination))
    print(f"Report: {arguments.destination / 'report.html'} ({size / 1e6:.1f} MB in all)")
    return 0
