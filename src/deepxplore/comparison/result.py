"""What a comparison found, as numbers and in words."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from deepxplore.comparison.gate import Outcome
from deepxplore.comparison.misleading import Ease, of_regressors
from deepxplore.comparison.significance import LEVEL
from deepxplore.suites.suite import Suite
from deepxplore.suites.wording import counted, listed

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
        outcome: `pass`, `worse` or `cannot tell`.
        inputs: How many inputs were counted. Equal ones count once.
        disputed: On how many of them the models disagree.
        scores: None without labels. Else a line for all inputs and one for each class: `name`,
            `inputs`, `old` and `new` (accuracies, or mean absolute errors), `low` and `high` (the
            95% interval of the change), `drop`, the corrected `p` of a drop beyond the margin, and
            whether NEW is `worse` or that is `in_doubt`.
        ease: None if nothing was searched. Else the `seeds`; for OLD and NEW, how often each was
            `misled`, how often the `nearer`, and at what median `distance`; a sign test's `p`; and
            why the models are `unranked` by it, if they are.
        suite: The inputs in dispute, and the finds of the search.
        max_drop: The margin that was allowed overall.
        max_class_drop: The same for a class.
        max_disputed: The share of disputes that was allowed, or None.
        inputs_needed: If these cannot tell, how many like them would. None if far more would not.
        repeated: How many inputs were left out as copies of others.
        not_finite: The inputs on which `old` or `new` gives NaN or infinity, which are not counted;
            and those near which the `search` met such an answer.
        remark: Why nothing was searched, if so.
    """

    outcome: Outcome
    inputs: int
    disputed: int
    scores: pd.DataFrame | None
    ease: Ease | None
    suite: Suite
    max_drop: float
    max_class_drop: float
    max_disputed: float | None
    inputs_needed: int | None
    repeated: int
    not_finite: dict[str, list[str]]
    remark: str = ""

    @property
    def disputed_interval(self) -> tuple[float, float]:
        """Clopper and Pearson's 95% interval of the share in dispute."""
        low, high = stats.binomtest(self.disputed, self.inputs).proportion_ci()
        return float(low), float(high)

    @property
    def worse_classes(self) -> list[str]:
        """The classes on which NEW is worse. A regressor's are outputs, or ranges of answers."""
        return [] if self.scores is None else self.scores[1:].query("worse")["name"].tolist()

    @property
    def regressed(self) -> bool:
        """Whether the `outcome` is `worse`. It is false too where the inputs cannot tell."""
        return self.outcome == "worse"

    @property
    def verdict(self) -> str:
        """The outcome in one sentence or a few."""
        sentences = {"pass": _passes, "worse": _is_worse, "cannot tell": _cannot_tell}
        return " ".join(sentences[self.outcome](self))

    def summary(self) -> dict[str, Any]:
        """What `deepxplore compare --json` prints."""
        names = "outcome inputs disputed disputed_interval regressed worse_classes verdict"
        names += " inputs_needed repeated not_finite"
        summary = {name: getattr(self, name) for name in names.split()}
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

    __repr__ = __str__  # which is what pytest shows when an assertion about it fails


def _part(result: Comparison) -> str:
    if not of_regressors(result.suite):
        return "label" if result.suite.models[0]["task"] == "multi-label" else "class"
    return "output" if result.suite.models[0]["outputs"] > 1 else "range"


def _places(result: Comparison, marked: str, joint: str) -> str:
    """The lines of the scores that are so `marked`, in words."""
    if result.scores is None:
        return ""
    places = ["overall"] * bool(result.scores[marked].iloc[0])
    if names := result.scores[1:].query(marked)["name"].tolist():
        part = _part(result)
        plural = ("es" if part == "class" else "s") * (len(names) > 1)
        places.append(f"on the {part}{plural} {listed(names, _MOST_LINES)}")
    return joint.join(places)


def _limit(result: Comparison) -> str:
    return f"the limit of {100 * (result.max_disputed or 0):g}%"


def _passes(result: Comparison) -> Iterator[str]:
    if result.scores is not None:
        yield "NEW is not shown to be worse."
    if result.max_disputed is not None:
        yield f"The models are not shown to disagree more often than {_limit(result)}."
    elif result.scores is None:
        yield "NEW passes: its share of disputes with OLD is clearly under the margin."


def _is_worse(result: Comparison) -> Iterator[str]:
    if only_new := {*result.not_finite["new"]} - {*result.not_finite["old"]}:
        yield f"NEW gives NaN or infinity on {counted(len(only_new), 'input')} that OLD answers."
    if places := _places(result, "worse", " and "):
        yield f"NEW is worse {places}."
    if result.max_disputed is not None and result.disputed_interval[0] > result.max_disputed:
        yield f"The models disagree more often than {_limit(result)}."


