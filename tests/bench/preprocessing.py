"""Times SAM-RFI's preprocessing in rfiscope and in PyTorch, and prints a table.

Needs PyTorch and h5py, with rfiscope and rfiscope-bench on the PATH.
"""

import argparse
import math
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import h5py
import torch
from harness import median_ms, output_of, print_header, print_row
from torch import Tensor

MEAN = (0.485, 0.456, 0.406)
STD = (0.229, 0.224, 0.225)


@dataclass(frozen=True)
class Work:
    name: str
    views: int = 1
    stretched: bool = False

    def settings(self, side: int) -> list[str]:
        settings = [f"patches.size={side}", f"augment.views={list(range(self.views))}"]
        if self.stretched:
            settings += ["normalize_before.enabled=true", "stretch.function=sqrt"]
        return settings


WORKS = (Work("one view"), Work("four views", views=4), Work("median and sqrt", stretched=True))


def views_of(x: Tensor, count: int) -> Tensor:
    if count == 1:
        return x.unsqueeze(1)
    turned = x.transpose(-1, -2)
    return torch.stack([x, x.flip(-2), turned, turned.flip(-2)], dim=1)


def preprocess(
    work: Work, parts: Tensor, labels: Tensor, mean: Tensor, std: Tensor
) -> tuple[Tensor, Tensor]:
    """Takes real and imaginary parts, since torch.compile makes no code for complex tensors."""
    real, imaginary = parts.unbind(-1)
    amplitude = torch.hypot(real, imaginary)
    if work.stretched:
        median = amplitude.flatten(1).median(dim=1).values[:, None, None]
        amplitude = torch.where(median > 0, amplitude / median, amplitude).sqrt()
    log = torch.log10(amplitude + 1e-10)
    down = torch.nn.functional.pad(log.diff(dim=1), (0, 0, 1, 0))
    across = torch.nn.functional.pad(log.diff(dim=2), (1, 0))
    gradient = (down * down + across * across).sqrt()
    steepest = gradient.amax(dim=(1, 2), keepdim=True)
    channels = [
        torch.where(steepest > 0, gradient / steepest, 0),
        ((log + 3) / 7).clamp(0, 1),
        (torch.atan2(imaginary, real) + math.pi) / (2 * math.pi),
    ]
    images = (torch.stack(channels, dim=1) - mean) / std
    return views_of(images, work.views), views_of(labels, work.views).clone()


def inputs_on(device: str, count: int, side: int) -> tuple[Tensor, ...]:
    torch.manual_seed(0)
    parts = torch.randn(count, side, side, 2, device=device)
    labels = (torch.rand(count, side, side, device=device) < 0.05).to(torch.uint8)
    mean, std = (torch.tensor(values, device=device).view(3, 1, 1) for values in (MEAN, STD))
    return parts * (1 + 30 * labels[..., None]), labels, mean, std


def check_agreement(work: Work, device: str) -> None:
    """A race means nothing unless both sides compute the same."""
    inputs = inputs_on("cpu", 3, 128)
    with tempfile.TemporaryDirectory() as directory:
        source, result = Path(directory, "in.h5"), Path(directory, "out.h5")
        with h5py.File(source, "w") as file:
            file["data"] = torch.view_as_complex(inputs[0]).numpy()
            file["labels"] = inputs[1].numpy()
        options = ["--dataset=data", "--label-dataset=labels", "--pipeline=sam-rfi"]
        options += [f"--set={setting}" for setting in work.settings(128)]
        output_of("rfiscope", "export", source, "-o", result, "--device", device, *options)
        with h5py.File(result) as file:
            ours = [torch.from_numpy(file[name][:]) for name in ("images", "labels")]
    for actual, expected in zip(ours, preprocess(work, *inputs), strict=True):
        torch.testing.assert_close(actual, expected.flatten(0, 1), atol=2e-5, rtol=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", choices=["cuda", "cpu"])
    device = parser.parse_args().device
    on_gpu = device == "cuda"
    samples, repeats = (2**26, 31) if on_gpu else (2**24, 7)

    def timed(function: Callable[..., object], *inputs: Tensor) -> float:
        def finished() -> None:
            function(*inputs)
            if on_gpu:
                torch.cuda.synchronize()

        return median_ms(finished, repeats)

    source, target = torch.zeros(2, 2 * samples, device=device)
    bytes_per_ms = 16 * samples / timed(target.copy_, source)
    machine = torch.cuda.get_device_name() if on_gpu else f"{torch.get_num_threads()} threads"
    print(f"{machine}, PyTorch {torch.__version__}, {samples / 1e6:.1f} M samples; times in ms.")
    print(f"A copy moves {bytes_per_ms / 1e6:.0f} GB/s.")
    print_header(["Work", "Patch", "rfiscope", "Floor", "Eager", "Ratio", "Compiled", "Ratio"])
    for work in WORKS:
        check_agreement(work, device)
        for side in (128, 1024):
            count = samples // side**2
            engine = ("rfiscope-bench", "engine", device, repeats, side, count, "sam-rfi")
            ours = float(output_of(*engine, *work.settings(side)))
            inputs = inputs_on(device, count, side)
            eager = partial(preprocess, work)
            torch.compiler.reset()
            peers = [timed(peer, *inputs) for peer in (eager, torch.compile(eager, dynamic=False))]
            floor = (9 + 13 * work.views) * samples / bytes_per_ms
            cells = [text for ms in peers for text in (f"{ms:.2f}", f"{ms / ours:.1f}×")]
            print_row(work.name, f"{side}²", f"{ours:.2f}", f"{floor:.2f}", *cells)


if __name__ == "__main__":
    main()
