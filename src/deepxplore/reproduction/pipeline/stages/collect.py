"""Merge a campaign's shards, verify every suite, and store what they show as trials."""

from pydantic import Json

from deepxplore import files, rows
from deepxplore.errors import InputError
from deepxplore.reproduction.pipeline.job import Input, Inputs, Job, Output
from deepxplore.reproduction.pipeline.stages.study import load_subject
from deepxplore.reproduction.studies import shown
from deepxplore.reproduction.studies.attempts import attempt_trials
from deepxplore.reproduction.studies.campaigns import Differences
from deepxplore.reproduction.trials import write_trials
from deepxplore.suites.suite import Suite, merge
from deepxplore.suites.verify import verify


def run(
    job: Job,
    data: Input,
    models: Input,
    shards: Inputs,
    suites: Output,
    trials: Output,
    examples: Output,
    constraint: str,
    options: Json[Differences],
) -> None:
    subject = load_subject(job, data, models)
    facts = subject.dataset.facts
    judged = facts.constraints if options.union else (facts.usual_constraint(constraint),)
    attempts, offers = [], []
    with files.atomic(suites) as folder:
        for path in sorted(shards[0].glob("*.h5")):
            suite = merge([Suite.load(shard / path.name) for shard in shards])
            problems = verify(suite, subject.networks).problems
            if rows.changed(suite.seeds, subject.seed_pool.inputs[suite.seed_index]).any():
                problems.append("its seeds are not the dataset's")
            if problems:
                raise InputError(
                    f"{path} does not verify: {'; '.join(problems)}. Delete it and run again."
                )
            print(path.name, "verified:", suite.summary())
            suite.save(folder / path.name)
            attempts += attempt_trials(subject, path.stem, suite, options.released_steps, judged)
            offers.append(shown.candidates(subject, path.stem, suite))
    write_trials(trials, attempts, subject.basis)
    write_trials(examples, shown.chosen(subject, suites.name, offers), subject.basis)
