"""Time and peak memory of the command line as its input grows tenfold. Needs a run with MNIST."""

import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from common import parser

SEARCHES = (("occlusion", 10), ("light", 100))  # with the steps for each seed


def measure(*arguments: object) -> tuple[dict[str, float], float, float]:
    started = time.perf_counter()
    command = [sys.executable, "-m", "deepxplore", *map(str, arguments), "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        output = process.stdout.read() if process.stdout else b""
        usage = os.wait4(process.pid, 0)[2]
    return json.loads(output), time.perf_counter() - started, usage.ru_maxrss / 1024


def main() -> None:
    results = parser(__doc__).parse_args().results
    digits = np.load(results / "data/mnist/train.npy", mmap_mode="r")
    models = sorted((results / "models/mnist").glob("*.keras"))
    with tempfile.TemporaryDirectory() as scratch:
        inputs = Path(scratch, "inputs.npy")
        for count in (2, 10_000, 100_000):
            np.save(inputs, digits[np.arange(count) % len(digits)])
            _, seconds, memory = measure("coverage", models[-1], inputs)
            print(f"coverage of {count:,}: {seconds:.1f} s with start-up, {memory:.0f} MB")
        for (constraint, steps), count in itertools.product(SEARCHES, (2_000, 20_000)):
            np.save(inputs, digits[:count])
            search = ("--constraint", constraint, "--search", "paper", "--max-steps", steps)
            out = Path(scratch, f"{constraint}-{count}.h5")
            summary, _, memory = measure(
                "generate", *models, "--seeds", inputs, *search, "--out", out
            )
            each = 1000 * summary["search_seconds"] / count
            print(f"{constraint}, {count:,}: {each:.2f} ms a seed, {memory:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
