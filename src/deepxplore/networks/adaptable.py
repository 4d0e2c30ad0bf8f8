"""What the package's own kinds of model have in common: they can be read in more than one way."""

import copy
from abc import abstractmethod
from typing import Self

from deepxplore.errors import InputError
from deepxplore.networks.definition import DEEPXPLORE, Definition, Layer
from deepxplore.networks.model import Model, Task
from deepxplore.rows import Array, Rows


class Adaptable(Model):
    """Each method that changes the reading returns a copy, and leaves this model as it is."""

    inventory: list[Layer]  # empty where the layers cannot be seen
    task: Task
    stated_task: Task | None
    rescales: bool | None = None  # whether it takes raw pixels; None if that cannot be seen

    @property
    def layers(self) -> list[Layer]:
        """The layers whose outputs are neurons."""
        return [layer for layer in self.inventory if not layer.left_out]

    def activations(self, inputs: Rows, definition: Definition = DEEPXPLORE) -> Array:
        """Each neuron's value under the `definition`, as (input, neuron)."""
        return super().activations(inputs)

    @abstractmethod
    def _set_task(self, task: Task) -> None: ...

    @abstractmethod
    def _set_preprocessing(self, mode: str) -> None: ...

    def _copy(self) -> Self:
        return copy.copy(self)

    def for_task(self, task: Task) -> Self:
        """The same model, with its output read as the `task` has it."""
        if task == self.task:
            return self
        if self.stated_task:
            raise InputError(
                f"{self.name}: its task is given as '{self.stated_task}', and the oracle is for "
                f"'{task}'. Change one of the two."
            )
        other = self._copy()
        other._set_task(task)
        return other

    def preprocessing(self, mode: str) -> Self:
        """The same model, expecting this of pixels."""
        if mode == self.preprocess:
            return self
        other = self._copy()
        other._set_preprocessing(mode)
        return other
