"""When NEW is worse, when it passes, and when the inputs cannot tell."""

import itertools

import numpy as np
import pytest
from outside import Table
from scipy import stats
from sklearn.linear_model import LinearRegression, Ridge
from small_models import bars, linear

import deepxplore as dx
from deepxplore.networks.backend import keras


def compare(old, new, labels=None, rows=None, **options):
    """Of two tables of outputs."""
    kind = {key: options.pop(key, False) for key in ("regression", "multi_label")}
    rows = np.arange(len(old)) if rows is None else rows
    labels = None if labels is None else labels[rows]
    models = (Table(x, **kind) for x in (old, new))
    return dx.compare(*models, 1.0 * rows[:, None], labels=labels, search_seeds=0, **options)


def classifier(rng, labels, recall, hard=None):
    """It errs mostly on the `hard` inputs, as other trainings of its recipe do."""
    luck = (
        rng.random(len(labels))
        if hard is None
        else stats.norm.cdf(0.95 * hard + 0.31 * rng.normal(size=len(labels)))
    )
    is_right = luck < np.broadcast_to(recall, 10)[labels]
    return np.eye(10)[np.where(is_right, labels, (labels + rng.integers(1, 10, len(labels))) % 10)]


@pytest.mark.parametrize("count", [500, 10_000])
def test_retrainings_whose_classes_differ_a_little_pass(rng, count):
    labels, hard = np.arange(count) % 10, rng.normal(size=count)
    five = [classifier(rng, labels, rng.normal(0.956, 0.012, 10), hard) for _ in range(5)]
    results = [compare(*pair, labels) for pair in itertools.permutations(five, 2)]
    assert sum(each.regressed for each in results) <= 1
    assert sum(each.outcome == "pass" for each in results) >= 18


def test_a_drop_overall_or_of_a_third_of_a_class_does_not_pass(rng):
    labels, hard = np.arange(500) % 10, rng.normal(size=500)
    for recall in (0.88, np.where(np.arange(10) == 4, 0.6, 0.95)):
        pairs = [[classifier(rng, labels, x, hard) for x in (0.95, recall)] for _ in range(10)]
        outcomes = [compare(*pair, labels).outcome for pair in pairs]
        assert (outcomes.count("pass"), outcomes.count("worse") >= 8) == (0, True)


def test_equal_inputs_count_once(rng):
    labels = np.arange(500) % 10
    old, new = (classifier(rng, labels, 0.9) for _ in range(2))
    once, often = (compare(old, new, labels, np.tile(np.arange(500), n)) for n in (1, 5))
    assert often.scores.equals(once.scores)
    assert "copies of others: 2,000 inputs" in str(often)


def test_what_cannot_be_told_has_a_status_and_says_what_would_settle_it(shell):
    linear([[0, 1]], [0, -2.5], "softmax").save("old.keras")
    linear([[1, 0]], [-2.5, 0], "softmax").save("new.keras")
    np.save("five.npy", np.arange(5.0)[:, None]), np.save("labels.npy", np.arange(5) > 2.5)
    np.save("many.npy", np.linspace(0, 5, 200)[:, None])
    result = shell.compare("old.keras new.keras --seeds five.npy --labels labels.npy", 3)
    assert (result["outcome"], result["regressed"]) == ("cannot tell", False)
    assert "About 10 different inputs like these would settle it" in result["verdict"]
    assert "Give --labels" in shell.compare("old.keras new.keras --seeds many.npy", 3)["verdict"]
    assert shell.compare("old.keras old.keras --seeds many.npy")["outcome"] == "pass"
    assert "About 250" in shell.compare("old.keras old.keras --seeds five.npy", 3)["verdict"]


def test_a_small_class_that_is_lost_whole_is_in_doubt():
    labels = np.r_[np.arange(495) % 9, [9] * 5]
    result = compare(np.eye(10)[labels], np.eye(10)[labels % 9], labels)
    assert result.verdict.startswith(
        "These inputs cannot tell whether NEW is worse on the class 9."
    )


