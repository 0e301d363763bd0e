"""The flag command's scores, its UVFlag and .npy files, and edits."""

import json
from pathlib import Path

import h5py
import numpy as np
import pytest
from filterbanks import write_filterbank
from measurement_sets import MeasurementSet
from observations import FIRST_JD, STEP_DAYS, observation
from product import export, export_refusal, fingerprint, refusal, run, stored
from pytest import approx
from pyuvdata import UVData, UVFlag, utils

REPLACE = "--set=flag_sumthreshold.combine=replace"


def simulate(*options):
    run("simulate", "-o", "a.uvh5", "--antennas=2", "--channels=256", "--times=200", *options)


def score(*arguments):
    return json.loads(run("flag", "--score", "--json", *arguments).stdout)


def array(path, name):
    with h5py.File(path) as file:
        return file["Data"][name][:]


def test_the_score_is_that_of_the_saved_flags():
    simulate("--truth=truth.h5", "--strongest=30", "--amount=2")
    run("flag", "a.uvh5", "-o", "flags.h5")
    found, sigmas = array("flags.h5", "flag_array"), array("truth.h5", "rfi_sigma")
    truth = array("truth.h5", "flag_array")
    assert np.array_equal(sigmas > 0, truth)
    figures = score("a.uvh5", "--labels=truth.h5")
    assert figures["precision"] == approx(truth[found].mean())
    assert figures["recall"] == approx(found[truth].mean())
    assert figures["f1"] == approx(2 * (found & truth).sum() / (found.sum() + truth.sum()))
    assert figures["iou"] == approx((found & truth).sum() / (found | truth).sum())
    assert figures["false_flag_rate"] == approx(found[~truth].mean())
    edges = [0, 1.5, 2.5, 4, 7, 15, 50, np.inf]
    for entry, low, high in zip(figures["recall_by_strength"], edges, edges[1:], strict=False):
        members = (sigmas > low) & (sigmas <= high)
        assert entry["samples"] == members.sum()
        assert entry["recall"] == (approx(found[members].mean()) if members.any() else None)
    assert f"F1 {figures['f1']:.3f}" in run("flag", "a.uvh5", "--labels=truth.h5", "--score").stdout


def test_a_files_own_flags_do_not_help_its_score():
    simulate("--truth=truth.h5")
    apart = score("a.uvh5", "--labels=truth.h5")
    simulate("--overwrite")
    assert score("a.uvh5") == apart
    assert 0.5 < apart["recall"] < 1


def test_injected_rfi_is_scored_but_never_saved():
    simulate("--amount=0")
    Path("p.yaml").write_text("stages: [inject: {weakest: 20, amount: 1}, flag_sumthreshold]")
    assert score("a.uvh5", "--pipeline=p.yaml")["f1"] > 0.9
    assert "its RFI is not in the file" in refusal(
        "flag", "a.uvh5", "--pipeline=p.yaml", "--in-place"
    )


def test_a_bright_scan_of_a_measurement_set_survives():
    data = MeasurementSet.random([(1e8 + 1e5 * np.arange(64), {"XX": 9})], [(0, 1)], range(60))
    for row in data.rows:
        row.scan, row.field, row.flags = row.time // 10, 0, np.zeros_like(row.flags)
        row.values = (row.values + 4) * (5 if row.scan == 2 else 1)
    data.write("a.ms")
    assert export("a.ms", "--pipeline=flag").labels.mean() < 0.02


def test_bright_sky_and_few_times(samples):
    path = samples / "zen.2458116.30448.HH.uvh5"
    labels = export(path, "--baseline=24-25", "--pipeline=flag", REPLACE).labels[0]
    for channels in ([384, 385, 386], [24, 25, 43, 44, 51, 61, 62], [511]):
        assert labels[channels].mean() >= 0.9
    assert all(labels[burst] for burst in [(189, 4), (207, 7), (256, 7), (325, 2)])
    assert labels[np.r_[90:180, 400:500, 530:750]].mean() <= 0.02


