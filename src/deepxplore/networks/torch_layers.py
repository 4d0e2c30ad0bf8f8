"""Listening to the innermost modules of a PyTorch model, and reading them as neurons."""

import contextlib
import math
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import torch
from torch import nn

from deepxplore.networks.definition import Definition, Layer

_NOT_NEURONS = {
    "reshapes": ("Flatten", "Unflatten", "Identity", "Upsampl", "Pixel", "ZeroPad", "ConstantPad",
                 "ReflectionPad", "ReplicationPad", "CircularPad"),
    "drops out": ("Dropout", "AlphaDropout", "FeatureAlphaDropout"),
    "rescales": ("Quant", "DeQuant"),
}  # fmt: skip
_CHANNELS_FIRST = ("Conv", "BatchNorm", "GroupNorm", "InstanceNorm", "Pool")
_CHANNELS_LAST = (nn.Linear, nn.LayerNorm, nn.RNNBase, nn.MultiheadAttention, nn.Embedding)
# The modules below these names work on a layer's weights, or watch it.
_HELPERS = {"parametrizations", "weight_fake_quant", "activation_post_process"}


class Call(NamedTuple):
    path: str
    module: nn.Module
    given: Any
    output: torch.Tensor


@contextlib.contextmanager
def listening(model: nn.Module, listener: Callable[[Call], object]) -> Iterator[None]:
    """Hear each module that calls no other, before a later one can change its output in place."""
    started: list[nn.Module] = []

    def hook_for(path: str) -> Callable[..., None]:
        def hook(module: nn.Module, inputs: tuple[Any, ...], output: Any) -> None:
            first = output[0] if isinstance(output, tuple) else output
            if started[-1] is module and isinstance(first, torch.Tensor):
                listener(Call(path, module, inputs[0] if inputs else None, first))

        return hook

    with contextlib.ExitStack() as hooks:
        for path, module in model.named_modules():
            is_whole = not path and any(name not in _HELPERS for name, _ in model.named_children())
            is_scripted = isinstance(module, torch.jit.ScriptModule)  # which takes no hooks
            if not (is_whole or is_scripted or _HELPERS & {*path.split(".")}):
                before = module.register_forward_pre_hook(lambda own, _: started.append(own))
                hooks.enter_context(before)
                after = module.register_forward_hook(hook_for(path or type(module).__name__))
                hooks.enter_context(after)
        yield


def _why_idle(call: Call) -> str:
    kind = type(call.module)
    if kind.__module__.startswith("torch."):
        named = (why for why, kinds in _NOT_NEURONS.items() if kind.__name__.startswith(kinds))
        return next((f"only {why}" for why in named), "")
    passes_on = call.given is call.output and not getattr(call.module, "inplace", False)
    return "only drops out" if passes_on else ""


def inventory(model: nn.Module, run: Callable[[int], object]) -> tuple[list[Layer], list[int]]:
    """A line for each call, and the axis of its output that counts the inputs.

    `run` puts so many inputs through the model. The axis is the one that grows with them.
    """
    two, three = list[Call](), list[tuple[int, ...]]()
    with listening(model, two.append):
        run(2)
    with listening(model, lambda call: three.append(tuple(call.output.shape))):
        run(3)
    if len(two) != len(three):  # it loops over its inputs
        return [], []
    lines, batch_axes, seen = [], [], Counter[str]()
    channels_first = {4: True, 5: True}  # by the number of axes, as last seen
    for call, larger in zip(two, three, strict=True):
        kind, sizes = type(call.module).__name__, tuple(call.output.shape)
        if any(word in kind for word in _CHANNELS_FIRST):
            channels_first[len(sizes)] = True
        elif isinstance(call.module, _CHANNELS_LAST) and not kind.endswith("2d"):
            channels_first[len(sizes)] = False
        grown = [n for n, pair in enumerate(zip(sizes, larger, strict=False)) if pair == (2, 3)]
        axis, why = (grown or [0])[0], _why_idle(call)
        shape = (*sizes[:axis], *sizes[axis + 1 :])
        if len(grown) != 1 or not call.output.is_floating_point():
            why = why or "no activation for each input"
        elif math.prod(shape) == 1:
            why = why or "one unit cannot be scaled"
        seen[call.path] += 1
        name = call.path if seen[call.path] == 1 else f"{call.path}#{seen[call.path]}"
        lines.append(Layer(name, kind, shape, channels_first.get(len(sizes), False), why))
        batch_axes.append(axis)
    return lines, batch_axes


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
