"""Tiny made-up datasets in the real file formats, for the demo and the tests."""

import gzip
import hashlib
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw

from deepxplore.datasets import drebin, mnist, pdf
from deepxplore.rows import Array

_SEGMENTS = {
    "a": (0, 0, 1, 0), "b": (1, 0, 1, 1), "c": (1, 1, 1, 2), "d": (0, 2, 1, 2),
    "e": (0, 1, 0, 2), "f": (0, 0, 0, 1), "g": (0, 1, 1, 1),
}  # fmt: skip
_DIGITS = ("abcdef", "bc", "abged", "abgcd", "fgbc", "afgcd", "afgedc", "abc", "abcdefg", "abfgcd")


def _digit(label: int, rng: np.random.Generator) -> Array:
    """A seven-segment digit, a little out of place."""
    image = Image.new("L", (28, 28))
    origin = np.tile(rng.integers((7, 4), (11, 7)), 2)
    for segment in _DIGITS[label]:
        ends = origin + np.array(_SEGMENTS[segment]) * (10, 9, 10, 9) + rng.integers(-1, 2, 4)
        ImageDraw.Draw(image).line(ends.tolist(), int(rng.integers(170, 256)), width=3)
    return np.asarray(image)


def write_mnist(folder: Path, rng: np.random.Generator) -> None:
    contents = []
    for count in (1000, 200):
        labels = rng.integers(0, 10, count, dtype=np.uint8)
        contents += [np.stack([_digit(label, rng) for label in labels]), labels]
    for pin, values in zip(mnist.PINS, contents, strict=True):
        header = bytes([0, 0, 8, values.ndim]) + np.array(values.shape, ">u4").tobytes()
        (folder / Path(pin.path).name).write_bytes(
            gzip.compress(header + values.tobytes(), mtime=0)
        )


def write_pdf(folder: Path, rng: np.random.Generator) -> None:
    rules = pd.read_csv(pdf.RULES)
    rates = rng.uniform(4, 20, len(rules)) * rng.uniform(0.9, 1.1, (2, len(rules)))
    for pin, malicious_share in zip(pdf.PINS, (0, 1, 0.5, 0, 1), strict=True):
        malicious = rng.random(150) < malicious_share
        table = pd.DataFrame(rng.poisson(rates[malicious.astype(int)]), columns=list(rules.feature))
        for name in rules.feature[rules.type == "bool"]:
            table[name] = np.where(table[name] % 2, "TRUE", "FALSE")
        labels = {"class": np.where(malicious, "TRUE", "FALSE"), "filename": "generated.pdf"}
        table = pd.concat([pd.DataFrame(labels), table], axis=1)
        table.to_csv(folder / Path(pin.path).name, index=False)


def write_drebin(folder: Path, rng: np.random.Generator) -> None:
    families = (*drebin.MANIFEST, "api_call", "url")
    names = np.array([f"{family}::generated{n}" for family in families for n in range(40)])
    chances = rng.uniform(0.02, 0.12, len(names)) * rng.uniform(0.3, 1.7, (2, len(names)))
    (folder / "feature_vectors").mkdir()
    malware = ["sha256,family"]
    for app in range(600):
        name, label = hashlib.sha256(b"%d" % app).hexdigest(), int(app % 3 == 0)
        present = names[rng.random(len(names)) < chances[label]]
        (folder / "feature_vectors" / name).write_text("\n".join(present) + "\n")
        malware += [f"{name},Generated"] * label
    (folder / "sha256_family.csv").write_text("\n".join(malware) + "\n")


def write_driving(folder: Path, rng: np.random.Generator) -> None:
    (folder / "center").mkdir()
    lines = ["index,timestamp,width,height,frame_id,filename,angle"]
    for frame in range(150):
        time, angle = 10**18 + frame * 333_000_000, rng.uniform(-0.4, 0.4)
        image = Image.new("RGB", (160, 120), (130, 170, 220))
        draw = ImageDraw.Draw(image)
        draw.rectangle((0, 50, 160, 120), (70, 130, 60))
        draw.polygon([(20, 120), (140, 120), (80 - 150 * angle, 50)], (90, 90, 90))
        image.save(folder / f"center/{time}.jpg")
        lines.append(f"{frame},{time},160,120,center_camera,center/{time}.jpg,{angle:.5f}")
    (folder / "interpolated.csv").write_text("\n".join(lines) + "\n")


def write_imagenet(folder: Path, rng: np.random.Generator) -> None:
    colours, lines = rng.integers(0, 256, (10, 3)), []
    for number in range(60):
        image = Image.new("RGB", (96, 96), (int(rng.integers(100, 150)),) * 3)
        centre, label = tuple(rng.integers(40, 56, 2).tolist()), number % 10
        colour = tuple(colours[label].tolist())
        ImageDraw.Draw(image).regular_polygon((centre, 36), label + 3, fill=colour)
        image.save(folder / f"generated{number:02}.JPEG")
        lines.append(f"generated{number:02}.JPEG {label}")
    (folder / "val.txt").write_text("\n".join(lines) + "\n")


WRITERS = {
    "mnist": write_mnist,
    "imagenet": write_imagenet,
    "driving": write_driving,
    "pdf": write_pdf,
    "drebin": write_drebin,
}
