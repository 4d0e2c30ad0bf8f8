"""A Keras model as coverage and the search see it: natural inputs in, answers and neurons out."""

import copy
import dataclasses
import functools
import hashlib
from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np

from deepxplore import files, rows
from deepxplore.errors import InputError
from deepxplore.networks import keras_layers, keras_preprocessing
from deepxplore.networks.backend import Tensor, gpu_memory, keras, padded, tf, unpadded
from deepxplore.networks.definition import DEEPXPLORE, Definition
from deepxplore.networks.model import Model, not_finite, require_shape
from deepxplore.rows import Array, Rows

_PROBE_ROWS = 2
_VALUES_IN_A_BATCH = (2**22, 2**24)
# Of a GPU's memory, for each value: three models, their gradients, and as much again to spare.
_BYTES_FOR_A_VALUE = 4 * 3 * 2 * 2


class Pass(NamedTuple):
    """One forward pass."""

    outputs: Tensor  # class probabilities, or a regressor's values
    logits: Tensor  # the same before the last squashing function
    layers: list[Tensor]  # the outputs of the layers that count


class Network(Model):
    """A Keras model, with gradients and neurons.

    Args:
        model: It has one floating-point input of fixed shape, and one output.
        name: What messages and suites call it; by default, the model's own name.
        preprocess: What the model expects of pixels: none, unit, tf, torch or caffe.
        regression: Whether it gives values, and not classes. A model with one linear output is
            taken for a regressor in any case.
    """

    def __init__(
        self,
        model: keras.Model,
        *,
        name: str | None = None,
        preprocess: str = "none",
        regression: bool = False,
    ) -> None:
        self.model, self.name, self.preprocess = model, name or str(model.name), preprocess
        entry = self._only_input()
        self.input_shape = tuple(entry.shape[1:])
        self.sparse = bool(entry.sparse)
        # Sparse rows are multiplied with the first layer outside the graph; see `feed`.
        self._body = after_first_layer(model) if self.sparse else model
        fed = self._body.inputs[0]
        self.feed_spec = tf.TensorSpec(
            (None, *fed.shape[1:]), "float64" if fed.dtype == "float64" else "float32"
        )
        self._compiled: dict[object, Callable[[Tensor], Tensor]] = {}
        self._probe(regression)
        first = model.layers[1] if len(model.layers) > 1 else None
        if isinstance(first, keras_preprocessing.PreprocessFeatures):
            self.encoding = first.encoding()

    def _only_input(self) -> keras.KerasTensor:
        inputs = getattr(self.model, "inputs", None)
        if not inputs:
            raise InputError(
                f"{self.name}: the model does not state its input. "
                "Wrap it: keras.Sequential([keras.Input(shape), model])."
            )
        if len(inputs) != 1 or len(self.model.outputs) != 1:
            raise InputError(
                f"{self.name}: the model has {len(inputs)} inputs and {len(self.model.outputs)} "
                "outputs. Wrap it in a model with one input and one output."
            )
        if None in inputs[0].shape[1:]:
            raise InputError(
                f"{self.name}: the input shape {inputs[0].shape[1:]} is not fixed. "
                "Wrap the model: keras.Sequential([keras.Input(shape), model])."
            )
        if "float" not in inputs[0].dtype:
            raise InputError(
                f"{self.name}: the input is {inputs[0].dtype}, which has no gradient. "
                "Save the model with a floating-point input."
            )
        return inputs[0]

    def _probe(self, regression: bool) -> None:
        shape = (_PROBE_ROWS, *self.feed_spec.shape[1:])
        probe = tf.constant(np.random.default_rng(0).random(shape), self.feed_spec.dtype)
        output, calls = self._listen(probe)
        if len(output.shape) > 2 and np.prod(output.shape[1:]) != output.shape[-1]:
            raise InputError(
                f"{self.name}: the output has shape {output.shape[1:]}. "
                "Give the model one vector of classes or values for each input."
            )
        self.inventory = keras_layers.inventory(self._body, calls, _PROBE_ROWS)
        self.called = [layer for layer, _ in calls]
        values = rows.flat(np.asarray(output, np.float32))
        squashed = hasattr(output, "_keras_logits")
        if regression or (values.shape[1] == 1 and not squashed):
            self.kind = "regression"
        elif values.shape[1] == 1:
            self.kind = "sigmoid"
        elif (values >= 0).all() and np.allclose(values.sum(axis=1), 1, atol=1e-2):
            self.kind = "softmax"
        else:
            self.kind = "logits"
        self.output_size = 2 if self.kind == "sigmoid" else int(values.shape[1])
        self.regression = self.kind == "regression"
        self.neurons = sum(layer.neurons for layer in self.inventory)

    @property
    def layers(self) -> list[keras_layers.Layer]:
        """The layers whose outputs are neurons."""
        return [layer for layer in self.inventory if not layer.left_out]

    @functools.cached_property
    def batch_size(self) -> int:  # type: ignore[override]
        """Enough rows that reading the weights is a small part of a pass, within 16 to 64 MB.

        On a GPU, as many as its memory holds.
        """
        values = sum(layer.units for layer in self.inventory)
        wanted = np.clip(4 * self.model.count_params(), *_VALUES_IN_A_BATCH)
        if gpu_memory():
            wanted = (gpu_memory() - 3 * 4 * self.model.count_params()) // _BYTES_FOR_A_VALUE
        return unpadded(int(np.clip(wanted // max(values, 1), 3, 1024)))

    @functools.cached_property
    def checksum(self) -> str:  # type: ignore[override]
        """SHA-256 of the weights, which unlike that of the file does not depend on its date."""
        return self._hash_weights()

    def fingerprint(self) -> str:
        """Of what decides the outputs and the neurons. It follows the weights as they change."""
        layers = [(layer.name, layer.shape, layer.left_out) for layer in self.inventory]
        return files.digest([self._hash_weights(), self.preprocess, self.kind, repr(layers)])

    def _hash_weights(self) -> str:
        total = hashlib.sha256()
        for weight in self.model.weights:
            total.update(np.ascontiguousarray(weight.numpy()).data)
        return total.hexdigest()

    @functools.cached_property
    def first_layer(self) -> tuple[Array, Array]:
        """The kernel and bias that sparse rows are multiplied with."""
        layer = self.model.layers[1]
        linear = isinstance(layer, keras.layers.Dense) and layer.activation.__name__ == "linear"
        if not linear or not layer.use_bias:
            raise InputError(
                f"{self.name}: a sparse input must go to a Dense layer with a bias and no "
                "activation. Move the activation to a layer of its own."
            )
        kernel, bias = layer.get_weights()
        return kernel, bias

    def without(self, names: Collection[str]) -> "Network":
        """The same model with the named layers left out of its neurons."""
        other = copy.copy(self)
        other._compiled = {}
        other.inventory = [
            dataclasses.replace(layer, left_out="on request") if layer.name in names else layer
            for layer in self.inventory
        ]
        other.neurons = sum(layer.neurons for layer in other.inventory)
        return other

    def behind_first_layer(self) -> "Network":
        """The rest of the model, which takes what its first layer gives."""
        return Network(after_first_layer(self.model), name=self.name, regression=self.regression)

    def feed(self, inputs: Rows) -> Array:
        """What the graph is given for these inputs."""
        require_shape(self, inputs)
        if self.sparse:
            kernel, bias = self.first_layer
            return np.asarray(inputs.astype(np.float32) @ kernel + bias)
        dense = inputs.toarray() if rows.is_sparse(inputs) else inputs
        return np.asarray(dense, self.feed_spec.dtype.as_numpy_dtype)

    def _listen(
        self, feed: Tensor, alter: Callable[[int, Tensor], Tensor] | None = None
    ) -> tuple[Tensor, list[tuple[keras.Layer, Tensor]]]:
        calls: list[tuple[keras.Layer, Tensor]] = []

        def hear(layer: keras.Layer, output: Tensor) -> Tensor:
            calls.append((layer, alter(len(calls), output) if alter else output))
            return calls[-1][1]

        prepared = keras_preprocessing.preprocess(
            tf.cast(feed, self.feed_spec.dtype), self.preprocess
        )
        structure = getattr(self._body, "_inputs_struct", prepared)
        with keras_layers.listening(self._body, hear):
            output = self._body(keras.tree.pack_sequence_as(structure, [prepared]), training=False)
        return keras.tree.flatten(output)[0], calls

    def forward(self, feed: Tensor, alter: Callable[[int, Tensor], Tensor] | None = None) -> Pass:
        """Run the model; `alter` may replace the output of each line of the inventory."""
        output, calls = self._listen(feed, alter)
        before = getattr(output, "_keras_logits", None)
        if before is None and self.regression:
            weighted = [tensor for layer, tensor in calls if layer.weights]
            if weighted and weighted[-1].shape[1:] == output.shape[1:]:
                before = weighted[-1]
        heard = zip(self.inventory, calls, strict=True)
        counted = [tensor for layer, (_, tensor) in heard if not layer.left_out]
        return Pass(*self.read_output(output, before), counted)

    def read_output(self, output: Tensor, before: Tensor | None) -> tuple[Tensor, Tensor]:
        """Outputs and logits, given the model's output and, if known, its unsquashed form."""
        shape = (-1, 1 if self.kind == "sigmoid" else self.output_size)
        output = tf.reshape(tf.cast(output, tf.float32), shape)
        if before is not None:
            logits = tf.reshape(tf.cast(before, tf.float32), shape)
        else:
            logits = tf.math.log(output + 1e-30) if self.kind == "softmax" else output
        if self.kind == "sigmoid":
            return tf.concat([1 - output, output], 1), tf.concat([-logits / 2, logits / 2], 1)
        return (tf.nn.softmax(logits) if self.kind == "logits" else output), logits

    def map(self, key: object, read: Callable[[Pass], Tensor], inputs: Rows) -> Array:
        """Apply `read` to the pass of each batch, tracing it once for each `key`."""
        if key not in self._compiled:
            self._compiled[key] = tf.function(
                lambda feed: read(self.forward(feed)), autograph=False
            ).get_concrete_function(self.feed_spec)
        compiled = self._compiled[key]
        if not rows.count(inputs):
            return np.zeros((0, compiled.structured_outputs.shape[1]), np.float32)  # type: ignore[attr-defined]
        parts = []
        for batch in rows.batches(inputs, self.batch_size):
            (feed,) = padded(self.feed(batch))
            parts.append(compiled(tf.constant(feed)).numpy()[: rows.count(batch)])
            if not np.isfinite(parts[-1]).all():
                raise self.not_finite()
        return np.concatenate(parts)

    def not_finite(self) -> InputError:
        """The error for a model that gives NaN or infinity."""
        return not_finite(self)

    def predict(self, inputs: Rows) -> Array:
        """Class probabilities, or a regressor's values: one row an input."""
        return self.map("outputs", lambda result: result.outputs, inputs)

    def activations(self, inputs: Rows, definition: Definition = DEEPXPLORE) -> Array:
        """Each neuron's value under the `definition`, as (input, neuron)."""
        return self.map(definition, lambda result: self._neuron_values(result, definition), inputs)

    def _neuron_values(self, result: Pass, definition: Definition) -> Tensor:
        pairs = zip(self.layers, result.layers, strict=True)
        return tf.concat([definition.read(layer, output) for layer, output in pairs], 1)

    def gradient(self, inputs: Rows, weights: Array) -> Array:
        """The gradient of the logits' sum, weighted by `weights`; a regressor's, of its values'."""
        return self._gradient(inputs, weights, lambda x: x.outputs if self.regression else x.logits)

    def neuron_gradient(self, inputs: Rows, weights: Array) -> Array:
        """The gradient of the unscaled neurons' sum, weighted by `weights`."""
        return self._gradient(inputs, weights, lambda x: self._neuron_values(x, Definition("raw")))

    def _gradient(self, inputs: Rows, weights: Array, read: Callable[[Pass], Tensor]) -> Array:
        fed, weights = padded(self.feed(inputs), np.asarray(weights, np.float32))
        feed = tf.constant(fed)
        with tf.GradientTape(watch_accessed_variables=False) as tape:
            tape.watch(feed)
            total = read(self.forward(feed)) * weights
        try:
            gradient = tape.gradient(total, feed, unconnected_gradients="zero")
        except LookupError:  # an operation with no registered gradient
            gradient = tf.zeros_like(feed)
        gradient = gradient.numpy()[: rows.count(inputs)]
        return np.asarray(gradient @ self.first_layer[0].T if self.sparse else gradient)


def after_first_layer(model: keras.Model) -> keras.Model:
    """The rest of a functional model, sharing its weights."""
    return keras.Model(model.layers[1].output, model.outputs[0], name=model.name)
