"""A plain convolutional Keras model in PyTorch, and as int8 exports. The tests use these too."""

from collections import OrderedDict
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf


def with_8_bit_weights(model: keras.Model) -> keras.Model:
    copy = keras.models.clone_model(model)
    steps = [np.abs(weights).max() / 127 or 1 for weights in model.get_weights()]
    copy.set_weights([np.rint(w / s) * s for w, s in zip(model.get_weights(), steps, strict=True)])
    return copy


def tflite_int8(model: keras.Model, sample: np.ndarray, path: Path) -> Path:
    converter = tf.lite.TFLiteConverter.from_keras_model(model)
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: ([np.float32(row[None])] for row in sample)
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
    converter.inference_input_type = converter.inference_output_type = tf.int8
    path.write_bytes(converter.convert())
    return path


def in_pytorch(model: keras.Model):
    """It takes pixels with channels first. The division by 255 goes into its first kernel."""
    import torch
    from torch import nn

    modules, scale, before_flattening = OrderedDict(), 1 / 255, None
    for layer in model.layers:
        weights, name = layer.get_weights(), layer.name
        if isinstance(layer, keras.layers.Conv2D):
            modules[name] = nn.Conv2d(*weights[0].shape[2:], layer.kernel_size, 1, 0)
            modules[name].padding = tuple(
                n // 2 * (layer.padding == "same") for n in layer.kernel_size
            )
            kernel = weights[0].transpose(3, 2, 0, 1)
        elif isinstance(layer, keras.layers.Dense):
            modules[name], kernel = nn.Linear(*weights[0].shape), weights[0].T
            if before_flattening:
                kernel = np.moveaxis(kernel.reshape(-1, *before_flattening), -1, 1)
                kernel, before_flattening = kernel.reshape(len(kernel), -1), None
        elif isinstance(layer, keras.layers.MaxPooling2D):
            modules[name] = nn.MaxPool2d(layer.pool_size)
        elif isinstance(layer, keras.layers.Flatten):
            modules[name], before_flattening = nn.Flatten(), layer.input.shape[1:]
        if weights:
            values = {"weight": kernel * scale, "bias": weights[1]}
            modules[name].load_state_dict({k: torch.tensor(v) for k, v in values.items()})
            scale = 1
        activation = getattr(getattr(layer, "activation", None), "__name__", "linear")
        if activation != "linear":
            modules[f"{name}_{activation}"] = {"relu": nn.ReLU(True), "softmax": nn.Softmax(1)}[
                activation
            ]
    return nn.Sequential(modules)


def onnx_int8(model: keras.Model, sample: np.ndarray, path: Path) -> Path:
    import torch
    from onnxruntime import quantization

    batches = [{"pixels": np.float32(np.moveaxis(row, -1, 0)[None])} for row in sample]

    class Calibration(quantization.CalibrationDataReader):
        def get_next(self):
            return batches.pop() if batches else None

    example, floats = torch.tensor(batches[0]["pixels"]), path.with_suffix(".float.onnx")
    torch.onnx.export(in_pytorch(model), (example,), floats, input_names=["pixels"], dynamo=False)
    quantization.quantize_static(floats, path, Calibration())
    return path
