"""The rules file: `feature,type,may`, with optional `min` and `max`."""

import re
from pathlib import Path

import numpy as np

from deepxplore.errors import InputError
from deepxplore.feature_rules import Rules
from deepxplore.inputs.cells import Line, plain, read_cells
from deepxplore.inputs.tables import Table, decimal_point, to_number
from deepxplore.rows import Array

_CHOICES = {"type": ("int", "float", "bool"), "may": ("change", "increase", "decrease", "stay")}
_COLUMNS = ("feature", "type", "may", "min", "max")


def _records(path: Path) -> tuple[list[tuple[int, dict[str, str]]], str]:
    lines, separator = read_cells(path)
    for start, line in enumerate(lines):
        header = [plain(cell) for cell in line.cells]
        if set(_COLUMNS[:3]) <= set(header):
            for name in set(header) - set(_COLUMNS):
                # Remarks are welcome, but a misnamed bound must not be passed over in silence.
                if re.search("min|max|low|high|upper|bound", name):
                    raise InputError(f"{path}: unknown column '{name}'. Name bounds min and max.")
            body = lines[start + 1 :]
            for each in body:
                if len(each.cells) > len(header):
                    raise InputError(f"{path}, line {each.number}: too many cells. Mend the line.")
            empty = dict.fromkeys(_COLUMNS, "")
            return [(n, empty | dict(zip(header, c, strict=False))) for n, c in body], separator
    raise InputError(f"{path}: the header is missing. Start with the line feature,type,may")


def _in_table_order(
    path: Path, records: list[tuple[int, dict[str, str]]], table: Table
) -> list[tuple[int, dict[str, str]]]:
    by_name = {plain(record["feature"]): (number, record) for number, record in records}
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
    return [by_name[plain(name)] for name in table.names] if table.names else records


def read_rules(path: Path, table: Table, decimal: str | None = None) -> Rules:
    """Rules for the table's columns. Its values give the deviations and any missing bounds."""
    records, separator = _records(path)
    records = _in_table_order(path, records, table)
    for number, record in records:
        for column, choices in _CHOICES.items():
            if record[column].lower() not in choices:
                raise InputError(
                    f"{path}, line {number}: '{record[column]}' in column {column}. "
                    f"Write one of: {', '.join(choices)}."
                )
    kind, may = (np.array([record[key].lower() for _, record in records]) for key in _CHOICES)
    stated = [Line(number, [record["min"], record["max"]]) for number, record in records]
    values = np.asarray(table.values, np.float64)
    low = np.where(kind == "bool", 0, values.min(axis=0))
    high = np.where(kind == "bool", 1, values.max(axis=0))
    _apply_bounds(path, stated, decimal or decimal_point(path, stated, separator), low, high)
    whole, deviation = kind != "float", values.std(axis=0)
    return Rules(
        names=tuple(record["feature"] for _, record in records),
        whole=whole,
        boolean=kind == "bool",
        may_rise=np.isin(may, ("change", "increase")),
        may_fall=np.isin(may, ("change", "decrease")),
        low=np.where(whole, np.ceil(low), low),
        high=np.where(whole, np.floor(high), high),
        mean=values.mean(axis=0),
        deviation=np.where(deviation == 0, 1, deviation),
    )


def _apply_bounds(path: Path, stated: list[Line], point: str, low: Array, high: Array) -> None:
    for column, line in enumerate(stated):
        for bounds, cell in zip((low, high), line.cells, strict=True):
            if cell:
                if (bound := to_number(cell, point)) is None:
                    raise InputError(
                        f"{path}, line {line.number}: the bound '{cell}' is not a number. "
                        "Mend it or leave it empty."
                    )
                bounds[column] = bound
        if all(line.cells) and low[column] > high[column]:
            raise InputError(f"{path}, line {line.number}: min is above max. Swap them.")
