"""Under the default settings, a dataset holds what it seems to."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from datasets import read
from filterbanks import write_filterbank
from numpy.testing import assert_array_equal
from observations import noise, observation
from product import export, export_refusal, run, stored
from pytest import approx

TURN = "--set=deform.rotate.angle=-10..10"


def simulate(name, times, channels=300):
    run("simulate", "-o", name, "--antennas=2", f"--channels={channels}", f"--times={times}")
    return name


def pipeline(stages):
    Path("p.yaml").write_text(f"stages: [{stages}]")
    return "--pipeline=p.yaml"


@pytest.mark.parametrize("times", [2, 12, 36, 200])
def test_turning_a_narrow_waterfall_leaves_no_image_empty(times):
    path = simulate("a.uvh5", times, channels=1024)
    upright, turned = export(path), export(path, TURN)
    assert turned.images.shape == upright.images.shape
    assert turned.valid.all()
    assert not np.array_equal(turned.images, upright.images)
    assert turned.labels.mean() == approx(upright.labels.mean(), abs=0.03)


def test_turning_real_waterfalls(samples):
    dataset = export(*sorted(samples.glob("zen.2458116.*.uvh5")), TURN)
    assert dataset.valid.shape == (48, 128, 36)
    assert dataset.valid.all()


def test_a_dead_antenna_and_missing_data_are_not_taught_as_rfi():
    data = observation(pols=[-5])
    data.flag_array[data.ant_2_array == 12] = True
    data.data_array[:, 0], data.flag_array[:, 0] = 0, True
    data.data_array[:, 1], data.flag_array[data.ant_2_array == 7, 1] = 0, False
    data.write_uvh5("a.uvh5")
    dataset = export("a.uvh5")
    assert dataset.origins("ant1", "ant2") == [(3, 7)]
    assert dataset.valid[0].all(axis=1).tolist() == [False] + [True] * 5
    assert_array_equal(dataset.labels[0, 1:], data.get_flags(3, 7, "xx").T[1:])
    assert not dataset.labels[0, 0].any()

    dead = export("a.uvh5", "--antenna=12")
    assert len(dead.images) == 0
    assert "The dataset has no images, since its data are missing" in dead.warnings
    for form in ("npy", "torch"):
        assert (
            "Wrote 0 images"
            in run("export", "a.uvh5", "--antenna=12", "--format", form, "-o", form).stdout
        )
    assert "keep dropped every image" in export_refusal("a.uvh5", "--set=keep.min_labelled=0.9")


@pytest.mark.parametrize(
    ("length", "flagged", "dead"),
    [
        (8, range(8, 16), range(8, 16)),
        (8, range(5, 18), range(8, 16)),
        (8, range(3, 14), []),
        (2, range(14, 24), range(14, 24)),
        (2, range(3, 7), []),
    ],
)
@pytest.mark.parametrize("parts", ["files", "scans"])
def test_whole_scans_or_files_are_dead_but_a_burst_is_rfi(parts, length, flagged, dead):
    data = observation(pairs=[(3, 7)], pols=[-5], times=range(24))
    data.flag_array[:] = np.isin(np.arange(24), flagged)[:, None, None]
    if parts == "scans":
        data.write_uvh5("a.uvh5")
        with h5py.File("a.uvh5", "r+") as file:
            file["Header/scan_number_array"] = np.arange(24) // length
    else:
        for first in range(0, 24, length):
            part = data.select(blt_inds=range(first, first + length), inplace=False)
            part.write_uvh5(f"{first}.uvh5")
    dataset = export(*Path().glob("*.uvh5"))
    assert np.flatnonzero(~dataset.valid[0].all(axis=0)).tolist() == list(dead)
    assert set(np.flatnonzero(dataset.labels[0].any(axis=0))) == set(flagged) - set(dead)


def test_labelled_zeros_of_few_bits_are_data():
    values = np.random.default_rng(0).integers(0, 4, (40, 1, 16))
    write_filterbank("a.fil", values, bits=2)
    np.save("labels.npy", np.broadcast_to(np.arange(16) < 4, (40, 16)))
    dataset = export("a.fil", "--labels=labels.npy", "--axes=time,channel")
    assert dataset.valid.all()
    assert dataset.labels.sum() == 160


def test_deform_by_default_keeps_the_noise_of_complex_data():
    np.save("a.npy", noise((200, 200)))
    dataset = export("a.npy", pipeline("deform: {steps: [rotate: {angle: 7}, elastic]}"))
    assert np.mean(abs(dataset.images[dataset.valid == 1]) ** 2) == approx(2, rel=0.03)


@pytest.mark.parametrize(("names", "trained"), [("val,train,test", "train"), ("a,b,c", "a")])
def test_only_the_training_split_is_deformed_augmented_and_thinned(names, trained):
    path = simulate("a.uvh5", 200, channels=64)
    split = "--split=" + ",".join(f"{name}=0.333" for name in names.split(","))
    common = "inject, flag_mad, patches: {size: 16}"
    training = ", deform: {copies: 2, steps: [elastic]}, augment, keep: {unlabelled: drop}"
    run("export", path, pipeline(common), split, "-o", "plain.h5")
    run("export", path, pipeline(common + training), split, "-o", "out.h5")
    for name in names.split(","):
        made, plain = read("out.h5", name), read("plain.h5", name)
        if name == trained:
            assert made["labels"].any(axis=(1, 2)).all()
            assert set(made["origin/view"]) == {0, 1, 2, 3}
            assert set(made["origin/copy"]) == {0, 1}
        else:
            assert_array_equal(made["images"], plain["images"])
            assert_array_equal(made["labels"], plain["labels"])


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["--pipeline=sam-rfi", "--set=augment.views=0"],
        ["--set=patches.edge=zero", "--set=patches.stride=64"],
        ["--set=augment.views=2"],
    ],
)
@pytest.mark.parametrize(("channels", "times"), [(300, 36), (100, 36), (300, 200)])
def test_a_dataset_s_pipeline_gives_its_shape_on_other_files(options, channels, times):
    run("export", simulate("a.uvh5", times, channels), *options, "-o", "made.h5")
    made = read("made.h5")["images"]
    assert_array_equal(export("a.uvh5", "--pipeline=made.h5").images, made)
    with h5py.File("made.h5") as file:
        Path("p.yaml").write_text(file.attrs["pipeline"])
    for other in (simulate("short.uvh5", 12, 50), simulate("long.uvh5", 150)):
        assert export(other, "--pipeline=p.yaml").images.shape[1:] == made.shape[1:]
    # The patches of the longer file leave no gap.
    if not options or "--set=patches.edge=zero" in options:
        run("export", "long.uvh5", "--pipeline=made.h5", "--inference", "-o", "new.h5")
        flag = ["flag", "long.uvh5", "--predictions=new.h5", "--from=new.h5", "--score"]
        assert "does not cover" not in run(*flag).stderr


def test_so_does_the_pipeline_of_a_dataset_that_does_not_record_its_patches_shape():
    run("export", simulate("a.uvh5", 36), "-o", "made.h5")
    with h5py.File("made.h5", "r+") as file:
        file.attrs["pipeline"] = run("pipeline").stdout
    short = simulate("short.uvh5", 12)
    assert export(short, "--pipeline=made.h5").images.shape[1:] == (3, 128, 36)
    assert export(short, "--pipeline=made.h5", "--set=patches.size=256").images.shape[2] == 256


def test_a_change_of_source_between_files_starts_a_new_scan():
    random = np.random.default_rng(0)
    files = []
    for first, count, level, source in (
        (0, 60, 100, "target"),
        (60, 12, 300, "3C286"),
        (72, 60, 100, "target"),
    ):
        files.append(f"{first}.fil")
        start = 58000.5 + first * 0.25 / 86400
        write_filterbank(
            files[-1],
            random.normal(level, level / 50, (count, 1, 64)),
            tstart=start,
            source_name=source,
        )
    assert stored(*files).images.shape == (1, 64, 132)
    assert export(*files, "--pipeline=flag").labels[0, :, 60:72].mean() < 0.1
