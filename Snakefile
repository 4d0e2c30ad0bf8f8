# Reruns and audits the experiments of the DeepXplore paper. config.yaml has every setting.

import sys
from pathlib import Path

ROOT = Path(str(workflow.current_basedir))
# In a checkout the jobs run its code, whether or not the package is installed.
CODE = ROOT / "src" if (ROOT / "src").is_dir() else ROOT.parents[1]
sys.path.insert(0, str(CODE))


configfile: str(ROOT / "config.yaml")


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/staleness.smk"
include: "workflow/rules/sources.smk"
include: "workflow/rules/search.smk"
include: "workflow/rules/studies.smk"
include: "workflow/rules/benchmark.smk"
include: "workflow/rules/render.smk"


rule all:
    """Every table, every figure, the audit and the report."""
    default_target: True
    input:
        f"{RESULTS}/report.html",


onstart:
    or_exit(plan.lock)
    or_exit(keep_what_is_there, Path(RESULTS), planned_names())
    share_out_gpus()
    announce_downloads()
    show_progress()
    stop_polling()


onsuccess:
    files.remove(Path(RESULTS, EVALUATIONS))
    print(closing_summary(Path(RESULTS), plan.started), file=sys.stderr)
