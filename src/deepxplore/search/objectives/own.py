"""The objective of a method that works out its gradient itself."""

from collections.abc import Sequence

import numpy as np

from deepxplore.networks.model import Model, checked, outputs_of
from deepxplore.rows import Array, Rows
from deepxplore.search.methods.base import Method
from deepxplore.search.objectives.base import Aim, Evaluation, Terms
from deepxplore.search.objectives.composed import ComposedObjective
from deepxplore.search.oracles import Oracle


class OwnObjective(ComposedObjective):
    def __init__(
        self,
        models: Sequence[Model],
        terms: Terms,
        oracle: Oracle,
        columns: Array | None,
        method: Method,
    ) -> None:
        super().__init__(models, terms._replace(score=None), oracle, columns)
        self.method = method

    def __call__(self, inputs: Rows, aim: Aim) -> Evaluation:
        outputs, total = outputs_of(self.models, inputs), np.zeros(inputs.shape, np.float32)
        direction, leads, _ = self.weigh(outputs, aim)
        for index, model in enumerate(self.models):
            if model.has_gradient:
                asked = (model, inputs, outputs[:, index], direction, aim.target == index)
                total += checked(
                    model, "own_gradient", self.method.own_gradient(*asked), total.shape
                )
            total += self.pull(index, inputs, aim)
        gradient = total if self.columns is None else total[:, self.columns]
        return Evaluation(outputs, leads, gradient, direction, len(outputs))
