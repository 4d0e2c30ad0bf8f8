"""Each runtime's adapter gives what the runtime gives when it is asked directly."""

import copy
import operator
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from commands import save_pictures
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC, LinearSVC
from small_models import bars, linear
from support import MIRROR, needs_mirror

import deepxplore as dx
from deepxplore.networks.backend import keras, tf

torch = pytest.importorskip("torch")
onnx, onnxruntime, skl2onnx, litert = map(
    pytest.importorskip, ("onnx", "onnxruntime", "skl2onnx", "ai_edge_litert.interpreter")
)
nn, layers = torch.nn, keras.layers
pytestmark = pytest.mark.filterwarnings("ignore")
KERAS_2 = Path(__file__).parent / "keras2"
SIGNALS = np.random.default_rng(1).normal(size=(80, 8, 4)).astype(np.float32)
BRIEFLY = {"oracle": dx.Classes(), "max_steps": 9}
HALVES = 1 * (SIGNALS[:, :4].sum(axis=(1, 2)) > SIGNALS[:, 4:].sum(axis=(1, 2)))


def as_onnx(module, example, path, free_batch=True, **options):
    axes = {"x": {0: "batch"}} if free_batch else None
    example = (torch.as_tensor(example),)
    torch.onnx.export(
        module, example, path, input_names=["x"], dynamic_axes=axes, dynamo=False, **options
    )
    return path


def as_lite(model, path, calibration=None, ends=None):
    converter = tf.lite.TFLiteConverter.from_keras_model(model)
    if calibration is not None:
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        converter.representative_dataset = lambda: ([np.float32(x[None])] for x in calibration)
        converter.inference_input_type = converter.inference_output_type = ends
    Path(path).write_bytes(converter.convert())
    return path


def ask_lite(path, row, **options):
    """A new interpreter for each input."""
    interpreter = litert.Interpreter(str(path), **options)
    (given,), (answer,) = interpreter.get_input_details(), interpreter.get_output_details()
    interpreter.resize_tensor_input(given["index"], (1, *row.shape))
    interpreter.allocate_tensors()
    interpreter.set_tensor(given["index"], row[None].astype(given["dtype"]))
    interpreter.invoke()
    return interpreter.get_tensor(answer["index"])[0]


def ask_onnx(path, row, copies=1):
    session = onnxruntime.InferenceSession(path)
    return session.run(None, {session.get_inputs()[0].name: row[None].repeat(copies, 0)})[0][0]


def ask_torch(module, row, copies=1):
    with torch.no_grad():
        return module(torch.tensor(row[None].repeat(copies, 0))).reshape(copies, -1)[0].numpy()


def mlp(*between, seed=0):
    torch.manual_seed(seed)
    return nn.Sequential(nn.Flatten(), nn.Linear(32, 16), *between, nn.ReLU(), nn.Linear(16, 2))


def quantised(module):
    return torch.ao.quantization.quantize_dynamic(module)


class Squeezing(nn.Linear):
    def forward(self, values):
        return super().forward(values.flatten(1)).squeeze()


def in_training_mode():
    mode = torch.onnx.TrainingMode.TRAINING
    options = {"free_batch": False, "training": mode, "do_constant_folding": False}
    module = nn.Sequential(nn.BatchNorm1d(8), mlp())
    path = as_onnx(module, SIGNALS[:4], "m.onnx", **options)
    return path, lambda row: ask_onnx(path, row, 4)


def of_torch(module, copies=1):
    return module, lambda row: ask_torch(module, row, copies)


def exported(**options):
    return torch.export.export(mlp(), (torch.tensor(SIGNALS[:3]),), **options).module()


def of_keras():
    model = keras.Sequential([keras.Input((8, 4)), layers.Flatten(), layers.Dense(2)])
    return model, lambda row: model(row[None])[0]


def by_batch(values):
    return (values / np.abs(values).max()).reshape(len(values), -1)[:, :2]


def under_another_name():
    Path("m.lite").write_bytes((KERAS_2 / "lstm.tflite").read_bytes())
    return "m.lite", lambda row: ask_lite("m.lite", row)


