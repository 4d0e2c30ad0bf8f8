"""The objective under `Light`, whose steps need only its slope along brightness.

Such a walk goes to and fro on one line, and so do the other walks from its seed. A pass gives the
slopes of all outputs and neurons, so it serves every target, weight and neuron that comes by.
"""

from collections.abc import Sequence

import numpy as np

from deepxplore import rows
from deepxplore.networks.keras_network import Network
from deepxplore.networks.keras_slopes import Slopes
from deepxplore.networks.model import finite
from deepxplore.rows import Array
from deepxplore.search.memo import Memo, keys_of, memo_of
from deepxplore.search.objectives.base import Aim, Evaluation, Terms
from deepxplore.search.objectives.composed import ComposedObjective
from deepxplore.search.oracles import Oracle


class Reader:
    """One network's slopes, through its memo."""

    def __init__(self, network: Network) -> None:
        self.slopes, self.size = Slopes(network), network.output_size
        self.memo: Memo = memo_of(network)

    def works(self) -> bool:
        return bool(self.memo) or self.slopes.are_right()

    def read(self, inputs: Array, keys: list[bytes], neurons: Array) -> tuple[Array, int]:
        """Each row's outputs, their slopes and its neuron's; and how many rows were evaluated."""
        slots, evaluated = self.memo.slots(keys, lambda places: self.slopes(inputs[places]))
        values, both = self.memo.values, 2 * self.size
        chosen = values[slots, both + neurons] if values.shape[1] > both else np.zeros(len(slots))
        return np.column_stack([values[slots, :both], chosen.astype(np.float32)]), evaluated


class BrightnessObjective(ComposedObjective):
    """Its gradient is the mean of the real one, as one value for each row."""

    def __init__(self, readers: Sequence[Reader], terms: Terms, oracle: Oracle) -> None:
        super().__init__([reader.slopes.network for reader in readers], terms, oracle)
        self.readers = readers
        # Few rows of a step reach the models, so only the inputs' own size limits the batch.
        self.batch_size = int(np.clip(2**23 // np.prod(self.models[0].input_shape), 2, 2048))

    def __call__(self, inputs: Array, aim: Aim) -> Evaluation:
        keys, size = keys_of(inputs), self.models[0].output_size
        read = [x.read(inputs, keys, aim.neurons[:, n]) for n, x in enumerate(self.readers)]
        values, passes = np.stack([part for part, _ in read], 1), max(count for _, count in read)
        outputs, slopes, neuron_slopes = values[..., :size], values[..., size:-1], values[..., -1]
        direction, leads, weights = self.weigh(finite(self.models, outputs), aim)
        if weights is None:
            return Evaluation(outputs, leads, np.zeros(inputs.shape, np.float32), direction, passes)
        slope = (weights * slopes).sum(axis=(1, 2)) + (aim.pulls * neuron_slopes).sum(axis=1)
        mean = rows.per_row(slope / np.float32(inputs[0].size), inputs)
        return Evaluation(outputs, leads, mean, direction, passes)
