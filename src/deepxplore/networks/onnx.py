"""An .onnx file, run by ONNX Runtime on the CPU. It answers, and has no gradient."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from deepxplore import files
from deepxplore.errors import InputError
from deepxplore.networks.foreign import Foreign, Shape, import_extra, in_batches_of
from deepxplore.networks.model import Task
from deepxplore.rows import Array

_TYPES = {"float": "float32", "double": "float64"}


class Onnx(Foreign):
    def __init__(self, path: Path, preprocess: str, task: Task | None) -> None:
        runtime = import_extra("onnxruntime", "onnx", str(path))
        options = runtime.SessionOptions()
        options.log_severity_level = 4  # its errors are raised too
        # Threads that spin between runs would take the cores from the other model.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            self._session = runtime.InferenceSession(path, options, ["CPUExecutionProvider"])
        except Exception as error:  # each of its causes has a class of its own
            raise InputError(
                f"{path}: ONNX Runtime cannot run it ({error}). Export it again."
            ) from error
        inputs = self._session.get_inputs()
        # scikit-learn's exports give the label as well as the probabilities.
        outputs = [x for x in self._session.get_outputs() if x.type.startswith("tensor(")]
        outputs = [x for x in outputs if "int64" not in x.type]
        if len(inputs) != 1 or len(outputs) != 1:
            raise InputError(
                f"{path}: it has {len(inputs)} inputs and {len(outputs)} outputs that are tensors "
                "of scores. Export it with one of each."
            )
        self._input, self._output = inputs[0].name, outputs[0].name
        kind = inputs[0].type.removeprefix("tensor(").removesuffix(")")
        self._dtype = np.dtype(_TYPES.get(kind, kind))
        rows, *self._sizes = (n if isinstance(n, int) and n > 0 else 0 for n in inputs[0].shape)
        self._rows = rows or 1  # dynamic quantisation would let one row change another's answer
        self.own_shape = tuple(self._sizes) if all(self._sizes) else None
        self.checksum = files.sha256(path)
        super().__init__(str(path), preprocess, task)

    def shapes_for(self, shape: Shape) -> Iterator[Shape]:
        if len(shape) == len(self._sizes) > 1 and self._sizes[0] == shape[-1] != shape[0]:
            yield (shape[-1], *shape[:-1])
        yield shape

    def _invoke(self, batch: Array) -> Array:
        return np.asarray(self._session.run([self._output], {self._input: batch})[0])

    def run(self, feed: Array) -> Array:
        if self._dtype.kind != "f":
            feed = np.clip(np.rint(feed), np.iinfo(self._dtype).min, np.iinfo(self._dtype).max)
        return in_batches_of(self._rows, self._invoke, feed.astype(self._dtype))
