"""What models of other runtimes than Keras share: preprocessing, layout, and reading the output."""

import importlib
from abc import abstractmethod
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Literal, Self

import numpy as np
from scipy.special import expit, softmax

from deepxplore import rows
from deepxplore.errors import InputError
from deepxplore.layout import reshapes_to
from deepxplore.networks.adaptable import Adaptable
from deepxplore.networks.model import Model, Task, has_channels_first, require_shape, task_name
from deepxplore.networks.preprocessing import Preprocessing
from deepxplore.rows import Array, Rows

Shape = tuple[int, ...]


def import_extra(module: str, extra: str, name: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f"{name}: this kind of model needs the extra '{extra}'. In a clone of deepxplore, "
            f'install it with: pip install ".[{extra}]"'
        ) from error


def in_batches_of(size: int, run: Callable[[Array], Array], feed: Array) -> Array:
    """For a runtime with a fixed batch size. The last batch is filled up with the first rows."""
    starts = range(0, len(feed), size)
    parts = [run(feed[np.arange(n, n + size) % len(feed)]).reshape(size, -1) for n in starts]
    return np.concatenate(parts)[: len(feed)]


def _turn(given: Shape, own: Shape) -> tuple[int, int] | None:
    """The move of a batch's channel axis that takes one shape to the other, if it needs one."""
    if reshapes_to(given, own):
        return None
    if own == (given[-1], *given[:-1]):
        return -1, 1
    if own == (*given[1:], given[0]):
        return 1, -1
    raise ValueError(f"it takes inputs of shape {own}")


class Foreign(Adaptable):
    """It cannot be asked until it is `settled` on some inputs, whose layout it then takes."""

    own_shape: Shape | None = None  # what the runtime is given, where the model states that

    def __init__(self, name: str, preprocess: str = "none", task: Task | None = None) -> None:
        super().__init__(name, self.own_shape or (), 0)
        self.preprocess, self.stated_task, self.task = preprocess, task, task or "classes"
        self.inventory, self._width = [], 0
        self._wanted_task = task
        self._shape: Shape = ()
        self._move: tuple[int, int] | None = None
        self.squashing: Literal["softmax", "sigmoid", "none"] = "none"

    @abstractmethod
    def run(self, feed: Array) -> Array:
        """The model's own output for a preprocessed batch in its own layout."""

    def shapes_for(self, shape: Shape) -> Iterator[Shape]:
        """What a model that states no shape might take such inputs as, the likeliest first."""
        yield shape

    def probes(self, sample: Array) -> list[Array]:
        """Feeds that show what range the output has."""
        noise = np.random.default_rng(0).random((2, *self._shape), np.float32)
        return [self.feed(sample), noise, 255 * noise, 4 - 8 * noise]

    def settled(self, sample: Array, peer: Model | None = None) -> Self:
        """A copy that takes inputs like the `sample`. What is unclear is taken from the `peer`."""
        other, shape = self._copy(), tuple(sample.shape[1:])
        other.input_shape = shape
        if peer is not None:
            other.channels_first, other.output_size = has_channels_first(peer), peer.output_size
        causes = []
        for own in [self.own_shape] if self.own_shape else self.shapes_for(shape):
            try:
                other._shape, other._move = own, _turn(shape, own)
                other._set_preprocessing(self.preprocess)
                other._probe(sample)
            except InputError:
                raise
            except Exception as error:  # a user's model may raise anything
                causes.append(error)
                continue
            other._set_task(self._wanted_task or other._likely_task(peer))
            return other
        raise InputError(
            f"{self.name}: it fails on inputs of shape {shape} ({causes[0]}). Give inputs that it "
            "takes, or name their shape with --input-shape."
        ) from causes[0]

    def _probe(self, sample: Array) -> None:
        values = np.vstack([rows.flat(self.run(feed)) for feed in self.probes(sample)])
        values, self.squashing = values[np.isfinite(values).all(axis=1)], "none"
        self._width = values.shape[1]
        if ((values >= 0) & (values <= 1)).all():
            # Eight bits round each probability, and many small ones to nothing.
            adds_up = np.abs(values.sum(axis=1) - 1) <= 0.01 + min(self._width / 512, 0.5)
            self.squashing = "softmax" if self._width > 1 and adds_up.all() else "sigmoid"

    def _likely_task(self, peer: Model | None) -> Task:
        if peer is not None and not (peer.multi_label and self.squashing == "softmax"):
            return task_name(peer)
        if self.squashing == "sigmoid":
            return "multi-label" if self._width > 1 else "classes"
        return "regression" if self._width == 1 else "classes"

    def _set_task(self, task: Task) -> None:
        self.task, self.regression = task, task == "regression"
        self.multi_label = task == "multi-label"
        self.is_binary = task == "classes" and self._width == 1
        self.output_size = 2 if self.is_binary else self._width

    def for_task(self, task: Task) -> Self:
        other = super().for_task(task)._copy()
        other._wanted_task = task
        return other

    def _set_preprocessing(self, mode: str) -> None:
        self.preprocess = mode
        self._preprocessing = Preprocessing.named(mode, self._shape or (3,))

    def feed(self, inputs: Rows) -> Array:
        require_shape(self, inputs)
        dense = inputs.toarray() if rows.is_sparse(inputs) else np.asarray(inputs)
        turned = np.moveaxis(dense, *self._move) if self._move else dense
        return self.preprocessed(turned.reshape(len(dense), *self._shape))

    def preprocessed(self, inputs: Array) -> Array:
        return np.ascontiguousarray(self._preprocessing.apply(inputs))

    def gradient_by_inputs(self, by_feed: Array) -> Array:
        gradient = self._preprocessing.gradient(by_feed)
        turned = np.moveaxis(gradient, *self._move[::-1]) if self._move else gradient
        return turned.reshape(len(gradient), *self.input_shape)

    def predict(self, inputs: Rows) -> Array:
        if not self._width:
            raise InputError(f"{self.name}: its input is not known. Give it an `input_shape`.")
        values = np.zeros((0, self._width), np.float32)
        if rows.count(inputs):
            parts = [self.run(self.feed(x)) for x in rows.batches(inputs, self.batch_size)]
            values = rows.flat(np.concatenate(parts)).astype(np.float32)
        if self.regression:
            return values
        if self.is_binary or self.multi_label:
            values = values if self.squashing == "sigmoid" else expit(values)
            return np.hstack([1 - values, values]) if self.is_binary else values
        return np.asarray(softmax(values, axis=1)) if self.squashing == "none" else values
