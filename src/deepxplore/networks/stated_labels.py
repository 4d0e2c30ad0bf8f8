"""Models that state each input's class beside their scores. The class is their answer."""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from deepxplore import rows
from deepxplore.errors import InputError
from deepxplore.rows import Array


def names_of(classes: Sequence[object]) -> tuple[str, ...]:
    """Classes that are only counted from 0 have none."""
    is_counted = list(classes) == list(range(len(classes)))
    whole = (int(x) if isinstance(x, float) and x.is_integer() else x for x in classes)
    return () if is_counted else tuple(map(str, whole))


def by_labels(name: str, labels: Array, classes: Sequence[object], scores: Array | None) -> Array:
    """Probabilities in which each input's label leads. An SVM's scores may well say otherwise."""
    places = {own: place for place, own in enumerate(classes)}
    for label in set(labels.ravel().tolist()) - set(places):
        raise InputError(
            f"{name}: it gives the label {label!r}, and does not list its classes. Export it with "
            "that list, as scikit-learn's converter does by default."
        )
    said = np.array([places[label] for label in labels.ravel().tolist()])
    sure = np.eye(len(classes))[said]
    if scores is None:
        return np.asarray(sure)
    shares = rows.flat(scores).astype(np.float64)
    if shares.shape[1] == 1:
        shares = np.hstack([-shares, shares]) / 2
    if shares.shape != sure.shape:  # such as a score for each pair of classes
        return np.asarray(sure)
    are_shares = (shares >= 0).all(axis=1) & np.isclose(shares.sum(axis=1), 1, 1e-3)
    shares = np.where(are_shares[:, None], shares, softmax(shares, axis=1))
    row, top = np.arange(len(said)), shares.argmax(axis=1)
    shares[row, said], shares[row, top] = shares[row, top], shares[row, said]
    return np.asarray(0.999 * shares + 0.001 * sure)  # which also breaks a tie
