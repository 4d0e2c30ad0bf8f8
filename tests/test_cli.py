import json
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from PIL import Image
from small_models import linear

import deepxplore as dx
from deepxplore.cli.main import main
from deepxplore.cli.reproduce import snakemake_arguments
from deepxplore.io.load import load_inputs
from deepxplore.networks.backend import keras
from deepxplore.search.progress import Progress

pytestmark = pytest.mark.xdist_group("search")
GENERATE = "generate a.keras b.h5 --seeds seeds.npy --constraint occlusion --out suite.h5"


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "deepxplore", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "generate" in done.stdout
    assert not any(name in done.stderr for name in ("numpy", "tensorflow", "pandas"))


def test_coverage(cli, picture_models):
    networks, seeds = picture_models
    command = "coverage a.keras seeds.npy --threshold 0.5 --top-k 1 --reference seeds.npy"
    result, expected = (
        json.loads(cli(f"{command} --json")),
        dx.Coverage(networks[0], 0.5).update(seeds),
    )
    assert (result["neurons"], result["covered"]) == (3 + 3 + 24 + 3, expected.covered.sum())
    assert sum(len(layer["never_active"]) for layer in result["layers"]) == 33 - result["covered"]
    assert result["boundary"] == 1
    assert "left out: only rescales" in cli(command)


def test_generate_export_and_verify(cli, tmp_path):
    counts = json.loads(cli(f"{GENERATE} --json --export pictures"))
    suite = dx.Suite.load("suite.h5")
    assert counts["found"] == len(suite) > 0
    assert set(counts) >= {"seeds", "disputed", "found", "seed_steps", "search_seconds"}
    assert counts["model_passes"] >= counts["seed_steps"]
    assert (load_inputs(tmp_path / "pictures", (12, 12, 1)).rows[:] == suite.inputs).all()
    assert len(list(tmp_path.glob("pictures/*.png"))) == len(suite)
    page = (tmp_path / "suite.html").read_text()
    assert page.count("<article") == len(suite) + counts["disputed"]
    assert not cli.notices  # no progress bar in a log
    assert "The suite verifies" in cli("verify suite.h5 a.keras b.h5")

    assert "it exists" in cli(GENERATE, 2)
    cli(f"{GENERATE} --force --fail-on-difference", 1)
    assert f"Agree now: {len(suite)} (rows 0, 1" in cli("verify suite.h5 a.keras a.keras", 1)
    cli("verify suite.h5 a.keras a.keras --fail-on-difference", 0)
    cli("verify suite.h5 a.keras b.h5 --fail-on-difference", 1)


def test_a_table_with_rules_a_sigmoid_and_hostile_names(cli, tmp_path):
    linear([[0.3], [0.1]], [-4], "sigmoid").save("sigmoid.keras")
    linear([[0, 0.1], [0, 0.1]], [0, -4]).save("logits.keras")
    (tmp_path / "rows.csv").write_text("id;=cmd;<b>x\nr1;1;0,1\nr2;5;0,7\n")
    (tmp_path / "rules.csv").write_text(
        "feature,type,may,max\n=cmd,int,increase,30\n<b>x,float,stay\n"
    )
    cli(
        "generate sigmoid.keras logits.keras --seeds rows.csv --ignore-column id --target 0 "
        "--constraint features --rules rules.csv --out t.h5 --export found.csv"
    )
    # 0.3 x 14 is the first count to pass 4 less a tenth of the second feature.
    assert (tmp_path / "found.csv").read_text().split() == ["'=cmd,<b>x", "14,0.1", "14,0.7"]
    assert "<b>x" not in (tmp_path / "t.html").read_text()


def test_ctrl_c_writes_what_was_found(cli, monkeypatch):
    commit = Progress.commit

    def commit_then_stop(progress):
        commit(progress)
        if progress.found:
            raise KeyboardInterrupt

    monkeypatch.setattr(Progress, "commit", commit_then_stop)
    cli(f"{GENERATE} --batch-size 4", 130)
    assert 0 < dx.Suite.load("suite.h5").summary()["seeds"] < 60
    cli("verify suite.h5 a.keras b.h5")


