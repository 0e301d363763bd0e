"""Times whole commands on each back end and against plain I/O, and prints tables.

    python commands.py DIRECTORY GIGABYTES

rfiscope must be on the PATH. The input is in the page cache, and the time ends when the output is
on the disk.
"""

import os
import statistics
import sys
import time
from pathlib import Path

from harness import Usage, print_header, print_row, simulated_file, usage_of

BLOCK = 16 << 20
SMALL_JOBS = [
    ["export", "--baseline=0-1"],
    ["export"],
    ["export", "--pipeline=sam-rfi"],
    ["export", "--pipeline=residual"],
    ["flag"],
]


def plain_usage(source: Path, target: Path, size: int) -> Usage:
    """Reads the source, and writes `size` bytes in turn with it, so that the two overlap."""
    block, whole, written = memoryview(bytearray(BLOCK)), source.stat().st_size, 0
    start, processor_start = time.perf_counter(), time.process_time()
    with source.open("rb", buffering=0) as reader, target.open("wb", buffering=0) as writer:
        while reader.readinto(block):
            while (owed := size * reader.tell() // whole - written) > 0:
                written += writer.write(block[:owed])
        os.fsync(writer.fileno())
    usage = Usage(time.perf_counter() - start, time.process_time() - processor_start, BLOCK)
    target.unlink()
    return usage


def measure(words: list[str], target: Path, device: str) -> tuple[Usage, int]:
    """Returns what the command used, and the bytes that it wrote."""
    usage = usage_of("rfiscope", *words, "-o", target, f"--device={device}")
    size = target.stat().st_size
    target.unlink()
    return usage, size


def large_jobs(source: Path, target: Path) -> None:
    gigabytes = source.stat().st_size / 1e9
    print_header(["Command", "By", "Written (GB)", "Time (s)", "Processor (s/GB)", "Memory (GB)"])
    for name in ("export", "flag"):
        (gpu, size), (cpu, _) = (measure([name, str(source)], target, on) for on in ("cuda", "cpu"))
        for by, usage in {
            "CUDA": gpu,
            "CPU": cpu,
            "plain": plain_usage(source, target, size),
        }.items():
            seconds, processor_seconds, peak_bytes = usage
            figures = (size / 1e9, seconds, processor_seconds / gigabytes, peak_bytes / 1e9)
            print_row(name, by, *(f"{figure:.2f}" for figure in figures))


def small_jobs(target: Path, source: Path) -> None:
    print_header(["Command", "auto (s)", "CPU (s)", "CUDA (s)", "Excess of auto"])
    for words in [*SMALL_JOBS, ["export", str(source)], ["flag", str(source)]]:
        devices = ("auto", "cpu", "cuda")
        runs = [[measure(words, target, on)[0].seconds for on in devices] for _ in range(3)]
        auto, *others = map(statistics.median, zip(*runs, strict=True))
        times = (f"{seconds:.3f}" for seconds in (auto, *others))
        print_row(" ".join(words), *times, f"{auto / min(others) - 1:+.0%}")


def main() -> None:
    directory, gigabytes = Path(sys.argv[1]), float(sys.argv[2])
    target = directory / "target.h5"
    small_jobs(target, simulated_file(directory, 0.3))
    large_jobs(simulated_file(directory, gigabytes), target)


if __name__ == "__main__":
    main()
