"""Stokes parameters, differences of columns, and leaving antennas out."""

from pathlib import Path

import numpy as np
import pytest
import yaml
from measurement_sets import MeasurementSet
from numpy.testing import assert_allclose, assert_array_equal
from observations import noise, observation
from product import export_refusal, refusal, run, stored
from pyuvdata import UVData, UVFlag
from pyuvdata.utils import apply_uvflag

LINEAR, CIRCULAR = (-5, -6, -7, -8), (-1, -2, -3, -4)


def by_baseline(dataset):
    return (a.reshape(3, -1, *a.shape[1:]) for a in (dataset.images, dataset.labels.astype(bool)))


@pytest.mark.parametrize("pols", [LINEAR, CIRCULAR])
def test_stokes_parameters_give_the_products_back(pols):
    observation(pols=pols).write_uvh5("a.uvh5")
    products, flags = by_baseline(stored("a.uvh5"))
    dataset = stored("a.uvh5", "--stokes=v,I", "--stokes=Q,U")
    assert dataset.origin["pol"][:4] == ["I", "Q", "U", "V"]
    values, labels = by_baseline(dataset)
    i, q, u, v = values.transpose(1, 0, 2, 3)
    parallel, crossed = flags[:, 0] | flags[:, 1], flags[:, 2] | flags[:, 3]
    if pols == LINEAR:
        expected = [i + q, i - q, u + 1j * v, u - 1j * v], [parallel, parallel, crossed, crossed]
    else:
        expected = [i + v, i - v, q + 1j * u, q - 1j * u], [parallel, crossed, crossed, parallel]
    assert_allclose(products, np.stack(expected[0], axis=1), atol=1e-6)
    assert_array_equal(labels, np.stack(expected[1], axis=1))


def test_a_stokes_parameter_s_flags_go_to_its_products_and_no_others():
    data = observation(pols=LINEAR)
    data.write_uvh5("a.uvh5")
    expected = data.flag_array.copy()
    expected[..., :2] = expected[..., :2].any(axis=-1, keepdims=True)
    expected[:, 3, :2] = True
    options = [
        "flag",
        "a.uvh5",
        "--stokes=I",
        "--set=flag_sumthreshold.enabled=false",
        "--set=flag_ranges.ranges=3-3ch",
    ]
    run(*options, "-o", "flags.h5")
    apply_uvflag(data, UVFlag("flags.h5"), unflag_first=True)
    assert_array_equal(data.flag_array, expected)
    run(*options, "--in-place")
    assert_array_equal(UVData.from_file("a.uvh5").flag_array, expected)


def test_a_stokes_parameter_is_cleared_only_where_both_products_are():
    data = observation()
    data.flag_array[:] = np.arange(6)[:, None] >= 3
    data.write_uvh5("a.uvh5")
    edits = [(True, "YY", 1, 1), (False, "XX", 4, 5), (False, "YY", 5, 5)]
    edits = [{"label": label, "pol": pol, "boxes": [box]} for label, pol, *box in edits]
    Path("e.yaml").write_text(yaml.dump({"edits": edits}))
    labels = stored("a.uvh5", "--stokes=I", "--edits=e.yaml").labels
    assert_array_equal(labels.mean(axis=(0, 2)), [0, 1, 0, 1, 1, 0])


def test_wrong_stokes_parameters_are_named():
    observation().write_uvh5("a.uvh5")
    assert export_refusal("a.uvh5", "--stokes=I,V") == (
        "Stokes V needs XY and YX, or RR and LL in one window, and a.uvh5 has XX and YY."
    )
    assert "expected some of I,Q,U,V" in export_refusal("a.uvh5", "--stokes=IQ", status=2)
    assert "exclude each other" in export_refusal("a.uvh5", "--stokes=I", "--pol=XX", status=2)


def test_two_columns_are_combined():
    model = noise((6, 4), 5)
    columns = {
        "DATA": lambda row: row.values,
        "CORRECTED_DATA": lambda row: 2 * row.values,
        "MODEL_DATA": lambda _: model,
    }
    MeasurementSet.random().write("a.ms", columns)
    data, model = (stored("a.ms", f"--column={name}") for name in ("data", "model"))
    for text, expected in {
        "corrected-model": 2 * data.images - model.images,
        "DATA - MODEL_DATA": data.images - model.images,
        "data/model": data.images / model.images,
        "data+corrected": 3 * data.images,
    }.items():
        dataset = stored("a.ms", f"--column={text}")
        assert_allclose(dataset.images, expected, rtol=1e-5)
        assert_array_equal(dataset.labels, data.labels)
    assert "has no modell column" in export_refusal("a.ms", "--column=data-modell")
    assert "two as in corrected-model" in export_refusal("a.ms", "--column=data-", status=2)


def test_antennas_and_baselines_are_left_out():
    observation(pairs=[(3, 3), (3, 7), (3, 12), (7, 12), (12, 20)], pols=[-5]).write_uvh5("a.uvh5")

    def baselines(*options):
        return stored("a.uvh5", *options).origins("ant1", "ant2")

    assert baselines("--exclude-antenna=Dish7,20") == [(3, 3), (3, 12)]
    assert baselines("--exclude-baseline=12-3", "--antenna=3") == [(3, 3), (3, 7)]
    assert "There is no antenna 8 in a.uvh5" in export_refusal("a.uvh5", "--exclude-antenna=8")
    assert "Nothing in a.uvh5 matches" in export_refusal("a.uvh5", "--exclude-antenna=3,12")


def test_predictions_for_a_stokes_parameter_need_it_selected():
    observation().write_uvh5("p.uvh5")
    run("export", "p.uvh5", "--stokes=Q", "--inference", "-o", "q.h5")
    options = ["flag", "p.uvh5", "--predictions=q.h5", "--from=q.h5", "-o", "f.h5"]
    assert refusal(*options).startswith("q.h5 has images of Q only, which the selection lacks")
    run(*options, "--stokes=Q")
