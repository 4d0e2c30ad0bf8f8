"""DeepGauge's criteria (Ma et al., ASE 2018) as guides of a search."""

import numpy as np

from deepxplore import rows
from deepxplore.coverage import deepgauge
from deepxplore.coverage.criterion import Criterion
from deepxplore.coverage.profile import neuron_values, stream
from deepxplore.errors import InputError
from deepxplore.io.load import AnyInputs
from deepxplore.io.models import inputs_for
from deepxplore.networks.definition import Definition
from deepxplore.networks.model import Model
from deepxplore.networks.runtimes import with_layers
from deepxplore.rows import Array, Rows

_RAW = Definition("raw")


def _require_count(name: str, count: int) -> int:
    if count < 1 or count % 1:
        raise InputError(f"{name} is {count}. Give a whole number of at least 1.")
    return int(count)


class Ranged(Criterion):
    """A criterion that rests on the range of each neuron."""

    def __init__(self, reference: AnyInputs) -> None:
        self.reference = reference
        self._ranges: dict[int, tuple[Model, Array, Array]] = {}  # holding a model keeps its id

    def range_of(self, model: Model) -> tuple[Array, Array]:
        """Each neuron's lowest and highest value on the reference inputs."""
        if id(model) not in self._ranges:
            reference = inputs_for([model], self.reference).rows
            if not rows.count(reference):
                raise InputError("There are no reference inputs. Give the training set.")
            self._ranges[id(model)] = model, *deepgauge.bounds(stream(model, reference, _RAW))
        return self._ranges[id(model)][1:]


class KMultisection(Ranged):
    """Each section of each neuron's range should be reached.

    Args:
        reference: The inputs that give the ranges, usually the training set.
        sections: Into how many equal parts each range is cut.
    """

    name = "k_multisection"

    def __init__(self, reference: AnyInputs, sections: int = 100) -> None:
        super().__init__(reference)
        self.sections = _require_count("sections", sections)

    def goals(self, model: Model) -> int:
        return model.neurons * self.sections

    def covers(self, model: Model, inputs: Rows) -> Array:
        values = neuron_values(model, inputs, _RAW)
        hit = np.zeros((*values.shape, self.sections), bool)
        hit[deepgauge.sections_hit(values, *self.range_of(model), self.sections)] = True
        return rows.flat(hit)

    def aim(self, model: Model, goals: Array, inputs: Rows) -> tuple[Array, Array]:
        neurons, section = np.divmod(goals, self.sections)
        low, high = (end[neurons] for end in self.range_of(model))
        middle = low + (section + 0.5) * (high - low) / self.sections
        now = neuron_values(model, inputs, _RAW)[np.arange(len(goals)), neurons]
        return neurons, np.where(now < middle, 1, -1)

    def describe(self) -> dict[str, object]:
        return super().describe() | {"sections": self.sections}


class StrongActivation(Ranged):
    """Each neuron should reach the top of its range.

    Args:
        reference: The inputs that give the ranges, usually the training set.
    """

    name = "strong_activation"

    def covers(self, model: Model, inputs: Rows) -> Array:
        return np.asarray(neuron_values(model, inputs, _RAW) >= self.range_of(model)[1])


class Boundary(Ranged):
    """Each neuron should reach both ends of its range.

    Args:
        reference: The inputs that give the ranges, usually the training set.
    """

    name = "boundary"

    def goals(self, model: Model) -> int:
        return 2 * model.neurons

    def covers(self, model: Model, inputs: Rows) -> Array:
        values, (low, high) = neuron_values(model, inputs, _RAW), self.range_of(model)
        return np.hstack([values >= high, values <= low])

    def aim(self, model: Model, goals: Array, inputs: Rows) -> tuple[Array, Array]:
        return goals % model.neurons, np.where(goals < model.neurons, 1, -1)


class TopK(Criterion):
    """Each neuron should be among the most active of its layer.

    Args:
        k: How many of a layer's neurons count as its most active.
    """

    name = "top_k"

    def __init__(self, k: int = 1) -> None:
        self.k = _require_count("k", k)

    def covers(self, model: Model, inputs: Rows) -> Array:
        sizes = [layer.neurons for layer in with_layers(model).layers]
        return deepgauge.among_top(neuron_values(model, inputs, _RAW), sizes, self.k)

    def describe(self) -> dict[str, object]:
        return super().describe() | {"k": self.k}


CRITERIA: dict[str, type[Criterion]] = {
    criterion.name: criterion for criterion in (KMultisection, Boundary, StrongActivation, TopK)
}
