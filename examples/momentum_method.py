"""A method of your own, which joins the table of searches.

./run benchmark --configfile examples/momentum_method.yaml
"""

import numpy as np

import deepxplore as dx


class Momentum(dx.Method):
    """Climbs the paper's objective, and keeps part of its last heading."""

    name = "momentum"
    found_when = "apart"  # the paper's rule, which the baselines have too

    def __init__(self, kept=0.8):
        self.kept = kept

    def place(self, seeds, draws):
        return {"_heading": np.zeros(seeds.shape, np.float32)}

    def move(self, walk, gradient, constraint, step):
        axes = tuple(range(1, gradient.ndim))
        length = np.sqrt(np.square(gradient).sum(axes, keepdims=True)) + 1e-30
        heading = self.kept * walk.parameters["_heading"] + gradient / length
        walk.parameters["_heading"] = heading
        return super().move(walk, heading, constraint, step)
