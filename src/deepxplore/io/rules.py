"""The rules file: `feature,type,may`, with optional `min`, `max` and `group`."""

import dataclasses
import re
from pathlib import Path

import numpy as np
import pandas as pd

from deepxplore import files
from deepxplore.errors import InputError
from deepxplore.feature_rules import Rules
from deepxplore.io.cells import plain, read_cells, require_width, spreadsheet_safe, widths
from deepxplore.io.numbers import decimal_point, exactly, to_numbers
from deepxplore.io.tables import Table

_CHOICES = {"type": ("int", "float", "bool"), "may": ("change", "increase", "decrease", "stay")}
_COLUMNS = ("feature", "type", "may", "min", "max", "group")


def _records(path: Path) -> tuple[pd.DataFrame, str]:
    cells, separator = read_cells(path)
    for number, *line in cells.itertuples(name=None):
        header = [plain(cell) for cell in line]
        if set(_COLUMNS[:3]) <= set(header):
            for name in set(header) - set(_COLUMNS):
                # Remarks are welcome, but a misnamed bound must not be passed over in silence.
                if re.search("min|max|low|high|upper|bound", name):
                    raise InputError(f"{path}: unknown column '{name}'. Name bounds min and max.")
                if re.search("group|one_?hot", name):
                    raise InputError(f"{path}: unknown column '{name}'. Name it group.")
            body = cells.loc[number + 1 :]
            require_width(path, body != "", widths(cells)[number])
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


def ruled_features(path: Path) -> list[str]:
    """In the order of the file."""
    return list(_records(path)[0].feature)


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
    group = np.array([plain(name) for name in records.group], str)
    for number in records.index[(group != "") & (kind != "bool")]:
        raise InputError(f"{path}, line {number}: a one-hot column is of type bool. Write that.")
    rules = Rules.for_table(table.values, list(records.feature), kind, may, group)
    for name in (name for name, columns in rules.groups.items() if len(columns) < 2):
        raise InputError(f"{path}: the group '{name}' has one column. Mark all of its columns.")
    stated = records[["min", "max"]]
    return _bounded(path, rules, stated, decimal or decimal_point(path, stated, separator))


def _bounded(path: Path, rules: Rules, stated: pd.DataFrame, point: str) -> Rules:
    bounds = to_numbers(stated.to_numpy(), point)
    for row, column in np.argwhere(np.isnan(bounds) & (stated != "").to_numpy()):
        raise InputError(
            f"{path}, line {stated.index[row]}: the bound '{stated.iat[row, column]}' is not a "
            "number. Mend it or leave it empty."
        )
    for number in stated.index[bounds[:, 0] > bounds[:, 1]]:
        raise InputError(f"{path}, line {number}: min is above max. Swap them.")
    low, high = np.where(np.isnan(bounds.T), (rules.low, rules.high), bounds.T)
    low, high = np.where(rules.whole, (np.ceil(low), np.floor(high)), (low, high))
    return dataclasses.replace(rules, low=low, high=high)


def write_rules(path: Path, rules: Rules) -> None:
    may = np.array(["stay", "increase", "decrease", "change"])[rules.may_rise + 2 * rules.may_fall]
    table = pd.DataFrame(
        {
            "feature": map(spreadsheet_safe, rules.names),
            "type": np.where(rules.boolean, "bool", np.where(rules.whole, "int", "float")),
            "may": may,
            "min": [exactly(bound) for bound in rules.low],
            "max": [exactly(bound) for bound in rules.high],
            "group": "" if rules.group is None else list(map(spreadsheet_safe, rules.group)),
        }
    )
    files.write_text(path, table.to_csv(index=False, lineterminator="\n"))
