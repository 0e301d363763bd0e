"""Times the Python module on a GPU against the C++ benchmark, and prints a table.

Needs PyTorch and the rfiscope module, with rfiscope-bench on the PATH.
"""

from collections.abc import Callable
from functools import partial

import torch
from harness import median_ms, output_of, print_header, print_row
from rfiscope import Pipeline
from rfiscope.sam_rfi import GPUTransforms

SAMPLES = 2**26


def finished_ms(work: Callable[[], object], repeats: int) -> float:
    return median_ms(lambda: (work(), torch.cuda.synchronize()), repeats)


def one_view(side: int) -> Pipeline:
    return Pipeline.load("sam-rfi").set(f"patches.size={side}", "augment.views=0")


def main() -> None:
    source, target = torch.zeros(2, 2 * SAMPLES, device="cuda")
    bytes_per_ms = 16 * SAMPLES / finished_ms(partial(target.copy_, source), 31)
    print(f"On {torch.cuda.get_device_name()}, a copy moves {bytes_per_ms / 1e6:.0f} GB/s.")
    print_header(["Batch", "Python (ms)", "C++ (ms)", "Excess", "Of the copy's rate"])
    for side in (128, 1024):
        count = SAMPLES // side**2
        data = torch.randn(count, side, side, dtype=torch.complex64, device="cuda")
        for views in ("0", "0,1,2,3"):
            settings = [f"patches.size={side}", f"augment.views={views}"]
            pipeline = Pipeline.load("sam-rfi").set(*settings)
            ours = finished_ms(partial(pipeline, data, data.real > 2), 101)
            bare = float(
                output_of(
                    "rfiscope-bench", "engine", "cuda", 101, side, count, "sam-rfi", *settings
                )
            )
            print_row(
                f"{count} × {side}², views {views}",
                f"{ours:.3f}",
                f"{bare:.3f}",
                f"{ours / bare - 1:+.0%}",
                f"{(9 + 14 * len(views.split(','))) * SAMPLES / bytes_per_ms / ours:.0%}",
            )

    print_header(["Call", "ms"])
    for name, shape, call in (
        ("32 × 128²", (32, 128, 128), one_view(128)),
        ("1024²", (1024, 1024), one_view(1024)),
        ("1024², GPUTransforms", (1024, 1024), GPUTransforms().full_transform_pipeline),
    ):
        data = torch.randn(shape, dtype=torch.complex64, device="cuda")
        print_row(name, f"{finished_ms(partial(call, data, data.real > 2), 1001):.3f}")


if __name__ == "__main__":
    main()
