"""`deepxplore generate`."""

import argparse
import json
import sys
import time
from pathlib import Path

from deepxplore import api, files
from deepxplore.cli.loading import constraint_for, given, load, task_and_oracle
from deepxplore.cli.outputs import check_outputs, require_suite_name, write_export
from deepxplore.errors import notice, shows_progress
from deepxplore.feature_rules import Rules
from deepxplore.io.load import Inputs
from deepxplore.io.rules import write_rules
from deepxplore.search.engine import Interrupted
from deepxplore.suites import wording
from deepxplore.suites.export import check_export
from deepxplore.suites.gallery import gallery_page
from deepxplore.suites.saved import unfinished_at
from deepxplore.suites.suite import Suite

_SETTINGS = (
    "target", "max_steps", "seed", "step", "lambda1", "lambda2", "threshold", "epsilon", "margin",
)  # fmt: skip


def _beside(suite: Path) -> tuple[Path, Path, Path]:
    """The suite, its gallery, and where inferred rules go."""
    return suite, suite.with_suffix(".html"), suite.with_suffix(".rules.csv")


def _rules_file(arguments: argparse.Namespace, seeds: Inputs) -> Path:
    """Inferred rules are never written over, since the user may have edited them."""
    path: Path = arguments.rules or _beside(arguments.out)[2]
    if not arguments.rules:
        if path.exists():
            notice(f"using the rules in {path}. Delete it to have them inferred again.")
        else:
            write_rules(path, Rules.inferred(seeds.table.values, seeds.columns))
            notice(f"rules were inferred from the seeds, and are in {path}. Check and edit them.")
    return path


def _write(arguments: argparse.Namespace, suite: Suite) -> list[str]:
    gallery = _beside(arguments.out)[1]
    files.write_text(gallery, gallery_page(suite, arguments.out.name))
    made = [f"Suite: {arguments.out}", f"Gallery: {gallery}"]
    if arguments.export:
        by_class = bool(arguments.by_class or arguments.labels or arguments.classes)
        made.append(f"Manifest: {write_export(suite, arguments.export, by_class)}")
    return made


def run(arguments: argparse.Namespace) -> int:
    require_suite_name(arguments.out)
    *written, inferred_rules = _beside(arguments.out)
    stopped = [*written, arguments.export] if unfinished_at(arguments.out) is not None else []
    check_outputs(arguments, arguments.models, written, stopped, [inferred_rules])
    task, oracle = task_and_oracle(arguments)
    networks, seeds = load(arguments, arguments.models, arguments.seeds, task)
    if arguments.export:
        check_export(arguments.export, seeds, _beside(arguments.out))
    name = arguments.constraint
    rules = _rules_file(arguments, seeds) if name == "features" else None
    constraint, seeds = constraint_for(arguments, name, rules, seeds, networks[0])

    started, status = time.perf_counter(), 0
    try:
        suite = api.generate(
            networks,
            seeds,
            constraint,
            oracle=oracle,
            search=arguments.search,
            batch_size=arguments.batch_size,
            progress=shows_progress(),
            out=arguments.out,
            force=arguments.force,
            **given(arguments, *_SETTINGS),
        )
    except Interrupted as stop:
        print("Interrupted. What was found is kept, and the same command goes on.", file=sys.stderr)
        suite, status = stop.suite, 130
    seconds = time.perf_counter() - started

    made, counts = _write(arguments, suite), suite.summary()
    if arguments.json:
        cost = {"model_passes": suite.model_passes, "search_seconds": round(seconds, 3)}
        print(json.dumps(counts | cost))
    else:
        print(wording.outcome(counts), *made, sep="\n")
    return status or int(arguments.fail_on_difference and counts["found"] + counts["disputed"] > 0)
