"""Per-input activation profiles, and the tracker of which neurons any input has activated."""

from collections.abc import Iterator

import numpy as np

from deepxplore import rows
from deepxplore.errors import InputError
from deepxplore.io.load import AnyInputs
from deepxplore.io.models import ModelSource, fitted_to, inputs_for, open_model
from deepxplore.networks.definition import DEEPXPLORE, Definition
from deepxplore.networks.model import Model, asked
from deepxplore.networks.runtimes import with_layers
from deepxplore.rows import Array, Rows


def activations(
    model: ModelSource, inputs: AnyInputs, definition: Definition = DEEPXPLORE
) -> Array:
    """Each neuron's value for each input, as (input, neuron).

    Args:
        model: A Keras or PyTorch model, the path of one, or a `Model` with neurons.
        inputs: In any form that `generate` takes.
        definition: What a neuron is. Any but the default needs a Keras or PyTorch model.
    """
    return neuron_values(*_prepared(open_model(model), inputs), definition)


def _prepared(model: Model, given: AnyInputs) -> tuple[Model, Rows]:
    inputs = inputs_for([model], given)
    return fitted_to(inputs, [model])[0], inputs.rows


def neuron_values(model: Model, inputs: Rows, definition: Definition = DEEPXPLORE) -> Array:
    if not model.neurons:
        raise InputError(
            f"{model.name}: no layer counts as neurons. Name a deeper Keras or PyTorch model."
        )
    if definition != DEEPXPLORE:
        return with_layers(model).activations(inputs, definition)
    parts = [
        asked(model, "activations", (rows.count(batch), model.neurons), batch)
        for batch in rows.batches(inputs, model.batch_size)
    ]
    return np.concatenate(parts) if parts else np.zeros((0, model.neurons), np.float32)


def stream(model: Model, inputs: Rows, definition: Definition = DEEPXPLORE) -> Iterator[Array]:
    """The activations a batch at a time, so that memory does not grow with the inputs."""
    for batch in rows.batches(inputs, model.batch_size):
        yield neuron_values(model, batch, definition)


def coverage_at(model: Model, inputs: Rows, thresholds: list[float]) -> Array:
    """The share of neurons that the inputs cover, at each threshold."""
    highest = np.zeros(model.neurons, np.float32)
    for values in stream(model, inputs):
        highest = np.maximum(highest, values.max(axis=0))
    return np.asarray((highest > np.array(thresholds)[:, None]).mean(axis=1))


class Coverage:
    """Tracks which neurons have been active for some input.

    Args:
        model: A Keras or PyTorch model, the path of one, or a `Model` with neurons.
        threshold: A neuron is active when its value is strictly above this.
        definition: What a neuron is. Any but the default needs a Keras or PyTorch model.

    Attributes:
        covered: For each neuron, whether it has been active.
    """

    def __init__(
        self, model: ModelSource, threshold: float = 0.0, definition: Definition = DEEPXPLORE
    ) -> None:
        if np.isnan(threshold):
            raise InputError("The threshold is NaN. Give a number.")
        self.network = self._as_given = open_model(model)
        self.threshold, self.definition = threshold, definition
        self._clear()

    def _clear(self) -> None:
        is_plain = self.definition == DEEPXPLORE or not self.network.neurons
        neurons = self.network.neurons if is_plain else sum(self._sizes().values())
        self.covered = np.zeros(neurons, bool)

    def _sizes(self) -> dict[str, int]:
        return {each.name: self.definition.size(each) for each in with_layers(self.network).layers}

    def update(self, inputs: AnyInputs) -> "Coverage":
        """Add the neurons that `inputs` activate, and return this tracker."""
        model, prepared = _prepared(self._as_given, inputs)
        if not len(self.covered):  # a PyTorch model shows its neurons only once it has an input
            self.network = model
            self._clear()
        for values in stream(model, prepared, self.definition):
            self.add(values)
        return self

    def add(self, values: Array) -> None:
        """Add the neurons that are active among `values`, which `activations` has given."""
        self.covered |= (values > self.threshold).any(axis=0)

    @property
    def share(self) -> float:
        """The share of the neurons that are covered, from 0 to 1."""
        return float(self.covered.mean())

    def by_layer(self) -> dict[str, Array]:
        """For each layer that counts, which of its neurons are covered."""
        sizes = self._sizes()
        parts = np.split(self.covered, np.cumsum(list(sizes.values()))[:-1])
        return dict(zip(sizes, parts, strict=True))
