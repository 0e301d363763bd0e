"""The flag preset and whiten, on files: weights, pooling, bands, reports and real data."""

import json
from pathlib import Path

import h5py
import numpy as np
import pytest
from casacore import tables
from filterbanks import write_filterbank
from measurement_sets import MeasurementSet
from numpy.testing import assert_allclose, assert_array_equal
from observations import noise, observation
from product import ROOT, export, export_refusal, run, stored
from pytest import approx

FLAG = "--pipeline=flag"
UNPOOLED = "--set=flag_sumthreshold.pool=false"
HERTZ = 1e8 + 1e6 * np.arange(96)


def whitened(*arguments):
    Path("whiten.yaml").write_text("stages: [whiten]")
    return export(*arguments, "--pipeline=whiten.yaml")


def write_array(values, name="a.uvh5", times=None):
    """Writes (baseline, time, channel) as the baselines of antenna 0, over a sky of 10 sigma."""
    baselines, length, channels = values.shape
    times = np.arange(length) if times is None else times
    sky = 10 * np.exp(2j * np.pi * (0.02 * np.arange(channels) + 0.03 * times[:, None]))
    with h5py.File(name, "w") as file:
        file["Header/time_array"] = np.tile(2460000.5 + times / 8640, baselines)
        file["Header/ant_1_array"] = np.zeros(baselines * length, int)
        file["Header/ant_2_array"] = 1 + np.arange(baselines).repeat(length)
        file["Header/freq_array"] = 1e8 + 1e6 * np.arange(channels)
        file["Header/polarization_array"] = [-5]
        file["Data/visdata"] = (values + sky).astype(np.complex64).reshape(-1, channels, 1)
        file["Data/flags"] = np.zeros((baselines * length, channels, 1), bool)
    return name


def with_faint_burst(baselines):
    """At time 20, channels 30 to 49 have RFI of 0.8 times the noise power."""
    values = noise((baselines, 48, 96))
    values[:, 20, 30:50] *= 1.8**0.5
    return values


@pytest.mark.parametrize("kind", ["uvh5", "uvfits", "WEIGHT", "WEIGHT_SPECTRUM"])
def test_samples_of_little_weight_are_not_rfi(kind):
    weights = np.where(np.arange(40) % 9 == 4, 0.05, 2.0)
    if kind.startswith("uv"):
        path, data = f"a.{kind}", observation(times=range(40), frequencies=HERTZ)
        data.flag_array[:] = False
        data.nsample_array[:] = weights.repeat(3)[:, None, None]
        data.data_array /= np.sqrt(data.nsample_array)
        if kind == "uvfits":
            data.phase(lon=1, lat=-0.5, cat_name="Target")
        getattr(data, f"write_{kind}")(path)
    else:
        path, data = "a.ms", MeasurementSet.random([(HERTZ, {"XX": 9, "YY": 12})], times=range(40))
        for row in data.rows:
            row.values /= np.sqrt(weights[row.time])
            row.flags[:] = False
        columns = {"DATA": lambda row: row.values}
        if kind == "WEIGHT_SPECTRUM":
            columns[kind] = lambda row: np.full(row.values.shape, weights[row.time], np.float32)
        data.write(path, columns)
        with tables.table(path, readonly=False, ack=False) as table:
            by_row = [weights[row.time] if kind == "WEIGHT" else 1 for row in data.rows]
            table.putcol("WEIGHT", np.float32([by_row, by_row]).T.copy())
    assert_allclose(np.mean(abs(whitened(path).images) ** 2, axis=(0, 1)), 1, atol=0.2)
    assert export(path, FLAG).labels.mean() < 0.001


def test_fringes_stay_in_step_across_missing_times():
    times = np.delete(np.arange(80), [11, 30, 31, 32, 55])
    truth = noise((1, 75, 96))
    residual = whitened(write_array(truth, times=times)).images
    assert np.mean(abs(residual - truth.transpose(0, 2, 1) / 2**0.5) ** 2) < 0.06


def test_pooled_baselines_show_what_none_shows_alone():
    path = write_array(with_faint_burst(24))
    pooled, alone = export(path, FLAG).labels, export(path, FLAG, UNPOOLED).labels
    assert pooled[:, 30:50, 20].mean() > 0.8
    assert alone[:, 30:50, 20].mean() < 0.2
    assert np.delete(pooled, 20, axis=2).mean() < 0.001


def test_one_baseline_s_rfi_stays_its_own():
    values = noise((8, 48, 96))
    values[2, 10:30, 40] += 50
    labels = export(write_array(values), FLAG).labels
    assert labels[2, 40, 10:30].all()
    assert np.delete(labels, 2, axis=0).mean() < 0.001


