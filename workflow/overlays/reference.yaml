# The reference run: the paper's counts, cut to a few hours on two cores.
#   ./run paper readings benchmark --configfile workflow/overlays/reference.yaml
deciding: [mnist, pdf]
counts:
  default:
    other_seeds: 200       # occlusion and dirt, for which the paper prints no counts
    comparison_seeds: 500  # our own comparison of the searches, and the benchmark
    test_shares: [0.01]
    coverage_runs: 10
  drebin: {other_seeds: 200, test_shares: [0.01], time_sweeps: false, sweep_runs: 50, step_budget: 1000}
  driving:
    seeds: 100
    other_seeds: 30
    ceiling_seeds: 50
    coverage_draws: 20
    timing_runs: 3
    seed_budget: 12
    time_sweeps: false
    sweep_runs: 20
    step_budget: 100
    test_shares: []        # 1% of the substitute's test set would be four frames
  imagenet:
    seeds: 30
    other_seeds: 2
    other_steps: 10
    shard: 10
    scored: 200
    coverage_draws: 10
    timing_runs: 1
    seed_budget: 1
    time_sweeps: false
    sweep_runs: 2
    step_budget: 20
    test_shares: []
    coverage_runs: 1
    controls: false
    lit_inputs: 30
studies:
  pollution: {repeats: 10}
  combinations: {trainings: 5}
readings:                  # the slowest have fewer repeats than the first reading, or in Table 12 fewer seeds
  more_steps: {studies: {diversity: {repeats: 3}}}
  block_of_one: {studies: {diversity: {repeats: 3}}, counts: {coverage_runs: 3}}
  released_claimed: &released {studies: {twins: {seeds: 30}, diversity: {repeats: 3}}}
  released_stored: *released
  occlusion: {studies: {twins: {seeds: 30}, retraining: {repeats: 3}}}
  no_timeouts: {studies: {twins: {seeds: 30}}}
  weak_start: {studies: {retraining: {repeats: 3}}}
