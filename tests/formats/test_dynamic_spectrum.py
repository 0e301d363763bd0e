import gzip
from pathlib import Path

import numpy as np
import pytest
from astropy.io import fits
from astropy.time import Time
from fits_files import write_dynamic_spectrum
from numpy.testing import assert_array_equal
from product import export_refusal, info, refusal, run, stored
from pytest import approx

MEGAHERTZ = [90.5, 84, 61.25, 45, 20, 20]
VALUES = np.random.default_rng(0).integers(1, 250, (6, 12))


@pytest.mark.parametrize("dtype", ["u1", "i2", "u2", "f4"])
def test_the_values_and_the_uneven_channels(dtype):
    write_dynamic_spectrum("a.fit", VALUES.astype(dtype), MEGAHERTZ)
    found = info("a.fit")
    assert (found["format"], found["telescope"], found["n_times"]) == ("callisto", "BIR", 12)
    assert found["first_jd"] == approx(Time("2011-06-07 06:24:00.5").jd, abs=1e-9)
    assert found["last_jd"] == approx(Time("2011-06-07 06:24:03.25").jd, abs=1e-9)
    assert_array_equal(stored("a.fit").images[0], VALUES)
    assert_array_equal(stored("a.fit", "--freq=40-85").images[0], VALUES[1:4])


def test_gzipped_files_join_and_take_their_flags_back():
    for name, clock in (("a.fit", "06:24:00"), ("b.fit", "06:24:03")):
        write_dynamic_spectrum(name, VALUES.astype("u1"), MEGAHERTZ, clock)
        Path(f"{name}.gz").write_bytes(gzip.compress(Path(name).read_bytes()))
    files = ["b.fit.gz", "a.fit.gz"]
    assert_array_equal(stored(*files).images[0], np.tile(VALUES, 2))
    run(
        "flag",
        *files,
        "--set=flag_sumthreshold.enabled=false",
        "--set=flag_ranges.ranges=4-4ch",
        "-o",
        "f.h5",
    )
    assert_array_equal(stored(*files, "--labels=f.h5").labels[0].all(axis=1), np.arange(6) == 4)


def test_channels_of_one_frequency_keep_their_own_labels():
    write_dynamic_spectrum("a.fit", VALUES, np.array([50.0, 40, 20, 20, 20, 20]))
    flag = [
        "flag",
        "a.fit",
        "--set=flag_sumthreshold.enabled=false",
        "--set=flag_ranges.ranges=4-4ch",
    ]
    run(*flag, "-o", "f.h5")
    labels = stored("a.fit", "--labels=f.h5", "--freq=3-5ch").labels[0]
    assert labels.all(axis=1).tolist() == [False, True, False]
    run(*flag, "-o", "f.npy")
    assert export_refusal("a.fit", "--labels=f.npy").endswith("--axes channel,time.")


def test_what_cannot_be_read_is_named():
    fits.writeto("sky.fits", VALUES)
    assert "a FITS image without a table of TIME and FREQUENCY" in refusal("info", "sky.fits")
    write_dynamic_spectrum("a.fit", VALUES, MEGAHERTZ[1:])
    assert "FREQUENCY of a.fit has 5 entries, but its image has 6" in refusal("info", "a.fit")
    write_dynamic_spectrum("a.fit", VALUES, MEGAHERTZ, clock="noon")
    assert "starts at '2011/06/07 noon'" in refusal("info", "a.fit")


def test_the_birr_sample_is_what_astropy_reads(samples):
    path = samples / "BIR_20110607_062400_10.fit"
    assert_array_equal(stored(path).images[0], fits.getdata(path))
    assert info(path)["spws"][0]["first_freq_hz"] == approx(
        1e6 * fits.getdata(path, 1)["FREQUENCY"][0, 0]
    )
