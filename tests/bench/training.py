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


def train(model: Path, *arguments: object) -> tuple[float, float]:
    """Returns the held-out F1 and the seconds that the whole command took."""
    start = time.perf_counter()
    report = output_of("rfiscope", "train", *arguments, "--json", "-o", model, "--overwrite")
    return json.loads(report)["f1"], time.perf_counter() - start


def hera_f1(model: Path, samples: Path, seeds: range) -> str:
    def flag(files: list[Path], output: Path) -> None:
        output_of("rfiscope", "flag", *files, "--model", model, "-o", output, "--overwrite")

    return f"{injected_f1(samples, model.parent, flag, seeds):.3f}"


def race_presets(directory: Path, samples: Path | None) -> None:
    training, *others = (simulate(directory / f"{n}.uvh5", f"--seed={n}") for n in range(100, 105))
    model = directory / "model.pt2"
    print_header(["Preset", "Held-out times", "Other simulations", "HERA", "Training (s)"])
    for preset in PRESETS:
        held_out, seconds = train(model, training, "--pipeline", preset)
        score = ("rfiscope", "flag", "--model", model, "--score", "--json")
        scores = sorted(json.loads(output_of(*score, other))["f1"] for other in others)
        spread = f"{statistics.mean(scores):.3f} ({scores[0]:.3f} to {scores[-1]:.3f})"
        real = hera_f1(model, samples, range(3)) if samples else "–"
        print_row(f"`{preset}`", f"{held_out:.3f}", spread, real, f"{seconds:.0f}")


def race_injected(directory: Path, samples: Path) -> None:
    """The HERA file that is trained on is of another night than the test's, and has 64 channels."""
    like_hera = ("--channels=1024", "--times=48", "--antennas=3", "--strongest=100", "--amount=0.5")
    files = [
        simulate(directory / "plain.uvh5", "--seed=1", "--antennas=2"),
        *(
            simulate(directory / f"{n}.uvh5", f"--seed={n}", "--varied", *like_hera)
            for n in range(20, 32)
        ),
        samples / "zen.2458043.40141.xx.HH.XRAA.uncalibrated.uvh5",
    ]
    model, pipeline = directory / "model.onnx", Path(__file__).parents[2] / "examples/injected.yaml"
    print_header(["Seed", "HERA", "HERA, other injections"])
    for seed in range(3):
        train(model, *files, "--separate", "--pipeline", pipeline, "--seed", seed)
        scores = (hera_f1(model, samples, seeds) for seeds in (range(3), range(3, 9)))
        print_row(str(seed), *scores)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=("presets", "injected", "stream"))
    parser.add_argument("--hera", type=Path, help="the directory of the HERA team's sample files")
    parser.add_argument("--steps", type=int, default=400, help="of each timing of the stream")
    arguments = parser.parse_args()
    device = "cuda" if torch.cuda.is_available() else "cpu"
    with tempfile.TemporaryDirectory() as directory:
        if arguments.table == "stream":
            race_stream(Path(directory), device, arguments.steps)
        elif arguments.table == "presets":
            race_presets(Path(directory), arguments.hera)
        else:
            race_injected(Path(directory), arguments.hera or parser.error("give --hera"))


if __name__ == "__main__":
    main()
