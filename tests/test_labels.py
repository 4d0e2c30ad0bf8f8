"""Labels as people keep them."""

import numpy as np
import pandas as pd
import pytest
from outside import Linear
from PIL import Image

import deepxplore as dx
from deepxplore.io.classes import Answers
from deepxplore.io.labels import LabelReader

NAMES = sorted(f"{number}.png" for number in range(1, 41))
NUMBERS = np.array([int(name[:-4]) for name in NAMES])
BY_NUMBER = np.random.default_rng(0).integers(3, size=41)
TRUE = BY_NUMBER[NUMBERS]
WORDS = np.array(["cat", "dog", "none"])


@pytest.fixture
def read(tmp_path):
    def labels(content, classes=3):
        path = tmp_path / ("labels.csv" if isinstance(content, str) else "labels.npy")
        path.write_text(content) if isinstance(content, str) else np.save(path, content)
        model = Linear(np.zeros((1, classes)), 0)
        return LabelReader(40, NAMES, model, Answers(np.arange(40), TRUE)).read(path)[0].tolist()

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
        lines("{1}", WORDS[TRUE]),
        lines("{1}", WORDS[TRUE], "animal\n"),
        lines("{0}.png,{1}", WORDS[BY_NUMBER[1:]]),
        lines("{0}.png; {1} ", WORDS[BY_NUMBER[1:]], "picture;animal\n"),
        lines("{0}.png,{1}", WORDS[BY_NUMBER[1:]]) + "not-here.png,cat\n",
        WORDS[TRUE],
    ],
    ids=range(16),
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
        (lines("{0}.png,cat", head="file,label\n"), 3, r"1 class\(es\), cat, and .* 3"),
        (lines("{1}", [*TRUE[:-1], "x"]), 3, "line 40: 'x' is not a number"),
        (lines("{1}", WORDS[[2, 0, 1]][TRUE]), 3, "as if it were none,cat,dog. .* --classes"),
    ],
    ids=range(9),
)
def test_doubtful_labels_name_the_cause(read, content, classes, message):
    with pytest.raises(dx.InputError, match=message):
        read(content, classes)


class ByLevel(dx.Model):
    """The class is the picture's grey level."""

    def predict(self, inputs):
        return np.eye(self.output_size)[inputs[:, 0, 0]]


def in_folders(folder, names):
    for level, name in enumerate(names):
        (folder / name / "more").mkdir(parents=True)
        for place in ("a.png", "b.png", "more/c.png"):
            Image.new("L", (4, 4), level).save(folder / name / place)
    return ByLevel("levels", (4, 4), len(names))


@pytest.mark.parametrize(
    ("names", "given"),
    [
        (["Zebra", "ant", "bee"], None),
        (["1", "2", "3"], None),
        ([str(number) for number in range(12)], None),
        (["low", "medium", "high"], "low,medium,high"),
    ],
)
def test_class_folders(tmp_path, names, given):
    model = in_folders(tmp_path, names)
    inputs = dx.read_inputs(tmp_path, model, labels="folders", classes=given)
    assert inputs.class_names == tuple(names)
    assert inputs.labels.tolist() == inputs.rows[:][:, 0, 0].tolist()


def test_folders_in_doubt_name_the_cause(tmp_path):
    model = in_folders(tmp_path, ["low", "medium", "high"])
    for given, message in [
        (None, "as if it were low,medium,high"),
        ("low,medium", "2 different name"),
        ("low,medium,top", "'high' is not one of the classes"),
    ]:
        with pytest.raises(dx.InputError, match=message):
            dx.read_inputs(tmp_path, model, labels="folders", classes=given)
    Image.new("L", (4, 4)).save(tmp_path / "stray.png")
    with pytest.raises(dx.InputError, match=r"stray\.png: it is in no class folder"):
        dx.read_inputs(tmp_path, model, labels="folders")


@pytest.mark.parametrize("labels", [["no", "yes"], [0, 1], [False, True]])
def test_a_column_of_labels(tmp_path, labels):
    table = pd.DataFrame({"x": [-1.5, 2.5], "Is Spam": labels, "y": [3.0, 4.0]})
    table.to_csv(path := tmp_path / "rows.csv", sep=";", decimal=",")
    for source in (table, path):
        inputs = dx.read_inputs(source, Linear([[0, 1], [0, 0]], 0), labels="is_spam")
        assert (inputs.labels.tolist(), inputs.columns) == ([0, 1], ["x", "y"])
        assert inputs.rows.tolist() == [[-1.5, 3], [2.5, 4]]
    with pytest.raises(dx.InputError, match="no column 'spam'"):
        dx.read_inputs(path, Linear([[0, 1], [0, 0]], 0), labels="spam")
