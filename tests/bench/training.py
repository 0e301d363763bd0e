"""Measures what a network gains from each preset, and whether the stream keeps up with it.

Needs PyTorch and h5py, with the module importable and rfiscope on the PATH.
"""

import argparse
import itertools
import json
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import torch
from harness import output_of, print_header, print_row
from hera_injection import injected_f1
from rfiscope import Pipeline
from rfiscope._training import Trainer, endless
from rfiscope.torch import Batch, Patches

PRESETS = ("residual", "default", "sam-rfi", "rfi-toolbox")
INJECTION = "  - inject: {}\n"
ROTATION = "deform.rotate.angle=-30..30"


def simulate(path: Path, *options: object) -> Path:
    output_of("rfiscope", "simulate", "-o", path, *options)
    return path


def with_injection(pipeline: Pipeline) -> Pipeline:
    return Pipeline.from_yaml(pipeline.to_yaml().replace("stages:\n", "stages:\n" + INJECTION))


def steps_per_second(trainer: Trainer, batches: Iterator[Batch], steps: int) -> float:
    for count in (steps // 5, steps):  # The first round warms up.
        start = time.perf_counter()
        losses = [trainer.step(batch) for batch in itertools.islice(batches, count)]
        float(losses[-1])
    return steps / (time.perf_counter() - start)


def race_stream(directory: Path, device: str, steps: int) -> None:
    small = simulate(directory / "small.uvh5", "--seed=1")
    large = simulate(directory / "large.uvh5", "--antennas=12", "--channels=1024", "--times=1024")
    default, residual = Pipeline.load("default"), Pipeline.load("residual")
    print_header(["Pipeline", "Samples", "Stream (steps/s)", "Resident (steps/s)", "Share"])
    for name, pipeline, path in (
        ("default", default, small),
        ("default, rotated at random", default.set(ROTATION), small),
        ("default with inject", with_injection(default), small),
        ("residual", residual, small),
        ("residual with inject", with_injection(residual), small),
        ("default, first epoch", default, large),
        ("residual, first epoch", residual, large),
    ):
        patches = Patches(path, pipeline, batch_size=32, device=device)
        trainer = Trainer(patches.shape[0], "large", 100 * steps, device)
        resident = itertools.cycle(list(itertools.islice(endless(patches), 8)))
        # An epoch of the large file has 312 steps, and a new stream has nothing in its cache.
        count = steps if path == small else min(steps, 250)
        rates = [
            (
                steps_per_second(trainer, endless(Patches(path, pipeline, device=device)), count),
                steps_per_second(trainer, resident, count),
            )
            for _ in range(3)
        ]
        streamed, ready = (statistics.median(each) for each in zip(*rates, strict=True))
        samples = "5 million" if path == small else "164 million"
        print_row(name, samples, f"{streamed:.1f}", f"{ready:.1f}", f"{streamed / ready:.0%}")


def race_presets(directory: Path, device: str, hera: Path | None) -> None:
    training, *others = (simulate(directory / f"{n}.uvh5", f"--seed={n}") for n in range(100, 105))
    model, on_device = directory / "model.pt2", f"--device={device}"

    def flag(files: list[Path], output: Path) -> None:
        output_of("rfiscope", "flag", *files, "--model", model, "-o", output, "--overwrite")

    print_header(["Preset", "Held-out times", "Other simulations", "HERA", "Training (s)"])
    for preset in PRESETS:
        start = time.perf_counter()
        train = ("rfiscope", "train", training, "--pipeline", preset, "--json", on_device)
        held_out = json.loads(output_of(*train, "-o", model, "--overwrite"))["f1"]
        seconds = time.perf_counter() - start
        score = ("rfiscope", "flag", "--model", model, "--score", "--json", on_device)
        scores = sorted(json.loads(output_of(*score, other))["f1"] for other in others)
        real = f"{injected_f1(hera, directory, flag, range(3)):.2f}" if hera else "–"
        spread = f"{statistics.mean(scores):.2f} ({scores[0]:.2f} to {scores[-1]:.2f})"
        print_row(f"`{preset}`", f"{held_out:.2f}", spread, real, f"{seconds:.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=("presets", "stream"))
    parser.add_argument("--hera", type=Path, help="the directory of hera_pspec's sample files")
    parser.add_argument("--steps", type=int, default=400, help="of each timing of the stream")
    arguments = parser.parse_args()
    device = "cuda" if torch.cuda.is_available() else "cpu"
    with tempfile.TemporaryDirectory() as directory:
        if arguments.table == "stream":
            race_stream(Path(directory), device, arguments.steps)
        else:
            race_presets(Path(directory), device, arguments.hera)


if __name__ == "__main__":
    main()
