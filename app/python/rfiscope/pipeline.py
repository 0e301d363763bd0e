"""A pipeline, run on arrays and tensors."""

import operator
import os
import warnings
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from rfiscope import _engine
from rfiscope._arrays import Array, NumPy, library_of

ORIGIN = np.dtype(
    [
        *((name, np.int32) for name in ("index", "channel", "time", "view", "copy", "waterfalls")),
        ("number", np.int64),
        ("shape", np.int32, 2),
        ("first", np.float64, 2),
        ("step", np.float64, 2),
        ("begin", np.int32, 2),
        ("end", np.int32, 2),
    ]
)
MOST_SAMPLES = 2**30


class Output(NamedTuple):
    """The first three are of the input's library, and on its device."""

    images: Array
    """float32 (N, C, H, W) after `channels`; otherwise (N, H, W), complex64 or float32."""
    labels: Array
    """uint8 (N, H, W): 1 for RFI."""
    valid: Array
    """uint8 (N, H, W): 0 where there are no data."""
    origin: NDArray[np.void]
    """A NumPy record for each image: its waterfall's index, its channel, time, view and copy."""


class _Plan(NamedTuple):
    images: int
    planes: int
    rows: int
    columns: int
    is_complex: bool
    combines_pols: bool


def _warn(sentences: list[str], level: int = 3) -> None:
    for sentence in sentences:
        warnings.warn(sentence, stacklevel=level)


class Pipeline:
    """It never changes, may be shared among threads, and can be pickled."""

    def __init__(self, handle: object) -> None:
        """Not for users: see `load` and `from_yaml`."""
        self._handle = handle
        self._plans: dict[tuple[int, int, bool], _Plan] = {}

    @classmethod
    def load(cls, source: str | os.PathLike[str]) -> Self:
        """From a preset's name, a pipeline file, a config of SAM-RFI's, or a dataset."""
        name = source if isinstance(source, str) else Path(source).absolute()
        handle, notes = _engine.load(os.fsencode(name))
        _warn(notes)
        return cls(handle)

    @classmethod
    def from_yaml(cls, text: str) -> Self:
        handle, notes = _engine.from_yaml(text)
        _warn(notes)
        return cls(handle)

    def to_yaml(self) -> str:
        return _engine.to_yaml(self._handle)

    def set(self, *settings: str) -> Self:
        """A copy with changes as `--set` takes them, such as "patches.size=256"."""
        return type(self)(_engine.derive(self._handle, [text.encode() for text in settings], False))

    def for_inference(self) -> Self:
        """A copy without deform, inject, augment, keep and the flaggers."""
        return type(self)(_engine.derive(self._handle, [], True))

    def __call__(
        self, data: Array, labels: Array | None = None, *, key: int = 0, pols: int | None = None
    ) -> Output:
        """Runs it on a waterfall (channel, time), or on a batch of them.

        NaN and infinity are invalid samples. Random draws depend on the seed, and on `key` plus
        the waterfall's place in the batch: give each sample and epoch a key of its own.
        `pols` says how many waterfalls in a row are one baseline's polarisations.
        """
        library = library_of(data)
        data = library.data(data, "data")
        shape = tuple(data.shape)
        if len(shape) not in (2, 3) or 0 in shape:
            raise ValueError(
                f"data has the shape {shape}; "
                "expected (channel, time) or (n, channel, time), and no 0."
            )
        if labels is not None:
            labels = library.labels(labels)
            if tuple(labels.shape) != shape:
                raise ValueError(f"labels has the shape {tuple(labels.shape)}, and data {shape}.")

        each, planes, rows, columns, is_complex, combines_pols = self._plan(
            shape[-2], shape[-1], library.is_complex(data)
        )
        waterfalls = shape[0] if len(shape) == 3 else 1
        if pols is None and combines_pols:
            _warn(
                ["combine_pols takes each waterfall alone; pass a baseline's together, with pols."]
            )
        if pols is not None and (pols < 1 or waterfalls % pols):
            raise ValueError(f"pols is {pols}, which does not divide {waterfalls} waterfalls.")
        count = each * waterfalls
        image = (planes, rows, columns) if planes else (rows, columns)
        images = library.empty((count, *image), "complex64" if is_complex else "float32")
        image_labels = library.empty((count, rows, columns), "uint8")
        valid = library.empty((count, rows, columns), "uint8")
        origin = np.empty(count, ORIGIN)
        capsule = library.capsule
        made = _engine.run(
            self._handle,
            capsule(data),
            None if labels is None else capsule(labels),
            capsule(images),
            capsule(image_labels),
            capsule(valid),
            origin.view(np.uint8),
            operator.index(key),
            pols or 1,
            library.stream,
        )
        if made < count:
            return Output(images[:made], image_labels[:made], valid[:made], origin[:made])
        return Output(images, image_labels, valid, origin)

    def _plan(self, rows: int, columns: int, is_complex: bool) -> _Plan:
        plan = self._plans.get((rows, columns, is_complex))
        if plan is None:
            if rows * columns > MOST_SAMPLES:
                raise ValueError(f"A waterfall may have {MOST_SAMPLES} samples at most.")
            whole = _engine.plan(self._handle, rows, columns, is_complex)
            _warn(whole[-1], level=4)
            plan = self._plans[rows, columns, is_complex] = _Plan(*whole[:-1])
        return plan

    @staticmethod
    def restore(predictions: Array, origin: NDArray[np.void]) -> Array:
        """Lays a network's output, (N, H, W) or (N, 1, H, W), back on the waterfalls.

        It undoes views and resampling, and averages overlaps. The result is float32
        (n, channel, time), with n = 1 for one waterfall, and NaN where no image was.
        """
        if not isinstance(origin, np.ndarray) or origin.dtype != ORIGIN or origin.size == 0:
            raise TypeError("origin must be that of a pipeline's output, with one image or more.")
        if len(np.unique(origin["number"])) < len(origin):
            raise ValueError("origin mixes the outputs of several calls; restore each by itself.")
        library = library_of(predictions)
        values = library.on_host(library.data(predictions, "predictions"))
        count, rows, columns = len(origin), *map(int, origin["shape"][0])
        if values.shape not in ((count, rows, columns), (count, 1, rows, columns)):
            raise ValueError(
                f"predictions has the shape {values.shape}; expected {(count, rows, columns)}."
            )
        if values.dtype.kind == "c":
            raise TypeError("predictions is complex; expected real numbers.")
        target = np.empty((origin["waterfalls"][0], *origin["end"][0]), np.float32)
        _engine.restore(NumPy().capsule(values), origin.tobytes(), target.__dlpack__())
        return library.from_host(target)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pipeline) and other.to_yaml() == self.to_yaml()

    def __hash__(self) -> int:
        return hash(self.to_yaml())

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_yaml, (self.to_yaml(),)
