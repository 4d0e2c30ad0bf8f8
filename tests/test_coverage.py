import warnings

import numpy as np
import pytest
from dnn_tip import neuron_coverage as tip
from small_models import linear

from deepxplore import Coverage, Definition, InputError, Network, activations
from deepxplore.coverage import deepgauge
from deepxplore.networks.backend import keras

layers = keras.layers
# Channel 0 holds 0, 0, 0, 8 and channel 1 holds 4, 4, 4, 4.
PICTURE = np.array([[[[0, 4], [0, 4]], [[0, 4], [8, 4]]]], np.float32)


def passes_through(shape=(2, 2, 2)):
    return keras.Sequential([keras.Input(shape), layers.ReLU(), layers.Flatten()])


@pytest.mark.parametrize(
    ("definition", "expected"),
    [
        (Definition(), [0.25, 0.5]),
        (Definition("average-scale"), [0, 1]),
        (Definition("raw"), [2, 4]),
        (Definition(neurons="units"), [0, 0.5, 0, 0.5, 0, 0.5, 1, 0.5]),
    ],
)
def test_each_definition_by_hand(definition, expected):
    assert activations(passes_through(), PICTURE, definition).tolist() == [expected]


def test_active_means_strictly_above_for_some_input():
    coverage = Coverage(passes_through(), threshold=0.25).update(PICTURE)
    assert coverage.covered.tolist() == [False, True]
    assert coverage.update(PICTURE[..., ::-1]).share == 1


def test_a_constant_layer_activates_nothing_and_warns_of_nothing():
    network = Network(passes_through())
    with warnings.catch_warnings(action="error", category=RuntimeWarning):
        assert Coverage(network).update(np.full((2, 2, 2, 2), 7.0)).share == 0


def test_inventory_of_nested_shared_and_attention_layers():
    shared = layers.Dense(4, name="shared")
    block = keras.Sequential([layers.Dense(4, name="inner"), layers.Dropout(0.5)], name="block")
    tokens = keras.Input((5, 4))
    x = shared(shared(block(layers.Rescaling(2.0)(tokens))))
    x = layers.MultiHeadAttention(2, 2, name="attention")(x, x)
    x = layers.LSTM(3, name="lstm", return_state=True)(x)[0]
    network = Network(keras.Model(tokens, layers.Dense(1, name="one")(x)))
    counted = {layer.name: layer.neurons for layer in network.layers}
    assert counted == {"block/inner": 4, "shared": 4, "shared#2": 4, "attention": 4, "lstm": 3}
    reasons = [layer.left_out for layer in network.inventory if layer.left_out]
    assert reasons == ["only rescales", "only drops out", "one unit cannot be scaled"]
    assert activations(network, np.ones((2, 5, 4))).shape == (2, 19)
    assert "call" not in vars(shared)


def test_streaming_gives_what_one_batch_gives(rng):
    network = Network(linear(rng.normal(size=(4, 300)), activation="relu"))
    inputs = np.abs(rng.normal(size=(2500, 4)))
    assert network.batch_size < len(inputs)
    raw = np.maximum(inputs @ network.model.get_weights()[0], 0)
    expected = (raw / raw.max(axis=1, keepdims=True) > 0.6).any(axis=0)
    assert 0 < expected.mean() < 1
    assert (Coverage(network, 0.6).update(inputs).covered == expected).all()


@pytest.mark.parametrize(
    ("activation", "units", "kind"),
    [("softmax", 2, "softmax"), (None, 2, "logits"), ("sigmoid", 1, "sigmoid")],
)
def test_every_kind_of_classifier_gives_the_same_probabilities(activation, units, kind):
    network = Network(linear([[0, np.log(3)]] if units == 2 else [[np.log(3)]], None, activation))
    assert network.kind == kind
    np.testing.assert_allclose(network.predict(np.ones((1, 1))), [[0.25, 0.75]], rtol=1e-6)


@pytest.mark.parametrize("mode", ["tf", "torch", "caffe"])
def test_preprocessing_is_that_of_keras(mode, rng):
    pixels = rng.integers(0, 256, (2, 2, 2, 3)).astype(np.float32)
    model = keras.Sequential([keras.Input((2, 2, 3)), layers.Flatten()])
    expected = keras.applications.imagenet_utils.preprocess_input(pixels.copy(), mode=mode)
    got = Network(model, preprocess=mode, regression=True).predict(pixels)
    np.testing.assert_allclose(got, expected.reshape(2, -1), atol=1e-4)


def test_nan_outputs_are_an_error():
    with pytest.raises(InputError, match="NaN"):
        Network(linear([[np.nan, 1]])).predict(np.ones((1, 1)))


def test_deepgauge_agrees_with_dnn_tip(rng):
    train, test = rng.normal(size=(40, 30)), rng.normal(size=(25, 30))
    train[:, 0] = test[:, 0] = 0  # a dead neuron
    low, high = deepgauge.bounds(np.split(train, 4))
    ours = deepgauge.ranged_criteria(np.split(test, 5), low, high, 7)
    ours["top_k"] = deepgauge.top_k(np.split(test[:4], 2), [10, 20], 2)
    lows, highs, none = [train.min(axis=0)], [train.max(axis=0)], [np.zeros(30)]
    profiles = {
        "k_multisection": tip.KMNC(lows, highs, 7)([test]),
        "boundary": tip.NBC(lows, highs, none, 0)([test]),
        "strong_activation": tip.SNAC(highs, none, 0)([test]),
        "top_k": tip.TKNC(2)([test[:4, :10], test[:4, 10:]]),
    }
    assert ours == pytest.approx({k: p.any(axis=0).mean() for k, (_, p) in profiles.items()})
    assert all(0 < value < 1 for value in ours.values())
