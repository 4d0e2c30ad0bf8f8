"""Merge a campaign's shards, verify every suite, and store what they show as trials."""

from deepxplore import files, rows
from deepxplore.errors import InputError
from deepxplore.pipeline.job import Job
from deepxplore.pipeline.stages.study import load_subject
from deepxplore.studies.attempts import attempt_trials, example_trials
from deepxplore.suite import Suite, merge
from deepxplore.trials import write_trials
from deepxplore.verify import verify


def run(job: Job) -> None:
    subject, shards = load_subject(job), job.inputs[2:]
    suites_folder, attempts_file, examples_file = job.outputs
    facts, released_steps = subject.dataset.facts, job.settings["released_steps"]
    usual = (facts.usual_constraint(job.settings["constraint"]),)
    judged = facts.constraints if job.settings["union"] else usual
    attempts, examples = [], []
    with files.atomic(suites_folder) as folder:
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
            attempts += attempt_trials(subject, path.stem, suite, released_steps, judged)
            examples += example_trials(subject, path.stem, suite)
    write_trials(attempts_file, attempts, subject.basis)
    write_trials(examples_file, examples, subject.basis)
