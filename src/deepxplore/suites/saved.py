"""The file of a search that is under way. It holds the finds so far, and the search can go on."""

import dataclasses
import hashlib
import os
from pathlib import Path

from deepxplore import files, rows
from deepxplore.errors import InputError, notice
from deepxplore.rows import Rows
from deepxplore.suites.suite import Suite, as_json


def require_writable(path: Path) -> None:
    parent = next(each for each in path.absolute().parents if os.path.lexists(each))
    if not parent.is_dir() or not os.access(parent, os.W_OK):
        raise InputError(f"{path}: cannot write to {parent}. Name another output.")


def unfinished_at(path: Path) -> Suite | None:
    try:
        suite = Suite.load(path)
    except InputError:
        return None
    return suite if suite.unfinished else None


def digest_of(seeds: Rows, *settings: object) -> str:
    total = hashlib.sha256(as_json([seeds.shape, str(seeds.dtype), settings]).encode())
    for batch in rows.batches(seeds, 64):
        parts = (batch.indptr, batch.indices, batch.data) if rows.is_sparse(batch) else (batch,)
        for part in parts:
            total.update(part.tobytes())
    return total.hexdigest()


class SavedSearch:
    """`search` is a digest of all that decides the result. `earlier` is what to go on from."""

    def __init__(self, path: Path, search: str, force: bool) -> None:
        if path.is_dir():
            raise InputError(f"{path}: this is a folder. Name a file.")
        require_writable(path)
        self.path, self.search, stored = path, search, unfinished_at(path)
        is_ours = stored is not None and stored.unfinished and stored.unfinished.search == search
        self.earlier = stored if is_ours else None
        if self.earlier is not None:
            notice(f"going on from the {len(self.earlier):,} finds in {path}.")
        elif path.exists() and not force:
            cause = "it exists" if stored is None else "it holds another search, not yet finished"
            raise InputError(f"{path}: {cause}. Name another output, or pass --force.")
        for draft in path.parent.glob(".draft-*"):  # left by a search that was killed
            if draft.name.split("-", 2)[2] == path.name:
                files.remove(draft)

    def keep(self, suite: Suite) -> None:
        if suite.unfinished:
            mark = suite.unfinished._replace(search=self.search)
            suite = dataclasses.replace(suite, unfinished=mark)
        suite.save(self.path)
