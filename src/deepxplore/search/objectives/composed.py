"""The objective for models of any kind: the chain rule over each model's own gradient."""

from collections.abc import Sequence

import numpy as np
from scipy.special import logit, softmax

from deepxplore.networks.model import Model, asked, outputs_of
from deepxplore.rows import Array, Rows
from deepxplore.search.objectives.base import SOFTNESS, Aim, Evaluation, Terms
from deepxplore.search.oracles import Oracle


class ComposedObjective:
    """A classifier with no gradient borrows the others'. `columns` are those to return."""

    batch_size: int | None = None

    def __init__(
        self, models: Sequence[Model], terms: Terms, oracle: Oracle, columns: Array | None = None
    ) -> None:
        self.models, self.terms, self.oracle, self.columns = models, terms, oracle, columns

    def __call__(self, inputs: Rows, aim: Aim) -> Evaluation:
        outputs = outputs_of(self.models, inputs)
        direction, leads, weights = self.weigh(outputs, aim)
        if weights is None:
            width = inputs.shape[1:] if self.columns is None else self.columns.shape
            gradient = np.zeros((len(outputs), *width), np.float32)
        else:
            gradient = self._gradient(inputs, weights, aim)
        return Evaluation(outputs, leads, gradient, direction, len(outputs))

    def weigh(self, outputs: Array, aim: Aim) -> tuple[Array, Array, Array | None]:
        """The direction, the leads, and the objective's slope along each logit or value."""
        direction, weights = aim.direction.copy(), None
        if (fresh := ~direction.any(axis=1)).any():
            direction[fresh] = self.oracle.direction(outputs[fresh], aim.target[fresh])
        is_target = np.arange(len(self.models)) == aim.target[:, None]
        leads, slopes = self._leads(outputs, direction[:, None], np.where(is_target, -1.0, 1.0))
        if self.terms.score is not None:
            weights = self._weights(outputs, direction[:, None], leads, slopes)
            if self.terms.score not in ("margin", "boundary"):
                weights = weights * np.where(is_target, -aim.lambda1, 1.0)[..., None]
            weights = self._lent(weights, is_target).astype(np.float32)
        return direction, leads.astype(np.float32), weights

    def _lent(self, weights: Array, is_target: Array) -> Array:
        """A target with no gradient is moved by that of the others.

        Their own pull is the opposite. Only a `margin` weighs the two by need; else it is left out.
        """
        steers = np.array([model.has_gradient for model in self.models])
        if steers.all() or self.models[0].regression or self.terms.score == "boundary":
            return weights
        borrowed = (weights * (is_target & ~steers)[..., None]).sum(axis=1, keepdims=True)
        borrows = borrowed.any(axis=2, keepdims=True) & (self.terms.score != "margin")
        return np.asarray(np.where(borrows, 0, weights) + borrowed / steers.sum())

    def _leads(self, outputs: Array, direction: Array, side: Array) -> tuple[Array, Array]:
        """Each model's lead, and its slope along that model's logits or values."""
        if self.models[0].multi_label:
            slopes = side[..., None] * direction
            return (slopes * logit(np.clip(outputs, 1e-30, 1 - 1e-7))).sum(axis=2), slopes
        if not self.models[0].regression:
            # The weighted logits are measured against the best of the classes that weigh least.
            logits, weight = np.log(np.maximum(outputs, 1e-38)), np.abs(direction)
            is_rival = weight == weight.min(axis=2, keepdims=True)
            rival = np.where(is_rival, logits, -np.inf).argmax(axis=2, keepdims=True)
            against = direction.sum(axis=2, keepdims=True) * (np.arange(logits.shape[2]) == rival)
            slopes = side[..., None] * (direction - against)
            return (slopes * logits).sum(axis=2), slopes
        values, slopes = (outputs * direction).sum(axis=2), side[..., None] * direction
        if (tolerance := self.terms.tolerance) is None:
            return side * values, slopes
        if not self.terms.signed:
            values = values - values.mean(axis=1, keepdims=True)
        return (side * values - tolerance / 2) * 8 / tolerance, slopes * 8 / tolerance

    def _weights(self, outputs: Array, direction: Array, leads: Array, slopes: Array) -> Array:
        """The score's slope along each model's logits or values."""
        if self.terms.score == "margin":
            weights = softmax(-leads / SOFTNESS, axis=1)[..., None] * slopes
            is_centred = self.terms.tolerance is not None and not self.terms.signed
            return np.asarray(weights - weights.mean(axis=1, keepdims=True) * is_centred)
        if self.terms.score == "logit" or self.models[0].regression:
            return np.broadcast_to(direction, outputs.shape)
        if self.models[0].multi_label:
            if self.terms.score == "log":
                return np.asarray(direction * np.where(direction > 0, 1 - outputs, outputs))
            return np.asarray(direction * outputs * (1 - outputs))
        if self.terms.score == "log":
            return np.asarray(direction - outputs * direction.sum(axis=2, keepdims=True))
        return np.asarray(outputs * (direction - (outputs * direction).sum(axis=2, keepdims=True)))

    def _gradient(self, inputs: Rows, weights: Array, aim: Aim) -> Array:
        total = np.zeros(inputs.shape, np.float32)
        for index, model in enumerate(self.models):
            if model.has_gradient:
                total += asked(model, "gradient", total.shape, inputs, weights[:, index])
            total += self.pull(index, inputs, aim)
        return total if self.columns is None else total[:, self.columns]

    def pull(self, index: int, inputs: Rows, aim: Aim) -> Array | float:
        """The gradient of the neuron that each row has chosen in this model."""
        model = self.models[index]
        if not (model.neurons and aim.pulls[:, index].any()):
            return 0.0
        chosen = np.arange(model.neurons) == aim.neurons[:, index, None]
        weights = chosen * aim.pulls[:, index, None]
        return asked(model, "neuron_gradient", inputs.shape, inputs, weights)
