"""The few functions that most programs need."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from scipy import sparse

from deepxplore import rows
from deepxplore.constraints.base import Constraint
from deepxplore.coverage.criterion import Criterion, NeuronCoverage
from deepxplore.errors import InputError
from deepxplore.feature_rules import Rules
from deepxplore.io import rules
from deepxplore.io.tables import Table
from deepxplore.networks.model import require_gradients
from deepxplore.networks.runtimes import AnyModel, as_model
from deepxplore.rows import Array, Rows
from deepxplore.search.engine import Engine
from deepxplore.search.methods.base import FoundWhen, Method, NeuronDraw, Score
from deepxplore.search.methods.paper import Paper
from deepxplore.search.methods.registry import as_method
from deepxplore.search.methods.varied import Changes, Judge, Moves, Varied
from deepxplore.search.oracles import Classes, Oracle, Tolerance
from deepxplore.search.settings import Settings
from deepxplore.suites.suite import Suite
from deepxplore.suites.verify import RowCheck, Verification, verify

if TYPE_CHECKING:
    from deepxplore.networks.keras_network import Network


def load_network(
    path: str | os.PathLike[str], *, preprocess: str = "none", regression: bool = False
) -> "Network":
    """Load a Keras model in safe mode.

    Args:
        path: A .keras or whole-model .h5 file.
        preprocess: What the model expects of pixels: none, unit, tf, torch or caffe.
        regression: Whether it gives values, and not classes.
    """
    from deepxplore.io.model_files import load_model
    from deepxplore.networks.keras_network import Network

    model = load_model(Path(path))
    return Network(model, name=str(path), preprocess=preprocess, regression=regression)


def read_rules(
    path: str | os.PathLike[str], table: Array, columns: Sequence[str] | None = None
) -> Rules:
    """Read the rules for `Features`.

    Args:
        path: A CSV file with the columns feature, type and may, and perhaps min and max.
        table: Inputs, one a row. They give the deviations, and any bound that is left out.
        columns: The names of the table's columns. Without them, rules apply in their order.
    """
    return rules.read_rules(Path(path), Table(table, None if columns is None else list(columns)))


def generate(
    models: Sequence[AnyModel],
    seeds: Rows,
    constraint: Constraint,
    *,
    oracle: Oracle | None = None,
    search: str | Method = "strong",
    criterion: Criterion | None = None,
    max_steps: int | None = None,
    target: int | None = None,
    seed: int = 0,
    step: float | None = None,
    lambda1: float = 1.0,
    lambda2: float | None = None,
    threshold: float | None = None,
    block: int = 100,
    cycles: int = 1,
    coverage_goal: float | None = None,
    step_budget: int | None = None,
    max_found: int | None = None,
    batch_size: int | None = None,
    progress: bool = False,
    score: Score | Literal["random"] | None = None,
    neuron_draw: NeuronDraw | None = None,
    judge: Judge | None = None,
    found_when: FoundWhen | None = None,
    moves: Moves | None = None,
    shrink_passes: int | None = None,
) -> Suite:
    """Search from each seed for an input on which the models disagree.

    Args:
        models: Two or more for one task: each a `Model`, or a Keras model.
        seeds: The inputs to start from, one a row.
        constraint: How an input may change.
        oracle: What a difference is. By default, the models name different classes.
        search: A `Method`, or the name of one: `strong`, `paper` or `released`.
        criterion: The coverage that guides the search. By default it is neuron coverage.
        max_steps: The most steps for each seed: by default 100, and 50 for `released`.
        target: The model to mislead, counted from 0. By default each seed draws one.
        seed: Of all random draws.
        step: In 255ths of the range, by default 10. For `Features` it is in standard deviations,
            by default 0.1.
        lambda1: The weight of the target model. `strong` has no use for it.
        lambda2: The weight of the criterion. It is 0.1 for `paper` and `released`, or where a
            `criterion` is given. At 0, no coverage is tracked.
        threshold: Short for `criterion=NeuronCoverage(threshold)`, but leaves `lambda2` alone.
        block: How many seeds are searched between updates of the coverage.
        cycles: How many rounds to make through the seeds.
        coverage_goal: End once this share of every model's goals is covered.
        step_budget: End after this many steps in all.
        max_found: End after this many finds.
        batch_size: How many seeds to step at once. It changes nothing but the rounding.
        progress: Whether to show a progress bar.
        score: Replaces the method's `score`. `random` takes steps of noise.
        neuron_draw: Replaces the method's `neuron_draw`.
        judge: Has the models judge the `valid` input, or the `raw` state, whatever the method.
        found_when: Replaces the method's `found_when`.
        moves: Applies the constraint as `paper`, `released` or `strong` (`guided`) does.
        shrink_passes: Replaces the method's `shrink_passes`.

    Raises:
        InputError: If the models, the seeds and the settings do not fit together.
        Interrupted: After Ctrl-C. It holds the suite so far.
    """
    method, changes = (
        as_method(search),
        Changes(score, neuron_draw, judge, found_when, moves, shrink_passes),
    )
    if any(change is not None for change in changes):
        method = Varied(method, changes)
    if criterion is not None and threshold is not None:
        raise InputError("`threshold` belongs to the default criterion. Give one of the two.")
    usual_lambda2 = method.usual_lambda2 or (Paper.usual_lambda2 if criterion else 0.0)
    settings = Settings(
        method=method,
        criterion=criterion or NeuronCoverage(0.0 if threshold is None else threshold),
        lambda1=lambda1,
        lambda2=usual_lambda2 if lambda2 is None else lambda2,
        step=constraint.usual_step if step is None else step,
        max_steps=method.usual_max_steps if max_steps is None else max_steps,
        target=target,
        seed=seed,
        block=block,
        cycles=cycles,
        coverage_goal=coverage_goal,
        step_budget=step_budget,
        max_found=max_found,
    )
    engine = Engine(
        [as_model(x, isinstance(oracle, Tolerance)) for x in models], oracle or Classes()
    )
    if oracle is None and engine.models[0].regression:
        raise InputError(
            f"{engine.models[0].name}: it gives values, not classes, so it is a regressor. Say "
            "how far apart answers must be to differ: --tolerance, or oracle=Tolerance(...)."
        )
    if rows.is_sparse(seeds):
        seeds = sparse.csr_array(seeds)
    if not rows.count(seeds):
        raise InputError("There are no seeds. Give at least one.")
    if method.score is not None:
        require_gradients(engine.models, seeds)
    return engine.search(seeds, constraint, settings, batch_size=batch_size, progress=progress)


def verify_suite(
    suite: Suite, models: Sequence[AnyModel], check: RowCheck | None = None
) -> Verification:
    """Ask the models about a suite's stored inputs, without any of the search's code.

    Args:
        suite: What `generate` returned, or `Suite.load` read.
        models: As many as the suite was made with, in that order.
        check: For a constraint of your own: `check(seeds, inputs)` says which rows are valid.

    Returns:
        `ok`, the `problems` in words, and for each row whether it `differs` now.
    """
    return verify(suite, [as_model(model, "tolerance" in suite.oracle) for model in models], check)
