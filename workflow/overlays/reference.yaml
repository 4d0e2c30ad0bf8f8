# The reference run: the paper's counts, cut to a few hours on two cores.
#   ./run paper readings benchmark --configfile workflow/overlays/reference.yaml
deciding: [mnist, pdf]
counts:
  default:
    other_seeds: 200       # occlusion and dirt, for which the paper prints no counts
    comparison_seeds: 500  # our own comparison of the searches, and the benchmark
    test_shares: [0.01]
    coverage_runs: 10
  drebin:
    other_seeds: 200
    timing_runs: 3
    seed_budget: 16
    time_sweeps: false
    sweep_runs: 20
    step_budget: 300
    test_shares: [0.01]
  driving:
    seeds: 100
    other_seeds: 30
    ceiling_seeds: 50
    coverage_draws: 20
    timing_runs: 1
    seed_budget: 5
    time_sweeps: false
    sweep_runs: 20
    step_budget: 100
    test_shares: []        # 1% of the substitute's test set would be four frames
  imagenet:
    seeds: 30
    other_seeds: 1
    other_steps: 8
    scored: 200
    coverage_draws: 10
    timing_runs: 1
    seed_budget: 1
    time_sweeps: false
    sweep_runs: 1
    step_budget: 10
    test_shares: []
    coverage_runs: 1
    controls: false
    lit_inputs: 30
studies:
  pollution: {repeats: 10}
  combinations: {trainings: 5}
readings:                  # the slowest have fewer repeats than the first reading, and some fewer seeds
  released_claimed: &fewer
    counts: {timing_runs: 3, sweep_runs: 50, coverage_runs: 3}
    studies:
      diversity: {repeats: 3}
      twins: {repeats: 3, seeds: 30}
      retraining: {repeats: 3}
      pollution: {repeats: 5}
  released_stored: *fewer
  occlusion: *fewer
  no_timeouts: *fewer
  more_steps: &fewer_seeds {counts: {seeds: 500, coverage_runs: 3}, studies: {diversity: {repeats: 3}}}
  block_of_one: *fewer_seeds
  weak_start: {counts: {training_digits: 12000}, studies: {retraining: {repeats: 3}}}
