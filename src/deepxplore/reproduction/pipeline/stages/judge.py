"""Judge the finds of every search in the benchmark, and set coverage against faults."""

import math
from collections.abc import Mapping

import numpy as np
from pydantic import Json

from deepxplore import rows
from deepxplore.coverage.criterion import Criterion, NeuronCoverage
from deepxplore.reproduction.benchmark.contenders import criterion_of
from deepxplore.reproduction.benchmark.correlation import suite_trials
from deepxplore.reproduction.benchmark.distribution import DistributionCheck, controls
from deepxplore.reproduction.benchmark.finds import find_trials
from deepxplore.reproduction.benchmark.options import Contender, Correlation, Distribution
from deepxplore.reproduction.checkpoints import Trials
from deepxplore.reproduction.pipeline.job import Input, Inputs, Job, Outputs
from deepxplore.reproduction.pipeline.stages.study import load_subject
from deepxplore.reproduction.studies.subject import Subject
from deepxplore.reproduction.trials import BENCHMARK_TRIALS, write_trials
from deepxplore.suites.suite import Suite

MOST_IN_A_POOL = 10_000


def _checked(subject: Subject, options: Distribution) -> tuple[DistributionCheck, Trials]:
    """Test inputs fix the threshold, since PDF's come from other sources than its training set."""
    real = subject.test.inputs[subject.sample(None, "threshold")]
    held_out, others = np.split(real, [math.ceil(options.held_out * len(real))])
    check = DistributionCheck(
        subject.dataset.splits["train"].inputs,
        held_out,
        accepted=options.accepted,
        epochs=options.epochs,
        seed=subject.seed_for("autoencoder"),
    )
    return check, [
        {"inputs": name, "count": len(inputs), "accepted": int(check.accepts(inputs).sum())}
        | {"intended": options.accepted if name == "real" else 0, "threshold": check.threshold}
        for name, inputs in controls(others, subject.rng("controls"))
    ]


def _correlation_trials(
    subject: Subject, suites: list[Suite], criteria: Mapping[str, Criterion], options: Correlation
) -> Trials:
    if subject.networks[0].regression:
        return []
    pools = {
        "finds": (
            rows.concatenate([suite.inputs[suite.survives] for suite in suites]),
            np.concatenate([suite.seed_predictions[suite.survives, 0] for suite in suites]),
        ),
        "real": (subject.test.inputs, subject.test.labels),
    }
    trials = []
    for name, (inputs, classes) in pools.items():
        rng = subject.rng(f"suites of {name}")
        # From a pool that is hardly larger than a suite, every suite would be the same.
        if classes is None or len(classes) < 2 * options.size:
            continue
        pool = np.sort(rng.permutation(len(classes))[:MOST_IN_A_POOL])
        draws = [rng.choice(len(pool), options.size, replace=False) for _ in range(options.suites)]
        own = suite_trials(subject.networks, criteria, inputs[pool], classes[pool], draws)
        trials += [{"pool": name} | trial for trial in own]
    return trials


def run(
    job: Job,
    data: Input,
    models: Input,
    suites: Inputs,
    trials: Outputs,
    seed: int,
    threshold: float,
    criteria: Json[dict[str, Contender]],
    distribution: Json[Distribution | None],
    correlation: Json[Correlation],
) -> None:
    subject = load_subject(job, data, models, seed)
    check, checked = _checked(subject, distribution) if distribution else (None, [])
    paths = [path for folder in suites for path in sorted(folder.glob("*.h5"))]
    loaded = [Suite.load(path) for path in paths]
    accepts = check.accepts if check else None
    finds = [
        trial
        for path, suite in zip(paths, loaded, strict=True)
        for trial in find_trials(subject, path.stem.partition("-")[0], suite, threshold, accepts)
    ]
    guides: dict[str, Criterion] = {
        f"neurons_{t}": NeuronCoverage(t) for t in correlation.thresholds
    }
    guides |= {name: criterion_of(contender, subject) for name, contender in criteria.items()}
    tables = (finds, checked, _correlation_trials(subject, loaded, guides, correlation))
    for path in trials:
        write_trials(path, tables[BENCHMARK_TRIALS.index(path.parent.name)], subject.basis)
