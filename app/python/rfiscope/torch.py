"""Streams patches to PyTorch straight from the observations, with nothing written to disk."""

import operator
import os
import warnings
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import torch
from torch.utils.data import IterableDataset, get_worker_info

from rfiscope._files import Files
from rfiscope._patch_pools import Batch, PatchSource, Pool, Reader, SplitChoice, pools_of
from rfiscope.observation import FileName, engine_words
from rfiscope.pipeline import Pipeline

__all__ = ["Batch", "Patches"]

_MOST_READERS = 2**16


class Patches(IterableDataset):  # type: ignore[misc]
    """Yields batches of a pipeline's images, with new random draws each time it is iterated over.

    Iterate over it directly, or through `DataLoader(patches, batch_size=None)`. The workers of a
    DataLoader and the ranks of `torch.distributed` each get their own share of an epoch.
    """

    def __init__(
        self,
        files: FileName | Iterable[FileName] | None,
        pipeline: Pipeline | FileName = "default",
        *,
        split: str | None = None,
        splits: str = "train=0.8,test=0.2",
        split_by: str = "time",
        split_gap: int | None = None,
        batch_size: int = 32,
        shuffle: bool | None = None,
        seed: int = 0,
        device: Any = None,
        **options: Any,
    ) -> None:
        """`split` names one of the `splits`, or is None for all the data. Only the training split
        is augmented and, unless `shuffle` says otherwise, shuffled. `options` are `open`'s.
        """
        if operator.index(batch_size) < 1:
            raise ValueError(f"batch_size is {batch_size}; expected 1 or more.")
        if not 0 <= operator.index(seed) < 2**32:
            raise ValueError(f"seed is {seed}; expected a number from 0 to {2**32 - 1}.")
        if split_gap is not None and split_gap < 0:
            raise ValueError(f"split_gap is {split_gap}; expected 0 or more.")
        paths = [files] if isinstance(files, str | os.PathLike) else list(files or ())
        if files is not None and not paths:
            raise ValueError("files is empty; for the built-in observation, give None.")
        self._files = Files(*engine_words(paths, **options))
        self._pipeline = pipeline if isinstance(pipeline, Pipeline) else Pipeline.load(pipeline)
        self._split = SplitChoice(split, splits, split_by, split_gap)
        self._device = None if device is None else torch.device(device)
        self._forget_process()
        source = self._own_source()
        for sentence in source.warnings:
            warnings.warn(sentence, stacklevel=2)

        self.batch_size = batch_size
        self.shape = source.shape
        """Of one image: (C, H, W), with C = 1 for a pipeline without `channels`."""
        self._seed = seed
        self._shuffle = source.is_for_training if shuffle is None else shuffle
        self._ranks = (0, 1)
        # The next epoch's number, in memory that a DataLoader's workers share. See `_take_epoch`.
        self._epochs = torch.zeros(_MOST_READERS, dtype=torch.int64).share_memory_()

    def _forget_process(self) -> None:
        """Drops what neither a forked nor a pickled copy can use."""
        self._process = os.getpid()
        self._source: PatchSource | None = None
        self._ahead: dict[tuple[int, Reader], Iterator[Pool]] = {}
        self._thread = ThreadPoolExecutor(1, "rfiscope")

    def set_epoch(self, epoch: int) -> None:
        """Chooses the next epoch, to resume or repeat one. Otherwise they count up from 0."""
        if not 0 <= operator.index(epoch) < 2**32:
            raise ValueError(f"epoch is {epoch}; expected a number from 0 to {2**32 - 1}.")
        rank, ranks = self._rank_and_count()
        self._epochs[rank::ranks] = epoch

    def __iter__(self) -> Iterator[Batch]:
        worker = get_worker_info()
        index, workers = (worker.id, worker.num_workers) if worker else (0, 1)
        rank, ranks = self._rank_and_count()
        # Ranks wait for each other at every step of training, so they need equally many batches.
        evened = ranks > 1 and self._own_source().is_for_training
        reader = Reader(index * ranks + rank, workers * ranks, self.batch_size, evened)
        return self._batches(self._take_epoch(reader), reader, in_worker=bool(worker))

    def _rank_and_count(self) -> tuple[int, int]:
        """A spawned worker is in no process group, and goes by what its parent was."""
        if torch.distributed.is_available() and torch.distributed.is_initialized():
            self._ranks = torch.distributed.get_rank(), torch.distributed.get_world_size()
        return self._ranks

    def _take_epoch(self, reader: Reader) -> int:
        """The readers share out the counters, so an epoch raises each one once without a lock."""
        epoch = int(self._epochs[reader.number])
        self._epochs[reader.number :: reader.readers] += 1
        return epoch

    def _batches(self, epoch: int, reader: Reader, in_worker: bool) -> Iterator[Batch]:
        source = self._own_source()
        # A forked worker cannot use CUDA.
        on_gpu = not in_worker and torch.cuda.is_available()
        source.prepare(self._device or torch.device("cuda" if on_gpu else "cpu"), reader.readers)
        pools = self._ahead.pop((epoch, reader), None) or self._pools(epoch, reader)
        for pool in pools:
            if pool.is_last and source.stream is not None:
                self._ahead = {(epoch + 1, reader): self._pools(epoch + 1, reader)}
            for batch in pool.batches(reader.batch_size):
                # A worker would otherwise send the whole pool, of which a batch is a view.
                yield Batch(*(tensor.clone() for tensor in batch)) if in_worker else batch

    def _pools(self, epoch: int, reader: Reader) -> Iterator[Pool]:
        """A GPU makes the next pool while the network trains; a CPU has nothing to spare."""
        source = self._own_source()
        pools = pools_of(source, reader, self._seed, epoch, self._shuffle)
        return pools if source.stream is None else _one_ahead(pools, self._thread)

    def _own_source(self) -> PatchSource:
        if self._process != os.getpid():
            self._forget_process()
        if self._source is None:
            self._source = PatchSource(self._files, self._pipeline, self._split)
        return self._source

    def __getstate__(self) -> dict[str, Any]:
        own = dict.fromkeys(("_process", "_source", "_ahead", "_thread"))
        return self.__dict__ | own | {"_ranks": self._rank_and_count()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._epochs.share_memory_()  # A copy's counters are in private memory.


def _one_ahead(pools: Iterator[Pool], thread: ThreadPoolExecutor) -> Iterator[Pool]:
    """Starts on the first pool at once, and on each later one when the one before is taken."""
    upcoming = thread.submit(next, pools, None)

    def take() -> Pool | None:
        nonlocal upcoming
        pool = upcoming.result()
        upcoming = thread.submit(next, pools, None)
        return pool

    return iter(take, None)
