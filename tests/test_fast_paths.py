import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import deepxplore as dx
from deepxplore.backend import keras, padded, tf, unpadded
from deepxplore.models.training import glorot, layer_seeds
from deepxplore.search import activity
from deepxplore.search.dense import faster_dense_layers
from deepxplore.search.objective import Aim, Objective
from deepxplore.search.tiles import Axis, convolve


def assert_plain_gradient(models, rng, count=4, neurons=None):
    """Compares the objective with one that is written out, on Keras's own layers."""
    inputs = tf.constant(rng.integers(0, 256, (count, *models[0].input_shape[1:])), tf.float32)
    target = np.array([0, 1, 2, 1])[:count]
    neurons = rng.integers(0, 10, (count, 3)) if neurons is None else neurons
    direction = np.eye(3, dtype=np.float32)[[0, 2, 1, 1]][:count]
    with tf.GradientTape() as tape:
        tape.watch(inputs)
        total, outputs = 0, []
        for index, model in enumerate(models):
            x, means = inputs, []
            for layer in model.layers:
                x = layer(x)
                if not isinstance(layer, keras.layers.Rescaling | keras.layers.Flatten):
                    means.append(tf.reduce_mean(x, list(range(1, x.ndim - 1))))
            total += tf.reduce_sum(x * direction, 1) * np.where(target == index, -2.0, 1.0)
            total += 0.5 * tf.gather(tf.concat(means, 1), neurons[:, index], batch_dims=1)
            outputs.append(x)
    aim = Aim(direction, target, neurons, np.array([2, 0.5], np.float32))
    ours = Objective([dx.Network(model) for model in models], "probability")(inputs.numpy(), aim)
    np.testing.assert_allclose(ours.outputs, np.stack(outputs, 1), atol=1e-5)
    np.testing.assert_allclose(ours.gradient, tape.gradient(total, inputs), atol=1e-7, rtol=1e-4)


