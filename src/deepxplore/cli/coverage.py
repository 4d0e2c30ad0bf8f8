"""`deepxplore coverage`."""

import argparse
import json
from typing import Any

import numpy as np
from tqdm import tqdm

from deepxplore import rows
from deepxplore.cli.loading import load, reading_of
from deepxplore.coverage import deepgauge
from deepxplore.coverage.profile import Coverage, neuron_values, stream
from deepxplore.errors import InputError, shows_progress
from deepxplore.io.load import Inputs
from deepxplore.io.models import reference_for
from deepxplore.networks.adaptable import Adaptable
from deepxplore.networks.definition import Definition
from deepxplore.networks.runtimes import with_layers

MAX_SECTIONS = 2**31  # one byte each


def _deepgauge(
    arguments: argparse.Namespace, network: Adaptable, inputs: Inputs
) -> dict[str, float]:
    raw, criteria = Definition("raw", arguments.neurons), {}
    sizes = [raw.size(layer) for layer in network.layers]
    if arguments.reference:
        reference = reference_for([network], arguments.reference, inputs, reading_of(arguments))
        if sum(sizes) * arguments.sections > MAX_SECTIONS:
            raise InputError(f"{sum(sizes):,} neurons are too many for so many --sections.")
        low, high = deepgauge.bounds(stream(network, reference.rows, raw))
        values = stream(network, inputs.rows, raw)
        criteria = deepgauge.ranged_criteria(values, low, high, arguments.sections)
    if arguments.top_k:
        criteria["top_k"] = deepgauge.top_k(
            stream(network, inputs.rows, raw), sizes, arguments.top_k
        )
    return criteria


def _layers(network: Adaptable, coverage: Coverage) -> list[dict[str, Any]]:
    covered, nothing = coverage.by_layer(), np.zeros(0, bool)
    return [
        {
            "name": layer.name,
            "kind": layer.kind,
            "left_out": layer.left_out,
            "neurons": len(own := covered.get(layer.name, nothing)),
            "covered": int(own.sum()),
            "never_active": np.flatnonzero(~own).tolist(),
        }
        for layer in network.inventory
    ]


def _print(result: dict[str, Any], criteria: dict[str, float]) -> None:
    name, kind = (
        max(len(layer[key]) for layer in result["layers"]) + 2 for key in ("name", "kind")
    )
    print(f"{'layer':{name}}{'kind':{kind}}{'covered':>15}  never active")
    for layer in result["layers"]:
        never = layer["never_active"]
        listed = ", ".join(map(str, never[:8])) + (", ..." if len(never) > 8 else "")
        share = "" if layer["left_out"] else f"{layer['covered']} / {layer['neurons']}"
        remark = f"(left out: {layer['left_out']})" if layer["left_out"] else listed
        print(f"{layer['name']:{name}}{layer['kind']:{kind}}{share:>15}  {remark}".rstrip())
    print(
        f"\nNeuron coverage: {result['coverage']:.1%} ({result['covered']:,} of "
        f"{result['neurons']:,} neurons, {result['inputs']:,} inputs)"
    )
    for criterion, value in criteria.items():
        print(f"{criterion.replace('_', ' ').capitalize()} coverage: {value:.1%}")


def run(arguments: argparse.Namespace) -> int:
    if arguments.scaling != "raw" and not 0 <= arguments.threshold <= 1:
        raise InputError("Scaled values lie in 0 to 1. Give such a --threshold, or --scaling raw.")
    (model,), inputs = load(arguments, [arguments.model], arguments.inputs)
    network = with_layers(model)
    coverage = Coverage(
        network, arguments.threshold, Definition(arguments.scaling, arguments.neurons)
    )
    count = rows.count(inputs.rows)
    with tqdm(total=count, unit="input", disable=not shows_progress(), leave=False) as bar:
        for batch in rows.batches(inputs.rows, network.batch_size):
            coverage.add(neuron_values(network, batch, coverage.definition))
            bar.update(len(batch))
    result = {
        "neurons": len(coverage.covered),
        "covered": int(coverage.covered.sum()),
        "coverage": coverage.share,
        "inputs": count,
        "layers": _layers(network, coverage),
    }
    criteria = _deepgauge(arguments, network, inputs)
    if arguments.json:
        print(json.dumps(result | criteria))
    else:
        _print(result, criteria)
    return 0
