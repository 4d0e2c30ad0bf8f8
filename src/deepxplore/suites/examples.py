"""A row of a suite in a form fit to show: pictures or changed features, and the answers."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from deepxplore import rows
from deepxplore.io import png
from deepxplore.layout import (
    PIXELS,
    channels_last,
    looks_like_picture,
)
from deepxplore.rows import Array
from deepxplore.suites.suite import Suite

MOST_CHANGES_SHOWN = 12


def _answers(predictions: Array, class_names: Sequence[str]) -> list[str]:
    if predictions.dtype.kind == "f":
        return [" ".join(f"{value:+.3g}" for value in row) for row in rows.flat(predictions)]
    if predictions.ndim > 1:
        sets = (_answers(np.flatnonzero(row), class_names) for row in rows.flat(predictions))
        return [", ".join(labels) or "none" for labels in sets]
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
    first = suite.constraint.get("channels_first", False)
    if looks_like_picture(suite.inputs.shape[1:], first):
        pair = channels_last(np.stack([suite.seeds[row], suite.inputs[row]]), first)
        usual = PIXELS if pair.dtype == np.uint8 else (pair.min(), pair.max())
        low, high = suite.constraint.get("bounds", usual)
        seed, result = (png.encode(picture, (np.min(low), np.max(high))) for picture in pair)
        return example | {"seed_png": seed, "input_png": result}
    names = feature_names or suite.constraint.get("features", ())
    return example | {"changes": json.dumps(_changes(suite, row, names))}
