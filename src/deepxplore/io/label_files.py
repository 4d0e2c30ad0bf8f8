"""The cells of a file of labels: a list, or a table of file and label."""

from collections.abc import Sequence
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd

from deepxplore.errors import InputError
from deepxplore.io import headers
from deepxplore.io.cells import plain, read_cells, require_width, usual_width, widths
from deepxplore.io.numbers import is_text
from deepxplore.rows import Array

_HEADINGS = ("label", "class", "target", "y")


def _rows_of_files(path: Path, listed: Sequence[str], names: Sequence[str]) -> Array | None:
    """For each picture, the row that names it: by path, by its end, or without the suffix."""
    rows: dict[str, list[int]] = {}
    for row, cell in enumerate(listed):
        parts = PurePosixPath(cell.replace("\\", "/")).parts
        for start in range(len(parts)):
            rows.setdefault("/".join(parts[start:]), []).append(row)
    found = []
    for name in map(PurePosixPath, names):
        forms = (str(name), name.name, str(name.with_suffix("")), name.stem)
        found.append(next((rows[form] for form in forms if form in rows), []))
    if not any(found):
        return None
    taken = np.bincount([row for each in found for row in each])
    for picture, own in zip(names, found, strict=True):
        if len(own) != 1 or taken[own[0]] > 1:
            raise InputError(f"{path}: it has no line of its own for {picture}. Give it just one.")
    return np.array(found)[:, 0]


def _has_header(cells: pd.DataFrame, count: int, names: Sequence[str]) -> bool:
    first, width = cells.iloc[0].tolist(), cells.shape[1]
    if is_text(np.array(first)).sum() + (first[0] == "") < width:
        is_numbered = first[-1] in ("0", str(width - 2), str(width - 1)) and "0" in first
        return len(cells) == count + 1 and is_numbered
    # Classes are text too, and then a line of text may be the first input's.
    if not is_text(cells.iloc[1:].to_numpy()).any(axis=0).all() or "" in first:
        return True
    if any(plain(cell) in _HEADINGS for cell in first):
        return True
    stems = {PurePosixPath(name).stem for name in names}
    if width > 1 and stems & {PurePosixPath(cell.replace("\\", "/")).stem for cell in first}:
        return False
    return len(cells) != count and first[-1] not in set(cells.iloc[1:, -1])


def read_label_cells(
    path: Path, count: int, names: Sequence[str]
) -> tuple[pd.DataFrame, str, bool]:
    """The labels as text; the separator; and whether they were matched to the inputs by name."""
    cells, separator = read_cells(path)
    cells = headers.split_titles(cells)[1]
    width = int(max(widths(cells).iloc[0], usual_width(cells)))
    require_width(path, cells != "", width)
    cells, first = cells.iloc[:, :width], cells.iloc[0, :width].tolist()
    if is_headed := _has_header(cells, count, names):
        cells = cells.iloc[1:, int(headers.is_unnamed(first[0])) :]
    named = [column for column in cells.columns if plain(first[column]) in _HEADINGS][:1]
    # A column whose cells all differ names the inputs, and the rows may be in any order.
    others = [column for column in cells.columns if cells.shape[1] > 1 and column not in named]
    keys = [column for column in others if cells[column].is_unique]
    texts = [column for column in others if is_text(cells[column].to_numpy()).any()]
    labels, rows = cells[named] if named and not keys else cells, None
    for key in [*texts, *keys] if names else ():
        if (rows := _rows_of_files(path, cells[key], names)) is not None:
            labels = (cells[named] if named else cells.drop(columns=key)).iloc[rows]
            break
    labels = labels.rename(columns=first.__getitem__) if is_headed else labels
    return labels, separator, rows is not None
