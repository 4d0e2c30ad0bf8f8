"""The search engine: a set of models, with the objectives traced for them."""

from collections.abc import Callable, Sequence

import numpy as np
from tqdm import tqdm

from deepxplore import rows
from deepxplore.coverage.network import Network, after_first_layer
from deepxplore.errors import InputError
from deepxplore.rows import Array, Rows
from deepxplore.search.climb import Climb
from deepxplore.search.constraints.base import Constraint
from deepxplore.search.constraints.guided import guided
from deepxplore.search.constraints.released import released
from deepxplore.search.ledger import Ledger
from deepxplore.search.objective import Objective
from deepxplore.search.oracles import Oracle
from deepxplore.search.run import Run
from deepxplore.search.settings import Settings
from deepxplore.suite import Suite


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a search. `suite` holds what had been found."""

    def __init__(self, suite: Suite) -> None:
        super().__init__()
        self.suite = suite


class Engine:
    """Searches one set of models. Keep it for many searches: each objective is traced once."""

    def __init__(self, networks: Sequence[Network], oracle: Oracle) -> None:
        _check_comparable(networks)
        self.networks, self.oracle = list(networks), oracle
        self._objectives: dict[object, Objective] = {}

    def predict(self, inputs: Rows) -> Array:
        """The outputs as (row, model, output)."""
        return np.stack([network.predict(inputs) for network in self.networks], axis=1)

    def objective(self, constraint: Constraint, settings: Settings) -> Objective:
        score = "probability" if settings.score == "random" else settings.score
        # The paper's score keeps the term at lambda2 = 0, so that a sweep needs one trace.
        with_neurons = settings.lambda2 > 0 or score != "margin"
        columns = None if constraint.columns is None else constraint.columns.tobytes()
        key = (score, with_neurons, constraint.encoded_state, columns)
        if key not in self._objectives:
            networks = self.networks
            if constraint.encoded_state:
                networks = [Network(after_first_layer(each.model)) for each in networks]
            self._objectives[key] = Objective(
                networks,
                score,
                with_neurons=with_neurons,
                oracle=self.oracle,
                columns=constraint.columns,
            )
        return self._objectives[key]

    def batch_size(self, constraint: Constraint) -> int:
        fits = min(network.batch_size for network in self.networks)
        if constraint.columns is None:
            return fits
        return min(fits, max(2**24 // len(constraint.columns), 1))

    def search(
        self,
        seeds: Rows,
        constraint: Constraint,
        settings: Settings,
        *,
        seed_index: Array | None = None,
        batch_size: int | None = None,
        progress: bool = False,
        watch: Callable[[Ledger], None] | None = None,
    ) -> Suite:
        """Search from each seed. `seed_index` names the seeds, and keys their random draws."""
        if settings.target is not None and settings.target >= len(self.networks):
            last = len(self.networks) - 1
            raise InputError(f"The target is {settings.target}. Count the models from 0 to {last}.")
        if batch_size is not None and batch_size < 1:
            raise InputError(f"The batch size is {batch_size}. Give a number of at least 1.")
        if settings.moves != "paper":
            constraint = {"released": released, "guided": guided}[settings.moves](constraint)
        climb = Climb(
            self.objective(constraint, settings), self.predict, self.oracle, constraint, settings
        )
        index = np.arange(rows.count(seeds)) if seed_index is None else seed_index
        run = Run(self.networks, climb, seeds, index, batch_size or self.batch_size(constraint))
        with tqdm(total=run.ledger.end, unit="seed", disable=not progress) as bar:
            try:
                while not run.ledger.done:
                    run.step()
                    if progress:
                        finished, found = run.progress()
                        bar.set_postfix(found=found, refresh=False)
                        bar.update(finished - bar.n)
                    if watch:
                        watch(run.ledger)
            except KeyboardInterrupt:
                run.salvage()
                raise Interrupted(run.suite()) from None
        return run.suite()


def _check_comparable(networks: Sequence[Network]) -> None:
    if len(networks) < 2:
        raise InputError("A search compares models. Name at least two.")
    first = networks[0]
    for other in networks[1:]:
        for what, theirs, ours in (
            ("input shapes", first.input_shape, other.input_shape),
            ("numbers of classes or outputs", first.output_size, other.output_size),
            ("answers to 'is it a regressor?'", *(n.kind == "regression" for n in (first, other))),
            ("answers to 'is its input sparse?'", first.sparse, other.sparse),
        ):
            if theirs != ours:
                raise InputError(
                    f"{first.name} and {other.name} have different {what}: {theirs} and {ours}. "
                    "Compare models for one task."
                )