RUNTIMES = {
    "keras": of_keras,
    "fused lstm": lambda: (x := KERAS_2 / "lstm.tflite", lambda row: ask_lite(x, row)),
    "lite by another suffix": under_another_name,
    "onnx": lambda: (x := as_onnx(mlp(), SIGNALS[:2], "m.onnx"), lambda row: ask_onnx(x, row)),
    "onnx in training mode": in_training_mode,
    "torch": lambda: of_torch(mlp()),
    "torch that squeezes": lambda: of_torch(Squeezing(32, 2)),
    "torch quantised by batch": lambda: of_torch(quantised(mlp())),
    "torch scripted and quantised": lambda: of_torch(torch.jit.script(quantised(mlp()))),
    "torch frozen": lambda: of_torch(torch.jit.freeze(torch.jit.script(mlp().eval()))),
    "torch exported": lambda: of_torch(exported(), 3),
    "torch exported for any batch": lambda: of_torch(
        exported(dynamic_shapes=({0: torch.export.Dim("batch")},))
    ),
    "function by batch": lambda: (by_batch, lambda row: by_batch(row[None])[0]),
}


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_every_runtime_answers_as_it_does_alone_and_every_find_holds(shell, runtime):
    source, ask = RUNTIMES[runtime]()
    truth = np.array([ask(row) for row in SIGNALS])
    model = dx.load_model(source, task="regression", input_shape=(8, 4))
    for _ in range(2):
        np.testing.assert_allclose(model.predict(SIGNALS), truth, atol=1e-5)
    models = [mlp(seed=1), source]
    suite = dx.generate(models, SIGNALS, dx.Unconstrained(), oracle=dx.Classes(), max_steps=20)
    assert len(suite) > 5
    assert [np.argmax(ask(row)) for row in suite.inputs] == suite.predictions[:, 1].tolist()
    assert dx.verify_suite(suite, models).problems == []


def test_a_keras_2_lstm_equals_its_export():
    result = dx.compare(
        KERAS_2 / "lstm.h5", KERAS_2 / "lstm.tflite", SIGNALS, labels=HALVES, search_seeds=0
    )
    assert result.disputed == 0
    assert result.scores.old[0] == result.scores.new[0] > 0.9


def test_a_model_that_answers_by_chance_or_by_its_batch_is_refused(shell):
    class Noise(nn.Module):
        def forward(self, values):
            return values + torch.randn_like(values)

    as_onnx(mlp(Noise()), SIGNALS[:2], "m.onnx")
    given = keras.Input((8, 4))
    flat, last = layers.Flatten()(given), layers.Dense(2)

    single = keras.Input((8, 4), batch_size=1)

    class Training(layers.BatchNormalization):
        def call(self, values):
            return super().call(values, training=True)

    for model, cause in [
        ("m.onnx", "the same input in two ways"),
        (keras.Model(given, last(Training()(flat))), "other inputs of a batch"),
        (keras.Sequential([single, layers.LSTM(2, stateful=True)]), "stateful=False"),
        (keras.Model(single, keras.ops.reshape(single, (1, 32))), "any size of batch"),
    ]:
        with pytest.raises(dx.InputError, match=cause):
            dx.compare(mlp(), model, SIGNALS, oracle=dx.Classes())


def bar_finder(order=(0, 1, 2)):
    """For pictures of any size, it says which third is the brightest."""

    given = keras.Input((None, None, 1))
    rows = keras.ops.mean(layers.AveragePooling2D((4, 1))(given), (2, 3))
    return keras.Model(given, keras.ops.softmax(keras.ops.take(rows, order, 1)))


def test_free_sizes_are_those_of_the_pictures(shell):
    data = bars(120, 1)
    save_pictures("in", data.inputs, data.labels)
    as_lite(bar_finder(), "old.tflite"), as_lite(bar_finder((0, 2, 1)), "new.tflite")
    truth = [
        np.mean([ask_lite(f"{x}.tflite", row).argmax() for row in data.inputs] == data.labels)
        for x in ("old", "new")
    ]
    assert truth[0] > 0.95 > 0.5 > truth[1]
    words = "old.tflite new.tflite --seeds in --labels folders --preprocess unit"
    assert shell.scores(words, 1) == pytest.approx(truth)
    assert shell.scores(f"{words} --input-shape 12 12 1", 1) == pytest.approx(truth)
    save_pictures("in", data.inputs[:1, :8], [0])
    assert "--input-shape" in shell.compare(words, 2)


def test_a_keras_model_with_free_sizes_takes_the_shape_that_is_given(shell):
    given = keras.Input((None, 4))
    keras.Model(given, layers.Dense(2, "softmax")(layers.GlobalMaxPooling1D()(given))).save(
        "m.keras"
    )
    np.save("s.npy", SIGNALS)
    assert "--input-shape" in shell("coverage m.keras s.npy", 2)
    assert "of 6 neurons" in shell("coverage m.keras s.npy --input-shape 8 4")


