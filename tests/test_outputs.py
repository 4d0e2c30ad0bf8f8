"""An output replaces only what its own job wrote, and tells of no folder of the machine's."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import save_pictures
from outside import Linear
from small_models import bars

import deepxplore as dx
from deepxplore import files
from deepxplore.networks.backend import keras
from deepxplore.search.run import Run

GENERATE = "generate a.keras b.h5 --seeds seeds.npy --constraint occlusion --max-steps 9"
COMPARE = "compare a.keras b.h5 --seeds seeds.npy --search-seeds 3 --max-disputed 0.9"
PRECIOUS = "a,b\n1,2\n"


def stopped(cli, monkeypatch, command):
    step = Run.step

    def step_then_stop(run):
        step(run)
        if run.progress.found:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Run, "step", step_then_stop)
        cli(command, 130)


def test_a_search_that_goes_on_replaces_only_its_own_files(cli, monkeypatch):
    command = f"{GENERATE} --batch-size 4 --out s.h5 --export"
    stopped(cli, monkeypatch, f"{command} own.csv")
    Path("precious.csv").write_text(PRECIOUS)
    assert "precious.csv: it exists" in cli(f"{command} precious.csv", 2)
    written = Path("own.csv").read_bytes()
    Path("own.csv").write_text(PRECIOUS)
    assert "own.csv: it exists" in cli(f"{command} own.csv", 2)
    assert Path("precious.csv").read_text() == Path("own.csv").read_text() == PRECIOUS
    Path("own.csv").write_bytes(written)
    cli(f"{command} own.csv")
    assert len(pd.read_csv("own.csv")) == len(dx.Suite.load("s.h5")) > 10


def test_no_job_replaces_anothers_file(cli):
    cli(f"{GENERATE} --out suite.h5 --export finds")
    cli(f"{COMPARE} --out report.html --suite compared.h5")
    Path("precious.csv").write_text(PRECIOUS)
    before = {path: path.read_bytes() for path in files.visible_files(Path())}
    other = dx.generate(["a.keras", "c.keras"], "seeds.npy", dx.Light(), max_steps=3)
    for words in ("--out suite.html", "--suite suite.h5", "--export finds"):
        assert "it exists" in cli(f"{COMPARE} {words}", 2)
    assert "it exists" in cli(f"{COMPARE.replace('b.h5', 'c.keras')} --out report.html", 2)
    for write, name in [
        (dx.export_suite, "precious.csv"),
        (dx.export_suite, "finds"),
        (dx.write_report, "suite.html"),
        (dx.Suite.save, "suite.h5"),
        (dx.Suite.save, "b.h5"),
    ]:
        with pytest.raises(dx.InputError, match="it exists"):
            write(other, name)
    assert {path: path.read_bytes() for path in files.visible_files(Path())} == before

    cli(f"{COMPARE} --out report.html --suite compared.h5")
    own = dx.Suite.load("suite.h5")
    dx.export_suite(own, "finds"), dx.write_report(own, "suite.html"), own.save("suite.h5")
    dx.export_suite(other, "precious.csv", force=True)
    assert len(pd.read_csv("precious.csv")) == len(other)


def test_a_second_search_on_one_file_is_refused(tmp_path, rng):
    seeds, out = rng.integers(99, size=(9, 2), dtype=np.uint8), tmp_path / "s.h5"
    pair = [Linear([[0, 0.2], [0, 0]], [0, -level]) for level in (20, 25)]

    class StartsAnother(dx.Method):
        def move(self, walk, gradient, constraint, step):
            with pytest.raises(dx.InputError, match="another search is writing it"):
                dx.generate(pair, seeds, constraint, out=out)
            return constraint.move(walk, np.sign(gradient), step)

    suite = dx.generate(
        pair, seeds, dx.Unconstrained(), search=StartsAnother(), max_steps=2, out=out
    )
    assert (dx.Suite.load(out).settings, [*tmp_path.iterdir()]) == (suite.settings, [out])


def test_the_same_command_finishes_what_could_not_be_written(cli, monkeypatch):
    write = files.write_text

    def with_a_full_disk(path, text):
        if path.suffix == ".html":
            raise OSError(28, "No space left on device")
        write(path, text)

    with monkeypatch.context() as patch:
        patch.setattr(files, "write_text", with_a_full_disk)
        assert "the disk is full" in cli(f"{GENERATE} --out s.h5", 2)
    found = len(dx.Suite.load("s.h5"))
    assert json.loads(cli(f"{GENERATE} --out s.h5 --json"))["model_passes"] == 0
    assert (Path("s.html").exists(), len(dx.Suite.load("s.h5"))) == (True, found)


def test_exported_finds_are_not_read_as_seeds(cli):
    save_pictures("d", bars(30, 2).inputs, bars(30, 2).labels)
    command = GENERATE.replace("seeds.npy", "d") + " --out s.h5 --export d/finds --force --json"
    assert [json.loads(cli(command))["seeds"] for _ in range(2)] == [30, 30]
    assert len([*Path("d/finds").glob("*.png")]) > 5


def test_a_loader_counts_exported_classes_as_the_models_do(cli):
    cli(f"{GENERATE} --out s.h5 --export finds --classes zero,one,two")
    loaded = keras.utils.image_dataset_from_directory(
        "finds", shuffle=False, batch_size=None, verbose=False
    )
    suite = dx.Suite.load("s.h5")
    for path, (_, label) in zip(loaded.file_paths, loaded, strict=True):
        assert label == suite.seed_predictions[int(re.search(r"row(\d+)", path)[1]), 0]
    assert loaded.class_names == ["0-zero", "1-one", "2-two"]


def test_no_output_holds_an_absolute_path(cli, tmp_path):
    data = bars(30, 2)
    save_pictures("d", data.inputs, data.labels)
    pictures = sorted(tmp_path.glob("d/*/*.png"))
    result = dx.compare(
        tmp_path / "a.keras", tmp_path / "b.h5", pictures, labels="folders", search_seeds=4
    )
    dx.write_report(result, "out/r.html"), dx.export_suite(result.suite, "out/finds")
    result.suite.save("out/s.h5")
    loaded = dx.Suite.load("out/s.h5")
    assert (loaded.seed_names[0].count("/"), loaded.models[0]["name"]) == (1, "a.keras")
    for path in (x for x in Path("out").rglob("*") if x.is_file()):
        assert tmp_path.name.encode() not in path.read_bytes(), path


def test_paths_are_cut_and_all_else_is_left():
    text = "Put it in /home/jo doe/data/x.csv, from https://a.org/b/c or data/b/c (/srv/d/e)."
    assert files.without_folders("Put it in /home/jo doe/data/x.csv.") == "Put it in x.csv."
    assert "https://a.org/b/c or data/b/c (e)." in files.without_folders(text)
    assert files.shortened(["/a/v1/m.h5", "/a/v2/m.h5", "x/y"]) == ["v1/m.h5", "v2/m.h5", "x/y"]


def test_verify_fails_on_seeds_that_are_still_in_dispute(cli):
    rotated = keras.saving.load_model("a.keras")
    last = rotated.layers[-1]
    last.set_weights([np.roll(weights, 1, -1) for weights in last.get_weights()])
    rotated.save("rotated.keras")
    cli(f"{GENERATE.replace('b.h5', 'rotated.keras')} --out s.h5")
    assert not len(dx.Suite.load("s.h5"))
    assert "as they are: 60" in cli("verify s.h5 a.keras rotated.keras --fail-on-difference", 1)
    cli("verify s.h5 a.keras a.keras --fail-on-difference", 0)


FAILING = """
import numpy as np

def make():
    def answer(pictures):
        if pictures.max() > 200:
            raise ZeroDivisionError("too bright")
        return np.tile([0.8, 0.1, 0.1], (len(pictures), 1))
    return answer
"""


def test_a_model_that_raises_in_a_search_gets_a_message(cli):
    Path("failing.py").write_text(FAILING)
    options = "--seeds seeds.npy --preprocess none"
    said = cli(f"generate a.keras failing:make {options} --constraint light --out s.h5", 2)
    assert "failing:make: it failed on an input (ZeroDivisionError: too bright)" in said
    said = cli(f"compare a.keras failing:make {options} --constraint light --max-disputed 0", 1)
    assert "Nothing was searched. failing:make: it failed" in said
