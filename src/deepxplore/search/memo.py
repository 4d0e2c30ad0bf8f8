"""What a model made of the inputs that it has been given, so that none is evaluated twice."""

import hashlib
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

from deepxplore.rows import Array

if TYPE_CHECKING:
    from deepxplore.networks.keras_network import Network

KEY_BYTES = 16
_MEMO_BYTES = 2**27
_ENTRIES = (2**10, 2**16)  # the fewest and the most, whatever their size


def keys_of(inputs: Array) -> list[bytes]:
    kind = inputs.dtype.str.encode()
    return [hashlib.sha256(kind + row.tobytes()).digest()[:KEY_BYTES] for row in inputs]


class Memo:
    """A row of `values` for each input's key. Once it is full, it starts afresh."""

    def __init__(self, width: int, owner: str = "") -> None:
        self.owner = owner  # tells apart the models, and the states of one, that give other values
        self.capacity = int(np.clip(_MEMO_BYTES // (4 * width), *_ENTRIES))
        self.values = np.empty((self.capacity, width), np.float32)  # takes memory as it is filled
        self.lent: dict[bytes, Array] = {}  # rows that were evaluated elsewhere
        self._slots: dict[bytes, int] = {}

    def __bool__(self) -> bool:
        return bool(self._slots or self.lent)

    def slots(self, keys: Sequence[bytes], evaluate: Callable[[Array], Array]) -> tuple[Array, int]:
        """Where in `values` each key's row is until the next call, and how many were evaluated.

        `evaluate` is given places in `keys`.
        """
        missing = {key: place for place, key in enumerate(keys) if key not in self._slots}
        if len(self._slots) + len(missing) > self.capacity:
            self._slots, missing = {}, {key: place for place, key in enumerate(keys)}
            if len(missing) > len(self.values):
                self.values = np.empty((len(missing), self.values.shape[1]), np.float32)
        found = {key: self.lent[key] for key in missing if key in self.lent}
        if new := [key for key in missing if key not in found]:
            found.update(zip(new, evaluate(np.array([missing[key] for key in new])), strict=True))
        for key, row in found.items():
            self.values[len(self._slots)] = row
            self._slots[key] = len(self._slots)
        return np.array([self._slots[key] for key in keys], np.int64), len(new)

    def own(self) -> dict[bytes, int]:
        """The slots of the rows that were evaluated here."""
        return {key: slot for key, slot in self._slots.items() if key not in self.lent}


_MEMOS: WeakKeyDictionary[object, Memo] = WeakKeyDictionary()


def memo_of(network: "Network") -> Memo:
    """The memo of a network's `Slopes`. It lasts until the Keras model goes, or is trained on."""
    owner, memo = network.fingerprint(), _MEMOS.get(network.model)
    if memo is None or memo.owner != owner:
        memo = _MEMOS[network.model] = Memo(2 * network.output_size + network.neurons, owner)
    return memo
