"""Seed-steps a second of the whole `paper` search, beside what it could be compared with."""

import math
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from common import load_searcher, parser

from deepxplore import rows
from deepxplore.backend import Tensor, keras, tf
from deepxplore.coverage.network import Network
from deepxplore.studies.searcher import Searcher

# Seeds and steps for the whole search, and the batch of the plain pass.
SIZES = {
    "mnist": (1000, 100, 256), "pdf": (4000, 100, 1024), "drebin": (1500, 100, 1024),
    "driving": (24, 50, 12), "imagenet": (3, 3, 3),
}  # fmt: skip


def rate(work: Callable[[], object], count: float, seconds: float = 2.0) -> float:
    work()
    started, calls = time.perf_counter(), 0
    while time.perf_counter() - started < seconds:
        work()
        calls += 1
    return calls * count / (time.perf_counter() - started)


def dense(searcher: Searcher, count: int) -> tuple[list[Network], np.ndarray]:
    """The models and some seeds, as a port without a sparse path would have them."""
    networks, seeds = searcher.engine.networks, searcher.subject.test.inputs[np.arange(count)]
    if rows.is_sparse(seeds):
        stacks = [[keras.Input(each.input_shape), *each.model.layers[1:]] for each in networks]
        networks = [Network(keras.Sequential(stack)) for stack in stacks]
    return networks, networks[0].feed(seeds)


def plain_step(networks: list[Network]) -> Callable[[Tensor, Tensor], Tensor]:
    """The joint objective's gradient, with nothing special."""

    @tf.function(autograph=False)
    def step(inputs: Tensor, neurons: Tensor) -> Tensor:
        with tf.GradientTape() as tape:
            tape.watch(inputs)
            total, outputs = 0.0, []
            for index, network in enumerate(networks):
                result = network.forward(inputs)
                pairs = zip(network.layers, result.layers, strict=True)
                means = tf.concat([tf.reduce_mean(x.by_channel(y), 1) for x, y in pairs], 1)
                total += (1 if index else -1) * result.outputs[:, 0]
                total += 0.1 * tf.reduce_sum(means * tf.one_hot(neurons, network.neurons), 1)
                outputs.append(result.outputs)
        return tf.stack(outputs), tape.gradient(total, inputs)

    return step


def one_at_a_time(searcher: Searcher) -> float:
    networks, state = dense(searcher, 1)
    step, rng = plain_step(networks), np.random.default_rng(0)

    def work() -> None:
        outputs, gradient = (x.numpy() for x in step(np.rint(state), rng.integers(50, size=1)))
        np.ptp(outputs.argmax(axis=2))
        state[:] += 1e-3 * gradient / (np.sqrt(np.mean(gradient**2)) + 1e-5)

    return rate(work, 1)


def art_pgd(searcher: Searcher, batch: int) -> float:
    from art.attacks.evasion import ProjectedGradientDescent
    from art.estimators.classification import TensorFlowV2Classifier

    networks, seeds = dense(searcher, batch)
    pixels = keras.Input(networks[0].input_shape)
    together = keras.Model(pixels, sum(each.model(pixels) for each in networks) / len(networks))
    loss, shape = keras.losses.CategoricalCrossentropy(), networks[0].input_shape
    victim = TensorFlowV2Classifier(together, 10, shape, loss, clip_values=(0, 255))
    options = {"eps": 64, "eps_step": 4, "max_iter": 20, "batch_size": batch, "verbose": False}
    attack = ProjectedGradientDescent(victim, **options)
    return rate(lambda: attack.generate(seeds), 20 * batch)


def operations(networks: list[Network]) -> float:
    """Of one seed-step, in the layers with a kernel. Attention is left out."""
    return sum(
        4.0 * math.prod(layer.kernel.shape) * line.units / line.channels
        for network in networks
        for layer, line in zip(network.called, network.inventory, strict=True)
        if hasattr(layer, "kernel")
    )


def whole_search(searcher: Searcher, seeds: int, steps: int) -> float:
    index = searcher.seeds(seeds)
    searcher.run(index[: seeds // 4 or 3], searcher.settings(max_steps=max(steps // 3, 1)))
    started = time.perf_counter()
    suite = searcher.run(index, searcher.settings(max_steps=steps))
    return suite.summary()["seed_steps"] / (time.perf_counter() - started)


def compare(results: Path, dataset: str, matrix_rate: float) -> None:
    searcher, (seeds, steps, batch) = load_searcher(results, dataset), SIZES[dataset]
    ours = whole_search(searcher, seeds, steps)
    networks, inputs = dense(searcher, batch)
    step, neurons = plain_step(networks), np.arange(batch) % 50
    others = {"the plain batched pass": rate(lambda: step(inputs, neurons), batch)}
    if dataset != "imagenet":
        # The port runs without oneDNN, which is slow on one picture; that needs its own process.
        command = [sys.executable, __file__, dataset, "--results", str(results), "--port"]
        port = subprocess.check_output(command, env=os.environ | {"TF_ENABLE_ONEDNN_OPTS": "0"})
        others["one seed at a time"] = float(port)
    if dataset == "mnist":
        others["ART's PGD"] = art_pgd(searcher, batch)
    share = ours * operations(searcher.engine.networks) / matrix_rate
    print(f"{dataset}: {ours:,.1f} seed-steps a second, {share:.0%} of the arithmetic limit")
    for name, theirs in others.items():
        print(f"  {ours / theirs:5.2f} x {name} ({theirs:,.1f})", flush=True)


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--port", action="store_true", help="print the port's rate alone")
    arguments = options.parse_args()
    if arguments.port:
        print(one_at_a_time(load_searcher(arguments.results, arguments.datasets[0])))
        return
    square = tf.ones((2048, 2048))
    matrix_rate = rate(lambda: square @ square, 2 * 2048**3)
    print(f"matrix multiplication: {matrix_rate / 1e9:.0f} GFLOP/s")
    for dataset in arguments.datasets:
        compare(arguments.results, dataset, matrix_rate)


if __name__ == "__main__":
    main()
