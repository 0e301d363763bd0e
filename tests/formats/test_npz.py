import os
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from observations import coin_flips, noise
from product import export_refusal, info, refusal, run, stored


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
@pytest.mark.parametrize("shape", [(3, 5, 7), (9, 256, 512)])
def test_named_arrays_and_labels(save, shape):
    values, labels = noise(shape), coin_flips(shape)
    save("a.npz", mask=labels, vis=values, frequencies=np.arange(5))
    options = ["a.npz", "--dataset=vis", "--label-dataset=mask"]
    assert info(*options)["format"] == "npz"
    dataset = stored(*options, "--axes=n,time,channel")
    assert_array_equal(dataset.images, values.transpose(0, 2, 1))
    assert_array_equal(dataset.labels, labels.transpose(0, 2, 1))
    run("flag", *options, "--pipeline=raw", "-o", "flags.npy")
    assert_array_equal(np.load("flags.npy"), labels)


def test_a_lone_array_needs_no_name_and_may_be_in_fortran_order():
    values = np.asfortranarray(noise((2, 5, 7)).real)
    np.savez("a.npz", values, step=0.5)
    assert_array_equal(stored("a.npz").images, values)


@pytest.mark.parametrize("orders", ["CF", "FC"])
def test_data_and_labels_may_differ_in_their_order(orders):
    values, labels = noise((3, 5, 7)), coin_flips((3, 5, 7))
    np.savez("a.npz", vis=values.copy(orders[0]), mask=labels.copy(orders[1]))
    dataset = stored("a.npz", "--dataset=vis", "--label-dataset=mask", "--time=2-5int")
    assert_array_equal(dataset.images, values[..., 2:6])
    assert_array_equal(dataset.labels, labels[..., 2:6])


def test_mistakes_are_named():
    np.savez("a.npz", vis=noise((5, 7)), mask=coin_flips((5, 6)))
    assert refusal("info", "a.npz") == (
        "a.npz has several arrays, so name one with --dataset; it has vis (5, 7) and mask (5, 6)."
    )
    assert refusal("info", "a.npz", "--dataset=viz").startswith("a.npz has no array viz; it has")
    assert "labels must match" in refusal("info", "a.npz", "--dataset=vis", "--label-dataset=mask")
    Path("cut.npz").write_bytes(Path("a.npz").read_bytes()[:-30])
    assert refusal("info", "cut.npz") == "Cannot read cut.npz: the archive is damaged or truncated."


def test_a_large_compressed_array_needs_a_scratch_directory():
    np.savez_compressed("a.npz", np.zeros((3, 1024, 1024), "f4"))
    sentence = export_refusal("a.npz", env=os.environ | {"TMPDIR": "missing"})
    assert sentence.startswith("missing has no room to expand the 12.6 MB of arr_0.npy in a.npz")
