"""What a run shows of each claim in words, as sentences computed from its measures."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase

from deepxplore.reproduction.audit.conclusions import UNJUDGED, Conclusion, judged
from deepxplore.reproduction.audit.estimates import Estimate
from deepxplore.reproduction.audit.findings import Finding, findings
from deepxplore.reproduction.audit.measures import ceilings, coverage_gains, gains, searches
from deepxplore.reproduction.audit.measures.measure import Key
from deepxplore.reproduction.audit.measures.registry import Item, measured
from deepxplore.reproduction.audit.results import Results, title
from deepxplore.reproduction.audit.verdicts import (
    INCONCLUSIVE,
    NOT_COMPARABLE,
    NOT_REPRODUCED,
    NOT_RUN,
    REPRODUCED,
)
from deepxplore.reproduction.basis import PAPER
from deepxplore.reproduction.render.layout import number

_NEARLY_ALL = 0.75  # a control that gives this share of a result is said to explain it


def listed(parts: Iterable[str]) -> str:
    *first, last = list(parts) or [""]
    return f"{', '.join(first)} and {last}" if first else last


def _span(values: Iterable[float | str], digits: int = 0) -> str:
    numbers = [float(value) for value in values]
    return " to ".join(dict.fromkeys(number(end(numbers), digits) for end in (min, max)))


def _value(estimate: Estimate, digits: int = 1) -> str:
    value = number(estimate.value, digits)
    if not estimate.low < estimate.high < math.inf:
        return value
    return f"{value} [{number(estimate.low, digits)}, {number(estimate.high, digits)}]"


def _change(estimate: Estimate, digits: int = 1) -> str:
    return "+" * (estimate.value > 0) + _value(estimate, digits)


def _counted(cells: Sequence[Finding], verdict: str) -> int:
    return sum(each.verdict == verdict for each in cells)


class _Evidence:
    def __init__(self, results: Results, conclusion: Conclusion) -> None:
        self.results, self.cells = results, conclusion.cells
        self.all = [each for each in findings(results) if not math.isnan(each.ours.value)]

    def __call__(self, pattern: str) -> list[Finding]:
        """The measured cells with such an id: those that were judged, if any were."""
        cells = [each for each in self.all if fnmatchcase(each.claim.id, pattern)]
        return judged(cells) or cells

    def one(self, name: str) -> Estimate:
        return next((each.ours for each in self(name)), Estimate())

    def measure(self, item: Item, dataset: str, model: str, name: str, setting: str = "") -> float:
        key = Key(item.__name__, dataset, model, name, setting)
        found = measured(self.results, item).get(key)
        return found.estimate.value if found else math.nan

    def out_of_reach(self, item: str) -> list[Key]:
        """Under the rule for "found" that the search had."""
        measures = measured(self.results, ceilings.ceilings)
        return [
            key
            for key, each in measures.items()
            if each.estimate.text == ceilings.OUT_OF_REACH
            and key.setting.startswith(f"item={item} ")
            and key._replace(measure="reached") in measures
        ]


def _models(cells: _Evidence) -> str:
    accuracies = cells("table01.*.accuracy")
    gap = max((abs(each.ours.value - float(each.claim.paper)) for each in accuracies), default=0)
    equal = sum(each.holds_by_construction for each in cells.cells)
    return (
        f"The accuracies of {len(accuracies)} models lie within {gap:.2f} points of the printed "
        f"ones, and {equal} neuron counts are equal by construction."
    )


def _thousands(cells: _Evidence) -> str:
    counts = cells("table02.*")
    text = (
        f"For each 2,000 seeds the search finds {_span(x.ours.value for x in counts)} differences "
        f"a model, against the printed {_span(x.claim.paper for x in counts)}, and "
        f"{_counted(counts, REPRODUCED)} of {len(counts)} models reach 90% of their count."
    )
    if beyond := cells.out_of_reach("table02"):
        text += (
            f" No brightness of these seeds gives the count of {listed(x.model for x in beyond)}."
        )
    lit = [each.claim.key.model for each in counts if each.claim.key.dataset == "mnist"]
    flat = [cells.measure(searches.table02, "mnist", model, "nearly_flat") for model in lit]
    if flat := [each for each in flat if not math.isnan(each)]:
        text += f" On MNIST, {_span(flat)}% of a model's differences are flat or nearly flat."
    return text


def _one_a_second(cells: _Evidence) -> str:
    seconds = cells.one("abstract.*")
    return f"One seed at a time, a difference takes {_value(seconds, 2)} seconds {seconds.note}."


def _line_coverage(cells: _Evidence) -> str:
    names = {each.claim.key.dataset for each in cells("table06.*.direction_under_34")}
    covered, lines = (
        {
            x.claim.key.model: x.ours.value
            for x in cells.all
            if x.claim.key.measure == name and x.claim.key.dataset in names
        }
        for name in ("neuron_coverage", "code_coverage")
    )
    above = listed(model for model, share in covered.items() if share >= 34)
    return (
        f"On average the inputs cover {_span(covered.values())}% of a model's neurons"
        f"{above and f' (34% or more on {above})'}, and run {_span(lines.values())}% of the lines, "
        "which code without branches does by construction."
    )


def _whole_test_set(cells: _Evidence) -> str:
    parts = [
        f"{_span(x.ours.value for x in own)}% of {name}'s neurons (the paper: "
        f"{_span(x.claim.paper for x in own)}%)"
        for name, pattern in (("MNIST", "mni_*"), ("PDF", "pdf"))
        if (own := cells(f"table06.{pattern}.whole_test_set"))
    ]
    level = cells.one("table06.*.whole_test_set").note.capitalize()
    return f"{level}, which the paper does not name, it covers {listed(parts)}."


def _diversity(cells: _Evidence) -> str:
    gain, base = cells.one("*.direction_diversity"), cells.one("table05.*.diversity.lambda2_0_*")
    return (
        f"With the term, the mean L1 distance from the seed changes by {_change(gain)} from "
        f"{number(base.value, 1)}."
    )


def _coverage_term(cells: _Evidence) -> str:
    fewer = cells.one("*.direction_fewer")
    more = Estimate(-fewer.value, -fewer.high, -fewer.low)
    return (
        f"With the term, coverage changes by {_change(cells.one('*.direction_coverage'))} points, "
        f"and the count by {_change(more, 0)} {fewer.note or 'of 2,000 seeds'}."
    )


def _classes(cells: _Evidence) -> str:
    same, other = (cells(f"table07.*.overlap.class_{x}")[0] for x in ("same", "different"))
    return (
        f"Two digits of one class share {same.ours.value:.1f} active neurons and two of different "
        f"classes {other.ours.value:.1f}, against the printed {number(same.claim.paper)} and "
        f"{number(other.claim.paper)}."
    )


def _brightness_explains(results: Results) -> str:
    """At the threshold where the search leads random inputs most."""
    for dataset, trials in results.each("input_coverage"):
        fewest = coverage_gains.equally_many(trials[trials.share == trials.share.min()])
        means = 100 * fewest.groupby(["threshold", "method"]).coverage.mean().unstack()
        if "brightness" in means and results.basis(dataset) == PAPER:
            leads = means[["deepxplore", "brightness"]].sub(means.random, axis=0)
            level = leads.deepxplore.idxmax()
            ours, control = leads.loc[level]
            if ours > 0:
                cause = (
                    "so lighting itself explains"
                    if control >= _NEARLY_ALL * ours
                    else "which does not explain"
                )
                return (
                    f" On {title(dataset)} the lead is largest at t = {level:g}, with {ours:.1f}; "
                    f"a random brightness with no search gives {control:.1f}, {cause} it."
                )
    return ""


def _more_coverage(cells: _Evidence) -> str:
    leads = [
        f"{number(each.ours.value, 1)} on {title(each.claim.key.dataset)}"
        for each in cells("figure09.*.direction_over_random")
    ]
    printed = _span(
        x.claim.paper
        for x in findings(cells.results)
        if fnmatchcase(x.claim.id, "figure09.*.over_random")
    )
    beyond = [x for x in cells.out_of_reach("figure09") if x.dataset == "mnist"]
    levels = listed(key.setting.rpartition("=")[2] for key in beyond)
    ceiling = f" No brightness of these MNIST seeds gives the paper's coverage at t = {levels}."
    return (
        f"Over all thresholds, its lead on random inputs in points is {listed(leads)}, against "
        f"{printed} in the paper.{_brightness_explains(cells.results)}{levels and ceiling}"
    )


def _few_seeds(cells: _Evidence) -> str:
    parts = [
        f"{'over ' * (each.ours.high == math.inf)}{number(each.ours.value, 1)} on "
        f"{title(each.claim.key.dataset)} (the paper: {number(each.claim.paper)})"
        for each in cells("table08.*.seeds")
    ]
    return f"The seeds needed are {listed(parts)}."


def _settings(cells: _Evidence) -> str:
    rows = cells("*.direction_marked_fastest")
    if not judged(rows):
        return ""
    return (
        f"Counted in steps, the setting that the paper marks is clearly the fastest in "
        f"{_counted(rows, REPRODUCED)} of {len(rows)} rows, another is clearly faster in "
        f"{_counted(rows, NOT_REPRODUCED)}, and {_counted(rows, INCONCLUSIVE)} show no clear order."
    )


def _similar_models(cells: _Evidence) -> str:
    names = {"samples": "samples", "neurons": "filters", "epochs": "epochs"}
    parts = [
        f"{_value(each.ours, 0)} in {names[each.claim.key.measure.removeprefix('direction_')]}"
        for each in cells("table12.*.direction_*")
    ]
    return f"The steps that the least similar twin saves on the most similar are {listed(parts)}."


def _retraining(cells: _Evidence) -> str:
    random, fgsm = (cells.one(f"figure10.*.direction_over_{x}") for x in ("random", "fgsm"))
    control = cells.measure(gains.figure10, "mnist", "", "lead", "over=control")
    return (
        f"The lead is {_value(random, 2)} points over random additions, {_value(fgsm, 2)} over "
        f"adversarial ones, and {number(control, 2)} over only training longer."
    )


def _pollution(cells: _Evidence) -> str:
    ours = cells.one("pollution.*")
    plain, noisy = (
        cells.measure(gains.pollution, "mnist", "MNI_C3", "identified", f"ranking={name}")
        for name in ("plain", "noisy")
    )
    explains = ours.value > plain and noisy - plain >= _NEARLY_ALL * (ours.value - plain)
    return (
        f"The generated inputs trace {_value(ours)}%. With no search, plain 9s trace {plain:.1f}% "
        f"and noisy 9s {noisy:.1f}%{', so noise alone explains the gain' * explains}."
    )


_SENTENCES: dict[str, Callable[[_Evidence], str]] = {
    "models": _models, "thousands": _thousands, "one-a-second": _one_a_second,
    "line-coverage": _line_coverage, "whole-test-set": _whole_test_set, "diversity": _diversity,
    "coverage-term": _coverage_term, "classes": _classes, "more-coverage": _more_coverage,
    "few-seeds": _few_seeds, "settings": _settings, "similar-models": _similar_models,
    "retraining": _retraining, "pollution": _pollution,
}  # fmt: skip


def _why_unjudged(cells: Sequence[Finding]) -> str:
    ran = [each for each in cells if each.verdict != NOT_RUN and not each.holds_by_construction]
    chief = [each for each in ran if each.verdict == NOT_COMPARABLE]
    reasons = [
        Counter(each.note.partition(";")[0] for each in own).most_common(1)[0][0].rstrip(".")
        for own in (judged(cells), chief or ([] if judged(cells) else ran or cells))
        if own
    ]
    return f"It has no verdict: {'; '.join(reasons)}."


def sentence(results: Results, conclusion: Conclusion) -> str:
    parts = []
    if any(not math.isnan(each.ours.value) for each in conclusion.cells):
        parts.append(_SENTENCES[conclusion.id](_Evidence(results, conclusion)))
    if conclusion.verdict == UNJUDGED:
        parts.append(_why_unjudged(conclusion.cells))
    return (
        " ".join(parts).strip() or "Nothing was found within the budget, or the seeds were too few."
    )


def rests_on(conclusion: Conclusion) -> str:
    """The datasets whose cells were judged."""
    bases: dict[str, str] = {}
    for each in judged(conclusion.cells):
        dataset = each.claim.key.dataset
        name = (
            each.ours.note.removeprefix("on ").partition(";")[0]
            if dataset == "all"
            else title(dataset)
        )
        bases[name] = "" if each.basis == PAPER else " (substitute)"
    return ", ".join(name + basis for name, basis in bases.items())


def on_readings(results: Results, conclusion: Conclusion) -> str:
    count, parts = len(conclusion.under), []
    turns = [
        f"“{results.readings[name].reading}” ({verdict})"
        for name, verdict in conclusion.turned.items()
    ]
    if turns:
        tried = f"{len(turns)} of the {count} other readings" if count > 1 else "the other reading"
        parts.append(f"The verdict turns under {tried}: {listed(turns)}.")
    elif count:
        every = {1: "the other reading", 2: "both other readings"}
        parts.append(f"The verdict stands under {every.get(count, f'all {count} other readings')}.")
    if waiting := len(conclusion.waiting):
        more = "more" if count else "other"
        parts.append(f"`./run readings` tries {waiting} {more} reading{'s' * (waiting > 1)}.")
    return " ".join(parts) or "No other reading touches it."
