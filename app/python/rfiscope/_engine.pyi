# Arrays are passed as the Loan of _arrays.py. Lists of strings are notes or warnings.

from typing import Any

class Error(ValueError): ...

version: str

def load(name: bytes, /) -> tuple[object, list[str]]: ...
def from_yaml(text: str, /) -> tuple[object, list[str]]: ...
def to_yaml(pipeline: object, /) -> str: ...
def derive(pipeline: object, settings: list[bytes], inference: bool, /) -> object: ...
def plan(
    pipeline: object,
    rows: int,
    columns: int,
    is_complex: bool,
    labelled: bool,
    described: object | None,
    /,
) -> tuple[int, int, int, int, bool, bool, bool, list[str]]:
    """The fields of pipeline._Plan, for one waterfall. Without channels there are 0 planes."""

def run(
    pipeline: object,
    data: object,
    labels: object | None,
    images: object,
    image_labels: object,
    valid: object,
    origin: Any,
    key: int,
    pols: int,
    stream: int,
    described: list[tuple[object, int]],
    /,
) -> int:
    """`described` is empty, or has each waterfall's group from `describe` and its polarisation.

    Returns how many images it has filled.
    """

def restore(predictions: object, origin: bytes, target: object, /) -> None: ...
def open(
    files: list[bytes], options: list[bytes], /
) -> tuple[object, list[tuple[int, int, int, list[str], int, int, bool]], list[str], object]:
    """Returns (handle, groups, warnings, stamps).

    A group is (ant1, ant2, spw, pols, *shape, complex). The stamps differ once a file has changed.
    """

def describe(observation: object, group: int, /) -> object: ...
def describe_with_weights(observation: object, group: int, /) -> object: ...
def coordinates(
    observation: object, group: int, /
) -> tuple[list[float], list[float], list[int], list[str]]:
    """Frequencies and times (empty if unknown), each time's scan, and the antennas' names."""

def read(observation: object, group: int, pol: int, data: object, labels: object, /) -> None: ...
def plan_patches(
    observation: object, pipeline: object, split: bytes, shares: bytes, by: bytes, gap: int, /
) -> tuple[object, tuple[int, int, int], bool, bool, list[str]]:
    """Returns (source, image shape, is complex, is the training split, warnings).

    An empty `split` means all the data, and a `gap` below 0 the usual one.
    """

def gpu_obstacle(gpu: int, /) -> str:
    """Says why the engine cannot use a GPU that PyTorch can; empty if it can."""

def prepare_patches(
    source: object, gpu: int, stream: int, readers: int, /
) -> tuple[list[int], int]:
    """Runs the first passes. Returns the most images of each block, and the bytes to shuffle in."""

def make_patches(
    source: object, block: int, key: int, images: object, labels: object, valid: object, /
) -> int:
    """Returns how many images it has filled."""
