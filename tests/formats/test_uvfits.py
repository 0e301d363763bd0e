from pathlib import Path

import numpy as np
import pytest
from astropy.io import fits
from numpy.testing import assert_array_equal
from observations import FIRST_JD, STEP_DAYS, assert_holds, noise, observation
from product import export_refusal, info, refusal, run, stored
from pytest import approx

FILE = "data [1].uvfits"


def table(name, **columns):
    return fits.BinTableHDU.from_columns(
        [
            fits.Column(key.replace("_", " "), form, array=cells)
            for key, (form, cells) in columns.items()
        ],
        name=name,
    )


def write(parameters, ifs=None, parts=3, bitpix=-32, tables=(), **keywords):
    """Returns values as (row, IF, channel, pol). Channel 1 has no weight, 3 a negative one."""
    rows = len(parameters[0][1])
    values = np.round(100 * noise((rows, ifs or 1, 5, 2)))
    weights = np.broadcast_to(np.array([1, 0, 2, -2, 1])[:, None], values.shape)
    array = np.stack([values.real, values.imag, weights][:parts], axis=-1)
    array = array[:, None, None] if ifs else array[:, None]
    if all(name != "DATE" for name, _ in parameters):
        parameters = [*parameters, ("DATE", np.zeros(rows))]
        keywords[f"PZERO{len(parameters)}"] = FIRST_JD
    names, columns = zip(*parameters, strict=True)
    groups = fits.GroupsHDU(
        fits.GroupData(
            array,
            parnames=list(names),
            pardata=[np.array(c, float) for c in columns],
            bitpix=bitpix,
        )
    )
    axes = ["COMPLEX", "STOKES", "FREQ", *(["IF"] if ifs else []), "RA", "DEC"]
    groups.header.update({f"CTYPE{number}": name for number, name in enumerate(axes, 2)})
    groups.header.update(
        {"CRVAL3": -1, "CDELT3": -1, "CRPIX3": 1, "CRVAL4": 1e8, "CDELT4": 1e6, "CRPIX4": 1}
    )
    fits.HDUList([groups, *tables]).writeto(FILE)
    with fits.open(FILE, mode="update") as file:
        file[0].header.update(keywords)
    return values


def frequency_table(offsets, widths, sidebands):
    count = np.shape(offsets)[1]
    return table(
        "AIPS FQ",
        FRQSEL=("J", 1 + np.arange(len(offsets))),
        IF_FREQ=(f"{count}D", offsets),
        CH_WIDTH=(f"{count}E", widths),
        SIDEBAND=(f"{count}J", sidebands),
    )


def bands():
    return [(window["first_freq_hz"], window["last_freq_hz"]) for window in info(FILE)["spws"]]


def test_what_pyuvdata_writes():
    data = observation(
        frequencies=[1e8, 1.01e8, 1.02e8, 2e8, 2.01e8, 2.02e8],
        flex_spw_id_array=np.repeat([0, 1], 3),
    )
    data.phase(lon=1, lat=-0.5, cat_name="Target")
    data.write_uvfits("a.uvfits")
    data.data_array = data.data_array.conj()  # pyuvdata conjugates on the way out.
    found = info("a.uvfits")
    assert (found["telescope"], found["n_times"]) == ("Test array", 5)
    assert found["last_jd"] == approx(FIRST_JD + 4 * STEP_DAYS, abs=1e-8, rel=0)
    assert [window["last_freq_hz"] for window in found["spws"]] == [1.02e8, 2.02e8]
    assert_holds(stored("a.uvfits", "--spw=0", "--field=target"), data, slice(0, 3))
    assert_holds(stored("a.uvfits", "--freq=201-300"), data, slice(4, 6))
    assert set(stored("a.uvfits", "--baseline=dish12-Dish3").origins("ant1", "ant2")) == {(3, 12)}


