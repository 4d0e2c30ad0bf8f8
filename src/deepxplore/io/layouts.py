"""In which layout each model is given the inputs, where it would run on more than one."""

from collections.abc import Sequence

from deepxplore import rows
from deepxplore.errors import InputError
from deepxplore.io.agreement import ASKED, clearly_nearer
from deepxplore.io.load import Inputs
from deepxplore.networks.foreign import Foreign
from deepxplore.networks.model import Model


def first_fixed(models: Sequence[Model]) -> Model | None:
    """The first model whose input and task are its own. Foreign ones follow it."""
    return next((model for model in models if not isinstance(model, Foreign)), None)


def _chosen(readings: Sequence[Foreign], peer: Model | None, inputs: Inputs) -> Foreign:
    """The `peer`'s layout is known, so the reading that answers as it does is the right one."""
    as_it_is, turned = readings
    sample = inputs.sample(ASKED)
    fits_turned = peer is not None and clearly_nearer(turned, as_it_is, peer, sample)
    is_open = as_it_is.doubts_layout
    if is_open and fits_turned:
        return turned
    if not (is_open or fits_turned) or (peer and clearly_nearer(as_it_is, turned, peer, sample)):
        return as_it_is
    hint = f", and answers as {peer.name} does with them {turned.channels}" if peer else ""
    raise InputError(
        f"{turned.name}: it runs with its channels first or last{hint if fits_turned else ''}. Say "
        "where each model takes them, as in --channels last,first, or give `channels` to "
        "`load_model`."
    )


def settled(models: Sequence[Model], inputs: Inputs) -> list[Model]:
    sample, peer = inputs.sample(8), first_fixed(models)
    read, in_doubt = list(models), {}
    for n, model in enumerate(models):
        if isinstance(model, Foreign) and not model.is_fitted:
            readings = model.readings(rows.dense(sample), inputs.channels_first, peer)
            read[n], in_doubt[n] = readings[0], readings
        peer = peer or read[0]
    in_doubt = {n: readings for n, readings in in_doubt.items() if len(readings) > 1}
    known = next((model for n, model in enumerate(read) if n not in in_doubt), None)
    for n, readings in in_doubt.items():
        read[n] = _chosen(readings, known, inputs)
        known = known or read[n]
    return read
