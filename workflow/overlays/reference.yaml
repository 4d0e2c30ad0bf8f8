# What the reference run cuts from the paper's counts, to fit two cores:
#   ./run paper --configfile workflow/overlays/reference.yaml
counts:
  default: {timing_runs: 3}
  driving:
    seeds: 100
    comparison_seeds: 30
    comparison_steps: 50
    timing_runs: 3
    sweep_runs: 20
    step_budget: 100
  imagenet:
    seeds: 2
    max_steps: 5
    comparison_seeds: 2
    comparison_steps: 3
    scored: 100
    coverage_draws: 3
    timing_runs: 1
    sweep_runs: 0
    step_budget: 2
    test_shares: []
    coverage_runs: 1
studies:
  diversity: {repeats: 3}
  twins: {repeats: 3}
  retraining: {repeats: 3}
  pollution: {repeats: 3}
