"""Neither a path's letters nor the user's locale changes a result."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from datasets import assert_same, read
from measurement_sets import MeasurementSet
from observations import observation
from PIL import Image
from product import refusal, run, stored


@pytest.fixture(scope="module")
def german(tmp_path_factory):
    directory = tmp_path_factory.mktemp("locales")
    if not Path("/usr/share/i18n/locales/de_DE").exists():
        pytest.skip("the system has no sources of locales")
    subprocess.run(["localedef", "-ide_DE", "-fUTF-8", directory / "de_DE.UTF-8"], check=True)
    env = os.environ | {"LOCPATH": str(directory), "LC_ALL": "de_DE.UTF-8"}
    assert subprocess.check_output(["locale", "decimal_point"], env=env, text=True) == ",\n"
    return env


def write_uvfits(path):
    data = observation(frequencies=1.005e8 + 1e6 * np.arange(6))
    data.phase(lon=1, lat=-0.5, cat_name="Target")
    data.write_uvfits(path)


@pytest.mark.parametrize(
    "write",
    [lambda path: observation().write_uvh5(path), write_uvfits, MeasurementSet.random().write],
)
def test_commas_spaces_and_accents_change_nothing(german, write):
    plain, odd = Path("plain"), Path("Données d'été [1] $HOME 100%")
    for directory, env in ((plain, os.environ), (odd, german)):
        Path("new").mkdir()
        write("new/data")
        Path("new").rename(directory)
        (directory / "p.yaml").write_text(
            "stages: [stretch: {function: power, gamma: 0.25}, channels]"
        )
        read_as = [directory / "data", "--pipeline", directory / "p.yaml", "--freq=100.25-110.5"]
        run("fit", *read_as, "-o", directory / "fitted.yaml", env=env)
        run("export", *read_as, "-o", directory / "out.h5", env=env)
        run("render", *read_as, "--show=histograms", "-o", directory / "out.png", env=env)
    assert (odd / "fitted.yaml").read_text() == (plain / "fitted.yaml").read_text()
    assert_same(read(odd / "out.h5"), read(plain / "out.h5"))
    np.testing.assert_array_equal(Image.open(odd / "out.png"), Image.open(plain / "out.png"))


def test_a_name_that_is_not_utf8_still_finds_its_predictions():
    name = os.fsdecode("été.uvh5".encode("latin-1"))
    data = observation()
    data.flag_array[:] = False
    data.flag_array[:, 2] = True
    data.write_uvh5("true.uvh5")
    Path("true.uvh5").rename(name)
    run("export", name, "--format=npy", "-o", "out", errors="replace")
    data.flag_array[:] = False
    data.write_uvh5("clean.uvh5")
    Path("clean.uvh5").replace(name)
    run("flag", name, "--predictions=out", "--from=out", "-o", "flags.h5", errors="replace")
    assert np.flatnonzero(stored("flags.h5").labels.any(axis=(0, 2))).tolist() == [2]


def test_yaml_that_is_not_utf8_is_refused_unless_only_its_comments_are_touched():
    Path("p.yaml").write_text("# Réglé\nstages:\n- channels: {name: ete}", "latin-1")
    run("pipeline", "--pipeline=p.yaml")
    Path("p.yaml").write_text("# Réglé\nstages:\n- channels: {name: été}", "latin-1")
    assert refusal("pipeline", "--pipeline=p.yaml") == (
        "p.yaml, line 3: this is not UTF-8 text; save the file as that."
    )
