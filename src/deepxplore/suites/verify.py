"""Checks a suite against the models and its constraint, sharing no code with the search."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from deepxplore import rows
from deepxplore.errors import InputError
from deepxplore.networks.model import Model, outputs_of
from deepxplore.rows import Array, Rows
from deepxplore.suites.suite import FOUND, ROW_FIELDS, Suite

# A regressor's answer moves this much with the batch size and the machine.
_ROUNDING = 1e-3

RowCheck = Callable[[Rows, Rows], Array]


@dataclass(frozen=True)
class Verification:
    """What the models say about a suite's stored inputs."""

    differs: Array  # for each row, whether the models disagree on it now
    problems: list[str]
    damage: list[str]  # those of the problems that do not depend on the models
    unchecked: list[str]  # custom constraints and oracles that no check was given for
    other_models: list[str]  # models whose weights are not the ones that the suite names

    @property
    def ok(self) -> bool:
        return not self.problems


def verify(suite: Suite, models: Sequence[Model], check: RowCheck | None = None) -> Verification:
    """Ask the models about the stored inputs. `check(seeds, inputs)` says which rows are valid."""
    if len(models) != len(suite.models):
        names = ", ".join(model["name"] for model in suite.models)
        raise InputError(f"The suite was made with {names}. Name as many models, in that order.")
    other_models = [
        model.name
        for model, stored in zip(models, suite.models, strict=True)
        if model.checksum != stored["checksum"]
    ]
    if problems := list(_bookkeeping(suite)):
        return Verification(np.zeros(len(suite), bool), problems, problems, [], other_models)

    before, after = (_answers(models, inputs) for inputs in (suite.seeds, suite.inputs))
    rule = _CONSTRAINTS.get(suite.constraint["name"])
    unchecked = [] if rule or check else [f"the constraint '{suite.constraint['name']}'"]
    valid = (rule(suite) if rule else True) & (check(suite.seeds, suite.inputs) if check else True)
    damage = (
        [] if np.all(valid) else [_name_rows("the input breaks the constraint", np.asarray(valid))]
    )
    passed = {
        "the stored predictions are not the models' answers": _same(after, suite.predictions)
        & _same(before, suite.seed_predictions),
    }
    if suite.oracle["name"] in ("classes", "tolerance", "steering"):
        differs = _differ(suite.oracle, after)
        passed["the models already disagree on the seed"] = ~_differ(suite.oracle, before)
        passed["`survives` is not what the models say"] = differs == suite.survives
        if suite.settings["judge"] == "valid":
            passed["the models agree on the stored input"] = differs
            if suite.settings["found_when"] == "target":
                passed["the target is not the one model that left"] = _target_left(
                    suite, before, after
                )
            elif suite.settings["found_when"] in ("outvoted", "apart"):
                passed["the target does not stand apart"] = _target_apart(suite, after)
    else:
        differs = suite.survives & _same(after, suite.predictions)
        unchecked.append(f"the oracle '{suite.oracle['name']}'")
    problems = [_name_rows(cause, ok) for cause, ok in passed.items() if not np.all(ok)]
    return Verification(differs, damage + problems, damage, unchecked, other_models)


def _name_rows(cause: str, passed: Array) -> str:
    failed = np.flatnonzero(~passed)
    listed = ", ".join(map(str, failed[:5])) + (", ..." if len(failed) > 5 else "")
    return f"{cause}: {len(failed)} of {len(passed)} rows ({listed})"


def _bookkeeping(suite: Suite) -> Iterator[str]:
    columns = {name: getattr(suite, name) for name in ROW_FIELDS} | suite.parameters
    if uneven := [name for name, values in columns.items() if rows.count(values) != len(suite)]:
        yield f"{', '.join(uneven)}: not one row for each found input"
    if len({len(values) for values in suite.attempts.values()}) > 1:
        yield "the attempts' columns differ in length"
        return
    found = suite.attempts["outcome"] == FOUND
    for name in ("seed_index", "target", "steps"):
        if not np.array_equal(suite.attempts[name][found], columns[name]):
            yield f"{name}: the found inputs and the attempts do not match"
    if suite.inputs.dtype != suite.seeds.dtype or suite.inputs.shape != suite.seeds.shape:
        yield "the inputs are not stored in the seeds' form"
    if ((suite.target < 0) | (suite.target >= len(suite.models))).any():
        yield "a target is not one of the models"


def _answers(models: Sequence[Model], inputs: Rows) -> Array:
    """Classes as (row, model), or values as (row, model, output)."""
    outputs = outputs_of(models, inputs)
    return outputs if models[0].regression else np.asarray(outputs.argmax(axis=2))


