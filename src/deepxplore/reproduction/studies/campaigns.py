"""The searches whose suites are kept: Table 2's, and those that the audit compares."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from deepxplore.reproduction.options import Count, Section
from deepxplore.reproduction.studies.searcher import Searcher
from deepxplore.search.methods.paper import RandomSteps
from deepxplore.search.settings import Settings


class Differences(Section):
    """`studies.differences` in the config."""

    released_steps: Count
    union: bool


@dataclass(frozen=True)
class Search:
    name: str  # starts with the arm, up to the first dash
    constraint: str
    settings: Settings


@dataclass(frozen=True)
class Campaign:
    """Searches on the same seeds, which are split into shards."""

    searches: Callable[[Searcher], list[Search]]
    seeds: str  # the keys of its counts in the config
    max_steps: str
    for_own: bool  # whether it runs on the user's own datasets

    @property
    def name(self) -> str:
        return self.searches.__name__

    @property
    def trials(self) -> tuple[str, str]:
        return self.name, f"{self.name}_examples"


def differences(searcher: Searcher) -> list[Search]:
    """Every constraint, with each model as the target."""
    return [
        Search(f"paper-{constraint}-{model.name}", constraint, replace(searcher.paper, target=n))
        for constraint in searcher.facts.constraints
        for n, model in enumerate(searcher.engine.models)
    ]


def comparison(searcher: Searcher) -> list[Search]:
    """The three methods and two controls, on equal budgets. Each seed draws its target."""
    paper, usual = searcher.paper, searcher.usual
    searches = [
        Search(f"{settings.method.name}-{constraint}", constraint, settings)
        for constraint in searcher.facts.constraints
        for settings in (paper, searcher.released, searcher.strong)
    ]
    controls = {
        "no_coverage": replace(paper, lambda2=0.0, always_track=True),
        "random": replace(paper, method=RandomSteps(**vars(paper.method))),
    }
    return searches + [Search(f"{arm}-{usual}", usual, each) for arm, each in controls.items()]


CAMPAIGNS = {
    campaign.name: campaign
    for campaign in (
        Campaign(differences, "counts.seeds", "counts.max_steps", for_own=True),
        Campaign(comparison, "counts.comparison_seeds", "counts.comparison_steps", for_own=False),
    )
}