@pytest.mark.parametrize("bitpix", [-32, -64, 16, 32])
def test_no_if_axis_and_weights_as_flags(bitpix):
    values = write([("BASELINE", [258])], bitpix=bitpix)
    dataset = stored(FILE)
    assert dataset.origins("ant1", "ant2", "pol") == [(1, 2, "RR"), (1, 2, "LL")]
    assert_array_equal(dataset.images, values[:, 0].T)
    assert_array_equal(dataset.labels[..., 0], [[0, 1, 0, 1, 0]] * 2)


def test_without_weights_nothing_is_flagged():
    values = write([("BASELINE", [258])], parts=2)
    dataset = stored(FILE)
    assert_array_equal(dataset.images, values[:, 0].T)
    assert not dataset.labels.any()


def test_only_antenna_parameters_keep_their_numbers():
    write([("ANTENNA1", [30000, 5]), ("ANTENNA2", [2, 30000])])
    assert stored(FILE, "--pol=rr").origins("ant1", "ant2") == [(5, 30000), (30000, 2)]


def test_both_baseline_encodings_in_one_file():
    write(
        [("BASELINE", [256 * 3 + 200, 2048 * 3 + 300 + 65536, 256 * 255 + 255, 2048 + 2 + 65536])]
    )
    assert stored(FILE, "--pol=RR").origins("ant1", "ant2") == [
        (1, 2),
        (3, 200),
        (3, 300),
        (255, 255),
    ]


def test_each_subarray_has_its_own_antennas():
    tables = []
    for version, names in enumerate((["EF", "WB"], ["MK", "SC"]), 1):
        tables.append(table("AIPS AN", ANNAME=("8A", names), NOSTA=("J", [1, 2])))
        tables[-1].ver = version
    values = write([("BASELINE", [258.01, 258])], tables=tables)
    assert stored(FILE, "--pol=RR").origins("ant1", "ant2", "index") == [(1, 2, 0), (1, 2, 1)]
    assert_array_equal(stored(FILE, "--baseline=MK-SC").images, values[:1, 0].T)
    assert_array_equal(stored(FILE, "--antenna=EF").images, values[1:, 0].T)


@pytest.mark.parametrize("ifs", [1, 2])
def test_a_lower_sideband_falls(ifs):
    setup = frequency_table([[0] * ifs], [[1e6] * ifs], [[-1] * ifs])
    write([("BASELINE", [258])], ifs=ifs, tables=[setup])
    assert bands() == [(100e6, 96e6)] * ifs


def test_each_source_has_its_own_frequency_offset():
    offsets = {"ID._NO.": ("J", [1, 2, 3]), "FREQOFF": ("D", [-5e6, 0, -5e6])}
    sources = table("AIPS SU", SOURCE=("8A", ["a", "b", "c"]), **offsets)
    rows = [("BASELINE", [258] * 3), ("SOURCE", [1, 2, 3]), ("DATE", [0.1, 0.2, 0.3])]
    values = write(rows, tables=[sources], PZERO3=2459000.5)
    assert bands() == [(100e6, 104e6), (95e6, 99e6)]
    assert_array_equal(stored(FILE, "--spw=1").images, values[::2, 0].T)


@pytest.mark.parametrize(
    ("first", "flagged"), [(-1, "LL"), (-2, "LL"), (-5, "YY"), (-6, "YY"), (1, "Q")]
)
def test_a_flag_table_names_polarisations_by_their_code(first, flagged):
    columns = {"SOURCE": "J", "SUBARRAY": "J", "FREQ_ID": "J", "ANTS": "2J", "IFS": "2J"}
    open_ends = {name: (form, [[0, 0]] if "2" in form else [0]) for name, form in columns.items()}
    rules = table(
        "AIPS FG",
        TIME_RANGE=("2E", [[0, 0]]),
        CHANS=("2J", [[0, 0]]),
        PFLAGS=("4X", [[False, True, False, False]]),
        **open_ends,
    )
    write([("BASELINE", [258])], parts=2, tables=[rules], CRVAL3=first, CDELT3=np.sign(first))
    dataset = stored(FILE)
    assert dataset.labels.all(axis=(1, 2)).tolist() == [
        pol == flagged for pol in dataset.origin["pol"]
    ]


