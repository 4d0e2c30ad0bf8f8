import numpy as np
import pytest
from support import run_pipeline

from deepxplore.cli.main import main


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
def cli(picture_models, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    networks, seeds = picture_models
    for network, name in zip(networks, ("a.keras", "b.h5", "c.keras"), strict=True):
        network.model.save(name)
    np.save("seeds.npy", seeds)

    def run(command, status=0):
        capsys.readouterr()
        assert main(command.split()) == status, capsys.readouterr()
        output = capsys.readouterr()
        run.notices = output.err
        return output.err if status == 2 else output.out

    return run
