"""Noticing that a file which an earlier run could not get can be had now."""

from collections.abc import Callable, Sequence
from pathlib import Path

from deepxplore import files
from deepxplore.errors import InputError

STATUS_VERSION = 1


def attempt(status_file: Path, places: Sequence[str], answers: Callable[[str], bool] | None) -> int:
    """A number for the fetching job's parameters. It goes up when fetching again would help."""
    try:
        status = files.read_record(status_file, STATUS_VERSION)
    except InputError:
        return 0
    for missed in status["missed"]:
        is_here = any(Path(place, missed["path"]).is_file() for place in places)
        if is_here or (answers and any(map(answers, missed["urls"]))):
            return int(status["attempt"]) + 1
    return int(status["attempt"])
