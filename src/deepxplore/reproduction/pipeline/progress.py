"""One line for each finished job, with a rough time left, in place of Snakemake's own log."""

import csv
import logging
import re
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

SMALL_JOB = 4.0  # seconds, for any job that the table leaves out
_SHARE_TO_JUDGE_BY = 0.1  # of the work; before that the machine's pace is not known


class Planned(NamedTuple):
    name: str  # that of its provenance record
    threads: int


def usual_seconds() -> dict[str, float]:
    """What the longer jobs of a default run take. Only the proportions matter."""
    with Path(__file__).with_name("usual_seconds.csv").open(encoding="utf-8") as file:
        return {row["job"]: float(row["seconds"]) for row in csv.DictReader(file)}


class ProgressLines(logging.Filter):
    """For Snakemake's console. `planned` gives the jobs that have not finished, by their ids."""

    def __init__(
        self,
        planned: Callable[[], Mapping[int, Planned]],
        cores: int,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        super().__init__()
        self.planned, self.cores, self.clock, self.usual = planned, cores, clock, usual_seconds()
        self.started: dict[int, float] = {}
        self.finished: set[int] = set()
        self.spent = self.expected = 0.0  # by the finished jobs, in seconds of one core

    def filter(self, record: logging.LogRecord) -> bool:
        details = vars(record)
        if details.get("event") == "job_started":
            self.started |= dict.fromkeys(details["jobs"], self.clock())
        elif details.get("event") == "job_finished":
            print(self._finish(details["job_id"]), file=sys.stderr, flush=True)
        return record.levelno > logging.INFO

    def _expected(self, job: Planned) -> float:
        without_shard = re.sub(r"-\d+$", "", job.name)
        return job.threads * self.usual.get(without_shard, SMALL_JOB)

    def _spent(self, number: int, job: Planned) -> float:
        return job.threads * (self.clock() - self.started.get(number, self.clock()))

    def _finish(self, number: int) -> str:
        left = {key: job for key, job in self.planned().items() if key not in self.finished}
        job = left.pop(number, Planned("a job", 1))
        self.finished.add(number)
        self.spent += self._spent(number, job)
        self.expected += self._expected(job)
        count = f"[{len(self.finished)}/{len(self.finished) + len(left)}]"
        return f"{count} {job.name}{self._time_left(left)}"

    def _time_left(self, left: Mapping[int, Planned]) -> str:
        to_come = sum(map(self._expected, left.values()))
        if not left or self.expected < max(_SHARE_TO_JUDGE_BY * to_come, 20 * SMALL_JOB):
            return ""
        pace = self.spent / self.expected
        work = sum(max(pace * self._expected(x) - self._spent(n, x), 0) for n, x in left.items())
        return f" (about {max(round(work / self.cores / 60), 1)} min left)"
