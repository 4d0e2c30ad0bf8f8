"""What the first lines of a table are, and which of its columns the user means."""

import itertools
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from deepxplore.errors import InputError
from deepxplore.io.cells import plain, usual_width, widths
from deepxplore.io.numbers import in_either_form, is_text
from deepxplore.rows import Array

_NAMES_OF_IDS = ("id", "index", "name", "file", "filename", "label", "class", "target")


def is_unnamed(name: str) -> bool:
    """As pandas and R head the column of row numbers, and as pandas names it on reading."""
    return bool(re.fullmatch(r"(Unnamed: 0(\.\d+)*)?", name))


def split_titles(cells: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The short lines above the table that begin with text; and the rest."""
    width = usual_width(cells)
    for place, line in enumerate(cells.to_numpy()):
        filled = line[line != ""]
        is_long = len(filled) >= max(width - 1, min(width, 2)) or (width == 2 and not line[0])
        if is_long or not is_text(filled[:1]).all():
            return cells.iloc[:place], cells.iloc[place:]
    return cells.iloc[:0], cells


def refuse_broken_rows(path: Path, titles: pd.DataFrame) -> None:
    """Above a table with no header, a short line with a number may be a row that lacks values."""
    for row, _ in np.argwhere(~np.isnan(in_either_form(titles.to_numpy()))):
        raise InputError(
            f"{path}, line {titles.index[row]}: this could be a title, or a row that lacks values. "
            "Complete the line, or delete it."
        )


def _counts(values: Array) -> Array:
    """For each row, whether its values are whole and count up or down."""
    steps = np.diff(values, axis=-1)
    is_even = (steps == steps[..., :1]).all(axis=-1) & (steps != 0).all(axis=-1)
    return np.asarray(is_even & (values == np.rint(values)).all(axis=-1))


def has_header(path: Path, cells: pd.DataFrame, ignore: Sequence[str]) -> bool:
    """Whether the first line names the columns. Names can be numbers, such as years."""
    lines = cells.iloc[:, : widths(cells.head(1)).item()].to_numpy()
    first, names = lines[0], [plain(cell) for cell in lines[0]]
    numbers = [name.removeprefix("number:") for name in ignore]
    if any(not name.isdigit() and plain(name.removeprefix("name:")) in names for name in numbers):
        return True
    if len(first) > 2 and names == [str(number) for number in range(len(first))]:
        return True
    is_ignored = np.isin(np.arange(1, len(first) + 1).astype(str), numbers)
    kept = lines[:, ~is_ignored & (first != "")]
    if 2 * is_text(kept[0]).sum() > kept.shape[1]:
        return True
    values = in_either_form(kept)
    top, below = values[0], values[1:]
    if len(lines) > 1 and len(first) > 1:
        over_numbers = is_text(first) & ~np.isnan(in_either_form(lines[1:])).any(axis=0)
        if (is_ignored & (over_numbers | np.isin(names, _NAMES_OF_IDS))).any():
            return True
    is_index = is_unnamed(first[0]) and len(lines) > 1 and (lines[1:, 0] != "").all()
    is_over_fractions = len(below) > 2 and (below != np.rint(below)).mean() > 0.5
    if first.tolist() == ["0"]:
        return bool(is_over_fractions)
    if len(top) < 2 or not _counts(top):
        return bool(is_index and (is_ignored[0] or top.tolist() == [0]))
    by_one = top[1] - top[0] == 1
    if is_index or (by_one and top[0] == 0 and len(top) > 2):
        return True
    if not len(below) or (len(top) == 2 and not (by_one and top[0] in (0, 1, *range(1900, 2100)))):
        return False
    if is_over_fractions:
        return True
    if not by_one or (len(top) > 2 and _counts(below).mean() > 0.5) or (np.diff(below) == 1).all():
        return False
    raise InputError(
        f"{path}, line {cells.index[0]}: {', '.join(kept[0, :4])} could be a header or a row. "
        "Say which: --header yes or --header no."
    )


def column_number(source: object, header: Sequence[str], width: int, wanted: str) -> int:
    """`wanted` is a name or a number from 1, perhaps marked as one: `name:2` or `number:2`."""
    names = [plain(name) for name in header]
    way, colon, text = wanted.partition(":")
    if plain(wanted) in names or not colon or way not in ("name", "number"):
        way, text = "", wanted
    named = names.index(plain(text)) if way != "number" and plain(text) in names else None
    is_number = way != "name" and re.fullmatch("[0-9]+", text) and 1 <= int(text) <= width
    numbered = int(text) - 1 if is_number else None
    if named is None:
        if numbered is None:
            known = f"one of {', '.join(header[:12])}, or " if header else ""
            raise InputError(
                f"{source}: no column '{text}'. Name {known}a number from 1 to {width}."
            )
        return numbered
    if numbered is None or numbered == named:
        return named
    if is_unnamed(header[numbered]) or names[numbered] in ("id", "index"):
        return numbered
    raise InputError(
        f"{source}: '{text}' could mean two columns: write name:{text} or number:{text}."
    )


def kept_columns(
    source: object, header: Sequence[str], width: int, ignore: Sequence[str]
) -> list[int]:
    """The first columns hold row numbers if they have no name."""
    dropped = {column_number(source, header, width, name) for name in ignore}
    unnamed = sum(1 for _ in itertools.takewhile(is_unnamed, header))
    return [column for column in range(unnamed, width) if column not in dropped]


def refuse_row_numbers(source: object, names: Sequence[str], values: Array) -> None:
    """With one input missing, a column of ids would fit the model just as well."""
    first = values[:, 0] if values.shape[1] > 1 and len(values) >= 10 else np.zeros(2)
    is_id = names and plain(names[0]) in ("id", "index") and len({*first}) == len(first)
    if is_id or (not names and first[0] in (0, 1) and (np.diff(first) == 1).all()):
        raise InputError(
            f"{source}: its first column seems to number the rows. Leave it out with "
            "--ignore-column, or if the models take it, head it with another name than id or index."
        )