def colour_finders():
    """A CNN and a flattening MLP, both for channels first, that name the brightest channel."""
    cnn = nn.Sequential(nn.Conv2d(3, 3, 1, bias=False), nn.AdaptiveAvgPool2d(1), nn.Flatten())
    flat = nn.Sequential(nn.Flatten(), nn.Linear(48, 3, bias=False))
    cnn[0].weight.data = 20 * torch.eye(3)[..., None, None]
    flat[1].weight.data = torch.eye(3).repeat_interleave(16, 1)
    return cnn, flat


def test_a_pytorch_mlp_gets_its_channels_where_it_was_trained_to(rng):
    labels = np.arange(90) % 3
    pictures = np.uint8(rng.integers(100, size=(90, 4, 4, 3)) + 120 * np.eye(3)[labels, None, None])
    (cnn, flat), options = colour_finders(), {"preprocess": "unit", "labels": labels}
    for pair in ((cnn, flat), (flat, cnn)):
        result = dx.compare(*pair, pictures, **options, search_seeds=5)
        assert (result.scores.old[0], result.scores.new[0]) == (1, 1)
        assert dx.verify_suite(result.suite, pair).ok
    with pytest.raises(dx.InputError, match="channels first or last"):
        dx.compare(flat, flat, pictures, **options)
    told = dx.load_model(flat, channels="first")
    result = dx.compare(told, flat, pictures, **options, search_seeds=5)
    assert result.scores.new[0] == 1
    assert dx.verify_suite(result.suite, [flat, flat]).ok


def test_a_square_input_that_fits_only_turned_gets_a_question(shell, rng):
    convolution = layers.Conv1D(3, 1, use_bias=False)
    pooled = [layers.GlobalAveragePooling1D(), layers.Softmax()]
    model = keras.Sequential([keras.Input((6, 6)), convolution, *pooled])
    module = nn.Sequential(nn.Conv1d(6, 3, 1, bias=False), nn.AdaptiveAvgPool1d(1), nn.Flatten())
    module[0].weight.data = torch.tensor(convolution.kernel.numpy().T.copy())
    seeds = rng.normal(size=(200, 6, 6)).astype(np.float32)
    model.save("old.keras"), as_onnx(module, seeds[:2], "new.onnx"), np.save("s.npy", seeds)
    np.save("labels.npy", np.argmax(model(seeds), axis=1))
    words = "old.keras new.onnx --seeds s.npy --labels labels.npy"
    assert "as old.keras does with them first" in shell.compare(words, 2)
    assert shell.scores(f"{words} --channels last,first") == (1, 1)
    shell(f"compare {words} --channels last,first --search-seeds 5 --suite s.h5")
    shell("verify s.h5 old.keras new.onnx")


TABLE = np.random.default_rng(2).normal(size=(600, 3)).astype(np.float32)


@pytest.mark.parametrize(
    ("estimator", "options"),
    [
        (SVC(), {"zipmap": False}),
        (SVC(), None),
        (LinearSVC(), None),
        (LogisticRegression(), None),
        (MLPClassifier(8, learning_rate_init=0.05, random_state=0), {"zipmap": False}),
    ],
)
@pytest.mark.parametrize("classes", [(0, 1), ("no", "yes"), (-1, 1), (1, 2, 7)])
def test_scikit_learn_is_judged_by_its_own_labels(shell, estimator, options, classes):
    labels = np.array(classes)[np.digitize(TABLE[:, 0], [-0.3, 0.5][: len(classes) - 1])]
    spoiled = np.where(TABLE[:, 1] > 0, classes[0], labels)
    pair = [copy.deepcopy(estimator).fit(TABLE[:300], each[:300]) for each in (labels, spoiled)]
    for name, fitted in zip(("old", "new"), pair, strict=True):
        onnx.save(skl2onnx.to_onnx(fitted, TABLE[:1], options=options), f"{name}.onnx")
    pd.DataFrame(TABLE[300:], columns=[*"abc"]).assign(y=labels[300:]).to_csv("rows.csv")
    truth = [each.score(TABLE[300:], labels[300:]) for each in pair]
    assert shell.scores("old.onnx new.onnx --seeds rows.csv --labels y", 1) == pytest.approx(truth)
    scores = dx.compare(*pair, "rows.csv", labels="y").scores
    assert [scores.old[0], scores.new[0]] == pytest.approx(truth)