def test_a_cautious_regressor_that_is_better_passes():
    for seed in range(8):
        rng = np.random.default_rng(seed)
        rows = rng.normal(size=(2090, 30))
        values = rows.sum(axis=1) + 5 * rng.normal(size=2090)
        fits = [x.fit(rows[:90], values[:90]) for x in (LinearRegression(), Ridge(25))]
        old, new = (fit.predict(rows[90:])[:, None] for fit in fits)
        result = compare(old, new, values[90:], regression=True)
        assert (result.scores.new[0] < result.scores.old[0], result.regressed) == (True, False)


def test_neither_gross_errors_nor_outliers_hide_a_regressors_loss(rng):
    values, errors = 10 * rng.normal(size=(1000, 1)), rng.normal(size=(1000, 1))
    wild = np.where(np.arange(1000)[:, None] < 3, 1e6, values + errors)
    assert compare(values + errors, wild, values, regression=True).regressed
    outliers = np.where(np.arange(1000)[:, None] < 5, 2000, 0)
    for doubled in (2 * errors + outliers, 2 * (errors + outliers)):
        assert compare(
            values + errors + outliers, values + doubled, values, regression=True
        ).regressed
    other = values + rng.normal(size=(1000, 1)) + outliers
    assert compare(values + errors + outliers, other, values, regression=True).outcome == "pass"


@pytest.mark.parametrize("fault", ["never", "too often"])
def test_a_rare_label_is_judged_where_it_is_at_issue(rng, fault):
    labels = rng.random((20_000, 3)) < [0.4, 0.3, 0.01375]
    old, new = (labels ^ (rng.random(labels.shape) < [0.02, 0.02, 0.001]) for _ in range(2))
    new[:, 2] = False if fault == "never" else new[:, 2] | (rng.random(20_000) < 0.01)
    result = compare(1.0 * old, 1.0 * new, labels, multi_label=True, classes="a,b,rare")
    assert result.worse_classes == ["rare"]


def test_no_model_is_called_the_easier_to_mislead_on_no_ground(picture_models):
    old, data = picture_models[0][0].model, bars(200, 4)
    half, deaf = keras.models.clone_model(old), keras.models.clone_model(old)
    half.set_weights([np.float16(each) for each in old.get_weights()])
    deaf.set_weights(old.get_weights())
    deaf.layers[-1].set_weights(
        [x * y for x, y in zip(old.layers[-1].get_weights(), (0.01, 1), strict=True)]
    )
    for new in (half, deaf):
        result = dx.compare(
            old, new, data.inputs, labels=data.labels, search_seeds=40, max_steps=20
        )
        assert result.summary()["search"]["easier"] is None
        assert "does not show which model is the easier" in str(result)


def test_the_exact_test_by_hand_and_against_a_simulation(rng):
    from deepxplore.comparison import significance

    # With every input lost, the likeliest truth has no input on which the two agree.
    assert significance.chance_of_losses(5, 0, 5, 0.02) == pytest.approx(0.51**5)
    assert significance.chance_of_losses(0, 0, 60, -0.05) == pytest.approx(0.95**60)
    for shares, most in (([0.03, 0.01, 0.96], 0.05), ([0.12, 0.1, 0.78], 0.05)):
        draws = rng.multinomial(300, shares, 1500)
        p = np.array([significance.chance_of_losses(*x[:2], 300, 0.02) for x in draws.tolist()])
        assert most / 2 < (p < 0.05).mean() <= most * 1.1
    assert significance.change_interval(5, 1, 18) == pytest.approx(
        -0.2 + 1.96 * 0.31**0.5 / 20**0.5 * np.r_[-1, 1], 1e-3
    )
    assert significance.holm(np.array([0.04, 0.01, 0.03])) == pytest.approx([0.06, 0.03, 0.06])
    values = rng.normal(0.2, 1, 30)
    expected = stats.ttest_1samp(values, 0, alternative="greater").pvalue
    assert significance.chance_of_mean(values) == pytest.approx(expected)
