# After a kill, the same command goes on. The workflow holds a lock of its own, which a kill frees.
rerun-incomplete: true
nolock: true
# The solver gains nothing on jobs this long, and starts a process for each decision.
scheduler: greedy
quiet: [reason, host]