def test_an_estimator_gets_its_columns_by_name():
    frame = pd.DataFrame(TABLE, columns=[*"abc"])
    fitted = LinearRegression().fit(frame, values := frame.a * 3 + 0.1 * frame.b**2)
    result = dx.compare(fitted, fitted, frame[[*"cab"]], labels=values)
    assert result.scores.old[0] == pytest.approx(np.abs(fitted.predict(frame) - values).mean())


@pytest.mark.parametrize("runtime", ["onnx", "tflite", "torch", "keras"])
@pytest.mark.parametrize("outputs", [3, 1])
def test_outputs_that_may_be_values_are_not_passed_as_classes(shell, rng, runtime, outputs):
    kernel = rng.normal(size=(3, outputs))
    # Three linear values, or one between 0 and 1 that stays below a half.
    made = [(kernel, 0), (2 * kernel, 50)] if outputs > 1 else [(kernel / 9, -1), (kernel / 9, -2)]
    pair = []
    for name, (weights, bias) in zip(("old", "new"), made, strict=True):
        model = linear(
            weights, np.full(outputs, bias), "sigmoid" if outputs == 1 else None, with_loss=False
        )
        module = nn.Sequential(nn.Linear(3, outputs), *[nn.Sigmoid()] * (outputs == 1))
        module[0].weight.data, module[0].bias.data[:] = torch.tensor(np.float32(weights.T)), bias
        forms = {
            "onnx": lambda: as_onnx(module, TABLE[:2], f"{name}.onnx"),  # noqa: B023
            "tflite": lambda: as_lite(model, f"{name}.tflite"),  # noqa: B023
        }
        pair.append(
            forms[runtime]() if runtime in forms else module if runtime == "torch" else model
        )
    with pytest.raises(dx.InputError, match="--tolerance"):
        dx.compare(*pair, TABLE)
    with pytest.raises(dx.InputError, match="--tolerance"):
        dx.generate(pair, TABLE[:9], dx.Light(bounds=(-4, 4)), max_steps=3)
    assert dx.compare(*pair, TABLE, oracle=dx.Tolerance(0.05), search_seeds=0).disputed == 600


@pytest.mark.parametrize("shape", [(8, 4), (4, 4, 2), (32,)])
def test_the_task_is_asked_for_on_any_inputs_and_also_of_twins(shape):
    seeds = SIGNALS.reshape(-1, *shape)
    unstated = linear(np.ones((32, 2)), shape=shape, with_loss=False)
    for pair in ([mlp(), mlp(seed=1)], [mlp(), quantised(mlp())], [unstated, unstated]):
        pair = [dx.load_model(model, channels="last") for model in pair]
        with pytest.raises(dx.InputError, match="--task classes"):
            dx.generate(pair, seeds, dx.Unconstrained())
        with pytest.raises(dx.InputError, match="--task classes"):
            dx.compare(*pair, seeds)


@pytest.mark.parametrize(
    ("stated", "task"),
    [
        ({"config": SimpleNamespace(id2label={0: "a", 1: "b"}, problem_type=None)}, "classes"),
        ({"config": SimpleNamespace(id2label=[0, 1], problem_type="regression")}, "regression"),
        ({"pretrained_cfg": {"num_classes": 2}, "num_classes": 2}, "classes"),
        ({"pretrained_cfg": {"num_classes": 1000}, "num_classes": 2}, None),
    ],
)
def test_a_model_from_a_hub_states_its_task(stated, task):
    vars(module := mlp()).update(stated)
    model = dx.load_model(module, input_shape=(8, 4))
    assert (None if model.task_is_guessed else model.task) == task


def test_a_sigmoid_that_was_trained_for_its_value_is_a_regressor(shell):
    for name, bias in (("old", -1), ("new", -2)):
        (model := linear([[0.1], [0], [0]], [bias], "sigmoid")).compile(loss="mse")
        model.save(f"{name}.keras")
    np.save("s.npy", TABLE)
    assert dx.load_network("old.keras").regression
    assert "--tolerance" in shell.compare("old.keras new.keras --seeds s.npy", 2)


