"""The rules file: `feature,type,may`, with optional `min` and `max`."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from deepxplore.errors import InputError
from deepxplore.feature_rules import Rules
from deepxplore.io.cells import plain, read_cells, require_width, widths
from deepxplore.io.tables import Table, decimal_point, to_number
from deepxplore.rows import Array

_CHOICES = {"type": ("int", "float", "bool"), "may": ("change", "increase", "decrease", "stay")}
_COLUMNS = ("feature", "type", "may", "min", "max")


def _records(path: Path) -> tuple[pd.DataFrame, str]:
    cells, separator = read_cells(path)
    for number, *line in cells.itertuples(name=None):
        header = [plain(cell) for cell in line]
        if set(_COLUMNS[:3]) <= set(header):
            for name in set(header) - set(_COLUMNS):
                # Remarks are welcome, but a misnamed bound must not be passed over in silence.
                if re.search("min|max|low|high|upper|bound", name):
                    raise InputError(f"{path}: unknown column '{name}'. Name bounds min and max.")
            body = cells.loc[number + 1 :]
            require_width(path, body, widths(cells)[number])
            columns = {name: body[place] for place, name in enumerate(header)}
            return pd.DataFrame({name: columns.get(name, "") for name in _COLUMNS}), separator
    raise InputError(f"{path}: the header is missing. Start with the line feature,type,may")


def _in_table_order(path: Path, records: pd.DataFrame, table: Table) -> pd.DataFrame:
    by_name = {plain(name): number for number, name in records.feature.items()}
    if len(by_name) < len(records):
        raise InputError(f"{path}: a feature has two rules. Keep one.")
    for name in table.names or []:
        if plain(name) not in by_name:
            raise InputError(
                f"{path}: no rule for the column '{name}'. Add one, or leave the column out with "
                "--ignore-column."
            )
    if len(records) != table.values.shape[1]:
        raise InputError(
            f"{path}: {len(records)} rules for {table.values.shape[1]} columns. "
            "Give one rule for each column."
        )
    return records.loc[[by_name[plain(name)] for name in table.names]] if table.names else records


def read_rules(path: Path, table: Table, decimal: str | None = None) -> Rules:
    """Rules for the table's columns. Its values give the deviations and any missing bounds."""
    records, separator = _records(path)
    records = _in_table_order(path, records, table)
    for number, record in records.iterrows():
        for column, choices in _CHOICES.items():
            if record[column].lower() not in choices:
                raise InputError(
                    f"{path}, line {number}: '{record[column]}' in column {column}. "
                    f"Write one of: {', '.join(choices)}."
                )
    kind, may = (np.array([cell.lower() for cell in records[key]]) for key in _CHOICES)
    stated = records[["min", "max"]]
    values = np.asarray(table.values, np.float64)
    low = np.where(kind == "bool", 0, values.min(axis=0))
    high = np.where(kind == "bool", 1, values.max(axis=0))
    _apply_bounds(path, stated, decimal or decimal_point(path, stated, separator), low, high)
    whole, deviation = kind != "float", values.std(axis=0)
    return Rules(
        names=tuple(records.feature),
        whole=whole,
        boolean=kind == "bool",
        may_rise=np.isin(may, ("change", "increase")),
        may_fall=np.isin(may, ("change", "decrease")),
        low=np.where(whole, np.ceil(low), low),
        high=np.where(whole, np.floor(high), high),
        mean=values.mean(axis=0),
        deviation=np.where(deviation == 0, 1, deviation),
    )


def _apply_bounds(path: Path, stated: pd.DataFrame, point: str, low: Array, high: Array) -> None:
    for column, (number, *line) in enumerate(stated.itertuples(name=None)):
        for bounds, cell in zip((low, high), line, strict=True):
            if cell:
                if (bound := to_number(cell, point)) is None:
                    raise InputError(
                        f"{path}, line {number}: the bound '{cell}' is not a number. "
                        "Mend it or leave it empty."
                    )
                bounds[column] = bound
        if all(line) and low[column] > high[column]:
            raise InputError(f"{path}, line {number}: min is above max. Swap them.")
