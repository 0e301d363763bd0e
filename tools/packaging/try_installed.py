"""Makes an installed rfiscope do its main job, beside h5py and python-casacore.

The packages' workflows run it with the Python of a fresh environment.
"""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path

import h5py
import numpy as np
import rfiscope
from casacore import tables


def run(*arguments: str) -> str:
    return subprocess.check_output(["rfiscope", *arguments], text=True)


def check_build(variant: str) -> None:
    system = json.loads(run("info", "--system", "--json"))
    built = f"cuda{system['cuda'].split('.')[0]}" if system["cuda"] else "cpu"
    assert built == variant, system
    if system["cuda"]:
        architectures = {word.split("-")[0] for word in system["cuda_architectures"].split()}
        assert architectures >= {"75", "86", "89", "90", "120"}, system
    assert {"gzip", "LZF", "bitshuffle"} <= set(system["hdf5_filters"]), system


def check_command_and_module() -> None:
    run("simulate", "-o", "night.uvh5", "--truth=truth.h5", "--antennas=3")
    report = json.loads(run("flag", "night.uvh5", "--labels=truth.h5", "--score", "--json"))
    assert report["f1"] > 0.8, report

    chosen = ["--baseline=0-1", "--pol=XX", "--labels=truth.h5", "--device=cpu"]
    run("export", "night.uvh5", *chosen, "-o", "patches.h5")
    data, labels = rfiscope.open("night.uvh5", labels="truth.h5").waterfall(0, 1, "XX")
    pipeline = rfiscope.Pipeline.load("default")
    out = pipeline(data, labels)
    with h5py.File("patches.h5") as file:
        np.testing.assert_array_equal(out.images, file["images"])
    restored = pipeline.restore(out.labels[:, None], out.origin)
    np.testing.assert_array_equal(restored[0], labels)


def check_measurement_set() -> None:
    """python-casacore may have a casacore of its own, which then shares the process with ours."""
    times, channels = 8, 16
    data = np.arange(times * channels, dtype="c8").reshape(times, channels, 1)
    column = tables.makearrcoldesc("DATA", 0j, valuetype="complex", shape=[channels, 1])
    rows = {
        "ANTENNA": (2, {}),
        "DATA_DESCRIPTION": (1, {}),
        "FIELD": (1, {}),
        "POLARIZATION": (1, {"NUM_CORR": [1], "CORR_TYPE": [[9]]}),
        "SPECTRAL_WINDOW": (1, {"NUM_CHAN": [channels], "CHAN_FREQ": [1e8 + np.arange(channels)]}),
        "": (
            times,
            {
                "ANTENNA2": [1] * times,
                "TIME": 5e9 + np.arange(times),
                "DATA": data,
                "FLAG": np.zeros(data.shape, bool),
            },
        ),
    }
    tables.default_ms("night.ms", tables.maketabdesc([column])).close()
    for name, (count, columns) in rows.items():
        with tables.table(str(Path("night.ms", name)), readonly=False, ack=False) as table:
            table.addrows(count)
            for key, values in columns.items():
                table.putcol(key, np.array(values))
    read, _ = rfiscope.open("night.ms").waterfall(0, 1, "XX")
    np.testing.assert_array_equal(read, data[..., 0].T)


def check_drawing() -> None:
    run("render", "night.uvh5", "-o", "picture.png")
    assert Path("picture.png").read_bytes().startswith(b"\x89PNG")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--variant", required=True, choices=["cpu", "cuda12", "cuda13"])
    parser.add_argument("--window", action="store_true", help="the package has rfiscope-gui")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        check_build(options.variant)
        check_command_and_module()
        check_measurement_set()
        if options.window:
            check_drawing()
    print(f"The installed rfiscope {rfiscope.__version__} ({options.variant}) works.")


main()
