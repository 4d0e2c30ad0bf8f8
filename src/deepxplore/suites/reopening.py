"""Models as a suite's search had them, so that the verifier asks them in the same way."""

from collections.abc import Sequence

from deepxplore import rows
from deepxplore.errors import InputError
from deepxplore.io.load import Inputs
from deepxplore.io.models import ModelSource, fitted_to, open_model, with_channels
from deepxplore.networks.adaptable import Adaptable
from deepxplore.networks.lite import Kernels
from deepxplore.networks.model import Model
from deepxplore.suites.suite import Suite
from deepxplore.suites.verify import task_of


def reopened(
    suite: Suite,
    sources: Sequence[ModelSource],
    preprocess: str | None = None,
    kernels: Kernels | None = None,
) -> list[Model]:
    """What a model has been told, and the arguments, come before what the suite records."""
    if len(sources) != len(suite.models):
        names = ", ".join(model["name"] for model in suite.models)
        raise InputError(f"The suite was made with {names}. Name as many models, in that order.")
    models, shape = [], suite.seeds.shape[1:]
    for source, stored in zip(sources, suite.models, strict=True):
        model = open_model(source, task_of(suite), None, shape, kernels or stored.get("kernels"))
        if isinstance(model, Adaptable) and not model.preprocess_is_said:
            model = model.preprocessing(stored["preprocess"])
        models.append(
            with_channels(model, getattr(model, "channels", None) or stored.get("channels"))
        )
    held = [suite.seeds, *([suite.disputes.inputs] if suite.disputes else [])]
    first = suite.constraint.get("channels_first", False)
    inputs = Inputs(rows.concatenate(held), "The suite", first, are_as_trained=True)
    return fitted_to(inputs, models, preprocess)
