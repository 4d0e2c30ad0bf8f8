"""What is said of a claim beside its verdict."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

from deepxplore.reproduction.audit.claims import (
    CLAIM_VERDICTS,
    UNJUDGED,
    Claim,
    Findings,
    JudgedClaim,
    judged,
    tally,
)
from deepxplore.reproduction.audit.combinations import combinations_of, effects, farthest
from deepxplore.reproduction.audit.numbers import NOT_COMPARABLE, NOT_REPRODUCED, REPRODUCED, Judged
from deepxplore.reproduction.audit.results import Results, title
from deepxplore.reproduction.audit.wording import listed, plural, span, told_apart, words, written
from deepxplore.reproduction.basis import SUBSTITUTE
from deepxplore.reproduction.datasets.dataset import datasets

PAPERS_MODELS = 15
_SETTLED = (REPRODUCED, NOT_REPRODUCED)


def _reason(number: Judged) -> str:
    return number.note.partition(";")[0].rstrip(".")


def _named(claim: JudgedClaim) -> list[str]:
    """Which numbers are reproduced, which fail and which are open, with the reasons."""
    deciding = [each for each in claim.numbers if each.decides]
    groups: dict[str, dict[str, list[str]]] = {"Reproduced": {}, "Not reproduced": {}, "Open": {}}
    for each, name in zip(deciding, told_apart([x.key for x in deciding]), strict=True):
        side = each.verdict.capitalize() if each.verdict in _SETTLED else "Open"
        why = "" if each.verdict == REPRODUCED else f" ({_reason(each)})"
        groups[side].setdefault(why, []).append(name)
    return [
        f"{side}: {'; '.join(listed(names) + why for why, names in reasons.items())}."
        for side, reasons in groups.items()
        if reasons and (side != "Reproduced" or groups["Not reproduced"] or groups["Open"])
    ]


def _to_settle(claim: JudgedClaim) -> str:
    if any(each.is_awaited for each in claim.numbers):
        return "Running its experiment would settle it."
    if any(each.decides for each in claim.numbers):
        return "More seeds, runs or trainings would settle it."
    if any(each.verdict == NOT_COMPARABLE for each in claim.numbers):
        return "Only the paper's data, models and whole training set can settle it."
    return f"It has no verdict: {_reason(claim.numbers[0])}."


def rests_on(*claims: JudgedClaim) -> str:
    """The models and datasets whose numbers decide."""
    trials = [
        x.trials for claim in claims for x in claim.numbers if x.decides and x.trials is not None
    ]
    models = {
        (dataset, model)
        for table in trials
        for dataset, lines in table.groupby("dataset")
        for model in lines.get("model", range(3))
    }
    counts = Counter(dataset for dataset, _ in models)
    names = listed(title(name) for name in datasets() if name in counts)
    count = sum(min(each, 3) for each in counts.values())  # some trials name no model
    return f"{count} of the {PAPERS_MODELS} models ({names})" * bool(models)


def _on_substitutes(claim: JudgedClaim) -> str:
    shown = [x for x in claim.numbers if x.on_substitute and not x.printed.by_construction]
    # A mean over the datasets stands in for the paper's even where none of them is a substitute.
    shown = [x for x in shown if x.key.dataset != "all" and not math.isnan(x.ours.value)]
    if not shown:
        return ""
    cases = plural(len(shown), "case")
    if shown[0].printed.is_direction:
        met, missed = ([x.on_substitute for x in shown].count(y) for y in _SETTLED)
        what = f"bear it out in {met or 'none'} of {cases}, and clearly fail in {missed or 'none'}"
        what = what if met or missed else f"leave it open in {cases}"
    elif unfinished := sum(each.ours.high == math.inf for each in shown):
        what = f"ran out of our budget in {unfinished} of {cases}"
    else:
        what = f"give {span(each.ours.value for each in shown)} ({shown[0].printed.unit})"
    return f"Substitutes, which decide nothing, {what}."


def sentence(results: Results, claim: JudgedClaim) -> str:
    """Ours beside the paper's, the reason for the verdict, and what it rests on."""
    found, basis = Findings(results, judged(results, claim.experiment)), rests_on(claim)
    measured = [each for each in found() if claim.claim.rests_on(each.key)]
    parts = [claim.claim.sentence(found) if measured else "", *_named(claim)]
    parts += [_to_settle(claim)] if claim.verdict == UNJUDGED else []
    if basis:
        parts += [f"It rests on {basis}.", _on_substitutes(claim)]
    elif any(each.basis == SUBSTITUTE for each in measured):
        parts.insert(0, "These figures are from substitutes, which decide nothing.")
    return " ".join(filter(None, parts))


