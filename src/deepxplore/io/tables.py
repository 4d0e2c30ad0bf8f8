"""Tables of numbers, from CSV or pandas. What is ambiguous is an error that names the fix."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from deepxplore.errors import InputError
from deepxplore.io import headers
from deepxplore.io.cells import Sheet, plain, require_rows, require_width, usual_width, widths
from deepxplore.io.numbers import decimal_point, proven_point, to_numbers
from deepxplore.rows import Array

SUFFIXES = (".csv", ".tsv", ".txt")
_SUMMARY = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|mean|average|avg)\W*", re.I)


@dataclass(frozen=True)
class Table:
    values: Array
    names: list[str] | None
    labels: pd.Series | None = None  # the cells of the label column, by their lines
    lines: Array | None = None  # where each row stands in its file
    point: str = "."  # the decimal mark


def order_of(names: Sequence[str], wanted: Sequence[str]) -> list[int] | None:
    """Where each wanted name stands among the `names`, if the two hold the same ones."""
    places = {plain(name): place for place, name in enumerate(names)}
    if sorted(places) != sorted(map(plain, wanted)) or len(places) != len(names):
        return None
    return [places[plain(name)] for name in wanted]


def _values(place: str, table: pd.DataFrame, names: Sequence[str], point: str) -> Array:
    """Only a column that pandas did not take for numbers is read cell by cell."""
    values = np.empty(table.shape, order="F")
    for number, (_, column) in enumerate(table.items()):
        if column.dtype.kind in "biuf":
            values[:, number] = column.to_numpy(np.float64, na_value=np.nan)
        else:
            values[:, number] = [x if type(x) in (int, float) else np.nan for x in column]
            unread = np.isnan(values[:, number])
            values[unread, number] = to_numbers(column.to_numpy(object)[unread], point)
    for row, number in np.argwhere(~np.isfinite(values)):
        cell = table.iat[row, number]
        raise InputError(
            f"{place} {table.index[row]}, column {names[number]}: "
            f"'{'' if pd.isna(cell) else cell}' is not a number with '{point}' as its decimal "
            "mark. Mend the cell, or leave the column out with --ignore-column."
        )
    return np.ascontiguousarray(values)


def _refuse_totals(path: Path, ignored: pd.DataFrame, values: Array) -> None:
    """The last row may be headed as a total, or hold the sums of the others."""
    last = values[-1]
    is_sum = len(values) > 4 and (last > 1).sum() > 1 and np.allclose(values[:-1].sum(0), last)
    is_headed = any(
        _SUMMARY.fullmatch(str(column.iloc[-1]).strip()) and (column == column.iloc[-1]).sum() == 1
        for _, column in ignored.items()
    )
    if is_sum or (is_headed and len(values) > 1):
        raise InputError(
            f"{path}, line {ignored.index[-1]}: this last row seems to be a total of the others. "
            "Delete it, or move it up if it is an input."
        )


def _point(sheet: Sheet, head: pd.DataFrame, after: int) -> str:
    """The whole file is read as text only if its first lines leave the decimal mark open."""
    if point := proven_point(head):
        return point
    doubt = {",": rb'"[^"\n]*\d,\d', ";": rb"\d[.,]\d"}.get(sheet.separator, rb"\d,\d")
    if not re.search(doubt, sheet.content):
        return "."
    return decimal_point(sheet.path, sheet.cells(after)[head.columns], sheet.separator)


def read_table(
    path: Path,
    ignore: Sequence[str] = (),
    decimal: str | None = None,
    header: bool | None = None,
    label: str | None = None,
) -> Table:
    """`ignore` and `label` name columns that are no input."""
    sheet, ignore = Sheet(path), [*ignore, *filter(None, [label])]
    require_rows(path, head := sheet.head())
    left = int((head != "").any().argmax())
    titles, head = headers.split_titles(head.iloc[:, left:])
    names, after, width = [], head.index[0] - 1, usual_width(head)
    if headers.has_header(path, head, ignore) if header is None else header:
        width = widths(head.head(1)).item()
        names, after, head = head.iloc[0, :width].tolist(), after + 1, head.iloc[1:]
    else:
        headers.refuse_broken_rows(path, titles)
    kept = headers.kept_columns(path, names, width, ignore)
    point = decimal or _point(sheet, head.iloc[:, kept], after)

    mark = "." if point == sheet.separator else point
    as_text = {"dtype": object} if mark != point else {}
    table = sheet.read(after, decimal=mark, na_values=[""], **as_text).dropna(how="all")
    if table.empty:
        raise InputError(f"{path}: there is a header but no rows. Add one row for each input.")
    require_width(path, table.notna(), left + width)
    for number in table.index[table.iloc[:, :left].notna().any(axis=1)]:
        raise InputError(f"{path}, line {number}: it starts left of the table. Mend the line.")
    table = table.iloc[:, left : left + width]
    shown = [(names and names[column]) or str(column + 1) for column in kept]
    values = _values(f"{path}, line", table.iloc[:, kept], shown, point)
    headers.refuse_row_numbers(path, shown if names else [], values)
    _refuse_totals(path, table.drop(columns=table.columns[kept]), values)
    return Table(
        values,
        [names[column] for column in kept] if names else None,
        table.iloc[:, headers.column_number(path, names, width, label)] if label else None,
        table.index.to_numpy(),
        point,
    )


def from_frame(frame: pd.DataFrame, ignore: Sequence[str] = (), label: str | None = None) -> Table:
    source, header = "The DataFrame", [str(name) for name in frame.columns]
    ignore = [*ignore, *filter(None, [label])]
    kept = headers.kept_columns(source, header, len(header), ignore)
    names = [header[column] for column in kept]
    values = _values(f"{source}, row", frame.iloc[:, kept], names, ".")
    headers.refuse_row_numbers(source, names, values)
    return Table(
        values,
        names,
        frame.iloc[:, headers.column_number(source, header, len(header), label)] if label else None,
    )
