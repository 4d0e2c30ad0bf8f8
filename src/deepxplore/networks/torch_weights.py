"""A checksum of all that a PyTorch module has learnt, wherever it keeps that."""

import hashlib
import io
import zipfile
from collections.abc import Iterator

import torch
from torch import nn

from deepxplore.errors import InputError


def _tensors(value: object) -> Iterator[torch.Tensor]:
    """Quantised modules pack theirs into tuples and opaque objects."""
    if isinstance(value, torch.ScriptObject):
        value = value.__getstate__()
    if isinstance(value, tuple | list):
        for each in value:
            yield from _tensors(each)
    elif isinstance(value, torch.Tensor):
        yield (value.dequantize() if value.is_quantized else value).detach().cpu()


def checksum(module: nn.Module, name: str) -> str:
    total = hashlib.sha256()
    for key, value in module.state_dict().items():
        for tensor in _tensors(value):
            if tensor.isnan().any():
                raise InputError(f"{name}: its weights '{key}' hold NaN. Train it again.")
            total.update(tensor.reshape(-1).contiguous().view(torch.uint8).numpy().data)
    if isinstance(module, torch.jit.ScriptModule):  # frozen or packed weights are in no state
        torch.jit.save(module, saved := io.BytesIO())
        with zipfile.ZipFile(saved) as archive:
            for part in archive.namelist():
                if part.split("/")[-2] in ("data", "constants"):
                    total.update(archive.read(part))
    return total.hexdigest()
