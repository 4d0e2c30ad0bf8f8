"""Whether a job's results still stand, by its own record and not by Snakemake's memory or dates."""

import json
import shlex
from collections.abc import Collection
from pathlib import Path, PurePosixPath

from deepxplore import files
from deepxplore.errors import InputError
from deepxplore.reproduction.pipeline.provenance import PROVENANCE_VERSION, checksums


def _options(command: str) -> dict[str, list[str]]:
    options: dict[str, list[str]] = {}
    words = shlex.split(command)
    for word in words[words.index("--job") :]:
        if word.startswith("--"):
            values = options[word[2:].replace("-", "_")] = []
        else:
            values.append(word)
    return options


def _inputs_changed(results: Path, inputs: Collection[str], recorded: dict[str, str]) -> bool:
    """An input that has been deleted, perhaps to save space, is not one that has changed."""
    now = {Path(each).relative_to(results).as_posix(): Path(each) for each in inputs}
    then = {name if name in now else str(PurePosixPath(name).parent) for name in recorded}
    present = checksums(results, now.values())
    return not (then <= now.keys() and present.items() <= recorded.items())


def is_stale(command: str, inputs: Collection[str], outputs: Collection[str]) -> bool:
    """Whether the job's code, settings or inputs are other than those that made its results."""
    options = _options(command)
    spec = json.loads(options["job"][0])
    try:
        record = files.read_record(Path(options["record"][0]), PROVENANCE_VERSION)
    except InputError:
        return True
    results, paths = Path(spec.pop("results")), {*inputs, *outputs}
    settings = {
        name: values[0]
        for name, values in options.items()
        if name not in ("job", "gpu", "log") and not paths.issuperset(values)
    }
    return (
        not all(record.get(name) == value for name, value in spec.items())
        or record.get("arguments") != files.digest(settings)
        or _inputs_changed(results, inputs, record["inputs"])
    )
