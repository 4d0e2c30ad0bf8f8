"""A suite's inputs as PNG files or one CSV file, with every value kept."""

from collections.abc import Collection, Sequence
from pathlib import Path

import pandas as pd

from deepxplore import files, rows
from deepxplore.errors import InputError
from deepxplore.io import png
from deepxplore.io.cells import spreadsheet_safe
from deepxplore.io.load import Inputs
from deepxplore.io.numbers import exactly
from deepxplore.layout import channels_last, is_picture_shape
from deepxplore.suites.suite import Suite

_OURS = "row*-seed*.png"


def check_export(path: Path, seeds: Inputs, others: Collection[Path]) -> None:
    """`others` are the command's other outputs, which may lie in the export's folder."""
    if path.suffix.lower() == ".csv":
        return
    if not seeds.pixels or not is_picture_shape(seeds.rows.shape[1:], seeds.channels_first):
        raise InputError(f"{path}: PNG would change these values. Export to a .csv file.")
    ours = {part for other in others for part in (other.resolve(), *other.resolve().parents)}
    held = files.visible_files(path)
    if path.is_file() or any(not x.match(_OURS) and x.resolve() not in ours for x in held):
        raise InputError(f"{path}: it holds other files than an export. Name a new folder.")


def _export_pictures(suite: Suite, folder: Path) -> None:
    """The folder is never replaced: only the pictures of an earlier export go."""
    pictures = channels_last(suite.inputs, suite.constraint.get("channels_first", False))
    names = [f"row{row:05}-seed{index}.png" for row, index in enumerate(suite.seed_index)]
    folder.mkdir(parents=True, exist_ok=True)
    for name, picture in zip(names, pictures, strict=True):
        files.write_bytes(folder / name, png.to_png(picture))
    for name in {path.name for path in folder.glob(_OURS)} - set(names):
        (folder / name).unlink()


def export(suite: Suite, path: Path, columns: Sequence[str] | None) -> None:
    if path.suffix.lower() != ".csv":
        _export_pictures(suite, path)
        return
    with files.atomic(path) as draft:
        values = rows.flat(suite.inputs)
        names = columns or [f"x{number}" for number in range(values.shape[1])]
        table = pd.DataFrame(values, columns=[spreadsheet_safe(name) for name in names])
        table.to_csv(draft, index=False, float_format=exactly, lineterminator="\r\n")
