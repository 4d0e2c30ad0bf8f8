"""`deepxplore verify`."""

import argparse

import numpy as np

from deepxplore.api import load_network
from deepxplore.errors import InputError
from deepxplore.suites.suite import Suite
from deepxplore.suites.verify import verify


def run(arguments: argparse.Namespace) -> int:
    suite = Suite.load(arguments.suite)
    modes = [model["preprocess"] for model in suite.models]
    if arguments.preprocess and suite.inputs.dtype == np.uint8:
        named = arguments.preprocess.split(",")
        modes = named * len(modes) if len(named) == 1 else named
    if not len(suite.models) == len(arguments.models) == len(modes):
        names = ", ".join(model["name"] for model in suite.models)
        raise InputError(
            f"{arguments.suite}: it was made with {names}. Name as many, in that order."
        )
    networks = [
        load_network(path, preprocess=mode, regression="tolerance" in suite.oracle)
        for path, mode in zip(arguments.models, modes, strict=True)
    ]
    result = verify(suite, networks)

    print(f"The models disagree on {result.differs.sum():,} of the {len(suite):,} stored inputs.")
    if result.other_models:
        fixed = np.flatnonzero(suite.survives & ~result.differs)
        print(f"Other weights than the suite was made with: {', '.join(result.other_models)}.")
        print(
            f"Fixed: {len(fixed):,}"
            + (f" (rows {', '.join(map(str, fixed))})" if len(fixed) else "")
        )
    for part in result.unchecked:
        print(f"Not checked: {part}, which is not built in.")
    as_test = arguments.fail_on_difference and result.other_models
    failures = result.damage if as_test else result.problems
    for problem in failures:
        print(f"FAILED {problem}")
    if result.ok:
        print("The suite verifies.")
    return int(bool(failures) or (arguments.fail_on_difference and result.differs.any()))
