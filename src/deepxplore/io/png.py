"""Pictures as text, so that examples can stand in tables of trials and in web pages."""

import base64
import io

import numpy as np
from PIL import Image

from deepxplore.rows import Array

_MOST_EXACT_SIDE, _THUMBNAIL_SIDE = 48, 112


def _image(picture: Array) -> Image.Image:
    return Image.fromarray(picture[:, :, 0] if picture.shape[2:] == (1,) else picture)


def to_png(picture: Array) -> bytes:
    """A uint8 picture, grey or RGB, with every value kept."""
    content = io.BytesIO()
    _image(picture).save(content, "PNG")
    return content.getvalue()


def levels(values: Array, bounds: tuple[float, float]) -> Array:
    scaled = (values.astype(np.float64) - bounds[0]) * 255 / ((bounds[1] - bounds[0]) or 1)
    return np.asarray(np.rint(scaled).clip(0, 255), np.uint8)


def encode(picture: Array, bounds: tuple[float, float] = (0, 255)) -> str:
    return base64.b64encode(to_png(levels(picture, bounds))).decode()


def change_between(seed: Array, result: Array) -> tuple[Array, int]:
    """Where two uint8 pictures differ, at full contrast; and by how much at most."""
    change = np.atleast_3d(np.abs(result.astype(int) - seed)).max(axis=2)
    return levels(change, (0, max(change.max(), 1))), int(change.max())


def thumbnail(picture: Array) -> str:
    """The address of a small copy. Small pictures keep every value, and others become JPEG."""
    if max(picture.shape[:2]) <= _MOST_EXACT_SIDE:
        return f"data:image/png;base64,{encode(picture)}"
    image, content = _image(picture), io.BytesIO()
    image.thumbnail((_THUMBNAIL_SIDE, _THUMBNAIL_SIDE))
    image.save(content, "JPEG", quality=70, optimize=True)
    return f"data:image/jpeg;base64,{base64.b64encode(content.getvalue()).decode()}"


def decode(text: str) -> Array:
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(text)), formats=["PNG"]))
