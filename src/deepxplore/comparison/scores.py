"""Who is right on the inputs as they are: overall, and for each class."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from deepxplore.networks.model import Task
from deepxplore.rows import Array
from deepxplore.suites.wording import answers

LEVEL = 0.05  # the chance of a false alarm: half of it overall, and half among the classes
BANDS, LEAST_IN_BAND = 5, 20
OVERALL = "all"


class Score(NamedTuple):
    """Of two models on the same inputs: their accuracies, or their mean absolute errors."""

    inputs: int
    old: float
    new: float
    low: float  # the 95% interval of new - old
    high: float
    drop: float  # how much worse NEW is: in accuracy, or as a share of OLD's error
    p: float  # the chance of so large a drop between equally good models


def sign_test(losses: int, wins: int) -> float:
    """The chance of so many losses or more, where both are equally likely."""
    return float(stats.binom.sf(losses - 1, losses + wins, 0.5))


def holm(p: Array) -> Array:
    order, corrected = np.argsort(p), np.empty(len(p))
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.asarray(corrected.clip(max=1))


def of_rights(right: Array) -> Score:
    """McNemar's exact test, and the interval of Agresti and Min. `right` is (input, model)."""
    (old, new), count = right.T, len(right)
    lost, won = int((old & ~new).sum()), int((new & ~old).sum())
    middle = (won - lost) / (count + 2)
    half = stats.norm.ppf(0.975) * np.sqrt(
        ((won + lost + 1) / (count + 2) - middle**2) / (count + 2)
    )
    low, high = np.clip([middle - half, middle + half], -1, 1)
    drop = (lost - won) / count
    return Score(count, old.mean(), new.mean(), low, high, drop, sign_test(lost, won))


def of_errors(errors: Array) -> Score:
    """The paired t-test. `errors` is (input, model)."""
    (old, new), rises, count = errors.mean(axis=0), errors[:, 1] - errors[:, 0], len(errors)
    drop = (new - old) / old if old else np.inf if new else 0.0
    if count < 2 or not (error := stats.sem(rises)):
        p = sign_test(int((rises > 0).sum()), int((rises < 0).sum()))
        rise = new - old if count > 1 else np.nan
        return Score(count, old, new, rise, rise, drop, p)
    spread = stats.t(count - 1, new - old, error)
    low, high = spread.interval(0.95)
    return Score(count, old, new, low, high, drop, float(spread.cdf(0)))


def _bands(labels: Array) -> Iterator[tuple[str, Array]]:
    """Ranges of the true value that hold about equally many inputs."""
    count = min(BANDS, len(labels) // LEAST_IN_BAND)
    band = np.searchsorted(np.quantile(labels, np.arange(1, count) / max(count, 1)), labels)
    for members in (band == each for each in np.unique(band) if np.ptp(band)):
        yield f"{labels[members].min():.4g} to {labels[members].max():.4g}", members


def _scores(
    task: Task, said: Array, labels: Array, class_names: Sequence[str]
) -> Iterator[tuple[str, Score]]:
    if task == "classes":
        right, classes = said == labels[:, None], np.unique(labels)
        yield OVERALL, of_rights(right)
        for name, own in zip(answers(classes, class_names), classes, strict=True):
            yield name, of_rights(right[labels == own])
        return
    outputs = answers(np.arange(labels.shape[1]), class_names)
    if task == "multi-label":
        right = said == labels[:, None]
        yield OVERALL, of_rights(right.all(axis=2))
        yield from ((name, of_rights(right[..., n])) for n, name in enumerate(outputs))
        return
    errors = np.abs(said.astype(np.float64) - labels[:, None])
    yield OVERALL, of_errors(errors.mean(axis=2))
    if len(outputs) > 1:
        yield from ((name, of_errors(errors[..., n])) for n, name in enumerate(outputs))
    else:
        yield from ((name, of_errors(errors[which, :, 0])) for name, which in _bands(labels[:, 0]))


def score_table(
    task: Task, said: Array, labels: Array, class_names: Sequence[str], max_drop: float
) -> pd.DataFrame:
    """The first line is of all inputs. Each `p` is corrected, and is set against LEVEL."""
    names, scores = zip(*_scores(task, said, labels, class_names), strict=True)
    table = pd.DataFrame(scores).assign(name=names)[["name", *Score._fields]]
    p = table["p"].to_numpy()
    table["p"] = (2 * np.concatenate([p[:1], holm(p[1:])])).clip(max=1)
    return table.assign(worse=(table["p"] < LEVEL) & (table["drop"] > max_drop))
