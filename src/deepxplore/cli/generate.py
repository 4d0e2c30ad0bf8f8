"""`deepxplore generate`."""

import argparse
import json
import sys
import time
from pathlib import Path

from deepxplore import api, files
from deepxplore.cli.loading import constraint_for, given, load, task_and_oracle
from deepxplore.cli.outputs import check_places, require_suite_name, write_export
from deepxplore.errors import notice, shows_progress
from deepxplore.feature_rules import Rules
from deepxplore.io.load import Inputs
from deepxplore.io.rules import write_rules
from deepxplore.search.engine import Interrupted
from deepxplore.suites.export import check_export
from deepxplore.suites.gallery import about_suite, gallery_page
from deepxplore.suites.pages import is_page_of, write_page
from deepxplore.suites.saved import SavedSearch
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
    write_page(gallery, gallery_page(suite, arguments.out.name), suite.job, arguments.force)
    made = [f"Suite: {arguments.out}", f"Gallery: {gallery}"]
    if arguments.export:
        by_class = bool(arguments.by_class or arguments.labels or arguments.classes)
        made.append(write_export(arguments, suite, by_class, _beside(arguments.out)))
    return made


def _search(arguments: argparse.Namespace, saved: SavedSearch) -> tuple[Suite, float]:
    """Also the seconds that it took."""
    # Only what a stopped search wrote is this one's own, and `saved` refuses any other search.
    job, force = saved.stopped.job if saved.stopped is not None else "", arguments.force
    _, gallery, inferred = _beside(arguments.out)
    files.require_own(arguments.out, bool(job), force)
    files.require_own(gallery, is_page_of(gallery, job), force)
    name, (task, oracle) = arguments.constraint, task_and_oracle(arguments)
    rules = arguments.rules or (inferred if name == "features" and inferred.exists() else None)
    networks, seeds = load(arguments, arguments.models, arguments.seeds, task, rules)
    if arguments.export:
        check_export(arguments.export, seeds, job, force, _beside(arguments.out))
    rules = _rules_file(arguments, seeds) if name == "features" else None
    constraint = constraint_for(arguments, name, rules, seeds, networks[0])

    started = time.perf_counter()
    try:
        suite = api.generate(
            networks,
            seeds,
            constraint,
            oracle=oracle,
            search=arguments.search,
            batch_size=arguments.batch_size,
            progress=shows_progress(),
            out=saved,
            **given(arguments, *_SETTINGS),
        )
    except Interrupted as stop:
        print("Interrupted. What was found is kept, and the same command goes on.", file=sys.stderr)
        suite = stop.suite
    return suite, time.perf_counter() - started


def run(arguments: argparse.Namespace) -> int:
    require_suite_name(arguments.out)
    *written, inferred_rules = _beside(arguments.out)
    check_places(arguments, arguments.models, written, [inferred_rules])
    with SavedSearch(arguments.out, arguments.force) as saved:
        suite, seconds = _search(arguments, saved)
        made = _write(arguments, suite)
    counts, lost = suite.summary(), len(suite.not_finite())
    if arguments.json:
        cost = {"model_passes": suite.model_passes, "search_seconds": round(seconds, 3)}
        print(json.dumps(counts | {"not_finite": lost} | cost))
    else:
        print(about_suite(suite), *made, sep="\n")
    if saved.result is None:
        return 130
    return int(arguments.fail_on_difference and counts["found"] + counts["disputed"] + lost > 0)
