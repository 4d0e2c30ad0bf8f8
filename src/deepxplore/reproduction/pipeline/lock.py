"""One run at a time in a results folder."""

from contextlib import AbstractContextManager
from pathlib import Path

from filelock import FileLock, Timeout

from deepxplore.errors import InputError


def lock_results(results: Path) -> AbstractContextManager[object]:
    """Held while the result is kept, or to the end of its `with` block.

    Unlike Snakemake's lock, it ends with a killed process.
    """
    try:
        return FileLock(results / ".lock").acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"{results}: another run is using this folder. Wait for it, or set `results`."
        ) from None
