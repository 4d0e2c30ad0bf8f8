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


def sections_hit(values: Array, low: Array, high: Array, sections: int) -> tuple[Array, ...]:
    """The row, the neuron and the section of each value that lies in one.

    Sections are half-open, as in dnn-tip: a value on a bound counts as beyond it.
    """
    width = (high.astype(np.float64) - low) / sections
    row, neuron = np.nonzero((values >= low) & (values < high))
    section = ((values[row, neuron] - low[neuron]) / width[neuron]).astype(int)
    return row, neuron, np.minimum(section, sections - 1)


def ranged_criteria(
    batches: Iterable[Array], low: Array, high: Array, sections: int
) -> dict[str, float]:
    """k-multisection, boundary and strong activation coverage."""
    hit = np.zeros((len(low), sections), bool)
    below, above = np.zeros(len(low), bool), np.zeros(len(low), bool)
    for values in batches:
        below |= (values <= low).any(axis=0)
        above |= (values >= high).any(axis=0)
        hit[sections_hit(values, low, high, sections)[1:]] = True
    return {
        "k_multisection": float(hit.mean()),
        "boundary": float((below.mean() + above.mean()) / 2),
        "strong_activation": float(above.mean()),
    }


def among_top(values: Array, layer_sizes: Sequence[int], k: int) -> Array:
    """For each input, the k most active neurons of each layer, as booleans (input, neuron)."""
    top, ends = np.zeros(values.shape, bool), np.cumsum(layer_sizes)
    for start, end in zip(ends - layer_sizes, ends, strict=True):
        highest = np.argsort(values[:, start:end], axis=1, kind="stable")[:, -k:]
        np.put_along_axis(top, start + highest, True, axis=1)
    return top


def top_k(batches: Iterable[Array], layer_sizes: Sequence[int], k: int) -> float:
    """The share of neurons that were among the k most active of their layer for some input."""
    hit = np.zeros(sum(layer_sizes), bool)
    for values in batches:
        hit |= among_top(values, layer_sizes, k).any(axis=0)
    return float(hit.mean())
