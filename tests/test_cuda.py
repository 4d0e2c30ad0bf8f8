"""PyTorch on a real GPU. It needs no TensorFlow: pytest --noconftest tests/test_cuda.py"""

import copy

import numpy as np
import pytest

import deepxplore as dx

torch = pytest.importorskip("torch")
nn = torch.nn
pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


class Recurrent(nn.Module):
    def __init__(self):
        super().__init__()
        self.lstm, self.last = nn.LSTM(4, 64, batch_first=True), nn.Linear(64, 2)

    def forward(self, values):
        return 20 * self.last(self.lstm(values)[0][:, -1])


def convolutional():
    convolutions = [nn.Conv2d(3, 64, 3), nn.ReLU(), nn.Conv2d(64, 64, 3), nn.BatchNorm2d(64)]
    return nn.Sequential(*convolutions, nn.Flatten(), nn.Linear(64 * 144, 2))


@pytest.fixture(params=["untouched", "old switch", "new switch"])
def tf32(request):
    """Gives a function that reads the user's setting."""
    if request.param == "old switch":
        torch.set_float32_matmul_precision("high")
        yield torch.get_float32_matmul_precision
        torch.set_float32_matmul_precision("highest")
    else:
        torch.backends.fp32_precision = "tf32" if request.param == "new switch" else "none"
        yield lambda: torch.backends.cudnn.conv.fp32_precision
        torch.backends.fp32_precision = "none"


@pytest.mark.parametrize(("make", "shape"), [(Recurrent, (8, 4)), (convolutional, (16, 16, 3))])
def test_a_gpu_gives_the_cpus_answers_and_its_finds_hold_there(tf32, make, shape):
    torch.manual_seed(0)
    on_cpu, setting = [make(), make()], tf32()
    on_gpu = [copy.deepcopy(each).cuda() for each in on_cpu]
    seeds = np.random.default_rng(0).normal(size=(200, *shape)).astype(np.float32)
    gpu, cpu = (dx.load_model(x[0], task="regression", input_shape=shape) for x in (on_gpu, on_cpu))
    np.testing.assert_allclose(gpu.predict(seeds), cpu.predict(seeds), atol=3e-5)
    weights = np.tile(np.float32([1, -1]), (200, 1))
    ours, theirs = (each.gradient(seeds, weights) for each in (gpu, cpu))
    assert np.abs(ours - theirs).mean() < 1e-4 * np.abs(theirs).mean()
    assert gpu.rows_at_once > 1

    suite = dx.generate(on_gpu, seeds, dx.Unconstrained(), oracle=dx.Classes(), lambda2=0.1)
    assert len(suite) > 20
    assert dx.verify_suite(suite, on_cpu).problems == []
    assert (tf32(), on_gpu[0].training, torch.backends.cudnn.enabled) == (setting, True, True)
