"""Beside Table 6: the neurons that the whole test set covers."""

from deepxplore.checkpoints import Trials
from deepxplore.coverage.profile import coverage_at
from deepxplore.studies.subject import Subject


def measure(subject: Subject, threshold: float, other_thresholds: list[float]) -> Trials:
    levels, test = sorted({threshold, *other_thresholds}), subject.test
    return [
        {"model": network.name, "inputs": len(test), "threshold": level}
        | {"headline": level == threshold, "coverage": share}
        for network in subject.networks
        for level, share in zip(levels, coverage_at(network, test.inputs, levels), strict=True)
    ]
