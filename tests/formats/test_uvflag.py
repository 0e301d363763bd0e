import numpy as np
import pytest
from numpy.testing import assert_array_equal
from observations import assert_holds, coin_flips, observation
from product import export_refusal, info, stored
from pyuvdata import UVFlag
from pyuvdata.utils import apply_uvflag


def flags_like(data, seed=1, **options):
    flags = UVFlag(data, mode="flag", **options)
    flags.flag_array = coin_flips(flags.flag_array.shape, seed)
    return flags


def antenna_flags(data):
    """Antennas 12, 3 and 7, in that order."""
    flags = UVFlag(data, mode="flag")
    flags._set_type_antenna()
    flags.baseline_array = flags.ant_1_array = flags.ant_2_array = flags.Nbls = flags.Nblts = None
    flags.ant_array = np.array([12, 3, 7])
    flags.time_array, first = np.unique(flags.time_array, return_index=True)
    flags.lst_array = flags.lst_array[first]
    flags.flag_array = coin_flips((3, data.Nfreqs, data.Ntimes, data.Npols))
    return flags


@pytest.fixture
def data():
    data = observation(pols=(-5, -6, -7, -8))
    data.write_uvh5("data.uvh5")
    return data


def test_baseline_flags_as_data(data):
    flags = flags_like(data)
    flags.write("flags.h5")
    data.data_array = data.flag_array = flags.flag_array
    assert_holds(stored("flags.h5"), data)


def test_a_collapsed_waterfall_of_metrics_as_data(data):
    metrics = UVFlag(data, waterfall=True)
    metrics.collapse_pol()
    metrics.metric_array = np.random.default_rng(0).random(metrics.metric_array.shape)
    metrics.write("metrics.h5")
    assert info("metrics.h5")["spws"][0]["pols"] == ["XX+YY+XY+YX"]
    dataset = stored("metrics.h5")
    assert_array_equal(dataset.images, metrics.metric_array.T.astype(np.float32))
    assert dataset.origin["pol"] == ["XX+YY+XY+YX"]
    assert not dataset.labels.any()
    assert "holds metrics, not flags" in export_refusal("data.uvh5", "--labels=metrics.h5")


def test_antenna_flags_as_data(data):
    flags = antenna_flags(data)
    flags.write("flags.h5")
    dataset = stored("flags.h5", "--pol=yy")
    assert dataset.origins("ant1", "ant2") == [(3, -1), (7, -1), (12, -1)]
    assert_array_equal(dataset.labels, flags.flag_array[[1, 2, 0], ..., 1])


@pytest.mark.parametrize("kind", ["baseline", "waterfall", "one polarisation", "antenna"])
def test_labels_are_what_pyuvdata_applies(data, kind):
    flags = (
        antenna_flags(data) if kind == "antenna" else flags_like(data, waterfall=kind != "baseline")
    )
    if kind == "one polarisation":
        flags.select(polarizations=[-5])
    flags.write("flags.h5")
    if kind == "antenna":
        flags.to_baseline(data)
    apply_uvflag(data, flags, unflag_first=True)
    assert_holds(stored("data.uvh5", "--labels=flags.h5"), data)
    assert_holds(stored("data.uvh5", "--labels=flags.h5", "--freq=102-104"), data, slice(2, 5))


def test_labels_of_reversed_baselines_exchange_the_cross_hands(data):
    flipped = data.copy()
    flipped.conjugate_bls("ant2<ant1")
    flags = flags_like(flipped)
    flags.write("flags.h5")
    data.flag_array = flags.flag_array[..., [0, 1, 3, 2]]
    assert_holds(stored("data.uvh5", "--labels=flags.h5"), data)


def test_labels_may_come_in_parts_and_must_cover_the_data(data):
    flags = flags_like(data)
    times = np.unique(data.time_array)
    flags.select(times=times[:2], inplace=False).write("early.h5")
    flags.select(times=times[2:], inplace=False).write("late.h5")
    flags.select(freq_chans=[0, 1], inplace=False).write("low.h5")
    flags.select(bls=[(3, 7)], inplace=False).write("one.h5")
    data.flag_array = flags.flag_array
    assert_holds(stored("data.uvh5", "--labels=late.h5", "--labels=early.h5"), data)
    assert_holds(stored("data.uvh5", "--labels=low.h5", "--freq=0-1ch"), data, slice(2))
    for name, missing in {
        "early.h5": "2020-05-30 18:00:20.00 UTC",
        "low.h5": "the 6 channels from 100 to 105 MHz",
        "one.h5": "3-12 XX",
    }.items():
        assert export_refusal("data.uvh5", "--labels", name).startswith(
            f"{name} has no labels for {missing} in data.uvh5"
        )


def test_labels_in_a_file_for_each_polarisation(data):
    flags = flags_like(data)
    for code in data.polarization_array:
        flags.select(polarizations=[code], inplace=False).write(f"p{code}.h5")
    data.flag_array = flags.flag_array
    options = [f"--labels=p{code}.h5" for code in data.polarization_array]
    assert_holds(stored("data.uvh5", *options), data)
    assert "no labels for 3-7 XY" in export_refusal("data.uvh5", *options[:2])
