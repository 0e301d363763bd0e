"""Times `whiten` and the flagger against the same method in PyTorch, and prints a table.

    python residuals.py cuda|cpu

Needs PyTorch and the rfiscope module, with rfiscope on the PATH.
"""

import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import rfiscope
import torch
import torch_flagger
from harness import median_ms, output_of, print_header, print_row
from torch import Tensor

WHITEN = rfiscope.Pipeline.from_yaml("stages: [whiten]")
FLAG = rfiscope.Pipeline.from_yaml("stages: [flag_sumthreshold: {method: residual}]")
# The bytes for each sample that the steps must read and write, if each takes one pass.
BYTES_TO_WHITEN, BYTES_PER_ROUND, BYTES_TO_FLAG = 34, 100, 20


def simulated(sky: int, device: str) -> tuple[Tensor, Tensor]:
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "a.uvh5")
        shape = ["--antennas=2", "--channels=1024", "--times=1024", "--pols=4"]
        output_of("rfiscope", "simulate", *shape, f"--sky={sky}", "-o", path)
        observation = rfiscope.open(path, baseline="0-1")
        data, labels = (np.stack(arrays) for arrays in zip(*observation, strict=True))
    return torch.from_numpy(data).to(device), torch.from_numpy(labels).to(device) != 0


def f1_of(found: Tensor, truth: Tensor) -> float:
    return float(2 * (found & truth).sum() / (found.sum() + truth.sum()))


def likeness(data: Tensor, truth: Tensor) -> tuple[float, float]:
    """Returns the correlation of the two residuals where there is no RFI, and the labels' F1."""
    ours, theirs = WHITEN(data).images[~truth], torch_flagger.whiten(data)[0][~truth]
    correlation = float(torch.vdot(ours, theirs).real / ours.norm() / theirs.norm())
    agreement = f1_of(torch_flagger.flag(data), FLAG(data).labels != 0)
    if min(correlation, agreement) < 0.9:
        sys.exit(f"The peer's results differ: {correlation=:.3f}, {agreement=:.3f}.")
    return correlation, agreement


def main() -> None:
    device = sys.argv[1]

    def timed(work: Callable[[], object]) -> float:
        if device == "cpu":
            return median_ms(work, 1)
        return median_ms(lambda: (work(), torch.cuda.synchronize()), 11)

    source, target = torch.zeros(2, 2**26, device=device)
    bytes_per_ms = 8 * len(source) / timed(partial(target.copy_, source))
    print_header(["Work", "Sky", "Rounds", "rfiscope", "Floor", "PyTorch", "Ratio", "Likeness"])
    for sky in (2, 20):
        data, truth = simulated(sky, device)
        rounds = torch_flagger.whiten(data)[1]
        works = [
            ("whiten", WHITEN, torch_flagger.whiten, 0),
            ("flag", FLAG, torch_flagger.flag, BYTES_TO_FLAG),
        ]
        for (name, pipeline, peer, more), alike in zip(works, likeness(data, truth), strict=True):
            ours, theirs = timed(partial(pipeline, data)), timed(partial(peer, data))
            floor = data.numel() * (BYTES_TO_WHITEN + rounds * BYTES_PER_ROUND + more)
            times = (f"{ms:.2f}" for ms in (ours, floor / bytes_per_ms, theirs))
            print_row(name, str(sky), str(rounds), *times, f"{theirs / ours:.1f}×", f"{alike:.3f}")


if __name__ == "__main__":
    main()
