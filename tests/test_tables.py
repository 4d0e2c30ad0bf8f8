"""Tables that could be read in two ways, and their rules."""

import json

import numpy as np
import pandas as pd
import pytest
from small_models import linear

import deepxplore as dx
from deepxplore.feature_rules import Rules
from deepxplore.io import numbers, tables
from deepxplore.io.tables import read_table
from deepxplore.networks.backend import keras

pytestmark = pytest.mark.xdist_group("search")
FRACTIONS = "0.5,1.5\n2.5,3.5\n4.5,5.5\n"


@pytest.fixture
def read(tmp_path):
    def values(text, *ignore, **options):
        (tmp_path / "t.csv").write_text(text)
        return read_table(tmp_path / "t.csv", ignore, **options).values.tolist()

    return values


@pytest.mark.parametrize(
    ("text", "ignore", "first"),
    [
        (",0,1,2\n0,5,6,7\n1,8,9,3\n", ["1"], [5, 6, 7]),
        (",0,1,2\n0,5,6,7\n1,8,9,3\n", [], [5, 6, 7]),
        ("Unnamed: 0,a,b\n0,5,6\n", [], [5, 6]),
        (",0\n0,5\n1,8\n", [], [5]),
        ("0,1,2\n5,6,7\n", ["name:1"], [5, 7]),
        ("0,1,2\n5,6,7\n", ["number:1"], [6, 7]),
        (f"0,1\n{FRACTIONS}", [], [0.5, 1.5]),
        ("1,2,3,4\n" + "0.5,1.5,7,2.5\n" * 3, [], [0.5, 1.5, 7, 2.5]),
        ("400,410,420\n" + "0.5,1.5,7\n" * 3, [], [0.5, 1.5, 7]),
        ("id,2019,2020,2021\nx,4,9,6\n", ["1"], [4, 9, 6]),
        ("plant,2019,2020,2021\n17,4,9,6\n", ["1"], [4, 9, 6]),
        ("id,0,1\n7,8,9\n", ["1"], [8, 9]),
        ("0;\n1,5;\n2,5;\n3,5;\n", [], [1.5]),
        ("1,2,3\n4,5,6\n", [], [1, 2, 3]),
        (f"3,9\n{FRACTIONS}", [], [3, 9]),
        ("Year,2024,,,\na,b,c,d,e\n1,2,3,4,5\n", [], [1, 2, 3, 4, 5]),
        ("a,b,mark\n1,2,average\n3,4,average\n", ["mark"], [1, 2]),
        ("\n" * 200 + ",,a,b\n,,1,2\n", [], [1, 2]),
    ],
)
def test_what_can_be_known_is_read(read, text, ignore, first):
    assert read(text, *ignore)[0] == first


@pytest.mark.parametrize(
    ("text", "ignore", "message"),
    [
        ("0,1,2\n5,6,7\n", ["1"], "two columns: write name:1 or number:1"),
        ("0,1,2\n5,6,7\n", ["2"], "two columns: write name:2 or number:2"),
        ("0,1\n1,1\n0,0\n", [], "line 1: 0, 1 could be a header.*--header"),
        ("1,2,3,4\n9,4,7,7\n", [], "--header"),
        ("a7,1,,,\na8,1,5,3,4\na9,2,2,2,2\n", ["1"], "line 1: this could be a title"),
        ("id,a,b\nx,1,2\ny,3,4\nTotal,4,6\n", ["id"], "line 4: .*total"),
        ("a,b\n1,2\n3,4\n1,1\n2,2\n7,9\n", [], "line 6: .*total"),
        ("a;b\n" + "1;2\n" * 99 + "1.234;2\n", [], "line 101: .*--decimal"),
    ],
)
def test_what_cannot_be_known_is_asked(read, text, ignore, message):
    with pytest.raises(dx.InputError, match=message):
        read(text, *ignore)


def test_the_header_option_settles_it(read):
    assert read("0,1\n1,1\n", header=True) == [[1, 1]]
    assert read("0,1,2\n1,1,1\n", header=False) == [[0, 1, 2], [1, 1, 1]]


def test_a_decimal_comma_far_down_is_seen(read):
    assert read("a;b\n" + "1;2\n" * 99 + "1,5;2\n")[-1] == [1.5, 2]


@pytest.mark.parametrize("style", [{}, {"sep": ";", "decimal": ","}])
def test_pandas_reads_the_body_of_a_large_table(read, rng, monkeypatch, style):
    frame, seen = pd.DataFrame(rng.normal(size=(5000, 4)), columns=list("abcd")), []
    convert = numbers.to_numbers
    for module in (numbers, tables):
        monkeypatch.setattr(module, "to_numbers", lambda x, p: seen.append(x.size) or convert(x, p))
    assert read(frame.to_csv(**style)) == frame.to_numpy().tolist()
    assert sum(seen) < 5000


