"""Real files from real telescopes, against what other readers found in them."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from product import export, info, run, stored
from pytest import approx
from pyuvdata import UVFlag

NAMES = [
    "1061312640_mix.uvfits",
    "1061313128_99bl_1pol_half_time_SSINS.h5",
    "1090867840_SSINS_mask.h5",
    "ata.LoA.C0352.uvh5_60647_62965_9760406_3c286_0001.uvh5",
    "day2_TDEM0003_10s_norx_1src_1spw.ms.tar.gz",
    "mojave.uvfits",
    "mssel_test_small.ms.tgz",
    "parkes_2bit.fil",
    "test_adp4_0_00300673800807520000_58342_05_00_14.ms.tar.gz",
    "zen.2456865.60537.xy.uvcRREAAM.uvfits",
    "zen.2458043.40141.xx.HH.XRAA.uncalibrated.uvh5",
    "zen.2458116.30448.HH.uvh5",
    "zen.2458432.34569.uvh5",
    "zen.2459118.25087.sum.uvh5",
]


@pytest.fixture(params=NAMES)
def sample(request, samples):
    expected = json.loads((samples / "expected.json").read_text())[request.param]
    if expected["format"] != "ms":
        return samples / request.param, expected
    subprocess.run(["tar", "-xf", samples / request.param, "--no-same-owner"], check=True)
    [table] = Path().glob("*/table.dat")
    return table.parent, expected


def test_flags_can_be_saved_and_read_back(sample):
    path, _ = sample
    run("flag", path, "-o", "flags.h5", "--pipeline=raw")
    assert UVFlag("flags.h5").flag_array.size > 0
    run("flag", path, "--labels=flags.h5", "--score")


def test_info_matches(sample):
    path, expected = sample
    found = info(path, "--flags")
    for key in ("format", "telescope", "n_baselines", "n_times"):
        assert found[key] == expected[key]
    for key in ("first_jd", "last_jd"):
        assert found[key] == approx(expected[key], abs=1e-8, rel=0)
    assert found["flagged_fraction"] == approx(expected["flagged_fraction"])
    for window, wanted in zip(found["spws"], expected["spws"], strict=True):
        for key in ("first_freq_hz", "last_freq_hz"):
            wanted[key] = approx(wanted[key], abs=0.01, rel=0)
        assert window == wanted


def test_waterfalls_match(sample):
    path, expected = sample
    for wanted in expected["waterfalls"]:
        selection = [f"--pol={wanted['pol']}", f"--spw={wanted['spw']}"]
        if wanted["ant1"] is not None:
            selection.append(f"--baseline={wanted['ant1']}-{wanted['ant2']}")
        dataset = stored(path, *selection)
        [image], [labels], [valid] = dataset.images, dataset.labels, dataset.valid
        assert list(image.shape) == wanted["shape"]
        assert np.abs(image.astype(complex)).sum() == approx(wanted["amp_sum"], rel=1e-6)
        assert labels.sum() == wanted["flagged_count"]
        assert (valid == 0).sum() == wanted["nonfinite_count"]
        for point in wanted["samples"]:
            at = point["chan"], point["time"]
            finite = point["re"] is not None and point["im"] is not None
            value = complex(point["re"], point["im"]) if finite else 0
            assert image[at] == approx(value, rel=1e-6, abs=0)
            assert (labels[at], valid[at]) == (point["flag"], finite)


def test_the_default_preset_gives_finite_images(sample):
    path, expected = sample
    images = export(path, f"--spw={expected['spws'][0]['spw']}").images
    assert np.isfinite(images).all()
    assert images[:, 1].std() > 0
