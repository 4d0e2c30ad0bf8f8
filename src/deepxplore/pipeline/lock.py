"""One run at a time in a results folder."""

import fcntl
from pathlib import Path
from typing import IO

from deepxplore.errors import InputError


def lock_results(results: Path) -> IO[str]:
    """Held until the file is closed. Unlike Snakemake's lock, it ends with a killed process."""
    results.mkdir(parents=True, exist_ok=True)
    lock = (results / ".lock").open("w")
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        lock.close()
        raise InputError(
            f"{results}: another run is using this folder. Wait for it, or set `results`."
        ) from None
    return lock
