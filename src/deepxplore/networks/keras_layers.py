"""Listening to the layers of any Keras model, and deciding which of them are neurons."""

import contextlib
import functools
import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from deepxplore.networks.backend import Tensor, keras, tf
from deepxplore.networks.definition import Layer

Listener = Callable[[keras.Layer, Tensor], Tensor]
Replacement = tuple[keras.Layer, Callable[..., Any]]  # a layer, and its new `call`

# These call their inner layers in loops or on reshaped batches, so only the whole is observed.
_WHOLE = (
    keras.layers.RNN,
    keras.layers.Bidirectional,
    keras.layers.TimeDistributed,
    keras.layers.MultiHeadAttention,
    keras.layers.GroupQueryAttention,
)
_NOT_NEURONS = {
    "reshapes": ("Flatten", "Reshape", "Permute", "ZeroPadding", "Cropping", "UpSampling",
                 "RepeatVector", "Identity", "Masking"),
    "rescales": ("Rescaling", "Normalization", "Resizing", "CenterCrop", "Preprocess"),
    "drops out": ("Dropout", "SpatialDropout", "AlphaDropout", "Gaussian", "Random"),
}  # fmt: skip
IDLE = ("only reshapes", "only drops out")
_ON_THE_LAST_AXIS = (*_WHOLE, keras.layers.Dense, keras.layers.Reshape, keras.layers.Flatten)
_NORMALISERS = (keras.layers.BatchNormalization, keras.layers.GroupNormalization)


def leaves(parent: keras.Layer, prefix: str = "") -> Iterator[tuple[str, keras.Layer]]:
    """Every innermost layer, with its path through the nested models and blocks."""
    for layer in parent._flatten_layers(include_self=False, recursive=False):
        if isinstance(layer, keras.layers.InputLayer):
            continue
        inner = [] if isinstance(layer, _WHOLE) else list(leaves(layer, f"{prefix}{layer.name}/"))
        yield from inner or [(prefix + layer.name, layer)]


@contextlib.contextmanager
def replacing_calls(calls: Sequence[Replacement]) -> Iterator[None]:
    """Give these layers other `call` functions while the block runs."""
    own_calls = [(layer, vars(layer).get("call")) for layer, _ in calls]
    try:
        for layer, call in calls:
            vars(layer)["call"] = call
        yield
    finally:
        for layer, own in own_calls:
            vars(layer).pop("call", None)
            if own is not None:
                vars(layer)["call"] = own


def listening(model: keras.Model, listener: Listener) -> contextlib.AbstractContextManager[None]:
    """Pass each innermost layer's output through `listener` while the block runs.

    Wrapping `call` reaches nested, shared and subclassed layers, which `layer.output` does not.
    """

    def wrap(layer: keras.Layer, call: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(call)
        def heard(*arguments: Any, **options: Any) -> Any:
            output = call(*arguments, **options)
            if isinstance(output, list | tuple):  # such as a recurrent layer with its state
                return keras.tree.pack_sequence_as(
                    output, [listener(layer, output[0]), *keras.tree.flatten(output)[1:]]
                )
            return listener(layer, output) if tf.is_tensor(output) else output

        return heard

    layers = {id(layer): layer for _, layer in leaves(model)}.values()
    return replacing_calls([(layer, wrap(layer, layer.call)) for layer in layers])


def _own_layout(layer: keras.Layer) -> bool | None:
    """Whether the layer works with channels first; None if it takes them as they come."""
    if isinstance(layer, _ON_THE_LAST_AXIS):
        return False
    if isinstance(layer, _NORMALISERS):
        return True if layer.axis == 1 else None
    data_format = getattr(layer, "data_format", None)
    return None if data_format is None else bool(data_format == "channels_first")


def takes_channels_first(layers: Sequence[keras.Layer], shape: Sequence[int]) -> bool | None:
    """What the first layer that cares says of the model's input. None leaves it to the shape."""
    for layer in layers:
        if isinstance(layer, keras.layers.Permute) and len(layer.dims) > 1:
            return bool(layer.dims[-1] == 1) if len(layer.dims) > 2 else None
        if isinstance(layer, keras.layers.Reshape | keras.layers.Flatten):
            return None
        if (own := _own_layout(layer)) is not None:
            # An operation that is no layer may have turned the input on its way here.
            expected = getattr(getattr(layer, "input_spec", None), "axes", None) or {}
            return (
                own if expected.get(1 if own else -1) in (None, shape[0 if own else -1]) else None
            )
    return None


def inventory(
    model: keras.Model,
    probe: Tensor,
    calls: Sequence[tuple[keras.Layer, Tensor]],
    channels_first: bool,
) -> list[Layer]:
    """Describe the calls heard while the model ran on the `probe`, which has this layout."""
    paths = {id(layer): path for path, layer in reversed(list(leaves(model)))}
    seen: Counter[str] = Counter()
    layouts, previous, described = {len(probe.shape): channels_first}, probe, []
    for layer, output in calls:
        path, axes = paths[id(layer)], len(output.shape)
        seen[path] += 1
        own = _own_layout(layer)
        if isinstance(layer, keras.layers.Permute):
            own = layer.dims[0] == (1 if layouts.get(axes) else len(layer.dims))
            own &= axes > 3
        layouts[axes] = layouts.get(axes, False) if own is None else own
        described.append(
            Layer(
                name=path if seen[path] == 1 else f"{path}#{seen[path]}",
                kind=type(layer).__name__,
                shape=tuple(output.shape[1:]),
                channels_first=layouts[axes],
                left_out=_why_left_out(layer, previous, output, len(probe)),
            )
        )
        previous = output
    return described


def _why_left_out(layer: keras.Layer, previous: Tensor, output: Tensor, rows: int) -> str:
    author = next(kind for kind in type(layer).__mro__ if "call" in vars(kind))
    if author.__module__.partition(".")[0] in ("keras", "deepxplore"):
        for reason, kinds in _NOT_NEURONS.items():
            if type(layer).__name__.startswith(kinds) or author.__name__.startswith(kinds):
                return f"only {reason}"
    elif not layer.weights and np.array_equal(np.ravel(previous), np.ravel(output)):
        return "only drops out" if previous.shape == output.shape else "only reshapes"
    if tuple(output.shape[:1]) != (rows,) or not output.dtype.is_floating:
        return "no activation for each input"
    return "one unit cannot be scaled" if math.prod(output.shape[1:]) == 1 else ""
