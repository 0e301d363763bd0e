"""Times the reading of large files in rfiscope and in its peers, and prints a table.

Needs pyuvdata and python-casacore, with rfiscope and rfiscope-bench on the PATH, and room in the
directory for twice the largest size.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from casacore import tables
from conversion import write_measurement_set
from harness import output_of, print_header, print_row
from pyuvdata import UVData

ANTENNAS = 24
CHANNELS = 1024
POLS = 4
BASELINES = ANTENNAS * (ANTENNAS + 1) // 2
REPEATS = 3


def write_uvh5(path: Path, gigabytes: float) -> None:
    times = round(gigabytes * 1e9 / (BASELINES * CHANNELS * POLS * 8))
    sizes = {"antennas": ANTENNAS, "channels": CHANNELS, "pols": POLS, "times": times}
    output_of("rfiscope", "simulate", "-o", path, *(f"--{key}={n}" for key, n in sizes.items()))


def read_with_pyuvdata(path: Path) -> None:
    UVData.from_file(path, bls=[(3, 7)], polarizations=[-5], run_check=False)


def read_with_casacore(path: Path) -> None:
    with (
        tables.table(str(path), ack=False) as main,
        main.query("ANTENNA1=3 AND ANTENNA2=7") as rows,
    ):
        for column in ("DATA", "FLAG", "FLAG_ROW", "TIME"):
            rows.getcol(column)


def files_of(path: Path) -> list[Path]:
    return [part for part in (path, *path.rglob("*")) if part.is_file()]


def read_plainly(path: Path) -> None:
    block = bytearray(4 << 20)
    for part in files_of(path):
        with part.open("rb", buffering=0) as file:
            while file.readinto(block):
                pass


def drop_from_cache(path: Path) -> None:
    for part in files_of(path):
        with part.open("rb") as file:
            os.fsync(file)
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def ms_of(work: Callable[[Path], None], path: Path) -> float:
    start = time.perf_counter()
    work(path)
    return 1000 * (time.perf_counter() - start)


def race(path: Path, cached: bool, peer: Callable[[Path], None], *ours: object) -> list[str]:
    """Both are timed within their processes, in turn. Returns their medians and the ratio."""
    runners: list[Callable[[], float]] = [
        lambda: float(output_of("rfiscope-bench", *ours)),
        partial(ms_of, peer, path),
    ]
    times: list[list[float]] = [[], []]
    if cached:
        read_plainly(path)
        peer(path)
    for _ in range(REPEATS):
        for runner, own in zip(runners, times, strict=True):
            if not cached:
                drop_from_cache(path)
            own.append(runner())
    own_ms, peer_ms = map(statistics.median, times)
    return [f"{own_ms:.0f} / {peer_ms:.0f}", f"{peer_ms / own_ms:.2f}×"]


def export_cost(path: Path) -> list[str]:
    """Of the default preset on the CPU, writing one patch in 64 to spare the disk."""
    export = [
        "export",
        path,
        "-o",
        path.with_name("out.h5"),
        "--overwrite",
        "--device=cpu",
        "--set=patches.size=16",
        "--set=patches.stride=128",
    ]
    result = subprocess.run(
        ["time", "--format=%e %M", "rfiscope", *map(str, export)],
        check=True,
        capture_output=True,
        text=True,
    )
    seconds, kibibytes = result.stderr.split()[-2:]
    return [f"{float(seconds):.1f} s, {int(kibibytes) * 1024 / 1e9:.2f} GB"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("gigabytes", type=float, nargs="+")
    arguments = parser.parse_args()
    print(
        f"{len(os.sched_getaffinity(0))} cores; rfiscope / peer in ms, and how many times as fast."
    )
    print_header(["File", "From", "First waterfall", "Ratio", "Pass", "Ratio", "Export"])
    for gigabytes in arguments.gigabytes:
        with tempfile.TemporaryDirectory(dir=arguments.directory) as directory:
            uvh5, ms = Path(directory, "a.uvh5"), Path(directory, "a.ms")
            write_uvh5(uvh5, gigabytes)
            write_measurement_set(ms, uvh5)
            for name, path, peer in [
                ("UVH5", uvh5, read_with_pyuvdata),
                ("MS", ms, read_with_casacore),
            ]:
                for cached in (False, True):
                    first = race(path, cached, peer, "first", path, "3-7")
                    whole = race(path, cached, read_plainly, "pass", path)
                    export = export_cost(path) if cached else [""]
                    print_row(
                        f"{name}, {gigabytes:g} GB",
                        "cache" if cached else "disk",
                        *first,
                        *whole,
                        *export,
                    )
                drop_from_cache(path)


if __name__ == "__main__":
    main()