def test_a_reference_is_matched_by_name(cli, rng):
    linear(rng.normal(size=(3, 4))).save("m.keras")
    frame = pd.DataFrame(rng.normal(size=(30, 3)) * [1, 10, 100], columns=list("abc"))
    frame.to_csv("in.csv", index=False)
    frame[list("cab")].to_csv("turned.csv", index=False)
    frame[list("cab")].rename(columns={"b": "z"}).to_csv("other.csv", index=False)
    command = "coverage m.keras in.csv --json --reference"
    assert json.loads(cli(f"{command} turned.csv")) == json.loads(cli(f"{command} in.csv"))
    assert "'c' stands in the place of 'a'" in cli(f"{command} other.csv", 2)


@pytest.mark.parametrize("standardises", [False, True])
def test_seeds_are_matched_to_their_rules_by_name(cli, tmp_path, standardises):
    for name, level in (("old", 9), ("new", 4)):
        first = [keras.layers.Normalization(mean=[2, 900], variance=[1, 1e4])] * standardises
        last = linear([[0, 1], [0, 0]], [0, -level - 0.5], with_loss=False)
        layers = [keras.Input((2,)), *first, last]
        keras.Sequential(layers).save(f"{name}.keras")
    (tmp_path / "rules.csv").write_text("feature,type,may,max\na,int,increase,8\nb,int,stay\n")
    (tmp_path / "turned.csv").write_text("b,a\n800,1\n1000,3\n")
    command = "generate old.keras new.keras --seeds turned.csv --constraint features --force"
    command += " --task classes --rules rules.csv --out t.h5 --target 1"
    if not standardises:
        assert "--column-order rules" in cli(command, 2)
    cli(command if standardises else f"{command} --column-order rules")
    least = 7 if standardises else 5
    assert dx.Suite.load("t.h5").inputs.tolist() == [[least, 800], [least, 1000]]


@pytest.fixture
def people(rng):
    """A table as `pandas.get_dummies` makes it, and two models of it."""
    frame = pd.DataFrame({"age": rng.integers(20, 60, 60), "sure": rng.integers(2, size=60)})
    frame["town"], frame["job"] = rng.choice(list("abc"), 60), rng.choice(list("wxyz"), 60)
    models = [linear(rng.normal(size=(9, 2)) * np.r_[0.01, np.ones(8)][:, None]) for _ in "ab"]
    return pd.get_dummies(frame), models


@pytest.mark.parametrize("search", ["strong", "paper", "released"])
def test_one_hot_columns_stay_one_hot(people, search):
    frame, models = people
    suite = dx.generate(models, frame, dx.Features(), search=search)
    assert (suite.inputs[:, 2:] != suite.seeds[:, 2:]).any()
    for group in (suite.inputs[:, 2:5], suite.inputs[:, 5:]):
        assert (np.sort(group) == np.eye(group.shape[1])[-1]).all()
    assert dx.verify_suite(suite, models).ok
    suite.inputs[0, 2:5] = 1
    assert "breaks the constraint: 1 of" in dx.verify_suite(suite, models).damage[0]


def test_groups_are_inferred_by_name_or_by_place():
    values = np.array([[1, 7, 0, 1, 0, 1], [0, 8, 1, 0, 1, 1], [0, 7, 1, 1, 0, 0]])
    rules = Rules.inferred(values, ["sex_f", "age", "sex_m", "red", "blue", "old"])
    assert {k: v.tolist() for k, v in rules.groups.items()} == {
        "sex": [0, 2],
        "red to blue": [3, 4],
    }


def test_inferred_rules_are_written_for_the_user_and_never_written_over(cli, people, tmp_path):
    frame, models = people
    frame.to_csv("people.csv")
    for model, name in zip(models, ("old", "new"), strict=True):
        model.save(f"{name}.keras")
    command = "generate old.keras new.keras --seeds people.csv --constraint features --out t.h5"
    cli(command)
    assert "t.rules.csv" in cli.notices
    written = (tmp_path / "t.rules.csv").read_text()
    assert "town_a,bool,change,0,1,town\n" in written
    assert (np.diff([(s := dx.Suite.load("t.h5")).seeds, s.inputs], axis=0)[0, :, 2] != 0).any()

    (tmp_path / "t.rules.csv").write_text(written.replace("town_a,bool,change", "town_a,bool,stay"))
    cli(f"{command} --force")
    suite = dx.Suite.load("t.h5")
    assert len(suite)
    assert (suite.seeds[:, 2] == suite.inputs[:, 2]).all()
    (tmp_path / "t.rules.csv").write_text(
        written.replace("sure,bool,change,0,1,", "sure,bool,stay,,,job")
    )
    assert "exactly one column of the group 'job'" in cli(f"{command} --force", 2)
