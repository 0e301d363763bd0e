"""What each release wrote still opens whole, and means what it meant."""

import json
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
import yaml
from datasets import read
from product import ROOT, export, run, stored


@pytest.fixture(
    autouse=True,
    params=sorted((ROOT / "tests/data/releases").iterdir()),
    ids=lambda path: path.name,
)
def release(request):
    shutil.copytree(request.param, ".", dirs_exist_ok=True)
    return request.param


def flags_in(path):
    with h5py.File(path) as file:
        return file["Data/flags"][:]


def is_kept_in(old, new):
    """A later release may add keys."""
    if isinstance(old, dict):
        return all(key in new and is_kept_in(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(is_kept_in, old, new))
    return old == new


@pytest.mark.parametrize(
    "source", ["pipeline.yaml", "dataset-hdf5", "dataset-npy", "dataset-torch"]
)
def test_the_pipeline_keeps_every_key_and_its_result(release, source):
    # The three datasets hold one pipeline, which also records their patches' shape.
    in_datasets = json.loads((release / "dataset-npy/metadata.json").read_text())["pipeline"]
    then = yaml.safe_load(Path(source).read_text() if source == "pipeline.yaml" else in_datasets)
    now = yaml.safe_load(run("pipeline", "--pipeline", source).stdout)
    assert is_kept_in([then["seed"], then["stages"]], [now["seed"], now["stages"]])
    made = export("a.uvh5", "--baseline=0-1", "--pipeline", source)
    np.testing.assert_allclose(made.images, read("dataset-hdf5")["images"], atol=1e-4)
    np.testing.assert_array_equal(made.labels, read("dataset-hdf5")["labels"])


@pytest.mark.parametrize("dataset", ["dataset-hdf5", "dataset-npy", "dataset-torch"])
def test_a_dataset_s_labels_go_back_to_their_places(dataset):
    expected = stored("a.uvh5", "--baseline=0-1").labels
    with h5py.File("a.uvh5", "r+") as file:
        file["Data/flags"][...] = False
    run("flag", "a.uvh5", "--predictions", dataset, "--from", dataset, "--in-place")
    np.testing.assert_array_equal(stored("a.uvh5", "--baseline=0-1").labels, expected)


def test_edits_label_the_same_samples():
    painted = stored("a.uvh5", "--edits=edits.yaml").labels
    np.testing.assert_array_equal(painted, stored("flagged.uvh5").labels)
    assert painted.sum() > flags_in("a.uvh5").sum()


def test_a_backup_of_flags_is_restored():
    assert not np.array_equal(flags_in("flagged.uvh5"), flags_in("a.uvh5"))
    run("flag", "flagged.uvh5", "--restore")
    np.testing.assert_array_equal(flags_in("flagged.uvh5"), flags_in("a.uvh5"))


@pytest.mark.unsanitized
@pytest.mark.parametrize("model", ["model.onnx", "model.pt2"])
def test_a_model_flags_the_same_samples(release, model):
    if release.name == "0.1.0":
        pytest.skip("this release had no models")
    if model.endswith(".pt2"):
        pytest.importorskip("torch")
    run("flag", "model-input.npy", "--model", model, "-o", "flags.npy")
    expected = np.load("model-flags.npy")
    assert expected.sum() > 50
    assert (np.load("flags.npy") != expected).sum() <= 2  # Rounding differs between processors.
