"""Numbers as people write them: with a decimal point or comma, and thousands in groups."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from deepxplore.errors import InputError
from deepxplore.rows import Array

_BOOLEANS = {"true": "1", "false": "0"}
_MISSING = ["", "na", "n/a", "nan", "null", "none", "?", "-", "#n/a", "inf", "-inf"]


def _pattern(point: str) -> str:
    other = "," if point == "." else "."
    simple = rf"(?:[0-9]+[{point}]?[0-9]*|[{point}][0-9]+)(?:e[+-]?[0-9]+)?"
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{other} '\xa0\u202f][0-9]{{3}})+(?:[{point}][0-9]+)?"
    return f"[+-]?(?:{simple}|{grouped})"


def to_numbers(cells: Array, point: str) -> Array:
    """The cells' values under this decimal mark, and NaN for what is no finite number."""
    places, distinct = pd.factorize(np.ravel(cells), use_na_sentinel=False)
    texts = pd.Series([str(cell).strip().lower() for cell in distinct], dtype=object)
    texts = texts.str.replace("\u2212", "-").replace(_BOOLEANS)
    digits = texts.str.replace(rf"[^0-9e+{point}-]", "", regex=True).str.replace(",", ".")
    values = digits.where(texts.str.fullmatch(re.compile(_pattern(point))), "nan").to_numpy(float)
    return np.reshape(np.where(np.isfinite(values), values, np.nan)[places], np.shape(cells))


def in_either_form(cells: Array) -> Array:
    dot = to_numbers(cells, ".")
    return np.where(np.isnan(dot), to_numbers(cells, ","), dot)


def is_text(cells: Array) -> Array:
    is_missing = np.isin(np.char.lower(np.asarray(cells, str)), _MISSING)
    return np.asarray(np.isnan(in_either_form(cells)) & ~is_missing)


def proven_point(cells: pd.DataFrame) -> str | None:
    """The decimal mark of the first cell that is a number under only one of the two."""
    dot, comma = (~np.isnan(to_numbers(cells.to_numpy(), point)).ravel() for point in ".,")
    proofs = np.flatnonzero(dot != comma)
    return ("." if dot[proofs[0]] else ",") if len(proofs) else None


def decimal_point(path: Path, cells: pd.DataFrame, separator: str) -> str:
    """The decimal mark that some cell proves. `1,234` alone proves nothing."""
    if point := proven_point(cells):
        return point
    dot, comma = (to_numbers(cells.to_numpy(), point) for point in ".,")
    for row, column in np.argwhere(~np.isnan(dot) & (dot != comma)):
        if "," in cells.iat[row, column] or separator == ";":
            raise InputError(
                f"{path}, line {cells.index[row]}: '{cells.iat[row, column]}' could have decimals "
                "or thousands. Name the decimal mark: --decimal . or --decimal ,"
            )
    return "."


def exactly(value: float) -> str:
    """The shortest text that reads back as this value."""
    return repr(float(value)).removesuffix(".0")
