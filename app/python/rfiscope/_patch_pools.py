"""Makes one reader's share of an epoch for `rfiscope.torch.Patches`.

The engine runs the pipeline on a *block* of neighbouring waterfalls at a time. The images of
several blocks are shuffled together in a *pool*, and the batches are slices of that.
"""

import contextlib
import itertools
import math
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from rfiscope import _engine
from rfiscope._arrays import library_of
from rfiscope._files import Files
from rfiscope.pipeline import Pipeline


class Batch(NamedTuple):
    images: Tensor
    """float32 (N, C, H, W), or complex64 if the pipeline leaves the data complex."""
    labels: Tensor
    """uint8 (N, H, W): 1 for RFI."""
    valid: Tensor
    """uint8 (N, H, W): 0 where there are no data. Leave those samples out of the loss."""


class SplitChoice(NamedTuple):
    name: str | None
    shares: str
    by: str
    gap: int | None


class Reader(NamedTuple):
    """One of the processes among which an epoch is divided."""

    number: int
    readers: int
    batch_size: int
    evened: bool
    """Whether all readers must yield equally many batches."""


class Pool(NamedTuple):
    images: Batch
    is_last: bool

    def batches(self, size: int) -> Iterator[Batch]:
        for tensor in self.images:
            if tensor.is_cuda:  # Another stream made it, and must not reuse its memory too soon.
                tensor.record_stream(torch.cuda.current_stream(tensor.device))
        if len(self.images.images) > 0:
            parts = (tensor.split(size) for tensor in self.images)
            yield from itertools.starmap(Batch, zip(*parts, strict=True))


class PatchSource:
    """The engine's stream of one split, which belongs to one process."""

    def __init__(self, files: Files, pipeline: Pipeline, split: SplitChoice) -> None:
        self._opened = files.opened()
        self._handle, self.shape, is_complex, self.is_for_training, notes = _engine.plan_patches(
            self._opened.handle,
            pipeline._handle,
            (split.name or "").encode(),
            split.shares.encode(),
            split.by.encode(),
            -1 if split.gap is None else split.gap,
        )
        self.warnings = self._opened.warnings + notes
        self._dtype = torch.complex64 if is_complex else torch.float32
        self._prepared_for: tuple[Any, int] | None = None
        self.stream: Any = None
        """The CUDA stream that makes the images; None on the CPU."""

    def prepare(self, device: Any, readers: int) -> None:
        if device.type not in ("cpu", "cuda"):
            raise ValueError(f"device is {device}; expected the CPU or CUDA.")
        if self._prepared_for == (device, readers):
            return
        self.target = device
        obstacle = _engine.gpu_obstacle(_number_of(device)) if device.type == "cuda" else ""
        if obstacle:
            warnings.warn(f"The CPU makes the patches, since {obstacle}.", stacklevel=4)
        self.stream = None
        if device.type == "cuda" and not obstacle:
            # The pipeline often waits for its short kernels, so these go before the network's.
            self.stream = torch.cuda.Stream(device, priority=-1)
        self._device = self.stream.device if self.stream else torch.device("cpu")
        gpu, stream = (self._device.index, self.stream.cuda_stream) if self.stream else (-1, 0)
        self.most_images, pool_bytes = _engine.prepare_patches(self._handle, gpu, stream, readers)
        image_bytes = math.prod(self.shape[1:]) * (self.shape[0] * self._dtype.itemsize + 2)
        self.pool_images = max(1, pool_bytes // image_bytes)
        self._prepared_for = device, readers

    def images_of(self, block: int, key: int) -> Batch:
        count = self.most_images[block]
        made = Batch(
            torch.empty((count, *self.shape), dtype=self._dtype, device=self._device),
            *(
                torch.empty((count, *self.shape[1:]), dtype=torch.uint8, device=self._device)
                for _ in ("labels", "valid")
            ),
        )
        loans = map(library_of(made.images).lend, made)
        return _pick(made, slice(_engine.make_patches(self._handle, block, key, *loans)))


def _number_of(gpu: Any) -> int:
    return int(torch.cuda.current_device() if gpu.index is None else gpu.index)


def _pick(images: Batch, which: Any) -> Batch:
    return Batch(*(tensor[which] for tensor in images))


def _count(parts: list[Batch]) -> int:
    return sum(len(part.images) for part in parts)


def _deal(most_images: list[int], order: list[int], readers: int) -> list[list[tuple[int, slice]]]:
    """Returns each reader's blocks, and which of a block's images are its own."""
    if len(order) >= 2 * readers:
        return [[(block, slice(None)) for block in order[each::readers]] for each in range(readers)]
    firsts = [0, *itertools.accumulate(most_images[block] for block in order)]
    return [
        [
            (block, slice((each - first) % readers, None, readers))
            for block, first in zip(order, firsts, strict=False)
        ]
        for each in range(readers)
    ]


def _parts_of(source: PatchSource, reader: Reader, key: int, order: list[int]) -> Iterator[Batch]:
    """Yields the reader's images. If it must keep up with others, further draws follow its own."""
    shares = _deal(source.most_images, order, reader.readers)
    own = (_pick(source.images_of(block, key), which) for block, which in shares[reader.number])
    if not reader.evened:
        yield from own
        return

    most = max(
        sum(len(range(source.most_images[block])[which]) for block, which in share)
        for share in shares
    )
    left = math.ceil(most / reader.batch_size) * reader.batch_size
    parts: Iterator[Batch] = own
    for lap in itertools.count(1):
        before = left
        for part in parts:
            yield _pick(part, slice(left))
            left -= len(part.images)
            if left <= 0:
                return
        if lap > 1 and left == before:
            raise _engine.Error("keep dropped every image; widen its limits.")
        random = np.random.default_rng([key, reader.number, lap])
        blocks = random.permutation(order).tolist()
        parts = map(source.images_of, blocks, itertools.repeat(int(random.integers(2**63))))


def pools_of(
    source: PatchSource, reader: Reader, seed: int, epoch: int, shuffle: bool
) -> Iterator[Pool]:
    """Yields pools of whole batches; only the last may end in a short one."""
    # The key chooses the engine's random draws. A test split's are the same in every epoch, so
    # that its scores can be compared.
    key = (seed << 32) + epoch if source.is_for_training else 0
    order = list(range(len(source.most_images)))
    if shuffle:
        np.random.default_rng([seed, epoch]).shuffle(order)
    random = np.random.default_rng([seed, epoch, reader.number + 1])
    parts = _parts_of(source, reader, key, order)
    wanted = max(source.pool_images if shuffle else 1, reader.batch_size)

    held: list[Batch] = []
    is_last = False
    while not is_last:
        with torch.cuda.stream(source.stream) if source.stream else contextlib.nullcontext():
            while not is_last and _count(held) < wanted:
                part = next(parts, None)
                is_last = part is None
                held += [] if part is None else [part]
            pool = Batch(*map(torch.cat, zip(*held, strict=True)))
            count = _count(held)
            held.clear()
            if shuffle:
                pool = _pick(pool, torch.from_numpy(random.permutation(count)))
            taken = count if is_last else count - count % reader.batch_size
            held.append(Batch(*(tensor[taken:].clone() for tensor in pool)))
            if source.stream:
                source.stream.synchronize()
        yield Pool(Batch(*(tensor[:taken].to(source.target) for tensor in pool)), is_last)
