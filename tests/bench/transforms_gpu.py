"""Times deformation, resampling and FFT in rfiscope and in PyTorch on a GPU, and prints a table.

Needs PyTorch and h5py, with rfiscope and rfiscope-bench on the PATH.
"""

import math
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from harness import median_ms, output_of, print_header, print_row
from races import SIDE, Stages, require_agreement
from torch import Tensor
from torch.nn import functional

IMAGES = 64
REPEATS = 101
ANGLE = 30
SHIFT = (7.5, -12.25)
Peer = Callable[[Tensor], Tensor]


def timed(work: Callable[[], object]) -> float:
    return median_ms(lambda: (work(), torch.cuda.synchronize()), REPEATS)


def rotation() -> Peer:
    """With its grid ready."""
    middle = (SIDE - 1) / 2
    index = torch.arange(SIDE, dtype=torch.float64, device="cuda") - middle
    y, x = torch.meshgrid(index - SHIFT[0], index - SHIFT[1], indexing="ij")
    c, s = math.cos(math.radians(ANGLE)), math.sin(math.radians(ANGLE))
    grid = (torch.stack([c * x - s * y, c * y + s * x], dim=-1) / middle).float()
    grids = grid.expand(IMAGES, -1, -1, -1).contiguous()
    return lambda x: functional.grid_sample(x[:, None], grids[: len(x)], align_corners=True)


def delay(labels: Tensor) -> Peer:
    terms = [0.35875, 0.48829, 0.14128, 0.01168]
    window = torch.signal.windows.general_cosine(SIDE, a=terms, sym=False, device="cuda")[:, None]

    def spectra(z: Tensor) -> Tensor:
        z = torch.where(labels[: len(z)], 0, z) * window
        z = torch.fft.fftshift(torch.fft.fft(z, dim=1), dim=1)
        amplitude = z.abs()
        amplitude /= amplitude.flatten(1).median(dim=1).values[:, None, None]
        log = ((torch.log10(amplitude + 1e-10) + 1) / 5).clamp(0, 1)
        return torch.stack([log, (z.angle() + math.pi) / (2 * math.pi)], dim=1)

    return spectra


def race(name: str, stages: Stages, peer: Peer, bytes_moved: float, copy_rate: float) -> None:
    data = torch.from_numpy(stages.noise(2)).cuda()
    # A float32 grid is off by up to 1e-4 samples.
    tolerance = 2e-4 if "deform" in stages.entries else 1e-5
    require_agreement(
        stages.result("cuda", data.cpu().numpy()), peer(data).cpu().numpy(), tolerance
    )
    data = data.repeat(IMAGES // 2, 1, 1)
    theirs = timed(lambda: peer(data))
    bare, marked = (stages.milliseconds("cuda", REPEATS, IMAGES, marks=m) for m in (False, True))
    share = bytes_moved * data.numel() / copy_rate / bare
    print_row(
        name,
        f"{bare:.3f}",
        f"{theirs:.3f}",
        f"{theirs / bare:.2f}×",
        f"{share:.0%}",
        f"{marked:.3f}",
    )


def race_delay() -> None:
    preset = Path(__file__).parents[2] / "resources/presets/delay.yaml"
    entries = [
        line.removeprefix("  - ")
        for line in preset.read_text().splitlines()
        if line.startswith("  - ")
    ]
    stages = Stages(", ".join(entries), "complex")
    labels = torch.rand(IMAGES, SIDE, SIDE, device="cuda") < 0.05
    peer = delay(labels)
    data = torch.from_numpy(stages.noise(2)).cuda()
    ours = stages.result("cuda", data.cpu().numpy(), labels[:2].cpu().numpy())
    both = (ours, peer(data).cpu().numpy())
    require_agreement(*(x[:, 0] * np.exp(2j * np.pi * x[:, 1]) for x in both))
    data = data.repeat(IMAGES // 2, 1, 1)
    theirs = timed(lambda: peer(data))
    marked = float(output_of("rfiscope-bench", "engine", "cuda", REPEATS, SIDE, IMAGES, "delay"))
    print_row("`delay` preset", "", f"{theirs:.3f}", f"{theirs / marked:.2f}×", "", f"{marked:.3f}")


def main() -> None:
    source, target = torch.zeros(2, IMAGES * SIDE**2, device="cuda")
    copy_rate = 8 * source.numel() / timed(lambda: target.copy_(source))
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}; times in ms.")
    print(f"A copy moves {copy_rate / 1e6:.0f} GB/s.")
    print_header(["Work", "rfiscope", "PyTorch", "Ratio", "Of copy bandwidth", "With labels"])
    steps = f"rotate: {{angle: {ANGLE}}}, translate: {{shift: {list(SHIFT)}}}"
    races: list[tuple[str, Stages, Peer, float]] = [
        ("rotate + translate", Stages(f"deform: {{steps: [{steps}]}}"), rotation(), 8),
        (
            "4×4 mean",
            Stages("block_mean: {factor: 4}"),
            lambda x: functional.avg_pool2d(x, 4),
            4.25,
        ),
        ("4×4 max", Stages("block_max: {factor: 4}"), lambda x: functional.max_pool2d(x, 4), 4.25),
        (
            "bilinear to 512²",
            Stages("rescale: {shape: 512}"),
            lambda x: functional.interpolate(x[:, None], 512, mode="bilinear"),
            5,
        ),
        ("FFT along time", Stages("fft", "complex"), torch.fft.fft, 16),
        (
            "FFT with shift",
            Stages("fft: {shift: true}", "complex"),
            lambda z: torch.fft.fftshift(torch.fft.fft(z), dim=-1),
            16,
        ),
    ]
    for entry in races:
        race(*entry, copy_rate)
    race_delay()


if __name__ == "__main__":
    main()
