"""A published copy holds large trials gzipped. Records know them as they were before."""

import gzip
import hashlib
from pathlib import Path

from deepxplore import files
from deepxplore.errors import InputError

SUFFIX = ".csv.gz"
LARGE = 200_000  # bytes


def as_stored(path: Path) -> Path:
    packed = path.with_suffix(SUFFIX)
    return packed if path.suffix == ".csv" and not path.exists() and packed.exists() else path


def as_recorded(name: str) -> str:
    return name.removesuffix(".gz") if name.endswith(SUFFIX) else name


def checksum(path: Path) -> str:
    if not path.name.endswith(SUFFIX):
        return files.sha256(path)
    try:
        return hashlib.sha256(gzip.decompress(path.read_bytes())).hexdigest()
    except Exception as error:  # gzip and zlib have errors of several kinds
        raise InputError(f"{path}: it is damaged ({error}). Get the copy again.") from error


def copy(source: Path, destination: Path) -> None:
    content = source.read_bytes()
    if source.suffix == ".csv" and len(content) > LARGE:
        destination, content = destination.with_suffix(SUFFIX), gzip.compress(content, mtime=0)
    files.write_bytes(destination, content)
