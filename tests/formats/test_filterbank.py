import os
from pathlib import Path

import h5py
import hdf5plugin
import numpy as np
import pytest
from filterbanks import HEADER, write_filterbank
from numpy.testing import assert_array_equal
from observations import coin_flips
from product import FROM_CONDA, export_refusal, info, refusal, run, stored
from pytest import approx

FILE = "data.fil"


def counts(bits, shape=(9, 2, 13)):
    return np.random.default_rng(bits).integers(0, 2 ** min(bits, 20), shape)


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("bits", [1, 2, 4, 8, 16, 32])
def test_every_width(bits, order):
    write_filterbank(FILE, counts(bits), bits, order)
    expected = counts(bits).transpose(1, 2, 0)
    dataset = stored(FILE)
    assert_array_equal(dataset.images, expected)
    assert dataset.origin["pol"] == ["IF0", "IF1"]
    assert not dataset.labels.any()
    assert_array_equal(stored(FILE, "--freq=3-9ch", "--time=1-7int").images, expected[:, 3:10, 1:8])


@pytest.mark.parametrize("bits", [4, 8, 16])
def test_signed_samples(bits):
    values = counts(bits) - 2 ** (bits - 1)
    write_filterbank(FILE, values, bits, signed=np.int8(-1))
    assert_array_equal(stored(FILE).images, values.transpose(1, 2, 0))


@pytest.mark.parametrize(("bits", "order"), [(4, "<"), (8, "<"), (16, "<"), (16, ">")])
@pytest.mark.parametrize(
    ("mean", "signed"), [(0, True), (0.04, True), (-0.04, True), (0.45, False), (0.55, False)]
)
def test_noise_that_crosses_a_cut_proves_what_a_signed_of_one_means(bits, order, mean, signed):
    shares = np.random.default_rng(0).normal(mean, 0.094, (400, 2, 16))
    if not signed:
        shares[:, :, 1] = 1  # Saturated by RFI.
    values = np.rint(shares.clip(-0.5, 1) * (2**bits - 1)).astype(int)
    write_filterbank(FILE, values, bits, order, signed=np.int8(1))
    assert_array_equal(stored(FILE).images, values.transpose(1, 2, 0))


def test_saturated_samples_are_not_taken_for_minus_one():
    values = np.random.default_rng(0).normal(25, 24, (400, 1, 16)).clip(0, 127).astype(int)
    values[:, :, 1] = 255
    write_filterbank(FILE, values, 8, signed=np.int8(1))
    assert_array_equal(stored(FILE).images, values.transpose(1, 2, 0))


@pytest.mark.parametrize(("bits", "low", "high"), [(8, 190, 210), (8, 0, 256), (2, 0, 4)])
def test_a_signed_of_one_that_the_values_leave_open_needs_an_option(bits, low, high):
    values = np.random.default_rng(0).integers(low, high, (400, 1, 16))
    write_filterbank(FILE, values, bits, signed=np.int8(1))
    assert refusal("info", FILE).endswith("pass --signed or --unsigned.")
    assert_array_equal(stored(FILE, "--unsigned").images[0].T, values[:, 0])
    signed = np.where(values >= 2 ** (bits - 1), values - 2**bits, values)
    assert_array_equal(stored(FILE, "--signed").images[0].T, signed[:, 0])


def test_one_doubtful_sample_that_opening_does_not_see_is_still_refused():
    values = np.full((40000, 1, 64), 50)
    write_filterbank(FILE, values, 8, signed=np.int8(1))
    assert (stored(FILE).images == 50).all()
    values[400, 0, 0] = 200
    write_filterbank(FILE, values, 8, signed=np.int8(1))
    run("info", FILE)
    assert "pass --signed or --unsigned" in export_refusal(FILE, "--pipeline=raw")


