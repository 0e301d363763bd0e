from pathlib import Path

import h5py
import hdf5plugin
import numpy as np
import pytest
from observations import FIRST_JD, STEP_DAYS, assert_holds, observation
from product import export, export_refusal, info, refusal, run, stored
from pytest import approx

FILE = "data.uvh5"


def rewrite(name, change, **options):
    with h5py.File(FILE, "r+") as file:
        values = change(file[name][()])
        del file[name]
        file.create_dataset(name, data=values, **options)


@pytest.fixture
def data():
    data = observation()
    data.write_uvh5(FILE)
    return data


def test_info(data):
    assert info(FILE, "--flags") == {
        "file": FILE,
        "format": "uvh5",
        "telescope": "Test array",
        "n_baselines": 3,
        "n_times": 5,
        "first_jd": FIRST_JD,
        "last_jd": FIRST_JD + 4 * STEP_DAYS,
        "flagged_fraction": approx(data.flag_array.mean()),
        "spws": [
            {
                "spw": 0,
                "n_chan": 6,
                "first_freq_hz": 1e8,
                "last_freq_hz": 1.05e8,
                "pols": ["XX", "YY"],
            }
        ],
    }
    assert "flagged_fraction" not in info(FILE)


@pytest.mark.parametrize("compression", [None, "lzf", "gzip"])
@pytest.mark.parametrize("chunks", [True, (4, 5, 1)])
def test_compression_and_chunks(compression, chunks):
    data = observation()
    data.write_uvh5(FILE, data_compression=compression, chunks=chunks)
    assert_holds(stored(FILE), data)


@pytest.mark.parametrize("number", ["c16", ">c8", [("r", "<i4"), ("i", "<i4")]])
def test_number_types(data, number):
    data.data_array = np.round(1000 * data.data_array)
    values = np.zeros(data.data_array.shape, number)
    if values.dtype.names:
        values["r"], values["i"] = data.data_array.real, data.data_array.imag
    else:
        values[:] = data.data_array
    rewrite("Data/visdata", lambda _: values)
    assert_holds(stored(FILE), data)


def test_rows_in_any_order():
    data = observation(pairs=[(7, 3), (3, 3), (12, 7)])
    data.reorder_blts(order=np.random.default_rng(0).permutation(data.Nblts))
    data.write_uvh5(FILE)
    assert_holds(stored(FILE), data)


def test_old_files_have_a_window_axis(data):
    for name in ("Data/visdata", "Data/flags"):
        rewrite(name, lambda values: values[:, np.newaxis])
    rewrite("Header/freq_array", lambda values: values[np.newaxis])
    assert_holds(stored(FILE), data)


def test_correlator_files_swap_the_last_axes(data):
    for name in ("Data/visdata", "Data/flags"):
        rewrite(name, lambda values: values.swapaxes(1, 2))
    assert_holds(stored(FILE), data)


def test_neither_header_counts_nor_nsamples_matter(data):
    rewrite("Header/Nblts", lambda count: count + 1)
    rewrite("Data/nsamples", np.zeros_like)
    assert_holds(stored(FILE), data)


def test_what_float32_cannot_hold_is_an_invalid_zero(data):
    values = np.ones(data.data_array.shape, complex)
    values[0, :4, 0] = [np.nan, complex(1, np.inf), 1e300, 1e37]
    rewrite("Data/visdata", lambda _: values)
    dataset = stored(FILE, "--baseline=3-7", "--pol=XX")
    assert dataset.images[0, :4, 0].tolist() == [0, 0, 0, np.float32(1e37)]
    assert np.argwhere(dataset.valid[0] == 0).tolist() == [[0, 0], [1, 0], [2, 0]]


def test_a_header_that_disagrees_with_the_data_is_refused(data):
    rewrite("Header/freq_array", lambda values: values[:-1])
    assert refusal("info", FILE) == (
        "In data.uvh5, /Data/visdata has the shape (15, 6, 2), but the header's rows, "
        "frequencies and polarisations make (15, 5, 2)."
    )


def test_missing_flags_never_read_as_none(data):
    with h5py.File(FILE, "r+") as file:
        del file["Data/flags"]
    assert export_refusal(FILE) == "data.uvh5 has no /Data/flags."


def test_a_truncated_file_is_refused(data):
    Path(FILE).write_bytes(Path(FILE).read_bytes()[:-100])
    assert export_refusal(FILE) == "Cannot read data.uvh5: the file is truncated."


def two_windows():
    frequencies = [2e8, 1.99e8, 1.98e8, 1.97e8, 1e8, 1.01e8]
    return observation(frequencies=frequencies, flex_spw_id_array=np.array([9, 9, 9, 9, 4, 4]))


def test_windows_count_in_the_order_of_spw_array():
    data = two_windows()
    data.spw_array = np.array([9, 4])
    data.write_uvh5(FILE)
    windows = [tuple(window.values())[:4] for window in info(FILE)["spws"]]
    assert windows == [(0, 4, 2e8, 1.97e8), (1, 2, 1e8, 1.01e8)]
    assert_holds(stored(FILE, "--spw=0"), data, slice(4))
    assert_holds(stored(FILE, "--spw=1"), data, slice(4, 6))
    assert_holds(stored(FILE, "--freq=197.5-199.5"), data, slice(1, 3))


def test_interleaved_windows(data):
    rewrite("Header/spw_array", lambda _: [0, 1])
    rewrite("Header/flex_spw_id_array", lambda _: [0, 1, 1, 0, 0, 1])
    assert_holds(stored(FILE, "--spw=1"), data, [1, 2, 5])


def test_flex_pol():
    data = observation()
    flexible = data.copy()
    flexible.convert_to_flex_pol()
    flexible.write_uvh5(FILE)
    assert [window["pols"] for window in info(FILE)["spws"]] == [["XX"], ["YY"]]
    assert_holds(stored(FILE, "--pol=yy"), data.select(polarizations=[-6], inplace=False))


def test_baseline_dependent_times():
    data = observation(times=range(6))
    short, long = (data.select(bls=[pair], inplace=False) for pair in [(3, 7), (3, 12)])
    short.downsample_in_time(n_times_to_avg=3, allow_drift=True)
    (short + long).write_uvh5(FILE)
    assert_holds(stored(FILE, "--baseline=3-7"), short)
    assert_holds(stored(FILE, "--baseline=3-12"), long)


def test_bitshuffle_and_its_absence(data):
    rewrite("Data/flags", lambda values: values, **hdf5plugin.Bitshuffle())
    assert "filter bitshuffle" in export_refusal(FILE, env={"HDF5_PLUGIN_PATH": str(Path.cwd())})
    rewrite("Data/visdata", lambda values: values, **hdf5plugin.Bitshuffle())
    assert_holds(stored(FILE), data)


def test_data_behind_an_external_link_or_a_user_block(data):
    with h5py.File("other.h5", "w", userblock_size=1024) as other:
        other["visdata"] = data.data_array
    with h5py.File(FILE, "r+") as file:
        del file["Data/visdata"]
        file["Data/visdata"] = h5py.ExternalLink("other.h5", "visdata")
    assert_holds(stored(FILE), data)
    direct = stored("other.h5", "--dataset=visdata", "--axes=time,freq,pol")
    np.testing.assert_array_equal(direct.images, data.data_array.T)


def test_everything_flagged_still_draws(data):
    rewrite("Data/flags", np.ones_like)
    run("render", FILE, "-o", "a.png")
    assert export(FILE, "--set=blank.enabled=false").images.std() > 0