def _same(answers: Array, stored: Array) -> Array:
    if answers.size != stored.size:
        return np.zeros(len(answers), bool)
    slack = _ROUNDING if answers.ndim == 3 else 0
    close = np.isclose(rows.flat(answers), rows.flat(stored), rtol=slack, atol=slack)
    return np.asarray(close.all(axis=1))


def _differ(oracle: dict[str, Any], answers: Array) -> Array:
    if oracle["name"] == "classes":
        return np.asarray((answers != answers[:, :1]).any(axis=1))
    low, high = answers.min(axis=1), answers.max(axis=1)
    apart = high - low > oracle["tolerance"]
    if oracle["name"] == "steering":
        apart &= (low <= 0) & (high >= 0)
    return np.asarray(apart.any(axis=1))


def _target_left(suite: Suite, before: Array, after: Array) -> Array:
    if suite.oracle["name"] != "classes":
        return _target_apart(suite, after)
    is_target = np.arange(after.shape[1]) == suite.target[:, None]
    return np.asarray(((after != before) == is_target).all(axis=1))


def _target_apart(suite: Suite, after: Array) -> Array:
    is_target = np.arange(after.shape[1]) == suite.target[:, None]
    if suite.oracle["name"] == "classes":
        return np.asarray((after == after[is_target][:, None]).sum(axis=1) == 1)
    gap = np.abs(after - np.median(after, axis=1, keepdims=True)).max(axis=2)
    return np.asarray(gap[is_target] >= gap.max(axis=1) - _ROUNDING)


def _pixel_rule(holds: Callable[[Suite, int, Array, Array], bool]) -> Callable[[Suite], Array]:
    def rule(suite: Suite) -> Array:
        low, high = suite.constraint["bounds"]
        verdicts = [
            low <= image.min() <= image.max() <= high
            and holds(suite, row, seed.astype(np.float64), image.astype(np.float64))
            for row, (seed, image) in enumerate(zip(suite.seeds, suite.inputs, strict=True))
        ]
        return np.array(verdicts, bool)

    return rule


def _one_brightness(suite: Suite, row: int, seed: Array, image: Array) -> bool:
    # Clipping only shortens a move, so the longest move is the shift itself.
    change = (image - seed).ravel()
    low, high = suite.constraint["bounds"]
    expected = np.clip(seed + change[np.abs(change).argmax()], low, high)
    return bool(np.abs(expected - image).max() <= 1e-5 * (high - low))


def _inside_rectangle(suite: Suite, row: int, seed: Array, image: Array) -> bool:
    top, left, height, width = suite.parameters["rectangle"][row]
    outside = image != seed
    outside[top : top + height, left : left + width] = False
    return [height, width] == list(suite.constraint["size"]) and not outside.any()


def _only_darker_squares(suite: Suite, row: int, seed: Array, image: Array) -> bool:
    touched = (image != seed).reshape(*seed.shape[:2], -1).any(axis=2).sum()
    height, width = suite.constraint["size"]
    if (
        suite.constraint.get("black")
        and (image[image != seed] > suite.constraint["bounds"][0]).any()
    ):
        return False
    return bool((image <= seed).all() and touched <= suite.steps[row] * height * width)


def _feature_rules(suite: Suite) -> Array:
    rules, seeds, inputs = suite.constraint, suite.seeds, suite.inputs
    rose = (inputs > seeds) & rules["may_rise"] & (inputs <= rules["high"])
    fell = (inputs < seeds) & rules["may_fall"] & (inputs >= rules["low"])
    whole = (inputs == np.floor(inputs)) | ~rules["whole"]
    return np.asarray(((inputs == seeds) | ((rose | fell) & whole)).all(axis=1))


def _only_added_features(suite: Suite) -> Array:
    change = (suite.inputs.astype(np.int16) - suite.seeds.astype(np.int16)).tocoo()
    wrong = (change.data != 1) | ~suite.constraint["addable"][change.col]
    valid = ~np.isin(np.arange(len(suite)), change.row[wrong])
    return np.asarray(valid & ((suite.inputs > 1).sum(axis=1) == 0))


_CONSTRAINTS: dict[str, Callable[[Suite], Array]] = {
    "none": _pixel_rule(lambda *_: True),
    "light": _pixel_rule(_one_brightness),
    "occlusion": _pixel_rule(_inside_rectangle),
    "dirt": _pixel_rule(_only_darker_squares),
    "features": _feature_rules,
    "add": _only_added_features,
}
