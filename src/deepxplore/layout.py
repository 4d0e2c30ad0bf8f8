"""What the shape and the values of some inputs say: where the channels are, and their ranges."""

import math
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from deepxplore import rows
from deepxplore.errors import InputError, notice
from deepxplore.rows import Array, Rows

# The lowest and the highest value: of all, or of each channel. A table's columns are its channels.
Bounds: TypeAlias = tuple[float | Array, float | Array]
PIXELS = (0.0, 255.0)


def is_signal(shape: Sequence[int]) -> bool:
    """A few long channels, where a picture would be nearer to square."""
    return len(shape) == 2 and min(shape) < 16 and max(shape) >= 2 * min(shape)


def is_picture_shape(shape: Sequence[int], channels_first: bool = False) -> bool:
    return len(shape) == 2 or (len(shape) == 3 and shape[0 if channels_first else 2] in (1, 3))


def looks_like_picture(shape: Sequence[int], channels_first: bool) -> bool:
    return is_picture_shape(shape, channels_first) and not is_signal(shape)


def reshapes_to(given: Sequence[int], wanted: Sequence[int]) -> bool:
    """Whether adding or dropping axes of length one, or flattening or unfolding, is enough."""
    have, want = ([n for n in shape if n > 1] for shape in (given, wanted))
    return have == want or (math.prod(have) == math.prod(want) and 1 in (len(have), len(want)))


def looks_channels_first(shape: Sequence[int]) -> bool:
    if len(shape) == 2:
        return is_signal(shape) and shape[0] < shape[1]
    return len(shape) > 2 and shape[0] <= 4 < min(shape[1:])


def channels_last(pictures: Array, channels_first: bool) -> Array:
    """A view of a batch as (row, height, width[, channel])."""
    return np.moveaxis(pictures, 1, -1) if channels_first and pictures.ndim > 3 else pictures


def by_channel(values: float | Array, axes: int, channels_first: bool) -> float | Array:
    """One value a channel, shaped to broadcast over inputs that have so many axes each."""
    if channels_first and np.ndim(values):
        return np.reshape(values, (-1,) + (1,) * (axes - 1))
    return values


class Span(NamedTuple):
    """The values that some inputs hold. NaN among them shows in both ends."""

    low: Array  # of each channel
    high: Array
    whole: bool

    @classmethod
    def of(cls, inputs: Rows, channels_first: bool) -> "Span":
        shape = inputs.shape[1:]
        channels = shape[0 if channels_first else -1]
        low, high, whole = np.full(channels, np.inf), np.full(channels, -np.inf), True
        for batch in rows.batches(inputs, max(2**22 // math.prod(shape), 1)):
            values = np.moveaxis(batch, 1, -1) if channels_first else batch
            others = tuple(range(values.ndim - 1))
            low, high = np.minimum(low, values.min(others)), np.maximum(high, values.max(others))
            whole = whole and (batch.dtype.kind != "f" or bool((batch == np.rint(batch)).all()))
        return cls(low, high, whole)

    @property
    def ends(self) -> tuple[float, float]:
        return float(self.low.min()), float(self.high.max())

    @property
    def is_finite(self) -> bool:
        return bool((self.low > -np.inf).all() and (self.high < np.inf).all())

    def within(self, low: float, high: float) -> bool:
        return low <= self.ends[0] and self.ends[1] <= high

    @property
    def fits_pixels(self) -> bool:
        return self.within(*PIXELS) and not self.within(0, 1)


def _shares_one_range(span: Span, shape: Sequence[int]) -> bool:
    if len(shape) == 2:  # the columns of a grey picture may be dark, but they are not apart
        return not is_signal(shape) and bool(span.low.max() <= span.high.min())
    return len(shape) > 2 and bool((span.high - span.low >= np.ptp(span.ends) / 2).all())


def bounds_of(seeds: Rows, channels_first: bool, are_pictures: bool = False) -> Bounds:
    """0 to 255 for pixels; else the seeds' range, for each channel if those are not alike."""
    if seeds.dtype == np.uint8:
        return PIXELS
    shape, span = seeds.shape[1:], Span.of(seeds, channels_first)
    is_picture = are_pictures or looks_like_picture(shape, channels_first)
    if is_picture and span.whole and span.fits_pixels and seeds.dtype != np.int8:
        return PIXELS
    if span.ends[0] == span.ends[1]:
        for usual in ((0.0, 1.0), PIXELS):
            if span.within(*usual):
                return usual
        raise InputError(
            f"Every value of the seeds is {span.ends[0]:g}, so their range is not known. "
            "Give it with --bounds, or bounds=(low, high)."
        )
    if len(span.low) == 1 or _shares_one_range(span, shape) or (are_pictures and len(shape) < 3):
        return span.ends
    if (span.low == span.high).all():
        notice("no column of the seeds varies, so all are given one range. --bounds sets it.")
        return span.ends
    return span.low, span.high
