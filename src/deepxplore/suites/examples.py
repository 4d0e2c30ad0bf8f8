"""A row of a suite in a form fit to show: pictures or changed features, and the answers."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from deepxplore import rows
from deepxplore.io import png
from deepxplore.rows import Array
from deepxplore.suites.suite import Suite

MOST_CHANGES_SHOWN = 12


def _answers(predictions: Array, class_names: Sequence[str]) -> list[str]:
    if predictions.dtype.kind == "f":
        return [" ".join(f"{value:+.3g}" for value in row) for row in rows.flat(predictions)]
    return [class_names[answer] if class_names else str(answer) for answer in predictions]


def _changes(suite: Suite, row: int, names: Sequence[str]) -> list[tuple[str, float, float]]:
    """The features that moved most, in standard deviations where those are known."""
    pair = suite.seeds[[row]], suite.inputs[[row]]
    before, after = ((x.toarray() if rows.is_sparse(x) else x).ravel().astype(float) for x in pair)
    moved = np.abs(after - before) / suite.constraint.get("deviation", 1)
    most = np.argsort(-moved, kind="stable")[: min(np.count_nonzero(moved), MOST_CHANGES_SHOWN)]
    return [(names[i] if names else f"value {i + 1}", before[i], after[i]) for i in most]


def describe(
    suite: Suite, row: int, class_names: Sequence[str] = (), feature_names: Sequence[str] = ()
) -> dict[str, Any]:
    """Only text and numbers, so that it fits a table of trials; lists are JSON."""
    example = {
        "constraint": suite.constraint["name"],
        "seed_index": int(suite.seed_index[row]),
        "target": int(suite.target[row]),
        "steps": int(suite.steps[row]),
        "survives": bool(suite.survives[row]),
        "changed": int(rows.changed(suite.seeds[[row]], suite.inputs[[row]])[0]),
        "models": json.dumps([model["name"] for model in suite.models]),
        "before": json.dumps(_answers(suite.seed_predictions[row], class_names)),
        "after": json.dumps(_answers(suite.predictions[row], class_names)),
        "seed_png": "",
        "input_png": "",
        "changes": "[]",
    }
    if suite.inputs.ndim > 2 and suite.inputs.shape[3:] in ((), (1,), (3,)):
        bounds = suite.constraint.get("bounds", (0, 255))
        return example | {
            "seed_png": png.encode(suite.seeds[row], bounds),
            "input_png": png.encode(suite.inputs[row], bounds),
        }
    names = feature_names or suite.constraint.get("features", ())
    return example | {"changes": json.dumps(_changes(suite, row, names))}