@pytest.mark.parametrize("suffix", ["uvh5", "uvfits", "ms"])
def test_pyuvdata_applies_the_flags(suffix):
    data = observation(
        times=range(20), frequencies=1e8 + 1e6 * np.arange(21), pols=(-5, -6, -7, -8)
    )
    data.data_array[7, 13, 2] = 1e4
    data.phase_to_time(data.time_array[0])
    getattr(data, f"write_{suffix}")(f"a.{suffix}")
    before = fingerprint(f"a.{suffix}")
    run(
        "flag",
        f"a.{suffix}",
        "-o",
        "flags.h5",
        "--set=flag_sumthreshold.combine_pols=false",
        "--set=flag_grow.eta=0",
    )
    assert fingerprint(f"a.{suffix}") == before

    flags = UVFlag("flags.h5")
    assert flags.telescope.location.lat.deg == approx(-30.7, abs=1e-3)
    assert flags.telescope.location.lon.deg == approx(21.4, abs=1e-3)
    assert flags.lst_array == approx(data.lst_array, abs=2e-4)
    flagged = UVData.from_file(f"a.{suffix}")
    utils.apply_uvflag(flagged, flags, unflag_first=True)
    data.flag_array[7, 13, 2] = True
    assert flagged.flag_array[data.flag_array].all()
    assert flagged.flag_array[~data.flag_array].mean() < 0.02


def test_flags_of_windows_joined_files_and_a_selection_read_back():
    windows = [
        (1e8 + 1e6 * np.arange(11), {"XX": 9, "YY": 12}),
        (2e8 - 1e6 * np.arange(5), {"YY": 12}),
    ]
    for name, times in (("a.ms", range(4)), ("b.ms", range(4, 8))):
        data = MeasurementSet.random(windows, times=times, seed=times[0])
        data.rows = [row for row in data.rows if (row.pair, row.time % 4) != ((0, 2), 1)]
        data.write(name)
    chosen = ("a.ms", "b.ms", "--time=1-5int", "--freq=2-9ch")
    run("flag", *chosen, "--pipeline=raw", "-o", "flags.h5")
    for part in ("--spw=1", "--spw=2"):
        for baseline in ("--baseline=0-1", "--baseline=0-2"):
            again = stored(*chosen, part, baseline, "--labels=flags.h5")
            assert np.array_equal(again.labels, stored(*chosen, part, baseline).labels)


def test_overlapping_windows_read_back_their_own_flags():
    band = 1e8 + 1e6 * np.arange(8)
    MeasurementSet.random([(own, {"XX": 9}) for own in (band, band[3:4], band)]).write("a.ms")
    run("flag", "a.ms", "--pipeline=raw", "-o", "flags.h5")
    for part in ("--spw=1", "--spw=2", "--spw=3"):
        assert np.array_equal(
            stored("a.ms", part, "--labels=flags.h5").labels, stored("a.ms", part).labels
        )


def test_the_preset_adds_nothing_on_a_second_run():
    simulate()
    run("flag", "a.uvh5", "--in-place")
    once = array("a.uvh5", "flags")
    run("flag", "a.uvh5", "--in-place")
    assert np.array_equal(array("a.uvh5", "flags"), once)


def test_a_filterbank_gives_a_waterfall_of_flags():
    values = np.random.default_rng(0).normal(100, 5, (300, 1, 40))
    values[:, 0, 7] += 100
    write_filterbank("a.fil", values, bits=8)
    run("flag", "a.fil", "-o", "flags.h5")
    flags = UVFlag("flags.h5").flag_array
    assert flags[:, 7].all()
    assert flags.mean() < 0.04
    assert np.array_equal(stored("a.fil", "--labels=flags.h5").labels[0], flags[..., 0].T)


@pytest.mark.parametrize("order", ["C", "F"])
def test_a_plain_array_gives_labels_of_its_own_shape(order):
    values = np.random.default_rng(0).normal(100, 1, (3, 50, 40, 2))
    values[2, 17, 30, 1], values[0, 3, 4, 0] = 200, np.nan
    np.save("a.npy", np.asarray(values, order=order))
    axes = "--axes=n,time,channel,pol"
    run("flag", "a.npy", axes, "-o", "flags.npy", "--set=flag_sumthreshold.sensitivity=0.5")
    assert np.argwhere(np.load("flags.npy")).tolist() == [
        [0, 3, 4, 0],
        [2, 17, 30, 0],
        [2, 17, 30, 1],
    ]
    assert "ends in .npy" in refusal("flag", "a.npy", axes, "-o", "flags.h5")
    assert "no selection" in refusal("flag", "a.npy", axes, "--freq=0-9ch", "-o", "part.npy")


EDITS = f"""version: 1
edits:
  - label: true
    spw: 0
    boxes:
      - [1, 2]
  - label: false
    baseline: [3, 7]
    pol: yy
    spw: 0
    boxes:
      - [2, 4, {FIRST_JD + STEP_DAYS!r}, {FIRST_JD + 3 * STEP_DAYS!r}]
"""


