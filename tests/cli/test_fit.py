from pathlib import Path

import numpy as np
import pytest
import yaml
from product import export, refusal, run, stored

HERA = ["zen.2458116.30448.HH.uvh5", "zen.2458043.40141.xx.HH.XRAA.uncalibrated.uvh5"]


def check_fit(*source, preset="default"):
    run("fit", *source, "--pipeline", preset, "-o", "fitted.yaml", "--overwrite")
    fitted = export(*source, "--pipeline=fitted.yaml")
    assert "clipped" not in fitted.warnings
    for channel in np.moveaxis(fitted.images, 1, 0):
        values = channel[fitted.valid == 1].astype(float)
        assert abs(values.mean()) < 0.05
        assert abs(values.std() - 1) < 0.05


def check_clipping(*source):
    """Of the default preset, as the last fit left it."""
    whole = [f"--set={stage}.enabled=false" for stage in ("standardize", "patches", "keep")]
    dataset = export(*source, "--pipeline=fitted.yaml", *whole)
    unit = dataset.images
    non_zero = (stored(*source).images != 0) & (dataset.valid == 1)
    gradient, log_amplitude = unit[:, 0][non_zero], unit[:, 1][non_zero]
    assert np.mean((gradient > 0.9999) | (log_amplitude < 1e-4) | (log_amplitude > 0.9999)) < 0.01
    assert np.ptp(log_amplitude) > 0.9


def test_the_built_in_observation():
    check_fit()
    check_clipping()
    check_fit(preset="sam-rfi")


@pytest.mark.parametrize("name", [*HERA, "zen.2459118.25087.sum.uvh5", "parkes_2bit.fil"])
def test_real_observations(samples, name):
    if name.endswith(".fil"):
        run("fit", samples / name, "-o", "fitted.yaml")
    else:
        check_fit(samples / name)
        check_clipping(samples / name)
    assert "clipped" not in export(samples / name, "--pipeline=fitted.yaml").warnings


def test_zeros_do_not_widen_the_range():
    data = np.random.default_rng(0).lognormal(20, 1, (3, 200, 100)).astype(np.complex64)
    data *= np.exp(1j * np.random.default_rng(1).uniform(-3, 3, data.shape))
    data[:, :120] = 0
    np.save("a.npy", data)
    assert "log range -1." in run("fit", "a.npy", "-o", "fitted.yaml").stdout
    check_clipping("a.npy")


def test_what_cannot_be_fitted_is_said_and_nothing_is_written():
    np.save("zeros.npy", np.zeros((8, 8), np.complex64))
    assert "nothing to fit to" in refusal("fit", "zeros.npy", "-o", "a.yaml")
    assert "add channels or amplitude" in refusal("fit", "--pipeline=raw", "-o", "a.yaml")
    assert "one of the inputs" in refusal("fit", "zeros.npy", "-o", "zeros.npy", "--overwrite")
    assert [path.name for path in Path().iterdir()] == ["zeros.npy"]


def test_a_correlator_s_garbage_does_not_widen_the_range():
    random = np.random.default_rng(0)
    data = random.lognormal(0, 1, (200, 100))
    data.flat[::110] = 10 ** random.uniform(12, 30, 182)
    np.save("a.npy", data.astype(np.complex64))
    run("fit", "a.npy", "-o", "fitted.yaml")
    channels = yaml.safe_load(Path("fitted.yaml").read_text())["stages"][3]["channels"]
    logs = np.log10(data / np.median(data))
    assert channels["log_max"] < 3
    assert np.mean((logs < channels["log_min"]) | (logs > channels["log_max"])) < 0.01


def test_the_ranges_can_be_kept_while_the_mean_and_std_are_renewed():
    run("fit", "--baseline=0-1", "--set=channels.log_max=1.5", "--keep-ranges", "-o", "fitted.yaml")
    stages = yaml.safe_load(Path("fitted.yaml").read_text())["stages"]
    [channels] = (stage["channels"] for stage in stages if "channels" in stage)
    assert (channels["log_min"], channels["log_max"], channels["gradient_max"]) == (-1, 1.5, 1)
    images = export("--baseline=0-1", "--pipeline=fitted.yaml").images
    np.testing.assert_allclose(images.mean(axis=(0, 2, 3)), 0, atol=0.01)
    np.testing.assert_allclose(images.std(axis=(0, 2, 3)), 1, atol=0.01)
