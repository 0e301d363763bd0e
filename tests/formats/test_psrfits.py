import h5py
import numpy as np
import pytest
from astropy.io import fits
from fits_files import BLOCK, STEP_SECONDS, write_psrfits
from numpy.testing import assert_allclose, assert_array_equal
from product import export_refusal, info, refusal, run, stored
from pytest import approx

START_JD = 2458001 + 0.5 / 86400


def raw_samples(bits, rows=3, products=2, channels=6):
    low, high = (-500, 500) if bits >= 16 else (0, 2**bits)
    return np.random.default_rng(bits).integers(low, high, (rows, BLOCK, products, channels))


def as_waterfalls(values):
    """From (row, time, product, channel) to (product, channel, time)."""
    return values.reshape(-1, *values.shape[2:]).transpose(1, 2, 0)


@pytest.mark.parametrize("bits", [1, 2, 4, 8, 16, 32])
def test_scales_offsets_and_the_zero_are_applied_and_a_zero_weight_is_a_label(bits):
    raw = raw_samples(bits)
    scales, offsets = np.random.default_rng(0).uniform(1, 9, (2, 3, 2, 6)).astype("f4")
    weights = np.where(np.arange(18).reshape(3, 6) % 5 == 0, 0, 0.7)
    write_psrfits("a.sf", raw, bits, scales, offsets, weights, ZERO_OFF=0.5)
    values = as_waterfalls((raw - 0.5) * scales[:, None] + offsets[:, None])
    labels = as_waterfalls(np.broadcast_to(weights[:, None, None] == 0, raw.shape))
    dataset = stored("a.sf")
    assert dataset.origin["pol"] == ["AA", "BB"]
    assert_allclose(dataset.images, values, atol=1e-3)
    assert_array_equal(dataset.labels, labels)
    part = stored("a.sf", "--pol=BB", "--freq=1-3ch", "--time=5-18int")
    assert_array_equal(part.images[0], dataset.images[1, 1:4, 5:19])
    assert_array_equal(part.labels[0], labels[1, 1:4, 5:19])
    assert_allclose(stored("a.sf", "--stokes=I").images[0], values.mean(axis=0), atol=1e-3)


def test_signed_bytes_and_a_partly_filled_last_row():
    raw = raw_samples(8) - 128
    write_psrfits("a.sf", raw, SIGNINT=1, NSTOT=20)
    assert_array_equal(stored("a.sf").images, as_waterfalls(raw)[..., :20])


def test_the_files_of_one_observation_are_joined_and_missing_rows_leave_a_gap():
    raw = raw_samples(8, rows=5, products=1)
    write_psrfits("a.sf", raw[:2])
    write_psrfits("b.sf", raw[2:], rows=[2, 3, 6])
    first, second = info("a.sf", "b.sf")
    assert (first["format"], first["telescope"]) == ("psrfits", "Parkes")
    assert first["spws"][0] == {
        "spw": 0,
        "n_chan": 6,
        "first_freq_hz": 1.5e9,
        "last_freq_hz": 1.49e9,
        "pols": ["I"],
    }
    for jd, samples in ((first["first_jd"], 0), (second["first_jd"], 16), (second["last_jd"], 55)):
        assert jd == approx(START_JD + samples * STEP_SECONDS / 86400, abs=1e-9)
    assert_array_equal(stored("b.sf", "a.sf").images, as_waterfalls(raw))


def test_the_flags_of_all_products_are_saved_and_read_back():
    weights = np.eye(3, 6)
    write_psrfits("a.sf", raw_samples(8, products=4), weights=weights)
    run("flag", "a.sf", "--pipeline=raw", "-o", "flags.h5")
    with h5py.File("flags.h5") as file:
        assert file["Data/flag_array"].shape == (24, 6, 4)
    write_psrfits("a.sf", raw_samples(8, products=4))
    assert_array_equal(stored("a.sf", "--labels=flags.h5").labels[2], weights.T.repeat(8, 1) == 0)


def test_what_cannot_be_read_is_named():
    write_psrfits("a.sf", raw_samples(8), primary={"OBS_MODE": "PSR"})
    assert "PSR mode, which is folded" in refusal("info", "a.sf")
    write_psrfits("a.sf", raw_samples(8), NBITS=4)
    assert "does not hold NSBLK x NPOL x NCHAN = 8 x 2 x 6 samples of 4 bits" in refusal(
        "info", "a.sf"
    )
    write_psrfits("a.sf", raw_samples(8), TBIN="*")
    assert refusal("info", "a.sf") == "The header of a.sf has no TBIN."
    write_psrfits("a.sf", raw_samples(8, products=4))
    assert "Stokes U needs XY and YX, or RL and LR" in export_refusal("a.sf", "--stokes=U")


def test_the_parkes_sample_is_what_astropy_reads(samples):
    table = fits.getdata(samples / "parkes_4bit.sf", "SUBINT")
    packed = table["DATA"].reshape(2, -1)
    raw = np.stack([packed >> 4, packed & 15], axis=-1).reshape(2, 2048, 4, 416)
    scales, offsets = (table[name].reshape(2, 1, 4, 416) for name in ("DAT_SCL", "DAT_OFFS"))
    values = as_waterfalls((raw - 7.5) * scales + offsets)
    assert_allclose(
        stored(samples / "parkes_4bit.sf").images, values, atol=1e-6 * abs(values).max()
    )