@pytest.mark.parametrize("dress", [str, lambda text: "\ufeff" + text.replace("\n", " \r\n")])
def test_edits_override_the_flaggers_under_any_selection(dress):
    data = observation()
    data.data_array[:, 4] = 1e4
    data.write_uvh5("a.uvh5")
    Path("edits.yaml").write_bytes(dress(EDITS).encode())
    Path("p.yaml").write_text("stages: [flag_mad: {combine: replace, sigma: 50}]")
    expected = np.zeros((6, 6, 5), bool)
    expected[:, [1, 2, 4]] = True
    expected[1, 2:5, 1:4] = False
    options = ("a.uvh5", "--pipeline=p.yaml", "--edits=edits.yaml")
    assert np.array_equal(export(*options).labels, expected)
    assert np.array_equal(
        export(*options, "--time=2-4int", "--freq=2-5ch").labels, expected[:, 2:, 2:]
    )
    run("flag", *options, "-o", "flags.h5")
    assert np.array_equal(stored("a.uvh5", "--labels=flags.h5").labels, expected)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (
            EDITS.replace("[1, 2]", "[2, 1]"),
            "line 6: a box's last channel or time comes before its first.",
        ),
        (EDITS.replace("[1, 2]", "[1, 2, 3, 4]"), "'3' is not a Julian date"),
        (EDITS.replace("baseline", "basline"), "did you mean 'baseline'?"),
        (EDITS.replace("version: 1", "version: 2"), "its version is 2"),
        ("stages: []", "is not a file of edits"),
    ],
)
def test_bad_edits_are_refused(text, complaint):
    Path("edits.yaml").write_text(text)
    assert complaint in export_refusal("--edits=edits.yaml")


def test_edits_that_cannot_take_effect_are_told_of():
    Path("edits.yaml").write_text(EDITS)
    assert "1 of the 2 edits" in export("--edits=edits.yaml", "--baseline=0-1").warnings
    for box in ("[512, 520]", "[1, 2, 2459000.250005, 2459000.25001]"):
        Path("edits.yaml").write_text(f"edits: [{{label: true, boxes: [{box}]}}]")
        assert "touches no sample" in export("--edits=edits.yaml", "--baseline=0-1").warnings
    Path("p.yaml").write_text("stages: [patches, flag_mad]")
    Path("edits.yaml").write_text("edits: [{label: true, boxes: [[1, 2]]}]")
    assert "the edits cannot override it" in export_refusal(
        "--edits=edits.yaml", "--pipeline=p.yaml"
    )


def test_what_cannot_be_flagged_is_refused_at_once():
    Path("p.yaml").write_text("stages: [patches, flag_mad]")
    assert refusal("flag", "--pipeline=p.yaml", "-o", "f.h5").startswith(
        "Stage 1 (patches): it moves"
    )
    assert "no flagger" in refusal("flag", "--pipeline=raw", "--score")
    assert "-o FILE, --in-place or --score" in refusal("flag", status=2)
    assert "exclude each other" in refusal("flag", "a", "-o", "f.h5", "--in-place", status=2)
    assert list(Path().iterdir()) == [Path("p.yaml")]
    assert (
        "more than half" in run("flag", "--score", "--set=flag_sumthreshold.sensitivity=30").stderr
    )


def test_an_edit_of_a_reversed_baseline_has_its_cross_hands_reversed():
    run("simulate", "-o", "a.uvh5", "--antennas=2", "--channels=8", "--times=8", "--pols=4")
    Path("edits.yaml").write_text(
        "edits: [{label: true, baseline: [1, 0], pol: XY, boxes: [[0, 7]]}]"
    )
    dataset = stored("a.uvh5", "--edits=edits.yaml", "--baseline=0-1")
    painted = dict(zip(dataset.origin["pol"], dataset.labels.all(axis=(1, 2)), strict=True))
    assert painted == {"XX": False, "YY": False, "XY": False, "YX": True}


def test_inference_is_not_for_flaggers():
    assert "leave out the flaggers" in refusal("flag", "--inference", "-o", "f.h5", status=2)


def test_a_pipeline_without_a_flagger_draws_a_warning():
    simulate()
    assert "has no flagger" in run("flag", "a.uvh5", "--pipeline=default", "-o", "a.h5").stderr
    assert "has no flagger" not in run("flag", "a.uvh5", "--apply=a.h5", "-o", "b.h5").stderr
