"""PyTorch's switches as a verdict needs them. The user's own are put back afterwards."""

import contextlib
from collections.abc import Iterator

import torch
from torch import nn


@contextlib.contextmanager
def _set(owner: object, name: str, value: object) -> Iterator[None]:
    if (was := getattr(owner, name, value)) == value:
        yield
        return
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, was)


@contextlib.contextmanager
def judging(model: nn.Module, device: torch.device, with_gradient: bool = False) -> Iterator[None]:
    """In evaluation mode and in full precision, since TF32's rounding would change answers."""
    backends = torch.backends
    # From the top down: a switch that then still differs has been set, and is not inherited.
    precisions = [backends, backends.cudnn, backends.cuda.matmul]
    precisions += [backends.cudnn.conv, backends.cudnn.rnn]
    precisions += [backends.mkldnn.matmul, backends.mkldnn.conv, backends.mkldnn.rnn]
    with contextlib.ExitStack() as held:
        for each in precisions:
            held.enter_context(_set(each, "fp32_precision", "ieee"))
        for module in model.modules():  # not by `eval`, which an exported module refuses
            if getattr(module, "training", False):
                held.enter_context(_set(module, "training", False))
        if with_gradient and any(isinstance(each, nn.RNNBase) for each in model.modules()):
            # cuDNN has a recurrent layer's gradient only in training mode.
            held.enter_context(_set(backends.cudnn, "enabled", False))
        held.enter_context(torch.inference_mode(False))
        held.enter_context(torch.set_grad_enabled(with_gradient))
        held.enter_context(torch.autocast(device.type, enabled=False))
        yield