def test_noise_that_all_baselines_share_may_drift_and_jitter():
    gains = np.linspace(0.85, 1.15, 200) * np.random.default_rng(1).normal(1, 0.03, 200)
    assert export(write_array(noise((24, 200, 96)) * gains[:, None]), FLAG).labels.mean() < 0.001


def test_the_images_of_a_plain_array_are_never_pooled():
    np.save("a.npy", with_faint_burst(24).transpose(0, 2, 1))
    assert_array_equal(export("a.npy", FLAG).labels, export("a.npy", FLAG, UNPOOLED).labels)


def test_pooling_depends_on_neither_memory_nor_shards():
    path = write_array(with_faint_burst(600))
    whole = export(path, FLAG, "--device=cpu").labels
    assert whole[:, 30:50, 20].mean() > 0.8
    assert_array_equal(export(path, FLAG, "--device=cpu", "--memory=130MB").labels, whole)
    for shard in range(3):
        run("export", path, FLAG, "--device=cpu", f"--shard={shard}/3", "-o", "out.h5")
    run("merge", *sorted(Path().glob("out*.h5")), "-o", "merged.h5")
    with h5py.File("merged.h5") as file:
        assert_array_equal(file["labels"], whole)


@pytest.mark.parametrize("kind", ["visibilities", "total power"])
def test_a_protected_line_stays_but_a_burst_on_it_goes(kind):
    values = noise((6, 64, 96))
    values[:, :, [40, 41, 70]] += 8
    values[:, 9, 40] += 200
    if kind == "visibilities":
        path, line = write_array(values), "139.5-141.5MHz"
    else:
        path, line = "a.fil", "1479.4-1480.1"
        write_filterbank(path, 100 + values.real[:1].transpose(1, 0, 2))
    assert export(path, FLAG).labels[:, [40, 41, 70]].all()
    labels = export(path, FLAG, f"--set=flag_sumthreshold.protect={line}").labels
    assert labels[:, 70].all()
    assert labels[:, 40, 9].all()
    assert labels[:, 40:42].mean() < 0.02


@pytest.mark.parametrize(
    ("ranges", "channels"),
    [
        ("ORBCOMM", [37, 38]),
        ("fm,120..122", [*range(9), 20, 21, 22]),
        ("0.1502-0.1503GHz,3-4ch", [3, 4, 50]),
        ("190-", range(90, 96)),
        ("GNSS", []),
    ],
)
def test_bands_are_labelled_outright(ranges, channels):
    Path("p.yaml").write_text("stages: [flag_ranges]")
    Path("saved.yaml").write_text(
        run("pipeline", "--pipeline=p.yaml", f"--set=flag_ranges.ranges={ranges}").stdout
    )
    labels = export(write_array(noise((2, 4, 96))), "--pipeline=saved.yaml", "--freq=2-95ch").labels
    assert_array_equal(
        labels, np.broadcast_to(np.isin(range(2, 96), channels)[:, None], (2, 94, 4))
    )


def test_a_wrong_band_is_named():
    np.save("a.npy", noise((8, 8)))
    for setting, words in {
        "flag_ranges.ranges=ORBCOM": "did you mean 'orbcomm'?",
        "flag_sumthreshold.protect=1420": "expected a range",
    }.items():
        assert words in export_refusal(FLAG, f"--set={setting}", status=2)
    assert "no frequencies" in export_refusal("a.npy", FLAG, "--set=flag_ranges.ranges=FM")


def test_a_stored_pipeline_keeps_its_method_and_a_key_of_the_other_draws_a_warning():
    stored_pipeline = ROOT / "tests/data/releases/0.1.0/pipeline.yaml"
    assert "method: amplitude" in run("pipeline", "--pipeline", stored_pipeline).stdout
    changed = export(write_array(noise((1, 8, 16))), FLAG, "--set=flag_sumthreshold.time_test=0")
    assert "time_test has no effect unless method is amplitude" in changed.warnings


def test_a_score_gets_no_help_from_the_truth():
    run("simulate", "-o", "a.uvh5", "--varied", "--channels=128", "--times=64", "--seed=3")
    arguments = ["flag", "a.uvh5", "--score", "--json"]
    kept, replaced = (
        json.loads(run(*arguments, f"--set=flag_sumthreshold.combine={combine}").stdout)
        for combine in ("or", "replace")
    )
    assert kept["misses"] > 0
    assert (kept["hits"], kept["false_flags"]) == (replaced["hits"], replaced["false_flags"])


