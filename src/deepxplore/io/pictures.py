"""Pictures as people keep them, read a batch at a time into uint8 arrays of one shape."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from deepxplore import files
from deepxplore.errors import InputError
from deepxplore.layout import channels_last
from deepxplore.rows import Array

SUFFIXES = frozenset(
    [".bmp", ".gif", ".jfif", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"]
)
_UNREADABLE_SUFFIXES = frozenset([".heic", ".heif", ".avif", ".cr2", ".nef", ".dng"])
_FORMATS = ("BMP", "GIF", "JPEG", "PNG", "PPM", "TIFF", "WEBP")
MAX_PIXELS = 80_000_000
_RESAMPLING = {"smooth": Image.Resampling.BILINEAR, "nearest": Image.Resampling.NEAREST}


def find_pictures(folder: Path) -> list[Path]:
    """The pictures below a folder, in order. Other files are passed over."""
    visible = [path for path in files.visible_files(folder) if "__MACOSX" not in path.parts]
    for path in visible:
        if path.suffix.lower() in _UNREADABLE_SUFFIXES:
            raise InputError(f"{path}: this picture format is not read. Convert it to PNG or JPEG.")
    pictures = [path for path in visible if path.suffix.lower() in SUFFIXES]
    if not pictures:
        raise InputError(f"{folder}: no pictures here. Name a folder with PNG or JPEG files.")
    return pictures


def _eight_bit(image: Image.Image) -> Image.Image:
    if image.mode == "F":
        raise ValueError("its pixels are floats of unknown range")
    if image.mode.startswith("I"):
        return Image.fromarray(np.rint(np.asarray(image).clip(0, 65535) / 257).astype(np.uint8))
    if image.has_transparency_data:
        return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image


def read_picture(path: Path, shape: Sequence[int], resize: str = "smooth") -> Array:
    """Upright, on white where it is transparent, and squashed to (height, width[, channels])."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=_FORMATS) as stored:
            if stored.width * stored.height > MAX_PIXELS:
                raise ValueError(f"it has more than {MAX_PIXELS:,} pixels")
            image = _eight_bit(ImageOps.exif_transpose(stored))
            image = image.convert("RGB" if tuple(shape[2:]) == (3,) else "L")
            image = image.resize((shape[1], shape[0]), _RESAMPLING[resize])
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(
            f"{path}: this picture cannot be read ({error}). Replace or remove it."
        ) from error
    return np.asarray(image).reshape(shape)


class Pictures:
    """Stands in for an array of pictures, reading only the rows that are asked for."""

    dtype = np.dtype(np.uint8)

    def __init__(
        self,
        paths: Sequence[Path],
        shape: Sequence[int],
        resize: str = "smooth",
        channels_first: bool = False,
    ) -> None:
        self.paths, self.shape, self.resize = list(paths), (len(paths), *shape), resize
        self.channels_first = channels_first

    def __getitem__(self, which: slice | Array) -> Array:
        paths = self.paths[which] if isinstance(which, slice) else [self.paths[i] for i in which]
        pictures = np.empty((len(paths), *self.shape[1:]), np.uint8)
        for path, picture in zip(paths, channels_last(pictures, self.channels_first), strict=True):
            picture[...] = read_picture(path, picture.shape, self.resize)
        return pictures
