"""`deepxplore generate`."""

import argparse
import json
import os
import sys
import time
from pathlib import Path

from deepxplore import api, files, rows
from deepxplore.cli.loading import load_all
from deepxplore.constraints import features
from deepxplore.constraints.base import Constraint
from deepxplore.constraints.registry import CONSTRAINTS, Scale
from deepxplore.errors import InputError
from deepxplore.io.load import Inputs
from deepxplore.io.pictures import Pictures
from deepxplore.io.rules import read_rules
from deepxplore.io.tables import Table
from deepxplore.networks.keras_preprocessing import UNITS
from deepxplore.search.engine import Interrupted
from deepxplore.search.oracles import Tolerance
from deepxplore.suites import examples
from deepxplore.suites.export import check_export, export
from deepxplore.suites.gallery import gallery_page
from deepxplore.suites.suite import Suite

GALLERY_ROWS = 60
_SETTINGS = ("target", "max_steps", "seed", "step", "lambda1", "lambda2", "threshold")


def _check_outputs(arguments: argparse.Namespace) -> None:
    """Before the search, so that none is run for nothing."""
    if arguments.out.suffix not in (".h5", ".hdf5"):
        raise InputError(f"{arguments.out}: a suite is an HDF5 file. End its name with .h5.")
    read = {p.resolve() for p in (*arguments.models, arguments.seeds, arguments.rules) if p}
    for path in filter(None, (arguments.out, arguments.out.with_suffix(".html"), arguments.export)):
        if path.resolve() in read:
            raise InputError(f"{path}: this is one of the inputs. Name another output.")
        if path.is_dir() and (path is not arguments.export or path.suffix.lower() == ".csv"):
            raise InputError(f"{path}: this is a folder. Name a file.")
        if path.exists() and not arguments.force:
            raise InputError(f"{path}: it exists. Name another output, or pass --force.")
        parent = next(each for each in path.absolute().parents if each.exists())
        if not parent.is_dir() or not os.access(parent, os.W_OK):
            raise InputError(f"{path}: cannot write to {parent}. Name another output.")


def _constraint(arguments: argparse.Namespace, seeds: Inputs, preprocess: str) -> Constraint:
    name, shape = arguments.constraint, seeds.rows.shape[1:]
    if (name == "features") != bool(arguments.rules):
        raise InputError("--constraint features and --rules go together. Give both or neither.")
    if arguments.rules:
        if len(shape) != 1:
            raise InputError(f"{arguments.seeds}: rules need a table, with one input a row.")
        table = Table(seeds.rows[:], seeds.columns)
        return features.Features(read_rules(arguments.rules, table, arguments.decimal))
    low, high = arguments.bounds or seeds.bounds
    if seeds.pixels and not 0 <= low <= high <= 255:
        raise InputError("Pixels lie in 0 to 255. Give --bounds within that.")
    # The authors' sizes, for pictures like MNIST's and for photographs.
    side = min(shape[:2])
    rectangle = arguments.size or (50 if side >= 100 else max(round(side * 10 / 28), 1))
    dirt = arguments.size or (10 if side >= 48 else max(round(side * 6 / 28), 1))
    return CONSTRAINTS[name](Scale((low, high), UNITS[preprocess], rectangle, dirt))


def _sentence(counts: dict[str, int]) -> str:
    sentence = f"Found {counts['found']:,} differences from {counts['seeds']:,} seeds."
    if counts["disputed"]:
        sentence += f" On {counts['disputed']:,} of the seeds the models disagreed already."
    if lost := counts["claimed"] - counts["found"]:
        sentence += f" Another {lost:,} were claimed, but do not survive saving."
    return sentence


def _write(arguments: argparse.Namespace, suite: Suite, seeds: Inputs) -> Path:
    suite.save(arguments.out)
    shown = range(min(len(suite), GALLERY_ROWS))
    described = [examples.describe(suite, row, (), seeds.columns or ()) for row in shown]
    if isinstance(seeds.rows, Pictures):
        for example in described:
            example["seed_index"] = seeds.rows.paths[example["seed_index"]].name
    page = gallery_page(arguments.out.name, _sentence(suite.summary()), described, len(suite))
    gallery: Path = arguments.out.with_suffix(".html")
    files.write_text(gallery, page)
    if arguments.export:
        export(suite, arguments.export, seeds.columns or suite.constraint.get("features"))
    return gallery


def run(arguments: argparse.Namespace) -> int:
    _check_outputs(arguments)
    oracle = None if arguments.tolerance is None else Tolerance(arguments.tolerance)
    networks, seeds = load_all(arguments, arguments.models, arguments.seeds, oracle is not None)
    constraint = _constraint(arguments, seeds, networks[0].preprocess)
    if arguments.export:
        check_export(arguments.export, seeds)
    if isinstance(seeds.rows, Pictures):  # a corrupt one must not end a long search halfway
        for _ in rows.batches(seeds.rows, 64):
            pass
    settings = {key: value for key in _SETTINGS if (value := getattr(arguments, key)) is not None}

    started, status = time.perf_counter(), 0
    try:
        suite = api.generate(
            networks,
            seeds.rows,
            constraint,
            oracle=oracle,
            search=arguments.search,
            batch_size=arguments.batch_size,
            progress=True,
            **settings,
        )
    except Interrupted as stop:
        print("Interrupted. Keeping what was found.", file=sys.stderr)
        suite, status = stop.suite, 130
    seconds = time.perf_counter() - started

    gallery, counts = _write(arguments, suite, seeds), suite.summary()
    if arguments.json:
        cost = {"model_passes": suite.model_passes, "search_seconds": round(seconds, 3)}
        print(json.dumps(counts | cost))
    else:
        print(f"{_sentence(counts)}\nSuite: {arguments.out}\nGallery: {gallery}")
    return status or int(arguments.fail_on_difference and counts["found"] > 0)
