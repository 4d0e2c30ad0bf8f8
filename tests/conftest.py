import os

# Each worker has one core, and PyTorch's threads would spin while they wait for a second.
os.environ.setdefault("OMP_NUM_THREADS", "1")

import numpy as np
import pytest
from commands import Shell
from support import run_pipeline


@pytest.fixture(scope="session")
def picture_models():
    """Three small, different classifiers of 12x12 pictures, and pictures to search from."""
    from small_models import trained_classifiers

    return trained_classifiers()


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The folder of one whole demo run. Its name has spaces on purpose."""
    folder = tmp_path_factory.mktemp("a demo run")
    done = run_pipeline(folder, "demo")
    assert done.returncode == 0, done.stdout[-4000:]
    (folder / "output.txt").write_text(done.stdout)
    return folder


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def shell(tmp_path, monkeypatch, capsys):
    """Runs commands in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return Shell(capsys)


@pytest.fixture
def cli(shell, picture_models):
    """The same, in a folder with three models and their seeds."""
    networks, seeds = picture_models
    for network, name in zip(networks, ("a.keras", "b.h5", "c.keras"), strict=True):
        network.model.save(name)
    np.save("seeds.npy", seeds)
    return shell


@pytest.fixture
def torch():
    return pytest.importorskip("torch")
