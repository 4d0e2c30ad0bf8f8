"""`deepxplore generate`."""

import argparse
import json
import sys
import time
from pathlib import Path

from deepxplore import api, files
from deepxplore.cli.loading import load
from deepxplore.constraints.base import Constraint
from deepxplore.constraints.features import Features
from deepxplore.constraints.registry import CONSTRAINTS, Scale
from deepxplore.errors import InputError, notice
from deepxplore.feature_rules import Rules
from deepxplore.io.column_order import in_models_order
from deepxplore.io.load import Inputs
from deepxplore.io.rules import read_rules, write_rules
from deepxplore.networks.model import Task
from deepxplore.networks.preprocessing import UNITS
from deepxplore.search.engine import Interrupted
from deepxplore.search.oracles import Tolerance
from deepxplore.suites import examples
from deepxplore.suites.export import check_export, export
from deepxplore.suites.gallery import gallery_page
from deepxplore.suites.saved import require_writable, unfinished_at
from deepxplore.suites.suite import Suite

GALLERY_ROWS = 60
_SETTINGS = (
    "target",
    "max_steps",
    "seed",
    "step",
    "lambda1",
    "lambda2",
    "threshold",
    "epsilon",
    "margin",
)


def _beside(suite: Path) -> tuple[Path, Path, Path]:
    """The suite, its gallery, and where inferred rules go."""
    return suite, suite.with_suffix(".html"), suite.with_suffix(".rules.csv")


def _check_outputs(arguments: argparse.Namespace) -> None:
    """Before the search, so that none is run for nothing."""
    out, exported = arguments.out, arguments.export
    if out.suffix not in (".h5", ".hdf5"):
        raise InputError(f"{out}: a suite is an HDF5 file. End its name with .h5.")
    for path in _beside(out) if exported else ():
        is_file = exported.suffix.lower() == ".csv"
        if exported.resolve().is_relative_to(path.resolve()) or (
            is_file and path.resolve().is_relative_to(exported.resolve())
        ):
            raise InputError(f"{exported}: it is in the way of {path}. Name another export.")
    read = {p.resolve() for p in (*arguments.models, arguments.seeds, arguments.rules) if p}
    may_replace = arguments.force or unfinished_at(out) is not None
    for path in filter(None, (*_beside(out)[:2], exported)):
        if path.resolve() in read:
            raise InputError(f"{path}: this is one of the inputs. Name another output.")
        if path.is_dir() and (path is not exported or path.suffix.lower() == ".csv"):
            raise InputError(f"{path}: this is a folder. Name a file.")
        if not may_replace and set(files.visible_files(path)) - {_beside(out)[2]}:
            raise InputError(f"{path}: it exists. Name another output, or pass --force.")
        require_writable(path / "x" if path.is_dir() else path)


def _task(arguments: argparse.Namespace) -> Task | None:
    if arguments.tolerance is not None and arguments.task not in (None, "regression"):
        raise InputError("--tolerance is for regressors. Leave out it or --task.")
    task: Task | None = arguments.task
    return task if arguments.tolerance is None else "regression"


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


def _on_arrays(arguments: argparse.Namespace, seeds: Inputs, preprocess: str) -> Constraint:
    # The authors' sizes, for pictures like MNIST's and for photographs.
    shape = seeds.rows.shape[1:]
    side = min(shape[1:3] if seeds.channels_first and len(shape) > 2 else shape[:2])
    rectangle = arguments.size or (50 if side >= 100 else max(round(side * 10 / 28), 1))
    dirt = arguments.size or (10 if side >= 48 else max(round(side * 6 / 28), 1))
    scale = Scale(arguments.bounds and tuple(arguments.bounds), UNITS[preprocess], rectangle, dirt)
    return CONSTRAINTS[arguments.constraint](scale)


def _sentence(counts: dict[str, int]) -> str:
    sentence = f"Found {counts['found']:,} differences from {counts['seeds']:,} seeds."
    if counts["disputed"]:
        sentence += f" On {counts['disputed']:,} of the seeds the models disagreed already."
    if lost := counts["claimed"] - counts["found"]:
        sentence += f" Another {lost:,} were claimed, but do not survive saving."
    return sentence


def _write(arguments: argparse.Namespace, suite: Suite, seeds: Inputs) -> Path:
    shown = range(min(len(suite), GALLERY_ROWS))
    described = [examples.describe(suite, row, (), seeds.columns or ()) for row in shown]
    for example in described if seeds.names else ():
        example["seed_index"] = seeds.names[example["seed_index"]]
    page = gallery_page(arguments.out.name, _sentence(suite.summary()), described, len(suite))
    gallery = _beside(arguments.out)[1]
    files.write_text(gallery, page)
    if arguments.export:
        export(suite, arguments.export, seeds.columns or suite.constraint.get("features"))
    return gallery


def run(arguments: argparse.Namespace) -> int:
    _check_outputs(arguments)
    oracle = None if arguments.tolerance is None else Tolerance(arguments.tolerance)
    if arguments.rules and arguments.constraint != "features":
        raise InputError("--rules is for --constraint features. Name that, or leave them out.")
    networks, seeds = load(arguments, arguments.models, arguments.seeds, _task(arguments))
    if arguments.export:
        check_export(arguments.export, seeds, _beside(arguments.out))
    if arguments.constraint == "features":
        rules = _rules_file(arguments, seeds)
        seeds = in_models_order(seeds, rules, networks[0], arguments.column_order)
        decimal = arguments.decimal if arguments.rules else None
        constraint: Constraint = Features(read_rules(rules, seeds.table, decimal))
    else:
        constraint = _on_arrays(arguments, seeds, networks[0].preprocess)
    settings = {key: value for key in _SETTINGS if (value := getattr(arguments, key)) is not None}

    started, status = time.perf_counter(), 0
    try:
        suite = api.generate(
            networks,
            seeds,
            constraint,
            oracle=oracle,
            search=arguments.search,
            batch_size=arguments.batch_size,
            progress=True,
            out=arguments.out,
            force=arguments.force,
            **settings,
        )
    except Interrupted as stop:
        print("Interrupted. What was found is kept, and the same command goes on.", file=sys.stderr)
        suite, status = stop.suite, 130
    seconds = time.perf_counter() - started

    gallery, counts = _write(arguments, suite, seeds), suite.summary()
    if arguments.json:
        cost = {"model_passes": suite.model_passes, "search_seconds": round(seconds, 3)}
        print(json.dumps(counts | cost))
    else:
        print(f"{_sentence(counts)}\nSuite: {arguments.out}\nGallery: {gallery}")
    return status or int(arguments.fail_on_difference and counts["found"] + counts["disputed"] > 0)
