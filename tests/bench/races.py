"""What the two benchmarks of the transforms share: rfiscope's side of a race."""

import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from harness import output_of
from numpy.typing import NDArray

Array = NDArray[Any]
SIDE = 1024


@dataclass(frozen=True)
class Stages:
    """The entries of a pipeline's list, and whether they take real or complex images or a cube."""

    entries: str
    kind: str = "real"
    side: int = SIDE

    @property
    def yaml(self) -> str:
        return f"stages: [{self.entries}]"

    def milliseconds(self, device: str, repeats: int, images: int, *, marks: bool) -> float:
        sizes = (repeats, self.side, images, self.kind, "marks" if marks else "bare")
        return float(output_of("rfiscope-bench", "stages", device, *sizes, self.yaml))

    def result(self, device: str, data: Array, labels: Array | None = None) -> Array:
        with tempfile.TemporaryDirectory() as directory:
            source, pipeline, output = (
                Path(directory, name) for name in ("a.h5", "p.yaml", "b.h5")
            )
            with h5py.File(source, "w") as file:
                file["data"] = data
                file["labels"] = np.zeros(data.shape, bool) if labels is None else labels
            pipeline.write_text(self.yaml)
            options = ["--dataset=data", "--label-dataset=labels", f"--pipeline={pipeline}"]
            options += ["--cube"] if self.kind == "cube" else []
            command = ["rfiscope", "export", str(source), f"-o{output}", f"--device={device}"]
            subprocess.run([*command, *options], check=True, capture_output=True)
            with h5py.File(output) as file:
                return np.asarray(file["images"])

    def noise(self, images: int) -> Array:
        parts = np.random.default_rng(0).standard_normal(
            (images, self.side, self.side, 2), np.float32
        )
        return (parts.view(np.complex64) if self.kind == "complex" else parts)[..., 0].copy()


def require_agreement(ours: Array, theirs: Array, tolerance: float = 1e-5) -> None:
    """A race means nothing unless both sides compute the same."""
    error = np.abs(ours.reshape(theirs.shape) - theirs).max() / np.abs(theirs).max()
    if error > tolerance:
        raise SystemExit(f"The results differ by {error:.2g} of the greatest.")
