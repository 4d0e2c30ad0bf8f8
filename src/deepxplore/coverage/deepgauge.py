"""DeepGauge's criteria (Ma et al., ASE 2018), on batches of raw (input, neuron) activations."""

from collections.abc import Iterable, Sequence

import numpy as np

from deepxplore.rows import Array


def bounds(reference: Iterable[Array]) -> tuple[Array, Array]:
    """Each neuron's lowest and highest value on the reference inputs, usually the training set."""
    parts = iter(reference)
    first = next(parts)
    low, high = first.min(axis=0), first.max(axis=0)
    for values in parts:
        low, high = np.minimum(low, values.min(axis=0)), np.maximum(high, values.max(axis=0))
    return low, high


def ranged_criteria(
    batches: Iterable[Array], low: Array, high: Array, sections: int
) -> dict[str, float]:
    """k-multisection, boundary and strong activation coverage.

    Sections are half-open, as in dnn-tip: a value on a bound counts as beyond it.
    """
    hit = np.zeros((len(low), sections), bool)
    below, above = np.zeros(len(low), bool), np.zeros(len(low), bool)
    width = (high.astype(np.float64) - low) / sections
    for values in batches:
        below |= (values <= low).any(axis=0)
        above |= (values >= high).any(axis=0)
        row, neuron = np.nonzero((values >= low) & (values < high))
        section = ((values[row, neuron] - low[neuron]) / width[neuron]).astype(int)
        hit[neuron, np.minimum(section, sections - 1)] = True
    return {
        "k_multisection": float(hit.mean()),
        "boundary": float((below.mean() + above.mean()) / 2),
        "strong_activation": float(above.mean()),
    }


def top_k(batches: Iterable[Array], layer_sizes: Sequence[int], k: int) -> float:
    """The share of neurons that were among the k most active of their layer for some input."""
    hit = np.zeros(sum(layer_sizes), bool)
    ends = np.cumsum(layer_sizes)
    for values in batches:
        for start, end in zip(ends - layer_sizes, ends, strict=True):
            hit[start + np.argsort(values[:, start:end], axis=1, kind="stable")[:, -k:]] = True
    return float(hit.mean())
