"""Models that Keras 2 saved, rebuilt from built-in layers.

Keras 3 refuses many of them, and gives others a `hard_sigmoid` with another slope.
"""

import inspect
import operator
import re
from collections.abc import Callable, Iterator
from typing import Any

import h5py
import numpy as np

from deepxplore.networks.backend import Tensor, keras
from deepxplore.networks.keras_preprocessing import keras2_hard_sigmoid

Config = dict[str, Any]

_FOR_TRAINING = re.compile(
    r".*_(initializer|regularizer|constraint)|trainable|seed|noise_shape|renorm.*|implementation"
    r"|(query|key|value)_shape|input_length|batch_input_shape|ragged|dynamic|fused"
)
# Keras 3 has no such argument, and behaves as these values did.
_AS_IT_WAS = {"groups": 1, "time_major": False, "dropout": 0.0, "virtual_batch_size": None}
_RENAMED = {("LeakyReLU", "alpha"): "negative_slope"}
_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "__operators__.add": operator.add,
    "math.add": operator.add,
    "math.subtract": operator.sub,
    "math.multiply": operator.mul,
    "math.truediv": operator.truediv,
}


class NotBuiltIn(ValueError):
    """Its text is the name of the layer."""


def _arguments(kind: type, config: Config) -> Iterator[tuple[str, Any]]:
    known = {name for each in kind.__mro__ for name in inspect.signature(each.__init__).parameters}  # type: ignore[misc]
    for name, value in config.items():
        name = _RENAMED.get((kind.__name__, name), name)
        if _FOR_TRAINING.fullmatch(name) or name == "dtype":
            continue
        if name in _AS_IT_WAS and value == _AS_IT_WAS[name]:
            continue
        if name not in known:
            raise ValueError(f"Keras 3 has no argument '{name}' for a {kind.__name__} layer")
        if name in ("layer", "backward_layer", "cell", "cells") and value:
            value = list(map(rebuild, value)) if isinstance(value, list) else rebuild(value)
        elif name.endswith("activation") and value == "hard_sigmoid":
            value = keras2_hard_sigmoid
        elif name == "axis" and isinstance(value, list) and len(value) == 1:
            value = value[0]
        yield name, _name(value) if name == "name" else value


def _name(saved: str) -> str:
    return saved.replace("/", "_")


def _untagged(value: Any) -> Any:
    if isinstance(value, dict) and value.get("class_name") == "__tuple__":
        value = value.get("items", value.get("config", {}).get("value"))
    if isinstance(value, dict) and value.get("type") == "ndarray":
        return value["value"]
    if isinstance(value, dict):
        return {name: _untagged(each) for name, each in value.items()}
    return list(map(_untagged, value)) if isinstance(value, list) else value


def _input(config: Config) -> Tensor:
    shape = config["batch_input_shape"][1:]
    return keras.Input(shape, dtype=config.get("dtype"), sparse=config.get("sparse", False))


def rebuild(saved: Config) -> Any:
    """A layer or a model, with fresh weights."""
    kind, config = saved["class_name"], _untagged(saved["config"])
    if kind == "Sequential":
        return _sequential({"layers": config} if isinstance(config, list) else config)
    if kind in ("Model", "Functional"):
        return _Graph(config).model()
    if kind == "ThresholdedReLU":
        return keras.layers.ReLU(threshold=config["theta"], name=_name(config["name"]))
    if kind in ("Lambda", "TFSMLayer", "TorchModuleWrapper", "JaxLayer", "FlaxLayer"):
        raise NotBuiltIn(kind)
    if registered := keras.saving.get_registered_object(saved.get("registered_name") or kind):
        return registered.from_config(config)
    if not inspect.isclass(layer := getattr(keras.layers, kind, None)):
        raise NotBuiltIn(kind)
    if kind in ("GRU", "GRUCell"):  # files from before this argument have the older cell
        config = {"reset_after": False} | config
    return layer(**dict(_arguments(layer, config)))


def _sequential(config: Config) -> keras.Model:
    first = config["layers"][0]["config"]
    first = {"batch_input_shape": config.get("build_input_shape")} | first
    start = [_input(first)] if first["batch_input_shape"] else []
    layers = [rebuild(each) for each in config["layers"] if each["class_name"] != "InputLayer"]
    return keras.Sequential([*start, *layers], name=_name(config.get("name", "sequential")))


def _is_reference(value: Any) -> bool:
    """To a tensor: a layer's name, which of its calls, and which output; perhaps with options."""
    is_list = isinstance(value, list) and len(value) in (3, 4)
    return is_list and isinstance(value[0], str) and isinstance(value[1], int)


def _references(value: Any) -> Iterator[list[Any]]:
    if _is_reference(value):
        yield value
        value = value[3:]
    for each in value.values() if isinstance(value, dict) else value if type(value) is list else ():
        yield from _references(each)


