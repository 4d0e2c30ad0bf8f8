"""A suite's finds as PNG files or one CSV file, with every value kept, and a manifest of them."""

import os
import re
from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

from deepxplore import files, rows
from deepxplore.errors import InputError
from deepxplore.io import png
from deepxplore.io.cells import spreadsheet_safe
from deepxplore.io.load import Inputs
from deepxplore.io.numbers import exactly
from deepxplore.layout import channels_last, is_picture_shape
from deepxplore.rows import Array
from deepxplore.suites.suite import Suite

ABOUT_RETRAINING = (
    "Before you retrain on these: in our rerun of DeepXplore's experiment on MNIST, adding such "
    "inputs gave no clear gain in test accuracy over adding random inputs, or over only training "
    "longer (see docs/findings.md in deepxplore). Check that each find still shows its class, and "
    "measure any gain on other inputs than the seeds."
)
_PICTURES, _MANIFEST, _ABOUT = "row*-seed*.png", "manifest.csv", "about-retraining.txt"
_MANIFEST_START = b"file,kind,group,"


def _is_table(path: Path) -> bool:
    return path.suffix.lower() == ".csv"


def manifest_of(export: Path) -> Path:
    return export.with_suffix(f".{_MANIFEST}") if _is_table(export) else export / _MANIFEST


def _is_ours(path: Path) -> bool:
    if path.name.endswith(_MANIFEST):
        return path.is_file() and path.read_bytes().startswith(_MANIFEST_START)
    return path.match(_PICTURES) or path.name == _ABOUT


def check_export(path: Path, seeds: Inputs, others: Collection[Path] = ()) -> None:
    """`others` are the command's other outputs, which may lie in the export's folder."""
    if _is_table(path):
        if manifest_of(path).exists() and not _is_ours(manifest_of(path)):
            raise InputError(f"{manifest_of(path)}: it is in the way. Name another export.")
        return
    if not seeds.pixels or not is_picture_shape(seeds.rows.shape[1:], seeds.channels_first):
        raise InputError(f"{path}: PNG would change these values. Export to a .csv file.")
    ours = {part for other in others for part in (other.resolve(), *other.resolve().parents)}
    held = files.visible_files(path)
    if path.is_file() or any(not _is_ours(x) and x.resolve() not in ours for x in held):
        raise InputError(f"{path}: it holds other files than an export. Name a new folder.")


def _classes(suite: Suite) -> Array | None:
    """Each find's label, or else the majority's answer. The seed's answer breaks a tie."""
    if suite.predictions.ndim != 2 or suite.predictions.dtype.kind != "i":
        return None
    if suite.labels is not None:
        return np.asarray(suite.labels[suite.seed_index])
    voters = np.column_stack([suite.seed_predictions[:, 0], suite.predictions])
    votes = (voters[:, :, None] == suite.predictions[:, None]).sum(axis=2)
    return np.asarray(voters[np.arange(len(voters)), votes.argmax(axis=1)])


def _folders(suite: Suite, classes: Array) -> list[str]:
    """For every class, so that a loader which sorts them counts them as the models do."""
    count = max(suite.models[0].get("outputs", 0), classes.max(initial=0) + 1)
    names = suite.class_names or [f"{n:0{len(str(count - 1))}}" for n in range(count)]
    unsafe = re.compile(r'^\.|[\x00-\x1f%/\\:*?"<>|]')
    return [unsafe.sub(lambda found: f"%{ord(found[0]):02X}", name) for name in names]


def _export_pictures(suite: Suite, folder: Path, by_class: bool) -> list[str]:
    """The folder is never replaced: only the files of an earlier export go."""
    pictures = channels_last(suite.inputs, suite.constraint.get("channels_first", False))
    names = [f"row{row:05}-seed{index}.png" for row, index in enumerate(suite.seed_index)]
    earlier, folders = set(filter(_is_ours, files.visible_files(folder))), []
    if by_class and (classes := _classes(suite)) is not None:
        folders = _folders(suite, classes)
        names = [f"{folders[own]}/{name}" for own, name in zip(classes, names, strict=True)]
    for name, picture in zip(names, pictures, strict=True):
        files.write_bytes(folder / name, png.to_png(picture))
    for path in earlier - {folder / name for name in names}:
        path.unlink()
    for emptied in {path.parent for path in earlier} - {folder}:
        if not any(emptied.iterdir()):
            emptied.rmdir()
    for name in folders:
        (folder / name).mkdir(parents=True, exist_ok=True)
    if folders:
        files.write_text(folder / _ABOUT, ABOUT_RETRAINING + "\n")
    return names


def _write_csv(path: Path, table: pd.DataFrame, **options: object) -> None:
    with files.atomic(path) as draft:
        table.to_csv(draft, index=False, lineterminator="\r\n", **options)


def _export_table(suite: Suite, path: Path) -> list[str]:
    values = rows.flat(suite.inputs.toarray() if rows.is_sparse(suite.inputs) else suite.inputs)
    columns = suite.column_names or suite.constraint.get("features")
    names = map(spreadsheet_safe, columns or [f"x{n}" for n in range(values.shape[1])])
    _write_csv(path, pd.DataFrame(values, columns=list(names)), float_format=exactly)
    return [path.name] * len(suite)


def export_suite(suite: Suite, path: str | os.PathLike[str], *, by_class: bool = True) -> Path:
    """Write a suite's finds as files, and return the path of their manifest.

    Args:
        suite: What `generate` returned, or the `suite` of a comparison.
        path: A .csv file; or for pictures a folder, which is new or holds an earlier export.
        by_class: Whether pictures go into a folder for each class, by label or by majority vote.
    """
    first = suite.constraint.get("channels_first", False)
    check_export(Path(path), Inputs(suite.inputs, "The suite", first))
    return export(suite, Path(path), by_class)


def export(suite: Suite, path: Path, by_class: bool) -> Path:
    names = (
        _export_table(suite, path) if _is_table(path) else _export_pictures(suite, path, by_class)
    )
    names = [name if spreadsheet_safe(name) == name else f"./{name}" for name in names]
    manifest = suite.to_frame()
    pairs = zip(manifest["kind"], manifest["row"], strict=True)
    manifest.insert(0, "file", [names[row] if kind == "found" else "" for kind, row in pairs])
    for name in manifest.select_dtypes(exclude=["number", "bool"]):
        manifest[name] = manifest[name].map(lambda x: spreadsheet_safe(x) if type(x) is str else x)
    _write_csv(manifest_of(path), manifest)
    return manifest_of(path)
