"""What a command is to write is checked before the search, so that none is run for nothing."""

import argparse
import os
from collections.abc import Collection, Sequence
from pathlib import Path

from deepxplore.errors import InputError, notice
from deepxplore.suites import export
from deepxplore.suites.saved import require_writable
from deepxplore.suites.suite import Suite


def require_suite_name(path: Path) -> None:
    if path.suffix not in (".h5", ".hdf5"):
        raise InputError(f"{path}: a suite is an HDF5 file. End its name with .h5.")


def check_places(
    arguments: argparse.Namespace,
    models: Sequence[Path],
    written: Sequence[Path],
    kept: Collection[Path] = (),
) -> None:
    """The export is checked too. `kept` files belong to the command, which never replaces them."""
    exported = arguments.export
    for path in (*written, *kept) if exported else ():
        is_file = exported.suffix.lower() == ".csv"
        if exported.resolve().is_relative_to(path.resolve()) or (
            is_file and path.resolve().is_relative_to(exported.resolve())
        ):
            raise InputError(f"{exported}: it is in the way of {path}. Name another export.")
    named = (*models, arguments.seeds, arguments.rules, arguments.labels, arguments.classes)
    read = {os.path.realpath(path) for path in named if path}
    for path in filter(None, (*written, exported)):
        if os.path.realpath(path) in read and path.exists():
            raise InputError(f"{path}: this is one of the inputs. Name another output.")
        if path.is_dir() and (path is not exported or path.suffix.lower() == ".csv"):
            raise InputError(f"{path}: this is a folder. Name a file.")
        require_writable(path / "x" if path.is_dir() else path)


def write_export(
    arguments: argparse.Namespace, suite: Suite, by_class: bool, others: Collection[Path]
) -> str:
    manifest = export.export(suite, arguments.export, by_class, arguments.force, others)
    if by_class:
        notice(export.ABOUT_RETRAINING)
    return f"Manifest: {manifest}"
