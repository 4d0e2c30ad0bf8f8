"""Answers and counts in words."""

from collections.abc import Mapping, Sequence

import numpy as np

from deepxplore import rows
from deepxplore.rows import Array


def answers(predictions: Array, class_names: Sequence[str]) -> list[str]:
    """For each row its class, its set of labels, or its values."""
    if predictions.dtype.kind == "f":
        return [" ".join(f"{value:+.3g}" for value in row) for row in rows.flat(predictions)]
    if predictions.ndim > 1:
        sets = (answers(np.flatnonzero(row), class_names) for row in rows.flat(predictions))
        return [", ".join(labels) or "none" for labels in sets]
    # An oracle of the user's may store other numbers than classes.
    names = dict(enumerate(class_names))
    return [names.get(answer, str(answer)) for answer in predictions.tolist()]


def counted(count: int, one: str, several: str = "") -> str:
    return f"{count:,} {one if count == 1 else several or one + 's'}"


def listed(names: Sequence[str], most: int = 10) -> str:
    return ", ".join(names[:most]) + (
        f" and {len(names) - most:,} more" if len(names) > most else ""
    )


def outcome(counts: Mapping[str, int]) -> str:
    """Of a suite's `summary`."""
    sentence = f"Found {counts['found']:,} differences from {counts['seeds']:,} seeds."
    if counts["disputed"]:
        sentence += f" On {counts['disputed']:,} of the seeds the models disagreed already."
    if lost := counts["claimed"] - counts["found"]:
        sentence += f" Another {lost:,} were claimed, but do not survive saving."
    return sentence
