"""rfiscope.torch.Patches, against exports."""

import copy
import os
import pickle
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import rfiscope
from datasets import read
from product import run

torch = pytest.importorskip("torch")
from rfiscope.torch import Patches  # noqa: E402

RANDOM = """stages:
  - flag_mad
  - inject
  - normalize
  - channels
  - patches: {size: 32}
  - deform: {order: 0, steps: [{rotate: {angle: {min: -30, max: 30}}}]}
  - keep: {unlabelled_share: 0.5}
"""
FIXED = "stages: [channels, patches: {size: 32}]"


@pytest.fixture(autouse=True)
def files(in_empty_directory):
    run("simulate", "-o", "a.uvh5", "--antennas=3", "--channels=96", "--times=200")
    Path("random.yaml").write_text(RANDOM)
    Path("fixed.yaml").write_text(FIXED)


def joined(batches):
    return [torch.cat(parts).cpu().numpy() for parts in zip(*batches, strict=True)]


def names(batches):
    """Something that tells each image from the others, in order."""
    return [image.tobytes() for image in joined(batches)[0]]


@pytest.mark.parametrize("split", ["train", "test"])
def test_the_first_epoch_is_the_export_of_that_split(device, split):
    splits = "train=0.7,test=0.3"
    run(
        "export",
        "a.uvh5",
        "--pipeline=random.yaml",
        "--split",
        splits,
        "-o",
        "d.h5",
        "--device",
        device,
    )
    patches = Patches(
        "a.uvh5", "random.yaml", split=split, splits=splits, shuffle=False, device=device
    )
    batches = list(patches)
    assert {tensor.device.type for batch in batches for tensor in batch} == {device}
    assert [len(batch.images) for batch in batches[:-1]] == [32] * (len(batches) - 1)
    exported = read("d.h5", split)
    for streamed, name in zip(joined(batches), ("images", "labels", "valid"), strict=True):
        np.testing.assert_array_equal(streamed, exported[name])
    assert (names(patches) == names(batches)) == (split == "test")
    assert {path.name for path in Path().iterdir()} == {
        "a.uvh5",
        "d.h5",
        "fixed.yaml",
        "random.yaml",
    }


@pytest.mark.parametrize("memory", ["2GB", "100MB"])
def test_a_later_epoch_has_the_draws_of_its_key_whether_or_not_the_data_are_kept(device, memory):
    run("simulate", "-o", "b.uvh5", "--antennas=3", "--channels=768", "--times=768")
    pipeline = rfiscope.Pipeline.from_yaml("stages: [normalize, inject, amplitude, patches]")
    patches = Patches("b.uvh5", pipeline, shuffle=False, device=device, memory=memory)
    list(patches)
    images, labels, _ = joined(patches)
    outputs = [pipeline(*arrays, key=1) for arrays in rfiscope.open("b.uvh5")]
    np.testing.assert_array_equal(labels, np.concatenate([each.labels for each in outputs]))
    expected = np.concatenate([each.images for each in outputs])
    np.testing.assert_allclose(images[:, 0], expected, rtol=1e-4, atol=1e-4)


def test_the_seed_and_the_epoch_decide_the_order_and_the_draws(device):
    def make(**options):
        return Patches("a.uvh5", "random.yaml", device=device, **options)

    patches = make(seed=3)
    first, second = names(patches), names(patches)
    assert not set(first) & set(second)
    assert not set(first) & set(names(make(seed=4)))
    twin = make(seed=3)
    next(iter(twin))  # An epoch that is broken off counts.
    assert names(twin) == second
    twin.set_epoch(0)
    assert names(twin) == first
    patches.set_epoch(1)
    assert names(pickle.loads(pickle.dumps(patches))) == second