def on_readings(results: Results, claim: JudgedClaim) -> str:
    parts, count = [], len(claim.under)
    turns = [f"“{results.readings[x].reading}” ({verdict})" for x, verdict in claim.turned.items()]
    verdicts, tried = list(claim.under.values()), plural(count, "other reading")
    if turns:
        moves = "is settled" if claim.verdict == UNJUDGED else "turns"
        parts.append(f"The verdict {moves} under {len(turns)} of {tried}: {listed(turns)}.")
    elif count:
        tallied = (f"“{x}” under {verdicts.count(x)}" for x in dict.fromkeys(verdicts))
        parts.append(f"Of {tried}, none turns the verdict. It is {listed(tallied)}.")
    if claim.waiting:
        parts.append(f"The target `readings` tries {plural(len(claim.waiting), 'more reading')}.")
    return " ".join(parts) or "No other reading touches it."


def on_combinations(results: Results, claim: Claim) -> str:
    """Its support, the points that move its weakest number most, and whether any gets there."""
    if not (combined := combinations_of(results, claim)):
        return ""
    place, count = farthest(combined), len(combined)
    name = told_apart([x.key for x in combined[0].numbers])[place]
    numbers = [each.numbers[place] for each in combined]
    digits = 0 if numbers[0].printed.mark >= 50 else 1
    moves = []
    for point, means in list(effects(combined, place).items())[:2]:
        (least, low), *_, (most, high) = sorted((value, level) for level, value in means.items())
        if most > least:
            ends = f"{written(least, digits)} ({low}) to {written(most, digits)} ({high})"
            moves.append(f"{words(point)}, from {ends}")
    verdicts = [each.verdict for each in combined]
    under = listed(f"{x} under {verdicts.count(x)}" for x in CLAIM_VERDICTS if x in verdicts)
    sign = -1 if numbers[0].printed.rule == "cost" else 1
    is_there = [
        sign * x.ours.value >= sign * x.printed.mark and x.ours.high < math.inf for x in numbers
    ]
    moved = f" On average, the number for {name} moves most with {', and then with '.join(moves)}."
    held = f"Of {count} combinations, it {under}."
    printed = numbers[0].printed
    is_our_bar = printed.is_direction and math.isnan(printed.difference)
    mark = f"{'our bar of' if is_our_bar else 'the claimed'} {written(printed.mark)}"
    number = "That number" if moves else f"The number for {name}"
    reached = f"{number} reaches {mark} under {sum(is_there) or 'none'} of them."
    return f"{held}{moved * bool(moves)} {reached}".strip()


def in_all(numbers: Iterable[Judged]) -> str:
    counts = tally(numbers)
    shares = listed(f"{count} {verdict}" for verdict, count in counts.items())
    return f"The paper's {sum(counts.values())} printed numbers: {shares}."


def outcome(claims: Sequence[JudgedClaim], count: int) -> str:
    """Of the paper's `count` claims."""
    verdicts = [each.verdict for each in claims]
    parts = [
        f"{n} {x if n == 1 else x.replace('holds', 'hold').replace('does', 'do')}"
        for x in CLAIM_VERDICTS
        if (n := verdicts.count(x))
    ]
    rest = f"{count - len(claims)} have not been run" * (len(claims) < count)
    return f"Of the paper's {count} claims, {listed(filter(None, (*parts, rest)))}."


def on_data(results: Results, claims: Sequence[JudgedClaim]) -> str:
    """What the verdicts rest on, and what they do not."""
    if results.is_generated:
        return "The run is on generated data, which decides nothing."
    known, basis = [x for x in datasets() if x in results.ready], rests_on(*claims)
    stand_ins = listed(title(x) for x in known if results.basis(x) == SUBSTITUTE)
    absent = listed(title(x) for x in datasets() if x not in known)
    parts = (
        f"The verdicts rest on {basis}" if basis else "No number of this run decides a claim",
        stand_ins and f"{stand_ins} ran on substitutes, other data or models that decide nothing",
        absent and f"{absent} did not run",
    )
    return f"{'; '.join(filter(None, parts))}."
