import dataclasses

import h5py
import numpy as np
import pytest

import deepxplore as dx
from deepxplore.suites.suite import ROW_FIELDS, merge

pytestmark = pytest.mark.xdist_group("search")


@pytest.fixture(scope="module")
def suites(picture_models):
    constraints = (dx.Occlusion(5), dx.Light(), dx.Dirt(4))
    found = {c.name: dx.generate(*picture_models, c, search="paper") for c in constraints}
    return found | {
        "released": dx.generate(*picture_models, dx.Dirt(4, unit=255), search="released")
    }


def test_a_suite_comes_back_whole_and_its_bytes_repeat(suites, tmp_path):
    suite = suites["occlusion"]
    suite.save(tmp_path / "a.h5")
    loaded = dx.Suite.load(tmp_path / "a.h5")
    for name in ROW_FIELDS:
        assert np.array_equal(getattr(loaded, name), getattr(suite, name))
    assert (loaded.settings, loaded.models) == (suite.settings, suite.models)
    loaded.save(tmp_path / "b.h5")
    assert (tmp_path / "a.h5").read_bytes() == (tmp_path / "b.h5").read_bytes()


def test_a_suite_with_nothing_found_saves_merges_and_verifies(suites, picture_models, tmp_path):
    networks, seeds = picture_models
    dx.generate(networks[:1] * 3, seeds, dx.Occlusion(5), max_steps=2).save(tmp_path / "a.h5")
    empty = dx.Suite.load(tmp_path / "a.h5")
    assert len(empty) == 0
    assert dx.verify_suite(empty, networks[:1] * 3).ok
    both = merge([suites["occlusion"], empty])
    assert both.summary()["seeds"] == 120
    assert dx.verify_suite(both, networks).ok


def brighter_corners(suite):
    inputs = suite.inputs.copy()
    inputs[0, ::11, ::11] = 254
    return {"inputs": inputs}


@pytest.mark.parametrize(
    ("name", "edit", "complaint"),
    [
        ("occlusion", brighter_corners, "breaks the constraint: 1 of"),
        ("light", brighter_corners, "breaks the constraint: 1 of"),
        ("dirt", brighter_corners, "breaks the constraint: 1 of"),
        ("occlusion", lambda s: {"inputs": s.seeds}, "agree on the stored input"),
        ("occlusion", lambda s: {"seeds": s.inputs}, "already disagree"),
        ("occlusion", lambda s: {"predictions": (s.predictions + 1) % 3}, "stored predictions"),
        ("occlusion", lambda s: {"target": (s.target + 1) % 3}, "do not match"),
        ("occlusion", lambda s: {"inputs": s.inputs[1:]}, "not one row"),
        ("occlusion", lambda s: {"inputs": s.inputs.astype(float)}, "seeds' form"),
        ("released", lambda s: {"survives": np.ones_like(s.survives)}, "survives"),
    ],
)
def test_tampering_is_named(suites, picture_models, name, edit, complaint):
    edited = dataclasses.replace(suites[name], **edit(suites[name]))
    assert complaint in " ".join(dx.verify_suite(edited, picture_models[0]).problems)


def test_newer_and_damaged_files_are_refused_by_name(suites, tmp_path):
    path = tmp_path / "suite.h5"
    suites["light"].save(path)
    with h5py.File(path, "r+") as file:
        file.attrs["format_version"] = 5
    with pytest.raises(dx.InputError, match=r"suite\.h5: it has format version 5"):
        dx.Suite.load(path)
    path.write_bytes(path.read_bytes()[:900])
    with pytest.raises(dx.InputError, match=r"suite\.h5: not a suite, or a damaged one"):
        dx.Suite.load(path)
