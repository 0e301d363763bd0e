"""Labels from calfits and calh5 files are the flags that pyuvdata gives on calibrating."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from observations import FIRST_JD, STEP_DAYS, assert_holds, calibration, observation
from product import export_refusal, info, stored
from pyuvdata import UVCal
from pyuvdata.utils import uvcalibrate

pytestmark = pytest.mark.filterwarnings("ignore")
FORMATS = ["calfits", "calh5"]


def written_observation():
    data = observation(pols=(-5, -6, -7, -8))
    data.telescope.set_feeds_from_x_orientation("east", polarization_array=data.polarization_array)
    data.telescope.mount_type = ["fixed"] * 3
    data.write_uvh5("a.uvh5")
    data.flag_array[:] = False
    return data


@pytest.mark.parametrize("form", FORMATS)
def test_a_baseline_is_labelled_where_either_feed_is_flagged(form):
    data = written_observation()
    gains = calibration(data)
    gains.reorder_antennas("-number")
    getattr(gains, f"write_{form}")("gains")
    assert info("gains")["format"] == form
    assert_holds(stored("a.uvh5", "--labels=gains"), uvcalibrate(data, gains, inplace=False))


def test_no_flag_is_lost_when_a_baseline_s_antennas_are_read_by_different_threads():
    """A race seldom loses a flag, but at these sizes ThreadSanitizer sees it every time."""
    pairs = [(antenna, antenna + 1) for antenna in range(23)]
    data = observation(pairs, times=range(8), frequencies=1e8 + 1e4 * np.arange(1024))
    data.write_uvh5("a.uvh5")
    gains = calibration(data)
    gains.write_calfits("gains")
    either = np.moveaxis(gains.flag_array[:-1] | gains.flag_array[1:], 3, 1)
    assert_array_equal(stored("a.uvh5", "--labels=gains").labels, either.reshape(-1, 1024, 8))


@pytest.mark.parametrize("form", FORMATS)
def test_a_solution_holds_for_its_range_of_time(form):
    data = written_observation()
    gains = calibration(
        data, time_range=FIRST_JD + STEP_DAYS * np.array([[-0.5, 3.5]]), integration_time=40
    )
    getattr(gains, f"write_{form}")("gains")
    labels = stored(
        "a.uvh5", "--labels=gains", "--baseline=3-7", "--pol=XX", "--time=0-3int"
    ).labels
    assert_array_equal(labels[0], gains.flag_array[:2, :, :, 0].any(axis=0).repeat(4, axis=1))
    assert "gains has no labels for 2020-05-30 18:00:40" in export_refusal(
        "a.uvh5", "--labels=gains"
    )


@pytest.mark.parametrize("form", FORMATS)
def test_a_missing_antenna_and_a_wide_band_solution_are_named(form):
    data = written_observation()
    getattr(calibration(data).select(antenna_nums=[3, 7], inplace=False), f"write_{form}")("some")
    assert "no labels for 3-12 XX" in export_refusal("a.uvh5", "--labels=some")
    assert len(stored("a.uvh5", "--labels=some", "--exclude-antenna=12").labels) == 4
    getattr(calibration(data, cal_type="delay", wide_band=True), f"write_{form}")("wide")
    assert "no flags for single channels" in export_refusal("a.uvh5", "--labels=wide")


def test_hera_s_own_flags(samples):
    names = [samples / f"zen.2458116.{time}.HH" for time in (30448, 31193)]
    dataset = stored(
        *(f"{name}.uvh5" for name in names),
        *(f"--labels={name}.flagged_abs.calfits" for name in names),
    )
    gains = [UVCal.from_file(f"{name}.flagged_abs.calfits") for name in names]
    flags = dict(
        zip(gains[0].ant_array, np.concatenate([g.flag_array for g in gains], 2), strict=True)
    )
    for labels, (ant1, ant2, pol) in zip(
        dataset.labels, dataset.origins("ant1", "ant2", "pol"), strict=True
    ):
        assert_array_equal(labels, (flags[ant1] | flags[ant2])[..., ["XX", "YY"].index(pol)])
    assert 0.1 < dataset.labels.mean() < 0.9
