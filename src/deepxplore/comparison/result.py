"""What a comparison found, as numbers and in words."""

import math
from dataclasses import dataclass
from typing import Any

import pandas as pd
from scipy import stats

from deepxplore.comparison.misleading import Ease, of_regressors
from deepxplore.comparison.scores import LEVEL
from deepxplore.suites.suite import Suite
from deepxplore.suites.wording import counted

ROLES = ("OLD", "NEW")
_MOST_LINES = 30


def _p(value: float) -> str:
    return "< 0.001" if value < 0.001 else f"{value:.3f}"


def _size(value: float) -> str:
    return f"{value:,.0f}" if value >= 1000 else f"{value:.3g}"


def _plain(value: Any) -> Any:
    """JSON has no NaN or infinity."""
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


@dataclass(frozen=True, eq=False)
class Comparison:
    """What `compare` returns. `str` gives it in words, as the command prints it.

    Args:
        inputs: How many inputs there were.
        disputed: On how many of them the models disagree.
        scores: None without labels. Else a line for all inputs and one for each class: `name`,
            `inputs`, `old` and `new` (accuracies, or mean absolute errors), `low` and `high` (the
            95% interval of the change), `drop`, the corrected `p`, and whether NEW is `worse`.
        ease: None if nothing was searched. Else the `seeds`; for OLD and NEW, how often each was
            `misled`, how often the `nearer`, and at what median `distance`; and a sign test's `p`.
        suite: The inputs in dispute, and the finds of the search.
        max_drop: The margin that was allowed.
        max_disputed: The share of disputes that was allowed, or None.
        remark: What limits the search, if anything.
    """

    inputs: int
    disputed: int
    scores: pd.DataFrame | None
    ease: Ease | None
    suite: Suite
    max_drop: float
    max_disputed: float | None
    remark: str = ""

    @property
    def disputed_interval(self) -> tuple[float, float]:
        """Clopper and Pearson's 95% interval of the share in dispute."""
        low, high = stats.binomtest(self.disputed, self.inputs).proportion_ci()
        return float(low), float(high)

    @property
    def worse_classes(self) -> list[str]:
        """The classes on which NEW is worse. A regressor's are its outputs, or ranges of labels."""
        return [] if self.scores is None else self.scores[1:].query("worse")["name"].tolist()

    @property
    def regressed(self) -> bool:
        """Whether NEW is worse overall or on a class, or the models disagree too often."""
        return self._disputes_too_much or (
            self.scores is not None and bool(self.scores["worse"].any())
        )

    @property
    def _disputes_too_much(self) -> bool:
        return self.max_disputed is not None and self.disputed_interval[0] > self.max_disputed

    @property
    def verdict(self) -> str:
        """The outcome in one sentence or two."""
        sentences, limit = [], f"the limit of {100 * (self.max_disputed or 0):g}%"
        if self.scores is not None:
            places = ["overall"] * bool(self.scores["worse"].iloc[0])
            if worse := self.worse_classes:
                kind = f"{self._part}{('es' if self._part == 'class' else 's') * (len(worse) > 1)}"
                places.append(f"on the {kind} {', '.join(worse)}")
            sentences.append(
                f"NEW is worse {' and '.join(places)}."
                if places
                else "NEW is not shown to be worse."
            )
        if self._disputes_too_much:
            sentences.append(f"The models disagree more often than {limit}.")
        elif self.max_disputed is not None:
            sentences.append(f"The models are not shown to disagree more often than {limit}.")
        return (
            " ".join(sentences) or "With no labels and no limit on disputes, there is no verdict."
        )

    @property
    def _part(self) -> str:
        if not of_regressors(self.suite):
            return "class"
        return "output" if self.suite.predictions.ndim > 2 else "label range"

    def summary(self) -> dict[str, Any]:
        """What `deepxplore compare --json` prints."""
        names = ("inputs", "disputed", "disputed_interval", "regressed", "worse_classes", "verdict")
        summary = {name: getattr(self, name) for name in names}
        summary["scores"] = None if self.scores is None else self.scores.to_dict("records")
        summary["search"] = None
        if ease := self.ease:
            easier = None if ease.easier is None else ROLES[ease.easier].lower()
            summary["search"] = ease._asdict() | {"easier": easier}
        return dict(_plain(summary))

    def __str__(self) -> str:
        shown = main_lines(shown_scores(self)).to_string(index=False)
        table = [] if self.scores is None else [shown, about_scores(self)]
        parts = [self.verdict, about_disputes(self), *table, about_search(self)]
        return "\n\n".join(filter(None, parts))

    __repr__ = __str__  # which is what pytest shows when `assert not result.regressed` fails


def about_disputes(result: Comparison) -> str:
    low, high = result.disputed_interval
    tolerance = result.suite.oracle.get("tolerance")
    differ = f"differ by more than {_size(tolerance)}" if tolerance else "disagree"
    return (
        f"The models {differ} on {result.disputed:,} of {counted(result.inputs, 'input')}: "
        f"{result.disputed / result.inputs:.1%} (95% interval {low:.1%} to {high:.1%})."
    )


def about_scores(result: Comparison) -> str:
    margin = f"{100 * result.max_drop:g}"
    what, drop = "accuracies, and the change is in points", f"falls by more than {margin}"
    if of_regressors(result.suite):
        what, drop = "mean absolute errors", f"rises by more than {margin}%"
    return (
        f"These are {what}. NEW is worse where its score {drop} and p, which is corrected for the "
        f"number of lines, is below {LEVEL}."
    )


def shown_scores(result: Comparison) -> pd.DataFrame:
    if (scores := result.scores) is None:
        return pd.DataFrame()
    is_error = of_regressors(result.suite)
    score = _size if is_error else "{:.1%}".format

    def change(value: float) -> str:
        return f"{value:+.3g}" if is_error else f"{100 * value:+.1f}"

    ends = zip(scores["low"], scores["high"], strict=True)
    return pd.DataFrame(
        {
            result._part: scores["name"],
            "inputs": scores["inputs"].map("{:,}".format),
            "OLD": scores["old"].map(score),
            "NEW": scores["new"].map(score),
            "change": (scores["new"] - scores["old"]).map(change),
            "95% interval": ["" if x != x else f"{change(x)} to {change(y)}" for x, y in ends],
            "p": scores["p"].map(_p),
            "": scores["worse"].map({True: "worse", False: ""}),
        }
    )


def main_lines(shown: pd.DataFrame) -> pd.DataFrame:
    """Of many classes, only those that are worse."""
    return shown[(shown[""] != "") | (shown.index == 0)] if len(shown) > _MOST_LINES else shown


def about_search(result: Comparison) -> str:
    if not (ease := result.ease):
        return result.remark
    verdict = "Neither model is clearly the easier to mislead"
    if ease.easier is not None:
        verdict = f"{ROLES[ease.easier]} is the easier to mislead"
    found = " and ".join(
        f"{role} from {count:,}" + (f", at a median distance of {_size(distance)}," * bool(count))
        for role, count, distance in zip(ROLES, ease.misled, ease.distance, strict=True)
    )
    constraint, p = result.suite.constraint["name"], "= " * (ease.p >= 0.001) + _p(ease.p)
    how = "moved further" if of_regressors(result.suite) else "gave way first"
    return (
        f"{verdict}. Of {counted(ease.seeds, 'seed')} under the constraint '{constraint}', the "
        f"search misled {found.removesuffix(',')}. OLD {how} on {ease.nearer[0]:,} and NEW on "
        f"{ease.nearer[1]:,} (p {p}). This is no part of the verdict. {result.remark}"
    ).strip()
