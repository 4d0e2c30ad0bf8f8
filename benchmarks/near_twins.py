"""What `strong` finds between a model and its export. Needs the mirror, and a run with MNIST."""

import tempfile
from pathlib import Path

import numpy as np
from common import parser
from exports import onnx_int8, tflite_int8, with_8_bit_weights

import deepxplore as dx
from deepxplore import rows
from deepxplore.io.pictures import Pictures, find_pictures

SEEDS = 100


def report(name: str, models: list[dx.Model], seeds: np.ndarray, side: int, **options) -> None:
    for constraint in (dx.Unconstrained(), dx.Occlusion(side)):
        suite = dx.generate(models, seeds, constraint, **options)
        if problems := dx.verify_suite(suite, models).problems:
            raise SystemExit(problems)
        counts, change = suite.summary(), rows.flat(suite.inputs.astype(float) - suite.seeds)
        medians = [suite.steps, *(np.linalg.norm(change, order, 1) for order in (2, np.inf))]
        solved = f"{counts['found']} of {counts['seeds'] - counts['disputed']}"
        cells = [name, constraint.name, solved, *(f"{np.median(x):.0f}" for x in medians)]
        print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--mirror", type=Path, default=Path("../shared/data"))
    options.add_argument("--target", type=int)
    options.add_argument("--margin", type=float, default=0)
    arguments = options.parse_args()
    search = {"target": arguments.target, "margin": arguments.margin}
    print("| Pair | Constraint | Solved | Steps | L2 | Largest change |")
    files = [arguments.mirror / f"pairs/vww_96{end}" for end in (".h5", "_int8.tflite")]
    pictures = Pictures(find_pictures(arguments.mirror / "imagenet/val")[:SEEDS], (96, 96, 3))
    pair = [dx.load_model(path, preprocess="unit") for path in files]
    report("MobileNet, TFLite", pair, pictures[:], 34, **search)

    lenet = dx.load_network(arguments.results / "models/mnist/MNI_C3.keras")
    train, test = (np.load(arguments.results / f"data/mnist/{x}.npy") for x in ("train", "test"))
    with tempfile.TemporaryDirectory() as folder:
        copies = {
            "TFLite": tflite_int8(lenet.model, train[:200], Path(folder, "lenet.tflite")),
            "ONNX": onnx_int8(lenet.model, train[:200], Path(folder, "lenet.onnx")),
            "8-bit weights": with_8_bit_weights(lenet.model),
        }
        for name, copy in copies.items():
            report(f"LeNet-5, {name}", [lenet, dx.load_model(copy)], test[:SEEDS], 10, **search)


if __name__ == "__main__":
    main()
