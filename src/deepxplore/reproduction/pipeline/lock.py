"""One run at a time in a results folder."""

from contextlib import ExitStack
from pathlib import Path

from deepxplore.errors import InputError
from deepxplore.locks import locked


def lock_results(results: Path) -> ExitStack:
    """Held while the result is kept, or to the end of its `with` block.

    Unlike Snakemake's lock, it ends with a killed process.
    """
    held = ExitStack()
    try:
        held.enter_context(locked(results / ".lock", wait=False))
    except TimeoutError:
        raise InputError(
            f"{results}: another run is using this folder. Wait for it, or set `results`."
        ) from None
    return held
