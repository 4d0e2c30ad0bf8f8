"""Checksums, and writes that either happen whole or not at all."""

import contextlib
import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from deepxplore.errors import InputError, require_version


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(value: object) -> str:
    """A short, stable fingerprint of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def _refuse(error: OSError) -> None:
    raise error


def visible_files(path: Path) -> list[Path]:
    """The file itself, or every file below the folder that is not hidden, in order.

    Links are followed, but no folder is read twice, and none that holds the link.
    """
    if not path.is_dir():
        return [path] if path.exists() else []
    found, roots, seen = [], [path], {*path.resolve().parents}
    for root in roots:
        for folder, subfolders, names in os.walk(root, onerror=_refuse):
            if (real := Path(folder).resolve()) in seen:
                subfolders.clear()
                continue
            seen.add(real)
            subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
            roots += [link for name in subfolders if (link := Path(folder, name)).is_symlink()]
            found += [Path(folder, name) for name in names if not name.startswith(".")]
    return sorted(found)


def as_text(name: str) -> str:
    """A file's name, which may hold any bytes, in a form that can be stored and shown."""
    return os.fsencode(name).decode(errors="backslashreplace")


def without_folders(text: str) -> str:
    """Each absolute path cut to its last name, since the rest tells of a machine and its user."""
    return re.sub(r"(?<![^\s\"'(=])(/|[A-Z]:\\)([^\n\"':/\\]+[/\\])+", "", text)


def shortened(names: Sequence[str], parts: int = 1) -> list[str]:
    """Absolute paths keep only so many last `parts`, or as many more as tell them apart."""
    paths = [Path(name) for name in names]
    while True:
        tails = [Path(*x.parts[1:][-parts:]).as_posix() if x.is_absolute() else None for x in paths]
        short = [tail or name for tail, name in zip(tails, names, strict=True)]
        if len({*short}) == len({*names}) or parts > 64:
            return short
        parts += 1


def require_own(path: Path, is_own: bool, force: bool) -> None:
    """The rule for every output: it replaces only what the same job wrote, unless forced."""
    if os.path.lexists(path) and not (is_own or force):
        raise InputError(
            f"{path}: it exists. Name another output, or pass --force (in Python, force=True)."
        )


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextlib.contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a hidden name for a file or folder, which becomes `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".draft-{os.getpid()}-{path.name}")
    try:
        yield draft
        if draft.is_dir():
            remove(path)
        draft.replace(path)
    except OSError as error:
        if error.filename is None or str(error.filename).startswith(str(draft)):
            error.filename = str(path)
        raise
    finally:
        remove(draft)


def write_bytes(path: Path, content: bytes) -> None:
    with atomic(path) as draft:
        draft.write_bytes(content)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode(errors="backslashreplace"))


def write_record(path: Path, record: dict[str, Any], version: int) -> None:
    write_text(path, json.dumps({"format_version": version, **record}, indent=1) + "\n")


def read_record(path: Path, version: int) -> dict[str, Any]:
    """Read what `write_record` wrote, refusing a damaged file or a newer format."""
    try:
        record = dict(json.loads(path.read_bytes()))
    except FileNotFoundError:
        raise InputError(f"{path}: the file is missing. Run the pipeline to make it.") from None
    except (ValueError, TypeError) as error:
        raise InputError(
            f"{path}: the file is damaged ({error}). Delete it and run again."
        ) from error
    require_version(path, record.pop("format_version", None), version)
    return record