def test_times_in_iat_are_told_and_saved_in_utc():
    antennas = table("AIPS AN", ANNAME=("8A", ["a", "b"]), NOSTA=("J", [1, 2]))
    antennas.header["TIMSYS"] = "IAT"
    write([("BASELINE", [258])], tables=[antennas])
    assert (info(FILE)["first_jd"], info(FILE)["time_scale"]) == (FIRST_JD, "TAI")
    assert "at 2020-05-30 17:59:23 UTC" in run("info", FILE).stdout


def test_split_and_scaled_dates():
    write(
        [("BASELINE", [258, 258]), ("DATE", [0.5, 0.25]), ("DATE", [3, 1])],
        PZERO2=2459000.5,
        PSCAL3=1e-5,
    )
    found = info(FILE)
    assert (found["first_jd"], found["last_jd"]) == approx(
        (2459000.75001, 2459001.00003), abs=1e-9, rel=0
    )


def test_a_reference_pixel_that_is_not_the_first():
    write([("BASELINE", [258])], CRPIX4=3.5, CRPIX3=2, CRVAL3=-6)
    assert bands() == [(97.5e6, 101.5e6)]
    assert info(FILE)["spws"][0]["pols"] == ["XX", "YY"]


def test_each_if_has_its_own_offset_and_width():
    setup = frequency_table([[0, 5e7, 1e8]], [[1e6, 2e6, -1e6]], [[1, 1, -1]])
    values = write([("BASELINE", [258])], ifs=3, tables=[setup], CRPIX4=2, CTYPE5="")
    assert bands() == [(99e6, 103e6), (148e6, 156e6), (201e6, 197e6)]
    assert_array_equal(stored(FILE, "--spw=2").images, values[:, 2].T)


def test_frequency_setups_stay_apart():
    setups = frequency_table([[0], [1e9]], [[1e6], [1e6]], [[1], [1]])
    values = write([("BASELINE", [258, 258]), ("FREQSEL", [2, 1])], ifs=1, tables=[setups])
    assert bands() == [(100e6, 104e6), (1100e6, 1104e6)]
    assert_array_equal(stored(FILE, "--spw=1").images, values[:1, 0].T)


def test_a_flag_table():
    rules = table(
        "AIPS FG",
        SOURCE=("J", [0]),
        SUBARRAY=("J", [0]),
        FREQ_ID=("J", [-1]),
        ANTS=("2J", [[3, 0]]),
        TIME_RANGE=("2E", [[0.8, 0.9]]),
        IFS=("2J", [[1, 0]]),
        CHANS=("2J", [[3, 4]]),
        PFLAGS=("4X", [[False, True, False, False]]),
    )
    rows = [("BASELINE", [258, 259, 258, 259]), ("DATE", [0.75, 0.75, 0.85, 0.85])]
    write(rows, parts=2, tables=[rules], PZERO2=2458999.5, **{"DATE-OBS": "2020-05-30"})
    assert np.argwhere(stored(FILE).labels).tolist() == [[3, 2, 1], [3, 3, 1]]


def test_ifs_without_their_table():
    write([("BASELINE", [258])], ifs=2)
    assert "2 IFs, but no AIPS FQ table" in refusal("info", FILE)


def test_an_image_is_not_uvfits():
    fits.writeto("image.fits", np.ones((4, 4)))
    assert refusal("info", "image.fits").startswith("image.fits is a FITS image without a table")


def test_an_absurd_count_of_groups():
    write([("BASELINE", [258])])
    card = b"GCOUNT  = %20d"
    Path(FILE).write_bytes(Path(FILE).read_bytes().replace(card % 1, card % 2_000_000_000))
    assert "truncated; its header needs 256 GB" in export_refusal(FILE)
