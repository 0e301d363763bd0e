"""Timing and printing for the benchmarks."""

import statistics
import subprocess
import time
from collections.abc import Callable, Sequence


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


def print_header(columns: Sequence[str]) -> None:
    print("\n| " + " | ".join(columns) + " |\n" + "|---" * len(columns) + "|")


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)
