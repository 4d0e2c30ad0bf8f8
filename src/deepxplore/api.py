"""The few functions that most programs need."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from deepxplore import rows
from deepxplore.backend import keras, padded, tf
from deepxplore.coverage.network import Network
from deepxplore.errors import InputError
from deepxplore.feature_rules import Rules
from deepxplore.inputs import rules
from deepxplore.inputs.model_files import load_model
from deepxplore.inputs.tables import Table
from deepxplore.rows import Array, Rows
from deepxplore.search.constraints.base import Constraint
from deepxplore.search.engine import Engine
from deepxplore.search.oracles import Classes, Oracle, Tolerance
from deepxplore.search.settings import settings_for
from deepxplore.suite import Suite
from deepxplore.verify import RowCheck, Verification, verify


def load_network(
    path: str | os.PathLike[str], *, preprocess: str = "none", regression: bool = False
) -> Network:
    """Load a .keras or whole-model .h5 file in safe mode."""
    model = load_model(Path(path))
    return Network(model, name=str(path), preprocess=preprocess, regression=regression)


def read_rules(
    path: str | os.PathLike[str], table: Array, columns: Sequence[str] | None = None
) -> Rules:
    """Read a rules file for `Features`. The table gives the deviations and any missing bounds."""
    return rules.read_rules(Path(path), Table(table, None if columns is None else list(columns)))


def _networks(models: Sequence[Network | keras.Model], regression: bool) -> list[Network]:
    return [
        model if isinstance(model, Network) else Network(model, regression=regression)
        for model in models
    ]


def _require_gradient(network: Network, seeds: Rows) -> None:
    feed = tf.constant(padded(network.feed(seeds))[0])
    with tf.GradientTape() as tape:
        tape.watch(feed)
        logits = network.forward(feed).logits
        # Unequal weights, since the sum of the outputs may be constant by design.
        total = logits * np.linspace(1, 2, network.output_size, dtype=np.float32)
    if not np.isfinite(logits).all():
        raise network.not_finite()
    try:
        gradient = tape.gradient(total, feed)
    except LookupError:  # an operation with no registered gradient
        gradient = None
    if gradient is None or not np.any(gradient):
        raise InputError(
            f"{network.name}: the output has no gradient with respect to the input. Remove "
            "rounding, argmax and stop_gradient from the model, and check the preprocessing."
        )


def generate(
    models: Sequence[Network | keras.Model],
    seeds: Rows,
    constraint: Constraint,
    *,
    oracle: Oracle | None = None,
    search: str = "strong",
    batch_size: int | None = None,
    progress: bool = False,
    **settings: Any,
) -> Suite:
    """Search from each seed for an input on which the models disagree.

    `search` is paper, released or strong, and `settings` change it: `max_steps`, `target`, `seed`
    and the others in docs/own-models.md. Ctrl-C raises `Interrupted`, which holds the suite so far.
    """
    networks = _networks(models, isinstance(oracle, Tolerance))
    engine = Engine(networks, oracle or Classes())
    if oracle is None and networks[0].kind == "regression":
        raise InputError(
            f"{networks[0].name}: it has one linear output, so it is taken for a regressor. Say "
            "how far apart answers must be to differ: --tolerance, or oracle=Tolerance(...)."
        )
    if rows.is_sparse(seeds):
        seeds = sparse.csr_array(seeds)
    if not rows.count(seeds):
        raise InputError("There are no seeds. Give at least one.")
    chosen = settings_for(search, **{"step": constraint.usual_step} | settings)
    for network in networks:
        _require_gradient(network, seeds[: min(network.batch_size, 16)])
    return engine.search(seeds, constraint, chosen, batch_size=batch_size, progress=progress)


def verify_suite(
    suite: Suite, models: Sequence[Network | keras.Model], check: RowCheck | None = None
) -> Verification:
    """Check a suite without the search code. `check(seeds, inputs)` tests a custom constraint."""
    return verify(suite, _networks(models, "tolerance" in suite.oracle), check)
