"""A convolution and its gradient, each computed for a tile of pixels at once.

A CPU works on 8 or 16 channels of a pixel at a time, so a result with fewer leaves it mostly idle.
A wider kernel gives the channels of several neighbouring pixels side by side, and keeps it busy.
"""

import itertools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from deepxplore.networks.backend import Tensor, tf
from deepxplore.rows import Array

_EXTENSIONS = np.show_config("dicts").get("SIMD Extensions", {}).get("found", [])
LANES = 16 if {"AVX512F", "X86_V4"} & set(_EXTENSIONS) else 8  # floats in a vector register
_LONGEST_TILE = 8  # in strides
# Fitted to oneDNN's timings, in multiplications of a whole register.
_COST_OF_A_LINE = 4  # starting a line of tiles is like this many more tiles
_COST_OF_A_COPY = 3  # for each value that must be moved into place


class _Tiling(NamedTuple):
    """How one axis of a result is cut into tiles."""

    taps: Array  # (pixel read, pixel of the tile): the kernel's tap that joins them, or -1
    stride: int  # among the pixels read, from one tile to the next
    padding: list[int]
    size: int  # of the result
    tiles: int

    @property
    def length(self) -> int:
        return int(self.taps.shape[1])

    def lines(self) -> list["_Tiling"]:
        """Each line of the tile on its own, without the taps that it lacks; none if that fails."""
        lines = []
        for taps in self.taps.T:
            used = np.flatnonzero(taps >= 0)
            if not len(used):
                return []
            padding = np.subtract(self.padding, (used[0], len(taps) - 1 - used[-1])).tolist()
            lines.append(self._replace(taps=taps[used, None], padding=padding))
        return lines if all(min(line.padding) >= 0 for line in lines) else []


class Axis(NamedTuple):
    """One axis of a convolution."""

    inputs: int
    width: int
    stride: int
    same: bool

    @property
    def outputs(self) -> int:
        return (self.inputs - (1 if self.same else self.width)) // self.stride + 1

    @property
    def before(self) -> int:
        """The padding at the start."""
        return max((self.outputs - 1) * self.stride + self.width - self.inputs, 0) // 2

    def forward(self, strides: int) -> _Tiling:
        read = np.arange(self.width + (strides - 1) * self.stride) - self.before
        taps = read[:, None] + self.before - self.stride * np.arange(strides)
        return self._tiling(taps, read, strides * self.stride, self.inputs, self.outputs)

    def backward(self, strides: int) -> _Tiling:
        tile = np.arange(strides * self.stride) + self.before
        first = -((self.width - 1 - self.before) // self.stride)
        read = np.arange(first, tile[-1] // self.stride + 1)
        taps = tile - self.stride * read[:, None]
        return self._tiling(taps, read, strides, self.outputs, self.inputs)

    def _tiling(self, taps: Array, read: Array, stride: int, given: int, size: int) -> _Tiling:
        tiles = -(-size // taps.shape[1])
        last = (tiles - 1) * stride + read[-1]
        padding = [int(-read[0]), int(max(last + 1 - given, 0))]
        taps = np.where((taps >= 0) & (taps < self.width), taps, -1)
        return _Tiling(taps, stride, padding, size, tiles)


def _cost(bands: Sequence[_Tiling], across: _Tiling, given: int, channels: int) -> int:
    down = bands[0]
    registers, spare = divmod(down.length * across.length * channels, LANES)
    taps = sum(len(band.taps) for band in bands) * len(across.taps)
    # With a single register, the CPU waits for its loads half of the time.
    one_tile = taps * given * max(registers + bool(spare), 2)
    height = down.length * len(bands)
    is_cropped = down.size % height or across.size % across.length
    copies = bool(spare) + (height > 1) + bool(is_cropped)
    moving = _COST_OF_A_COPY * copies * down.size * across.size * channels
    return down.tiles * (across.tiles + _COST_OF_A_LINE) * one_tile + moving


def _band(
    values: Tensor, kernel: Array, down: _Tiling, across: _Tiling, bias: Array | None, rectify: bool
) -> Tensor:
    """The result as (row, tile down, line of the tile, values of the line)."""
    given, channels = kernel.shape[2:]
    used = down.length * across.length * channels
    spare = (0, -used % LANES)
    taps = np.pad(kernel, ((0, 1), (0, 1), (0, 0), (0, 0)))[down.taps][:, :, across.taps]
    taps = taps.transpose(0, 2, 4, 1, 3, 5).reshape(len(down.taps), len(across.taps), given, used)
    tiled = tf.nn.conv2d(
        values,
        np.pad(taps, ((0, 0), (0, 0), (0, 0), spare)),
        (down.stride, across.stride),
        [[0, 0], down.padding, across.padding, [0, 0]],
    )
    if bias is not None:
        tiled = tf.nn.bias_add(tiled, np.pad(np.resize(bias, used), spare))
    tiled = (tf.nn.relu(tiled) if rectify else tiled)[..., :used]
    if down.length > 1:
        tiled = tf.reshape(tiled, (-1, across.tiles, down.length, across.length * channels))
        tiled = tf.transpose(tiled, (0, 2, 1, 3))
    return tf.reshape(tiled, (-1, down.tiles, down.length, across.tiles * across.length * channels))


def _in_tiles(
    values: Tensor,
    kernel: Array,
    tilings: Sequence[Sequence[_Tiling]],
    bias: Array | None = None,
    rectify: bool = False,
) -> Tensor:
    """Apply the kernel with the cheapest of each axis's tilings."""
    given, channels = kernel.shape[2:]
    downs = [bands for down in tilings[0] for bands in ([down], down.lines()) if bands]
    choices = itertools.product(downs, tilings[1])
    bands, across = min(choices, key=lambda pair: _cost(pair[0], pair[1], given, channels))
    tiled = tf.concat([_band(values, kernel, band, across, bias, rectify) for band in bands], 2)
    whole = (-1, tiled.shape[1] * tiled.shape[2], across.tiles * across.length, channels)
    return tf.reshape(tiled, whole)[:, : bands[0].size, : across.size]


def convolve(
    pictures: Tensor, kernel: Array, bias: Array, axes: Sequence[Axis], rectify: bool
) -> Tensor:
    """What a Conv2D layer gives, with a gradient toward the pictures only."""
    lengths = range(1, _LONGEST_TILE + 1)

    def forward(values: Tensor) -> tuple[Tensor, Callable[[Tensor], Tensor]]:
        tilings = [[axis.forward(length) for length in lengths] for axis in axes]
        output = _in_tiles(values, kernel, tilings, bias, rectify)

        def backward(upstream: Tensor) -> Tensor:
            if rectify:
                upstream = tf.raw_ops.ReluGrad(gradients=upstream, features=output)
            tilings = [[axis.backward(length) for length in lengths] for axis in axes]
            return _in_tiles(upstream, kernel.swapaxes(2, 3), tilings)

        return output, backward

    return tf.custom_gradient(forward)(pictures)
