"""Listening to the innermost modules of a PyTorch model, and reading them as neurons."""

import contextlib
import math
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import nn

from deepxplore.networks.definition import Definition, Layer

# The module's path, the module, and what it took and gave.
Listener = Callable[[str, nn.Module, Any, torch.Tensor], None]

_WHOLE = (nn.MultiheadAttention,)  # it uses its inner layer's weights, and never calls it
_NOT_NEURONS = {
    "reshapes": ("Flatten", "Unflatten", "Identity", "Upsampl", "Pixel", "ZeroPad", "ConstantPad",
                 "ReflectionPad", "ReplicationPad", "CircularPad"),
    "drops out": ("Dropout", "AlphaDropout", "FeatureAlphaDropout"),
}  # fmt: skip
_CHANNELS_FIRST = ("Conv", "BatchNorm", "GroupNorm", "InstanceNorm", "Pool")
_CHANNELS_LAST = (nn.Linear, nn.LayerNorm, nn.RNNBase, nn.MultiheadAttention, nn.Embedding)


def _leaves(module: nn.Module, path: str = "") -> Iterator[tuple[str, nn.Module]]:
    children = [] if isinstance(module, _WHOLE) else list(module.named_children())
    if not children:
        yield path or type(module).__name__, module
    for name, child in children:
        yield from _leaves(child, f"{path}.{name}" if path else name)


@contextlib.contextmanager
def listening(model: nn.Module, listener: Listener) -> Iterator[None]:
    """The listener is called at once, before a later module can change the output in place."""

    def hook_for(path: str) -> Callable[..., None]:
        def hook(module: nn.Module, inputs: tuple[Any, ...], output: Any) -> None:
            first = output[0] if isinstance(output, tuple) else output
            if isinstance(first, torch.Tensor):
                listener(path, module, inputs[0] if inputs else None, first)

        return hook

    distinct = {id(module): (path, module) for path, module in reversed(list(_leaves(model)))}
    with contextlib.ExitStack() as hooks:
        for path, module in distinct.values():
            if not isinstance(module, torch.jit.ScriptModule):  # which takes no hooks
                hooks.enter_context(module.register_forward_hook(hook_for(path)))
        yield


class Inventory:
    """A listener that describes each call, made on so many `rows`."""

    def __init__(self, rows: int) -> None:
        self.rows, self.lines, self._seen = rows, list[Layer](), Counter[str]()
        self._channels_first = {4: True, 5: True}  # by the number of axes, as last seen

    def __call__(self, path: str, module: nn.Module, given: Any, output: torch.Tensor) -> None:
        kind, axes = type(module).__name__, output.ndim
        self._seen[path] += 1
        if any(word in kind for word in _CHANNELS_FIRST):
            self._channels_first[axes] = True
        elif isinstance(module, _CHANNELS_LAST) and not kind.endswith("2d"):
            self._channels_first[axes] = False
        name = path if self._seen[path] == 1 else f"{path}#{self._seen[path]}"
        first, why = (
            self._channels_first.get(axes, False),
            self._why_left_out(module, given, output),
        )
        self.lines.append(Layer(name, kind, tuple(output.shape[1:]), first, why))

    def _why_left_out(self, module: nn.Module, given: Any, output: torch.Tensor) -> str:
        if type(module).__module__.startswith("torch."):
            for reason, kinds in _NOT_NEURONS.items():
                if type(module).__name__.startswith(kinds):
                    return f"only {reason}"
        elif given is output and not getattr(module, "inplace", False):
            return "only drops out"
        if output.shape[:1] != (self.rows,) or not output.is_floating_point():
            return "no activation for each input"
        return "one unit cannot be scaled" if math.prod(output.shape[1:]) == 1 else ""


def read(definition: Definition, layer: Layer, output: torch.Tensor) -> torch.Tensor:
    """What `Definition.read` gives for Keras: the layer's neurons as (input, neuron)."""
    values = (
        output.float().movedim(1, -1) if layer.channels_first and layer.shape else output.float()
    )
    values = values.reshape(len(values), -1, definition.size(layer))
    if definition.scaling != "scale-average":
        values = values.mean(1, keepdim=True)
    if definition.scaling == "raw":
        return values[:, 0]
    values = values - values.amin((1, 2), keepdim=True)
    span = values.amax((1, 2))[:, None]
    return values.mean(1) / torch.where(span > 0, span, 1)
