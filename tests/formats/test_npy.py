import itertools

import numpy as np
import pytest
from numpy.lib import format as npy
from numpy.testing import assert_array_equal
from observations import coin_flips, noise
from product import export_refusal, refusal, stored

TYPES = [
    "?",
    "u1",
    "i1",
    *(
        order + kind
        for order in "<>"
        for kind in ["u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8", "c8", "c16"]
    ),
]


@pytest.mark.parametrize("number", TYPES)
def test_every_type(number):
    values = 100 * noise((2, 7, 5))
    values = values if "c" in number else np.abs(values) if "u" in number else values.real
    values = (values > 0 if number == "?" else values).astype(number)
    np.save("a.npy", values)
    expected = values.astype(np.complex64 if "c" in number else np.float32)
    assert_array_equal(stored("a.npy").images, expected, strict=True)


def test_every_half_precision_number():
    values = np.arange(2**16, dtype=np.uint16).view(np.float16).reshape(256, 256)
    np.save("a.npy", values)
    dataset = stored("a.npy")
    assert_array_equal(dataset.valid[0], np.isfinite(values))
    assert_array_equal(dataset.images[0], np.where(np.isfinite(values), values, 0))


@pytest.mark.parametrize("memory_order", "CF")
@pytest.mark.parametrize("axes", list(itertools.permutations(range(5)))[::11])
def test_axes_in_any_order(axes, memory_order):
    values = noise((2, 3, 4, 7, 5))
    if axes.index(0) > axes.index(1):
        expected = values.swapaxes(0, 1).reshape(-1, 7, 5)
    else:
        expected = values.reshape(-1, 7, 5)
    np.save("a.npy", np.array(values.transpose(axes), order=memory_order))
    names = ", ".join(["night", "baseline", "pol", "Freq", "TIME"][axis] for axis in axes)
    dataset = stored("a.npy", "--axes", names)
    assert_array_equal(dataset.images, expected)
    assert dataset.origins("index", "pol") == [(i, f"P{pol}") for i in range(6) for pol in range(4)]


@pytest.mark.parametrize("shape", [(3, 300_000), (300_000, 3), (700, 2500)])
def test_arrays_of_many_tiles(shape):
    values = np.random.default_rng(0).random(shape, np.float32)
    np.save("a.npy", values)
    assert_array_equal(stored("a.npy").images[0], values)
    assert_array_equal(
        stored("a.npy", "--axes=time,channel", "--time=1int-").images[0], values[1:].T
    )


@pytest.mark.parametrize("version", [(2, 0), (3, 0)])
def test_later_versions(version, tmp_path):
    with (tmp_path / "a.npy").open("wb") as file:
        npy.write_array(file, noise((3, 4)), version)
    assert_array_equal(stored("a.npy").images[0], noise((3, 4)))


def test_labels_from_another_array():
    np.save("a.npy", noise((2, 7, 5)))
    np.save("mask.npy", coin_flips((2, 7, 5)))
    dataset = stored("a.npy", "--labels=mask.npy", "--axes=n,time,freq", "--time=2-4int")
    assert_array_equal(dataset.labels, coin_flips((2, 7, 5))[:, 2:5].swapaxes(1, 2))
    np.save("mask.npy", coin_flips((2, 5, 7)))
    assert export_refusal("a.npy", "--labels=mask.npy").endswith("labels must match their data.")


@pytest.mark.parametrize(
    ("array", "words"),
    [
        (np.ones(4), "has the shape (4); expected"),
        (np.ones((0, 4)), "has the shape (0, 4); expected"),
        (np.full((2, 2), "a"), "has the type <U1"),
        (np.full((2, 2), None), "has the type |O"),
        (np.ones((2, 2), "f4,i4"), "has the type of records"),
    ],
)
def test_arrays_that_are_no_waterfall(array, words):
    np.save("a.npy", array)
    assert refusal("info", "a.npy").startswith("a.npy " + words)


def test_each_file_has_its_own_array_of_labels():
    for name, array in {
        "a": noise((3, 4)),
        "none": np.zeros((3, 4)),
        "all": np.ones((3, 4)),
    }.items():
        np.save(name, array)
    dataset = stored("a.npy", "a.npy", "--labels=none.npy", "--labels=all.npy")
    assert dataset.labels.mean(axis=(1, 2)).tolist() == [0, 1]
    assert "expected one each" in export_refusal("a.npy", "a.npy", "--labels=all.npy")


def test_probabilities_are_not_labels():
    np.save("a.npy", np.full((3, 4), 0.25))
    assert (
        export_refusal("a.npy", "--labels=a.npy")
        == "a.npy holds 0.25; expected labels, such as 0 and 1."
    )


def test_wrong_axes():
    np.save("a.npy", noise((3, 4)))
    assert "time and channel once each" in export_refusal("a.npy", "--axes=time,chanel", status=2)
    assert "names 3 axes, but a.npy has the shape (3, 4)" in export_refusal("a.npy", "--axes=n,t,f")


@pytest.mark.parametrize("shape", [(10**9, 10**9), (2**62, 2**62), (-3, 4)])
def test_an_absurd_shape(shape, tmp_path):
    with (tmp_path / "a.npy").open("wb") as file:
        npy.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": shape})
    assert "a.npy" in refusal("info", "a.npy")
