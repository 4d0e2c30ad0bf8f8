"""A suite's inputs as PNG files or one CSV file, with every value kept."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from deepxplore import files, rows
from deepxplore.errors import InputError
from deepxplore.io import png
from deepxplore.io.cells import spreadsheet_safe
from deepxplore.io.load import Inputs, is_picture_shape
from deepxplore.suites.suite import Suite

_OURS = "row*-seed*.png"


def check_export(path: Path, seeds: Inputs) -> None:
    if path.suffix.lower() == ".csv":
        return
    if not seeds.pixels or not is_picture_shape(seeds.rows.shape[1:]):
        raise InputError(f"{path}: PNG would change these values. Export to a .csv file.")
    if path.exists() and (not path.is_dir() or set(path.iterdir()) - set(path.glob(_OURS))):
        raise InputError(f"{path}: it holds other files than an export. Name a new folder.")


def export(suite: Suite, path: Path, columns: Sequence[str] | None) -> None:
    with files.atomic(path) as draft:
        if path.suffix.lower() != ".csv":
            draft.mkdir()
            for row, (index, picture) in enumerate(
                zip(suite.seed_index, suite.inputs, strict=True)
            ):
                (draft / f"row{row:05}-seed{index}.png").write_bytes(png.to_png(picture))
            return
        values = rows.flat(suite.inputs)
        names = columns or [f"x{number}" for number in range(values.shape[1])]
        table = pd.DataFrame(values, columns=[spreadsheet_safe(name) for name in names])
        table.to_csv(draft, index=False, float_format=_exactly, lineterminator="\r\n")


def _exactly(value: float) -> str:
    return repr(float(value)).removesuffix(".0")
