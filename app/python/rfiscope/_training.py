"""Trains the built-in U-Net on a stream of patches."""

import itertools
import math
from collections.abc import Callable, Iterator

import torch
from torch import Tensor, nn

from rfiscope._engine import Error
from rfiscope.torch import Batch, Patches
from rfiscope.unet import SIZES, UNet

PEAK_LEARNING_RATE = 1e-2
WARM_UP_SHARE = 0.1
MOST_REPORTS = 100
THRESHOLD_BATCHES = 12


class Trainer:
    """A U-Net and its optimiser."""

    def __init__(self, channels: int, size: str, steps: int, device: str) -> None:
        self.network = UNet(channels, SIZES[size]).to(device, memory_format=torch.channels_last)
        self._optimiser = torch.optim.AdamW(
            self.network.parameters(), PEAK_LEARNING_RATE, fused=True
        )
        self._schedule = torch.optim.lr_scheduler.LambdaLR(
            self._optimiser,
            lambda step: min((step + 1) / (WARM_UP_SHARE * steps), 1, 2 * (1 - step / steps)),
        )
        self._bfloat16 = device == "cuda" and torch.cuda.get_device_capability() >= (8, 0)

    def step(self, batch: Batch) -> Tensor:
        """Learns from one batch, and returns its loss without waiting for the GPU."""
        with torch.autocast(batch.images.device.type, torch.bfloat16, enabled=self._bfloat16):
            logits = self.network(batch.images)
        loss = loss_of(logits.float(), batch)
        self._optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(self.network.parameters(), 1)
        self._optimiser.step()
        self._schedule.step()
        return loss.detach()


def loss_of(logits: Tensor, batch: Batch) -> Tensor:
    """The mean cross-entropy of the valid samples."""
    valid = batch.valid.float()
    total = nn.functional.binary_cross_entropy_with_logits(
        logits, batch.labels.float(), valid, reduction="sum"
    )
    return total / valid.sum().clamp(min=1)


def endless(patches: Patches) -> Iterator[Batch]:
    """Yields one epoch after another, without the short batch that may end one."""
    while True:
        count = 0
        for count, batch in enumerate(patches, 1):
            if count == 1 or len(batch.images) == patches.batch_size:
                yield batch
        if count == 0:
            raise Error("The pipeline keeps no image of the training data; widen keep's limits.")


def best_threshold(network: nn.Module, batches: Iterator[Batch]) -> float:
    """Returns the hundredth from 0.05 to 0.95 with the best F1 on these batches."""
    counts = torch.zeros(2, 100)
    with torch.no_grad():
        for images, labels, valid in batches:
            level = (100 * network(images).sigmoid()).long().clamp(0, 99) + 100 * labels
            counts += torch.bincount(level[valid == 1], minlength=200).view(2, 100).cpu()
    false_flags, hits = counts.flip(1).cumsum(1).flip(1)
    if hits[5] == 0:
        return 0.5
    return int(5 + (hits / (hits + false_flags + hits[0]))[5:96].argmax()) / 100


def train(
    patches: Patches,
    size: str,
    steps: int,
    seed: int,
    device: str,
    report: Callable[[int, float], None],
) -> tuple[nn.Module, float]:
    """Returns the network and its threshold. `report` gets a step and the recent mean loss."""
    torch.manual_seed(seed)
    torch.backends.cudnn.deterministic = True
    trainer = Trainer(patches.shape[0], size, steps, device)
    batches = endless(patches)
    every = math.ceil(steps / MOST_REPORTS)
    losses = []
    for step, batch in enumerate(itertools.islice(batches, steps), 1):
        losses.append(trainer.step(batch))
        if step % every == 0 or step == steps:
            loss = float(torch.stack(losses).mean())
            if not math.isfinite(loss):
                raise Error(
                    f"The loss became {loss} at step {step}, as it does if the images have huge "
                    "values; add a stretch or a normalize stage."
                )
            report(step, loss)
            losses.clear()
    network = trainer.network.eval()
    return network, best_threshold(network, itertools.islice(batches, THRESHOLD_BATCHES))
