"""Beside Table 6: the neurons that the whole test set covers."""

from deepxplore.coverage.profile import coverage_at
from deepxplore.reproduction.checkpoints import Trials
from deepxplore.reproduction.options import Listed, Share
from deepxplore.reproduction.studies.study import Study
from deepxplore.reproduction.studies.subject import Subject


def measure(subject: Subject, threshold: Share, other_thresholds: Listed[Share]) -> Trials:
    levels, test = sorted({threshold, *other_thresholds}), subject.test
    return [
        {"model": network.name, "inputs": len(test), "threshold": level}
        | {"headline": level == threshold, "coverage": share}
        for network in subject.networks
        for level, share in zip(levels, coverage_at(network, test.inputs, levels), strict=True)
    ]


STUDY = Study(measure, datasets=("mnist", "pdf"), items=("whole_test_set",))
