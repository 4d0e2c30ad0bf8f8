"""Table 2 under another reading. Only the outcomes are kept, and no suite."""

from dataclasses import replace

from deepxplore.reproduction.checkpoints import Trials
from deepxplore.reproduction.studies.searcher import Searcher
from deepxplore.reproduction.studies.study import SEEDS, Study
from deepxplore.reproduction.studies.subject import Subject
from deepxplore.suites.suite import OUTCOMES


def measure(subject: Subject, seeds: int, max_steps: int) -> Trials:
    searcher = Searcher(subject)
    index = searcher.seeds(seeds)

    def run(target: int) -> Trials:
        settings = replace(searcher.settings, max_steps=max_steps, target=target)
        attempts, model = searcher.run(index, settings).attempts, subject.networks[target].name
        columns = (attempts[name].tolist() for name in ("seed_index", "outcome", "steps"))
        return [
            {"model": model, "seed_index": seed, "outcome": OUTCOMES[outcome], "steps": steps}
            for seed, outcome, steps in zip(*columns, strict=True)
        ]

    targets = range(len(subject.networks))
    return [trial for n in targets for trial in subject.checkpoints.trials(f"{n}", run, n)]


STUDY = Study(
    measure,
    borrows=SEEDS,
    searches=True,
    gives=("differences",),
    items=("table02",),
    only_for_readings=True,
)
