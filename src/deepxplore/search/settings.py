"""Everything that decides what a search finds. The three searches are values of this class."""

import dataclasses
import math
from dataclasses import dataclass
from typing import Any

from deepxplore.errors import InputError

_CHOICES = {
    "score": ("probability", "logit", "margin", "random"),
    "neuron_draw": ("step", "seed"),
    "judge": ("valid", "raw"),
    "found_when": ("target", "outvoted", "apart", "any"),
    "moves": ("paper", "released", "guided"),
}
_LEAST = {
    "lambda1": 0, "lambda2": 0, "step": 1e-12, "threshold": 0, "max_steps": 1, "block": 1,
    "seed": 0, "target": 0, "shrink_passes": 0, "cycles": 1, "step_budget": 1, "max_found": 1,
    "coverage_goal": 0,
}  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class Settings:
    """See docs/own-models.md for each field. The batch size is not here: it changes no result."""

    search: str = "paper"
    lambda1: float = 1.0
    lambda2: float = 0.1
    step: float = 10.0
    threshold: float = 0.0
    max_steps: int = 100
    target: int | None = None
    seed: int = 0
    block: int = 100

    score: str = "probability"
    neuron_draw: str = "step"
    judge: str = "valid"
    found_when: str = "target"
    moves: str = "paper"
    shrink_passes: int = 0

    cycles: int = 1
    coverage_goal: float | None = None
    step_budget: int | None = None
    max_found: int | None = None

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in choices:
                raise InputError(f"{name} is {getattr(self, name)!r}. Choose from {choices}.")
        for name, least in _LEAST.items():
            value = getattr(self, name)
            if value is not None and not least <= value < math.inf:
                raise InputError(f"{name} is {value}. Give a number of at least {least}.")
        for name in ("threshold", "coverage_goal"):
            if (getattr(self, name) or 0) > 1:
                raise InputError(f"{name} is {getattr(self, name)}. Give a share from 0 to 1.")


SEARCHES = {
    "paper": Settings(),
    "released": Settings(
        search="released",
        score="logit",
        neuron_draw="seed",
        judge="raw",
        found_when="any",
        moves="released",
        max_steps=50,
    ),
    "strong": Settings(
        search="strong", score="margin", moves="guided", lambda2=0.0, shrink_passes=40
    ),
}


def settings_for(search: str, **changes: Any) -> Settings:
    if search not in SEARCHES:
        raise InputError(f"Unknown search '{search}'. Choose from: {', '.join(SEARCHES)}.")
    return dataclasses.replace(SEARCHES[search], **changes)
