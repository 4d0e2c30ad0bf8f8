"""CSV as people and spreadsheets save it, cut into cells."""

import codecs
import csv
import io
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from deepxplore.errors import InputError

MAX_BYTES = 200 * 2**20
# Commas come last: where another separator fits too, they are decimal commas.
_SEPARATORS = "\t;|,"


class Line(NamedTuple):
    number: int
    cells: list[str]


def _text(path: Path) -> str:
    if not path.is_file():
        raise InputError(f"{path}: no such file. Check the path.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: it is over {MAX_BYTES >> 20} MB. Save the table as .npy.")
    content = path.read_bytes()
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16", errors="replace")
    if b"\0" in content:
        raise InputError(f"{path}: this is not a text file. Save the table as CSV in UTF-8.")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        return content.decode("cp1252", errors="replace")


def _split(path: Path, text: str, separator: str) -> list[Line]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    try:
        lines = [Line(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}. Check its quotes.") from error
    return [line for line in lines if any(line.cells)]


def _separator(path: Path, text: str) -> str:
    sample = "\n".join(text[: 2**22].splitlines()[:50])
    for separator in _SEPARATORS:
        lines = _split(path, sample, separator)
        if 2 * sum(len(line.cells) > 1 for line in lines) >= len(lines) and separator in sample:
            return separator
    return ","


def read_cells(path: Path) -> tuple[list[Line], str]:
    """The lines that are not blank, without empty columns at the edges; and the separator."""
    text = _text(path).rstrip("\x1a")
    if hint := re.match(r'"?sep=(.)"?(?=[\r\n])', text):
        separator, text = hint[1], text[hint.end() :]
    else:
        separator = _separator(path, text)
    lines = _split(path, text, separator)
    if not lines:
        raise InputError(f"{path}: the file is empty. Give it one row for each input.")
    first = min(next(i for i, cell in enumerate(line.cells) if cell) for line in lines)
    for line in lines:
        del line.cells[:first]
        while not line.cells[-1]:
            line.cells.pop()
    return lines, separator


def usual_width(lines: list[Line]) -> int:
    counts = Counter(len(line.cells) for line in lines)
    return max(counts, key=lambda width: (counts[width], width))


def plain(name: str) -> str:
    """A column's name as it is compared: without regard to case or spacing."""
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())
