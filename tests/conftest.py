import numpy as np
import pytest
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
