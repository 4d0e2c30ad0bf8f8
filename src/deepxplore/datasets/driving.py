"""Frames and true steering angles from Udacity's second self-driving challenge."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from deepxplore import files
from deepxplore.basis import PAPER, SUBSTITUTE
from deepxplore.datasets.dataset import PICTURE_CONSTRAINTS, Dataset, Facts, Split
from deepxplore.datasets.sources import AUTHORS, Pin, Sources, Unavailable, github, listed_pins
from deepxplore.errors import InputError
from deepxplore.inputs.cells import read_cells
from deepxplore.inputs.pictures import Pictures
from deepxplore.inputs.tables import to_number
from deepxplore.rows import Array

FACTS = Facts(PICTURE_CONSTRAINTS, oracle="steering", light_gain=500.0)
SHAPE = (100, 100, 3)
BLOCK_SECONDS, GAP_SECONDS = 5.0, 0.5
ANGLES = Pin(
    "driving/CH2_final_evaluation.csv",
    "sha256:804399465513428de827deb661e4fc0008d1fbda8dd1a8748f64288d90504e14",
    (
        github("udacity/self-driving-car", "aa7fe7a77d397de27bf8d2ce0e48576337b162f0")
        + "challenges/challenge-2/CH2_final_evaluation.csv",
    ),
)


@dataclass(frozen=True)
class Drive:
    frames: list[Path]  # named by their time in nanoseconds
    angles: Array
    resize: str

    def split(self, chosen: Array | None = None) -> Split:
        index = np.arange(len(self.frames)) if chosen is None else np.flatnonzero(chosen)
        frames = Pictures([self.frames[i] for i in index], SHAPE, self.resize)
        return Split(frames, self.angles[index])

    def by_time(self) -> dict[str, Split]:
        times = np.array([int(frame.stem) for frame in self.frames])
        parts = time_blocks((times - times.min()) / 1e9)
        return {name: self.split(chosen) for name, chosen in parts.items()}


def time_blocks(seconds: Array) -> dict[str, Array]:
    """Neighbouring frames are nearly equal, so hold out whole blocks, with a gap around them."""

    def part(times: Array) -> Array:
        block = times // BLOCK_SECONDS
        return np.where(block % 5 == 4, "test", np.where(block % 5 == 1, "validation", "train"))

    own = part(seconds)
    clear = (part(seconds - GAP_SECONDS) == "train") & (part(seconds + GAP_SECONDS) == "train")
    return {
        "train": (own == "train") & clear,
        "validation": own == "validation",
        "test": own == "test",
    }


def _test_drive(sources: Sources, resize: str) -> tuple[Drive, str]:
    table = pd.read_csv(sources.get(ANGLES), dtype={"frame_id": str})
    url = AUTHORS + "Driving/testing/center/"
    listed = listed_pins("pins/driving_frames.csv", "driving/center", url)
    by_id = {Path(pin.path).stem: pin for pin in listed}
    pins, angles = (
        [by_id[name] for name in table.frame_id],
        table.steering_angle.to_numpy("float32"),
    )
    try:
        return Drive(sources.get_all(pins), angles, resize), PAPER
    except Unavailable:
        return Drive(sources.get_all(pins[::3]), angles[::3], resize), SUBSTITUTE


def _training_drive(folder: Path, sources: Sources, resize: str) -> Drive:
    path = folder / "interpolated.csv"
    frames, angles = [], []
    for number, cells in read_cells(path)[0][1:]:
        angle = to_number(cells[6], ".") if len(cells) > 6 else None
        frame = folder / cells[5].replace("\\", "/") if len(cells) > 5 else folder
        if angle is None or not frame.stem.isdigit():
            raise InputError(
                f"{path}, line {number}: expected a picture named by its time in the sixth column "
                "and an angle in the seventh. Use the drive's usual export."
            )
        if frame.parent.name not in ("left", "right"):  # the angle is true for the centre camera
            frames.append(frame)
            angles.append(angle)
    if not frames:
        raise InputError(f"{path}: it lists no frame of the centre camera. Export the drive again.")
    sources.used[path.name] = f"sha256:{files.sha256(path)}"
    return Drive(frames, np.array(angles, np.float32), resize)


def load(sources: Sources, resize: str = "nearest") -> Dataset:
    """The split `all` is the test set of models that were not trained on these frames."""
    own = _training_drive(sources.folder, sources, resize) if sources.folder else None
    try:
        test, basis = _test_drive(sources, resize)
    except Unavailable as error:
        if own is None:
            raise Unavailable(f"{error}; or set folders.driving to a drive of your own") from None
        return Dataset("the named drive, split by time", SUBSTITUTE, FACTS, own.by_time())
    source = f"{len(test.frames):,} frames of Udacity's test drive"
    if own is None:
        return Dataset(source, basis, FACTS, test.by_time() | {"all": test.split()})
    splits = own.by_time() | {"test": test.split()}
    return Dataset(f"{source}; the named drive for training", basis, FACTS, splits)
