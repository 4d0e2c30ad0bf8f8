# ./run --workflow-profile profiles/slurm
# Needs the `slurm` extra. Add your partition and account under default-resources.
executor: slurm
jobs: 200
latency-wait: 60
rerun-incomplete: true
nolock: true
scheduler: greedy
quiet: [reason, host]

# Minutes and megabytes, for the paper's counts. A job that runs out of time goes on from its
# checkpoint when the command is given again. GPUs are requested by the config's `device: gpu`.
default-resources: {mem_mb: 2000, runtime: 20}
set-resources:
  models: {mem_mb: 8000, runtime: 240}
  generate: {mem_mb: 8000, runtime: 720}
  verify: {mem_mb: 16000, runtime: 720}
  study: {mem_mb: 8000, runtime: 1440}
  reread: {mem_mb: 8000, runtime: 1440}
  ceilings_study: {mem_mb: 4000, runtime: 240}
  pollution_study: {mem_mb: 4000, runtime: 120}
  timing_study: {mem_mb: 8000, runtime: 2880}
set-threads:
  timing_study: 2
