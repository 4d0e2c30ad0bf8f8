"""Before a GPU is trusted with a result, it must repeat a small search of the CPU's."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from deepxplore import api, files
from deepxplore.constraints.pictures import Occlusion
from deepxplore.errors import InputError
from deepxplore.networks.backend import gpu_name, keras, tf
from deepxplore.networks.keras_network import Network
from deepxplore.reproduction.pipeline.gpus import NO_GPU
from deepxplore.rows import Array

# Summing in another order moves a logit by about 1e-6, and TF32 by about 1e-3.
_LOGITS_WITHIN = 1e-4
_LEAST_ALIKE = 0.9  # of the attempts; rounding may tip one now and then


class Outcome(NamedTuple):
    logits: Array
    ends: Array  # each attempt's outcome and steps


def _twin(number: int) -> Network:
    layers = keras.layers
    convolutions = [layers.Conv2D(16, 3, activation="relu") for _ in range(2)]
    head = [layers.MaxPooling2D(), layers.Flatten(), layers.Dense(4, "softmax")]
    model = keras.Sequential([keras.Input((12, 12, 3)), *convolutions, *head])
    shared, own = np.random.default_rng(0), np.random.default_rng([0, number + 1])
    shapes = [values.shape for values in model.get_weights()]
    model.set_weights([shared.normal(0, 0.1, x) + own.normal(0, 0.01, x) for x in shapes])
    return Network(model, name=f"twin{number}", preprocess="none")


def fixed_search(device: str) -> Outcome:
    seeds = np.random.default_rng(0).integers(0, 256, (48, 12, 12, 3), np.uint8)
    with tf.device(device):
        twins = [_twin(number) for number in range(2)]
        logits = np.asarray(twins[0].forward(twins[0].feed(seeds)).logits)
        suite = api.generate(twins, seeds, Occlusion(6), search="paper", max_steps=20)
    return Outcome(logits, np.c_[suite.attempts["outcome"], suite.attempts["steps"]])


def parting(cpu: Outcome, gpu: Outcome) -> str | None:
    """How the two differ, if by more than rounding."""
    gap = np.abs(gpu.logits - cpu.logits).max() / np.abs(cpu.logits).max()
    if not gap <= _LOGITS_WITHIN:
        return f"their logits differ by {gap:.0e} of the largest"
    alike = (gpu.ends == cpu.ends).all(axis=1)
    if alike.mean() < _LEAST_ALIKE:
        return f"only {alike.sum()} of {len(alike)} attempts end alike"
    return None


def checked_gpu(folder: Path) -> str:
    """The name of the job's GPU. `folder` remembers the kinds that have passed."""
    if (name := gpu_name()) is None:
        raise InputError(NO_GPU)
    passed = folder / f"{files.digest([name, tf.__version__])}.passed"
    if not passed.exists():
        if how := parting(fixed_search("/CPU:0"), fixed_search("/GPU:0")):
            raise InputError(
                f"{name}: on a small fixed search this GPU and the CPU part ways: {how}. Set "
                "NVIDIA_TF32_OVERRIDE=0 and install envs/gpu.lock, or set `device: cpu`."
            )
        files.write_text(passed, f"{name}\n")
    return name
