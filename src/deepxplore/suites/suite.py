"""The suite: what a search found, what it tried, and the HDF5 file that holds both."""

import dataclasses
import hashlib
import io
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import h5py
import numpy as np
import pandas as pd
from scipy import sparse

from deepxplore import files, rows
from deepxplore.errors import InputError, require_version
from deepxplore.rows import Array, Rows
from deepxplore.suites.triage import triage

FORMAT_VERSION = 4
FOUND, FAILED, DISPUTED, NOT_FINITE = 0, 1, 2, 3
OUTCOMES = ("found", "failed", "disputed", "not finite")

ROW_FIELDS = (
    "seeds", "inputs", "seed_index", "target", "steps", "seed_predictions", "predictions",
    "survives", "out_of_range", "neurons",
)  # fmt: skip
ATTEMPT_FIELDS = ("seed_index", "target", "outcome", "steps", "passes", "first_apart")
_NAMES = ("seed_names", "class_names", "column_names")
_OPTIONAL = ("seed_lines", "labels", "confidences")


class Disputes(NamedTuple):
    """The seeds on which the models disagreed as they were."""

    seed_index: Array
    inputs: Rows
    predictions: Array
    confidences: Array


class Unfinished(NamedTuple):
    """What a search needs to go on from a suite."""

    number: Array  # of each attempt in the search's order; -1 for one that is to be made again


def as_json(value: object) -> str:
    return json.dumps(value, default=lambda x: x.tolist() if hasattr(x, "tolist") else str(x))


