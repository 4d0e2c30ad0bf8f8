# Snakemake remembers settings in .snakemake/ alone, and trusts dates. Neither survives a copy of the
# results, so each job's own record is asked instead. `--rerun-triggers mtime` turns this off.

from types import SimpleNamespace

from snakemake.jobs import Job
from snakemake.persistence import PersistenceBase
from snakemake.settings.enums import RerunTrigger
from snakemake.utils import format as fill_in

from deepxplore.reproduction.pipeline.staleness import is_stale


def stale_by_its_record(persistence, job):
    if not job.output.get("record"):
        return False
    # Not `job.shellcmd`, which needs a job that is scheduled, and would look for GPUs.
    parts = ("input", "output", "params", "wildcards", "log")
    given = {name: getattr(job, name) for name in parts}
    command = fill_in(job.rule.shellcmd, resources=SimpleNamespace(gpu=0), **given)
    return is_stale(command, list(map(str, job.input)), list(map(str, job.output)))


async def date_of_outputs(job, dated=Job.output_mintime.fget):
    return None if RerunTrigger.PARAMS in workflow.rerun_triggers else await dated(job)


Job.output_mintime = property(date_of_outputs)
PersistenceBase.params_changed = stale_by_its_record
PersistenceBase.has_metadata = lambda persistence, job: True
PersistenceBase.has_outdated_metadata = lambda persistence, job: False
PersistenceBase.input_changed = lambda persistence, job, file=None: ()
PersistenceBase.code_changed = lambda persistence, job, file=None: ()
