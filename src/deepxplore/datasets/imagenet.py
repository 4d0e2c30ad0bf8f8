"""ImageNet pictures: the user's validation folder, the authors' seeds, or smaller substitutes."""

import contextlib
import json
import re
from pathlib import Path

import numpy as np

from deepxplore import files
from deepxplore.basis import PAPER, SUBSTITUTE
from deepxplore.datasets.dataset import PICTURE_CONSTRAINTS, Dataset, Facts, Split
from deepxplore.datasets.sources import AUTHORS, Pin, Sources, Unavailable, github, listed_pins
from deepxplore.datasets.weights import VIT_CONFIG
from deepxplore.errors import InputError
from deepxplore.inputs.pictures import Pictures, find_pictures

FACTS = Facts(PICTURE_CONSTRAINTS, light_gain=1e4, released_score="probability", top_k=5)
SHAPE = (224, 224, 3)

_SAMPLE = (
    github("VeriSilicon/acuity-dataset", "aded2e9f22cd8fe0745aa57356c68cb95457aad9")
    + "ILSVRC2012_VAL_SET/"
)
LABELS = Pin(
    "imagenet/dataset.txt",
    "sha256:dfd3ff33e71a6c5616c4368f7fc600088ca43802ac756288aaafacb6fabdf7dd",
    (_SAMPLE + "dataset.txt",),
)
CLASSES = Pin(
    "imagenet/imagenet_class_index.json",
    "sha256:a1e7a966a1f601d39e4b43e119b3e7dd4a2ad3ea08cf69847cbaf021013767bc",
    ("https://storage.googleapis.com/download.tensorflow.org/data/imagenet_class_index.json",),
)
_PHOTOGRAPHS = (
    "astronaut.png", "camera.png", "chelsea.png", "clock_motion.png", "coffee.png", "coins.png",
    "motorcycle_left.png", "motorcycle_right.png", "rocket.jpg", "brick.png", "grass.png",
    "gravel.png", "hubble_deep_field.jpg", "moon.png",
)  # fmt: skip


def load(sources: Sources, pictures_needed: int = 2002, resize: str = "nearest") -> Dataset:
    names = _class_names(sources)
    if sources.folder:
        splits = {"test": _own_folder(sources.folder, sources, resize)}
        return Dataset("the named validation folder", PAPER, FACTS, splits, class_names=names)

    splits, parts = {}, []
    with contextlib.suppress(Unavailable):
        pins = listed_pins("pins/imagenet_seeds.csv", "imagenet/seeds", AUTHORS + "ImageNet/seeds/")
        splits["seeds"] = Split(Pictures(sources.get_all(pins[:pictures_needed]), SHAPE, resize))
        parts.append("the authors' seeds")
    with contextlib.suppress(Unavailable):
        labels = read_labels(sources.get(LABELS))
        pins = listed_pins("pins/imagenet_validation.csv", "imagenet/val", _SAMPLE + "data/")
        splits["test"] = _labelled(sources.get_all(pins), labels, resize)
        parts.append(f"{len(pins)} validation pictures")
    basis = PAPER if "seeds" in splits else SUBSTITUTE
    if not splits:
        import skimage.data

        shipped = [Path(skimage.data.__file__).parent / name for name in _PHOTOGRAPHS]
        splits["seeds"] = Split(
            Pictures([path for path in shipped if path.exists()], SHAPE, resize)
        )
        parts.append("the photographs in scikit-image")
    return Dataset("; ".join(parts), basis, FACTS, splits, SUBSTITUTE, names)


def _class_names(sources: Sources) -> list[str]:
    if sources.generated:
        return []
    with contextlib.suppress(Unavailable):
        index = json.loads(sources.get(CLASSES).read_bytes())
        return [index[str(number)][1].replace("_", " ") for number in range(1000)]
    with contextlib.suppress(Unavailable):
        labels = json.loads(sources.get(VIT_CONFIG).read_bytes())["id2label"]
        return [labels[str(number)].partition(",")[0] for number in range(1000)]
    return []


def read_labels(path: Path) -> dict[str, int]:
    """Class indexes by file name, from lines of `path, index` or `path index`."""
    labels = {}
    for number, line in enumerate(path.read_text("utf-8-sig", "replace").splitlines(), 1):
        if found := re.fullmatch(r"(.+?)[,;\s]+([0-9]{1,3})", line.strip()):
            labels[Path(found[1].replace("\\", "/")).name] = int(found[2])
        elif line.strip():
            raise InputError(f"{path}, line {number}: write a file name and a class from 0 to 999.")
    return labels


def _labelled(paths: list[Path], labels: dict[str, int], resize: str) -> Split:
    return Split(Pictures(paths, SHAPE, resize), np.array([labels[path.name] for path in paths]))


def _own_folder(folder: Path, sources: Sources, resize: str) -> Split:
    paths = find_pictures(folder)
    sources.used[folder.name] = files.digest([files.sha256(path) for path in paths])
    classes = sorted({path.parent.name for path in paths})
    if listing := next((p for n in ("dataset.txt", "val.txt") if (p := folder / n).exists()), None):
        labels = read_labels(listing)
        if missing := [path.name for path in paths if path.name not in labels]:
            raise InputError(f"{listing}: it gives no class for {missing[0]}. Add a line for it.")
    elif len(classes) == 1000:  # class indexes follow the order of the WordNet ids
        labels = {path.name: classes.index(path.parent.name) for path in paths}
    else:
        raise InputError(
            f"{folder}: the pictures have no classes. Sort them into the 1,000 folders named by "
            "WordNet id, or add a val.txt with a file name and a class index on each line."
        )
    return _labelled(paths, labels, resize)
