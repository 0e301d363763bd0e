"""Many files, compressed files and many edits cost what they should."""

import resource
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from filterbanks import write_filterbank
from measurement_sets import MeasurementSet
from numpy.testing import assert_array_equal
from observations import coin_flips, noise
from product import peak_memory, run, stored, with_preloaded

pytestmark = pytest.mark.unsanitized

ON_CPU = "--device=cpu"
FEW_DESCRIPTORS = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (128, 128))}


def write_uvh5(path, antennas, first_time, times, channels, **storage):
    """Returns the values as (time, baseline, channel)."""
    first, second = np.triu_indices(antennas)
    values = noise((times, len(first), channels), first_time)
    with h5py.File(path, "w") as file:
        file["Header/time_array"] = np.repeat(
            2460000.5 + (first_time + np.arange(times)) / 8640, len(first)
        )
        file["Header/ant_1_array"] = np.tile(first, times)
        file["Header/ant_2_array"] = np.tile(second, times)
        file["Header/freq_array"] = 1e8 + 1e5 * np.arange(channels)
        file["Header/polarization_array"] = [-5]
        rows = values.reshape(-1, channels, 1)
        file.create_dataset("Data/visdata", data=rows, **storage)
        file.create_dataset("Data/flags", data=coin_flips(rows.shape), **storage)
    return values


def test_the_files_of_a_night_share_one_index():
    files = [f"{i}.uvh5" for i in range(40)]
    night = np.concatenate([write_uvh5(name, 200, 2 * i, 2, 1) for i, name in enumerate(files)])
    one, many = (
        peak_memory("export", *some, "--baseline=0-2", ON_CPU, "-o", f"{len(some)}.h5")
        for some in (files[:2], files)
    )
    assert many < one + 5e6
    assert_array_equal(stored(*files, "--baseline=0-2").images[0], night[:, 2].T)


def test_no_kind_of_file_keeps_a_descriptor():
    MeasurementSet.random().write("a.ms")
    for i in range(150):
        np.save(f"{i}.npy", np.full((2, 3), i, "f4"))
        np.savez_compressed(f"{i}.npz", np.full((2, 3), i, "f4"))
        write_filterbank(f"{i}.fil", np.full((3, 1, 2), i))
        with h5py.File(f"{i}.h5", "w") as file:
            file["vis"] = np.full((2, 3), i, "f4")
    for ending, options in (("npy", []), ("npz", []), ("fil", []), ("h5", ["--dataset=vis"])):
        files = [f"{i}.{ending}" for i in range(150)]
        assert_array_equal(
            stored(*files, "--separate", *options, **FEW_DESCRIPTORS).images[:, 0, 0], range(150)
        )
    sets = [shutil.copytree("a.ms", f"{i}.ms") for i in range(60)]
    assert len(stored(*sets, "--separate", **FEW_DESCRIPTORS).images) == 60 * 12


def test_more_files_than_descriptors_are_flagged_in_place_and_restored():
    files = [f"{i}.uvh5" for i in range(150)]
    for i, name in enumerate(files):
        write_uvh5(name, 2, i, 1, 4)
    before = stored(*files).labels
    options = ["--set=flag_sumthreshold.enabled=false", "--set=flag_ranges.ranges=0-3ch"]
    run("flag", *files, "--in-place", *options, **FEW_DESCRIPTORS)
    assert stored(*files).labels.all()
    run("flag", *files, "--restore", **FEW_DESCRIPTORS)
    assert_array_equal(stored(*files).labels, before)


@pytest.mark.parametrize("scratch", [".", "missing"])
def test_a_compressed_file_is_expanded_three_times_at_most_whatever_the_memory(scratch):
    values = write_uvh5(
        "a.uvh5", 12, 0, 128, 512, chunks=(300, 100, 1), compression="gzip", compression_opts=1
    )
    counting = with_preloaded("count_inflations", INFLATIONS="count", TMPDIR=scratch)
    counts = []
    for memory in ("2GB", "100MB"):
        dataset = stored("a.uvh5", ON_CPU, f"--memory={memory}", env=counting)
        assert_array_equal(dataset.images, values.transpose(1, 2, 0))
        counts.append(Path("count").stat().st_size)
        Path("count").unlink()
    # Without room for a scratch file it is slow, but right.
    assert (counts[1] <= 3 * counts[0]) == (scratch == ".")
    assert sorted(path.name for path in Path().iterdir()) == ["a.uvh5", "count_inflations.so"]


def test_edits_take_a_few_times_their_size():
    write_uvh5("a.uvh5", 2, 0, 8, 32)
    box = "      - [18, 19, 2460000.500111, 2460000.500444]\n"
    peaks = []
    for boxes in (1, 100_000):
        Path("e.yaml").write_text("edits:\n  - label: true\n    boxes:\n" + box * boxes)
        peaks.append(peak_memory("flag", "a.uvh5", "--edits=e.yaml", ON_CPU, "-o", f"{boxes}.h5"))
    assert peaks[1] - peaks[0] < 4 * 100_000 * len(box)
