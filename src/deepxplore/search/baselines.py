"""FGSM and PGD against one model, stored as valid inputs."""

import numpy as np

from deepxplore import rows
from deepxplore.constraints.base import Constraint
from deepxplore.constraints.features import AddFeatures
from deepxplore.networks.model import Model
from deepxplore.rows import Array, Rows
from deepxplore.search.objectives.base import Aim, Terms
from deepxplore.search.objectives.choice import objective_for
from deepxplore.search.oracles import Classes


class Attack:
    """Climbs the loss of the model's answer to the seed. `epsilon` is in natural units."""

    def __init__(self, model: Model, constraint: Constraint, epsilon: float | Array) -> None:
        self.model, self.constraint, self.epsilon = model, constraint, epsilon
        terms = Terms("log", with_neurons=False)
        self._objective = objective_for([model], terms, Classes(), constraint.columns)

    def fgsm(self, seeds: Rows) -> Rows:
        return self.pgd(seeds, steps=1, share=1.0)

    def pgd(self, seeds: Rows, steps: int, share: float) -> Rows:
        """`steps` steps of `share` x epsilon each, kept within epsilon of the seed."""
        parts = rows.batches(seeds, min(self.model.batch_size, 64))
        return rows.concatenate([self._attack(part, steps, share) for part in parts] or [seeds])

    def _attack(self, seeds: Rows, steps: int, share: float) -> Rows:
        aim, inputs, change = self._aim(seeds), seeds, np.zeros(())
        for _ in range(steps):
            gradient = self._objective(inputs, aim).gradient
            if isinstance(self.constraint, AddFeatures):
                inputs = self._add_bits(self.constraint, seeds, inputs, gradient, share)
            else:
                change = change + share * self.epsilon * np.sign(gradient)
                change = np.clip(change, -self.epsilon, self.epsilon)
                inputs = self.constraint.valid(seeds + change, seeds)
        return inputs

    def _aim(self, seeds: Rows) -> Aim:
        outputs = self.model.predict(seeds)
        if self.model.regression:
            direction = np.where(outputs < 0, -1, 1)
        elif self.model.multi_label:
            direction = np.where(outputs > 0.5, 1, -1)
        else:
            direction = np.arange(outputs.shape[1]) == outputs.argmax(axis=1, keepdims=True)
        zeros = np.zeros(len(outputs), np.int64)
        return Aim(
            direction.astype(np.float32),
            zeros,
            1,
            zeros[:, None],
            np.zeros((len(zeros), 1), np.float32),
        )

    def _add_bits(
        self, constraint: AddFeatures, seeds: Rows, inputs: Rows, gradient: Array, share: float
    ) -> Rows:
        gain = constraint.absent_only(inputs, gradient)
        best = np.argsort(-gain, axis=1, kind="stable")[:, : int(np.ceil(share * self.epsilon))]
        left = self.epsilon - rows.changed(inputs, seeds)
        helps = np.take_along_axis(gain, best, axis=1) > 0
        row, rank = np.nonzero(helps & (np.arange(best.shape[1]) < left[:, None]))
        return constraint.add(inputs, row, best[row, rank])
