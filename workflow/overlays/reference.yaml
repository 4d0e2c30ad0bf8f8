# What the reference run cuts from the paper's counts, to fit two cores:
#   ./run paper --configfile workflow/overlays/reference.yaml
studies:
  diversity: {repeats: 3}
  retraining: {repeats: 3}
  pollution: {repeats: 3}
