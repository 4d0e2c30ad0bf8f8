"""CSV as people and spreadsheets save it, as a table of text whose index is the line number."""

import io
import re
from pathlib import Path

import numpy as np
import pandas as pd

from deepxplore.errors import InputError
from deepxplore.io.text import read_text

MAX_BYTES = 200 * 2**20
# Commas come last: where another separator fits too, they are decimal commas.
_SEPARATORS = "\t;|,"


def _split(text: str, separator: str, lines: int | None = None) -> pd.DataFrame:
    """Without the blank lines. Short lines are filled with empty cells."""
    widest = max(line.count(separator) for line in text.split("\n")) + 1
    cells = pd.read_csv(
        io.StringIO(text),
        sep=separator,
        names=range(widest),
        nrows=lines,
        index_col=False,
        dtype=object,
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
    ).map(str.strip)
    cells.index += 1
    return cells[(cells != "").any(axis=1)]


def widths(cells: pd.DataFrame) -> pd.Series:
    """For each line, the number of its last cell that is not empty."""
    return ((cells != "") * np.arange(1, cells.shape[1] + 1)).max(axis=1)


def _separator(text: str) -> str:
    for separator in filter(text.__contains__, _SEPARATORS):
        try:
            if (widths(_split(text, separator, lines=50)) > 1).mean() >= 0.5:
                return separator
        except pd.errors.ParserError:  # quotes pair up only around the true separator
            continue
    return ","


def read_cells(path: Path) -> tuple[pd.DataFrame, str]:
    """The lines that are not blank, without empty columns at the left; and the separator."""
    if not path.is_file():
        raise InputError(f"{path}: no such file. Check the path.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: it is over {MAX_BYTES >> 20} MB. Save the table as .npy.")
    text = re.sub("\r\n?", "\n", read_text(path).rstrip("\x1a"))
    if hint := re.match(r'"?sep=(.)"?(?=\n)', text):
        separator, text = hint[1], text[hint.end() :]
    else:
        separator = _separator(text)
    try:
        cells = _split(text, separator)
    except pd.errors.ParserError as error:
        raise InputError(f"{path}: {str(error).strip()}. Check its quotes.") from error
    if cells.empty:
        raise InputError(f"{path}: the file is empty. Give it one row for each input.")
    cells = cells.loc[:, (cells != "").any().cummax()]
    return cells.set_axis(range(cells.shape[1]), axis=1), separator


def usual_width(cells: pd.DataFrame) -> int:
    return int(widths(cells).mode().max())


def require_width(path: Path, cells: pd.DataFrame, width: int) -> None:
    lengths = widths(cells)
    for number, length in lengths[lengths > width].items():
        raise InputError(
            f"{path}, line {number}: {length} cells where {width} are expected. Mend the line."
        )


def plain(name: str) -> str:
    """A column's name as it is compared: without regard to case or spacing."""
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def spreadsheet_safe(text: str) -> str:
    """A leading quote keeps a spreadsheet from taking text for a formula."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text
