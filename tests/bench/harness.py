"""Timing and printing for the benchmarks."""

import os
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple


class Usage(NamedTuple):
    seconds: float
    processor_seconds: float
    peak_bytes: int


def median_ms(work: Callable[[], object], repeats: int) -> float:
    """The median time after two calls that warm up, as rfiscope-bench takes it."""
    times = []
    for _ in range(repeats + 2):
        start = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times[2:])


def output_of(*command: object) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def usage_of(*command: object) -> Usage:
    words = [str(word) for word in command]
    start = time.perf_counter()
    _, status, used = os.wait4(subprocess.Popen(words, stdout=subprocess.DEVNULL).pid, 0)
    if status != 0:
        raise subprocess.CalledProcessError(status, words)
    return Usage(time.perf_counter() - start, used.ru_utime + used.ru_stime, 1024 * used.ru_maxrss)


def simulated_file(directory: Path, gigabytes: float) -> Path:
    """Returns a UVH5 file of 300 baselines, 1024 channels and 4 polarisations, made only once."""
    times = max(1, round(gigabytes * 1e9 / (300 * 1024 * 4 * 8) / 32)) * 32
    path = directory / f"{times}-times.uvh5"
    if not path.exists():
        shape = ["--antennas=24", "--channels=1024", "--pols=4", f"--times={times}"]
        output_of("rfiscope", "simulate", *shape, "-o", path)
    return path


def print_header(columns: Sequence[str]) -> None:
    print("\n| " + " | ".join(columns) + " |\n" + "|---" * len(columns) + "|")


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)
