"""The paper's claims in words, each judged from the cells of the ledger that it rests on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from deepxplore.reproduction.audit.claims import claims_in_words
from deepxplore.reproduction.audit.findings import Finding, findings
from deepxplore.reproduction.audit.readings import other_findings, touches
from deepxplore.reproduction.audit.results import Results
from deepxplore.reproduction.audit.verdicts import (
    INCONCLUSIVE,
    NOT_REPRODUCED,
    REPRODUCED,
    TOO_FEW,
)

HOLDS, IN_PART = "holds", "holds in part"
DOES_NOT_HOLD, UNJUDGED = "does not hold", "cannot be judged here"
CONCLUSIONS = (HOLDS, IN_PART, DOES_NOT_HOLD, UNJUDGED)


@dataclass(frozen=True)
class Conclusion:
    id: str
    claim: str
    page: int
    section: str  # the table or figure that it is about
    cells: list[Finding]
    verdict: str
    under: dict[str, str]  # its verdict under each other reading that has been run
    waiting: list[str]  # the readings that touch it, and have not been run

    @property
    def turned(self) -> dict[str, str]:
        return {name: verdict for name, verdict in self.under.items() if verdict != self.verdict}

    @property
    def datasets(self) -> list[str]:
        return list(dict.fromkeys(each.claim.key.dataset for each in judged(self.cells)))


def judged(cells: Sequence[Finding]) -> list[Finding]:
    """Those that bear on the claim. A sample that is too small raises no doubt about it."""
    return [
        each
        for each in cells
        if each.verdict in (REPRODUCED, NOT_REPRODUCED, INCONCLUSIVE)
        and not each.holds_by_construction
        and not each.note.startswith(TOO_FEW)
    ]


def conclude(cells: Sequence[Finding]) -> str:
    """A claim that states a number holds only in part where just its direction can be judged."""
    counts = Counter(each.verdict for each in judged(cells))
    if not counts[REPRODUCED]:
        return DOES_NOT_HOLD if counts[NOT_REPRODUCED] else UNJUDGED
    numbers = [each for each in cells if each.claim.kind != "direction"]
    is_whole = counts[REPRODUCED] == counts.total() and (not numbers or judged(numbers))
    return HOLDS if is_whole else IN_PART


def _conclusion(results: Results, worded: dict[str, str], found: list[Finding]) -> Conclusion:
    patterns = worded["cells"].split()
    cells = [x for x in found if any(fnmatchcase(x.claim.id, each) for each in patterns)]
    under, waiting = {}, []
    for name, others in other_findings(results).items():
        changed = {each.claim.id: each for each in others}
        if any(each.claim.id in changed for each in cells):
            under[name] = conclude([changed.get(each.claim.id, each) for each in cells])
        elif any(touches(results.files_of(name), each.claim) for each in cells):
            waiting.append(name)
    described = (worded["id"], worded["claim"], int(worded["page"]), worded["section"])
    return Conclusion(*described, cells, conclude(cells), under, waiting)


def conclusions(results: Results) -> list[Conclusion]:
    """A run of the earlier protocol has none."""
    if results.earlier:
        return []
    found = findings(results)
    return [_conclusion(results, worded, found) for worded in claims_in_words()]