def _cannot_tell(result: Comparison) -> Iterator[str]:
    more = f"About {result.inputs_needed or 0:,} different inputs like these would settle it"
    if places := _places(result, "in_doubt", " or "):
        yield f"These inputs cannot tell whether NEW is worse {places}."
    elif result.max_disputed is not None:
        yield f"These inputs cannot tell whether the models disagree beyond {_limit(result)}."
    else:
        yield "Without labels, these inputs cannot tell whether NEW is worse."
        yield "Give --labels, or the share of disputes that you accept as --max-disputed."
        yield from [f"{more} too."] * bool(result.inputs_needed)
        return
    yield f"{more}." if result.inputs_needed else "Only far more inputs, or another margin, would."


def about_disputes(result: Comparison) -> str:
    low, high = result.disputed_interval
    tolerance = result.suite.oracle.get("tolerance")
    differ = f"differ by more than {_size(tolerance)}" if tolerance else "disagree"
    sentences = [
        f"The models {differ} on {result.disputed:,} of {counted(result.inputs, 'input')}: "
        f"{result.disputed / result.inputs:.1%} (95% interval {low:.1%} to {high:.1%})."
    ]
    if result.repeated:
        sentences.append(f"Not counted, as copies of others: {counted(result.repeated, 'input')}.")
    for role in ROLES:
        if names := result.not_finite[role.lower()]:
            sentences.append(f"Not counted, as {role} gives NaN or infinity: {listed(names)}.")
    return " ".join(sentences)


def about_scores(result: Comparison) -> str:
    whole, own, part = (
        f"{100 * result.max_drop:g}",
        f"{100 * result.max_class_drop:g}",
        _part(result),
    )
    what = "accuracies, and the change is in points"
    drop = f"fall by more than {whole} overall or {own} on one {part}"
    if part == "label":
        what += ". A label counts on the inputs that have it, or that a model gives it to"
    if of_regressors(result.suite):
        what = "mean absolute errors" + ", in ranges of OLD's answer" * (part == "range")
        drop = f"rise by more than {whole}% overall or {own}% in one {part}"
    return (
        f"These are {what}. NEW is worse where its score is shown to {drop}: "
        f"p tests that, is corrected for the number of lines, and must be below {LEVEL}."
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
            _part(result): scores["name"],
            "inputs": scores["inputs"].map("{:,}".format),
            "OLD": scores["old"].map(score),
            "NEW": scores["new"].map(score),
            "change": (scores["new"] - scores["old"]).map(change),
            "95% interval": ["" if x != x else f"{change(x)} to {change(y)}" for x, y in ends],
            "p": scores["p"].map(_p),
            "": np.select([scores["worse"], scores["in_doubt"]], ["worse", "in doubt"], ""),
        }
    )


def main_lines(shown: pd.DataFrame) -> pd.DataFrame:
    """Of many classes, only those that are worse or in doubt."""
    return shown[(shown[""] != "") | (shown.index == 0)] if len(shown) > _MOST_LINES else shown


def about_search(result: Comparison) -> str:
    if not (ease := result.ease):
        return result.remark
    seeds = (
        f"{counted(ease.seeds, 'seed')} under the constraint '{result.suite.constraint['name']}'"
    )
    lost, end = result.not_finite["search"], "This is no part of the verdict."
    if lost:
        end = f"It met NaN or infinity near {listed(lost)}. {end}"
    if ease.unranked:
        return (
            f"From {seeds}, the search found {counted(len(result.suite), 'difference')}. That "
            f"does not show which model is the easier to mislead, since {ease.unranked}. {end}"
        )
    verdict = "Neither model is clearly the easier to mislead"
    if ease.easier is not None:
        verdict = f"{ROLES[ease.easier]} is the easier to mislead"
    found = " and ".join(
        f"{role} from {count:,}" + (f", at a median distance of {_size(distance)}," * bool(count))
        for role, count, distance in zip(ROLES, ease.misled, ease.distance, strict=True)
    )
    p = "= " * (ease.p >= 0.001) + _p(ease.p)
    how = "moved further" if of_regressors(result.suite) else "gave way first"
    return (
        f"{verdict}. Of {seeds}, the search misled {found.removesuffix(',')}. OLD {how} on "
        f"{ease.nearer[0]:,} and NEW on {ease.nearer[1]:,} (p {p}). {end}"
    )
