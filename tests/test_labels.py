"""Labels as people keep them."""

import numpy as np
import pytest
from outside import Linear

import deepxplore as dx
from deepxplore.io.labels import Answers, read_labels

NAMES = sorted(f"{number}.png" for number in range(1, 41))
NUMBERS = np.array([int(name[:-4]) for name in NAMES])
BY_NUMBER = np.random.default_rng(0).integers(3, size=41)
TRUE = BY_NUMBER[NUMBERS]


@pytest.fixture
def read(tmp_path):
    def labels(content, classes=3):
        path = tmp_path / ("labels.csv" if isinstance(content, str) else "labels.npy")
        path.write_text(content) if isinstance(content, str) else np.save(path, content)
        model = Linear(np.zeros((1, classes)), 0)
        return read_labels(path, 40, NAMES, model, Answers(np.arange(40), TRUE)).tolist()

    return labels


def lines(pattern, labels=BY_NUMBER[1:], head=""):
    return head + "".join(f"{pattern.format(n, label)}\n" for n, label in enumerate(labels, 1))


@pytest.mark.parametrize(
    "content",
    [
        lines("{1}", TRUE),
        lines("{1}.0", TRUE, "label\n"),
        lines("{1}", TRUE, "0\n"),
        lines("{0},{1}", TRUE, ",label\n"),
        lines("{0}.png,{1}", head="file,label\n"),
        lines("{1};C:\\pictures\\{0}.png"),
        lines("{0},{1}", head="id,label\n"),
        lines("{1},checked,{0}.png", head="Label,remark,file\n"),
        TRUE,
        np.eye(3)[TRUE],
    ],
    ids=range(10),
)
def test_labels_are_matched_to_their_pictures(read, content):
    assert read(content) == TRUE.tolist()


@pytest.mark.parametrize(
    ("content", "classes", "message"),
    [
        (lines("{1}"), 3, "10.png comes before 2.png"),
        (TRUE + 1, 3, "counted from 1"),
        (TRUE + 1, 10, "counted from 1"),
        (TRUE * 5, 3, "from 0 to 10, and the models have 3"),
        (TRUE[:-1], 3, "39 labels for 40 inputs"),
        (lines("{0}.png,{1}", BY_NUMBER[1:-1]), 3, "no line of its own for 40.png"),
        (lines("{0}.png,cat", head="file,label\n"), 3, "line 2: 'cat' is not a number"),
    ],
    ids=range(7),
)
def test_doubtful_labels_name_the_cause(read, content, classes, message):
    with pytest.raises(dx.InputError, match=message):
        read(content, classes)
