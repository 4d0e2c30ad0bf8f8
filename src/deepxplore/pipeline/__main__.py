"""Runs one job of the workflow: limits its threads, logs it, and records its provenance."""

import argparse
import json
import os
import sys
import traceback
from pathlib import Path

from deepxplore.errors import InputError, explain
from deepxplore.pipeline.job import execute

_THREAD_VARIABLES = (
    "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "TF_NUM_INTRAOP_THREADS",
    "TF_NUM_INTEROP_THREADS",
)  # fmt: skip


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spec", type=json.loads)
    parser.add_argument("--input", nargs="*", type=Path, default=[])
    parser.add_argument("--output", nargs="+", type=Path, help="the last is the provenance record")
    parser.add_argument("--log", type=Path, required=True)
    parser.add_argument("--gpu", type=int, default=0)
    return parser.parse_args()


def main() -> int:
    arguments = _parse()
    # The number of threads changes the order of sums, so it comes from the config, not --cores.
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, str(arguments.spec["threads"])))
    os.environ["TF_DETERMINISTIC_OPS"] = "1"
    if arguments.spec["settings"].get("study") == "timing":
        os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"  # with it, one seed would cost as much as two
    if arguments.spec["dataset"]:
        # Keras imports these if it can, which takes seconds, and no job with a dataset uses them.
        sys.modules.update(dict.fromkeys(("sklearn", "matplotlib"), None))  # type: ignore[arg-type]
    if not arguments.gpu:
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
    with os.fdopen(os.dup(2), "w") as console:
        try:
            with arguments.log.open("w") as log:
                os.dup2(log.fileno(), 1)
                os.dup2(log.fileno(), 2)
            execute(arguments.spec, arguments.input, arguments.output, bool(arguments.gpu))
        except (InputError, OSError) as error:
            print(f"\nError: {explain(error)}\n", file=console, flush=True)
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
