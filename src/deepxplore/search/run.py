"""One search under way: keeps the batch full of seeds, and turns their finds into a suite."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from deepxplore import fast_paths
from deepxplore.coverage.network import Network
from deepxplore.rows import Array, Rows
from deepxplore.search import activity
from deepxplore.search import batch as batches
from deepxplore.search.batch import Batch
from deepxplore.search.climb import Climb
from deepxplore.search.ledger import Ledger
from deepxplore.search.shrink import shrink
from deepxplore.suite import ATTEMPT_FIELDS, FAILED, FOUND, ROW_FIELDS, Suite

_MOST_STEPS_UNBOOKED = 8  # a find may spoil the blocks that run ahead, so it cannot wait long


class Run:
    """The state of one search."""

    def __init__(
        self,
        networks: Sequence[Network],
        climb: Climb,
        seeds: Rows,
        seed_index: Array,
        batch_size: int,
    ) -> None:
        self.networks, self.climb, self.settings = networks, climb, climb.settings
        self.seeds, self.seed_index, self.batch_size = seeds, seed_index, batch_size
        neurons = [network.neurons for network in networks]
        self.ledger = Ledger(neurons, len(seed_index), self.settings)
        self.started = self.steps_unbooked = 0
        self.waiting: Batch = {}
        self.flight: Batch = {}
        self.landed: list[Batch] = []  # finished, but not yet in the ledger
        self.attempts: list[Batch] = []
        self.finds: list[Batch] = []

    def step(self) -> None:
        self._fill()
        if batches.size(self.flight):
            self.flight, finished = self.climb.advance(self.flight, self.ledger)
            if finished:
                self.landed.append(finished)
        # Finds are profiled many at a time, unless the next seeds are waiting for their coverage.
        self.steps_unbooked += bool(self.landed)
        if not batches.size(self.flight) or self._enough_landed():
            self._book()

    def _enough_landed(self) -> bool:
        landed, block = sum(map(batches.size, self.landed)), self.settings.block
        if self.settings.shrink_passes:
            return landed >= self.batch_size // 2
        is_ahead = (self.started + self._bets() - 1) // block > self.ledger.settled // block
        is_overdue = is_ahead and self.steps_unbooked >= _MOST_STEPS_UNBOOKED
        return is_overdue or landed >= self.batch_size // 8

    def _bets(self) -> bool:
        """Whether the batch is so empty that a bet on the next block costs little.

        Where one block fills the batch, rows are so dear that a lost bet outweighs the gain.
        """
        is_cheap = self.batch_size > self.settings.block and not self.settings.shrink_passes
        is_cheap &= fast_paths.is_on("early_start") and fast_paths.is_on("run_ahead")
        return is_cheap and batches.size(self.flight) < self.batch_size // 8

    def _fill(self) -> None:
        room = self.batch_size - batches.size(self.flight)
        horizon = self.ledger.horizon(self.started + self._bets())
        last = min(self.started + self.batch_size, horizon)
        if batches.size(self.waiting) < room and self.started < last:
            self.waiting = batches.join([self.waiting, self._start(np.arange(self.started, last))])
            self.started = last
        if room and batches.size(self.waiting):
            admitted = np.arange(batches.size(self.waiting)) < room
            self.flight = batches.join([self.flight, batches.take(self.waiting, admitted)])
            self.waiting = {} if admitted.all() else batches.take(self.waiting, ~admitted)

    def _start(self, attempts: Array) -> Batch:
        cycle, position = np.divmod(attempts, max(len(self.seed_index), 1))
        seeds = self.seeds[position]
        if len(attempts):
            self.climb.constraint.check(seeds)
        return self.climb.start(attempts, seeds, self.seed_index[position], cycle)

    def _store(self, found: Batch, shrinking: bool = False) -> Batch:
        """Turn found rows into rows of the suite."""
        constraint, oracle = self.climb.constraint, self.climb.oracle
        found["inputs"] = constraint.valid(found["state"], found["seeds"])
        found["out_of_range"] = np.zeros(batches.size(found), np.int64)
        if self.settings.judge == "raw":
            found["out_of_range"] = constraint.out_of_range(found["state"], found["seeds"])
            found["outputs"] = self.climb.predict(found["inputs"])
        elif shrinking and self.climb.shrinks:
            found = shrink(self.climb, found)
        found["predictions"] = oracle.answers(found["outputs"])
        found["survives"] = oracle.disputed(found["outputs"])
        own = {k: v for k, v in batches.parameters(found).items() if not k.startswith("_")}
        kept = {name: found[name] for name in ("attempt", "passes", *ROW_FIELDS)}
        return kept | batches.as_columns(own)

    def _book_rows(self, finished: Batch, shrinking: bool) -> None:
        is_found, found = finished["outcome"] == FOUND, None
        if is_found.any():
            found = self._store(batches.take(finished, is_found), shrinking)
            finished["passes"][is_found] = found["passes"]
        self._enter(finished, found)

    def _book(self) -> None:
        if self.landed:
            self._book_rows(batches.join(self.landed), shrinking=True)
            self.landed, self.steps_unbooked = [], 0
        if self.ledger.spoiled < self.ledger.end:
            self._discard(self.ledger.spoiled)
        self.ledger.settle()

    def _active(self, found: Batch) -> Array:
        covered = self.ledger.covered_at(found["attempt"].min())
        return activity.by_running(self.networks, found["inputs"], covered, self.settings.threshold)

    def _enter(self, finished: Batch, found: Batch | None) -> None:
        is_found, active = finished["outcome"] == FOUND, None
        if found:
            active = finished["active"][is_found] if "active" in finished else self._active(found)
            self.finds.append(found)
        self.attempts.append({name: finished[name] for name in ("attempt", *ATTEMPT_FIELDS)})
        self.ledger.record(finished["attempt"], finished["steps"], is_found, active)

    def _discard(self, horizon: int) -> None:
        """Throw away what ran ahead on coverage that has since changed."""

        def before(batch: Batch) -> Batch:
            return batches.take(batch, batch["attempt"] < horizon) if batch else {}

        self.flight, self.waiting = before(self.flight), before(self.waiting)
        self.attempts, self.finds = [*map(before, self.attempts)], [*map(before, self.finds)]
        self.started = min(self.started, horizon)
        self.ledger.forget_spoiled()

    def progress(self) -> tuple[int, int]:
        """How many attempts have finished, in whatever order, and how many found an input."""
        finished, found = self.ledger.recorded()
        for part in self.landed:
            finished, found = (
                finished + batches.size(part),
                found + (part["outcome"] == FOUND).sum(),
            )
        return finished, int(found)

    def salvage(self) -> None:
        """After Ctrl-C, which may have come in the middle of booking: book the rest, unshrunk."""
        booked = np.concatenate([np.arange(0), *(part["attempt"] for part in self.attempts)])
        self.finds = [batches.take(part, np.isin(part["attempt"], booked)) for part in self.finds]
        for part in self.landed:
            self._book_rows(batches.take(part, ~np.isin(part["attempt"], booked)), shrinking=False)

    def _in_order(self, parts: list[Batch], empty: Batch) -> Batch:
        joined = batches.join([*parts, empty])
        order = np.argsort(joined["attempt"], kind="stable")
        return batches.take(joined, order[joined["attempt"][order] < self.ledger.end])

    def suite(self) -> Suite:
        nothing = self._start(np.arange(0))
        nothing["outputs"] = self.climb.blank_outputs(0)
        attempts = self._in_order(self.attempts, nothing)
        finds = self._in_order(self.finds, self._store(dict(nothing)))
        if self.ledger.cut_short:
            attempt, steps = self.ledger.cut_short
            finds = batches.take(finds, finds["attempt"] != attempt)
            attempts["outcome"][-1], attempts["steps"][-1] = FAILED, steps
            attempts["passes"][-1] = steps + 1
            if attempts["first_apart"][-1] > steps:
                attempts["first_apart"][-1] = -1
        return Suite(
            settings=dataclasses.asdict(self.settings),
            models=[
                {"name": each.name, "checksum": each.checksum, "preprocess": each.preprocess}
                for each in self.networks
            ],
            oracle=self.climb.oracle.describe(),
            constraint=self.climb.constraint.describe(),
            **{name: finds[name] for name in ROW_FIELDS},
            parameters=batches.parameters(finds),
            attempts={name: attempts[name] for name in ATTEMPT_FIELDS},
        )
