"""Checking stored results: against their checksums, their trials, their models and another run."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from deepxplore import files
from deepxplore.errors import InputError
from deepxplore.reproduction import packed
from deepxplore.reproduction.audit.estimates import Estimate
from deepxplore.reproduction.audit.findings import findings
from deepxplore.reproduction.audit.measures.measure import Key
from deepxplore.reproduction.audit.measures.registry import CLAIMED, measured
from deepxplore.reproduction.audit.results import EARLIER, OUTDATED, Results
from deepxplore.reproduction.pipeline.code_digest import code_digest
from deepxplore.reproduction.render.layout import estimate_cell
from deepxplore.reproduction.render.tables import TABLES, table_files
from deepxplore.reproduction.render.verdict_files import verdict_files, verdict_names
from deepxplore.suites.suite import Suite


@dataclass
class Recheck:
    problems: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    checksums: int = 0
    recomputed: int = 0
    suites: int = 0


def _check_inputs(
    results: Results, records: dict[str, dict[str, Any]], made: dict[str, str], check: Recheck
) -> None:
    for job, record in records.items():
        read = {name: value for name, value in record["inputs"].items() if name in made}
        if older := [x for x, value in read.items() if value != made[x] and results.holds(x)]:
            check.problems.append(f"provenance/{job}.json: it was made from another {older[0]}")


def _shown(results: Results) -> set[str]:
    """The files that a reader or the audit would take for results of this run."""
    paths = [*results.folder.glob("*.csv"), *results.folder.glob("report.html")]
    paths += [
        x for name in ("tables", "figures") for x in files.visible_files(results.folder / name)
    ]
    paths += [path for dataset in results.ready for path in results.stored(dataset)]
    names = {packed.as_recorded(path.relative_to(results.folder).as_posix()) for path in paths}
    return {
        name for name in names if "/" in name or name in ("report.html", *verdict_names(results))
    }


def _check_files(results: Results, check: Recheck) -> bool:
    """Whatever a job read, another must have made, and just so. Says if the code has changed."""
    records = results.provenance()
    recorded = {name: value for job in records.values() for name, value in job["outputs"].items()}
    _check_inputs(results, records, recorded, check)
    read = {name for job in records.values() for name in job["inputs"]}
    for name in sorted({"run.json", *_shown(results), *read, *recorded}):
        path = packed.as_stored(results.folder / name)
        if results.holds(name) and not path.is_file():
            check.problems.append(f"{name}: missing")
        elif name not in recorded:
            check.problems.append(f"{name}: its provenance record is missing")
        elif results.holds(name) and packed.checksum(path) != recorded[name]:
            check.problems.append(f"{name}: edited, its checksum is not the recorded one")
        check.checksums += results.holds(name)
    if "report.html" not in recorded:
        check.notices.append("This run has no report, so it is checked as far as it was made.")
    changed = [name for name, job in records.items() if code_digest(job["modules"]) != job["code"]]
    if changed:
        stages = sorted({name.partition("/")[0] for name in changed})
        check.notices.append(f"The code has changed since the run, for: {', '.join(stages)}.")
    return bool(changed)


def _check_protocol(results: Results, check: Recheck) -> None:
    if results.earlier:
        check.notices.append(EARLIER)
    for dataset in results.ready:
        outdated = (path.relative_to(results.folder) for path in results.outdated(dataset))
        check.problems += [f"{path.as_posix()}: {OUTDATED}" for path in outdated]


def _check_tables(results: Results, check: Recheck, code_changed: bool) -> None:
    texts = verdict_files(results) if (results.folder / "audit.csv").exists() else {}
    for name in (
        x for x in results.having(TABLES) if (results.folder / f"tables/{x}.csv").exists()
    ):
        texts |= {f"tables/{name}{end}": text for end, text in table_files(results, name).items()}
    for name, text in texts.items():
        path = results.folder / name
        # Newer code may word or lay out a table differently; the numbers must not move.
        if path.is_file() and (name.endswith(".csv") or not code_changed):
            check.recomputed += 1
            pairs = zip(
                [*path.read_text("utf-8", "replace").splitlines(), ""],
                [*text.splitlines(), ""],
                strict=False,
            )
            if line := next((n for n, (old, new) in enumerate(pairs, 1) if old != new), None):
                check.problems.append(f"{name}: line {line} does not follow from the trials")


def _check_suites(results: Results, check: Recheck) -> None:
    from deepxplore.reproduction.models import store
    from deepxplore.suites.verify import verify

    for dataset in results.ready:
        folder = results.folder / "models" / dataset
        if not (results.folder / "suites" / dataset).exists():
            continue
        try:
            networks = [store.load(folder, card) for card in store.load_cards(folder)]
        except InputError as error:
            check.problems.append(str(error))
            continue
        for path in files.visible_files(results.folder / "suites" / dataset):
            try:
                verification = verify(Suite.load(path), networks)
                problems = verification.problems + [
                    f"made with other weights than {name}'s" for name in verification.other_models
                ]
            except InputError as error:
                problems = [str(error)]
            check.problems += [f"{path.relative_to(results.folder)}: {each}" for each in problems]
            check.suites += 1


def recheck(results: Results) -> Recheck:
    check = Recheck()
    try:
        code_changed = _check_files(results, check)
        _check_protocol(results, check)
        _check_tables(results, check, code_changed)
    except InputError as error:
        check.problems.append(str(error))
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        check.problems.append(f"the tables cannot be recomputed from these files ({error!r})")
    if results.published:
        check.notices.append("Suites, weights and data are not part of this copy: none is checked.")
    else:
        _check_suites(results, check)
    return check


def _values(results: Results) -> dict[Key, Estimate]:
    """All that the run has measured, whether or not the paper prints it. Times are left out."""
    measures = (each for item in CLAIMED.values() for each in measured(results, item).values())
    return {x.key: x.estimate for x in measures if not x.key.measure.startswith("time")}


def _are_apart(first: Estimate, second: Estimate) -> bool:
    lows, highs = (
        [x.value if math.isnan(getattr(x, end)) else getattr(x, end) for x in (first, second)]
        for end in ("low", "high")
    )
    return first.text != second.text or max(lows) > min(highs) + 1e-9


def compare(first: Results, second: Results) -> tuple[list[str], list[str]]:
    """The differences between two runs; and apart from them, those that chance may explain."""
    verdicts = {each.claim.id: each.verdict for each in findings(second)}
    differences, near = [], []
    for one in findings(first):
        if (other := verdicts.get(one.claim.id, one.verdict)) != one.verdict:
            differences.append(f"{one.claim.id}: verdict '{one.verdict}' against '{other}'")
    ours, theirs = _values(first), _values(second)
    if not ours.keys() & theirs.keys():
        raise InputError(f"{first.folder} and {second.folder} have measured nothing in common.")
    for key in sorted(ours.keys() | theirs.keys()):
        name = " ".join(filter(None, key))
        if key not in ours or key not in theirs:
            differences.append(f"{name}: only in {(first if key in ours else second).folder}")
            continue
        a, b = ours[key], theirs[key]
        shown = (" ".join(estimate_cell(x.noting(""), None)[:2]).strip() for x in (a, b))
        line = f"{name}: value {' against '.join(shown)}"
        if _are_apart(a, b):
            differences.append(line)
        elif a.n != b.n or not np.isclose(a.value, b.value, equal_nan=True):
            near.append(line + f", of {a.n} against {b.n}" * (a.n != b.n))
    return differences, near
