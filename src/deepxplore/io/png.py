"""Pictures as text, so that examples can stand in tables of trials and in web pages."""

import base64
import io

import numpy as np
from PIL import Image

from deepxplore.rows import Array


def to_png(picture: Array) -> bytes:
    """A uint8 picture, grey or RGB, with every value kept."""
    content = io.BytesIO()
    Image.fromarray(picture[:, :, 0] if picture.shape[2:] == (1,) else picture).save(content, "PNG")
    return content.getvalue()


def encode(picture: Array, bounds: tuple[float, float] = (0, 255)) -> str:
    levels = (picture.astype(np.float64) - bounds[0]) * 255 / ((bounds[1] - bounds[0]) or 1)
    return base64.b64encode(to_png(np.rint(levels).astype(np.uint8))).decode()


def decode(text: str) -> Array:
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(text)), formats=["PNG"]))
