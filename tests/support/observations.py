"""Small random observations, made and written by pyuvdata."""

import numpy as np
from astropy import units
from astropy.coordinates import EarthLocation
from astropy.utils import iers
from pyuvdata import Telescope, UVCal, UVData

iers.conf.auto_download = False

POL_NAMES = {-1: "RR", -2: "LL", -3: "RL", -4: "LR", -5: "XX", -6: "YY", -7: "XY", -8: "YX"}
FIRST_JD = 2459000.25
STEP_DAYS = 10 / 86400


def noise(shape, seed=0):
    random = np.random.default_rng(seed)
    return (random.normal(size=shape) + 1j * random.normal(size=shape)).astype(np.complex64)


def coin_flips(shape, seed=0):
    return np.random.default_rng(seed).random(shape) < 0.2


def observation(
    pairs=((3, 7), (3, 12), (7, 12)),
    times=range(5),
    frequencies=1e8 + 1e6 * np.arange(6),  # noqa: B008
    pols=(-5, -6),
    seed=0,
    **options,
):
    antennas = sorted({antenna for pair in pairs for antenna in pair})
    telescope = Telescope.new(
        name="Test array",
        instrument="Test array",
        location=EarthLocation.from_geodetic(21.4 * units.deg, -30.7 * units.deg, 1000 * units.m),
        antenna_positions={
            number: np.array([9.0 * i, i * i, 0]) for i, number in enumerate(antennas)
        },
        antenna_names=[f"Dish{number}" for number in antennas],
        update_from_known=False,
    )
    data = UVData.new(
        freq_array=np.array(frequencies, float),
        polarization_array=np.array(pols),
        times=FIRST_JD + STEP_DAYS * np.array(times),
        antpairs=list(pairs),
        telescope=telescope,
        do_blt_outer=True,
        integration_time=10,
        channel_width=1e6,
        update_telescope_from_known=False,
        empty=True,
        **options,
    )
    data.data_array = noise(data.data_array.shape, seed)
    autos = data.ant_1_array == data.ant_2_array
    data.data_array[autos] = np.abs(data.data_array[autos])
    data.flag_array = coin_flips(data.data_array.shape, seed)
    return data


def calibration(data, **options):
    """Unit gains with random flags, for each of the observation's antennas."""
    gains = UVCal.initialize_from_uvdata(
        data,
        gain_convention="divide",
        cal_style="redundant",
        metadata_only=False,
        jones_array=np.array([-5, -6]),
        x_orientation="east",
        mount_type=["fixed"] * data.telescope.Nants,
        **options,
    )
    gains.flag_array = coin_flips(gains.flag_array.shape, 9)
    return gains


def assert_holds(dataset, data, channels=slice(None)):
    """Each image of a raw dataset is the waterfall that its origin names, and none is missing."""
    pols = [POL_NAMES[code] for code in data.polarization_array]
    origins = dataset.origins("ant1", "ant2", "pol")
    assert origins == [(*pair, pol) for pair in sorted(data.get_antpairs()) for pol in pols]
    for image, labels, (ant1, ant2, pol) in zip(
        dataset.images, dataset.labels, origins, strict=True
    ):
        rows = np.flatnonzero((data.ant_1_array == ant1) & (data.ant_2_array == ant2))
        rows = rows[np.argsort(data.time_array[rows])]
        values, flags = (
            array[rows][:, channels, pols.index(pol)].T
            for array in (data.data_array, data.flag_array)
        )
        np.testing.assert_array_equal(image, values.astype(np.complex64))
        np.testing.assert_array_equal(labels, flags)
