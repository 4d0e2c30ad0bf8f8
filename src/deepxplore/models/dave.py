"""The three DAVE-2 steering models."""

from collections.abc import Callable, Iterator

import numpy as np

from deepxplore.backend import Tensor, keras
from deepxplore.coverage.network import Network
from deepxplore.coverage.preprocessing import Preprocess
from deepxplore.datasets.dataset import Split
from deepxplore.models.authors_weights import load_authors_weights
from deepxplore.models.family import Members, Supplies
from deepxplore.models.training import Trainer, glorot, layer_seeds


def _normal(seeds: Iterator[int]) -> dict[str, keras.Initializer]:
    return {"kernel_initializer": keras.initializers.TruncatedNormal(stddev=0.1, seed=next(seeds))}


_STARTS = {"glorot": glorot, "normal": _normal}


def _steering(pixels: Tensor, features: Tensor, seeds: Iterator[int]) -> keras.Model:
    z = keras.layers.Dense(1, name="before_prediction", **glorot(seeds))(features)
    return keras.Model(pixels, 2 * keras.ops.arctan(z), name="dave")


def build_dave(dense_start: str, preprocess: str, seed: int) -> keras.Model:
    layers, seeds = keras.layers, layer_seeds(seed)
    pixels = keras.Input((100, 100, 3))
    x = Preprocess(preprocess)(pixels)
    convolutions = ((24, 5, 2), (36, 5, 2), (48, 5, 2), (64, 3, 1), (64, 3, 1))
    for block, shape in enumerate(convolutions, 1):
        x = layers.Conv2D(*shape, activation="relu", name=f"block{block}_conv1", **glorot(seeds))(x)
    x = layers.Flatten()(x)
    for number, units in enumerate((1164, 100, 50, 10), 1):
        x = layers.Dense(units, "relu", name=f"fc{number}", **_STARTS[dense_start](seeds))(x)
    return _steering(pixels, x, seeds)


def build_dave_dropout(preprocess: str, seed: int) -> keras.Model:
    layers, seeds = keras.layers, layer_seeds(seed)
    pixels = keras.Input((100, 100, 3))
    x = Preprocess(preprocess)(pixels)
    for block, count in enumerate((16, 32, 64), 1):
        x = layers.Conv2D(count, 3, activation="relu", name=f"block{block}_conv1", **glorot(seeds))(
            x
        )
        x = layers.MaxPooling2D(name=f"block{block}_pool1")(x)
    x = layers.Flatten()(x)
    for number, (units, rate) in enumerate(((500, 0.5), (100, 0.25)), 1):
        x = layers.Dense(units, "relu", name=f"fc{number}", **glorot(seeds))(x)
        x = layers.Dropout(rate, seed=next(seeds))(x)
    return _steering(pixels, layers.Dense(20, "relu", name="fc3", **glorot(seeds))(x), seeds)


def mirror_some(batch: Split, rng: np.random.Generator) -> Split:
    """A mirrored road is steered the other way. Without this, one drive is too little to learn."""
    assert batch.labels is not None
    flips = rng.random(len(batch)) < 0.5
    frames = np.where(flips[:, None, None, None], batch.inputs[:, :, ::-1], batch.inputs)
    return Split(frames, np.where(flips, -batch.labels, batch.labels))


def _train(supplies: Supplies, index: int, model: keras.Model) -> None:
    """Keep the epoch that does best on the validation blocks."""
    recipe, splits, network = supplies.training, supplies.dataset.splits, Network(model)

    def validation_error() -> float:
        angles = network.predict(splits["validation"].inputs)[:, 0]
        return float(np.mean((angles - splits["validation"].labels) ** 2))

    trainer = Trainer(
        model,
        keras.optimizers.Adam(recipe["learning_rate"]),
        recipe["batch_size"],
        supplies.seed + index,
        loss=keras.losses.mean_squared_error,
        checkpoint=supplies.checkpoints.path(f"model{index}.npz"),
    )
    trainer.train(splits["train"], recipe["epochs"], augment=mirror_some, validate=validation_error)
    model.set_weights(trainer.best_weights)


def make(supplies: Supplies) -> Members:
    members: tuple[tuple[str, Callable[..., keras.Model], dict[str, str]], ...] = (
        ("DAVE-orig", build_dave, {"dense_start": "glorot"}),
        ("DAVE-norminit", build_dave, {"dense_start": "normal"}),
        ("DAVE-dropout", build_dave_dropout, {}),
    )
    for index, (name, builder, own) in enumerate(members):
        shared = {
            "preprocess": "caffe" if supplies.weights else "tf",
            "seed": supplies.seed + index,
        }
        card, model = supplies.build(f"DRV_C{index + 1}", name, builder, **own, **shared)
        if supplies.weights:
            load_authors_weights(model, supplies.weights[index])
        else:
            _train(supplies, index, model)
        yield card, model