@dataclass(frozen=True, eq=False)
class Suite:
    """What a search found and tried. `generate` and `Suite.load` make one.

    Args:
        settings: The method and all else that decided the result.
        models: Each model's name, preprocessing and checksum.
        oracle: What counted as a difference.
        constraint: What was allowed to change.
        seeds: The seed of each found input. This and the fields down to `parameters` have one row
            for each found input.
        inputs: The found inputs, in the seeds' form.
        seed_index: Which seed it was.
        target: The model that was to be misled.
        steps: After how many steps it was found.
        seed_predictions: Each model's class or value for the seed.
        predictions: The same for the found input.
        survives: Whether the models disagree on the stored input; false only under `released`.
        out_of_range: How many values of what `released` judged were not allowed.
        neurons: For each model, the goal that was drawn for the last step.
        parameters: The constraint's own, such as `rectangle`.
        attempts: One row for each seed tried: `seed_index`, `target`, `outcome` (0 found, 1 failed,
            2 disputed already, 3 NaN or infinity), `steps`, `passes` and `first_apart`.
        model_passes: How many inputs the search really put through the models. It depends on what
            they had seen before, so it is not saved, and is None for a suite that was loaded.
        seed_names: For seeds that came from picture files, the name of each.
        unfinished: None, unless the search was stopped. It then goes on when it is run again.
        seed_lines: For seeds that came from a CSV file, the line of each.
        labels: The label of each seed, if they were given.
        class_names: The name of each class, if they have names.
        column_names: The names of a table's columns.
        confidences: For each found input, the probability that each model gives to its own answer.
        disputes: The `seed_index`, `inputs`, `predictions` and `confidences` of the seeds on which
            the models disagreed already. Like `confidences`, it is None until the search has ended.
        job: A digest of what made it. A file is replaced only by the job that wrote it.
    """

    settings: dict[str, Any]
    models: list[dict[str, Any]]
    oracle: dict[str, Any]
    constraint: dict[str, Any]
    seeds: Rows
    inputs: Rows
    seed_index: Array
    target: Array
    steps: Array
    seed_predictions: Array
    predictions: Array
    survives: Array
    out_of_range: Array
    neurons: Array
    parameters: dict[str, Array]
    attempts: dict[str, Array]
    model_passes: int | None = None
    seed_names: tuple[str, ...] = ()
    unfinished: Unfinished | None = None
    seed_lines: Array | None = None
    labels: Array | None = None
    class_names: tuple[str, ...] = ()
    column_names: tuple[str, ...] = ()
    confidences: Array | None = None
    disputes: Disputes | None = None
    job: str = ""

    def __len__(self) -> int:
        return len(self.seed_index)

    def summary(self) -> dict[str, int]:
        """`claimed` is what the search accepted; `found` is what still differs as stored."""
        outcome = self.attempts["outcome"]
        return {
            "seeds": len(outcome),
            "disputed": int((outcome == DISPUTED).sum()),
            "claimed": len(self),
            "found": int(self.survives.sum()),
            "seed_steps": int(self.attempts["passes"].sum()),
        }

    def not_finite(self) -> Array:
        """The index of each seed on which, or near which, a model gave NaN or infinity."""
        return np.unique(self.attempts["seed_index"][self.attempts["outcome"] == NOT_FINITE])

    def to_frame(self) -> pd.DataFrame:
        """A line for each seed in dispute and each find, in the order and groups of the gallery."""
        return triage(self)

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write the suite to `path` as an HDF5 file, whole or not at all.

        Without `force`, it replaces no file but a suite of the same search.
        """
        if os.path.lexists(path) and not force:
            files.require_own(Path(path), job_at(Path(path)) == job_of(self), force)
        files.write_bytes(Path(path), self.to_bytes())

    def to_bytes(self) -> bytes:
        """What `save` writes. HDF5 does not recover from a full disk, so it writes to memory."""
        content = io.BytesIO()
        with h5py.File(content, "w") as file:
            file.attrs["format_version"] = FORMAT_VERSION
            file.attrs["job"] = self.job
            for name in ("settings", "models", "oracle"):
                file.attrs[name] = as_json(getattr(self, name))
            arrays = {k: v for k, v in self.constraint.items() if isinstance(v, np.ndarray)}
            plain = {k: v for k, v in self.constraint.items() if k not in arrays}
            file.attrs["constraint"] = as_json(plain)
            for name in ROW_FIELDS:
                _write(file, name, getattr(self, name))
            groups = {
                "constraint": arrays,
                "parameters": self.parameters,
                "attempts": self.attempts,
            } | ({"disputes": self.disputes._asdict()} if self.disputes else {})
            for name, members in groups.items():
                group = file.create_group(name)
                for key, values in members.items():
                    _write(group, key, values)
            for name in _NAMES:
                if texts := getattr(self, name):
                    _write(file, name, np.array([text.encode() for text in texts]))
            for name in _OPTIONAL:
                if (values := getattr(self, name)) is not None:
                    _write(file, name, values)
            if self.unfinished:
                _write(file, "unfinished", self.unfinished.number)
        return content.getvalue()

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Suite":
        """Read the suite that `save` or the command wrote to `path`."""
        if not Path(path).is_file():
            raise InputError(f"{path}: no such file. Check the path of the suite.")
        try:
            with h5py.File(path, "r") as file:
                if "attempts" not in file and "format_version" not in file.attrs:
                    raise InputError(f"{path}: not a suite. Name a file that `generate` wrote.")
                require_version(path, file.attrs.get("format_version"), FORMAT_VERSION)
                described = ("settings", "models", "oracle", "constraint")
                fields = {name: json.loads(file.attrs[name]) for name in described}
                fields["constraint"] |= {k: _read(v) for k, v in file["constraint"].items()}
                for name in filter(file.__contains__, _NAMES):
                    fields[name] = tuple(text.decode() for text in _read(file[name]))
                fields |= {name: _read(file[name]) for name in _OPTIONAL if name in file}
                if (held := file.get("disputes")) is not None:
                    fields["disputes"] = Disputes(*(_read(held[x]) for x in Disputes._fields))
                fields["job"] = file.attrs.get("job", "")
                if (mark := file.get("unfinished")) is not None:
                    fields["unfinished"] = Unfinished(_read(mark))
                    fields["job"] = mark.attrs.get("search", fields["job"])  # up to version 3
                return cls(
                    **fields,
                    **{name: _read(file[name]) for name in ROW_FIELDS},
                    parameters={key: _read(values) for key, values in file["parameters"].items()},
                    attempts={key: _read(file["attempts"][key]) for key in ATTEMPT_FIELDS},
                )
        except InputError:
            raise
        except (OSError, KeyError, ValueError) as error:
            raise InputError(
                f"{path}: not a suite, or a damaged one ({error}). Generate it again."
            ) from error


def job_of(suite: Suite) -> str:
    """A suite that names none is known by its content."""
    return suite.job or hashlib.sha256(suite.to_bytes()).hexdigest()


def job_at(path: Path) -> str | None:
    """A suite is loaded only if it names no job, since a search asks this at every save."""
    try:
        with h5py.File(path, "r") as file:
            named = file.attrs.get("job")
        return named or job_of(Suite.load(path))
    except (InputError, OSError):
        return None


def merge(shards: Sequence[Suite]) -> Suite:
    """Join suites that ran one search on different seeds."""
    first = shards[0]
    joined = {name: rows.concatenate([getattr(s, name) for s in shards]) for name in ROW_FIELDS}
    for group in ("parameters", "attempts"):
        joined[group] = {
            key: np.concatenate([getattr(shard, group)[key] for shard in shards])
            for key in getattr(first, group)
        }
    return dataclasses.replace(first, **joined, model_passes=None)


def _write(parent: h5py.Group, name: str, values: Rows) -> None:
    if rows.is_sparse(values):
        group = parent.create_group(name)
        group.attrs["shape"] = values.shape
        ordered = values.sorted_indices()
        for part in ("data", "indices", "indptr"):
            _write(group, part, getattr(ordered, part))
    else:
        packing = {"compression": "gzip", "compression_opts": 1} if values.nbytes > 4096 else {}
        parent.create_dataset(name, data=values, track_times=False, **packing)


def _read(stored: h5py.Group | h5py.Dataset) -> Rows:
    if isinstance(stored, h5py.Dataset):
        return stored[()]
    parts = tuple(stored[part][()] for part in ("data", "indices", "indptr"))
    matrix = sparse.csr_array(parts, shape=tuple(stored.attrs["shape"]))
    matrix.check_format(full_check=True)
    return matrix