def on_pictures(*layers):
    start = [keras.Input((12, 12, 1)), keras.layers.Rescaling(1 / 255), keras.layers.Flatten()]
    return keras.Sequential([*start, *layers])


def two_inputs():
    inputs = [keras.Input((12, 12, 1)) for _ in range(2)]
    return keras.Model(inputs, keras.layers.Flatten()(keras.layers.Add()(inputs)))


def rounded():
    model = on_pictures(keras.layers.Dense(3))
    return keras.Model(model.inputs[0], keras.ops.round(model.outputs[0]))


def not_a_number():
    return on_pictures(
        keras.layers.Dense(3, kernel_initializer=keras.initializers.Constant(np.inf))
    )


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (two_inputs, "2 inputs"),
        (lambda: on_pictures(keras.layers.Dense(5)), "numbers of classes or outputs: 3 and 5"),
        (
            lambda: keras.Sequential([keras.Input((9, 9, 1)), *on_pictures().layers]),
            "takes inputs of shape (9, 9, 1)",
        ),
        (lambda: on_pictures(keras.layers.Lambda(lambda x: x)), "Python code"),
        (lambda: linear(np.ones((144, 3)), shape=(12, 12, 1)), "--preprocess"),
        (rounded, "no gradient"),
        (not_a_number, "NaN"),
    ],
)
def test_models_that_cannot_work_say_why(cli, tmp_path, build, message):
    build().save("bad.keras")
    error = cli(GENERATE.replace("b.h5", "bad.keras"), 2)
    assert "bad.keras" in error
    assert message in error
    assert not (tmp_path / "suite.h5").exists()


def test_other_bad_input(cli, picture_models, tmp_path):
    picture_models[0][0].model.save_weights("only.weights.h5")
    (tmp_path / "cut.keras").write_bytes((tmp_path / "a.keras").read_bytes()[:500])
    (tmp_path / "folder").mkdir()
    Image.new("L", (12, 12)).save("folder/fine.png")
    (tmp_path / "folder/broken.png").write_text("no picture")
    on_pictures(keras.layers.Dense(1)).save("regressor.keras")
    for old, new, message in [
        ("b.h5", "only.weights.h5", "weights only"),
        ("b.h5", "cut.keras", "cut.keras: it is damaged"),
        ("b.h5", "absent.keras", "no such file"),
        ("b.h5", "", "at least two"),
        ("a.keras b.h5", "regressor.keras regressor.keras", "--tolerance"),
        ("seeds.npy", "folder", "broken.png: this picture cannot be read"),
        ("suite.h5", "suite.h5 --target 2", "from 0 to 1"),
        ("suite.h5", "suite.h5 --size 13", "does not fit"),
        ("suite.h5", "b.h5 --force", "one of the inputs"),
        ("suite.h5", "suite.h5 --force --export folder", "other files"),
    ]:
        assert message in cli(GENERATE.replace(old, new), 2)
    assert "not a suite" in cli("verify b.h5 a.keras b.h5", 2)


def test_a_model_archive_cannot_write_outside_its_folder(cli, tmp_path):
    with zipfile.ZipFile("a.keras", "a") as archive:
        archive.writestr(f"assets/../../../../../../../../{tmp_path}/escaped", "x")
        archive.writestr("../escaped", "x")
    assert main(["coverage", "a.keras", "seeds.npy"]) in (0, 2)
    assert not (tmp_path / "escaped").exists()
    assert not (tmp_path.parent / "escaped").exists()


def test_an_overlay_joins_the_users_config_and_targets_are_not_swallowed(monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    assert snakemake_arguments([])[-2:] == ["--cores", "2"]
    monkeypatch.setattr("os.cpu_count", lambda: 16)
    words = snakemake_arguments(["demo", "table01", "--configfile=mine.yaml"])
    assert words[-6:-2] == ["--cores", "4", "table01", "--configfile"]
    assert words[-2].endswith("overlays/demo.yaml")
    assert words.count("--configfile") == 1
