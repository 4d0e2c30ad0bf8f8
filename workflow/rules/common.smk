import functools
import json
import os

from deepxplore import files
from deepxplore.errors import InputError, explain
from deepxplore.reproduction.audit.results import OF_BENCHMARK
from deepxplore.reproduction.datasets.registry import DATASETS
from deepxplore.reproduction.options import NAME
from deepxplore.reproduction.pipeline import conda, gpus
from deepxplore.reproduction.pipeline.benchmark import BenchmarkPlan
from deepxplore.reproduction.pipeline.config import checked
from deepxplore.reproduction.pipeline.job import EVALUATIONS
from deepxplore.reproduction.pipeline.keeping import keep_what_is_there
from deepxplore.reproduction.pipeline.plan import Plan, as_json
from deepxplore.reproduction.pipeline.progress import Planned, ProgressLines
from deepxplore.reproduction.pipeline.readings import Readings, Rerun
from deepxplore.reproduction.pipeline.summary import closing_summary
from deepxplore.reproduction.pipeline.targets import check_targets
from deepxplore.reproduction.render.figures.registry import FIGURES
from deepxplore.reproduction.render.tables import TABLES
from deepxplore.reproduction.studies.campaigns import CAMPAIGNS
from deepxplore.reproduction.studies.registry import (
    FOR_READINGS,
    STUDIES,
    TRIALS,
    is_made_for,
)
from deepxplore.reproduction.trials import BENCHMARK_TRIALS, CHEAP, DEAR


def or_exit(function, *arguments):
    """Bad input gets its message and no traceback."""
    try:
        return function(*arguments)
    except (InputError, OSError) as error:
        print(f"Error: {explain(error)}", file=sys.stderr, flush=True)
        os._exit(2)


def may_ask():
    """Only a run that is going to fetch may ask: no dry run, graph, report or cluster job does."""
    executes = workflow.execution_settings is not None and workflow.is_main_process
    return executes and not (workflow.dryrun or workflow.touch)


plan = Plan(or_exit(checked, config), may_ask)
readings, benchmark_plan = Readings(plan), BenchmarkPlan(plan)
RESULTS = plan.results
DATA = f"{RESULTS}/data/{{dataset}}"
SOURCES = f"{RESULTS}/sources/{{dataset}}.json"
MODELS = f"{RESULTS}/models/{{dataset}}"
INDEX = f"{RESULTS}/run.json"

ENVIRONMENT, PYTHON = str(ROOT / "envs/environment.yaml"), sys.executable
PATHS = [str(CODE)] if CODE.name == "src" else []
IN_CONDA = "conda" in map(str, workflow.deployment_settings.deployment_method)
if IN_CONDA:
    scratch = Path(".snakemake/deepxplore")
    ENVIRONMENT, PYTHON = str(conda.with_pins(Path(ENVIRONMENT), scratch)), "python"
    PATHS = PATHS or [str(conda.package_alone(CODE / "deepxplore", scratch))]
PATHS += filter(None, os.getenv("PYTHONPATH", "").split(os.pathsep))
# In the environment and not in the command, so that moving the folder reruns nothing.
os.environ.update(DEEPXPLORE_PYTHON=PYTHON, DEEPXPLORE_PATH=os.pathsep.join(PATHS))
# Snakemake takes PYTHONPATH away from a job under conda, so the command sets it.
RUN_MODULE = 'PYTHONPATH="$DEEPXPLORE_PATH" "$DEEPXPLORE_PYTHON" -P -m'


def jobs_run_here():
    """On this machine and in this Python, so that we can ask what they will have."""
    return workflow.is_main_process and workflow.local_exec and not IN_CONDA


@functools.cache
def local_gpus():
    return or_exit(gpus.chosen_gpus, plan.config.device)


def needs_gpu(wildcards):
    """The `gpu` resource of a job that runs models. With none, such jobs share the cores."""
    if jobs_run_here() and may_ask():
        return int(bool(local_gpus()))
    return int(plan.config.device == "gpu")


def share_out_gpus():
    """One job to a GPU, unless --resources gives another limit."""
    found = local_gpus() if jobs_run_here() else []
    os.environ[gpus.SHARED] = ",".join(found)
    if "gpu" not in workflow.scheduler.global_resources:
        for limits in (
            workflow.scheduler.global_resources,
            workflow.scheduler.resources,
        ):
            limits["gpu"] = max(len(found), 1)