def test_the_length_of_the_file_says_how_many_spectra_it_has():
    values = counts(8)
    write_filterbank(FILE, values, 8, nsamples=1000)
    assert_array_equal(stored(FILE).images, values.transpose(1, 2, 0))
    os.truncate(FILE, Path(FILE).stat().st_size - 3)
    dataset = stored(FILE)
    assert_array_equal(dataset.images, values[:-1].transpose(1, 2, 0))
    assert "ends within a spectrum" in dataset.warnings


def test_the_axes():
    write_filterbank(FILE, counts(8), 8)
    found = info(FILE)
    assert (found["format"], found["telescope"], found["n_baselines"]) == (
        "sigproc",
        "telescope_id 4",
        0,
    )
    assert (found["first_jd"], found["last_jd"]) == approx(
        (2458001, 2458001 + 2 / 86400), abs=1e-9, rel=0
    )
    assert (found["spws"][0]["first_freq_hz"], found["spws"][0]["last_freq_hz"]) == (1500e6, 1494e6)


def test_a_list_of_frequencies():
    listed = [
        "FREQUENCY_START",
        "fchannel",
        100.0,
        "fchannel",
        150.0,
        "fchannel",
        400.0,
        "FREQUENCY_END",
    ]
    write_filterbank(FILE, counts(8, (4, 1, 3)), 8, extra=listed, fch1=None, foff=None)
    assert info(FILE)["spws"][0]["last_freq_hz"] == 400e6


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"colour": 1}, "unknown keyword 'colour'"),
        ({"nbits": 3}, "samples of 3 bits"),
        ({"nchans": 0}, "0 channels"),
        ({"nchans": 2**31 - 1, "nifs": 2**31 - 1}, "truncated; its header needs"),
        ({"tsamp": None}, "has no tsamp"),
        ({"tsamp": 1e300}, "expected Julian dates"),
        ({"foff": float("nan")}, "not finite"),
    ],
)
def test_wrong_headers(keywords, words):
    write_filterbank(FILE, counts(8), 8, **keywords)
    sentence = refusal("info", FILE)
    assert FILE in sentence
    assert words in sentence


def write_listen(values, mask=None):
    with h5py.File("data.h5", "w") as file:
        file.attrs["CLASS"] = np.bytes_("FILTERBANK")
        for name, array in {"data": values, "mask": mask}.items():
            if array is not None:
                file.create_dataset(name, data=array, chunks=(1, 1, 8), **hdf5plugin.Bitshuffle())
        file["data"].attrs.update(HEADER)


def test_breakthrough_listen_is_like_its_filterbank():
    values, mask = counts(32).astype(np.float32), coin_flips((9, 2, 13)).astype(np.uint8)
    write_listen(values, mask)
    write_filterbank(FILE, values)
    assert info("data.h5") == info(FILE) | {"file": "data.h5", "format": "fbh5"}
    dataset = stored("data.h5")
    assert_array_equal(dataset.images, values.transpose(1, 2, 0))
    assert_array_equal(dataset.labels, mask.transpose(1, 2, 0))


def test_a_missing_filter_is_named_with_its_package():
    write_listen(counts(32).astype(np.float32))
    sentence = export_refusal("data.h5", env=os.environ | {"HDF5_PLUGIN_PATH": str(Path.cwd())})
    advice = "point HDF5_PLUGIN_PATH at" if FROM_CONDA else "install Debian's package bitshuffle."
    assert f"needs the HDF5 filter bitshuffle (32008); {advice}" in sentence


def test_a_mask_must_say_which_axis_is_time():
    write_filterbank(FILE, counts(8, (5, 1, 5)), 8)
    np.save("mask.npy", coin_flips((5, 5)))
    assert "Say which axis" in export_refusal(FILE, "--labels=mask.npy")
    assert_array_equal(
        stored(FILE, "--labels=mask.npy", "--axes=time,channel").labels[0], coin_flips((5, 5)).T
    )
    assert "labels come from UVFlag, calfits, calh5 or .npy" in export_refusal(
        FILE, "--labels", FILE
    )
