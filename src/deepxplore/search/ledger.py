"""The outer loop's books: which attempts count, what they covered, and when to stop.

Attempts finish in any order, but are settled in order, and coverage changes only at the end of a
block. Later blocks may run ahead on the bet that the earlier ones will cover nothing more. When the
bet is lost their work is thrown away, so the result is that of running one block after another.
"""

from collections.abc import Sequence

import numpy as np

from deepxplore import fast_paths
from deepxplore.rows import Array
from deepxplore.search.settings import Settings

# The neurons that each model draws from, by the first attempt that they hold for, in order.
Candidates = dict[int, list[Array]]


class Ledger:
    def __init__(self, neurons: Sequence[int], seeds: int, settings: Settings) -> None:
        self.settings = settings
        self.covered = np.zeros(sum(neurons), bool)
        self._model_ends = np.cumsum(neurons)[:-1]
        self.end = seeds * settings.cycles  # lowered when a goal or a budget is reached
        self.settled = self.found = self.steps = 0
        self.cut_short: tuple[int, int] | None = None  # the attempt that the budget ended in; steps
        self._finished: dict[int, tuple[int, bool]] = {}
        self._gains: dict[int, Array] = {}  # by block: the neurons that it has activated anew
        self._steady = False  # whether the last settled block covered nothing new
        self.spoiled = self.end  # attempts from here on ran on coverage that has since changed
        self._choose_candidates()

    @property
    def done(self) -> bool:
        return self.settled >= self.end

    def horizon(self, reach: int) -> int:
        """Attempts below this may run: all while coverage is steady, else the blocks in reach."""
        if self._steady and not self._gains and fast_paths.is_on("run_ahead"):
            return self.end
        block = self.settings.block
        return min(self.end, -(-max(reach, self.settled + 1) // block) * block)

    @property
    def step_limit(self) -> int:
        """No attempt that starts now can be allowed more steps than this."""
        left = (self.settings.step_budget or np.inf) - self.steps
        return int(min(self.settings.max_steps, left))

    def shares(self) -> list[float]:
        return [float(part.mean()) if len(part) else 1.0 for part in self._by_model(self.covered)]

    def covered_at(self, attempt: int) -> list[Array]:
        """Each model's neurons that this attempt's block, or an earlier one, has activated."""
        return self._by_model(self._covered_before(attempt // self.settings.block + 1))

    def _by_model(self, covered: Array) -> list[Array]:
        return np.split(covered, self._model_ends)

    def _covered_before(self, block: int) -> Array:
        earlier = [gain for number, gain in self._gains.items() if number < block]
        return np.asarray(np.logical_or.reduce([self.covered, *earlier]))

    def _choose_candidates(self) -> None:
        self.candidates: Candidates = {
            block * self.settings.block: [
                np.flatnonzero(~part | part.all())
                for part in self._by_model(self._covered_before(block))
            ]
            for block in (0, *sorted(number + 1 for number in self._gains))
        }

    def record(self, attempts: Array, steps: Array, found: Array, active: Array | None) -> None:
        """Note finished attempts; `active` has a row of neurons for each that found an input."""
        outcomes = zip(steps.tolist(), found.tolist(), strict=True)
        self._finished.update(zip(attempts.tolist(), outcomes, strict=True))
        if active is None:
            return
        blocks = attempts[found] // self.settings.block
        for block in np.unique(blocks[(active & ~self.covered).any(axis=1)]).tolist():
            gain = active[blocks == block].any(axis=0) & ~self._covered_before(block + 1)
            if gain.any():
                self._gains[block] = self._gains.get(block, False) | gain
                self.spoiled = min(self.spoiled, (block + 1) * self.settings.block)

    def recorded(self) -> tuple[int, int]:
        """The attempts and the finds so far, settled or not."""
        waiting = self._finished.values()
        return self.settled + len(waiting), self.found + sum(found for _, found in waiting)

    def forget_spoiled(self) -> None:
        first, block = self.spoiled, self.settings.block
        self._finished = {key: value for key, value in self._finished.items() if key < first}
        self._gains = {key: value for key, value in self._gains.items() if key * block < first}
        self.spoiled = self.end
        self._choose_candidates()

    def settle(self) -> None:
        """Accept finished attempts in order, as far as they go."""
        settings = self.settings
        while not self.done and self.settled in self._finished:
            steps, found = self._finished.pop(self.settled)
            if steps > self.step_limit:
                steps, found = self.step_limit, False
                self.cut_short = (self.settled, steps)
            self.settled += 1
            self.steps += steps
            self.found += found
            if self.settled % settings.block == 0 or self.done:
                self._close_block()
            if self.step_limit == 0 or self.found == settings.max_found:
                self.end = self.settled

    def _close_block(self) -> None:
        gain = self._gains.pop((self.settled - 1) // self.settings.block, None)
        self._steady = gain is None
        if gain is not None and self.cut_short is None:
            self.covered |= gain
            self._choose_candidates()
        goal = self.settings.coverage_goal
        if goal is not None and min(self.shares()) >= goal:
            self.end = self.settled
