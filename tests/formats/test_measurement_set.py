import os
import re
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from casacore import tables
from measurement_sets import CIRCULAR, LINEAR, MeasurementSet, fill
from product import (
    PROGRAM,
    ROOT,
    export,
    export_refusal,
    fingerprint,
    info,
    refusal,
    run,
    stored,
    without_privileges,
)
from pytest import approx

SET = "data.ms"


@pytest.fixture
def data():
    return MeasurementSet.random().write(SET)


def test_windows_of_unequal_shape():
    windows = [(2e8 - 1e6 * np.arange(7), LINEAR), (np.array([3e8]), CIRCULAR)]
    data = MeasurementSet.random(windows).write(SET)
    found = info(SET, "--flags")
    assert [tuple(window.values()) for window in found["spws"]] == [
        (1, 7, 2e8, 1.94e8, list(LINEAR)),
        (2, 1, 3e8, 3e8, list(CIRCULAR)),
    ]
    assert (found["telescope"], found["first_jd"]) == ("Test array", 2459000.75)
    assert found["flagged_fraction"] == approx(
        np.concatenate([row.flags.ravel() for row in data.rows]).mean()
    )
    for window in (0, 1):
        data.assert_held_by(stored(SET, f"--spw={window + 1}"), window)
    data.assert_held_by(stored(SET, "--freq=195-198"), channels=slice(2, 6))


@pytest.mark.parametrize(
    "tile", [(3, 7, 1), (3, 7, 5), (3, 2, 5), (3, 1, 64), (2, 3, 4), (1, 7, 2)]
)
def test_tiles_of_any_shape(tile):
    pols = {"XX": 9, "XY": 10, "YY": 12}
    windows = [(1e8 + 1e6 * np.arange(7), pols), (2e8 + 1e6 * np.arange(9), pols)]
    data = MeasurementSet.random(windows, times=range(9)).write(SET, tile=tile)
    for window in (0, 1):
        data.assert_held_by(stored(SET, f"--spw={window + 1}"), window)
    rows = [row for row in data.rows if row.pair == (0, 2)]
    data.assert_held_by(stored(SET, "--freq=203-207", "--baseline=0-2"), 1, rows, slice(3, 8))


def test_other_kinds_of_table(data):
    late = [row for row in data.rows if row.scan == 7]
    with tables.table(SET, ack=False) as table:
        table.query("SCAN_NUMBER=7", name="view.ms").close()
        table.copy("big-endian.ms", deep=True, valuecopy=True, endian="big").close()
        plain = {
            "*1": {"TYPE": "StandardStMan", "NAME": "all", "SPEC": {}, "COLUMNS": table.colnames()}
        }
        table.copy("untiled.ms", deep=True, valuecopy=True, dminfo=plain).close()
    data.assert_held_by(stored("view.ms"), rows=late)
    data.assert_held_by(stored("big-endian.ms"))
    data.assert_held_by(stored("untiled.ms"))

    more = MeasurementSet.random(times=range(4, 8), seed=1).write("more.ms")
    with tables.table([SET, "more.ms"], ack=False) as both:
        both.rename("both.ms")
    data.assert_held_by(stored("both.ms"), rows=data.rows + more.rows)


def test_shuffled_rows_and_flagged_rows():
    data = MeasurementSet.random()
    np.random.default_rng(0).shuffle(data.rows)
    data.rows[3].flag_row = True
    data.write(SET).assert_held_by(stored(SET + "/"))


def test_a_baseline_has_only_its_own_times():
    data = MeasurementSet.random()
    del data.rows[3]
    data.write(SET)
    data.assert_held_by(
        stored(SET, "--baseline=0-1"), rows=[row for row in data.rows if row.pair == (0, 1)]
    )
    assert export(SET).valid.mean(axis=(1, 2)).tolist() == [0.75] * 4 + [1] * 8


@pytest.mark.parametrize("option", ["--scan=7", "--scan=5-9", "--field=1", "--field=deep FIELD"])
def test_scans_and_fields(data, option):
    dataset = stored(SET, option)
    data.assert_held_by(dataset, rows=[row for row in data.rows if row.scan == 7])
    assert set(dataset.origin["time"]) == {2}


def test_a_path_that_casacore_would_expand(data):
    Path("~").mkdir()
    Path(SET).rename(f"~/{SET}")
    data.assert_held_by(stored(f"~/{SET}"))
    Path("~").rename("$HOME")
    assert "takes the $ in its path for a variable" in export_refusal(f"$HOME/{SET}")


