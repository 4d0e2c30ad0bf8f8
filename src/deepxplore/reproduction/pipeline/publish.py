"""A small copy of a run that can be passed on: no data, weights or suites, and no photograph."""

import shutil
from pathlib import Path

from deepxplore import files
from deepxplore.errors import InputError
from deepxplore.reproduction import packed
from deepxplore.reproduction.audit.results import PUBLISHED, PUBLISHED_VERSION, Results
from deepxplore.reproduction.pipeline.recheck import recheck
from deepxplore.reproduction.pipeline.redraw import redraw


def _with_others_pictures(results: Results) -> list[str]:
    """Only MNIST's pictures are known to be free to pass on."""
    return sorted(
        {
            dataset
            for name in ("differences_examples", "comparison_examples")
            for dataset, examples in results.each(name)
            if dataset != "mnist" and examples.seed_png.notna().any()
        }
    )


def publish(folder: Path, destination: Path) -> None:
    results = Results(folder)
    if destination.exists():
        raise InputError(f"{destination}: this exists already. Remove it, or name a new folder.")
    # The copy has no suites, so this is the last chance to verify them.
    if problems := recheck(results).problems:
        raise InputError(f"{folder}: {problems[0]}. Mend what `deepxplore audit {folder}` lists.")
    withheld = sorted({*results.withheld, *_with_others_pictures(results)})
    with files.atomic(destination) as draft:
        files.write_record(draft / PUBLISHED, {"pictures_withheld": withheld}, PUBLISHED_VERSION)
        shutil.copyfile(folder / "run.json", draft / "run.json")
        copy, records = Results(draft), results.provenance()
        outputs = [name for job in records.values() for name in job["outputs"]]
        trials = [name for name in outputs if name.startswith("trials/") and copy.holds(name)]
        for name in (*trials, *(f"provenance/{job}.json" for job in records)):
            source = packed.as_stored(folder / name)
            packed.copy(source, draft / source.relative_to(folder))
        redraw(draft)
        files.remove(draft / ".checkpoints")