def convolutional(seed, shape, pooling, *first):
    layers, seeds = keras.layers, layer_seeds(seed)
    options = {"bias_initializer": keras.initializers.Constant(0.1), **glorot(seeds)}
    stack = [
        layers.Conv2D(2 + seed, *first, activation="relu", **options),
        getattr(layers, pooling)(2),
    ]
    stack += [layers.Conv2D(3, 2, **glorot(seeds)), layers.Flatten()]
    start = [keras.Input(shape), layers.Rescaling(0.01 * (1 + seed // 2))]
    return keras.Sequential([*start, *stack, layers.Dense(3, "softmax", **glorot(seeds))])


@pytest.mark.parametrize(
    ("shape", "first"),
    [
        ((12, 12, 1), (5, 1, "same")),
        ((13, 11, 3), (4, 1, "valid")),
        ((16, 15, 3), (5, 2, "valid")),
        ((15, 16, 1), ((7, 2), (2, 3), "same")),
        ((19, 19, 2), (2, 4, "valid")),
    ],
)
@pytest.mark.parametrize("pooling", ["MaxPooling2D", "AveragePooling2D"])
def test_the_fast_paths_give_the_plain_gradient(shape, first, pooling, rng):
    """The first two models share a first convolution; the third rescales differently."""
    assert_plain_gradient([convolutional(seed, shape, pooling, *first) for seed in range(3)], rng)


def test_a_single_row_gives_the_plain_gradient(rng):
    models = [convolutional(seed, (12, 12, 1), "MaxPooling2D", 5) for seed in range(3)]
    assert_plain_gradient(models, rng, count=1)


@pytest.mark.parametrize("neurons", [(9, 9, 9, 9), (9, 1, 9, 9)])
def test_a_large_layer_gives_the_plain_gradient_whether_chosen_or_not(neurons, rng):
    """Neuron 1 is in each model's first convolution, and neuron 9 is not."""
    models = [convolutional(seed, (96, 96, 1), "AveragePooling2D", 3) for seed in range(3)]
    assert_plain_gradient(models, rng, neurons=np.tile(neurons, (3, 1)).T)


@pytest.mark.parametrize("layout", ["channels_last", "channels_first"])
def test_activity_read_from_a_pass_is_that_of_a_new_pass(layout, rng):
    pooling = keras.layers.AveragePooling2D(1, data_format=layout)
    stack = [pooling, keras.layers.Flatten(), keras.layers.Dense(9, **glorot(layer_seeds(0)))]
    network = dx.Network(keras.Sequential([keras.Input((4, 3, 5)), *stack]))
    inputs, which = rng.random((6, 4, 3, 5), np.float32), np.array([4, 0, 3])
    kept = list(zip(network.layers, network.forward(tf.constant(inputs)).layers, strict=True))
    expected = dx.activations(network, inputs[which]) > 0.5
    assert 0 < expected[:, :-9].mean() < 1
    uncovered = [np.zeros(network.neurons, bool)]
    np.testing.assert_array_equal(activity.from_pass(kept, which, uncovered, 0.5), expected)


def test_keeping_the_layers_outputs_does_not_change_a_search(picture_models, monkeypatch):
    networks, seeds = picture_models
    options = {"search": "paper", "block": 4, "threshold": 0.6, "lambda2": 2, "max_steps": 30}
    models = [networks[0], convolutional(2, (12, 12, 1), "MaxPooling2D", 5)]
    with monkeypatch.context() as patch:
        patch.delattr(activity, "by_running")
        kept = dx.generate(models, seeds, dx.Occlusion(5, unit=255), **options)
    monkeypatch.setattr("deepxplore.search.objective._MOST_KEPT", 0)
    monkeypatch.delattr(activity, "from_pass")
    plain = dx.generate(models, seeds, dx.Occlusion(5, unit=255), **options)
    assert len(plain) > 2
    np.testing.assert_array_equal(kept.neurons, plain.neurons)
    np.testing.assert_array_equal(kept.inputs, plain.inputs)


def test_large_dense_layers_give_the_plain_gradient(rng):
    def build(seed):
        layers, seeds = keras.layers, layer_seeds(seed)
        options = {"use_bias": seed > 0, "bias_initializer": "ones", **glorot(seeds)}
        start = [keras.Input((520,)), layers.Rescaling(0.004), layers.Dense(510, "tanh", **options)]
        return keras.Sequential([*start, layers.Dense(3, "softmax", **glorot(seeds))])

    models = [build(seed) for seed in range(3)]
    assert len(faster_dense_layers([dx.Network(model) for model in models])) == 3
    assert_plain_gradient(models, rng)


AXES = st.tuples(st.integers(7, 30), st.integers(1, 7), st.integers(1, 4))
CHANNELS = st.sampled_from([1, 2, 3, 6, 12, 16, 24, 36])


@settings(max_examples=80, deadline=None, derandomize=True)
@given(AXES, AXES, CHANNELS, CHANNELS, st.booleans(), st.booleans())
def test_tiles_match_tensorflows_convolution(down, across, channels, filters, same, rectify):
    size, kernel_size, strides = zip(down, across, strict=True)
    rng = np.random.default_rng(0)

    def whole_numbers(*shape):
        """Their sums are exact in any order."""
        return rng.integers(-3, 4, shape).astype(np.float32)

    pictures = tf.constant(whole_numbers(2, *size, channels))
    kernel, bias = whole_numbers(*kernel_size, channels, filters), whole_numbers(filters)
    with tf.GradientTape(persistent=True) as tape:
        tape.watch(pictures)
        ours = convolve(pictures, kernel, bias, [Axis(*down, same), Axis(*across, same)], rectify)
        plain = tf.nn.conv2d(pictures, kernel, strides, "SAME" if same else "VALID") + bias
        plain = tf.nn.relu(plain) if rectify else plain
    np.testing.assert_array_equal(ours, plain, strict=True)
    upstream = tf.constant(whole_numbers(*plain.shape))
    np.testing.assert_array_equal(*(tape.gradient(x, pictures, upstream) for x in (ours, plain)))


def test_a_full_batch_needs_no_padding():
    assert [unpadded(rows) for rows in (3, 16, 37, 361, 1024)] == [3, 16, 36, 352, 1024]
    for rows in range(1, 300):
        assert len(padded(np.zeros((unpadded(rows), 1)))[0]) == unpadded(rows)
