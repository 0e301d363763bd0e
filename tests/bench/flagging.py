"""Flags simulated Measurement Sets with rfiscope and with AOFlagger, and prints a table.

Needs python-casacore and h5py, with rfiscope and aoflagger on the PATH.
"""

import argparse
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

import h5py
import numpy as np
from casacore import tables
from conversion import write_measurement_set
from harness import output_of, print_header, print_row
from races import Array

SIZES = ("--antennas=4", "--channels=1024", "--times=1024", "--pols=4")
# The preset was tuned on the seeds up to 200.
SEEDS = range(300, 312)
QUIET_SEEDS = range(312, 316)
COMMANDS = {
    "rfiscope": ["rfiscope", "flag", "--in-place", "--device=cpu"],
    "AOFlagger": ["aoflagger"],
}


@dataclass
class Tally:
    """Of the cross-correlations, since AOFlagger's default strategy leaves the others out."""

    counts: dict[str, int] = field(default_factory=dict)
    seconds: float = 0

    def add(self, flags: Array, sigmas: Array, kind: str) -> None:
        groups = {kind: sigmas == 0, "rfi": sigmas > 0, "3 sigma": (sigmas > 2.5) & (sigmas <= 4)}
        for name, members in groups.items():
            for key, chosen in ((name, members), (f"flagged {name}", members & flags)):
                self.counts[key] = self.counts.get(key, 0) + int(np.count_nonzero(chosen))

    def share(self, name: str) -> float:
        return self.counts[f"flagged {name}"] / self.counts[name]

    def cells(self) -> list[str]:
        hits = self.counts["flagged rfi"]
        precision, recall = hits / (hits + self.counts["flagged clean"]), self.share("rfi")
        figures = (2 / (1 / precision + 1 / recall), precision, recall, self.share("3 sigma"))
        return [*(f"{x:.3f}" for x in figures), f"{self.share('quiet'):.2%}", f"{self.seconds:.1f}"]


def race(directory: Path, seed: int, tallies: dict[str, Tally]) -> None:
    source, truth, original, copy = (
        directory / name for name in ("a.uvh5", "t.h5", "a.ms", "b.ms")
    )
    quiet = seed in QUIET_SEEDS
    rfi = (f"--seed={seed}", "--varied", "--strongest=100", f"--amount={0 if quiet else 0.4}")
    output_of("rfiscope", "simulate", "-o", source, "--truth", truth, *SIZES, *rfi)
    write_measurement_set(original, source)
    with h5py.File(truth) as file:
        crosses = file["Header/ant_1_array"][:] != file["Header/ant_2_array"][:]
        sigmas = file["Data/rfi_sigma"][:][crosses]
    for name, command in COMMANDS.items():
        shutil.copytree(original, copy)
        subprocess.run(["sync"], check=True)
        start = time.perf_counter()
        subprocess.run([*command, str(copy)], check=True, capture_output=True)
        tallies[name].seconds += time.perf_counter() - start
        with tables.table(str(copy), ack=False) as table:
            tallies[name].add(table.getcol("FLAG")[crosses], sigmas, "quiet" if quiet else "clean")
        shutil.rmtree(copy)


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    tallies = {name: Tally() for name in COMMANDS}
    for seed in (*SEEDS, *QUIET_SEEDS):
        with tempfile.TemporaryDirectory() as directory:
            race(Path(directory), seed, tallies)
    counts = tallies["rfiscope"].counts
    print(f"{counts['rfi'] / (counts['rfi'] + counts['clean']):.1%} of the samples are RFI.")
    print_header(
        ["Flagger", "F1", "Precision", "Recall", "Recall at 3σ", "Flags without RFI", "Time (s)"]
    )
    for name, tally in tallies.items():
        print_row(name, *tally.cells())


if __name__ == "__main__":
    main()
