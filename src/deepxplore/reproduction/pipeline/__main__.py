"""Runs one job of the workflow: limits its threads, logs it, and records its provenance."""

import argparse
import contextlib
import json
import os
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path

from deepxplore.errors import InputError, explain
from deepxplore.reproduction.pipeline import gpus
from deepxplore.reproduction.pipeline.execute import execute, parameters
from deepxplore.reproduction.pipeline.job import GPUS, Inputs, Outputs, Spec

_THREAD_VARIABLES = (
    "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "TF_NUM_INTRAOP_THREADS",
    "TF_NUM_INTEROP_THREADS",
)  # fmt: skip


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--job", type=lambda text: Spec(**json.loads(text)), required=True)
    parser.add_argument("--record", type=Path, required=True)
    parser.add_argument("--log", type=Path, required=True)
    parser.add_argument("--gpu", type=int, default=0)
    return parser


def _stage_arguments(spec: Spec, words: list[str]) -> dict[str, object]:
    """Each parameter of the stage is an option."""
    parser = argparse.ArgumentParser(spec.modules[0], allow_abbrev=False)
    for name, hint in parameters(spec).items():
        count = "*" if hint in (Inputs, Outputs) else None
        parser.add_argument(f"--{name.replace('_', '-')}", nargs=count, required=True)
    return vars(parser.parse_args(words))


@contextlib.contextmanager
def _device(spec: Spec, is_granted_gpu: bool) -> Iterator[str | None]:
    """Yields the name of the job's GPU. TensorFlow looks for GPUs once, so this comes first."""
    if not is_granted_gpu:
        os.environ[gpus.VISIBLE] = ""
        yield None
        return
    with gpus.own_gpu(folder := Path(spec.results, GPUS)):
        from deepxplore.reproduction.pipeline.gpu_check import checked_gpu

        yield checked_gpu(folder)


def main() -> int:
    arguments, words = _parser().parse_known_args()
    spec: Spec = arguments.job
    # The number of threads changes the order of sums, so it comes from the config, not --cores.
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, str(spec.threads)))
    os.environ["TF_DETERMINISTIC_OPS"] = "1"
    if spec.timed:
        os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"  # with it, one seed would cost as much as two
    if spec.dataset:
        # Keras imports these if it can, which takes seconds, and no job with a dataset uses them.
        sys.modules.update(dict.fromkeys(("sklearn", "matplotlib"), None))  # type: ignore[arg-type]
    with os.fdopen(os.dup(2), "w") as console:
        try:
            with arguments.log.open("w") as log:
                os.dup2(log.fileno(), 1)
                os.dup2(log.fileno(), 2)
            with _device(spec, bool(arguments.gpu)) as gpu:
                execute(spec, arguments.record, _stage_arguments(spec, words), gpu, console)
        except (InputError, OSError) as error:
            for stream in (console, sys.stderr):  # Snakemake's own message points to the log
                print(f"\nError: {explain(error)}\n", file=stream, flush=True)
            return 2
        except Exception as error:
            traceback.print_exc()
            print(f"\nError: {error!r}. See {arguments.log}\n", file=console)
            return 1
    return 0


if __name__ == "__main__":
    status = main()
    sys.stdout.flush()
    os._exit(status)  # TensorFlow takes a second to tear down
