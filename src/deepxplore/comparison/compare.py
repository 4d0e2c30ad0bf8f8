"""Two models on the same inputs: first as those are, and then under a search."""

from collections.abc import Sequence

import numpy as np

from deepxplore import rows
from deepxplore.comparison.misleading import ease_of, search_both
from deepxplore.comparison.result import ROLES, Comparison
from deepxplore.comparison.scores import score_table
from deepxplore.constraints import fitting
from deepxplore.constraints.base import Constraint
from deepxplore.constraints.features import AddFeatures
from deepxplore.constraints.pictures import Light
from deepxplore.errors import InputError, notice
from deepxplore.io.classes import ClassNames
from deepxplore.io.labels import AnyLabels, answers_of
from deepxplore.io.load import AnyInputs, Inputs
from deepxplore.io.models import ModelSource, load_all
from deepxplore.layout import looks_like_picture
from deepxplore.networks.model import (
    Model,
    outputs_of,
    require_comparable,
    require_gradients,
    task_name,
)
from deepxplore.rows import Array
from deepxplore.search import oracles
from deepxplore.search.oracles import Oracle, Tolerance
from deepxplore.suites.context import with_answers, with_names


def usual_constraint_name(models: Sequence[Model], inputs: Inputs) -> str:
    shape = inputs.rows.shape[1:]
    if len(shape) == 1:
        return "features"
    steers = any(model.has_gradient for model in models)
    return "light" if looks_like_picture(shape, inputs.channels_first) and not steers else "none"


def _usual_constraint(models: Sequence[Model], inputs: Inputs) -> Constraint:
    if rows.is_sparse(inputs.rows):
        return AddFeatures(np.ones(inputs.rows.shape[1], bool))
    name = usual_constraint_name(models, inputs)
    return fitting.named_constraint(name, inputs, models[0].preprocess)


def _usual_oracle(model: Model, outputs: Array, labels: Array | None) -> Oracle:
    """A gap that is smaller than the old model's own error is no news."""
    # With labels of 0 and 1, the one value may well be a logit.
    is_measured = model.regression and labels is not None and not np.isin(labels, (0, 1)).all()
    if is_measured and (error := float(np.abs(outputs[:, 0] - labels).mean())):
        notice(f"values differ beyond {error:.3g}, which is OLD's mean error. --tolerance sets it.")
        return Tolerance(error)
    return oracles.usual_oracle(model)


def _spread(among: Array, count: int) -> Array:
    """Evenly through the inputs, since files are often sorted by class."""
    return np.asarray(among[np.linspace(0, len(among) - 1, min(count, len(among))).astype(int)])


def _limit_of_search(
    models: Sequence[Model], constraint: Constraint, inputs: Inputs
) -> tuple[bool, str]:
    """Whether these models can be searched, and what a reader must know about it."""
    blind = [role for role, model in zip(ROLES, models, strict=True) if not model.has_gradient]
    is_light = isinstance(constraint, Light)
    if len(blind) == 2:
        return is_light, "" if is_light else "Nothing was searched: neither model has a gradient."
    try:
        require_gradients(models, inputs.rows)
    except InputError as error:  # the verdict does not need the search
        return False, f"Nothing was searched. {error}"
    if blind and not is_light:
        return (
            True,
            f"{blind[0]} has no gradient of its own, which may make it seem the harder one.",
        )
    return True, ""


def compare(
    old: ModelSource,
    new: ModelSource,
    inputs: AnyInputs,
    *,
    labels: AnyLabels = None,
    classes: ClassNames | None = None,
    max_drop: float = 0.02,
    max_disputed: float | None = None,
    preprocess: str | None = None,
    oracle: Oracle | None = None,
    constraint: Constraint | None = None,
    epsilon: float | None = None,
    search_seeds: int = 200,
    max_steps: int = 100,
    seed: int = 0,
    progress: bool = False,
) -> Comparison:
    """Say whether the new model is worse than the old one, and where.

    Args:
        old: Anything that `load_model` takes or returns.
        new: The same, for the same task.
        inputs: Anything that `read_inputs` takes or returns. Neither model should have been trained
            on them.
        labels: As for `read_inputs`. Without them, only disputes are counted.
        classes: As for `read_inputs`.
        max_drop: NEW is worse only if its accuracy falls by more than this, or if a regressor's
            error rises by more than this share.
        max_disputed: Fail if the share of inputs in dispute is above this by more than chance.
        preprocess: What the models expect of pixels, as for `generate`.
        oracle: What a dispute is. For regressors with labels, the default is a `Tolerance` of the
            old model's mean absolute error.
        constraint: How the search may change an input. By default a table's columns keep their
            types and ranges, and any other input only its range.
        epsilon: The most that the search may move any value.
        search_seeds: From how many of the inputs to search. With 0, there is no search.
        max_steps: The most steps for each seed and model.
        seed: Of all random draws.
        progress: Whether to show a progress bar.

    Raises:
        InputError: If the models, the inputs and the labels do not fit together.
    """
    for name, share in (("max_drop", max_drop), ("max_disputed", max_disputed or 0)):
        if not 0 <= share < 1:
            raise InputError(f"{name} is {share}. Give a share below 1, such as 0.02 for 2%.")
    if search_seeds < 0 or search_seeds % 1:
        raise InputError(f"search_seeds is {search_seeds}. Give a whole number of at least 0.")
    if constraint is not None:
        fitting.require_constraint(constraint)
    task = oracles.task_of(oracle)
    models, read = load_all(
        [old, new], inputs, preprocess=preprocess, task=task, labels=labels, classes=classes
    )
    if not rows.count(read.rows):
        raise InputError("There are no inputs. Give at least one.")
    require_comparable(models)
    read, first = fitting.in_rules_order(read, constraint), models[0]
    outputs = outputs_of(models, read.rows)
    oracle = oracle or _usual_oracle(first, outputs, read.labels)
    is_disputed, said, scores = oracle.disputed(outputs), answers_of(first, outputs), None
    is_seed = ~is_disputed
    if read.labels is not None:
        scores = score_table(task_name(first), said, read.labels, read.class_names, max_drop)
        if not first.regression:  # a model that is wrong already cannot be misled
            is_seed &= rows.flat(said[:, 0] == read.labels).all(axis=1)

    constraint = fitting.fitted(constraint or _usual_constraint(models, read), read, epsilon)
    can_search, remark = _limit_of_search(models, constraint, read) if search_seeds else (False, "")
    chosen = _spread(np.flatnonzero(is_seed), int(search_seeds) * can_search)
    disputed = np.flatnonzero(is_disputed)
    settings = {"max_steps": max_steps, "seed": seed}
    suite = search_both(
        models, oracle, constraint, read.rows, chosen, disputed, progress=progress, **settings
    )
    return Comparison(
        inputs=len(outputs),
        disputed=len(disputed),
        scores=scores,
        ease=ease_of(suite, chosen) if len(chosen) else None,
        suite=with_answers(with_names(suite, read), read, models, oracle.answers),
        max_drop=max_drop,
        max_disputed=max_disputed,
        remark=remark,
    )
