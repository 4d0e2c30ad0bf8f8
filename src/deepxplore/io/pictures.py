"""Pictures as people keep them, read a batch at a time into uint8 arrays of one shape."""

import contextlib
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageFile, ImageOps

from deepxplore import files, rows
from deepxplore.errors import InputError, notice
from deepxplore.layout import channels_last
from deepxplore.rows import Array

SUFFIXES = frozenset(
    [".bmp", ".gif", ".jfif", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"]
)
_UNREADABLE_SUFFIXES = frozenset([".heic", ".heif", ".avif", ".cr2", ".nef", ".dng"])
_FORMATS = ("BMP", "GIF", "JPEG", "PNG", "PPM", "TIFF", "WEBP")
MANIFEST, EXPORTED = "manifest.csv", "row*-seed*.png"  # the files of an export
MAX_PIXELS = 80_000_000
_RESAMPLING = {"smooth": Image.Resampling.BILINEAR, "nearest": Image.Resampling.NEAREST}


def is_manifest(path: Path) -> bool:
    if not (path.name.endswith(MANIFEST) and path.is_file()):
        return False
    with path.open("rb") as file:
        return file.readline(100).startswith(b"file,kind,group,")


def find_pictures(folder: Path) -> list[Path]:
    """The pictures below a folder, in order. Other files are passed over, and so are exports."""
    visible = [path for path in files.visible_files(folder) if "__MACOSX" not in path.parts]
    for export in {path.parent for path in visible if is_manifest(path)} - {folder}:
        notice(f"{export} holds the finds of a search, which are not read as inputs.")
        visible = [x for x in visible if not (export in x.parents and x.match(EXPORTED))]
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


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[ImageFile.ImageFile]:
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=_FORMATS) as stored:
            if stored.width * stored.height > MAX_PIXELS:
                raise ValueError(f"it has more than {MAX_PIXELS:,} pixels")
            yield stored
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(
            f"{path}: this picture cannot be read ({error}). Replace or remove it."
        ) from error


def read_picture(path: Path, shape: Sequence[int], resize: str = "smooth") -> Array:
    """Upright, on white where it is transparent, and squashed to (height, width[, channels])."""
    with _opened(path) as stored:
        image = _eight_bit(ImageOps.exif_transpose(stored))
        image = image.convert("RGB" if tuple(shape[2:]) == (3,) else "L")
        image = image.resize((shape[1], shape[0]), _RESAMPLING[resize])
    return np.asarray(image).reshape(shape)


def one_size(paths: Sequence[Path]) -> tuple[int, int] | None:
    """The height and width that all have, if they do."""
    sizes = set()
    for path in paths:
        with _opened(path) as stored:
            sizes.add(ImageOps.exif_transpose(stored).size[::-1])
        if len(sizes) > 1:
            return None
    return sizes.pop()


def require_known_depth(paths: Sequence[Path]) -> None:
    """Files of 16 bits often hold 8, 10 or 12, and would then be read as all but black."""
    dark = []
    for path in (paths[n] for n in rows.spread(len(paths), 100)):
        with _opened(path) as stored:
            if stored.mode.startswith("I") or ";16" in str([each.args for each in stored.tile]):
                if np.asarray(_eight_bit(stored).convert("RGB")).max() > 16:
                    return
                dark.append(path)
    if dark:
        raise InputError(
            f"{dark[0]}: it has 16 bits a value and uses at most 12, so its white is not known. "
            "Save the pictures with 8 bits, or as a .npy file of what the models take."
        )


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
