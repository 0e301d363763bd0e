"""Waterfalls that go through in tiles. tests/unit/tiles_test.cpp tries many more pipelines."""

import json
import signal
from pathlib import Path

import h5py
import numpy as np
import pytest
from datasets import contents
from filterbanks import write_filterbank
from numpy.testing import assert_allclose, assert_array_equal
from product import attempt, export, export_refusal, peak_memory, run, with_preloaded
from pytest import approx

pytestmark = pytest.mark.unsanitized

ON_CPU, TIGHT = "--device=cpu", "--memory=230MB"
SHAPES = {"long": (40_100, 256), "wide": (16, 650_000), "square": (4700, 2300)}


def write_large(kind):
    """Returns (time, channel) with a drifting gain, which shows a median of a part."""
    times, channels = SHAPES[kind]
    values = np.random.default_rng(0).standard_normal((times, channels), "f4")
    values = (100 + 5 * values) * np.linspace(1, 1.1, times, dtype="f4")[:, None]
    write_filterbank("a.fil", values[:, None], foff=-100 / channels)
    return values


def assert_same_files(a, b):
    with h5py.File(a) as first, h5py.File(b) as second:
        names = []
        first.visititems(lambda name, item: names.append(name) if hasattr(item, "shape") else None)
        assert len(names) > 10
        for name in names:
            assert_array_equal(first[name], second[name], name)


@pytest.mark.parametrize("kind", SHAPES)
def test_a_dataset_is_the_same_in_tiles_and_whole(kind):
    write_large(kind)
    options = ["export", "a.fil", ON_CPU, "--shuffle", "--max-patches=150"]
    assert peak_memory(*options, "-o", "tiles.h5", TIGHT) < 230e6
    assert peak_memory(*options, "-o", "whole.h5") > 100e6
    assert "since each is one image" in export_refusal(
        "a.fil", "--pipeline=raw", ON_CPU, "--memory=150MB"
    )
    assert_same_files("tiles.h5", "whole.h5")


def test_patches_are_in_order_and_divided_by_the_median_of_all():
    values = write_large("long")
    Path("p.yaml").write_text("stages: [normalize, patches: {size: [128, 500]}]")
    dataset = export("a.fil", "--pipeline=p.yaml", ON_CPU, "--memory=170MB")
    starts = [(channel, time) for channel in (0, 128) for time in (*range(0, 40_000, 500), 39_600)]
    assert dataset.origins("channel", "time") == starts
    median = np.quantile(values, 0.5, method="lower")
    for image, (channel, time) in zip(dataset.images, starts, strict=True):
        assert_allclose(image.T, values[time : time + 500, channel : channel + 128] / median, 1e-6)


def test_a_killed_export_resumes_within_a_waterfall():
    write_large("long")
    Path("p.yaml").write_text("stages: [normalize, patches: {stride: 256}]")
    options = ["export", "a.fil", "--pipeline=p.yaml", ON_CPU, "--memory=170MB", "--format=npy"]
    run(*options, "-o", "whole")
    killer = with_preloaded("kill_at_write", KILL_AT_WRITE=25, KILL_WITH=signal.SIGKILL.value)
    assert attempt(*options, "-o", "out", env=killer).returncode != 0
    assert Path("out.partial/rfiscope.journal").stat().st_size > 0
    run(*options, "-o", "out", "--resume")
    assert contents("out") == contents("whole")


def test_only_a_stage_that_needs_the_long_axis_refuses():
    write_large("long")
    for axis in ("time", "frequency"):
        Path(f"{axis}.yaml").write_text(f"stages: [fft: {{axes: [{axis}]}}, patches]")
    Path("turn.yaml").write_text("stages: [deform: {steps: [rotate: {angle: 5}]}, patches]")
    options = ["a.fil", ON_CPU, "--max-patches=3", TIGHT]
    for axis in ("time", "frequency"):
        assert len(export(*options, f"--pipeline={axis}.yaml").images) == 3
    assert "since deform needs a whole axis at once" in export_refusal(
        "a.fil", ON_CPU, "--memory=120MB", "--pipeline=turn.yaml"
    )


@pytest.mark.parametrize("kind", SHAPES)
def test_flags_have_no_seam_and_do_not_depend_on_the_memory(kind):
    values = write_large(kind)
    times, channels = values.shape
    truth = np.zeros(values.shape, bool)
    truth[:, 101::97] = True
    if kind != "wide":
        truth[np.arange(times) % 896 < 2] = True  # Some of these bursts lie on the tiles' borders.
    write_filterbank("a.fil", (values + 40 * truth)[:, None], foff=-100 / channels)
    report = json.loads(run("flag", "a.fil", "-o", "ample.h5", "--json", ON_CPU).stdout)
    assert peak_memory("flag", "a.fil", "-o", "tight.npy", "--memory=450MB", ON_CPU) < 450e6
    with h5py.File("ample.h5") as file:
        flags = file["Data/flag_array"][..., 0]
    assert_array_equal(np.load("tight.npy")[:, 0], flags)
    assert flags[truth].mean() > 0.99
    assert flags[~truth].mean() < 0.003
    assert (report["waterfalls"], report["flagged_fraction"]) == (1, approx(flags.mean()))
    assert_allclose(report["by_time"]["flagged_fraction"], flags.mean(axis=1))
    assert_allclose(report["by_channel"]["flagged_fraction"], flags.mean(axis=0))

    Path("p.yaml").write_text("stages: [patches]")
    patches = export(
        "a.fil", "--labels=ample.h5", "--pipeline=p.yaml", "--max-patches=20", "--shuffle"
    )
    rows, cols = patches.labels.shape[1:]
    for labels, (channel, time) in zip(
        patches.labels, patches.origins("channel", "time"), strict=True
    ):
        assert_array_equal(labels.T, flags[time : time + cols, channel : channel + rows])


def test_long_baselines_are_pooled_scored_and_flagged_in_place():
    sizes = ["--antennas=3", "--channels=256", "--times=18000", "--pols=1", "--strongest=100"]
    run("simulate", "-o", "a.uvh5", "--truth=truth.h5", *sizes)
    options = ["flag", "a.uvh5", "--no-autos", "--labels=truth.h5", "--score", "--json", ON_CPU]
    tiled = json.loads(run(*options, "--in-place").stdout)
    assert (
        sum(tiled[count] for count in ("hits", "misses", "false_flags", "clean")) == 3 * 256 * 18000
    )
    assert tiled["f1"] > 0.95
    with h5py.File("a.uvh5") as file:
        assert file["Data/flags"][:].mean() == approx(tiled["flagged_fraction"] / 2)


def test_a_picture_and_a_fit_of_all_of_it():
    write_large("long")
    assert peak_memory("render", "a.fil", "-o", "a.png", "--memory=400MB", ON_CPU) < 400e6
    for name, memory in (("tiles.yaml", TIGHT), ("whole.yaml", "--memory=2GB")):
        run("fit", "a.fil", "-o", name, memory, ON_CPU)
    assert Path("tiles.yaml").read_text() == Path("whole.yaml").read_text()
