"""Is the new model worse, and where?"""

import json

import numpy as np
import pytest
from outside import Linear, Table

import deepxplore as dx

LABELS = np.arange(500) % 10
NUMBERS = np.arange(500.0)[:, None]


def classifier(rng, recall):
    is_right = rng.random(500) < np.broadcast_to(recall, 10)[LABELS]
    return Table(np.eye(10)[np.where(is_right, LABELS, (LABELS + rng.integers(1, 10, 500)) % 10)])


def test_a_fault_in_one_class_is_named_and_a_margin_can_allow_it(rng):
    old, new = classifier(rng, 0.93), classifier(rng, np.where(np.arange(10) == 4, 0.5, 0.93))
    result = dx.compare(old, new, NUMBERS, labels=LABELS, classes=list("abcdefghij"))
    assert (result.regressed, result.worse_classes) == (True, ["e"])
    assert "neither model has a gradient" in str(result)
    assert not dx.compare(new, old, NUMBERS, labels=LABELS).regressed
    assert not dx.compare(old, new, NUMBERS, labels=LABELS, max_drop=0.6).regressed


def test_equally_good_models_pass(rng):
    pairs = [(classifier(rng, 0.9), classifier(rng, 0.9)) for _ in range(20)]
    assert (
        sum(not dx.compare(*x, NUMBERS, labels=LABELS, max_drop=0).regressed for x in pairs) >= 18
    )


def test_without_labels_only_a_limit_can_fail():
    old, new = (Table(np.eye(2)[(NUMBERS[:, 0] < n).astype(int)]) for n in (0, 50))
    result = dx.compare(old, new, NUMBERS)
    assert (result.disputed, result.regressed) == (50, False)
    assert result.disputed_interval == pytest.approx((0.0751, 0.1297), abs=1e-4)
    assert result.suite.disputes.inputs.ravel().tolist() == list(range(50))
    limits = (0, 0.07, 0.08)
    failed = [dx.compare(old, new, NUMBERS, max_disputed=x).regressed for x in limits]
    assert failed == [True, True, False]


def test_regressors_and_sets_of_labels(rng):
    old, new = (NUMBERS + rng.normal(size=(500, 1)) for _ in range(2))
    capped = Table(np.minimum(new, 400), regression=True)
    old, new = Table(old, regression=True), Table(new, regression=True)
    assert not dx.compare(old, new, NUMBERS, labels=NUMBERS).regressed
    result = dx.compare(old, capped, NUMBERS, labels=NUMBERS[:, 0])
    assert result.worse_classes == ["399.6 to 499.4"]
    assert not dx.compare(old, old, NUMBERS, labels=NUMBERS).regressed
    with pytest.raises(dx.InputError, match="--tolerance"):
        dx.compare(old, new, NUMBERS)

    bits = rng.integers(2, size=(500, 3))
    old, new = (Table(x, multi_label=True) for x in (bits, bits * [1, 0, 1]))
    assert dx.compare(old, new, NUMBERS, labels=bits, classes="a,b,c").worse_classes == ["b"]


def test_the_search_says_which_model_gives_way_first():
    # OLD says 1 where x is above 50, and NEW where y is above 20.
    old, new = Linear([[0, 0.2], [0, 0]], [0, -10]), Linear([[0, 0], [0, 0.2]], [0, -4])
    seeds, free = 10 + np.arange(24).reshape(12, 2) / 999, dx.Unconstrained(bounds=(0, 100))
    result = dx.compare(old, new, seeds, constraint=free)
    found = result.summary()["search"]
    assert (found["easier"], found["nearer"], found["misled"]) == ("new", [0, 12], [12, 12])
    assert 9.9 <= found["distance"][1] < 39.9 <= found["distance"][0]
    assert not result.regressed
    assert dx.verify_suite(result.suite, [old, new]).ok


def test_a_model_with_a_dead_gradient_still_gets_its_verdict():
    class Dead(Linear):
        def gradient(self, inputs, weights):
            return np.zeros(inputs.shape)

    old, new = Linear([[0, 1]], [0, -250]), Dead([[0, 1]], [0, -150])
    result = dx.compare(old, new, NUMBERS, labels=NUMBERS > 250)
    assert (result.worse_classes, result.ease) == (["0"], None)
    assert "Nothing was searched. linear: the output has no gradient" in str(result)


def test_an_oracle_of_ones_own_has_a_report(tmp_path):
    class Gap(dx.Oracle):
        def disputed(self, outputs):
            return np.ptp(outputs[:, :, 1], axis=1) > 0.5

        def apart(self, outputs, target):
            return self.disputed(outputs)

        def direction(self, seed_outputs, target):
            return np.eye(2, dtype=np.float32)[seed_outputs[:, 0].argmax(axis=1)]

    pair = [Linear([[0, 0.1]], [0, -level]) for level in (25, 15)]
    result = dx.compare(*pair, NUMBERS, labels=NUMBERS > 250, oracle=Gap(), search_seeds=5)
    dx.write_report(result, tmp_path / "r.html")
    assert "These are accuracies" in (tmp_path / "r.html").read_text()
    assert dx.verify_suite(result.suite, pair).ok


@pytest.mark.xdist_group("search")
def test_the_command(cli, tmp_path, rng):
    np.save("seeds.npy", rng.integers(120, size=(60, 12, 12, 1), dtype=np.uint8))  # of no class
    np.savetxt(
        "labels.txt", dx.load_network("a.keras").predict(np.load("seeds.npy")).argmax(1), "%d"
    )
    command = "compare a.keras b.h5 --seeds seeds.npy --search-seeds 4 --out r.html --json"
    labelled = "--labels labels.txt --max-drop 0.9"
    result = json.loads(cli(f"{command} {labelled} --suite s.h5 --export finds --quiet"))
    assert (result["inputs"], result["regressed"], result["worse_classes"]) == (60, False, [])
    assert not cli.notices
    assert len(dx.Suite.load("s.h5").disputes.inputs) == result["disputed"] > 0
    assert "The suite verifies" in cli("verify s.h5 a.keras b.h5")
    cli(f"{command} --max-disputed 0", 1)
    (tmp_path / "r.html").write_text("someone else's page")
    assert "it exists" in cli(command, 2)