@pytest.mark.parametrize("as_file", [True, False])
def test_float64_is_kept(shell, as_file):
    times = 1.7e9 + np.arange(-40.0, 40)[:, None] + 0.5
    module, clock = nn.Linear(1, 2).double(), nn.Linear(1, 1).double()
    module.weight.data[:, 0] = torch.tensor([0.0, 1.0])
    module.bias.data = torch.tensor([1.7e9, 0], dtype=torch.float64)
    clock.weight.data[:], clock.bias.data[:] = 1, 2
    if as_file:
        module, clock = as_onnx(module, times[:2], "m.onnx"), as_onnx(clock, times[:2], "c.onnx")
    result = dx.compare(module, module, times, labels=times > 1.7e9, search_seeds=0)
    assert result.scores.old[0] == 1
    assert dx.compare(clock, clock, times, labels=times, search_seeds=0).scores.old[0] == 2


@pytest.mark.parametrize("ends", [tf.uint8, tf.int8])
def test_pixels_that_would_saturate_a_quantised_input_get_a_question(shell, ends):
    data = bars(90, 1)
    save_pictures("in", data.inputs, data.labels)
    model = linear(np.eye(3).repeat(48, 0), None, "softmax", (12, 12, 1))
    as_lite(model, "m.tflite", np.r_[data.inputs / 255, np.ones((1, 12, 12, 1))], ends)
    words = "m.tflite m.tflite --seeds in --labels folders --preprocess"
    assert "quantised for 0 to 1" in shell.compare(f"{words} none", 2)
    assert min(shell.scores(f"{words} unit")) > 0.95


class Overflowing(nn.Linear):
    """In 16 bits, it overflows where the second value is above 2."""

    def forward(self, values):
        return super().forward(values) + 0 * (values[:, 1:2].relu() * 32760).half().float()


def test_an_overflow_is_a_finding_that_names_its_inputs(shell):
    old, new = nn.Linear(3, 2, bias=False), Overflowing(3, 2, bias=False)
    old.weight.data = new.weight.data = torch.tensor([[0.0, 0, 0], [1, 1, 0]])
    as_onnx(new, TABLE[:2], "new.onnx")
    lost, labels = np.flatnonzero(TABLE[:, 1] > 2), TABLE[:, :2].sum(axis=1) > 0
    result = dx.compare(old, "new.onnx", TABLE, labels=labels, search_seeds=0)
    assert (result.regressed, result.scores.new[0]) == (True, 1)
    assert all(f"row {each}" in str(result) for each in lost[:10])

    sound = TABLE[:, 1] < 1.9
    free = dx.Unconstrained(bounds=([-4, -4, -4], [4, 400, 4]))
    result = dx.compare(old, "new.onnx", TABLE[sound], labels=labels[sound], constraint=free)
    assert result.outcome == "pass"
    assert f"NaN or infinity near {result.not_finite['search'][0]}" in str(result)
    assert dx.verify_suite(result.suite, [old, "new.onnx"]).ok
    suite = dx.generate([old, "new.onnx"], TABLE, dx.Unconstrained(), **BRIEFLY)
    assert set(lost) <= set(suite.not_finite())


class Encoder(nn.Module):
    def __init__(self, batch_first):
        super().__init__()
        torch.manual_seed(0)
        self.block = nn.TransformerEncoderLayer(4, 2, 6, batch_first=batch_first)
        self.last, self.axis = nn.Linear(4, 2), int(batch_first)

    def forward(self, values):
        return self.last(self.block(values.transpose(0, 1 - self.axis)).mean(self.axis))


def test_every_pytorch_layer_is_counted():
    normed = mlp()
    for layer in (normed[1], normed[3]):
        nn.utils.parametrizations.weight_norm(layer)
    for module, plain, count in [(normed, mlp(), 34), (Encoder(False), Encoder(True), 24)]:
        values = dx.activations(module, SIGNALS)
        assert values.shape == (80, count)
        np.testing.assert_allclose(values, dx.activations(plain, SIGNALS), atol=1e-4)
    assert dx.activations(quantised(mlp()), SIGNALS).shape == (80, 34)


def with_weights_beside(seed):
    Path(str(seed)).mkdir(exist_ok=True)
    stored = onnx.load(as_onnx(mlp(seed=seed), SIGNALS[:2], f"{seed}/m.onnx"))
    options = {"save_as_external_data": True, "location": "m.onnx.data", "size_threshold": 0}
    onnx.save(stored, f"{seed}/m.onnx", **options)
    return f"{seed}/m.onnx"


