"""Times an export against plain reading and writing of as many bytes, and prints a table.

    python export.py DIRECTORY GIGABYTES [OPTION...]

rfiscope must be on the PATH. Both start from the disk, and end when their output is on it.
"""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from harness import output_of, print_header, print_row

BLOCK = 16 << 20
BYTES_PER_TIME = 300 * 1024 * 4 * 8.03


def forget(path: Path) -> None:
    with path.open("rb") as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def plain_seconds(source: Path, target: Path, size: int) -> float:
    """Reads and writes in turn, so that the system's read-ahead and write-back overlap."""
    forget(source)
    block, whole, written = bytearray(BLOCK), source.stat().st_size, 0
    start = time.perf_counter()
    with source.open("rb", buffering=0) as reader, target.open("wb", buffering=0) as writer:
        while reader.readinto(block):
            while written < size * reader.tell() // whole:
                written += writer.write(block)
        os.fsync(writer.fileno())
    seconds = time.perf_counter() - start
    target.unlink()
    return seconds


def export_figures(source: Path, target: Path, options: list[str]) -> tuple[float, int, int]:
    """Its seconds, the bytes that it wrote, and its peak memory."""
    forget(source)
    start = time.perf_counter()
    command = ["rfiscope", "export", str(source), "-o", str(target), *options]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    seconds = time.perf_counter() - start
    if status != 0:
        sys.exit("The export failed.")
    size = sum(path.stat().st_size for path in [target, *target.rglob("*")])
    shutil.rmtree(target) if target.is_dir() else target.unlink()
    return seconds, size, 1024 * usage.ru_maxrss


def main() -> None:
    directory, gigabytes, *options = sys.argv[1:]
    source, target = Path(directory, "export-source.uvh5"), Path(directory, "export-target")
    times = round(float(gigabytes) * 1e9 / BYTES_PER_TIME / 128) * 128
    shape = ["--antennas=24", "--channels=1024", "--pols=4", f"--times={times}"]
    if not source.exists():
        output_of("rfiscope", "simulate", *shape, "-o", source)
    print_header(["Format", "Read, written (GB)", "Ours / plain (s)", "Ratio", "Peak memory"])
    for name in ("hdf5", "torch"):
        ours, size, peak = export_figures(source, target, [f"--format={name}", *options])
        plain = plain_seconds(source, target, size)
        sizes = f"{source.stat().st_size / 1e9:.1f}, {size / 1e9:.1f}"
        print_row(
            name, sizes, f"{ours:.1f} / {plain:.1f}", f"{plain / ours:.0%}", f"{peak / 1e9:.2f} GB"
        )


if __name__ == "__main__":
    main()
