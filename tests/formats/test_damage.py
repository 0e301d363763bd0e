"""What all the readers share: damage gets one sentence, and reading changes nothing."""

import gzip
import os
from pathlib import Path

import h5py
import numpy as np
import pytest
from filterbanks import write_filterbank
from observations import noise, observation
from product import (
    export_refusal,
    fingerprint,
    in_little_memory,
    info,
    refusal,
    stored,
    without_privileges,
)
from pyuvdata import UVFlag

NAME = "misleading.txt"


def write_uvfits():
    data = observation()
    data.phase(lon=1, lat=-0.5, cat_name="Target")
    data.write_uvfits(NAME)


def write_npy():
    with Path(NAME).open("wb") as file:
        np.save(file, noise((40, 50)))


WRITERS = {
    "uvh5": lambda: observation().write_uvh5(NAME),
    "uvflag": lambda: UVFlag(observation()).write(NAME),
    "uvfits": write_uvfits,
    "sigproc": lambda: write_filterbank(NAME, np.ones((7, 1, 101))),
    "npy": write_npy,
}


@pytest.fixture(params=WRITERS)
def file(request):
    WRITERS[request.param]()


def test_it_is_known_by_content_and_left_as_it_was(file):
    before = fingerprint(Path())
    assert len(stored(NAME).images) > 0
    assert fingerprint(Path()) == before


def test_truncation_anywhere(file):
    size = Path(NAME).stat().st_size
    # A filterbank that is cut short still gives its whole spectra.
    within_data = () if info(NAME)["format"] == "sigproc" else (size - 1, size // 2, size // 5)
    for length in (*within_data, 60, 20):
        os.truncate(NAME, length)
        sentence = refusal("info", NAME)
        assert NAME in sentence
        assert "truncated" in sentence


def test_no_permission(file):
    Path(NAME).chmod(0)
    assert (
        refusal("info", NAME, **without_privileges()) == f"Cannot open {NAME}: permission denied."
    )


@pytest.mark.parametrize("item", ["Header/time_array", "Header/freq_array", "Data/visdata"])
@pytest.mark.unsanitized
def test_an_hdf5_item_that_claims_an_absurd_size(item):
    observation().write_uvh5(NAME)
    with h5py.File(NAME, "r+") as file:
        del file[item]
        file.create_dataset(item, (2**40,), "f8", chunks=(1024,))
    assert NAME in refusal("info", NAME, preexec_fn=in_little_memory)


@pytest.mark.unsanitized
def test_an_array_beyond_any_memory():
    with h5py.File(NAME, "w") as file:
        file.create_dataset("data", (2**31 - 1, 2**31 - 1), "c8", chunks=(64, 64))
    assert "select less with --time" in export_refusal(
        NAME, "--dataset=data", preexec_fn=in_little_memory
    )


def test_other_kinds_of_thing():
    Path("folder").mkdir()
    os.mkfifo("pipe")
    assert "expected a file or a Measurement Set" in refusal("info", "folder")
    assert refusal("info", "pipe") == "pipe is a pipe or a device; expected a file."
    Path("packed.gz").write_bytes(gzip.compress(bytes(1000)))
    assert refusal("info", "packed.gz").endswith("unpack it first.")


@pytest.mark.parametrize("option", ["--column=DATA", "--axes=t,f"])
def test_an_option_for_another_format_is_not_ignored(option):
    observation().write_uvh5(NAME)
    assert export_refusal(NAME, option).endswith(f"but the format of {NAME} is uvh5.")
