"""A .tflite file, run by LiteRT. It answers, and has no gradient."""

from pathlib import Path

import numpy as np

from deepxplore import files
from deepxplore.errors import InputError
from deepxplore.networks.foreign import Foreign, import_extra, in_batches_of
from deepxplore.networks.model import Task
from deepxplore.rows import Array


class Lite(Foreign):
    def __init__(self, path: Path, preprocess: str, task: Task | None) -> None:
        runtime = import_extra("ai_edge_litert.interpreter", "tflite", str(path))
        try:
            self._interpreter = runtime.Interpreter(model_content=path.read_bytes())
            self._interpreter.allocate_tensors()
        except (ValueError, RuntimeError) as error:
            raise InputError(f"{path}: LiteRT cannot run it ({error}). Export it again.") from error
        ends = self._interpreter.get_input_details(), self._interpreter.get_output_details()
        if any(len(each) != 1 for each in ends):
            raise InputError(
                f"{path}: it has {len(ends[0])} inputs and {len(ends[1])} outputs. Export it with "
                "one of each."
            )
        (self._input,), (self._output,) = ends
        self._rows, *shape = map(int, self._input["shape"])
        self.own_shape, self.checksum = tuple(shape), files.sha256(path)
        super().__init__(str(path), preprocess, task)

    def _quantised(self, feed: Array) -> Array:
        dtype, (scale, zero) = np.dtype(self._input["dtype"]), self._input["quantization"]
        if dtype.kind != "f":
            possible = np.iinfo(dtype)
            feed = np.clip(np.rint(feed / (scale or 1)) + zero, possible.min, possible.max)
        return feed.astype(dtype)

    def _invoke(self, batch: Array) -> Array:
        self._interpreter.set_tensor(self._input["index"], batch)
        self._interpreter.invoke()
        return np.asarray(self._interpreter.get_tensor(self._output["index"]))

    def run(self, feed: Array) -> Array:
        """In batches of the size that it was exported with, as it will run on its device."""
        outputs = in_batches_of(self._rows, self._invoke, self._quantised(feed)).astype(np.float32)
        scale, zero = self._output["quantization"]
        return np.asarray((outputs - zero) * (scale or 1))
