"""The objective's term for the chosen neurons, added while the models run.

Nothing needs the objective's value, so most layers skip the mean over their positions and add the
term to their gradient alone.
"""

from collections.abc import Callable, Sequence

from deepxplore import fast_paths
from deepxplore.networks.backend import Tensor, keras, tf
from deepxplore.networks.keras_network import Network

_WORTH_SKIPPING = 2**14  # values of a row; a larger layer is passed over if no row has chosen it


def _plus_gradient(output: Tensor, backward: Callable[[Tensor], Tensor]) -> Tensor:
    return tf.custom_gradient(lambda values: (values, backward))(output)


def _in_gradient(output: Tensor, weights: Tensor) -> Tensor:
    """`output`, whose gradient gains that of its channels' weighted means."""
    if len(output.shape) == 2:
        return _plus_gradient(output, lambda upstream: upstream + tf.cast(weights, output.dtype))
    shape, positions = output.shape[1:], output.shape[1:-1].num_elements()

    def added(upstream: Tensor) -> Tensor:
        # Whole lines of the picture are added at once: broadcasting over a few channels is slow.
        line = tf.tile(weights / positions, (1, shape[-2]))[:, None]
        lines = tf.reshape(upstream, (-1, positions // shape[-2], shape[-2] * shape[-1]))
        return tf.reshape(lines + tf.cast(line, lines.dtype), (-1, *shape))

    def backward(upstream: Tensor) -> Tensor:
        return tf.cond(tf.reduce_any(weights != 0), lambda: added(upstream), lambda: upstream)

    return _plus_gradient(output, backward if shape.num_elements() > _WORTH_SKIPPING else added)


class NeuronTerm:
    """Serves one pass. With no `pulls` it adds nothing."""

    def __init__(self, networks: Sequence[Network], neurons: Tensor, pulls: Tensor | None) -> None:
        self.networks, self.parts = networks, [tf.constant(0.0)]
        self._rows = tf.shape(neurons)[0]
        self._weights: dict[tuple[int, int], Tensor] = {}  # by model and line of its inventory
        self._places: dict[int, tuple[int, int]] = {}  # the same, by the id of the layer
        for model, network in enumerate(networks):
            self._places |= {id(layer): (model, n) for n, layer in enumerate(network.called)}
            if pulls is not None and network.neurons:
                chosen = pulls[:, model, None] * tf.one_hot(neurons[:, model], network.neurons)
                split = tf.split(chosen, [layer.neurons for layer in network.inventory], 1)
                self._weights |= {(model, n): x for n, x in enumerate(split) if x.shape[1]}

    def of_layer(self, model: int, line: int, output: Tensor) -> Tensor:
        if (model, line) not in self._weights:
            return output
        weights, network = self._weights.pop((model, line)), self.networks[model]
        layer = network.inventory[line]
        # The gradient may start at the logits, and never pass the layers after them.
        is_passed = any(later.weights for later in network.called[line + 1 :])
        is_passed &= fast_paths.is_on("neuron_term")
        if not is_passed or not layer.shape or (layer.channels_first and layer.shape[1:]):
            self.parts.append(tf.reduce_sum(tf.reduce_mean(layer.by_channel(output), 1) * weights))
            return output
        return _in_gradient(output, weights)

    def of_stage(self, layers: Sequence[keras.Layer], output: Tensor) -> Tensor:
        """For layers whose outputs lie side by side. `of_layer` then passes them over."""
        places = [self._places[id(layer)] for layer in layers]
        if not fast_paths.is_on("neuron_term") or not self._weights.keys() & places:
            return output
        widths = [self.networks[model].inventory[line].channels for model, line in places]
        weights = [
            self._weights.pop(place, tf.zeros((self._rows, width)))
            for place, width in zip(places, widths, strict=True)
        ]
        return _in_gradient(output, tf.concat(weights, 1))