class _Graph:
    def __init__(self, config: Config) -> None:
        self.config, self.tensors = config, dict[tuple[str, int], Any]()
        nodes = [config["output_layers"], *(each["inbound_nodes"] for each in config["layers"])]
        self.last_call: dict[str, int] = {}
        for name, call, *_ in _references(nodes):
            self.last_call[name] = max(call, self.last_call.get(name, 0))

    def _value(self, value: Any) -> Any:
        if _is_reference(value):
            if value[0] == "_CONSTANT_VALUE":
                return value[2]
            return keras.tree.flatten(self.tensors[value[0], value[1]])[value[2]]
        if isinstance(value, dict):
            return {name: self._value(each) for name, each in value.items()}
        return list(map(self._value, value)) if isinstance(value, list) else value

    def _call(self, layer: Any, node: Any) -> Any:
        first = next(_references(node))
        options = self._value(first[3]) if len(first) > 3 else {}
        for name in ("training", "name"):
            options.pop(name, None)
        inputs = self._value(node)
        inputs = inputs[0] if isinstance(inputs, list) and len(inputs) == 1 else inputs
        if isinstance(layer, str):
            return _OPERATORS[layer](inputs, *options.values())
        return layer(inputs, **options)

    def model(self) -> keras.Model:
        waiting = []
        for saved in self.config["layers"]:
            name, nodes = saved["name"], saved["inbound_nodes"]
            if saved["class_name"] == "InputLayer":
                self.tensors[name, 0] = _input(saved["config"])
                continue
            function = saved["config"].get("function") if saved["class_name"] == "TFOpLambda" else 0
            if function and function not in _OPERATORS:
                raise NotBuiltIn(f"tf.{function}")
            # A nested model counts its own inputs as its first call.
            layer, first = function or rebuild(saved), self.last_call.get(name, 0) + 1 - len(nodes)
            waiting += [(name, first + call, layer, node) for call, node in enumerate(nodes)]
        while waiting:
            left = []
            for name, call, layer, node in waiting:
                needed = {tuple(x[:2]) for x in _references(node) if x[0] != "_CONSTANT_VALUE"}
                if needed <= self.tensors.keys():
                    self.tensors[name, call] = output = self._call(layer, node)
                    if isinstance(layer, str):  # a name that Keras chooses may be a layer's too
                        output._keras_history.operation.name = _name(name)
                else:
                    left.append((name, call, layer, node))
            if len(left) == len(waiting):
                raise ValueError(f"the inputs of its layer '{left[0][0]}' are not in the file")
            waiting = left
        inputs, outputs = (
            [self._value(each) for each in _references(self.config[end])]
            for end in ("input_layers", "output_layers")
        )
        ends = (each[0] if len(each) == 1 else each for each in (inputs, outputs))
        return keras.Model(*ends, name=_name(self.config["name"]))


def _leaves(layer: keras.Layer) -> Iterator[keras.Layer]:
    if not isinstance(layer, keras.Model):
        yield layer
    for inner in layer.layers if isinstance(layer, keras.Model) else ():
        yield from _leaves(inner)


def _owner(path: str, leaves: list[keras.Layer]) -> keras.Layer:
    """The layer whose name a weight's path holds. TensorFlow may have added a number to it."""
    for added in ("", r"_\d+"):
        pattern = (rf"(^|/){re.escape(x.name).replace('_', '[_/]')}{added}/" for x in leaves)
        if named := [x for x, each in zip(leaves, pattern, strict=True) if re.search(each, path)]:
            return max(named, key=lambda layer: len(layer.name))
    raise ValueError(f"its weights '{path}' belong to no layer")


def load_weights(model: keras.Model, group: h5py.Group) -> None:
    """By name, since the order of a nested model's weights depends on which were frozen."""
    paths = [x.decode() if isinstance(x, bytes) else x for x in group.attrs["layer_names"]]
    stored = {_name(path): group[path] for path in paths}
    for layer in (each for each in model.layers if each.weights):
        leaves = [leaf for leaf in _leaves(layer) if leaf.weights]
        values: dict[int, list[Any]] = {id(leaf): [] for leaf in leaves}
        for name in stored[layer.name].attrs["weight_names"]:
            path = name.decode() if isinstance(name, bytes) else name
            owner = leaves[0] if len(leaves) == 1 else _owner(path, leaves)
            values[id(owner)].append(np.asarray(stored[layer.name][path]))
        for leaf in leaves:
            weights = [*leaf.trainable_weights, *leaf.non_trainable_weights]
            for weight, value in zip(weights, values[id(leaf)], strict=True):
                weight.assign(value)
            if hasattr(leaf, "finalize_state"):
                leaf.finalize_state()
