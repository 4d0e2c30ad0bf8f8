"""The searches that the config's entries stand for."""

import inspect
from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

from deepxplore.constraints.base import Constraint
from deepxplore.coverage.criterion import Criterion
from deepxplore.coverage.deepgauge_guides import CRITERIA
from deepxplore.errors import InputError
from deepxplore.io.named import imported
from deepxplore.reproduction.benchmark.options import Contender
from deepxplore.reproduction.studies.campaigns import Search
from deepxplore.reproduction.studies.searcher import Searcher
from deepxplore.reproduction.studies.subject import Subject
from deepxplore.search.methods.base import Method
from deepxplore.search.methods.registry import METHODS

Part = TypeVar("Part", Method, Criterion)


def _made(
    name: str,
    base: type[Part],
    known: Mapping[str, type[Part]],
    contender: Contender,
    subject: Subject,
) -> Part:
    """A class that takes a `reference` is given the training inputs."""
    arguments: dict[str, object] = dict(contender.arguments)
    try:
        make = known[name] if name in known else imported(name)
        if "reference" in inspect.signature(make).parameters:
            arguments["reference"] = subject.dataset.splits.get("train", subject.test).inputs
        part = make(**arguments)
    except Exception as error:  # a user's code may raise anything
        raise InputError(
            f"{name}: {type(error).__name__}: {error}. Mend it, or its entry in the config."
        ) from error
    if not isinstance(part, base):
        raise InputError(f"{name}: it is no {base.__name__}. Derive it from dx.{base.__name__}.")
    return part


def criterion_of(contender: Contender, subject: Subject) -> Criterion:
    assert contender.criterion
    return _made(contender.criterion, Criterion, CRITERIA, contender, subject)  # type: ignore[type-abstract]


def _extra_constraints(searcher: Searcher) -> list[str]:
    """Pictures are also searched with no constraint, which is what the baselines were made for."""
    return ["none"] if "light" in searcher.facts.constraints else []


def standard_searches(searcher: Searcher) -> list[Search]:
    """Those that the default run lacks."""
    return [
        Search(f"{settings.method.name}-{constraint}", constraint, settings)
        for constraint in _extra_constraints(searcher)
        for settings in (searcher.paper, searcher.released, searcher.strong)
    ]


def searches_of(searcher: Searcher, arm: str, contender: Contender) -> list[Search]:
    """A criterion that is named alone takes neuron coverage's place in the paper's search."""
    settings, subject = searcher.paper, searcher.subject
    if contender.method:
        settings = searcher.settings_for(
            _made(contender.method, Method, METHODS, contender, subject)
        )
    if contender.criterion:
        criterion = criterion_of(contender, subject)
        settings = replace(settings, criterion=criterion, lambda2=searcher.config.lambda2)
    names = [*searcher.facts.constraints, *_extra_constraints(searcher)]
    return [Search(f"{arm}-{constraint}", constraint, settings) for constraint in names]


def constraint_of(searcher: Searcher, search: Search) -> Constraint:
    """A method with no form of its own for a constraint gets the paper's, such as black dirt."""
    constraint = searcher.constraint(search.constraint)
    if type(search.settings.method).constrain is not Method.constrain:
        return constraint
    return searcher.paper.method.constrain(constraint, searcher.engine.models)
