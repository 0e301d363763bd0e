"""The file has channels from 100 to 105 MHz, and times every 10 s from 2020-05-30 18:00:00."""

import re

import numpy as np
import pytest
from observations import observation
from product import export_refusal, run, stored


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("selection") / "a.uvh5"
    observation(pairs=[(3, 3), (3, 7), (12, 3), (7, 12)], times=range(12)).write_uvh5(path)
    return path


@pytest.mark.parametrize(
    ("options", "pairs"),
    [
        (["--baseline=3-12"], [(12, 3)]),
        (["--baseline=Dish7-dish3, 12–7"], [(3, 7), (7, 12)]),
        (["--baseline=3-7", "--baseline=3-3"], [(3, 3), (3, 7)]),
        (["--antenna=DISH12"], [(7, 12), (12, 3)]),
        (["--antenna=3", "--no-autos"], [(3, 7), (12, 3)]),
        (["--autos"], [(3, 3)]),
    ],
)
def test_baselines(file, options, pairs):
    assert stored(file, *options, "--pol=yy").origins("ant1", "ant2") == pairs


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("101-103", 1, 3),
        ("103 - 101 MHz", 1, 3),
        ("100.5:103.5", 1, 3),
        ("0.101~0.103GHz", 1, 3),
        ("1.01e8..1.03e+8hz", 1, 3),
        ("101MHz–1GHz", 1, 5),
        ("104-", 4, 5),
        ("-101", 0, 1),
        ("2-4ch", 2, 4),
        ("3ch", 3, 3),
    ],
)
def test_frequencies(file, text, first, last):
    dataset = stored(file, f"--freq={text}")
    np.testing.assert_array_equal(dataset.images, stored(file).images[:, first : last + 1])
    assert set(dataset.origin["channel"]) == {first}


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("18:00:10-18:00:30", 1, 3),
        ("18:01 - 18:05 UTC", 6, 11),
        ("17:00-18:00", 0, 0),
        ("23:00-18:00:15", 0, 1),
        ("18:01:30-", 9, 11),
        ("2020-05-30T18:00:10Z-2020-05-30T18:00:30Z", 1, 3),
        ("2020-05-30 18:00:10..18:01", 1, 6),
        ("2459000.2501-2459000.2504", 1, 3),
        ("58999.7501-58999.7504mjd", 1, 3),
        ("10-30s", 1, 3),
        ("30s-1min", 3, 6),
        ("2-4int", 2, 4),
    ],
)
def test_times(file, text, first, last):
    dataset = stored(file, f"--time={text}")
    np.testing.assert_array_equal(dataset.images, stored(file).images[..., first : last + 1])
    assert set(dataset.origin["time"]) == {first}


@pytest.mark.parametrize(
    "option",
    [
        *(
            f"--freq={text}"
            for text in [
                " ",
                "101",
                "100-101,103-104",
                "100,5-103,5",
                "1-2parsec",
                "900-1.4GHz",
                "1ch-103MHz",
                "-",
            ]
        ),
        *(
            f"--time={text}"
            for text in [
                "0-5",
                "18:00:10",
                "18:00-30",
                "18:00:10-25",
                "30-2min",
                "10-18:01",
                "2020-05-30",
                "18:61-19:00",
                "2020-05-30T18:00-30",
                "2020-02-30T18:00-19:00",
            ]
        ),
        "--spw=-1",
        "--spw=0:2",
        "--scan=one",
        "--pol=XX,",
    ],
)
def test_what_is_ambiguous_or_malformed_is_refused(file, option):
    assert export_refusal(file, option, status=2).startswith(option.split("=")[0] + " is ")


@pytest.mark.parametrize(
    ("option", "exists"),
    [
        ("--antenna=4", "3 (Dish3), 7 (Dish7) and 12 (Dish12)"),
        ("--baseline=7-7", "3-3, 3-7, 7-12 and 12-3"),
        ("--scan=1", "none"),
        ("--freq=1-2GHz", "6 channels from 100 to 105 MHz"),
        ("--time=03:00-04:00", "times from 2020-05-30 18:00:00 to 2020-05-30 18:01:50 UTC"),
    ],
)
def test_no_match_says_what_exists(file, option, exists):
    assert export_refusal(file, option).endswith(f", which has {exists}.")


def test_a_clock_time_on_two_days_needs_its_date():
    observation(times=[0, 1, 8640, 8641]).write_uvh5("a.uvh5")
    assert "give the date" in export_refusal("a.uvh5", "--time=17:00-19:00")
    assert stored("a.uvh5", "--time=2020-05-31T17:00-19:00").origin["time"][0] == 2


def test_the_ends_that_info_prints_select_everything():
    frequencies = 46920776.3671875 + 122070.3125 * np.array([0, 63])
    observation(times=[0.00123, 1.0765432], frequencies=frequencies).write_uvh5("a.uvh5")
    times, channels = re.findall("from (.*) to (.*) (?:UTC|MHz)", run("info", "a.uvh5").stdout)
    dataset = stored("a.uvh5", "--time", "..".join(times), "--freq", "-".join(channels))
    assert dataset.images.shape[1:] == (2, 2)
