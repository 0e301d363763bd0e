import numpy as np
import pytest
from filterbanks import write_filterbank
from measurement_sets import MeasurementSet, fill
from observations import assert_holds, observation
from product import export, stored


def write_night():
    """Three files of two integrations, given out of order."""
    parts = [observation(times=[first, first + 1], seed=first) for first in (4, 0, 2)]
    names = ["c.uvh5", "a.uvh5", "b.uvh5"]
    for name, part in zip(names, parts, strict=True):
        part.write_uvh5(name)
    return names, parts[0] + parts[1] + parts[2]


def test_files_join_sorted_by_time():
    names, whole = write_night()
    dataset = stored(*names)
    assert_holds(dataset, whole)
    assert dataset.warnings == ""
    assert_holds(
        stored(*names, "--time=1-4int"),
        whole.select(times=np.unique(whole.time_array)[1:5], inplace=False),
    )


def test_an_origin_counts_in_the_file_that_holds_the_corner():
    names, _ = write_night()
    dataset = export(*names, "--baseline=3-7", "--pol=XX", "--set=patches.size=[6, 3]")
    assert [(dataset.sources[file], time) for file, time in dataset.origins("file", "time")] == [
        ("a.uvh5", 0),
        ("b.uvh5", 1),
    ]


def test_separate_keeps_the_given_order():
    names, _ = write_night()
    dataset = stored(*names, "--separate", "--baseline=3-7", "--pol=XX")
    assert (dataset.images.shape, dataset.origin["file"], dataset.warnings) == (
        (3, 6, 2),
        [0, 1, 2],
        "",
    )


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"times": [1, 2]}, "their times overlap"),
        ({"frequencies": 1.005e8 + 1e6 * np.arange(6)}, "their channels differ"),
        ({"pols": [-6, -5]}, "their polarisations differ"),
        ({"pairs": [(7, 3), (3, 12), (7, 12)]}, "their baselines differ"),
    ],
)
def test_a_file_that_does_not_fit_stays_apart_with_the_reason(change, reason):
    observation(times=[0, 1]).write_uvh5("a.uvh5")
    observation(**{"times": [2, 3]} | change).write_uvh5("b.uvh5")
    dataset = stored("a.uvh5", "b.uvh5")
    assert dataset.images.shape == (12, 6, 2)
    assert (
        dataset.warnings
        == f"rfiscope: warning: b.uvh5 is not joined to a.uvh5, because {reason}.\n"
    )


def test_measurement_sets_join_unless_their_antennas_are_numbered_otherwise():
    early, late = (
        MeasurementSet.random(times=times, seed=times[0]) for times in (range(4), range(4, 8))
    )
    early.write("a.ms")
    late.write("b.ms")
    early.assert_held_by(stored("b.ms", "a.ms"), rows=early.rows + late.rows)
    late.antennas = late.antennas[::-1]
    late.write("c.ms")
    dataset = stored("a.ms", "c.ms", "--antenna=ea01", "--pol=XX")
    assert "their antennas have other names" in dataset.warnings
    assert dataset.origins("file", "ant1", "ant2") == [(0, 0, 1), (0, 0, 2), (1, 0, 2), (1, 2, 1)]


@pytest.mark.parametrize("seconds", [1, 100])
def test_filterbanks_join_with_or_without_a_gap(seconds):
    values = np.arange(24).reshape(8, 1, 3)
    write_filterbank("a.fil", values[:4])
    write_filterbank("b.fil", values[4:], tstart=58000.5 + seconds / 86400)
    dataset = stored("b.fil", "a.fil", f"--time=0.5-{seconds + 0.25}s")
    np.testing.assert_array_equal(dataset.images[0], values[2:6, 0].T)


@pytest.mark.parametrize(
    ("change", "reason"),
    [({"tsamp": 0.5}, "other rates"), ({"telescope_id": 6}, "other telescopes")],
)
def test_unrelated_filterbanks_stay_apart(change, reason):
    write_filterbank("a.fil", np.ones((4, 1, 3)))
    write_filterbank("b.fil", np.ones((4, 1, 3)), tstart=58001.0, **change)
    assert reason in stored("a.fil", "b.fil").warnings


def test_each_file_numbers_its_fields_in_its_own_way():
    early, late = (
        MeasurementSet.random(times=times, seed=times[0]) for times in (range(4), range(4, 8))
    )
    early.write("a.ms")
    late.write("b.ms")
    fill("b.ms", "FIELD", NAME=["M87", "3C286"])
    early.assert_held_by(
        stored("a.ms", "b.ms", "--field=3C286"), rows=early.rows[:6] + late.rows[6:]
    )
    early.assert_held_by(stored("a.ms", "b.ms", "--field=M87"), rows=late.rows[:6])
