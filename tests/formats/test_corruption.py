"""Whichever bytes of a file are damaged, it is read, or refused in one sentence.

RFISCOPE_DAMAGES says how many damaged copies of each kind are tried.
"""

import os
import re
import shutil
import struct
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from filterbanks import write_filterbank
from fits_files import rewrite_as_table, write_dynamic_spectrum, write_psrfits
from measurement_sets import MeasurementSet
from observations import calibration, noise, observation
from product import command, refusal, run
from pyuvdata import UVFlag

DAMAGES = int(os.environ.get("RFISCOPE_DAMAGES", "12"))
# A changed antenna number makes a baseline with fewer times than the others.
NAMED = "damaged|a dataset has one shape"
EXPORT = ["export", "damaged", "--pipeline=raw", "--device=cpu", "-o", "out.h5", "--overwrite"]
PREDICT = ["flag", "a.uvh5", "--predictions=damaged", "--from=damaged", "--score", "--device=cpu"]


def uvfits():
    data = observation()
    data.phase(lon=1, lat=-0.5, cat_name="Target")
    data.write_uvfits("sound")


def uv_table(compressed):
    uvfits()
    rewrite_as_table(Path("sound").rename("groups"), "sound", compressed)


def numpy_file(save):
    with Path("sound").open("wb") as file:
        save(file, noise((4, 5)))


def breakthrough_listen():
    with h5py.File("sound", "w") as file:
        file.attrs["CLASS"] = "FILTERBANK"
        data = file.create_dataset("data", data=np.ones((7, 1, 9), "f4"), compression="lzf")
        data.attrs.update(fch1=1500.0, foff=-0.5, tstart=58000.5, tsamp=0.25, nbits=32, nchans=9)


def dataset(form):
    observation().write_uvh5("a.uvh5")
    run("export", "a.uvh5", f"--format={form}", "-o", "sound")


KINDS = {
    "uvh5": (lambda: observation().write_uvh5("sound"), EXPORT),
    "uvflag": (lambda: UVFlag(observation(), mode="flag").write("sound"), EXPORT),
    "uvfits": (uvfits, EXPORT),
    "ms": (lambda: MeasurementSet.random().write("sound"), EXPORT),
    "sigproc": (lambda: write_filterbank("sound", np.ones((7, 1, 5))), EXPORT),
    "fbh5": (breakthrough_listen, EXPORT),
    "npy": (lambda: numpy_file(np.save), EXPORT),
    "npz": (lambda: numpy_file(np.savez), EXPORT),
    "compressed npz": (lambda: numpy_file(np.savez_compressed), EXPORT),
    "uv table": (lambda: uv_table(compressed=False), EXPORT),
    "compressed uv table": (lambda: uv_table(compressed=True), EXPORT),
    "psrfits": (lambda: write_psrfits("sound", np.ones((3, 8, 2, 6), int), bits=2), EXPORT),
    "callisto": (lambda: write_dynamic_spectrum("sound", np.ones((3, 9), "u1"), [9, 5, 4]), EXPORT),
    "calfits": (lambda: calibration(observation()).write_calfits("sound"), EXPORT),
    "calh5": (lambda: calibration(observation()).write_calh5("sound"), EXPORT),
    "hdf5 dataset": (lambda: dataset("hdf5"), PREDICT),
    "npy dataset": (lambda: dataset("npy"), PREDICT),
    "torch dataset": (lambda: dataset("torch"), PREDICT),
}


def damage(random):
    """Cuts one file short, or changes a few of the bytes that are not blank."""
    root = Path("damaged")
    if Path("sound").is_dir():
        shutil.copytree("sound", root, dirs_exist_ok=True)
        files = [*root.glob("*"), *root.glob("[AaSpo]*/*")]
        victim = random.choice(sorted(f for f in files if f.is_file() and f.stat().st_size))
    else:
        victim = shutil.copy("sound", root)
    contents = np.fromfile(victim, np.uint8)
    if random.random() < 0.15:
        contents = contents[: random.integers(len(contents))]
    else:
        places = random.choice(np.append(np.flatnonzero(contents & ~np.uint8(32)), 0), 4)
        places = np.minimum(places + random.integers(0, 4, 4), len(contents) - 1)
        contents[places] = random.choice([0, 1, 127, 128, 255, *b"19-", random.integers(256)], 4)
    contents.tofile(victim)
    return victim


@pytest.mark.parametrize("kind", KINDS)
def test_damage_anywhere(kind):
    write, arguments = KINDS[kind]
    write()
    faults, refusals = [], 0
    for seed in range(DAMAGES):
        victim = damage(np.random.default_rng(seed))
        try:
            result = subprocess.run(command(*arguments), capture_output=True, timeout=20)
        except subprocess.TimeoutExpired:
            faults.append(f"seed {seed}, {victim}: it hangs")
            continue
        lines = result.stderr.decode(errors="replace").splitlines()
        said = [line for line in lines if not line.startswith("rfiscope: warning: ")]
        refused = result.returncode == 1 and len(said) == 1 and re.search(NAMED, said[0])
        refusals += bool(refused)
        if not refused and (result.returncode != 0 or said):
            faults.append(f"seed {seed}, {victim}: status {result.returncode}, {said[:3]}")
    assert not faults, "\n".join(faults)
    assert refusals > 0


def test_a_column_of_an_unknown_type():
    MeasurementSet.random().write("a.ms")
    table = Path("a.ms/table.dat")
    table.write_bytes(table.read_bytes().replace(b"ScalarColumnDesc<", b"ScalarColumnDisc<", 1))
    assert refusal("info", "a.ms") == (
        "Cannot read a.ms: casacore reports 'a column is of an unknown type'."
    )


@pytest.mark.unsanitized
def test_a_string_that_points_out_of_its_heap():
    """HDF5 1.10 crashes on it."""
    breakthrough_listen()
    contents = Path("sound").read_bytes()
    pointer = struct.pack("<IQ", len("FILTERBANK"), contents.index(b"GCOL"))
    Path("a.h5").write_bytes(contents.replace(pointer + b"\1\0\0\0", pointer + b"\1\0\0\x7f"))
    assert re.search("a.h5.*damaged", refusal("info", "a.h5"))


@pytest.mark.unsanitized
def test_a_column_s_name_that_fills_its_card():
    """CFITSIO 4.2 aborts on it, and the C library then adds a line of its own."""
    write_psrfits("a.sf", np.ones((3, 8, 2, 6), int), bits=2)
    contents = Path("a.sf").read_bytes()
    card = re.search(rb"(TTYPE\d+ *= )'DATA .{64}", contents)
    Path("a.sf").write_bytes(contents.replace(card[0], card[1].ljust(80, b"x")))
    result = subprocess.run(command("info", "a.sf"), capture_output=True, text=True)
    assert result.returncode == 1
    assert re.match("rfiscope: .*a.sf", result.stderr.splitlines()[-1])
