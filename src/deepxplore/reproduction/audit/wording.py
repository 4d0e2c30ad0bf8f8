"""Numbers as they stand in sentences and tables."""

import itertools
import math
from collections.abc import Iterable, Sequence

from deepxplore.reproduction.audit.estimates import Estimate
from deepxplore.reproduction.audit.numbers import DIRECTION, Judged, Key, papers_values
from deepxplore.reproduction.audit.results import title
from deepxplore.reproduction.basis import PAPER

NEARLY_ALL = 0.75  # a control that gives this share of a result is said to explain it
_WORDS = {
    "no_coverage": "λ₂ = 0", "adversarial": "FGSM", "fgsm": "FGSM", "pgd": "PGD",
    "deepxplore": "DeepXplore", "plain": "plain test 9s", "clean_model": "the clean model",
    "noisy": "noisy test 9s", "brightness": "random brightness", "dlfuzz": "DLFuzz",
    "figure09": "Figure 9", "figure10": "Figure 10", "pollution": "Pollution",
    "score": "the score", "judged": "the judged input", "found_when": "what counts as found",
    "neuron_draw": "the neuron's draw", "scaling": "the scaling", "weights": "the weights",
    "lambda1": "λ₁", "lambda2": "λ₂", "light": "lighting", "whole_test_set": "Whole test set",
    "deephunter": "DeepHunter", "sweep": "15 brightnesses",
    "authors_examples": "The authors' pictures",
    **{f"table{number:02}": f"Table {number}" for number in range(1, 13)},
}  # fmt: skip


def words(name: str) -> str:
    return _WORDS.get(name, name.replace("_", " "))


def set_to(name: str, value: str) -> str:
    return f"{words(name)}{' = ' if value[:1].isdigit() else ' '}{words(value)}"


def marked(dataset: str, basis: str) -> str:
    return title(dataset) + f" ({basis})" * (basis != PAPER)


def written(value: float | str, digits: int | None = None) -> str:
    if isinstance(value, str):
        return value
    if math.isnan(value):
        return "-"
    value *= 1 + 1e-9  # a half goes up, on whichever side of it the arithmetic has left it
    if digits is None:
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return f"{round(value, digits) + 0.0:,.{digits}f}"


def listed(parts: Iterable[str]) -> str:
    *first, last = list(parts) or [""]
    return f"{', '.join(first)} and {last}" if first else last


def span(values: Iterable[float | str], digits: int = 0) -> str:
    numbers = [float(value) for value in values]
    return " to ".join(dict.fromkeys(written(end(numbers), digits) for end in (min, max)))


def with_interval(estimate: Estimate, digits: int = 1) -> str:
    value = written(estimate.value, digits)
    if not -math.inf < estimate.low < estimate.high < math.inf:
        return value
    return f"{value} [{written(estimate.low, digits)}, {written(estimate.high, digits)}]"


def told_apart(keys: Sequence[Key]) -> list[str]:
    """A short name for each: its model or dataset, and whatever else not all of them share."""
    parts = []
    for key in keys:
        measure = (
            key.measure.replace("direction_neurons", "filters").removeprefix(DIRECTION).split("_")
        )
        setting = (word for pair in key.setting for word in pair)
        parts.append([" ".join(map(words, x)) for x in ([key.item], measure, setting)])
    varies = [len(set(column)) > 1 for column in zip(*parts, strict=True)]
    return [
        " ".join(filter(None, (key.model or title(key.dataset), *itertools.compress(rest, varies))))
        for key, rest in zip(keys, parts, strict=True)
    ]


def plural(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"


def digits_of(number: Judged) -> int:
    """As many decimals as tell it from the paper's. Every list of numbers has the same."""
    size = abs(number.printed.mark) if number.printed.value != "timeout" else 100
    return max(number.printed.decimals, 0 if size >= 50 else 1 if size > 1.5 else 2)


def ours_of(number: Judged) -> str:
    ours, digits = number.ours, digits_of(number)
    side = "over " if ours.high == math.inf else "under " if ours.low == -math.inf else ""
    return ours.text or side + with_interval(ours, digits)


def papers_of(number: Judged) -> str:
    printed = number.printed
    if not printed.is_direction:
        return " / ".join(map(written, papers_values(printed.key)))
    size = "" if math.isnan(printed.difference) else f", by {written(printed.difference)}"
    return str(printed.value).replace(">", "above") + size


def verdict_in_words(number: Judged) -> str:
    """One value can bear out the direction of a claim, and fall short of its size."""
    if number.holds_by_construction:
        return "true by construction"
    return "direction " * number.printed.is_direction + number.verdict
