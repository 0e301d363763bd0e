"""Python, flag and fit agree with export on seeded random pipelines.

tests/unit/agreement_test.cpp does the same for the preview and the overview.
"""

import random
from pathlib import Path

import numpy as np
import pytest
import rfiscope
import yaml
from filterbanks import write_filterbank
from measurement_sets import FIRST_SECOND, MeasurementSet
from numpy.testing import assert_allclose, assert_array_equal
from observations import observation
from product import export, run

pytestmark = pytest.mark.filterwarnings("ignore")

FLAGGERS = [
    "flag_sumthreshold",
    "flag_sumthreshold: {combine_pols: true, sensitivity: 2}",
    "flag_sumthreshold: {combine: replace}",
    "flag_sumthreshold: {method: residual, combine_pols: true, sensitivity: 2}",
    "flag_sumthreshold: {method: residual, protect: [3-5ch]}",
    "flag_ranges: {ranges: [7-8ch]}",
    "flag_mad: {sigma: 3}",
    "flag_grow",
]
SCALINGS = [
    "normalize",
    "normalize: {method: bandpass}",
    "blank",
    "stretch: {function: sqrt}",
    "whiten",
]
MOVES = [
    "deform: {copies: 2, steps: [rotate: {angle: {min: -30, max: 30}}]}",
    "deform: {steps: [flip: {probability: 0.5}, elastic: {sigma: 3, alpha: 20}]}",
    "block_mean",
    "fft: {axes: [time], scale_integers: true}",
]


def write_two_scans():
    """The level steps between the scans, which a flagger that knows of them does not flag."""
    frequencies = 1e8 + 1e6 * np.arange(40)
    data = MeasurementSet.random([(frequencies, {"XX": 9, "YY": 12})], times=range(36))
    for row in data.rows:
        row.values += 3 * row.scan
        row.flags[1:] = False
    data.write("a.ms")
    return "a.ms"


def write_autocorrelations():
    data = observation(((3, 3), (3, 7), (7, 7)), range(36), 1e8 + 1e6 * np.arange(40))
    data.flag_array[:, 1:] = False
    data.data_array[5, 7] = np.nan
    data.nsample_array[::5] = 0.3
    data.write_uvh5("a.uvh5", run_check=False)
    return "a.uvh5"


def write_integers():
    write_filterbank("a.fil", np.random.default_rng(0).poisson(2, (36, 2, 40)), bits=8)
    return "a.fil"


def write_signed_values():
    write_filterbank("a.fil", np.random.default_rng(0).normal(size=(36, 2, 40)), bits=32)
    return "a.fil"


@pytest.fixture(
    params=[write_two_scans, write_autocorrelations, write_integers, write_signed_values]
)
def path(request):
    return request.param()


def some_of(choices, draws):
    return draws.sample(choices, draws.randint(0, 2))


def write_pipeline(stages, seed):
    Path("p.yaml").write_text(f"seed: {seed}\nstages: [{', '.join(stages)}]")


def run_in_python(path):
    """Returns the images, the labels and the valid planes of all the waterfalls."""
    pipeline = rfiscope.Pipeline.load("p.yaml")
    outputs = [pipeline(data, labels)[:3] for data, labels in rfiscope.open(path)]
    return [np.concatenate(arrays) for arrays in zip(*outputs, strict=True)]


def test_python_gives_what_export_writes(path):
    for seed in range(25):
        draws = random.Random(seed)
        stages = ["inject"] * draws.randint(0, 1) + some_of(FLAGGERS, draws)
        stages += some_of(SCALINGS, draws) + some_of(MOVES, draws)
        stages += ["channels"] * draws.randint(0, 1) + ["patches: {size: 16}"]
        stages += some_of(["augment", "keep: {unlabelled_share: 0.5}"], draws)
        write_pipeline(stages, seed)
        dataset = export(path, "--pipeline=p.yaml", "--device=cpu")
        expected = dataset.images, dataset.labels, dataset.valid
        for actual, wanted in zip(run_in_python(path), expected, strict=True):
            assert_array_equal(actual, wanted, str(stages))


