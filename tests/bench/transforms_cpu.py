"""Times every transform in rfiscope and in SciPy or scikit-image on the CPU, and prints a table.

Needs SciPy, scikit-image and h5py, with rfiscope and rfiscope-bench on the PATH.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import scipy
import skimage
from harness import median_ms, print_header, print_row
from races import SIDE, Array, Stages, require_agreement
from scipy import fft, ndimage
from skimage import measure, transform

IMAGES = 16
REPEATS = 9
MIDDLE = (SIDE - 1) / 2
TAPS = np.array([1, 4, 6, 4, 1], np.float32) / 16
Peer = Callable[[Array], Array]


def each(peer: Peer) -> Peer:
    return lambda images: np.stack([peer(image) for image in images])


def deform(step: str, kind: str = "real") -> Stages:
    return Stages(f"deform: {{mode: edge, steps: [{step}]}}", kind)


def warp(matrix: list[list[float]]) -> Peer:
    """scikit-image's quick path, which is well ahead of SciPy's."""
    return each(
        partial(transform.warp, inverse_map=np.array([*matrix, [0, 0, 1]]), mode="edge", clip=False)
    )


def elastic(image: Array) -> Array:
    noise = np.random.default_rng(0).random((2, SIDE, SIDE), np.float32) * 2 - 1
    field = ndimage.gaussian_filter(noise, (0, 8, 8), mode="constant")
    places = np.indices(image.shape, np.float32) + 100 * field
    return np.asarray(ndimage.map_coordinates(image, places, order=1, mode="nearest"))


def lowpass(images: Array, stride: int = 1) -> Array:
    for axis in (2, 1):
        weights = ndimage.correlate1d(
            np.ones(images.shape[axis], np.float32), TAPS, mode="constant"
        )
        images = ndimage.correlate1d(images, TAPS, axis, mode="constant")
        images /= weights if axis == 2 else weights[:, None]
        images = images[:, :, ::stride] if axis == 2 else images[:, ::stride]
    return images


def resize(side: int) -> Peer:
    return each(
        partial(
            transform.resize,
            output_shape=(side, side),
            mode="edge",
            anti_aliasing=False,
            clip=False,
        )
    )


def races() -> list[tuple[str, Stages, Peer]]:
    shrunk = MIDDLE - MIDDLE / 1.25
    return [
        ("flip", deform("flip"), lambda x: x[..., ::-1].copy()),
        (
            "translate",
            deform("translate: {shift: [7.5, 2.25]}"),
            warp([[1, 0, -2.25], [0, 1, -7.5]]),
        ),
        ("scale", deform("scale: {factor: 1.25}"), warp([[0.8, 0, shrunk], [0, 0.8, shrunk]])),
        (
            "rotate",
            deform("rotate: {angle: 30}"),
            each(partial(transform.rotate, angle=30, mode="edge", clip=False)),
        ),
        (
            "rotate a cube",
            deform("rotate: {angle: 30, axes: [0, 1]}", "cube"),
            partial(ndimage.rotate, angle=30, axes=(0, 1), reshape=False, order=1, mode="nearest"),
        ),
        ("elastic", deform("elastic: {sigma: 8, alpha: 100}"), each(elastic)),
        ("decimate", Stages("decimate: {factor: 2}"), lambda x: x[:, ::2, ::2].copy()),
        (
            "4×4 mean",
            Stages("block_mean: {factor: 4}"),
            partial(measure.block_reduce, block_size=(1, 4, 4), func=np.mean),
        ),
        (
            "4×4 max",
            Stages("block_max: {factor: 4}"),
            partial(measure.block_reduce, block_size=(1, 4, 4), func=np.max),
        ),
        ("low-pass, 5 taps", Stages("lowpass: {taps: 5}"), lowpass),
        (
            "downsize to 256²",
            Stages("downsize: {shape: 256, taps: 5}"),
            lambda x: lowpass(lowpass(x, 2), 2),
        ),
        (
            "downsize_clean to 300²",
            Stages("downsize_clean: {shape: 300, taps: 5}"),
            lambda x: resize(300)(lowpass(x, 2)),
        ),
        ("bilinear to 512²", Stages("rescale: {shape: 512}"), resize(512)),
        ("FFT along time", Stages("fft", "complex"), partial(fft.fft, workers=-1)),
        (
            "FFT along frequency, shifted",
            Stages("fft: {axes: frequency, shift: true}", "complex"),
            lambda z: fft.fftshift(fft.fft(z, axis=1, workers=-1), axes=1),
        ),
        ("FFT over both", Stages("fft: {axes: [0, 1]}", "complex"), partial(fft.fft2, workers=-1)),
        ("real to complex", Stages("fft: {kind: r2c}"), partial(fft.rfft, workers=-1)),
        (
            "complex to real, 513²",
            Stages("fft: {kind: c2r}", "complex", 513),
            partial(fft.irfft, workers=-1),
        ),
        ("FFT along time, 1000²", Stages("fft", "complex", 1000), partial(fft.fft, workers=-1)),
        (
            "FFT along time, 1021² (prime)",
            Stages("fft", "complex", 1021),
            partial(fft.fft, workers=-1),
        ),
        (
            "FFT along time, 1023² (3·11·31)",
            Stages("fft", "complex", 1023),
            partial(fft.fft, workers=-1),
        ),
    ]


def copy_bytes_per_ms() -> float:
    """Read and written, on every core."""
    source, target = np.ones((2, IMAGES, 2 * SIDE * SIDE), np.float32)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        ms = median_ms(lambda: list(pool.map(np.copyto, target, source)), REPEATS)
    return float(2 * source.nbytes / ms)


def main() -> None:
    peers = f"SciPy {scipy.__version__}, scikit-image {skimage.__version__}"
    print(f"{os.cpu_count()} cores, {peers}; times in ms.")
    bytes_per_ms = copy_bytes_per_ms()
    print(f"A copy moves {bytes_per_ms / 1e6:.0f} GB/s.")
    print_header(["Work", "rfiscope", "Floor", "Peer", "Ratio", "With labels"])
    for name, stages, peer in races():
        few = stages.noise(2)
        expected = peer(few)
        if name != "elastic":  # Its noise is not the peer's.
            # scikit-image's coordinates are float32.
            require_agreement(
                stages.result("cpu", few), expected, 2e-4 if "deform" in stages.entries else 1e-5
            )
        theirs = median_ms(partial(peer, stages.noise(IMAGES)), REPEATS)
        bare, marked = (stages.milliseconds("cpu", REPEATS, IMAGES, marks=m) for m in (False, True))
        floor = (few.nbytes + expected.nbytes) / len(few) * IMAGES / bytes_per_ms
        times = (f"{ms:.1f}" for ms in (bare, floor, theirs))
        print_row(name, *times, f"{theirs / bare:.1f}×", f"{marked:.1f}")


if __name__ == "__main__":
    main()
