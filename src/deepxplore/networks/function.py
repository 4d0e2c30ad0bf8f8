"""Any Python function from a batch of inputs to answers."""

from collections.abc import Callable, Iterator

import numpy as np

from deepxplore.errors import InputError
from deepxplore.networks.foreign import Foreign, Shape
from deepxplore.networks.model import Task
from deepxplore.rows import Array


class Function(Foreign):
    """It returns probabilities, logits or values; or, beside another model, each input's class."""

    def __init__(self, function: Callable[[Array], Array], name: str, task: Task | None) -> None:
        super().__init__(name, task)
        self.function = function

    def shapes_for(self, shape: Shape, is_turned: bool) -> Iterator[Shape]:
        if not is_turned:  # it was written for the inputs as they are
            yield shape

    def preprocessed(self, inputs: Array) -> Array:
        """With no preprocessing it gets the inputs in their own type."""
        return inputs if self.preprocess == "none" else super().preprocessed(inputs)

    def probes(self, sample: Array) -> Array:
        return self.feed(sample)  # it may not take what could be no input

    def run(self, feed: Array) -> Array:
        answers = np.asarray(self.function(feed))
        if answers.shape[:1] != (len(feed),) or answers.dtype.kind not in "biuf":
            raise InputError(
                f"{self.name}: it returned {answers.dtype} of shape {answers.shape} for "
                f"{len(feed)} inputs. Make it return numbers, one row an input."
            )
        if answers.ndim > 1 or answers.dtype.kind == "f" or self._wanted_task == "regression":
            return answers
        if answers.min() < 0 or answers.max() >= self.output_size:
            raise InputError(
                f"{self.name}: it names the class {answers.max()}, and no other model has that "
                "many. Make it return a probability for each class."
            )
        return np.asarray(answers[:, None] == np.arange(self.output_size), np.float32)
