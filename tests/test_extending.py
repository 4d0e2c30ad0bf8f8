"""A model kind, a method and a criterion from outside the package, each as one class."""

import inspect
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from outside import Brightest, Linear, LowNeurons, Shaking, SignSteps
from small_models import linear

import deepxplore as dx
from deepxplore.search.objectives.base import Aim, Terms
from deepxplore.search.objectives.composed import ComposedObjective
from deepxplore.search.objectives.keras_objective import KerasObjective

pytestmark = pytest.mark.xdist_group("search")
SEEDS = np.full((1, 3), 100, np.uint8)


def above(level):
    """Says class 1 once the first value is above the level. The other two change no answer."""
    return Linear([[0, 0.1], [0, 0], [0, 0]], [0, -level / 10])


def test_all_three_together_by_hand():
    """The score raises the first value, and the criterion lowers the one that is not yet low."""
    seeds, models = np.uint8([[100, 200, 0]]), [above(125), above(255)]
    options = {"search": SignSteps(), "criterion": LowNeurons(), "target": 0, "block": 1}
    suite = dx.generate(models, seeds, dx.Unconstrained(), lambda2=1e-6, cycles=2, **options)
    assert suite.inputs[:, 0].tolist() == [130, 130]
    assert suite.inputs[1, 1] < 200
    assert set(suite.neurons[1]) <= {0, 1}
    assert (suite.settings["search"], suite.settings["criterion"]) == ("sign steps", "low neurons")
    assert dx.verify_suite(suite, models).ok


def test_a_criterion_guides_keras_models_too(picture_models):
    networks, seeds = picture_models
    suite = dx.generate(networks, seeds, dx.Occlusion(5), criterion=LowNeurons(), block=5)
    assert suite.settings["lambda2"] == 0.1
    assert dx.verify_suite(suite, networks).ok
    low = dx.activations(networks[0], suite.inputs) < 0.1
    assert 0 < low.any(axis=0).mean() < 1
    for row, index in enumerate(suite.seed_index):
        assert not low[suite.seed_index < index // 5 * 5, suite.neurons[row, 0]].any()


@pytest.mark.parametrize("search", ["paper", "released", "strong"])
def test_an_outside_model_is_searched_as_its_keras_twin_is(rng, search):
    weights = [(rng.normal(size=(6, 3)) / 100, np.zeros(3)) for _ in range(2)]
    seeds = rng.integers(0, 256, (40, 6), np.uint8)
    ours, twins, mixed = (
        dx.generate(models, seeds, dx.Unconstrained(), search=search, lambda2=0, max_steps=9)
        for models in (
            [Linear(*each) for each in weights],
            [linear(*each) for each in weights],
            [Linear(*weights[0]), linear(*weights[1])],
        )
    )
    assert len(twins) > 2
    for suite in (ours, mixed):
        assert suite.steps.tolist() == twins.steps.tolist()
        assert np.abs(suite.inputs.astype(int) - twins.inputs).mean() < 0.5


@pytest.mark.parametrize("score", ["probability", "logit", "log", "margin"])
@pytest.mark.parametrize("oracle", [dx.Classes(), dx.Tolerance(0.3), dx.Steering(0.3)])
def test_the_chain_rule_gives_tensorflows_gradient(rng, score, oracle):
    regression = not isinstance(oracle, dx.Classes)
    kernels = rng.normal(size=(3, 5, 2 if regression else 4))
    networks = [dx.Network(linear(kernel), regression=regression) for kernel in kernels]
    inputs, target = rng.random((6, 5), np.float32), np.arange(6) % 3
    direction = oracle.direction(np.stack([x.predict(inputs) for x in networks], 1), target)
    aim = Aim(direction, target, 2, rng.integers(2, size=(6, 3)), np.float32([[0.5, -0.5, 0]] * 6))
    terms = Terms.under(oracle, score, with_neurons=True)
    ours = ComposedObjective(networks, terms, oracle)(inputs, aim)
    for composed, traced in zip(ours, KerasObjective(networks, terms)(inputs, aim), strict=True):
        np.testing.assert_allclose(composed, traced, atol=1e-4)


def test_a_model_need_only_answer():
    models = [Brightest(125), Brightest(255)]
    suite = dx.generate(models, SEEDS, dx.Unconstrained(), search=Shaking(), target=0)
    assert suite.inputs.max() > 125
    assert dx.verify_suite(suite, models).ok
    with pytest.raises(dx.InputError, match="neither it nor another model has a gradient"):
        dx.generate(models, SEEDS, dx.Unconstrained())
    with pytest.raises(dx.InputError, match="no layer counts as neurons"):
        dx.activations(models[0], SEEDS)


@pytest.mark.parametrize("search", ["strong", "paper"])
@pytest.mark.parametrize(("target", "level"), [(0, 255), (1, 115)])
def test_a_model_without_a_gradient_borrows_one(search, target, level):
    models = [above(125.5), Brightest(level)]
    suite = dx.generate(models, SEEDS, dx.Unconstrained(), target=target, search=search, step=3)
    assert suite.predictions.tolist() == [[1 - target, target]]
    assert suite.inputs[0, 0] < 135


def test_an_outside_model_has_a_coverage():
    assert dx.Coverage(above(0), 0.5).update(np.uint8([[255, 0, 9]])).share == pytest.approx(1 / 3)


def test_a_wrong_shape_is_named():
    model = above(125)
    model.output_size = 3
    with pytest.raises(dx.InputError, match=r"`predict` returned shape \(1, 2\)"):
        dx.generate([model, model], SEEDS, dx.Unconstrained())


def test_outside_models_need_no_tensorflow():
    program = (
        "import sys, numpy, outside, deepxplore as dx\n"
        "models = [outside.Linear([[0, 0.1]], [0, -level]) for level in (12, 30)]\n"
        "suite = dx.generate(models, numpy.uint8([[9]]), dx.Unconstrained(), target=0)\n"
        "print(len(suite), dx.verify_suite(suite, models).ok, 'tensorflow' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=Path(__file__).parent)
    assert printed.split() == [b"1", b"True", b"False"]


@pytest.mark.parametrize("name", dx.__all__)
def test_a_public_name_gives_its_arguments(name):
    public = getattr(dx, name)
    assert public.__doc__
    parameters = inspect.signature(public).parameters if name != "InputError" else {}
    assert [each for each in parameters if f"{each}: " not in public.__doc__] == []