def test_what_exists_is_listed(data):
    assert export_refusal(SET, "--scan=2") == "There is no scan 2 in data.ms, which has 1 and 7."
    assert export_refusal(SET, "--field=M87").endswith("has 0 (3C286) and 1 (Deep field).")
    assert "at once" in export_refusal(SET, "--scan=1", "--field=1")
    assert "0 (ea01), 1 (ea02) and 2 (DV-03)" in run("info", SET).stdout


def test_antenna_names_with_dashes_or_of_digits(data):
    assert set(stored(SET, "--baseline=dv-03-EA01").origins("ant1", "ant2")) == {(0, 2)}
    fill(SET, "ANTENNA", NAME=["1", "2", "3"])
    by_number = stored(SET, "--antenna=2")
    assert set(by_number.origins("ant1", "ant2")) == {(0, 2), (2, 1)}
    assert "write name:2" in by_number.warnings
    assert set(stored(SET, "--antenna=name:2").origins("ant1", "ant2")) == {(0, 1), (2, 1)}


def test_columns():
    data = MeasurementSet.random()
    columns = {
        "FLOAT_DATA": lambda row: row.values.real,
        "DATA": lambda row: row.values,
        "CORRECTED_DATA": lambda row: 2 * row.values,
        "WIDE": lambda row: 4 * row.values.astype(complex),
        "REAL_WIDE": lambda row: row.values.imag.astype(float),
    }
    data.write(SET, columns)
    plain = stored(SET).images
    data.assert_held_by(stored(SET))
    for name, expected in {
        "corrected": 2 * plain,
        "FLOAT_DATA": plain.real,
        "wide": 4 * plain,
        "REAL_WIDE": plain.imag,
    }.items():
        np.testing.assert_array_equal(stored(SET, "--column", name).images, expected, strict=True)
    assert "no MODEL_DATA column with data; --column can be" in export_refusal(
        SET, "--column=MODEL_DATA"
    )


def test_a_single_dish_has_only_float_data():
    data = MeasurementSet.random(pairs=[(0, 0)])
    for row in data.rows:
        row.values = row.values.real
    data.write(SET, {"FLOAT_DATA": lambda row: row.values}).assert_held_by(stored(SET))


def test_dysco():
    settings = {
        "dataBitCount": 16,
        "weightBitCount": 12,
        "distribution": "Uniform",
        "distributionTruncation": 2.5,
        "studentTNu": 0.0,
        "normalization": "Row",
    }
    data = MeasurementSet.random().write(
        SET, manager={"TYPE": "DyscoStMan", "NAME": "dysco", "SPEC": settings}
    )
    with tables.table(SET, ack=False) as table:
        assert table.getdminfo("DATA")["TYPE"] == "DyscoStMan"
    data.assert_held_by(stored(SET), atol=1e-3)
    data.assert_held_by(stored(SET, "--freq=2-4ch"), channels=slice(2, 5), atol=1e-3)


def test_a_window_table_that_disagrees_with_the_data():
    MeasurementSet.random([(1e8 + np.arange(64), LINEAR)]).write(SET)
    fill(SET, "SPECTRAL_WINDOW", CHAN_FREQ=[np.ones(3), 1e8 + np.arange(62)])
    assert (
        refusal("info", SET) == "In data.ms, window 1 has 62 frequencies, but DATA has 64 channels."
    )


@pytest.mark.parametrize("with_lock_files", [True, False])
def test_reading_changes_nothing(data, with_lock_files):
    for lock in [] if with_lock_files else list(Path(SET).rglob("table.lock")):
        with tables.table(str(lock.parent), readonly=False, ack=False) as table:
            table.putkeyword("NOTE", "This brings the count of rows in table.dat up to date.")
        lock.unlink()
    before = fingerprint(SET)
    data.assert_held_by(stored(SET))
    assert "inside the input" in refusal("export", SET, "-o", f"{SET}/table.f0", "--overwrite")
    assert fingerprint(SET) == before


def test_a_read_only_set(data):
    subprocess.run(["chmod", "-R", "a-w", SET], check=True)
    data.assert_held_by(stored(SET, **without_privileges()))


def test_a_name_that_a_shell_would_expand(data):
    Path(SET).rename("~ $HOME é.ms")
    data.assert_held_by(stored("~ $HOME é.ms"))


