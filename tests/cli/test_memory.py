import re
from pathlib import Path

import h5py
import numpy as np
import pytest
from filterbanks import write_filterbank
from product import export_refusal, info, peak_memory, refusal, run

pytestmark = pytest.mark.unsanitized

ON_CPU = "--device=cpu"  # The GPU's driver takes more than these limits.


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """21 baselines of 2 x 1024 x 768 samples: 264 MB."""
    path = tmp_path_factory.mktemp("memory") / "large.uvh5"
    run("simulate", "-o", path, "--antennas=6", "--channels=1024", "--times=768")
    return path


def test_a_small_budget_is_kept_and_changes_no_result(large):
    options = [large, ON_CPU, "--set=patches.stride=512", "--set=deform.rotate.angle=5"]
    assert peak_memory("export", *options, "-o", "ample.h5") > 250e6
    assert peak_memory("export", *options, "-o", "tight.h5", "--memory=170MB") < 170e6
    with h5py.File("ample.h5") as ample, h5py.File("tight.h5") as tight:
        for name in ("images", "labels", "valid", "origin/ant2", "origin/time"):
            np.testing.assert_array_equal(ample[name], tight[name])


def test_a_waterfall_beyond_the_budget_is_refused_with_mends_that_work():
    run("simulate", "-o", "long.uvh5", "--antennas=1", "--channels=1024", "--times=8192")
    options = ["long.uvh5", ON_CPU, "--set=patches.stride=1024"]
    sentence = export_refusal(*options, "--memory=200MB")
    assert "0-0 of long.uvh5 has 2 waterfalls of 1024 x 8192 samples" in sentence
    assert "select less with --time, --freq or --pol" in sentence
    assert "select less" in refusal("render", *options, "--memory=200MB", "-o", "a.png")

    [megabytes] = re.findall(r"pass --memory (\d+)MB", sentence)
    assert peak_memory("export", *options, f"--memory={megabytes}MB", "-o", "a.h5") < 1e6 * int(
        megabytes
    )
    assert (
        peak_memory("export", *options, "--memory=200MB", "--time=0-999int", "-o", "b.h5") < 200e6
    )

    assert peak_memory("info", "long.uvh5", "--flags", "--memory=100MB") < 100e6
    with h5py.File("long.uvh5") as file:
        assert (
            info("long.uvh5", "--flags", "--memory=100MB")["flagged_fraction"]
            == file["Data/flags"][:].mean()
        )


def test_opening_reads_only_the_index():
    header = {"descr": "<c8", "fortran_order": False, "shape": (100, 4096, 65536)}
    with Path("hollow.npy").open("wb") as file:
        np.lib.format.write_array_header_1_0(file, header)
        file.truncate(file.tell() + 8 * 100 * 4096 * 65536)
    assert peak_memory("info", "hollow.npy") < 100e6
    assert "--time (as in 0-999int)" in export_refusal("hollow.npy", "--pipeline=raw")


@pytest.mark.parametrize("size", ["2", "2000000000", "1MB", "lots", "2,5GB"])
def test_a_size_needs_its_unit(size):
    assert export_refusal(f"--memory={size}", status=2).startswith(f"--memory is '{size}'")


def test_long_filterbanks_join_across_a_gap_in_little_memory():
    for day in (0, 1):
        write_filterbank(
            f"{day}.fil", np.zeros((10_000_000, 1, 1), np.int8), 8, tstart=58000.0 + day, tsamp=1e-3
        )
    options = ["--pipeline=raw", "--time=9999990-10000009int", ON_CPU]
    assert peak_memory("export", "0.fil", "1.fil", "-o", "a.h5", *options) < 100e6
    assert peak_memory("export", "0.fil", "1.fil", "-o", "b.h5", "--memory=100MB", ON_CPU) < 100e6


def test_an_index_beyond_the_budget_is_refused():
    np.save("many.npy", np.zeros((1_000_000, 1, 1), np.uint8))
    assert "too many baselines or images to index" in refusal("info", "many.npy", "--memory=200MB")


@pytest.mark.parametrize("owed", ["blank", "stretch: {function: log10}, blank", "normalize"])
def test_the_memory_that_it_asks_for_holds_work_that_was_put_off(owed):
    np.save("a.npy", np.ones((4096, 4096), np.complex64))
    Path("p.yaml").write_text(f"stages: [{owed}, block_mean: {{factor: 16}}]")
    options = ["a.npy", "--pipeline=p.yaml", ON_CPU]
    megabytes = int(re.search(r"--memory (\d+)MB", export_refusal(*options, "--memory=200MB"))[1])
    assert (
        peak_memory("export", *options, "-o", "a.h5", f"--memory={megabytes}MB") < megabytes * 1e6
    )


def test_the_memory_that_a_refusal_recommends_is_enough_to_flag():
    np.save("a.npy", np.random.default_rng(0).random((4096, 6000), np.float32))
    words = ["flag", "a.npy", "--device=cpu", "-o", "flags.npy"]
    [megabytes] = re.findall(r"pass --memory (\d+)MB", refusal(*words, "--memory=100MB"))
    assert "are flagged" in run(*words, f"--memory={megabytes}MB").stdout
