"""Times large inputs at a usual size and at ten times it, and prints a table.

Needs h5py and the rfiscope module, with rfiscope on the PATH, and 15 GB in the directory.
"""

import argparse
import os
import shutil
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import h5py
import numpy as np
from harness import print_header, print_row

Command = Sequence[object]
FLAG = ("rfiscope", "flag", "--device=cpu", "-o", "flags.h5")
EXPORT = ("rfiscope", "export", "--device=cpu", "-o", "out.h5")
FEW_PATCHES = ("--set=patches.size=16", "--set=patches.stride=128")  # To spare the disk.
LOOP = "import rfiscope\nfor data, labels in rfiscope.open('0.uvh5'): pass"


def write_filterbank(times: int, channels: int, seconds: float) -> str:
    """Noise of 8 bits, with a carrier in every thousandth channel."""

    def word(text: str) -> bytes:
        return struct.pack("<i", len(text)) + text.encode()

    integers = {"nchans": channels, "nbits": 8, "nifs": 1}
    reals = {"fch1": 1500, "foff": -400 / channels, "tstart": 59000, "tsamp": seconds}
    random = np.random.default_rng(0)
    noise = (100 + 10 * random.standard_normal(channels + (1 << 24), "f4")).astype("u1")
    at_once = max(1, (1 << 23) // channels)
    with Path("a.fil").open("wb") as file:
        file.write(word("HEADER_START"))
        file.writelines(word(key) + struct.pack("<i", value) for key, value in integers.items())
        file.writelines(word(key) + struct.pack("<d", value) for key, value in reals.items())
        file.write(word("HEADER_END"))
        for first in range(0, times, at_once):
            count = min(at_once, times - first)
            spectra = (
                noise[random.integers(1 << 23) :][: count * channels].reshape(count, -1).copy()
            )
            spectra[:, 333::1000] += 60
            file.write(spectra.tobytes())
    return "a.fil"


def write_uvh5(antennas: int, times: int, channels: int) -> str:
    """Compressed in the chunks that h5py chooses, as pyuvdata writes it."""
    first, second = np.triu_indices(antennas)
    shape = (times * len(first), channels, 1)
    random = np.random.default_rng(0)
    with h5py.File("0.uvh5", "w") as file:
        for name, values in {
            "time_array": np.repeat(2460000.5 + np.arange(times) / 8640, len(first)),
            "ant_1_array": np.tile(first, times),
            "ant_2_array": np.tile(second, times),
        }.items():
            file[f"Header/{name}"] = values
        file["Header/freq_array"] = 1e8 + 1e5 * np.arange(channels)
        file["Header/polarization_array"] = [-5]
        data = file.create_dataset("Data/visdata", shape, "c8", compression=1)
        flags = file.create_dataset("Data/flags", shape, bool, compression=1)
        for row in range(0, shape[0], data.chunks[0]):
            rows = min(data.chunks[0], shape[0] - row)
            data[row : row + rows] = (
                random.integers(-8, 8, (rows, channels, 2)).astype("f4").view("c8")
            )
            flags[row : row + rows] = np.zeros((rows, channels, 1), bool)
    return "0.uvh5"


def write_night(count: int) -> list[str]:
    files = [write_uvh5(350, 2, 2), *(f"{index}.uvh5" for index in range(1, count))]
    for index, name in enumerate(files[1:], 1):
        with h5py.File(shutil.copy(files[0], name), "r+") as file:
            file["Header/time_array"][:] += 2 * index / 8640
    return files


def write_edits(boxes: int) -> str:
    box = "      - [18, 19, 2460000.500111, 2460000.500444]\n"
    Path("edits.yaml").write_text("edits:\n  - label: true\n    boxes:\n" + boxes * box)
    return "--edits=edits.yaml"


def long_filterbank(times: int) -> dict[str, Command]:
    name = write_filterbank(times, 1024, 64e-6)
    return {"flag": (*FLAG, name), "export": (*EXPORT, *FEW_PATCHES, name)}


def wide_filterbank(channels: int) -> dict[str, Command]:
    name = write_filterbank(16, channels, 18)
    return {"flag": (*FLAG, name), "export": (*EXPORT, *FEW_PATCHES, name)}


def night(files: int) -> dict[str, Command]:
    return {"export of a baseline": (*EXPORT, "--baseline=1-2", *write_night(files))}


def compressed(times: int) -> dict[str, Command]:
    name = write_uvh5(40, times, 1024)
    return {"export": (*EXPORT, *FEW_PATCHES, name), "Python loop": (sys.executable, "-c", LOOP)}


def edits(boxes: int) -> dict[str, Command]:
    return {"flag": (*FLAG, write_uvh5(2, 8, 32), write_edits(boxes))}


# Each writes its input at a size, and returns the commands to time.
CASES: dict[str, tuple[Callable[[int], dict[str, Command]], str, int]] = {
    "long": (long_filterbank, "Filterbank, 1024 channels × {:,} times", 940_000),
    "wide": (wide_filterbank, "Filterbank, {:,} channels × 16 times", 6_400_000),
    "night": (night, "{:,} files of 350 antennas", 200),
    "compressed": (compressed, "Gzipped UVH5, 820 baselines × 1024 × {:,} times", 100),
    "edits": (edits, "Edits of {:,} boxes", 100_000),
}


def cost_of(command: Command) -> tuple[float, float]:
    """Returns the seconds and the peak gigabytes."""
    words = ["time", "--format=%e %M", "--output=cost", *map(str, command)]
    subprocess.run(words, check=True, stdout=subprocess.DEVNULL)
    seconds, kibibytes = Path("cost").read_text().split()
    return float(seconds), int(kibibytes) * 1024 / 1e9


def costs_at(
    write: Callable[[int], dict[str, Command]], size: int
) -> dict[str, tuple[float, float]]:
    home = Path.cwd()
    with tempfile.TemporaryDirectory(dir=home) as directory:
        os.chdir(directory)
        costs = {work: cost_of(command) for work, command in write(size).items()}
        os.chdir(home)
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--only", nargs="+", choices=CASES, default=CASES)
    arguments = parser.parse_args()
    os.chdir(arguments.directory)
    print_header(["Input", "Work", "Usual", "Ten times", "Ratio of times"])
    for write, title, size in (CASES[case] for case in arguments.only):
        usual, tenfold = costs_at(write, size), costs_at(write, 10 * size)
        for work, cost in usual.items():
            cells = (f"{seconds:.1f} s, {peak:.2f} GB" for seconds, peak in (cost, tenfold[work]))
            print_row(title.format(size), work, *cells, f"{tenfold[work][0] / cost[0]:.1f}")


if __name__ == "__main__":
    main()
