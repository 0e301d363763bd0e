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


def main() -> None:
    print_header(["Batch", "Python (ms)", "C++ (ms)", "Excess"])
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
            )

    patch = torch.randn(1024, 1024, dtype=torch.complex64, device="cuda")
    mask = patch.real > 2
    one = Pipeline.load("sam-rfi").set("patches.size=1024", "augment.views=0")
    print_header(["One 1024² patch", "ms"])
    for name, call in (
        ("Pipeline", one),
        ("GPUTransforms", GPUTransforms().full_transform_pipeline),
    ):
        print_row(name, f"{finished_ms(partial(call, patch, mask), 1001):.3f}")


if __name__ == "__main__":
    main()
