"""The searches whose suites are kept: Table 2's, and those that the audit compares."""

from dataclasses import dataclass

from deepxplore.search.settings import Settings
from deepxplore.studies.searcher import Searcher


@dataclass(frozen=True)
class Search:
    name: str  # starts with the arm, up to the first dash
    constraint: str
    settings: Settings


def differences(searcher: Searcher, max_steps: int) -> list[Search]:
    """Every constraint, with each model as the target."""
    return [
        Search(
            f"paper-{constraint}-{network.name}",
            constraint,
            searcher.settings(max_steps=max_steps, target=target),
        )
        for constraint in searcher.facts.constraints
        for target, network in enumerate(searcher.engine.networks)
    ]


def comparison(searcher: Searcher, max_steps: int) -> list[Search]:
    """The three searches and two controls, on equal budgets. Each seed draws its target."""
    searches = [
        Search(f"{arm}-{constraint}", constraint, searcher.settings(arm, max_steps=max_steps))
        for constraint in searcher.facts.constraints
        for arm in ("paper", "released", "strong")
    ]
    controls = {
        "no_coverage": searcher.settings(max_steps=max_steps, lambda2=0.0),
        "random": searcher.settings(max_steps=max_steps, score="random"),
    }
    usual = searcher.usual
    return searches + [Search(f"{arm}-{usual}", usual, each) for arm, each in controls.items()]


CAMPAIGNS = {"differences": differences, "comparison": comparison}
