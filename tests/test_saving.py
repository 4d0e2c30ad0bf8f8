"""No find is lost, however a search ends."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from outside import Linear

import deepxplore as dx
from deepxplore.search import engine
from deepxplore.search.run import Run

pytestmark = pytest.mark.xdist_group("search")
GENERATE = "generate a.keras b.h5 --seeds seeds.npy --constraint occlusion --out suite.h5"


def test_an_export_keeps_the_suite_in_its_folder(cli):
    command = f"{GENERATE.replace('suite.h5', 'run1/suite.h5')} --export run1"
    cli(command)
    cli(f"{command} --force --max-steps 2")
    names = {path.name for path in Path("run1").iterdir()}
    assert {"suite.h5", "suite.html"} < names
    assert len(names) == len(dx.Suite.load("run1/suite.h5")) + 4  # with the export's record
    assert "in the way of" in cli(f"{GENERATE} --export suite.html", 2)


def test_models_in_dispute_on_every_seed_fail(cli, picture_models):
    from deepxplore.networks.backend import keras

    rotated = keras.saving.load_model("a.keras")
    last = rotated.layers[-1]
    last.set_weights([np.roll(weights, 1, -1) for weights in last.get_weights()])
    rotated.save("rotated.keras")
    said = cli(f"{GENERATE.replace('b.h5', 'rotated.keras')} --fail-on-difference", 1)
    assert "On 60 of the seeds" in said


def test_sigterm_is_ctrl_c_and_the_same_command_goes_on(cli, monkeypatch):
    step = Run.step

    def step_then_end(run):
        step(run)
        if run.progress.found:
            assert signal.getsignal(signal.SIGTERM) != signal.SIG_DFL
            signal.raise_signal(signal.SIGTERM)

    command = f"{GENERATE} --batch-size 4"
    with monkeypatch.context() as patch:
        patch.setattr(Run, "step", step_then_end)
        cli(command, 130)
    assert 0 < dx.Suite.load("suite.h5").summary()["seeds"] < 60
    assert "another search, not yet finished" in cli(f"{command} --seed 1", 2)
    cli(command)
    assert "going on from" in cli.notices
    assert dx.Suite.load("suite.h5").summary()["seeds"] == 60
    assert "it exists" in cli(command, 2)


class Counting(Linear):
    """It ends the search once it has answered for `most` inputs."""

    answered, most, kills = 0, np.inf, False

    def predict(self, inputs):
        self.answered += len(inputs)
        if self.answered > self.most:
            if self.kills:
                os.kill(os.getpid(), signal.SIGKILL)
            self.most = np.inf  # Ctrl-C is pressed once
            raise KeyboardInterrupt
        return super().predict(inputs)


def search(most=np.inf, kills=False, **options):
    rng = np.random.default_rng(0)
    kernel = rng.normal(size=(30, 3)) / 300
    models = [Counting(kernel + rng.normal(size=(30, 3)) / 900, np.zeros(3)) for _ in range(2)]
    models[0].most, models[0].kills = most, kills
    seeds = rng.integers(0, 140, (120, 30), np.uint8)
    suite = dx.generate(models, seeds, dx.Unconstrained(), batch_size=16, max_steps=15, **options)
    return suite, models[0].answered


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"search": "paper", "threshold": 0.8, "block": 5, "lambda2": 0.01},
        {"search": "released", "cycles": 2},
        {"search": "paper", "step_budget": 500},
    ],
)
def test_a_search_that_is_stopped_again_and_again_ends_the_same(tmp_path, options):
    whole, passes = search(**options)
    for stops in range(20):
        try:
            suite, _ = search(passes * 0.55, out=tmp_path / "s.h5", **options)
            break
        except dx.Interrupted:
            assert stops < 19
    assert stops
    assert suite.to_bytes() == whole.to_bytes() == (tmp_path / "s.h5").read_bytes()


def test_a_killed_search_has_its_finds_and_goes_on(tmp_path):
    whole, passes = search()
    program = (
        "import sys, test_saving as t; t.engine.SAVE_SECONDS = 0; t.engine.SEARCH_TO_SAVE = 0\n"
        f"t.search({passes * 0.8}, kills=True, out=sys.argv[1])"
    )
    command = [sys.executable, "-c", program, tmp_path / "s.h5"]
    assert subprocess.run(command, cwd=Path(__file__).parent).returncode == -signal.SIGKILL
    assert len(dx.Suite.load(tmp_path / "s.h5")) > len(whole) / 2
    suite, again = search(out=tmp_path / "s.h5")
    assert again < passes / 2
    assert suite.to_bytes() == whole.to_bytes()
    assert engine.SAVE_SECONDS <= 60


def test_what_cannot_be_stored_is_refused_before_the_search():
    class Wordy(dx.Method):
        def place(self, seeds, draws):
            return {"mood": np.array(["calm"] * len(seeds), str)}

    with pytest.raises(dx.InputError, match="cannot store `mood`"):
        search(20, search=Wordy())
