"""Tables 8 to 11: time to full coverage, and to the first difference. One seed at a time."""

import time
from typing import Any

from deepxplore.checkpoints import Trials
from deepxplore.coverage.network import Network
from deepxplore.coverage.profile import activations
from deepxplore.rows import Array
from deepxplore.search.ledger import Ledger
from deepxplore.studies.searcher import Searcher
from deepxplore.studies.subject import Subject


def without_dense_layers(network: Network) -> Network:
    """Image models keep only the layers that have positions; other models keep all."""
    flat = [layer.name for layer in network.layers if len(layer.shape) < 2]
    return network.without(flat) if len(flat) < len(network.layers) else network


class _Stopwatch:
    """Notes when each model is first fully covered, and the state at the end."""

    def __init__(self) -> None:
        self.start = time.perf_counter()
        self.full: dict[int, dict[str, Any]] = {}
        self.last: dict[str, Any] = {}
        self.shares: list[float] = []

    def __call__(self, ledger: Ledger) -> None:
        if ledger.settled != self.last.get("seeds", 0):
            self.shares = ledger.shares()
            self.last = {
                "seconds": time.perf_counter() - self.start,
                "seeds": ledger.settled,
                "steps": ledger.steps,
                "found": ledger.found,
            }
            for model, share in enumerate(self.shares):
                if share == 1:
                    self.full.setdefault(model, self.last)


def measure(
    subject: Subject,
    seeds: int,
    max_steps: int,
    repeats: int,
    step_budget: int,
    sweeps: dict[str, list[float]],
) -> dict[str, Trials]:
    whole = Searcher(subject)
    reduced = Searcher(subject, [without_dense_layers(network) for network in subject.networks])
    pools = [whole.seeds(min(seeds, step_budget), "timing", repeat) for repeat in range(repeats)]
    if not len(pools[0]):
        return {"full_coverage": [], "sweeps": []}

    def timed(searcher: Searcher, repeat: int, **changes: Any) -> _Stopwatch:
        seed = subject.seed_for("timing", repeat)
        limits: dict[str, Any] = {
            "max_steps": max_steps,
            "step_budget": step_budget,
            "cycles": step_budget,
        }
        settings = searcher.settings(block=1, seed=seed, **limits | changes)
        watch = _Stopwatch()
        searcher.run(pools[repeat], settings, batch_size=1, watch=watch)
        return watch

    def full_coverage(repeat: int) -> Trials:
        watch = timed(reduced, repeat, coverage_goal=1.0)
        totals = {"run_seconds": watch.last["seconds"], "run_found": watch.last["found"]}
        return [
            {"repeat": repeat, "model": network.name, "reached": model in watch.full}
            | {"coverage": watch.shares[model], **watch.full.get(model, watch.last), **totals}
            for model, network in enumerate(subject.networks)
        ]

    def sweep(name: str, value: float) -> Trials:
        runs = [timed(whole, repeat, max_found=1, **{name: value}) for repeat in range(repeats)]
        setting = {"parameter": name, "value": value}
        return [setting | {"repeat": repeat, **run.last} for repeat, run in enumerate(runs)]

    keep = subject.checkpoints.trials
    for searcher in (whole, reduced):
        _warm_up(searcher, pools[0][:1])
    return {
        "full_coverage": [row for n in range(repeats) for row in keep(f"{n}", full_coverage, n)],
        "sweeps": [
            row
            for name, values in sweeps.items()
            for value in values
            for row in keep(f"{name}-{value}", sweep, name, value)
        ],
    }


def _warm_up(searcher: Searcher, index: Array) -> None:
    """Trace every function before the clock starts."""
    searcher.run(index, searcher.settings(max_steps=1), batch_size=1)
    for network in searcher.engine.networks:
        activations(network, searcher.subject.seed_pool.inputs[index])
