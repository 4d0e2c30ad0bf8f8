"""Tables of numbers from CSV. What is ambiguous is an error that names the line and the fix."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from deepxplore.errors import InputError
from deepxplore.io.cells import plain, read_cells, require_width, usual_width, widths
from deepxplore.rows import Array

_BOOLEANS = {"true": 1.0, "false": 0.0}
_MISSING = {"", "na", "n/a", "nan", "null", "none", "?", "-", "#n/a", "inf", "-inf"}
_NUMBER = {
    point: re.compile(rf"[+-]?([0-9]+[{point}]?[0-9]*|[{point}][0-9]+)([eE][+-]?[0-9]+)?")
    for point in ".,"
}
_GROUPED = {
    point: re.compile(rf"[+-]?[1-9][0-9]{{0,2}}([{mark} '\xa0\u202f][0-9]{{3}})+([{point}][0-9]+)?")
    for point, mark in (".,", ",.")
}


@dataclass(frozen=True)
class Table:
    values: Array
    names: list[str] | None


def to_number(cell: str, point: str) -> float | None:
    cell = cell.replace("\u2212", "-")
    if not _NUMBER[point].fullmatch(cell):
        if not _GROUPED[point].fullmatch(cell):
            return _BOOLEANS.get(cell.lower())
        cell = re.sub(rf"[^0-9+{point}-]", "", cell)
    number = float(cell.replace(",", "."))
    return number if math.isfinite(number) else None


def _is_text(cell: str) -> bool:
    return cell.lower() not in _MISSING and all(to_number(cell, point) is None for point in ".,")


def decimal_point(path: Path, cells: pd.DataFrame, separator: str) -> str:
    """The decimal mark that some cell proves. `1,234` alone proves nothing."""
    doubtful = None
    for number, *line in cells.itertuples(name=None):
        for cell in line:
            if "." in cell or "," in cell:
                dot, comma = to_number(cell, "."), to_number(cell, ",")
                if (dot is None) != (comma is None):
                    return "," if dot is None else "."
                if dot is not None and ("," in cell or separator == ";"):
                    doubtful = doubtful or (number, cell)
    if doubtful:
        raise InputError(
            f"{path}, line {doubtful[0]}: '{doubtful[1]}' could have decimals or thousands. "
            "Name the decimal mark: --decimal . or --decimal ,"
        )
    return "."


def _without_titles(cells: pd.DataFrame) -> pd.DataFrame:
    width = usual_width(cells)
    for number, *line in cells.itertuples(name=None):
        filled = [cell for cell in line if cell]
        if len(filled) >= max(width - 1, min(width, 2)) or not _is_text(filled[0]):
            return cells.loc[number:]
    return cells


def _is_header(first: list[str], ignore: Sequence[str]) -> bool:
    if any(not name.isdigit() and plain(name) in map(plain, first) for name in ignore):
        return True
    kept = [cell for number, cell in enumerate(first, 1) if str(number) not in ignore and cell]
    numbered = len(kept) > 2 and kept == [str(number) for number in range(len(kept))]
    return numbered or 2 * sum(map(_is_text, kept)) > len(kept)


def _kept_columns(
    path: Path, header: list[str] | None, width: int, ignore: Sequence[str]
) -> list[int]:
    names = [plain(name) for name in header or []]
    dropped = set()
    for name in ignore:
        if plain(name) in names:
            dropped.add(names.index(plain(name)))
        elif name.isdigit() and 1 <= int(name) <= width:
            dropped.add(int(name) - 1)
        else:
            known = f"one of {', '.join(header[:12])}, or " if header else ""
            raise InputError(f"{path}: no column '{name}'. Name {known}a number from 1 to {width}.")
    return [column for column in range(width) if column not in dropped]


def read_table(path: Path, ignore: Sequence[str] = (), decimal: str | None = None) -> Table:
    """`ignore` names label or id columns, by header or by number from 1."""
    cells, separator = read_cells(path)
    cells, header = _without_titles(cells), None
    first = cells.iloc[0, : widths(cells.head(1)).item()].tolist()
    if _is_header(first, ignore):
        header, cells = first, cells.iloc[1:]
    if cells.empty:
        raise InputError(f"{path}: there is a header but no rows. Add one row for each input.")
    width = len(header) if header else usual_width(cells)
    columns = _kept_columns(path, header, width, ignore)
    require_width(path, cells, width)
    cells = cells[columns]

    point = decimal or decimal_point(path, cells, separator)
    values = cells.map(to_number, point=point).to_numpy(np.float64)
    for row, place in np.argwhere(np.isnan(values)):
        name = (header and header[columns[place]]) or str(columns[place] + 1)
        raise InputError(
            f"{path}, line {cells.index[row]}, column {name}: '{cells.iat[row, place]}' is not a "
            f"number with '{point}' as its decimal mark. Mend the cell, or leave the column out "
            "with --ignore-column."
        )
    names = [header[column] for column in columns] if header else None
    return Table(np.array(values, order="C"), names)
