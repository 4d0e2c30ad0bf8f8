"""Checking stored results: against their checksums, their trials, their models and another run."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from deepxplore import files
from deepxplore.errors import InputError
from deepxplore.reproduction import packed
from deepxplore.reproduction.audit.findings import findings
from deepxplore.reproduction.audit.results import EARLIER, OUTDATED, Results
from deepxplore.reproduction.pipeline.code_digest import code_digest
from deepxplore.reproduction.render.figures.registry import FIGURES
from deepxplore.reproduction.render.layout import estimate_cell
from deepxplore.reproduction.render.tables import TABLES, table_files
from deepxplore.reproduction.render.verdict_files import verdict_files, verdict_names
from deepxplore.reproduction.studies.registry import TRIALS, is_made_for
from deepxplore.reproduction.trials import BENCHMARK_TRIALS, CHEAP, DEAR
from deepxplore.suites.suite import Suite


@dataclass
class Recheck:
    problems: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    checksums: int = 0
    recomputed: int = 0
    suites: int = 0


def _expected(results: Results) -> set[str]:
    names = {"run.json", "report.html", *verdict_names(results)}
    tables, figures, trials = (
        results.having(TABLES),
        results.having(FIGURES),
        results.having(TRIALS),
    )
    names |= {f"tables/{name}.{suffix}" for name in tables for suffix in ("csv", "md", "tex")}
    names |= {f"figures/{name}.{suffix}" for name in figures for suffix in ("png", "pdf")}
    for dataset in results.ready:
        is_own = "own" in results.datasets[dataset]
        names |= {f"trials/{x}/{dataset}.csv" for x in trials if is_made_for(x, dataset, is_own)}
    names |= {f"trials/{x}/{y}.csv" for x in BENCHMARK_TRIALS for y in results.benchmarked}
    tiers = [CHEAP, DEAR] if (results.folder / "trials" / DEAR).exists() else [CHEAP]
    for reading in results.readings:
        paths = (path.relative_to(results.folder) for path in results.files_of(reading).values())
        names |= {packed.as_recorded(path.as_posix()) for path in paths if path.parts[1] in tiers}
    return names


def _check_inputs(
    results: Results, records: dict[str, dict[str, Any]], made: dict[str, str], check: Recheck
) -> None:
    """Whatever a job read, another job must have made, and just so."""
    unrecorded: set[str] = set()
    expected = _expected(results)
    for job, record in records.items():
        read = {name: value for name, value in record["inputs"].items() if name in made}
        unrecorded |= record["inputs"].keys() - made.keys() - expected
        if older := [x for x, value in read.items() if value != made[x] and results.holds(x)]:
            check.problems.append(f"provenance/{job}.json: it was made from another {older[0]}")
    check.problems += [f"{name}: its provenance record is missing" for name in sorted(unrecorded)]


def _check_files(results: Results, check: Recheck) -> bool:
    """Returns whether the code has changed since the run."""
    records = results.provenance()
    recorded = {name: value for job in records.values() for name, value in job["outputs"].items()}
    _check_inputs(results, records, recorded, check)
    for name in sorted(filter(results.holds, _expected(results) | set(recorded))):
        path = packed.as_stored(results.folder / name)
        if not path.is_file():
            check.problems.append(f"{name}: missing")
        elif name not in recorded:
            check.problems.append(f"{name}: its provenance record is missing")
        elif packed.checksum(path) != recorded[name]:
            check.problems.append(f"{name}: edited, its checksum is not the recorded one")
        check.checksums += 1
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
    texts = verdict_files(results)
    for name in results.having(TABLES):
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


def compare(first: Results, second: Results) -> Iterator[str]:
    """The claims whose verdicts differ, or whose values differ by more than their intervals."""
    others = {each.claim.id: each for each in findings(second)}
    for one in findings(first):
        if (other := others.get(one.claim.id)) is None:
            continue
        if one.verdict != other.verdict:
            yield f"{one.claim.id}: verdict '{one.verdict}' against '{other.verdict}'"
        a, b = one.ours, other.ours
        if one.claim.key.measure.startswith("time") or not (one.basis and other.basis):
            continue
        lows, highs = (
            [x.value if math.isnan(getattr(x, end)) else getattr(x, end) for x in (a, b)]
            for end in ("low", "high")
        )
        if a.text != b.text or max(lows) > min(highs) + 1e-9:
            shown = (" ".join(estimate_cell(x.noting(""), None)[:2]).strip() for x in (a, b))
            yield f"{one.claim.id}: value {' against '.join(shown)}"