def with_other_packed_weights(seed, recurrent=False):
    torch.manual_seed(seed)
    return quantised(nn.Sequential(nn.LSTM(4, 2) if recurrent else nn.Linear(4, 2)))


@pytest.mark.parametrize(
    "make",
    [
        with_weights_beside,
        with_other_packed_weights,
        lambda seed: with_other_packed_weights(seed, recurrent=True),
        lambda seed: torch.jit.script(with_other_packed_weights(seed)),
        lambda seed: torch.jit.freeze(torch.jit.script(mlp(seed=seed).eval())),
    ],
)
def test_other_weights_have_another_checksum(shell, make):
    first, other = (dx.load_model(source := make(seed)).checksum for seed in (0, 1))
    assert first != other == dx.load_model(source).checksum


@pytest.mark.parametrize("owner", ["backends", "backends.cudnn", "backends.cuda.matmul"])
def test_the_users_precision_is_left_as_it_was(owner):
    def precisions():
        backends = torch.backends
        parts = backends, backends.cuda.matmul, backends.cudnn.rnn, backends.mkldnn.matmul
        return [each.fp32_precision for each in parts]

    switch, untouched = operator.attrgetter(owner)(torch), precisions()
    switch.fp32_precision = "ieee" if "cudnn" in owner else "tf32"
    try:
        before = precisions()
        assert len(dx.generate([mlp(), mlp(seed=1)], SIGNALS, dx.Unconstrained(), **BRIEFLY))
        assert precisions() == before
    finally:
        switch.fp32_precision = "none"
    assert precisions() == untouched


def test_inference_mode_and_autocast_around_a_search():
    pair = [mlp(), mlp(seed=1)]
    expected = dx.generate(pair, SIGNALS, dx.Unconstrained(), **BRIEFLY)
    with torch.inference_mode(), torch.autocast("cpu"):
        assert (
            dx.generate(pair, SIGNALS, dx.Unconstrained(), **BRIEFLY).inputs == expected.inputs
        ).all()
        with pytest.raises(dx.InputError, match="inference_mode"):
            dx.generate([mlp(), mlp(seed=1)], SIGNALS, dx.Unconstrained(), **BRIEFLY)


def test_a_dataset_or_a_loader_brings_its_labels():
    data, model = torch.utils.data, KERAS_2 / "lstm.h5"
    dataset = data.TensorDataset(torch.tensor(SIGNALS), torch.tensor(HALVES))
    expected = dx.compare(model, model, SIGNALS, labels=HALVES, search_seeds=0).scores.old[0]
    for given in (dataset, data.DataLoader(dataset, 7, shuffle=True)):
        assert dx.compare(model, model, given, search_seeds=0).scores.old[0] == expected


def test_a_suite_is_judged_by_the_kernels_that_it_records(cli, picture_models):
    as_lite(picture_models[0][0].model, "m.tflite", bars(50, 3).inputs, tf.uint8)
    options = "--constraint none --out s.h5 --kernels reference"
    cli(f"generate a.keras m.tflite --seeds seeds.npy {options}")
    suite, reference = dx.Suite.load("s.h5"), litert.OpResolverType.BUILTIN_REF
    assert (suite.models[1]["kernels"], len(suite) > 30) == ("reference", True)
    scale, zero = litert.Interpreter("m.tflite").get_input_details()[0]["quantization"]
    feeds = np.clip(np.rint(suite.inputs / scale) + zero, 0, 255)
    said = [ask_lite("m.tflite", x, experimental_op_resolver_type=reference) for x in feeds]
    assert np.argmax(said, axis=1).tolist() == suite.predictions[:, 1].tolist()
    cli("verify s.h5 a.keras m.tflite")


@needs_mirror
def test_finds_on_the_published_pair_hold_under_the_reference_kernels():
    source, export = (MIRROR / f"pairs/vww_96{end}" for end in (".h5", "_int8.tflite"))
    pictures = sorted((MIRROR / "imagenet/val").iterdir())[:20]
    models = [source, dx.load_model(export, kernels="reference")]
    suite = dx.generate(models, pictures, dx.Unconstrained(), preprocess="unit")
    options = {"experimental_op_resolver_type": litert.OpResolverType.BUILTIN_REF}
    said = [ask_lite(export, row - 128.0, **options).argmax() for row in suite.inputs]
    assert (len(suite) > 15, said) == (True, suite.predictions[:, 1].tolist())
