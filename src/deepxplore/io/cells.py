"""CSV as people and spreadsheets save it. Every table's index is the number of the line."""

import io
import re
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from deepxplore.errors import InputError
from deepxplore.io.text import read_text

MAX_BYTES = 200 * 2**20
# Commas come last: where another separator fits too, they are decimal commas.
_SEPARATORS = "\t;|,"
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_TELLING_LINES = 60


class Sheet:
    """A file's text, and the separator that its first lines show."""

    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise InputError(f"{path}: no such file. Check the path.")
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: it is over {MAX_BYTES >> 20} MB. Save the table as .npy.")
        text = read_text(path).rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")
        hint = re.match(r'"?sep=(.)"?(?=\n)', text)
        self.path, self.content = path, text[hint.end() if hint else 0 :].encode()
        self._widths: dict[str, int] = {}
        self.separator = hint[1] if hint else next(filter(self._fits, _SEPARATORS), ",")

    def _fits(self, separator: str) -> bool:
        if separator.encode() not in self.content:
            return False
        self.separator = separator
        # A single column has its separator at the ends of the lines, if at all.
        ends = {line.strip()[-1:] for line in self.content[-200:].strip().splitlines()[-3:]}
        try:
            return ends == {separator.encode()} or bool((widths(self.head()) > 1).mean() >= 0.5)
        except InputError:  # quotes pair up only around the true separator
            return False

    def read(self, after: int = 0, **options: Any) -> pd.DataFrame:
        """The lines after this one, as pandas reads them. Short lines are filled up."""
        if self.separator not in self._widths:
            mark = self.separator.encode()
            counts = (line.count(mark) for line in io.BytesIO(self.content))
            self._widths[self.separator] = max(counts, default=0) + 1
        try:
            with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
                table = pd.read_csv(
                    io.BytesIO(self.content),
                    sep=self.separator,
                    names=range(self._widths[self.separator]),
                    index_col=False,
                    skiprows=after,
                    skip_blank_lines=False,
                    skipinitialspace=True,
                    keep_default_na=False,
                    **options,
                )
        except pd.errors.ParserError as error:
            raise InputError(f"{self.path}: {str(error).strip()}. Check its quotes.") from error
        return table.set_axis(range(after + 1, after + 1 + len(table)))

    def cells(self, after: int = 0, **options: Any) -> pd.DataFrame:
        """The lines that are not blank, as text."""
        cells = self.read(after, dtype=object, na_filter=False, **options).map(str.strip)
        return cells[(cells != "").any(axis=1)]

    def head(self) -> pd.DataFrame:
        leading = re.match(rb"[\s,;|]*", self.content)
        return self.cells(nrows=_TELLING_LINES + (leading[0].count(b"\n") if leading else 0))


def require_rows(path: Path, cells: pd.DataFrame) -> None:
    if cells.empty:
        raise InputError(f"{path}: the file is empty. Give it one row for each input.")


def read_cells(path: Path) -> tuple[pd.DataFrame, str]:
    """All lines that are not blank, without empty columns at the left; and the separator."""
    sheet = Sheet(path)
    require_rows(path, cells := sheet.cells())
    cells = cells.loc[:, (cells != "").any().cummax()]
    return cells.set_axis(range(cells.shape[1]), axis=1), sheet.separator


def widths(cells: pd.DataFrame) -> pd.Series:
    """For each line, the number of its last cell that is not empty."""
    return ((cells != "") * np.arange(1, cells.shape[1] + 1)).max(axis=1)


def usual_width(cells: pd.DataFrame) -> int:
    return int(widths(cells).mode().max())


def require_width(path: Path, filled: pd.DataFrame, width: int) -> None:
    """`filled` says which cells hold something."""
    beyond = filled.iloc[:, width:]
    for number, line in beyond[beyond.any(axis=1)].iterrows():
        length = width + np.flatnonzero(line)[-1] + 1
        raise InputError(
            f"{path}, line {number}: {length} cells where {width} are expected. Mend the line."
        )


def plain(name: str) -> str:
    """A column's name as it is compared: without regard to case, spacing or `spreadsheet_safe`."""
    name = name.strip()
    name = name[1:] if name[:1] == "'" and name[1:].startswith(_FORMULA_STARTS) else name
    return re.sub(r"[\s_-]+", "_", name.casefold())


def spreadsheet_safe(text: str) -> str:
    """A leading quote keeps a spreadsheet from taking text for a formula."""
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text
