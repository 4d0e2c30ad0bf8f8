"""A suite's finds as PNG files or one CSV file, with every value kept, and a manifest of them."""

import contextlib
import hashlib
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
from deepxplore.io.pictures import EXPORTED, MANIFEST, is_manifest
from deepxplore.layout import channels_last, is_picture_shape
from deepxplore.rows import Array
from deepxplore.suites.suite import Suite, job_of

ABOUT_RETRAINING = (
    "Before you retrain on these: in our rerun of DeepXplore's experiment on MNIST, adding such "
    "inputs gave no clear gain in test accuracy over adding random inputs, or over only training "
    "longer (see docs/findings.md in deepxplore). Check that each find still shows its class, and "
    "measure any gain on other inputs than the seeds."
)
_ABOUT = "about-retraining.txt"
_RECORD_VERSION = 1


def _is_table(path: Path) -> bool:
    return path.suffix.lower() == ".csv"


def _manifest_of(export: Path) -> Path:
    return export.with_suffix(f".{MANIFEST}") if _is_table(export) else export / MANIFEST


def _record_of(export: Path) -> Path:
    """It has the job and each file's checksum, since neither a table nor a PNG says whose it is."""
    return (
        export.with_name(f".{export.name}.json") if _is_table(export) else export / ".export.json"
    )


def _earlier_files(path: Path, others: Collection[Path]) -> list[Path]:
    """What an export to this place would replace. It shares no folder with the user's files."""
    if _is_table(path):
        return [each for each in (path, _manifest_of(path)) if each.exists()]
    ours = {part for other in others for part in (other.resolve(), *other.resolve().parents)}
    held = [each for each in files.visible_files(path) if each.resolve() not in ours]
    if path.is_file() or not all(
        x.match(EXPORTED) or x.name == _ABOUT or is_manifest(x) for x in held
    ):
        raise InputError(f"{path}: it holds other files than an export. Name a new folder.")
    return held


def check_export(
    path: Path, seeds: Inputs, job: str | None, force: bool, others: Collection[Path] = ()
) -> None:
    """`others` are the command's other outputs, which may lie in the export's folder."""
    is_picture = seeds.pixels and is_picture_shape(seeds.rows.shape[1:], seeds.channels_first)
    if not (_is_table(path) or is_picture):
        raise InputError(f"{path}: PNG would change these values. Export to a .csv file.")
    record, written = _record_of(path), dict[str, str]()
    with contextlib.suppress(InputError):
        stored = files.read_record(record, _RECORD_VERSION) if record.is_file() else {}
        written = stored["files"] if job and stored.get("job") == job else {}
    for each in _earlier_files(path, others):
        checksum = written.get(each.relative_to(record.parent).as_posix())
        files.require_own(each, bool(checksum) and checksum == files.sha256(each), force)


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
    numbers = [f"{n:0{len(str(count - 1))}}" for n in range(count)]
    names = suite.class_names or numbers
    unsafe = re.compile(r'^\.|[\x00-\x1f%/\\:*?"<>|]')
    safe = [unsafe.sub(lambda found: f"%{ord(found[0]):02X}", name) for name in names]
    if safe == sorted(safe) and len({*map(str.casefold, safe)}) == len(safe):
        return safe
    return [f"{number}-{name}" for number, name in zip(numbers, safe, strict=True)]


def _as_csv(table: pd.DataFrame, **options: object) -> bytes:
    text: str = table.to_csv(index=False, lineterminator="\r\n", **options)
    return text.encode(errors="backslashreplace")


def _table(suite: Suite) -> bytes:
    values = rows.flat(rows.dense(suite.inputs))
    columns = suite.column_names or suite.constraint.get("features")
    names = map(spreadsheet_safe, columns or [f"x{n}" for n in range(values.shape[1])])
    return _as_csv(pd.DataFrame(values, columns=list(names)), float_format=exactly)


def _manifest(suite: Suite, names: list[str]) -> bytes:
    names = [name if spreadsheet_safe(name) == name else f"./{name}" for name in names]
    manifest = suite.to_frame()
    pairs = zip(manifest["kind"], manifest["row"], strict=True)
    manifest.insert(0, "file", [names[row] if kind == "found" else "" for kind, row in pairs])
    for name in manifest.select_dtypes(exclude=["number", "bool"]):
        manifest[name] = manifest[name].map(lambda x: spreadsheet_safe(x) if type(x) is str else x)
    return _as_csv(manifest)


def _contents(suite: Suite, path: Path, by_class: bool) -> tuple[dict[str, bytes], list[str]]:
    """Each file by its name, the manifest first; and the class folders."""
    if _is_table(path):
        manifest = _manifest(suite, [path.name] * len(suite))
        return {_manifest_of(path).name: manifest, path.name: _table(suite)}, []
    pictures = channels_last(suite.inputs, suite.constraint.get("channels_first", False))
    names = [f"row{row:05}-seed{index}.png" for row, index in enumerate(suite.seed_index)]
    folders, about = [], {}
    if by_class and (classes := _classes(suite)) is not None:
        folders, about = _folders(suite, classes), {_ABOUT: f"{ABOUT_RETRAINING}\n".encode()}
        names = [f"{folders[own]}/{name}" for own, name in zip(classes, names, strict=True)]
    found = dict(zip(names, map(png.to_png, pictures), strict=True))
    return {MANIFEST: _manifest(suite, names)} | about | found, folders


def export(
    suite: Suite, path: Path, by_class: bool, force: bool, others: Collection[Path] = ()
) -> Path:
    first, job = suite.constraint.get("channels_first", False), job_of(suite)
    check_export(path, Inputs(suite.inputs, "The suite", first), job, force, others)
    (contents, folders), record = _contents(suite, path, by_class), _record_of(path)
    # In this order, the record holds for whatever an interruption leaves.
    for earlier in _earlier_files(path, others):
        earlier.unlink()
    for folder in (x for x in path.glob("[!.]*/") if not (x.is_symlink() or any(x.iterdir()))):
        folder.rmdir()  # a loader would count it as a class
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in contents.items()}
    files.write_record(record, {"job": job, "files": checksums}, _RECORD_VERSION)
    for name, content in contents.items():
        files.write_bytes(record.parent / name, content)
    for name in folders:
        (path / name).mkdir(exist_ok=True)
    return _manifest_of(path)


def export_suite(
    suite: Suite, path: str | os.PathLike[str], *, by_class: bool = True, force: bool = False
) -> Path:
    """Write a suite's finds as files, and return the path of their manifest.

    Args:
        suite: What `generate` returned, or the `suite` of a comparison.
        path: A .csv file; or for pictures a folder, which is new or holds an earlier export.
        by_class: Whether pictures go into a folder for each class, by label or by majority vote.
        force: Whether to replace a table, or an export that is another search's or was edited.
    """
    return export(suite, Path(path), by_class, force)
