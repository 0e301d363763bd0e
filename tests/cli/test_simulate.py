from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from observations import assert_holds
from product import peak_memory, refusal, run, stored
from pytest import approx
from pyuvdata import UVData, UVFlag
from pyuvdata.utils import apply_uvflag

SMALL = ["--antennas=3", "--channels=96", "--times=40", "--pols=4"]


def simulate(name, *options):
    run("simulate", "-o", name, *options)
    return UVData.from_file(name, strict_uvw_antpos_check=True)


def test_pyuvdata_reads_what_rfiscope_reads():
    data = simulate("a.uvh5", *SMALL)
    assert (data.Nbls, data.Nfreqs, data.Ntimes, data.Npols) == (6, 96, 40, 4)
    assert_holds(stored("a.uvh5"), data)


def test_the_defaults_are_the_built_in_observation():
    assert_holds(stored(), simulate("a.uvh5"))


def test_the_seed_alone_decides():
    first, again, other = (
        simulate(f"{i}.uvh5", *SMALL, f"--seed={seed}") for i, seed in enumerate([5, 5, 6])
    )
    assert_array_equal(first.data_array, again.data_array)
    assert (first.flag_array != other.flag_array).any()
    assert (first.data_array != other.data_array).mean() > 0.99


def test_a_seed_keeps_the_draws_of_release_0_1_0():
    data = simulate("a.uvh5", *SMALL, "--seed=5")
    assert data.flag_array.sum() == 4728
    assert data.data_array.astype(complex).sum() == approx(2890949.3 - 17937.4j, abs=1)


@pytest.mark.parametrize("sky", [1 / 3, 20])
def test_a_varied_scene_has_the_sky_that_was_asked_for(sky):
    sizes = ["--antennas=2", "--times=64", "--amount=0", "--sources=50"]
    powers = [
        np.mean(abs(simulate(f"{x}.uvh5", *sizes, f"--sky={x}").get_data(0, 1, "xx")) ** 2)
        for x in (sky, 0)
    ]
    assert powers[0] / powers[1] - 1 == approx(sky**2, rel=0.3)


def test_a_varied_scene_is_labelled_exactly_where_rfi_was_added():
    quiet = simulate("a.uvh5", *SMALL, "--varied", "--amount=0")
    data = simulate("b.uvh5", *SMALL, "--varied")
    crosses = data.ant_1_array != data.ant_2_array
    assert_array_equal((data.data_array != quiet.data_array)[crosses], data.flag_array[crosses])


@pytest.mark.filterwarnings("error")
def test_the_truth_can_go_apart():
    flagged = simulate("a.uvh5", *SMALL)
    clean = simulate("b.uvh5", *SMALL, "--truth=truth.h5")
    assert not clean.flag_array.any()
    assert_array_equal(clean.data_array, flagged.data_array)
    apply_uvflag(clean, UVFlag("truth.h5"))
    assert_array_equal(clean.flag_array, flagged.flag_array)


def test_all_that_stands_out_of_the_noise_is_labelled():
    run("simulate", "-o", "a.uvh5", "--antennas=2", "--channels=1024", "--pols=3")
    dataset = stored("a.uvh5", "--baseline=0-1", "--pol=XY")  # The sky is faint in a cross-hand.
    amplitude, labelled = np.abs(dataset.images[0]), dataset.labels[0] == 1
    power = np.ma.array(amplitude**2, mask=labelled).mean(axis=1)
    channels = np.flatnonzero((~labelled).sum(axis=1) > 200)
    bandpass = np.sqrt(np.interp(np.arange(1024), channels, power[channels]) / 2)
    sigmas = amplitude / bandpass[:, np.newaxis]
    assert 0.02 < labelled.mean() < 0.25
    assert bandpass[0] < bandpass[512] / 4
    assert np.median(sigmas[~labelled]) == approx(np.sqrt(2 * np.log(2)), rel=0.02)  # Rayleigh's.
    assert sigmas[~labelled].max() < 6
    assert np.percentile(sigmas[labelled], 1) < 3
    assert 300 < sigmas[labelled].max() < 3000


def test_the_sky_makes_fringes():
    dataset = stored("--baseline=0-3", "--pol=XX")
    clean = np.where(dataset.labels[0], 0, dataset.images[0])
    delay_spectrum = (np.abs(np.fft.fft(clean, axis=0)) ** 2).mean(axis=1)
    assert delay_spectrum.max() > 100 * np.median(delay_spectrum)


@pytest.mark.unsanitized
def test_memory_does_not_grow_with_the_size():
    small, large = (
        peak_memory("simulate", "-o", "a.uvh5", "--overwrite", f"--times={times}")
        for times in (512, 3072)
    )
    assert Path("a.uvh5").stat().st_size > 250e6
    assert large < small + 20e6


@pytest.mark.parametrize("option", ["--times=0", "--times=1.5", "--pols=5", "--seed=-1"])
def test_a_wrong_number_is_named(option):
    name, value = option.split("=")
    sentence = refusal("simulate", "-o", "a.uvh5", option, status=2)
    assert sentence.startswith(f"{name} is '{value}'; expected a whole number from ")
