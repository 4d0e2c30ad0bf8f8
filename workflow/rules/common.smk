import json
import os

from deepxplore.errors import InputError
from deepxplore.pipeline.config import checked
from deepxplore.pipeline.plan import Plan
from deepxplore.pipeline.summary import closing_summary
from deepxplore.render.catalogue import FIGURES, TABLES, TRIALS, is_made_for


def or_exit(function, *arguments):
    """Bad input gets its message and no traceback."""
    try:
        return function(*arguments)
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr, flush=True)
        os._exit(2)


plan = Plan(or_exit(checked, config, ROOT / "workflow/schemas/config.schema.yaml"))
RESULTS = plan.results
ENVIRONMENT = str(ROOT / "envs/environment.yaml")
DATA = f"{RESULTS}/data/{{dataset}}"
MODELS = f"{RESULTS}/models/{{dataset}}"

PATHS = [str(CODE)] if CODE.name == "src" else []
PATHS += filter(None, os.getenv("PYTHONPATH", "").split(os.pathsep))
# In the environment and not in the command, so that moving the folder reruns nothing.
os.environ.update(DEEPXPLORE_PYTHON=sys.executable, PYTHONPATH=os.pathsep.join(PATHS))
JOB = (
    '"$DEEPXPLORE_PYTHON" -P -m deepxplore.pipeline {params.spec:q} --gpu {resources.gpu} '
    "--log {log:q} --input {input:q} --output {output:q}"
)


wildcard_constraints:
    dataset="[a-z][a-z0-9_]*",
    campaign="differences|comparison",
    shard=r"\d+",


def job_threads(wildcards):
    return plan.threads(wildcards.dataset)


def longest_first(wildcards):
    return {"imagenet": 3, "driving": 2, "mnist": 1}.get(wildcards.dataset, 0)


def trials(name, dataset="{dataset}"):
    return f"{RESULTS}/trials/{name}/{dataset}.csv"


def provenance(name):
    return f"{RESULTS}/provenance/{name}.json"


def log_of(name):
    return f"{RESULTS}/logs/{name}.log"


def is_ready(dataset):
    status = checkpoints.fetch_weights.get(dataset=dataset).output[0]
    return json.loads(Path(status).read_text())["status"] == "ready"


def trials_of(names):
    """The files of these trials, for the datasets that turned out to be in reach."""
    return [
        trials(name, dataset)
        for name in names
        for dataset in plan.datasets
        if is_made_for(name, dataset) and is_ready(dataset)
    ]


def shards_of(wildcards):
    folder = f"{RESULTS}/shards/{wildcards.dataset}/{wildcards.campaign}"
    return [f"{folder}/{n}" for n in plan.shards(wildcards.campaign, wildcards.dataset)]


def suites_for(wildcards):
    """The suites that a study reuses, if any."""
    compared = f"{RESULTS}/suites/{wildcards.dataset}/comparison"
    return compared if wildcards.study == "referee" else []