@pytest.mark.parametrize(
    "part", ["table.dat", "table.f0", "table.f1_TSM1", "table.f2_TSM1", "ANTENNA/table.dat"]
)
def test_a_truncated_set(data, part):
    os.truncate(Path(SET, part), 20)
    assert re.match("Cannot read .*data.ms.*: ", export_refusal(SET))


def test_a_table_of_another_kind(data):
    assert "expected a Measurement Set" in refusal("info", f"{SET}/ANTENNA")


def test_a_set_locked_by_a_writer_opens_in_the_window(data):
    test = [
        PROGRAM.with_name("window-tests"),
        "input",
        "a_measurement_set_open_twice_is_stepped_through_quickly",
    ]
    with tables.table(SET, readonly=False, lockoptions="permanent", ack=False) as writer:
        assert writer.haslock(write=True)
        data.assert_held_by(stored(SET))
        result = subprocess.run(
            [ROOT / "tests/support/with_display", *test],
            env=os.environ | {"RFISCOPE_TEST_SET": SET},
            capture_output=True,
            text=True,
            timeout=120,
        )
    assert "3 passed, 0 failed, 0 skipped" in result.stdout, result.stdout


@pytest.mark.parametrize(
    ("columns", "indices", "names"),
    [
        ({"FEED1": [3, 0], "FEED2": [3, 0]}, [0, 3], "feed 0 and feed 3"),
        ({"FEED2": [1, 0]}, [0, 1], "feed 0 and feeds 0-1"),
        ({"ARRAY_ID": [1, 0]}, [0, 1], "subarray 0 and subarray 1"),
        ({"FIELD_ID": [1, 0]}, [0, 1], "field 0 and field 1"),
    ],
)
def test_simultaneous_rows_have_waterfalls_of_their_own(columns, indices, names):
    data = MeasurementSet.random(pairs=[(0, 1), (0, 1)]).write(SET)
    fill(SET, ".", **{name: pair * 4 for name, pair in ({"FIELD_ID": [0, 0]} | columns).items()})
    dataset = stored(SET, "--pol=XX")
    assert (dataset.origin["index"], dataset.warnings) == (indices, "")
    for image, rows in zip(dataset.images, (data.rows[1::2], data.rows[::2]), strict=True):
        np.testing.assert_array_equal(image.T, [row.values[:, 0] for row in rows])
    assert names in run("info", SET).stdout
    run("flag", SET, "--pipeline=raw", "-o", "flags.h5")
    again = stored(SET, "--pol=XX", "--labels=flags.h5")
    np.testing.assert_array_equal(again.labels, dataset.labels)


def test_rows_that_are_alike_in_all_are_kept_apart_too():
    data = MeasurementSet.random(pairs=[(0, 1), (0, 1)]).write(SET)
    images = stored(SET, "--pol=XX").images
    np.testing.assert_array_equal(images[1].T, [row.values[:, 0] for row in data.rows[1::2]])


def test_cells_that_are_tiled_one_by_one():
    data = MeasurementSet.random().write(SET)
    with tables.table(SET, readonly=False, ack=False) as main:
        for name, kind, field in (("DATA", "complex", "values"), ("FLAG", "boolean", "flags")):
            main.removecols(name)
            tiles = {"DEFAULTTILESHAPE": np.int32([2, 4])}
            manager = {"TYPE": "TiledCellStMan", "NAME": f"{name} cells", "SPEC": tiles}
            main.addcols(tables.makearrcoldesc(name, 0, ndim=2, valuetype=kind), manager)
            for number, row in enumerate(data.rows):
                main.putcell(name, number, getattr(row, field))
    data.assert_held_by(stored(SET))
    data.assert_held_by(stored(SET, "--freq=1-4ch"), channels=slice(1, 5))
    Path("e.yaml").write_text("edits: [{label: true, spw: 1, boxes: [[2, 2]]}]")
    run("flag", SET, "--in-place", "--pipeline=raw", "--edits=e.yaml")
    for row in data.rows:
        row.flags[2] = True
    data.assert_held_by(stored(SET))


def test_a_set_that_a_writer_has_not_flushed_is_refused():
    MeasurementSet.random().write(SET)
    with tables.table(SET, readonly=False, lockoptions="permanent", ack=False):
        later = time.time() + 5
        os.utime(f"{SET}/table.f1", (later, later))
        assert "amid writing" in export_refusal(SET)
        assert "amid writing" in run("info", SET).stderr
