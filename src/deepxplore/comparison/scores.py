"""Who is right on the inputs as they are: overall, and for each class."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from scipy import stats

from deepxplore.comparison import significance
from deepxplore.comparison.significance import LEVEL, chance_of_losses, chance_of_mean
from deepxplore.networks.model import Task
from deepxplore.rows import Array
from deepxplore.suites.wording import answers

BANDS, LEAST_IN_BAND = 5, 20
OVERALL = "all"
_WILD = 10  # times the range of the labels
_ROUNDING = 1e-4  # of that range; a smaller rise in the error is none


class Score(NamedTuple):
    """Of two models on the same inputs: their accuracies, or their mean absolute errors."""

    inputs: int
    old: float
    new: float
    low: float  # the 95% interval of new - old
    high: float
    drop: float  # how much worse NEW is: in accuracy, or as a share of OLD's error


class Line(Protocol):
    """How both models did on some inputs. Its chances are for `times` as many, all like these."""

    def score(self) -> Score: ...

    def chance_of_more(self, drop: float, times: int) -> float:
        """That NEW looks this bad or worse, if it is truly worse by just the `drop`."""

    def chance_of_less(self, drop: float, times: int) -> float:
        """That it looks this good or better."""


@dataclass(frozen=True)
class Rights:
    right: Array  # (input, model)

    def _counts(self, times: int = 1) -> tuple[int, int, int]:
        old, new = self.right.T
        return times * int((old & ~new).sum()), times * int((new & ~old).sum()), times * len(old)

    def score(self) -> Score:
        (lost, won, count), (old, new) = self._counts(), self.right.mean(axis=0)
        low, high = significance.change_interval(lost, won, count)
        return Score(count, old, new, low, high, (lost - won) / count)

    def chance_of_more(self, drop: float, times: int) -> float:
        return chance_of_losses(*self._counts(times), drop)

    def chance_of_less(self, drop: float, times: int) -> float:
        lost, won, count = self._counts(times)
        return chance_of_losses(won, lost, count, -min(drop, 1))


@dataclass(frozen=True)
class Errors:
    errors: Array  # (input, model), absolute
    span: float  # the range of the labels, but for outliers

    def score(self) -> Score:
        (old, new), rises = self.errors.mean(axis=0), np.diff(self.errors)[:, 0]
        count, half = len(rises), math.nan
        if count > 1:
            half = stats.t.ppf(1 - LEVEL / 2, count - 1) * rises.std() / math.sqrt(count - 1)
        drop = (new - old) / old if old else math.inf if new else 0.0
        return Score(count, old, new, new - old - half, new - old + half, drop)

    def _beyond(self, drop: float) -> list[Array]:
        both = significance.plain_and_capped(self.errors)
        return [x[:, 1] - (1 + drop) * x[:, 0] - _ROUNDING * self.span for x in both]

    def chance_of_more(self, drop: float, times: int) -> float:
        rises = np.diff(self.errors)[:, 0]
        # No test of a mean can see a few wild answers, since they widen its interval as much.
        if self.span and rises.max() > _WILD * max(self.span, -rises.min()):
            return 0.0
        return min(2 * min(chance_of_mean(each, times) for each in self._beyond(drop)), 1)

    def chance_of_less(self, drop: float, times: int) -> float:
        # With few inputs, a fault on one in twenty may be on none of them.
        unseen = (1 - LEVEL) ** (len(self.errors) * times)
        plain, capped = (chance_of_mean(-each, times) for each in self._beyond(drop))
        return max(unseen, plain, capped)


def _bands(values: Array) -> Iterator[tuple[str, Array]]:
    """Ranges of OLD's answer. Ranges of the label would punish a model for being cautious."""
    count = min(BANDS, len(values) // LEAST_IN_BAND)
    band = np.searchsorted(np.quantile(values, np.arange(1, count) / max(count, 1)), values)
    for members in (band == each for each in np.unique(band) if np.ptp(band)):
        yield f"{values[members].min():.4g} to {values[members].max():.4g}", members


def lines_of(
    task: Task, said: Array, labels: Array, class_names: Sequence[str]
) -> Iterator[tuple[str, Line]]:
    """The first is of all inputs. `said` is (input, model), with any outputs after that."""
    if task == "classes":
        right, classes = said == labels[:, None], np.unique(labels)
        yield OVERALL, Rights(right)
        for name, own in zip(answers(classes, class_names), classes, strict=True):
            yield name, Rights(right[labels == own])
        return
    outputs = answers(np.arange(labels.shape[1]), class_names)
    if task == "multi-label":
        right = said == labels[:, None]
        yield OVERALL, Rights(right.all(axis=2))
        # A rare label would drown among the inputs on which nobody thinks of it.
        at_issue = labels | (said == 1).any(axis=1)
        for n in np.flatnonzero(at_issue.any(axis=0)):
            yield outputs[n], Rights(right[at_issue[:, n], :, n])
        return
    errors = np.abs(said - labels[:, None])
    spans = np.ptp(np.quantile(labels, [0.025, 0.975], axis=0), axis=0)
    yield OVERALL, Errors(errors.mean(axis=2), spans.mean())
    if len(outputs) > 1:
        yield from ((name, Errors(errors[..., n], spans[n])) for n, name in enumerate(outputs))
    else:
        bands = _bands(said[:, 0, 0])
        yield from ((name, Errors(errors[which, :, 0], spans[0])) for name, which in bands)
