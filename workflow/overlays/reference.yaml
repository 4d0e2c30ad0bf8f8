# What the reference run cuts from the paper's counts, to fit two cores:
#   ./run paper --configfile workflow/overlays/reference.yaml
counts:
  default: {timing_runs: 5}
  driving:
    seeds: 100
    comparison_seeds: 30
    comparison_steps: 50
    timing_runs: 3
    step_budget: 300
  imagenet:
    seeds: 3
    max_steps: 10
    comparison_seeds: 2
    comparison_steps: 3
    scored: 100
    coverage_draws: 3
    timing_runs: 1
    step_budget: 5
    test_shares: []
    coverage_runs: 1
studies:
  diversity: {repeats: 3}
  retraining: {repeats: 3}
  pollution: {repeats: 3}
