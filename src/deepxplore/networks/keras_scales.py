"""What a Keras model's first layers show of the values that it takes."""

import itertools
from collections.abc import Sequence

import numpy as np

from deepxplore.networks.backend import Tensor, keras
from deepxplore.networks.keras_preprocessing import Preprocess, PreprocessFeatures
from deepxplore.rows import Array

Calls = Sequence[tuple[keras.Layer, Tensor]]
_RESCALERS = (keras.layers.Rescaling, keras.layers.Normalization, Preprocess)


def _rescalers(calls: Calls) -> Calls:
    """Those that come before the first layer that has learnt anything."""
    first = itertools.takewhile(lambda x: isinstance(x[0], _RESCALERS) or not x[0].weights, calls)
    return [call for call in first if isinstance(call[0], _RESCALERS)]


def gain(calls: Calls, probe: Array) -> float | None:
    """By what factor they multiply the difference between the `probe`'s two rows."""
    if not (rescalers := _rescalers(calls)):
        return None
    if any(isinstance(layer, Preprocess) and layer.mode != "none" for layer, _ in rescalers):
        return 1 / 255  # whatever its mode makes of them, it takes pixels
    pairs = (probe, np.asarray(rescalers[-1][1], np.float64))
    before, after = (np.quantile(np.abs(pair[0] - pair[1]), 0.25) for pair in pairs)
    return float(after / before) or None


def column_scales(calls: Calls, probe: Array) -> tuple[Array, Array] | None:
    """The mean and deviation of each column, if the model was fitted to them and says so."""
    if calls and isinstance(calls[0][0], PreprocessFeatures):
        encoding = calls[0][0].encoding()
        return encoding["mean"], encoding["deviation"]
    for layer, output in _rescalers(calls)[:1]:
        if not isinstance(layer, keras.layers.Normalization) or output.shape != probe.shape:
            return None
        mean, variance = (np.asarray(x, np.float64).ravel() for x in (layer.mean, layer.variance))
        deviation, is_fitted = np.sqrt(variance).clip(1e-7), mean.any() or (variance != 1).any()
        # An operation that is no layer may have changed the values on their way here.
        if is_fitted and len(mean) in (1, probe.shape[-1]):
            is_direct = np.allclose(output, (probe - mean) / deviation, 1e-2, 1e-2)
            return (mean, deviation) if is_direct else None
    return None
