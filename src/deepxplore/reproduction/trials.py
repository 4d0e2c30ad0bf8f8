"""The stored form of trials: a tidy CSV file for each study and dataset."""

from pathlib import Path

import pandas as pd

from deepxplore import files
from deepxplore.errors import InputError, require_version

# Version 1 has the same form, but was made under an earlier protocol, which misread the paper.
FORMAT_VERSION, EARLIER_VERSION = 2, 1
CHEAP, DEAR = "readings", "more_readings"  # the folders of other readings' trials
BENCHMARK_TRIALS = ("benchmark", "distribution_check", "coverage_faults")
NEARLY_FLAT = 25  # a picture's `contrast`, in grey levels: a tenth of the range


def write_trials(path: Path, trials: list[dict[str, object]], basis: str) -> None:
    """`basis` holds for the trials that do not state their own."""
    table = pd.DataFrame(trials)
    if "basis" not in table:
        table["basis"] = basis
    table["format_version"] = FORMAT_VERSION
    files.write_text(path, table.to_csv(index=False, float_format="%.7g", lineterminator="\n"))


def _read(path: Path, rows: int | None = None) -> tuple[pd.DataFrame, int | None]:
    try:
        options = {"keep_default_na": False, "na_values": [""], "low_memory": False}
        table = pd.read_csv(path, nrows=rows, **options)
        versions = table.pop("format_version").unique()
    except (ValueError, KeyError) as error:
        raise InputError(f"{path}: these trials are damaged. Delete them and run again.") from error
    for version in versions:
        require_version(path, version, FORMAT_VERSION)
    return table, min(map(int, versions), default=None)


def read_trials(path: Path) -> pd.DataFrame:
    return _read(path)[0]


def version_of(path: Path) -> int | None:
    """None if the file holds no trial."""
    return _read(path, rows=1)[1]
