"""The joint objective and its gradient: one traced function, whatever the rows ask for."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from deepxplore import rows
from deepxplore.backend import Tensor, never_alone, tf
from deepxplore.coverage.layers import replacing_calls
from deepxplore.coverage.network import Network, Pass
from deepxplore.rows import Array, Rows
from deepxplore.search.convolutions import faster_convolutions
from deepxplore.search.oracles import Oracle, Steering, Tolerance

SOFTNESS = 2.0  # in logits: how near the smallest lead another must be to count as well


class Aim(NamedTuple):
    """What each row climbs toward."""

    direction: Array  # (row, output)
    target: Array  # (row,)
    neurons: Array  # (row, model)
    lambdas: Array  # lambda1 and lambda2


class Evaluation(NamedTuple):
    outputs: Array  # (row, model, output)
    leads: Array  # (row, model)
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
        oracle: Oracle | None = None,
        columns: Array | None = None,
    ) -> None:
        self.networks, self.score = networks, score
        self.tolerance = oracle.tolerance if isinstance(oracle, Tolerance) else None
        self.signed = isinstance(oracle, Steering)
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
        arguments = never_alone(feed, aim.direction, aim.target, aim.neurons)
        results = self._traced(*map(tf.constant, (*arguments, aim.lambdas)))
        outputs, leads, gradient = (tensor.numpy()[: len(feed)] for tensor in results)
        for network, finite in zip(self.networks, np.isfinite(outputs).all((0, 2)), strict=True):
            if not finite:
                raise network.not_finite()
        if self.sparse:
            gradient = gradient @ self._kernel
        elif rows.is_sparse(inputs):
            gradient = gradient[:, self.columns]
        return Evaluation(outputs, leads, gradient)

    def _step(
        self, feed: Tensor, direction: Tensor, target: Tensor, neurons: Tensor, lambdas: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        with tf.GradientTape(watch_accessed_variables=False) as tape:
            tape.watch(feed)
            passes, activation = self._forward(feed, neurons, lambdas[1])
            outputs = tf.stack([result.outputs for result in passes], 1)
            logits = tf.stack([result.logits for result in passes], 1)
            is_target = tf.range(len(passes), dtype=tf.int64) == target[:, None]
            leads = self._leads(outputs, logits, direction[:, None], is_target)
            if self.score == "margin":
                terms = -SOFTNESS * tf.reduce_logsumexp(-leads / SOFTNESS, 1)  # the smallest lead
            else:
                scores = tf.reduce_sum(self._scores(outputs, logits) * direction[:, None], 2)
                terms = scores * tf.where(is_target, -lambdas[0], 1.0)
            total = tf.reduce_sum(terms) + activation
        return outputs, leads, tape.gradient(total, feed, unconnected_gradients="zero")

    def _forward(self, feed: Tensor, neurons: Tensor, lambda2: Tensor) -> tuple[list[Pass], Tensor]:
        """Each model's pass, and what the neuron term adds to the objective."""
        feeds = tf.split(feed, self._widths, 1) if self.sparse else [feed] * len(self.networks)
        passes, term = [], tf.constant(0.0)
        with replacing_calls(faster_convolutions(self.networks)):
            for index, (network, fed) in enumerate(zip(self.networks, feeds, strict=True)):
                if not self.with_neurons or not network.neurons:
                    passes.append(network.forward(fed))
                    continue
                weights = lambda2 * tf.one_hot(neurons[:, index], network.neurons)
                by_layer = tf.split(weights, [layer.neurons for layer in network.inventory], 1)
                parts: list[Tensor] = []
                passes.append(network.forward(fed, _neuron_term(network, by_layer, parts)))
                term += tf.add_n(parts) if parts else 0.0
        return passes, term

    def _scores(self, outputs: Tensor, logits: Tensor) -> Tensor:
        if self.score == "log" and self.networks[0].kind != "regression":
            return tf.nn.log_softmax(logits)
        return logits if self.score == "logit" else outputs

    def _leads(
        self, outputs: Tensor, logits: Tensor, direction: Tensor, is_target: Tensor
    ) -> Tensor:
        """How far each model is on the wanted side: the target off the seed's answer, others on."""
        side = tf.where(is_target, -1.0, 1.0)
        if self.networks[0].kind != "regression":
            rival = tf.reduce_max(logits - 1e9 * direction, 2)
            return side * (tf.reduce_sum(logits * direction, 2) - rival)
        values = tf.reduce_sum(outputs * direction, 2)
        if self.tolerance is None:
            return side * values
        # A lead of 1 on every model is a quarter of the tolerance more than is needed.
        if not self.signed:
            values -= tf.reduce_mean(values, 1, keepdims=True)
        return (side * values - self.tolerance / 2) * 8 / self.tolerance


def _neuron_term(
    network: Network, weights: list[Tensor], parts: list[Tensor]
) -> Callable[[int, Tensor], Tensor]:
    """Adds each layer's weighted neurons to `parts`, or, cheaper, just to its gradient.

    Nothing needs the objective's value, so a picture-like layer skips the mean over its positions.
    """

    def alter(index: int, output: Tensor) -> Tensor:
        layer, own = network.inventory[index], weights[index]
        if layer.left_out:
            return output
        if len(layer.shape) < 3 or layer.channels_first or index + 1 == len(weights):
            parts.append(tf.reduce_sum(tf.reduce_mean(layer.by_channel(output), 1) * own))
            return output
        # Whole lines of the picture are added at once: broadcasting over a few channels is slow.
        line = tf.tile(own * (layer.channels / layer.units), (1, layer.shape[-2]))[:, None]

        def backward(upstream: Tensor) -> Tensor:
            lines = tf.reshape(upstream, (-1, layer.units // line.shape[2], line.shape[2]))
            return tf.reshape(lines + tf.cast(line, lines.dtype), (-1, *layer.shape))

        return tf.custom_gradient(lambda values: (values, backward))(output)

    return alter