def test_the_report_tells_noise_from_rfi_that_is_left():
    values = noise((6, 256, 256))
    dull = "--set=flag_sumthreshold.sensitivity=0.1"
    report = ["flag", "a.uvh5", "--score", "--json", UNPOOLED, dull]
    write_array(values)
    quiet = json.loads(run(*report).stdout)
    assert quiet["outlier_ratio"] == approx(1, abs=0.25)
    assert quiet["streak_ratio"] == approx(1, abs=0.5)
    values[:, ::16, 64:128] *= 1.6
    write_array(values)
    left, cleaned = (json.loads(run(*words).stdout) for words in (report, report[:-2]))
    assert left["outlier_ratio"] > 1.5
    assert left["streak_ratio"] > 5
    assert cleaned["streak_ratio"] < 1.5
    assert "times the outliers of noise" in run("flag", "a.uvh5", "--score").stdout


def test_the_shares_by_channel_antenna_and_time_are_those_of_the_saved_flags():
    data = observation(times=range(12), frequencies=HERTZ)
    data.write_uvh5("a.uvh5")
    report = json.loads(run("flag", "a.uvh5", "--freq=10-49ch", "--json", "-o", "f.h5").stdout)
    flags = stored("a.uvh5", "--labels=f.h5", "--freq=10-49ch").labels
    assert report["by_channel"]["channel"] == list(range(10, 50))
    assert report["by_channel"]["frequency_hz"] == list(HERTZ[10:50])
    assert_allclose(report["by_channel"]["flagged_fraction"], flags.mean(axis=(0, 2)))
    assert_allclose(report["by_time"]["time_jd"], np.unique(data.time_array), rtol=0, atol=1e-9)
    assert_allclose(report["by_time"]["flagged_fraction"], flags.mean(axis=(0, 1)))
    assert report["by_antenna"]["antenna"] == [3, 7, 12]
    assert report["by_antenna"]["flagged_fraction"][1] == approx(flags[[0, 1, 4, 5]].mean())


@pytest.mark.parametrize(("peak", "width", "sweep"), [(0.5, 4, 600), (1, 4, 600), (2, 2, 600)])
def test_a_dispersed_burst_is_kept(peak, width, sweep):
    delays = np.linspace(1.5, 1.2, 512) ** -2
    arrivals = 200 + sweep * (delays - delays[0]) / np.ptp(delays)
    burst = peak * np.exp(-0.5 * ((np.arange(1024)[:, None] - arrivals) / width) ** 2)
    write_filterbank("a.fil", np.round(60 + 6 * (noise(burst.shape).real + burst))[:, None], bits=8)
    assert np.average(export("a.fil", FLAG).labels[0].T, weights=burst) < 0.07


def test_zeroed_parts_of_a_filterbank_are_missing_data():
    values = np.round(60 + 4 * noise((256, 1, 128)).real)
    values[:150], values[200:230, :, 32:96], values[..., ::3] = 0, 0, 0
    write_filterbank("a.fil", values, bits=8)
    assert export("a.fil", FLAG).labels.mean() < 0.001
    assert_array_equal(whitened("a.fil").valid[0], values[:, 0].T > 0)


@pytest.mark.parametrize("seed", range(4))
def test_varied_simulations(seed):
    sizes = [f"--seed={seed}", "--varied", "--times=128", "--strongest=100"]
    run("simulate", "-o", "rfi.uvh5", "--truth=truth.h5", *sizes)
    run("simulate", "-o", "quiet.uvh5", "--amount=0", *sizes)
    score = run("flag", "rfi.uvh5", "--labels=truth.h5", "--no-autos", "--score", "--json")
    assert json.loads(score.stdout)["f1"] > 0.85
    assert export("quiet.uvh5", FLAG, "--no-autos").labels.mean() < 0.001


def test_the_residual_preset_gives_one_image_channel_of_sigmas():
    path = write_array(noise((1, 128, 128)))
    images = export(path, "--pipeline=residual").images
    assert_allclose(images[:, 0], np.arcsinh(abs(whitened(path).images)), atol=1e-5)


def test_real_rfi_under_a_real_sky(samples):
    paths = sorted(samples.glob("zen.2458116.*.uvh5"))
    labels = export(*paths, FLAG, "--baseline=24-25", "--pol=XX").labels[0]
    assert labels[[385, 511], :12].mean() > 0.9
    assert labels[[189, 207, 256, 325], [4, 7, 7, 2]].all()
    assert labels[np.r_[90:180, 400:460, 530:750]].mean() < 0.005


def test_real_data_without_rfi_are_left_alone(samples):
    assert export(samples / "parkes_4bit.fil", FLAG).labels[0, :380].mean() < 0.005
    path = samples / "zen.2458043.40141.xx.HH.XRAA.uncalibrated.uvh5"
    added = export(path, FLAG).labels > stored(path).labels
    assert added[:, 8:22].mean() < 0.01  # The sky's spectrum has sharp steps around these channels.
