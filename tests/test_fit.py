"""Inputs that are not what the models take get a question, and never a verdict."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import save_pictures
from PIL import Image
from small_models import bars, linear
from support import MIRROR, needs_mirror

import deepxplore as dx
from deepxplore.networks.backend import keras

layers = keras.layers
DATA = bars(150, 1)
KERNEL = np.eye(3).repeat(48, 0)  # each class sums its third of a picture


def reader(*first):
    """A classifier of bars that needs 0 to 1 after its `first` layers."""
    last = layers.Dense(3, "softmax")
    model = keras.Sequential([keras.Input((12, 12, 1)), *first, layers.Flatten(), last])
    last.set_weights([KERNEL + np.array([0.05, 0, 0]), np.array([-0.05 * 144 * 0.27, 0, 0])])
    return model


@pytest.fixture
def folder(shell):
    reader().save("plain.keras"), reader(layers.Rescaling(1 / 255)).save("rescaling.keras")
    np.save("pixels.npy", DATA.inputs), np.save("labels.npy", DATA.labels)
    return shell


FORMS = {
    "bytes": lambda pixels: pixels,
    "floats": lambda pixels: np.float32(pixels),
    "resized floats": lambda pixels: pixels * 1.01 - 0.3,
    "wide integers": lambda pixels: np.int64(pixels),
    "frame": lambda pixels: pd.DataFrame(pixels.reshape(len(pixels), -1)),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_scale_of_pixels_is_asked_for_by_every_way_in(folder, form):
    given, model = FORMS[form](DATA.inputs), reader()
    flat = linear(KERNEL, None, "softmax")
    for source in ("plain.keras", dx.load_network("plain.keras"), model, dx.Network(model)):
        for call in (
            lambda x: dx.compare(x, x, given),
            lambda x: dx.generate([x, x], given, dx.Light()),
            lambda x: dx.Coverage(x).update(given),
        ):
            with pytest.raises(dx.InputError, match="say what it expects"):
                call(source)
    if form == "frame":
        given.to_csv("rows.csv"), flat.save("flat.keras")
        assert "--preprocess" in folder.compare("flat.keras flat.keras --seeds rows.csv", 2)
    elif form != "resized floats":
        result = dx.compare(
            model, model, given, labels=DATA.labels, preprocess="unit", search_seeds=0
        )
        assert result.scores.old[0] > 0.95


@needs_mirror
def test_the_published_pair_on_floats_of_0_to_255(shell):
    pytest.importorskip("ai_edge_litert")
    pair = f"{MIRROR}/pairs/vww_96.h5 {MIRROR}/pairs/vww_96_int8.tflite"
    paths = sorted((MIRROR / "imagenet/val").iterdir())[:200]
    np.save("s.npy", np.float32([Image.open(x).convert("RGB").resize((96, 96)) for x in paths]))
    assert "--preprocess" in shell.compare(f"{pair} --seeds s.npy", 2)
    assert (
        shell.compare(f"{pair} --seeds s.npy --preprocess unit --max-disputed 0.05")["disputed"] < 6
    )


def test_pixels_are_not_scaled_twice(folder):
    np.save("unit.npy", DATA.inputs / 255)
    pair = "rescaling.keras rescaling.keras --seeds"
    for seeds in ("unit.npy", "unit.npy --preprocess none", "pixels.npy --preprocess unit"):
        assert "divides its input by about 255 itself" in folder.compare(f"{pair} {seeds}", 2)
    assert min(folder.scores(f"{pair} pixels.npy --labels labels.npy")) > 0.95


def test_values_are_not_taken_to_have_been_through_a_wider_mode(folder):
    np.save("tf.npy", DATA.inputs.repeat(3, -1) / 127.5 - 1)
    linear(KERNEL.repeat(3, 0), None, "softmax", (12, 12, 3)).save("m.keras")
    words = "m.keras m.keras --seeds tf.npy --preprocess"
    assert "takes pixels of 0 to 255" in folder.compare(f"{words} torch", 2)
    assert folder.compare(f"{words} tf")["disputed"] == 0


def test_an_export_rescales_like_its_source_only_if_its_answers_show_it():
    source, plain = reader(layers.Rescaling(1 / 255)), reader()
    options = {"labels": DATA.labels, "search_seeds": 0}
    same = dx.compare(source, lambda x: source(np.float32(x)).numpy(), DATA.inputs, **options)
    assert same.disputed == 0
    with pytest.raises(dx.InputError, match="say what it expects"):
        dx.compare(source, lambda x: plain(np.float32(x)).numpy(), DATA.inputs, **options)
    broken = dx.compare(
        source, lambda x: np.roll(source(np.float32(x)), 1, 1), DATA.inputs, **options
    )
    assert broken.regressed


def test_a_normalization_shows_the_scale_that_it_was_fitted_to(folder):
    reader(layers.Normalization(None, 0.27, 0.02)).save("m.keras")
    words = "m.keras m.keras --seeds pixels.npy"
    assert "was fitted to values of about 0.27" in folder.compare(f"{words} --preprocess none", 2)
    assert "--preprocess" in folder.compare(words, 2)
    assert folder.compare(f"{words} --preprocess unit")["disputed"] == 0


@pytest.mark.parametrize(("white", "status"), [(255, 2), (4095, 2), (65535, 0)])
def test_pictures_of_16_bits_that_use_fewer(folder, white, status):
    save_pictures("in", np.uint16(DATA.inputs * (white / 255)), DATA.labels)
    said = folder.compare("rescaling.keras rescaling.keras --seeds in", status)
    assert "16 bits" in said if status else said["disputed"] == 0


@pytest.fixture
def people(shell, rng):
    """A table, and a model that standardises it and says who is rich."""
    table = pd.DataFrame(
        rng.normal([45, 5e4, 2], [12, 2e4, 1], (400, 3)), columns=["age", "income", "cars"]
    )
    first = layers.Normalization(mean=[45, 5e4, 2], variance=[144, 4e8, 1])
    model = keras.Sequential([keras.Input((3,)), first, layers.Dense(1, "sigmoid")])
    model.layers[-1].set_weights([np.array([[0], [5], [0]]), np.zeros(1)])
    model.compile(None, "binary_crossentropy")
    model.save("m.keras")
    return table.assign(rich=1 * (table.income > 5e4))


def test_columns_in_another_order_than_a_model_was_fitted_to(shell, people):
    people[["income", "cars", "age", "rich"]].to_csv("rows.csv", index=False)
    for labels in ("--labels rich", "--ignore-column rich"):
        said = shell.compare(f"m.keras m.keras --seeds rows.csv {labels}", 2)
        assert "seems to be age, income, cars" in said
    shell.compare("m.keras m.keras --seeds rows.csv --ignore-column rich --column-order seeds")
    people[people.age > 55].to_csv("rows.csv", index=False)  # a narrow part is no other order
    assert shell.scores("m.keras m.keras --seeds rows.csv --labels rich") == (1, 1)


@pytest.mark.parametrize("saved", [{}, {"index_label": "id"}, {"header": False}])
def test_row_numbers_never_stand_in_for_a_missing_column(shell, people, saved):
    linear([[0], [1e-4], [0]], [-5], "sigmoid").save("m.keras")
    people[["income", "cars"]].to_csv("rows.csv", **saved)
    assert "row" in shell.compare("m.keras m.keras --seeds rows.csv", 2).partition(":")[2][10:]


def test_a_missing_column_is_named_whatever_it_is_called(shell, people):
    people.to_csv("rows.csv", index=False)
    for name in ("name", "number"):
        said = shell.compare(f"m.keras m.keras --seeds rows.csv --labels {name}", 2)
        assert f"no column '{name}'" in said


def test_labels_that_the_old_model_knows_nothing_of(shell, people, rng):
    words = "m.keras m.keras --seeds rows.csv --labels rich"
    people.assign(rich=1 - people.rich).to_csv("rows.csv")
    assert "as if it were 1,0" in shell.compare(words, 2)
    assert shell.scores(f"{words} --classes 1,0") == (1, 1)
    assert "the other way round" in shell.compare(f"{words} --classes 0,1", 2)
    people.assign(rich=rng.permutation(people.rich)).to_csv("rows.csv")
    assert "not in the inputs' order" in shell.compare(words, 2)


def test_a_wrong_scale_is_named_by_the_labels(folder):
    words = "plain.keras plain.keras --seeds pixels.npy --labels labels.npy --preprocess"
    model = reader()
    model.layers[-1].set_weights([KERNEL + np.array([0.5, 0, 0]), np.array([-72 * 0.27, 0, 0])])
    model.save("plain.keras")
    assert "better with --preprocess unit" in folder.compare(f"{words} none", 2)


def test_regressors_and_rare_events_are_held_to_what_a_constant_does(rng):
    rows = rng.normal(size=(2000, 2))
    values = linear([[3], [0]])
    with pytest.raises(dx.InputError, match="always giving the mean"):
        dx.compare(values, values, rows[:, ::-1], labels=3 * rows[:, 0])
    # It finds every rare event, at the price of false alarms that put it below a constant answer.
    alarm = linear([[9], [0]], [-9 * 1.7], "sigmoid")
    result = dx.compare(alarm, alarm, rows, labels=rows[:, 0] > 2.2, search_seeds=0)
    assert result.scores.old[0] < (rows[:, 0] <= 2.2).mean()


def test_columns_of_labels_are_matched_by_name(shell, people):
    linear([[0, 1], [1e-3, 0], [0, 0]], [-50, -50], "sigmoid").save("m.keras")  # rich, senior
    people.drop(columns="rich").to_csv("rows.csv", index=False)
    labels = pd.DataFrame({"senior": 1 * (people.age > 50), "rich": people.rich})
    labels.to_csv("labels.csv", index=False)
    words = "m.keras m.keras --seeds rows.csv --labels labels.csv"
    assert shell.scores(f"{words} --classes rich,senior") == (1, 1)
    result = dx.compare("m.keras", "m.keras", "rows.csv", labels=labels, classes="rich,senior")
    assert result.scores.old[0] == 1
    labels.assign(remark="checked").to_csv("remarked.csv", index=False)
    assert shell.scores(f"{words.replace('labels.csv', 'remarked.csv')} --classes rich,senior") == (
        1,
        1,
    )
    assert "in the order 2,1" in shell.compare(words, 2)
    assert "Name them alike" in shell.compare(f"{words} --classes rich,old", 2)


@pytest.mark.parametrize("option", ["--bounds 0 9", "--size 3", "--column-order rules"])
def test_an_option_that_would_do_nothing_is_refused(shell, people, option):
    people.drop(columns="rich").to_csv("rows.csv", index=False)
    assert option.split()[0] in shell.compare(f"m.keras m.keras --seeds rows.csv {option}", 2)
    assert not [*Path().glob("*.h5")]


def test_reference_inputs_are_on_the_seeds_scale(folder):
    criterion, pair = dx.Boundary(DATA.inputs / 255), ["rescaling.keras"] * 2
    with pytest.raises(dx.InputError, match="on the same scale"):
        dx.generate(pair, DATA.inputs, dx.Light(), criterion=criterion)


@pytest.mark.parametrize("count", [1, 3, 25, 300])
def test_columns_with_long_tails_are_not_taken_for_another_order(rng, count):
    table = np.rint(rng.lognormal(rng.uniform(0, 5, 60), rng.uniform(0.5, 3, 60), (9000, 60)))
    first = layers.Normalization(mean=table.mean(axis=0), variance=table.var(axis=0))
    model = dx.Network(keras.Sequential([keras.Input((60,)), first, layers.Dense(2, "softmax")]))
    for start in range(0, 3000, 300):
        assert dx.activations(model, table[start : start + count]).shape == (count, 2)
