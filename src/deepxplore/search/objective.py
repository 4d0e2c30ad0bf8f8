"""The joint objective and its gradient: one traced function, whatever the rows ask for."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from deepxplore import rows
from deepxplore.backend import Tensor, tf
from deepxplore.coverage.network import Network, Pass
from deepxplore.rows import Array, Rows


class Aim(NamedTuple):
    """What each row climbs toward."""

    direction: Array  # (row, output)
    target: Array  # (row,)
    neurons: Array  # (row, model)
    lambdas: Array  # lambda1 and lambda2


class Evaluation(NamedTuple):
    outputs: Array  # (row, model, output)
    margins: Array  # (row, model)
    gradient: Array


class Objective:
    """Evaluates a batch. One forward pass serves both the oracle and the gradient.

    `score` is probability, logit, log (the log probability) or margin. With `columns`, the inputs
    are sparse and the gradient is for those features only.
    """

    def __init__(
        self,
        networks: Sequence[Network],
        score: str,
        *,
        with_neurons: bool = True,
        margin_unit: float | None = None,
        columns: Array | None = None,
    ) -> None:
        self.networks, self.score, self.margin_unit = networks, score, margin_unit
        self.with_neurons, self.columns = with_neurons, columns
        self.sparse = networks[0].sparse
        if self.sparse:
            kernels = [network.first_layer[0][columns] for network in networks]
            self._kernel = np.ascontiguousarray(np.hstack(kernels).T)
            self._widths = [kernel.shape[1] for kernel in kernels]
            feed = tf.TensorSpec((None, sum(self._widths)), tf.float32)
        else:
            self._widest = max(networks, key=lambda network: network.feed_spec.dtype.size)
            feed = self._widest.feed_spec
        aim = (
            tf.TensorSpec((None, networks[0].output_size), tf.float32),
            tf.TensorSpec((None,), tf.int64),
            tf.TensorSpec((None, len(networks)), tf.int64),
            tf.TensorSpec((2,), tf.float32),
        )
        self._traced = tf.function(self._step, autograph=False).get_concrete_function(feed, *aim)

    def __call__(self, inputs: Rows, aim: Aim) -> Evaluation:
        if self.sparse:
            feed = np.hstack([network.feed(inputs) for network in self.networks])
        else:
            feed = self._widest.feed(inputs)
        arguments = [feed, aim.direction, aim.target, aim.neurons]
        # oneDNN takes a path twenty times slower for the gradient of one small picture.
        if len(feed) == 1 and feed.ndim > 2 and self.networks[0].batch_size > 32:
            arguments = [np.concatenate([values, values]) for values in arguments]
        results = self._traced(*map(tf.constant, (*arguments, aim.lambdas)))
        outputs, margins, gradient = (tensor.numpy()[: len(feed)] for tensor in results)
        for network, finite in zip(self.networks, np.isfinite(outputs).all((0, 2)), strict=True):
            if not finite:
                raise network.not_finite()
        if self.sparse:
            gradient = gradient @ self._kernel
        elif rows.is_sparse(inputs):
            gradient = gradient[:, self.columns]
        return Evaluation(outputs, margins, gradient)

    def _step(
        self, feed: Tensor, direction: Tensor, target: Tensor, neurons: Tensor, lambdas: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        with tf.GradientTape(watch_accessed_variables=False) as tape:
            tape.watch(feed)
            passes, activation = self._forward(feed, neurons, lambdas[1])
            outputs = tf.stack([result.outputs for result in passes], 1)
            logits = tf.stack([result.logits for result in passes], 1)
            margins = self._margins(outputs, logits, direction[:, None])
            is_target = tf.range(len(passes), dtype=tf.int64) == target[:, None]
            if self.score == "margin":
                terms = self._hinges(margins, is_target)
            else:
                scores = tf.reduce_sum(self._scores(outputs, logits) * direction[:, None], 2)
                terms = scores * tf.where(is_target, -lambdas[0], 1.0)
            total = tf.reduce_sum(terms) + activation
        return outputs, margins, tape.gradient(total, feed, unconnected_gradients="zero")

    def _forward(self, feed: Tensor, neurons: Tensor, lambda2: Tensor) -> tuple[list[Pass], Tensor]:
        """Each model's pass, and the objective's neuron term."""
        feeds = tf.split(feed, self._widths, 1) if self.sparse else [feed] * len(self.networks)
        passes = [network.forward(fed) for network, fed in zip(self.networks, feeds, strict=True)]
        term = tf.constant(0.0)
        for index, (network, result) in enumerate(zip(self.networks, passes, strict=True)):
            if self.with_neurons and network.neurons:
                pairs = zip(network.layers, result.layers, strict=True)
                means = tf.concat([tf.reduce_mean(x.by_channel(y), 1) for x, y in pairs], 1)
                term += tf.reduce_sum(means * tf.one_hot(neurons[:, index], network.neurons))
        return passes, lambda2 * term

    def _scores(self, outputs: Tensor, logits: Tensor) -> Tensor:
        if self.score == "log" and self.networks[0].kind != "regression":
            return tf.nn.log_softmax(logits)
        return logits if self.score == "logit" else outputs

    def _margins(self, outputs: Tensor, logits: Tensor, direction: Tensor) -> Tensor:
        if self.networks[0].kind == "regression":
            return tf.reduce_sum(outputs * direction, 2) / (self.margin_unit or 1.0)
        rival = tf.reduce_max(logits - 1e9 * direction, 2)
        return tf.reduce_sum(logits * direction, 2) - rival

    def _hinges(self, margins: Tensor, is_target: Tensor) -> Tensor:
        """Lower the target's margin, and hold up another model's as it comes near the target's."""
        if self.margin_unit is None:
            return margins * tf.where(is_target, -1.0, 1 / (len(self.networks) - 1))
        own = tf.reduce_sum(tf.where(is_target, margins, 0.0), 1, keepdims=True)
        weights = tf.where(is_target, -tf.sigmoid(own + 2), tf.sigmoid(own + 2 - margins))
        return margins * tf.stop_gradient(weights)
