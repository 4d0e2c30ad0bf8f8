"""A PyTorch module, with gradients and neurons, run on its own device."""

import contextlib
import hashlib
import itertools
import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import torch
from torch import nn

from deepxplore import rows
from deepxplore.errors import InputError
from deepxplore.layout import looks_channels_first
from deepxplore.networks import torch_layers
from deepxplore.networks.definition import DEEPXPLORE, Definition
from deepxplore.networks.foreign import Foreign, Shape
from deepxplore.networks.model import Task
from deepxplore.rows import Array, Rows

_VALUES_IN_A_BATCH = {"cpu": 2**25, "cuda": 2**28}


class TorchNetwork(Foreign):
    def __init__(self, module: nn.Module, name: str, preprocess: str, task: Task | None) -> None:
        stated = getattr(module, "pretrained_cfg", {}).get("input_size")  # timm's models say it
        super().__init__(name, preprocess, task)
        self.module, self.input_shape = module, tuple(stated or ())
        tensors = itertools.chain(module.parameters(), module.buffers())
        first = next((x for x in tensors if x.is_floating_point()), torch.zeros(0))
        self.device, self.dtype = first.device, first.dtype
        total = hashlib.sha256()
        for key, tensor in module.state_dict().items():
            if isinstance(tensor, torch.Tensor):
                values = (tensor.dequantize() if tensor.is_quantized else tensor).cpu()
                if values.isnan().any():
                    raise InputError(f"{name}: its weights '{key}' hold NaN. Train it again.")
                total.update(values.reshape(-1).contiguous().view(torch.uint8).numpy().data)
        self.checksum = total.hexdigest()

    def shapes_for(self, shape: Shape) -> Iterator[Shape]:
        convolves = any("Conv" in type(each).__name__ for each in self.module.modules())
        turned = (shape[-1], *shape[:-1])
        if convolves and len(shape) == 3 and not looks_channels_first(shape):
            yield turned
        yield from dict.fromkeys([shape, (1, *shape), turned, (math.prod(shape),)])

    @contextlib.contextmanager
    def _judging(self) -> Iterator[None]:
        """In evaluation mode, and without TF32, whose rounding would change answers."""
        was_training = {module: module.training for module in self.module.modules()}
        flags = (torch.backends.cuda.matmul, torch.backends.cudnn)
        allowed = [each.allow_tf32 for each in flags]
        self.module.eval()
        try:
            for each in flags:
                each.allow_tf32 = False
            yield
        finally:
            for each, was_allowed in zip(flags, allowed, strict=True):
                each.allow_tf32 = was_allowed
            for module, training in was_training.items():
                module.training = training

    def _tensor(self, values: Array) -> torch.Tensor:
        return torch.tensor(values, dtype=self.dtype, device=self.device)

    def _forward(self, feed: torch.Tensor) -> torch.Tensor:
        with self._judging():
            output = self.module(feed.clone())  # its first layer may work in place
        if isinstance(output, Mapping):  # such as Hugging Face's
            output = output.get("logits", next(iter(output.values())))
        output = output[0] if isinstance(output, tuple | list) else output
        if len(output) != len(feed):
            raise ValueError(f"it gives {len(output)} answers for {len(feed)} inputs")
        return output.reshape(len(feed), -1).float()

    def run(self, feed: Array) -> Array:
        with torch.no_grad():
            return np.asarray(self._forward(self._tensor(feed)).cpu())

    def _probe(self, sample: Array) -> None:
        super()._probe(sample)
        inventory = torch_layers.Inventory(2)
        with torch_layers.listening(self.module, inventory):
            self.run(self.feed(sample[[0, -1]]))
        self.inventory, self.neurons = inventory.lines, sum(x.neurons for x in inventory.lines)
        room = _VALUES_IN_A_BATCH.get(self.device.type, 2**25)
        self.batch_size = int(np.clip(room // (sum(x.units for x in inventory.lines) + 1), 2, 1024))

    def _neurons(self, feed: torch.Tensor, definition: Definition) -> torch.Tensor:
        lines, parts = iter(self.inventory), []

        def hear(path: str, module: nn.Module, given: Any, output: torch.Tensor) -> None:
            if not (layer := next(lines)).left_out:
                parts.append(torch_layers.read(definition, layer, output))

        with torch_layers.listening(self.module, hear):
            self._forward(feed)
        return torch.cat(parts, 1)

    def activations(self, inputs: Rows, definition: Definition = DEEPXPLORE) -> Array:
        parts = [np.zeros((0, sum(map(definition.size, self.layers))), np.float32)]
        with torch.no_grad():
            for batch in rows.batches(inputs, self.batch_size):
                parts.append(
                    self._neurons(self._tensor(self.feed(batch)), definition).cpu().numpy()
                )
        return np.concatenate(parts)

    def _logits(self, feed: torch.Tensor) -> torch.Tensor:
        if self.regression or self.squashing == "none":
            logits = self._forward(feed)
        else:
            calls: list[tuple[nn.Module, Any]] = []
            with torch_layers.listening(self.module, lambda *call: calls.append(call[1:3])):
                output = self._forward(feed)
            if calls and isinstance(calls[-1][0], nn.Softmax | nn.Sigmoid):
                logits = calls[-1][1].reshape(output.shape).float()
            else:
                logits = (
                    output.logit(1e-7) if self.squashing == "sigmoid" else (output + 1e-30).log()
                )
        return torch.cat([-logits / 2, logits / 2], 1) if self.is_binary else logits

    def _gradient(self, inputs: Rows, weights: Array, of_neurons: bool) -> Array:
        with torch.enable_grad(), self._judging():
            feed = self._tensor(self.feed(inputs)).requires_grad_()
            values = self._neurons(feed, Definition("raw")) if of_neurons else self._logits(feed)
            if not values.requires_grad:
                return np.zeros(inputs.shape, np.float32)
            total = (values * torch.tensor(np.array(weights), device=values.device)).sum()
            (gradient,) = torch.autograd.grad(total, feed, materialize_grads=True)
        return self.gradient_by_inputs(gradient.float().cpu().numpy())

    @property
    def has_gradient(self) -> bool:
        """PyTorch's quantised modules have none."""
        return not any(".quantized" in type(each).__module__ for each in self.module.modules())

    def gradient(self, inputs: Rows, weights: Array) -> Array:
        return self._gradient(inputs, weights, of_neurons=False)

    def neuron_gradient(self, inputs: Rows, weights: Array) -> Array:
        if not self.has_gradient:
            return super().neuron_gradient(inputs, weights)
        return self._gradient(inputs, weights, of_neurons=True)
