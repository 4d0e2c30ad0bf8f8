"""`deepxplore verify`."""

import argparse

import numpy as np

from deepxplore import rows
from deepxplore.errors import notice
from deepxplore.io.classes import Answers
from deepxplore.io.labels import LabelReader
from deepxplore.networks.model import Model
from deepxplore.rows import Array
from deepxplore.suites.reopening import reopened
from deepxplore.suites.suite import Suite
from deepxplore.suites.verify import verify


def _listed(which: Array) -> str:
    listed = ", ".join(map(str, np.flatnonzero(which)))
    return f"{which.sum():,}" + (f" (rows {listed})" if listed else "")


def _all_give(suite: Suite, answers: Array, wanted: Array) -> Array:
    """For each row, whether every model gives the wanted answer, within any tolerance."""
    answers = np.atleast_3d(answers).astype(float)
    gaps = np.abs(answers - rows.flat(wanted)[:, None])
    return np.asarray((gaps <= suite.oracle.get("tolerance", 0)).all(axis=(1, 2)))


def _labels(given: str | None, suite: Suite, model: Model) -> Array | None:
    """Of each stored input's seed."""
    if given is None:
        return None if suite.labels is None else suite.labels[suite.seed_index]
    known = suite.seed_lines if suite.labels is None else suite.labels
    tried = int(suite.attempts["seed_index"].max(initial=-1)) + 1
    count = len(suite.seed_names) or (tried if known is None else len(known))
    said = suite.seed_predictions[:, 0]
    answers = Answers(suite.seed_index, rows.flat(said) if model.regression else said)
    reader = LabelReader(count, suite.seed_names, model, answers, suite.class_names)
    return np.asarray(reader.read(given).values[suite.seed_index])


def run(arguments: argparse.Namespace) -> int:
    suite = Suite.load(arguments.suite)
    models = reopened(suite, arguments.models, arguments.preprocess, arguments.kernels)
    result = verify(suite, models)
    labels = _labels(arguments.labels, suite, models[0])
    if suite.unfinished:
        notice("this search was stopped. Its command, given again, goes on with it.")

    print(f"The models disagree on {result.differs.sum():,} of the {len(suite):,} stored inputs.")
    if result.disputes:
        print(f"Seeds that are in dispute as they are: {result.disputes:,}.")
    if result.other_models and result.answers is not None:
        agreed = suite.survives & ~result.differs
        print(f"Other weights than the suite was made with: {', '.join(result.other_models)}.")
        print(f"Agree now: {_listed(agreed)}")
        if labels is None:
            kept = _all_give(suite, result.answers, suite.seed_predictions[:, 0])
            print(f"  on the seed's answer: {_listed(agreed & kept)}")
            print(f"  on another answer: {_listed(agreed & ~kept)}")
        else:
            right = _all_give(suite, result.answers, labels)
            print(f"  and are right: {_listed(agreed & right)}")
            print(f"  and are wrong: {_listed(agreed & ~right)}")
    for part in result.unchecked:
        print(f"Not checked: {part}, which is not built in.")
    as_test = arguments.fail_on_difference and result.other_models
    failures = result.damage if as_test else result.problems
    for problem in failures:
        print(f"FAILED {problem}")
    if result.ok:
        print("The suite verifies.")
    still_differ = result.differs.any() or result.disputes
    return int(bool(failures or (arguments.fail_on_difference and still_differ)))
