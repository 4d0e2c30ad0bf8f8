"""Against values from the authors' code, and their weights on the real test sets."""

import functools

import numpy as np
import pytest
from support import GOLDEN, MIRROR, needs_mirror

from deepxplore import Coverage, Network, activations
from deepxplore.reproduction.checkpoints import NO_CHECKPOINTS
from deepxplore.reproduction.datasets import drebin, mnist, pdf
from deepxplore.reproduction.datasets.sources import Sources
from deepxplore.reproduction.models import lenet
from deepxplore.reproduction.models import pdf as pdf_models
from deepxplore.reproduction.models.family import Supplies
from deepxplore.search.methods.base import normalise
from deepxplore.search.objectives.base import Aim, Terms
from deepxplore.search.objectives.keras_objective import KerasObjective

pytestmark = [needs_mirror, pytest.mark.xdist_group("golden")]
both = pytest.mark.parametrize("name", ["mnist", "pdf"])


def sources():
    return Sources(MIRROR, offline=True)


@functools.cache
def released(name):
    loader, family = {"mnist": (mnist, lenet), "pdf": (pdf, pdf_models)}[name]
    dataset = loader.load(sources())
    weights = [sources().get(pin) for (pin,) in loader.WEIGHTS[0].models]
    made = family.make(Supplies(dataset, weights, "", "paper", {}, 0, NO_CHECKPOINTS))
    golden = np.load(GOLDEN / f"{name}.npz")
    inputs = dataset.splits["test"].inputs[golden["test_index"]]
    return dataset, [Network(model, name=card.slot) for card, model in made], golden, inputs


@pytest.mark.parametrize(
    ("name", "right", "neurons"),
    [("mnist", [9788, 9852, 9881], [52, 148, 268]), ("pdf", [9648, 9659, 9615], [402, 602, 802])],
)
def test_scores_and_neuron_counts(name, right, neurons):
    dataset, networks, _, _ = released(name)
    test = dataset.splits["test"]
    assert [(n.predict(test.inputs).argmax(1) == test.labels).sum() for n in networks] == right
    assert [network.neurons for network in networks] == neurons


def test_pdf_encoding():
    dataset, _, golden, inputs = released("pdf")
    np.testing.assert_allclose(dataset.rules.encode(inputs), golden["inputs"], atol=1e-6)
    may = dataset.rules.may_rise.astype(int) + dataset.rules.may_fall
    assert np.bincount(may).tolist() == [67, 33, 35]


@both
def test_logits_neuron_values_and_coverage(name):
    _, networks, golden, inputs = released(name)
    for network in networks:
        logits = network.forward(network.feed(inputs)).logits
        np.testing.assert_allclose(logits, golden[f"{network.name}/logits"], atol=1e-4, rtol=1e-5)
        scaled, counts = golden[f"{network.name}/scaled"], golden[f"{network.name}/covered"]
        if name == "pdf":  # the authors' code counts the two outputs twice
            scaled, counts = np.delete(scaled, [-4, -3], axis=1), counts - 2
        np.testing.assert_allclose(activations(network, inputs), scaled, atol=1e-5)
        ours = [Coverage(network, t).update(inputs).covered.sum() for t in golden["thresholds"]]
        assert ours == counts.tolist()


@both
def test_joint_gradient(name):
    dataset, networks, golden, inputs = released(name)
    # Neuron 3 of block2_conv1, or of fc2.
    neurons = [11, 15, 15] if name == "mnist" else [203] * 3
    aim = Aim(
        np.eye(networks[0].output_size, dtype=np.float32)[golden["gradient_class"]],
        np.zeros(20, np.int64),
        1,
        np.tile(neurons, (20, 1)),
        np.full((20, 3), 0.1, np.float32),
    )
    unit = dataset.facts.unit if name == "mnist" else dataset.rules.deviation
    gradient = normalise(KerasObjective(networks, Terms("logit"))(inputs, aim).gradient, unit)
    np.testing.assert_allclose(gradient, golden["gradient"], atol=2e-4)


def test_drebin_215_keeps_equal_rows_on_one_side():
    dataset = drebin.load(sources())
    train, test = ({row.tobytes() for row in s.inputs.toarray()} for s in dataset.splits.values())
    assert not train & test
    assert sum(map(len, dataset.splits.values())) == 15036
    assert sum(split.labels.sum() for split in dataset.splits.values()) == 5560
    assert dataset.addable.sum() == 136
