"""A constraint of your own: a stuck line of a camera's sensor, which can only get brighter."""

import numpy as np

import deepxplore as dx


class BrightLine(dx.Constraint):
    name = "bright line"
    usual_step = 20.0

    def place(self, seeds, draws):
        # `draws` gives each seed the same numbers whatever batch it is in.
        return {"line": draws.integers("line", seeds.shape[1])[:, 0]}

    def move(self, walk, gradient, step):
        state, line = walk.state.copy(), (np.arange(len(gradient)), walk.parameters["line"])
        state[line] += step * (gradient[line] > 0)
        return state

    def valid(self, state, seeds):
        return np.rint(state).clip(0, 255).astype(seeds.dtype)


def one_brighter_line(seeds, inputs):
    """For the verifier, which does not use the constraint's own code."""
    changed_lines = (inputs != seeds).any(axis=(2, 3)).sum(axis=1)
    return (changed_lines == 1) & (inputs >= seeds).all(axis=(1, 2, 3))


models = [dx.load_network(path) for path in ("a.keras", "b.keras")]
suite = dx.generate(models, np.load("seeds.npy"), BrightLine())
print(suite.summary())
print("Verified:", dx.verify_suite(suite, models, check=one_brighter_line).ok)