def announce_downloads():
    if notice := plan.download_notice(planned_names()):
        print(notice, file=sys.stderr)


def planned_names():
    return {job.name for job in planned_jobs().values()}


def planned_jobs():
    def name(job):
        record = job.output.get("record")
        if record is None:
            return job.name
        return (
            Path(record)
            .relative_to(Path(RESULTS, "provenance"))
            .with_suffix("")
            .as_posix()
        )

    return {
        job.jobid: Planned(name(job), job.threads)
        for job in workflow.dag.needrun_jobs()
    }


def show_progress():
    """Whoever asks Snakemake for more, or runs on a cluster, gets its own log."""
    asked = workflow.output_settings.verbose or workflow.output_settings.printshellcmds
    if workflow.local_exec and not asked:
        for console in (x for x in logger.handlers if x.name == "DefaultStreamHandler"):
            console.addFilter(ProgressLines(planned_jobs, workflow.cores))


def stop_polling():
    """Under its limit on jobs a second, which no local run meets, Snakemake wakes once a second for
    each job that has finished. That grows to a fifth of a core."""
    if workflow.local_exec:
        workflow.scheduler.job_rate_limiter = None


def stage(*arguments):
    """The command that calls the stage which `params.job` names, with these arguments."""
    runner = (
        RUN_MODULE,
        "deepxplore.reproduction.pipeline --job {params.job:q}",
        "--gpu {resources.gpu} --record {output.record:q} --log {log:q}",
    )
    return " ".join([*runner, *arguments])


def one_of(names):
    return "|".join(names) or "(?!)"


wildcard_constraints:
    dataset=NAME,
    campaign=one_of(CAMPAIGNS),
    shard=r"\d+",


def job_threads(wildcards):
    return plan.threads(wildcards.dataset)


def longest_first(wildcards):
    return plan.priority(wildcards.dataset)


def trials(name, dataset="{dataset}"):
    return f"{RESULTS}/trials/{name}/{dataset}.csv"


def provenance(name):
    return f"{RESULTS}/provenance/{name}.json"


def log_of(name):
    return f"{RESULTS}/logs/{name}.log"


def is_ready(dataset):
    status = checkpoints.fetch_weights.get(dataset=dataset).output.choice
    return json.loads(Path(status).read_text())["status"] == "ready"


@functools.cache
def asked_for():
    """The targets by name. Snakemake has them only once it has read the rules."""
    names = {Path(target).stem for target in workflow.dag_settings.targets}
    if workflow.is_main_process:
        or_exit(check_targets, plan, names)
    return names


@functools.cache
def benchmarked():
    return or_exit(benchmark_plan.datasets, asked_for())


def has_trials(name, dataset):
    if name in BENCHMARK_TRIALS:
        return dataset in benchmarked()
    return is_made_for(name, dataset, dataset in plan.config.own)


def trials_of(names):
    """The files of these trials, for the datasets that turned out to be in reach."""
    asked_for()
    return [
        trials(name, dataset)
        for name in names
        for dataset in plan.datasets
        if has_trials(name, dataset) and is_ready(dataset)
    ]


def in_report(items):
    is_benchmarked = any(map(is_ready, benchmarked()))
    return [name for name in items if is_benchmarked or name not in OF_BENCHMARK]


def other_readings():
    """The folders of their trials."""
    wanted = readings.wanted("readings" in workflow.dag_settings.targets)
    return [f"{RESULTS}/{each.folder}" for each in wanted if is_ready(each.dataset)]


def rerun_of(wildcards):
    return Rerun(wildcards.tier, wildcards.study, wildcards.dataset)


def shards_of(wildcards):
    folder = f"{RESULTS}/shards/{wildcards.dataset}/{wildcards.campaign}"
    count = len(plan.shards(wildcards.campaign, wildcards.dataset))
    return [f"{folder}/{number}" for number in range(count)]


def seeds_of(wildcards):
    return plan.shards(wildcards.campaign, wildcards.dataset)[int(wildcards.shard)]


def steps_of(wildcards):
    return plan.setting(CAMPAIGNS[wildcards.campaign].max_steps, wildcards.dataset)


def suites_for(study, dataset):
    campaign = STUDIES[study].suites_of
    return [f"{RESULTS}/suites/{dataset}/{campaign}"] if campaign else []
