"""The paper's claims: how an experiment declares them, and the verdict on each."""

import functools
import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

from deepxplore.errors import InputError
from deepxplore.reproduction import folders
from deepxplore.reproduction.audit.estimates import Estimate
from deepxplore.reproduction.audit.numbers import (
    INCONCLUSIVE,
    NOT_COMPARABLE,
    NOT_REPRODUCED,
    NOT_RUN,
    REPRODUCED,
    Item,
    Judged,
    Key,
    matches,
    measured,
    printed_numbers,
)
from deepxplore.reproduction.audit.results import Results
from deepxplore.reproduction.audit.rules import RULES, judge
from deepxplore.reproduction.basis import PAPER

HOLDS, IN_PART = "holds", "holds in part"
DOES_NOT_HOLD, UNJUDGED = "does not hold", "cannot be judged here"
STEP_CAP = 100  # the first reading's
CLAIM_VERDICTS = (HOLDS, IN_PART, DOES_NOT_HOLD, UNJUDGED)


@dataclass(frozen=True)
class Findings:
    """What a claim's sentence is written from: the run, and its experiment's printed numbers."""

    results: Results
    numbers: list[Judged]

    def __call__(self, **parts: object) -> list[Judged]:
        """The measured numbers whose keys have these parts: on the paper's data, if it has any."""
        found = [
            x for x in self.numbers if matches(x.key, **parts) and not math.isnan(x.ours.value)
        ]
        has_deciders = any(each.decides for each in self.numbers)
        return [each for each in found if each.basis == PAPER or not has_deciders]

    def one(self, **parts: object) -> Estimate:
        return next((each.ours for each in self(**parts)), Estimate())


@dataclass(frozen=True)
class Claim:
    id: str
    page: int
    words: str
    rests_on: Callable[[Key], bool]  # picks its numbers from its experiment's paper.csv
    sentence: Callable[[Findings], str]  # what the run shows of it


@dataclass(frozen=True)
class Judge:
    """What an experiment's judge.py declares, as `JUDGE`, if the paper prints anything of it."""

    title: str
    place: int  # among the experiments, in the audit and the report
    numbers: Item  # ours, for the lines of its paper.csv
    claims: Sequence[Claim] = ()
    trials: str = ""  # the kind that other readings replace, if not named as the folder is
    least_steps: int = STEP_CAP  # a search that gives its seeds fewer is cut short


@functools.cache
def judges() -> dict[str, Judge]:
    found = folders.modules("experiments", "judge").items()
    declared = {name: module.JUDGE for name, module in found if hasattr(module, "JUDGE")}
    for name, each in declared.items():
        printed, path = printed_numbers().get(name, []), f"experiments/{name}/paper.csv"
        for line in (x for x in printed if x.rule not in RULES):
            raise InputError(f"{path}: {line.id} has no known rule. Choose from {list(RULES)}.")
        for claim in (x for x in each.claims if not any(x.rests_on(y.key) for y in printed)):
            raise InputError(f"{path}: the claim '{claim.id}' rests on none of its lines. Add one.")
    return dict(sorted(declared.items(), key=lambda pair: pair[1].place))


@functools.lru_cache(maxsize=64)
def judged(results: Results, experiment: str) -> list[Judged]:
    """Each line of the experiment's paper.csv, with our number and the verdict."""
    declared, numbers = judges()[experiment], []
    ours = measured(results, declared.numbers)
    for paper in printed_numbers().get(experiment, []):
        dataset = paper.key.dataset
        if paper.key in ours:
            # Another reading may have a cap of its own.
            least_steps = 0 if results.replaced else declared.least_steps
            numbers.append(judge(paper, ours[paper.key], least_steps))
        else:
            why = results.why_missing(dataset) or "the run has no trials for it"
            due = dataset in results.ready and results.basis(dataset) == PAPER
            numbers.append(
                Judged(paper.key, printed=paper, verdict=NOT_RUN, note=why, is_awaited=due)
            )
    return numbers


def all_judged(results: Results) -> list[Judged]:
    return [number for experiment in judges() for number in judged(results, experiment)]


def tally(numbers: Iterable[Judged]) -> dict[str, int]:
    """Each printed number once, unless we inferred a setting from it or any run would give it."""
    values = (x for x in numbers if not (x.printed.is_direction or x.printed.rule == "used up"))
    counted = (x for x in values if not x.printed.by_construction or x.verdict == NOT_REPRODUCED)
    counts = Counter({each.key: each.verdict for each in counted}.values())
    always = (REPRODUCED, NOT_REPRODUCED, INCONCLUSIVE, NOT_COMPARABLE)
    return {x: counts[x] for x in (*always, NOT_RUN) if counts[x] or x in always}


def _touches(replaced: Collection[str], experiment: str, key: Key) -> bool:
    """Whether the number rests on any of these trials, which are named `<kind>/<dataset>`."""
    kind = judges()[experiment].trials or experiment
    datasets = [name.partition("/")[2] for name in replaced if name.startswith(f"{kind}/")]
    return key.dataset in datasets or (key.dataset == "all" and bool(datasets))


@functools.lru_cache(maxsize=64)
def under_reading(results: Results, reading: str) -> dict[str, Judged]:
    """By id, the numbers that it touches, as far as it has been run. Seconds are left out."""
    other = results.under(reading)
    return {
        number.printed.id: number
        for experiment in judges()
        if _touches(other.replaced, experiment, Key("", "all", "", ""))
        for number in judged(other, experiment)
        if _touches(other.replaced, experiment, number.key) and number.printed.rule != "seconds"
    }


def verdict_of(numbers: Sequence[Judged]) -> str:
    """A number that is still open can settle a claim later, and never reverse it."""
    verdicts = {each.verdict for each in numbers if each.decides}
    if verdicts >= {REPRODUCED, NOT_REPRODUCED}:
        return IN_PART
    if verdicts in ({REPRODUCED}, {NOT_REPRODUCED}):
        return HOLDS if REPRODUCED in verdicts else DOES_NOT_HOLD
    return UNJUDGED


@dataclass(frozen=True)
class JudgedClaim:
    claim: Claim
    experiment: str
    numbers: list[Judged]
    verdict: str
    under: dict[str, str]  # its verdict under each other reading that has been run
    waiting: list[str]  # the readings that touch it, and have not been run

    @property
    def turned(self) -> dict[str, str]:
        """The readings that give another verdict. One that leaves the claim open gives none."""
        return {name: x for name, x in self.under.items() if x not in (UNJUDGED, self.verdict)}


def _judged_claim(results: Results, experiment: str, claim: Claim) -> JudgedClaim:
    numbers = [each for each in judged(results, experiment) if claim.rests_on(each.key)]
    under, waiting = {}, []
    for reading in results.readings:
        changed = under_reading(results, reading)
        if any(each.printed.id in changed for each in numbers):
            under[reading] = verdict_of([changed.get(each.printed.id, each) for each in numbers])
        elif any(_touches(results.files_of(reading), experiment, each.key) for each in numbers):
            waiting.append(reading)
    return JudgedClaim(claim, experiment, numbers, verdict_of(numbers), under, waiting)


def judged_claims(results: Results) -> list[JudgedClaim]:
    """In the order of the paper's pages."""
    found = [
        _judged_claim(results, name, x) for name, each in judges().items() for x in each.claims
    ]
    return sorted(found, key=lambda each: each.claim.page)
