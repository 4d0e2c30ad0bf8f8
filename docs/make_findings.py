"""Write docs/findings.md: the words of findings.md.jinja, with the reference run's numbers."""

import re
from pathlib import Path

import jinja2
import pandas as pd

from deepxplore.reproduction.audit.claims import (
    HOLDS,
    UNJUDGED,
    all_judged,
    judged_claims,
    under_reading,
)
from deepxplore.reproduction.audit.combinations import combinations_of
from deepxplore.reproduction.audit.estimates import Estimate
from deepxplore.reproduction.audit.results import Results
from deepxplore.reproduction.audit.wording import listed, ours_of, span, with_interval, written
from deepxplore.reproduction.experiments.input_coverage.judge import equally_many
from deepxplore.reproduction.report.sentences import in_all, outcome

PAGE = Path(__file__).with_name("findings.md")
RUN = Results(PAGE.parents[1] / "results/reference")
CLAIMS = {each.claim.id: each for each in judged_claims(RUN)}
NUMBERS = {each.printed.id: each for each in all_judged(RUN)}


def claim(name: str) -> str:
    judged = CLAIMS[name]
    heading = f"{judged.claim.words.removesuffix('.')} (p. {judged.claim.page})"
    return f"### {heading}\n\n**It {judged.verdict}.**"


def support(name: str) -> str:
    """How far the verdict stands under other readings of the paper."""
    judged, parts = CLAIMS[name], []
    if verdicts := [each.verdict for each in combinations_of(RUN, judged.claim)]:
        figure = f"../results/reference/figures/combinations_{name.replace('-', '_')}.png"
        held, undecided = verdicts.count(HOLDS) or "none", verdicts.count(UNJUDGED)
        rest = f", and {undecided} leave it open" if undecided else ""
        parts.append(f"It holds under [{held} of {len(verdicts)} combinations]({figure}){rest}.")
    others = {x: y for x, y in judged.under.items() if y != judged.verdict}
    for verdict in dict.fromkeys(others.values()):
        names = (f"“{RUN.readings[x].reading}”" for x, y in others.items() if y == verdict)
        parts.append(f"Under {listed(names)}, it {verdict}.")
    if judged.under and not others:
        parts.append("No single other reading changes the verdict.")
    return " ".join(parts)


def ours(name: str, reading: str = "") -> str:
    """Beside the printed number with this id."""
    return ours_of((under_reading(RUN, reading) if reading else NUMBERS)[name])


def paper(name: str) -> str:
    return written(NUMBERS[name].printed.mark)


def cell(table: str, measure: str, where: str, digits: int = 0, interval: bool = False) -> str:
    """Of the stored table's line that `where` matches, or the span of several."""
    lines = pd.read_csv(RUN.folder / f"tables/{table}.csv")
    names = lines[["dataset", "model", "setting"]].astype("string").fillna("").agg(" ".join, axis=1)
    lines = lines[names.str.contains(where) & lines[measure].notna()]
    if interval:
        (line,) = lines[[measure, f"{measure}_low", f"{measure}_high"]].to_numpy()
        return with_interval(Estimate(*line), digits)
    return span(lines[measure], digits)


def across(name: str, weights: str = "") -> str:
    """The span of a number over the combinations, or over those with such weights."""
    lines = pd.read_csv(RUN.folder / "combinations.csv")
    return span(lines[name][lines.weights.str.startswith(weights)].dropna(), 1)


def curve(kind: str, dataset: str, method: str) -> str:
    """A line of Figure 9, as the cells of a table."""
    trials = RUN.of(kind, dataset)
    trials = equally_many(trials) if "wanted" in trials else trials
    means = trials[trials.method == method].groupby("threshold").coverage.mean()
    return " | ".join(written(100 * each, 1) for each in means)


def page() -> str:
    words = PAGE.with_suffix(".md.jinja").read_text("utf-8")
    template = jinja2.Template(words, undefined=jinja2.StrictUndefined, keep_trailing_newline=True)
    text = template.render(
        {each.__name__: each for each in (claim, support, ours, paper, cell, across, curve)},
        outcome=outcome(list(CLAIMS.values()), len(CLAIMS)),
        tally=in_all(NUMBERS.values()),
    )
    return re.sub(r"(?<=[\s\[])-(?=\d)", "\N{MINUS SIGN}", text)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