def test_flag_saves_what_export_labels(path):
    """Saved flags also cover the invalid samples."""
    output = "flags.npy" if path == "a.fil" else "flags.h5"
    axes = ["--axes=time,pol,channel"] if path == "a.fil" else []
    for seed in range(8):
        draws = random.Random(seed)
        stages = [*some_of(SCALINGS[:2], draws), draws.choice(FLAGGERS), *some_of(FLAGGERS, draws)]
        write_pipeline(stages, seed)
        run("flag", path, "--pipeline=p.yaml", "-o", output, "--overwrite")
        saved = export(path, "--pipeline=raw", "--labels", output, *axes)
        dataset = export(path, "--pipeline=p.yaml")
        assert_array_equal(saved.labels, dataset.labels | (1 - dataset.valid), str(stages))


def test_fit_measures_what_export_writes(path):
    for seed in range(6):
        draws = random.Random(seed)
        stages = [*some_of(FLAGGERS, draws), *some_of(SCALINGS, draws)]
        write_pipeline([*stages, "channels: {features: [gradient, log_amplitude]}"], seed)
        run("fit", path, "--pipeline=p.yaml", "-o", "fitted.yaml", "--overwrite")
        fitted = yaml.safe_load(Path("fitted.yaml").read_text())["stages"][-1]["standardize"]
        dataset = export(path, "--pipeline=fitted.yaml", "--set=standardize.enabled=false")
        values = np.moveaxis(dataset.images, 1, 0)[:, dataset.valid == 1].astype(float)
        assert_allclose(fitted["mean"], values.mean(axis=1), rtol=1e-3)  # It writes four digits.
        assert_allclose(fitted["std"], values.std(axis=1), rtol=1e-3)


def test_a_waterfall_knows_its_coordinates():
    waterfall = rfiscope.open(write_two_scans(), freq="2-5ch").waterfalls[-1]
    assert waterfall.antenna_names == ("DV-03", "ea02")
    assert_array_equal(waterfall.frequencies_hz, 1e8 + 1e6 * np.arange(2, 6))
    days = (FIRST_SECOND + 10 * np.arange(36)) / 86400 + 2400000.5
    assert_allclose(waterfall.times_jd, days, rtol=0, atol=1e-8)
    assert_array_equal(waterfall.scans, [1] * 18 + [7] * 18)


def test_other_polarisations_are_not_read_from_a_changed_file():
    data, labels = rfiscope.open(write_integers())[0]
    write_filterbank("a.fil", np.ones((36, 2, 40)), bits=8)
    with pytest.raises(rfiscope.Error, match="have changed"):
        rfiscope.Pipeline.load("flag")(data, labels)


def test_a_setting_may_span_lines():
    pipeline = rfiscope.Pipeline.load("sam-rfi").set("augment.views=" + yaml.safe_dump([0, 1]))
    assert "views: [0, 1]" in pipeline.to_yaml()


def test_a_copy_is_named_by_its_waterfall(given):
    path = write_two_scans()
    write_pipeline(["inject", FLAGGERS[1]], seed=1)
    opened, pipeline = rfiscope.open(path), rfiscope.Pipeline.load("p.yaml")
    expected = export(path, "--pipeline=p.yaml").labels
    data, labels = (given(np.stack(arrays)) for arrays in zip(*opened, strict=True))
    assert_array_equal(
        pipeline(data, labels, waterfall=opened.waterfalls).labels.tolist(), expected
    )
    one = pipeline(data[3], labels[3], waterfall=opened.waterfalls[3])
    assert_array_equal(one.labels.tolist(), expected[3:4])
    with pytest.raises(ValueError, match="must name 6"):
        pipeline(data, labels, waterfall=opened.waterfalls[:2])