def test_shuffling_mixes_the_waterfalls_and_keeps_each_image_with_its_labels(device):
    plain, shuffled = (
        joined(Patches("a.uvh5", "fixed.yaml", shuffle=on, device=device)) for on in (False, True)
    )
    place = {image.tobytes(): index for index, image in enumerate(plain[0])}
    order = np.array([place[image.tobytes()] for image in shuffled[0]])
    assert sorted(order) == list(range(12 * 21))
    assert len(set(order[:32] // 21)) > 8
    np.testing.assert_array_equal(shuffled[1], plain[1][order])


@pytest.mark.parametrize(
    ("loading", "selection"),
    [
        ({"num_workers": 2}, {}),
        ({"num_workers": 2, "persistent_workers": True}, {"baseline": "0-1"}),
        ({"num_workers": 1, "multiprocessing_context": "spawn", "persistent_workers": True}, {}),
    ],
)
def test_workers_share_out_each_epoch(loading, selection):
    alone, shared = (Patches("a.uvh5", "random.yaml", device="cpu", **selection) for _ in range(2))
    shared = copy.deepcopy(shared)
    loader = torch.utils.data.DataLoader(shared, batch_size=None, **loading)
    for _ in range(2):
        assert Counter(names(loader)) == Counter(names(alone))


RANK = """
import pickle, sys, torch
from rfiscope.torch import Patches
rank = int(sys.argv[1])
torch.distributed.init_process_group("gloo", init_method=sys.argv[2], rank=rank, world_size=2)
found = {}
for split in ("train", "test"):
    patches = Patches("a.uvh5", "random.yaml", split=split, batch_size=8, device="cpu")
    loader = torch.utils.data.DataLoader(patches, batch_size=None, num_workers=2)
    found[split] = [[image.numpy().tobytes() for image in batch.images] for batch in loader]
open(f"rank{rank}", "wb").write(pickle.dumps(found))
"""


def test_ranks_share_out_the_images_and_train_on_equally_many_batches():
    environment = os.environ | {
        "PYTHONPATH": str(Path(rfiscope.__file__).parents[1]),
        "GLOO_SOCKET_IFNAME": "lo",
    }
    meeting = Path("meeting").absolute().as_uri()
    ranks = [
        subprocess.Popen([sys.executable, "-c", RANK, rank, meeting], env=environment)
        for rank in "01"
    ]
    assert [rank.wait(120) for rank in ranks] == [0, 0]
    first, second = (pickle.loads(Path(f"rank{rank}").read_bytes()) for rank in range(2))
    assert [len(batch) for batch in first["train"]] == [8] * len(second["train"])
    for split in ("train", "test"):
        seen = Counter(
            image for rank in (first, second) for batch in rank[split] for image in batch
        )
        whole = Counter(names(Patches("a.uvh5", "random.yaml", split=split, device="cpu")))
        assert set(seen.values()) == {1}
        assert seen >= whole if split == "train" else seen == whole


def test_ranks_that_inherit_one_dataset_take_the_same_epoch(monkeypatch):
    patches, alone = (Patches("a.uvh5", "fixed.yaml", batch_size=6, device="cpu") for _ in range(2))
    monkeypatch.setattr(torch.distributed, "is_initialized", lambda: True)
    monkeypatch.setattr(torch.distributed, "get_world_size", lambda: 2)
    seen = []
    for rank in range(2):
        monkeypatch.setattr(torch.distributed, "get_rank", lambda rank=rank: rank)
        seen += names(patches)
    monkeypatch.setattr(torch.distributed, "is_initialized", lambda: False)
    assert Counter(seen) == Counter(names(alone))


def test_an_empty_list_is_not_the_built_in_observation():
    with pytest.raises(ValueError, match="files is empty"):
        Patches([])


def test_a_waterfall_in_tiles_gives_the_patches_of_an_export(device):
    np.save("long.npy", np.random.default_rng(0).random((256, 20_000), np.float32))
    Path("p.yaml").write_text("stages: [inject, normalize, patches]")
    run("export", "long.npy", "--pipeline=p.yaml", "-o", "d.h5", "--device", device)
    exported = [image.tobytes() for image in read("d.h5")["images"]]
    assert Counter(names(Patches("long.npy", "p.yaml", device=device))) == Counter(exported)


@pytest.mark.parametrize(
    ("options", "error", "sentence"),
    [
        ({"split": "tarin"}, rfiscope.Error, "no split 'tarin'; did you mean 'train'"),
        ({"split": "train", "split_by": "day"}, rfiscope.Error, "expected time, file or baseline"),
        ({"batch_size": 0}, ValueError, "batch_size is 0"),
        ({"seed": -1}, ValueError, "seed is -1"),
        ({"antena": 1}, TypeError, "no option 'antena'"),
    ],
)
def test_mistakes_are_refused_at_once(options, error, sentence):
    with pytest.raises(error, match=sentence):
        Patches("a.uvh5", **options)


def test_cached_labels_outlive_the_reading_of_later_waterfalls():
    random = np.random.default_rng(0)
    labels = random.random((24, 512, 512)) < 0.1
    np.savez("a.npz", data=1 + random.random(labels.shape, np.float32), labels=labels)
    # This stage makes new values, and keeps the masks that the stream has read.
    pipeline = rfiscope.Pipeline.from_yaml("stages: [normalize: {method: bandpass}]")
    options = {"dataset": "data", "label_dataset": "labels", "memory": "4GB"}
    patches = Patches("a.npz", pipeline, shuffle=False, device="cpu", **options)
    for _ in range(2):
        assert np.array_equal(torch.cat([batch[1] for batch in patches]), labels)
