"""Choosing, sharing and checking GPUs. All of them are stubs."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import run_pipeline

from deepxplore import Network, files
from deepxplore.errors import InputError
from deepxplore.networks import keras_network
from deepxplore.networks.backend import keras, tf
from deepxplore.reproduction.pipeline import gpu_check, gpus
from deepxplore.reproduction.pipeline.job import Spec
from deepxplore.reproduction.pipeline.provenance import environment

JOB = [sys.executable, "-m", "deepxplore.reproduction.pipeline", "--log", "log", "--record", "r"]
FETCH = ("results/run.json", "--config", "datasets=pdf", "offline=true")


@pytest.fixture
def failing_driver(tmp_path, monkeypatch):
    files.write_text(program := tmp_path / "bin/nvidia-smi", "#!/bin/sh\nexit 9\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.delenv(gpus.VISIBLE, raising=False)


@pytest.fixture
def no_real_gpu():
    if tf.config.list_physical_devices("GPU"):
        pytest.skip("this machine has a GPU")


def test_a_gpu_counts_only_if_tensorflow_can_use_it(
    failing_driver, no_real_gpu, monkeypatch, capsys
):
    assert gpus.chosen_gpus("auto") == []
    monkeypatch.setattr(gpus, "PROBE", "raise SystemExit('no kernel for this GPU')")
    assert gpus.chosen_gpus("auto") == []
    assert "can use no GPU: no kernel for this GPU" in capsys.readouterr().err
    monkeypatch.setattr(gpus, "PROBE", "print(2)")
    assert (gpus.chosen_gpus("auto"), gpus.chosen_gpus("cpu")) == (["0", "1"], [])
    monkeypatch.setenv(gpus.VISIBLE, "5,GPU-ab")
    assert gpus.chosen_gpus("gpu") == ["5", "GPU-ab"]


def test_device_gpu_without_one_stops_the_run_before_any_job(tmp_path):
    done = run_pipeline(tmp_path, *FETCH, "device=gpu", CUDA_VISIBLE_DEVICES="")
    assert done.returncode == 2
    assert "TensorFlow can use no GPU here" in done.stdout
    assert not (tmp_path / "results/data").exists()


@pytest.mark.parametrize(("resources", "limit"), [("mem_mb=9000", 1), ("gpu=3", 3)])
def test_the_limit_on_gpu_jobs_survives_a_users_other_resources(tmp_path, resources, limit):
    snakefile = Path(__file__).parents[1] / "Snakefile"
    (tmp_path / "Limit").write_text(
        f"include: {str(snakefile)!r}\n"
        "onsuccess:\n    print('limit', workflow.scheduler.global_resources['gpu'])\n"
    )
    options = ("--snakefile", "Limit", "--resources", resources)
    done = run_pipeline(tmp_path, *FETCH, *options, CUDA_VISIBLE_DEVICES="")
    assert f"limit {limit}" in done.stdout


def test_each_job_has_a_gpu_to_itself(tmp_path, monkeypatch):
    monkeypatch.setenv(gpus.SHARED, "3,7")
    monkeypatch.setenv(gpus.VISIBLE, "3,7")
    with gpus.own_gpu(tmp_path):
        assert os.environ[gpus.VISIBLE] == "3"
        with gpus.own_gpu(tmp_path):
            assert os.environ[gpus.VISIBLE] == "7"
    with gpus.own_gpu(tmp_path):
        assert os.environ[gpus.VISIBLE] == "3"


def test_a_job_sees_no_gpu_unless_granted_one_and_records_what_it_used(tmp_path, no_real_gpu):
    (tmp_path / "stage.py").write_text(
        f"import os\ndef run(job): print([os.getenv({gpus.VISIBLE!r})])"
    )
    command = [*JOB, "--job", Spec(["stage"], "", 1, str(tmp_path), None, False).to_json()]
    options = {"cwd": tmp_path, "env": os.environ | {gpus.VISIBLE: "3"}, "text": True}
    subprocess.run([*command, "--gpu", "0"], check=True, **options)
    assert (tmp_path / "log").read_text().strip() == "['']"
    assert json.loads((tmp_path / "r").read_text())["hardware"]["device"] == "CPU"
    assert environment("Tesla T4")["hardware"].items() >= {("gpu", True), ("device", "Tesla T4")}

    granted = subprocess.run([*command, "--gpu", "1"], capture_output=True, **options)
    assert granted.returncode == 2
    assert "TensorFlow can use no GPU here" in granted.stderr


def test_a_gpu_must_repeat_the_cpus_search_once(tmp_path, monkeypatch):
    cpu = gpu_check.fixed_search("/CPU:0")
    assert len(set(cpu.ends[:, 1])) > 5  # attempts end at many steps, so that a fault shows
    outcomes = {"/CPU:0": cpu}
    monkeypatch.setattr(gpu_check, "fixed_search", outcomes.get)
    monkeypatch.setattr(gpu_check, "gpu_name", lambda: "Tesla T4")
    for wrong, how in (
        (cpu._replace(logits=cpu.logits.astype("float16")), "their logits differ"),  # as TF32
        (cpu._replace(ends=cpu.ends + 1), "only 0 of 48 attempts"),
    ):
        outcomes["/GPU:0"] = wrong
        with pytest.raises(InputError, match=f"Tesla T4: .*{how}.* `device: cpu`"):
            gpu_check.checked_gpu(tmp_path)
    outcomes["/GPU:0"] = cpu._replace(logits=cpu.logits * (1 + 1e-6))
    assert gpu_check.checked_gpu(tmp_path) == "Tesla T4"
    outcomes.clear()
    assert gpu_check.checked_gpu(tmp_path) == "Tesla T4"


def test_tf32_is_off():
    assert not tf.config.experimental.tensor_float_32_execution_enabled()


def test_batches_grow_with_the_gpus_memory(monkeypatch):
    layers = [keras.layers.Conv2D(64, 1), keras.layers.GlobalMaxPooling2D(), keras.layers.Dense(3)]
    model, sizes = keras.Sequential([keras.Input((128, 128, 3)), *layers]), []
    for gigabytes in (0, 4, 16):
        monkeypatch.setattr(keras_network, "gpu_memory", lambda size=gigabytes: size * 2**30)
        sizes.append(Network(model).batch_size)
    assert sizes == [3, 80, 320]
