from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from observations import coin_flips, noise
from product import export_refusal, info, stored


def write(**arrays):
    with h5py.File("plain.h5", "w") as file:
        file.update(arrays)


def test_one_complex_image_with_labels():
    write(vis=noise((7, 5)), mask=coin_flips((7, 5)))
    dataset = stored("plain.h5", "--dataset=/vis", "--label-dataset=mask")
    assert_array_equal(dataset.images, [noise((7, 5))])
    assert_array_equal(dataset.labels, [coin_flips((7, 5))])


@pytest.mark.parametrize("number", ["u1", "i1", "<i2", ">u2", "i4", "u4", "i8", "f2", ">f4", "f8"])
def test_a_stack_of_real_images(number):
    values = (np.arange(105).reshape(3, 7, 5) - (0 if "u" in number else 50)).astype(number)
    write(power=values)
    dataset = stored("plain.h5", "--dataset=power")
    assert dataset.images.dtype == np.float32
    assert_array_equal(dataset.images, values)
    assert dataset.origin["index"] == [0, 1, 2]


def test_unknown_coordinates_are_null():
    write(power=np.ones((7, 5)))
    found = info("plain.h5", "--dataset=power")
    assert (found["n_times"], found["first_jd"], found["telescope"]) == (5, None, None)
    assert (found["spws"][0]["n_chan"], found["spws"][0]["first_freq_hz"]) == (7, None)


@pytest.mark.parametrize("chunks", [None, (2, 1, 3)])
def test_axes_say_which_is_time(chunks):
    with h5py.File("plain.h5", "w") as file:
        file.create_dataset("vis", data=noise((5, 3, 7)), chunks=chunks)
    dataset = stored("plain.h5", "--dataset=vis", "--axes=time,baseline,frequency")
    assert_array_equal(dataset.images, noise((5, 3, 7)).transpose(1, 2, 0))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ([], "name its array with --dataset; it has /mask (5, 7) and /power (7, 5)"),
        (["--dataset=powr"], "no dataset powr; it has /mask (5, 7) and /power (7, 5)"),
        (["--dataset=line"], "has the shape (4); expected"),
        (["--dataset=names"], "neither real nor complex"),
        (["--dataset=power", "--label-dataset=mask"], "labels must match their data"),
    ],
)
def test_refusals(options, words):
    write(power=np.ones((7, 5)), mask=np.ones((5, 7)), line=np.ones(4), names=np.full((2, 2), b"a"))
    assert words in export_refusal("plain.h5", *options)


@pytest.mark.parametrize("name", ["part.h5", "100%.h5"])
def test_a_virtual_dataset_needs_its_sources(name):
    write(vis=noise((7, 5)))
    Path("plain.h5").rename(name)
    layout = h5py.VirtualLayout((7, 5), "c8")
    layout[:] = h5py.VirtualSource(name.replace("%", "%%"), "vis", (7, 5))
    with h5py.File("virtual.h5", "w") as file:
        file.create_virtual_dataset("vis", layout)
    assert_array_equal(stored("virtual.h5", "--dataset=vis").images, [noise((7, 5))])
    Path(name).unlink()
    assert f"made from {name}, which cannot be found" in export_refusal(
        "virtual.h5", "--dataset=vis"
    )
