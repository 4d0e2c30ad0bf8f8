"""The paper's constraints on pictures, which are (row, height, width[, channel])."""

from typing import Any, Self

import numpy as np
from numpy.lib.stride_tricks import as_strided

from deepxplore import rows
from deepxplore.constraints.base import BuiltIn, Walk
from deepxplore.constraints.draws import Draws
from deepxplore.errors import InputError
from deepxplore.rows import Array


class Unconstrained(BuiltIn):
    """Every value may change within `bounds`. A step of 1 is 1/255 of that range.

    Args:
        bounds: The lowest and the highest value that an input may have.
        unit: How many of the input's units make one of the models'; 255 for models that divide by
            255. It sets the scale of the gradient, and the step of `released`.
    """

    name = "none"
    usual_step = 10.0
    unit: float

    def __init__(self, *, bounds: tuple[float, float] = (0, 255), unit: float = 1.0) -> None:
        if not -np.inf < bounds[0] < bounds[1] < np.inf:
            raise InputError(f"The bounds are {bounds}. Give a low and a higher high.")
        self.bounds, self.unit = (float(bounds[0]), float(bounds[1])), unit
        self.stride = (self.bounds[1] - self.bounds[0]) / 255

    @classmethod
    def like(cls, other: "Unconstrained") -> Self:
        return cls(bounds=other.bounds, unit=other.unit)

    def check(self, seeds: Array) -> None:
        low, high = self.bounds
        if rows.is_sparse(seeds):
            raise InputError(f"'{self.name}' needs dense seeds. Use AddFeatures for sparse ones.")
        if seeds.min() < low or seeds.max() > high:
            raise InputError(
                f"The seeds have values from {seeds.min():g} to {seeds.max():g}, outside the "
                f"bounds {low:g} to {high:g}. Give the constraint the inputs' real bounds."
            )

    def move(self, walk: Walk, gradient: Array, step: float) -> Array:
        return np.asarray(walk.state + step * self.stride * gradient)

    def limits(self, seeds: Array) -> tuple[float, float]:
        return self.bounds

    def whole(self, values: Array) -> Array:
        return np.asarray(np.rint(values))

    def valid(self, state: Array, seeds: Array) -> Array:
        clipped = np.clip(state, *self.bounds)
        return (clipped if seeds.dtype.kind == "f" else self.whole(clipped)).astype(seeds.dtype)

    def out_of_range(self, state: Array, seeds: Array) -> Array:
        outside = (state < self.bounds[0]) | (state > self.bounds[1])
        return np.asarray(rows.flat(outside).sum(axis=1))

    def describe(self) -> dict[str, Any]:
        return {"name": self.name, "bounds": list(self.bounds)}


class Light(Unconstrained):
    """Every pixel moves by the same amount.

    Args:
        bounds: The lowest and the highest value that an input may have.
        unit: How many of the input's units make one of the models'; 255 for models that divide by
            255. It sets the scale of the gradient, and the step of `released`.
    """

    name = "light"

    def move(self, walk: Walk, gradient: Array, step: float) -> Array:
        shift = step * self.stride * np.sign(rows.flat(gradient).mean(axis=1))
        return np.asarray(walk.state + rows.per_row(shift, gradient))

    def valid(self, state: Array, seeds: Array) -> Array:
        # Rounding the shift, not the pixels, keeps it the same everywhere.
        shift = rows.flat(state)[:, 0] - rows.flat(seeds)[:, 0]
        if seeds.dtype.kind != "f":
            shift = self.whole(shift)
        return np.asarray(np.clip(seeds + rows.per_row(shift, seeds), *self.bounds), seeds.dtype)


class Patch(Unconstrained):
    """What the constraints that work through a rectangle share."""

    def __init__(
        self,
        size: int | tuple[int, int],
        *,
        bounds: tuple[float, float] = (0, 255),
        unit: float = 1.0,
    ) -> None:
        super().__init__(bounds=bounds, unit=unit)
        self.size = (size, size) if isinstance(size, int) else (size[0], size[1])

    @classmethod
    def like(cls, other: Unconstrained) -> Self:
        assert isinstance(other, Patch)
        return cls(other.size, bounds=other.bounds, unit=other.unit)

    def check(self, seeds: Array) -> None:
        super().check(seeds)
        if seeds.ndim < 3:
            raise InputError(f"'{self.name}' needs pictures, and the seeds are flat. Use 'none'.")
        if not all(0 < n <= limit for n, limit in zip(self.size, seeds.shape[1:], strict=False)):
            raise InputError(
                f"A rectangle of {self.size} does not fit pictures of {seeds.shape[1:3]}. "
                "Give another size."
            )

    def random_corners(self, pictures: Array, draws: Draws) -> Array:
        height, width = pictures.shape[1:3]
        return draws.integers("corner", height - self.size[0] + 1, width - self.size[1] + 1)

    def inside(self, pictures: Array, corners: Array) -> Array:
        """A copy of each row's rectangle."""
        return np.asarray(self._windows(pictures)[np.arange(len(corners)), *corners.T[:2]])

    def paste(self, pictures: Array, corners: Array, values: Array) -> Array:
        """A copy of the pictures, with `values` in each row's rectangle."""
        pasted = pictures.copy()
        self._windows(pasted)[np.arange(len(corners)), *corners.T[:2]] = values
        return pasted

    def _windows(self, pictures: Array) -> Array:
        """A view of the rectangle at every corner, so that whole lines are copied at once."""
        (count, height, width, *depth), strides = pictures.shape, pictures.strides
        places = (height - self.size[0] + 1, width - self.size[1] + 1)
        return as_strided(pictures, (count, *places, *self.size, *depth), strides[:3] + strides[1:])

    def describe(self) -> dict[str, Any]:
        return {**super().describe(), "size": list(self.size)}


class Occlusion(Patch):
    """Only the pixels inside one rectangle change. It is placed at random for each seed.

    Args:
        size: The side of the rectangle in pixels, or its height and width.
        bounds: The lowest and the highest value that an input may have.
        unit: How many of the input's units make one of the models'; 255 for models that divide by
            255. It sets the scale of the gradient, and the step of `released`.
    """

    name = "occlusion"

    def rectangles(self, corners: Array) -> Array:
        """Top, left, height and width."""
        return np.hstack([corners, np.tile(self.size, (len(corners), 1))])

    def place(self, seeds: Array, draws: Draws) -> dict[str, Array]:
        return {"rectangle": self.rectangles(self.random_corners(seeds, draws))}

    def move(self, walk: Walk, gradient: Array, step: float) -> Array:
        corners = walk.parameters["rectangle"]
        change = step * self.stride * self.inside(gradient, corners)
        return self.paste(walk.state, corners, self.inside(walk.state, corners) + change)


class Dirt(Patch):
    """At each step a random square darkens, if the gradient there points that way.

    Args:
        size: The side of the square in pixels, or its height and width.
        bounds: The lowest and the highest value that an input may have.
        unit: How many of the input's units make one of the models'; 255 for models that divide by
            255. It sets the scale of the gradient, and the step of `released`.
    """

    name = "dirt"

    def darker(self, squares: Array, step: float) -> Array:
        return np.asarray(squares - np.float32(step * self.stride))

    def move(self, walk: Walk, gradient: Array, step: float) -> Array:
        corners = self.random_corners(gradient, walk.draws)
        darkens = rows.flat(self.inside(gradient, corners)).mean(axis=1) < 0
        squares = self.inside(walk.state, corners)
        squares[darkens] = self.darker(squares[darkens], step)
        return self.paste(walk.state, corners, squares)
