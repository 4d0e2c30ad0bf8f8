"""The joint objective and its gradient: one traced function, whatever the rows ask for."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from deepxplore import fast_paths, rows
from deepxplore.backend import Tensor, padded, tf
from deepxplore.coverage.layers import Layer, replacing_calls
from deepxplore.coverage.network import Network, Pass
from deepxplore.rows import Array, Rows
from deepxplore.search.convolutions import faster_stage, thin_stages
from deepxplore.search.dense import faster_dense_layers
from deepxplore.search.neuron_term import NeuronTerm
from deepxplore.search.oracles import Oracle, Steering, Tolerance

SOFTNESS = 2.0  # in logits: how near the smallest lead another must be to count as well
_NARROW = 1024  # features: sparse rows up to this width are multiplied faster as dense ones
_MOST_KEPT = 2**20  # values of a row's layers; to keep more would crowd the memory


class Aim(NamedTuple):
    """What each row climbs toward."""

    direction: Array  # (row, output); a row of zeros asks for a guess from the outputs
    target: Array  # (row,)
    neurons: Array  # (row, model)
    lambdas: Array  # lambda1 and lambda2


class Evaluation(NamedTuple):
    outputs: Array  # (row, model, output)
    leads: Array  # (row, model)
    gradient: Array
    direction: Array  # the aim's, with the guesses filled in
    kept: list[tuple[Layer, Tensor]]  # each layer that counts, with its output; or none of them


class Objective:
    """Evaluates a batch. One forward pass serves both the oracle and the gradient.

    `score` is probability, logit, log (the log probability) or margin. With `columns`, the inputs
    are sparse and the gradient is for those features only. It copies some of the weights, so make
    a new one after training.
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
        self._on_cpu = not tf.config.get_visible_devices("GPU")  # what the fast paths are made for
        self._stages = thin_stages(networks) if self._on_cpu and fast_paths.is_on("tiles") else []
        self._kept = self._worth_keeping() if fast_paths.is_on("kept_layers") else []
        self._takes_one_row = self._all_kernels_are_tiled()
        self._narrow = self.sparse and networks[0].input_shape[0] <= _NARROW
        self._narrow &= fast_paths.is_on("narrow_sparse")
        if self.sparse:
            kernels = [network.first_layer[0][columns] for network in networks]
            self._kernel = tf.Variable(np.hstack(kernels).T, trainable=False)
            self._widths = [kernel.shape[1] for kernel in kernels]
            width = networks[0].input_shape[0] if self._narrow else sum(self._widths)
            feed = tf.TensorSpec((None, width), tf.float32)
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

    def _worth_keeping(self) -> list[Layer]:
        """The layers that count, where keeping their outputs is cheaper than a second pass.

        It is not without convolutions, nor where they run as one and would have to be copied apart.
        """
        layers = [layer for network in self.networks for layer in network.layers]
        run_singly = {len(convolutions) for convolutions, _ in self._stages} == {1}
        return layers if run_singly and sum(x.units for x in layers) <= _MOST_KEPT else []

    def _all_kernels_are_tiled(self) -> bool:
        """Those are constants, with which oneDNN is quick on a single picture too."""
        tiled = {id(layer) for convolutions, _ in self._stages for layer in convolutions}
        called = (layer for network in self.networks for layer in network.called)
        return all(id(x) in tiled or all(w.ndim < 3 for w in x.weights) for x in called)

    def __call__(self, inputs: Rows, aim: Aim) -> Evaluation:
        if self._narrow:
            feed = inputs.toarray().astype(np.float32)
        elif self.sparse:
            feed = np.hstack([network.feed(inputs) for network in self.networks])
        else:
            feed = self._widest.feed(inputs)
        arguments = [feed, aim.direction, aim.target, aim.neurons]
        if len(feed) > 1 or not self._takes_one_row:
            arguments = padded(*arguments)
        *results, kept = self._traced(*map(tf.constant, (*arguments, aim.lambdas)))
        outputs, leads, gradient, direction = (tensor.numpy()[: len(feed)] for tensor in results)
        for network, finite in zip(self.networks, np.isfinite(outputs).all((0, 2)), strict=True):
            if not finite:
                raise network.not_finite()
        if rows.is_sparse(inputs) and not self.sparse:
            gradient = gradient[:, self.columns]
        by_layer = list(zip(self._kept, kept, strict=True))
        return Evaluation(outputs, leads, gradient, direction, by_layer)

    def _step(
        self, feed: Tensor, direction: Tensor, target: Tensor, neurons: Tensor, lambdas: Tensor
    ) -> tuple[Tensor, Tensor, Tensor, Tensor, list[Tensor]]:
        if self._narrow:
            kernel, bias = map(np.hstack, zip(*(x.first_layer for x in self.networks), strict=True))
            feed = tf.nn.bias_add(feed @ kernel, bias)
        with tf.GradientTape(watch_accessed_variables=False) as tape:
            tape.watch(feed)
            passes, activation = self._forward(feed, neurons, lambdas[1])
            outputs = tf.stack([result.outputs for result in passes], 1)
            logits = tf.stack([result.logits for result in passes], 1)
            is_target = tf.range(len(passes), dtype=tf.int64) == target[:, None]
            is_given = tf.reduce_any(direction != 0, 1, keepdims=True)
            direction = tf.where(is_given, direction, self._likely_direction(outputs))
            leads = self._leads(outputs, logits, direction[:, None], is_target)
            if self.score == "margin":
                terms = -SOFTNESS * tf.reduce_logsumexp(-leads / SOFTNESS, 1)  # the smallest lead
            else:
                scores = tf.reduce_sum(self._scores(outputs, logits) * direction[:, None], 2)
                terms = scores * tf.where(is_target, -lambdas[0], 1.0)
            total = tf.reduce_sum(terms) + activation
        gradient = tape.gradient(total, feed, unconnected_gradients="zero")
        kept = [output for result in passes for output in result.layers] if self._kept else []
        return outputs, leads, gradient @ self._kernel if self.sparse else gradient, direction, kept

    def _forward(self, feed: Tensor, neurons: Tensor, lambda2: Tensor) -> tuple[list[Pass], Tensor]:
        """Each model's pass, and what the neuron term adds to the objective."""
        feeds = tf.split(feed, self._widths, 1) if self.sparse else [feed] * len(self.networks)
        term = NeuronTerm(self.networks, neurons, lambda2 if self.with_neurons else None)
        faster = [call for stage in self._stages for call in faster_stage(*stage, term.of_stage)]
        if self._on_cpu and fast_paths.is_on("transposed_kernels"):
            faster += faster_dense_layers(self.networks)
        with replacing_calls(faster):
            passes = [
                network.forward(fed, functools.partial(term.of_layer, index))
                for index, (network, fed) in enumerate(zip(self.networks, feeds, strict=True))
            ]
        return passes, tf.add_n(term.parts)

    def _likely_direction(self, outputs: Tensor) -> Tensor:
        """What the oracle will probably make of a seed: its class, or the side that most take."""
        if self.networks[0].kind != "regression":
            return tf.one_hot(tf.argmax(outputs[:, 0], 1), outputs.shape[2])
        return tf.where(tf.reduce_sum(tf.sign(outputs), 1) < 0, -1.0, 1.0)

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
