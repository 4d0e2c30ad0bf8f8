"""What a suite keeps for its readers, beyond what the search recorded."""

import dataclasses
from collections.abc import Callable, Sequence

import numpy as np

from deepxplore import files
from deepxplore.io.load import Inputs
from deepxplore.networks.model import Model, outputs_of
from deepxplore.rows import Array
from deepxplore.suites.suite import DISPUTED, Disputes, Suite


def with_names(suite: Suite, seeds: Inputs) -> Suite:
    return dataclasses.replace(
        suite,
        seed_names=tuple(files.shortened(seeds.names, 2)),  # with their class folders
        seed_lines=seeds.lines,
        labels=seeds.labels,
        class_names=seeds.class_names,
        column_names=tuple(seeds.columns or ()),
    )


def _confidences(model: Model, outputs: Array) -> Array:
    """A set of labels is as sure as its least sure label. A regressor has no confidence."""
    if model.regression:
        return np.full(outputs.shape[:2], np.nan, np.float32)
    if model.multi_label:
        return np.asarray(np.maximum(outputs, 1 - outputs).min(axis=2))
    return np.asarray(outputs.max(axis=2))


def with_answers(
    suite: Suite, seeds: Inputs, models: Sequence[Model], answers: Callable[[Array], Array]
) -> Suite:
    """Ask the models about the finds and the seeds in dispute. `answers` is the oracle's."""
    index = np.unique(suite.attempts["seed_index"][suite.attempts["outcome"] == DISPUTED])
    disputed, first = seeds.rows[index], models[0]
    outputs = outputs_of(models, disputed)
    return dataclasses.replace(
        suite,
        confidences=_confidences(first, outputs_of(models, suite.inputs)),
        disputes=Disputes(index, disputed, answers(outputs), _confidences(first, outputs)),
    )
