"""Trains the built-in U-Net on a stream of patches."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from rfiscope._engine import Error
from rfiscope.torch import Batch, Patches
from rfiscope.unet import SIZES, UNet

PEAK_LEARNING_RATE = 1e-2
WARM_UP_SHARE = 0.1
MOST_REPORTS = 100
THRESHOLD_BATCHES = 12
NEGLIGIBLE_F1 = 0.005
STEPS_TO_SEE_A_LABEL = 100


class Adam:
    """Stands in for torch.optim's, whose first use imports PyTorch's compiler for four seconds."""

    def __init__(self, parameters: list[Tensor]) -> None:
        self._parameters = parameters
        self._means = [torch.zeros_like(each) for each in parameters]
        self._squares = [torch.zeros_like(each) for each in parameters]
        self.steps = 0

    def step(self, gradients: list[Tensor], rate: float) -> None:
        self.steps += 1
        mean_decay, square_decay = 0.9, 0.999
        with torch.no_grad():
            torch._foreach_lerp_(self._means, gradients, 1 - mean_decay)
            torch._foreach_mul_(self._squares, square_decay)
            torch._foreach_addcmul_(self._squares, gradients, gradients, 1 - square_decay)
            scales = torch._foreach_sqrt(self._squares)
            torch._foreach_add_(scales, 1e-8)
            unbiased = math.sqrt(1 - square_decay**self.steps) / (1 - mean_decay**self.steps)
            torch._foreach_addcdiv_(self._parameters, self._means, scales, -rate * unbiased)


class Trainer:
    """A U-Net and its optimiser. The learning rate rises, stays, and falls to 0 after `steps`."""

    def __init__(self, channels: int, size: str, steps: int, device: str) -> None:
        self.network = UNet(channels, SIZES[size]).to(device, memory_format=torch.channels_last)
        self._parameters = list(self.network.parameters())
        self._optimiser = Adam(self._parameters)
        self._steps = steps
        self._bfloat16 = device == "cuda" and torch.cuda.get_device_capability() >= (8, 0)

    def step(self, batch: Batch) -> Tensor:
        """Learns from one batch, and returns its loss without waiting for the GPU."""
        images, done = with_nan(batch), self._optimiser.steps
        if done == 0:
            self.network.adapt_to(images)
        with torch.autocast(images.device.type, torch.bfloat16, enabled=self._bfloat16):
            logits = self.network(images)
        loss = loss_of(logits.float(), batch)
        self.network.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(self._parameters, 1)
        share = min((done + 1) / (WARM_UP_SHARE * self._steps), 1, 2 * (1 - done / self._steps))
        self._optimiser.step([each.grad for each in self._parameters], share * PEAK_LEARNING_RATE)
        return loss.detach()


def with_nan(batch: Batch) -> Tensor:
    """The images as the U-Net takes them, with NaN at the invalid samples."""
    return batch.images.masked_fill(batch.valid[:, None] == 0, math.nan)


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


def _random_box(sides: Sequence[int]) -> tuple[Any, ...]:
    ends = (sorted(torch.randint(length + 1, (2,)).tolist()) for length in sides)
    return (..., *itertools.starmap(slice, ends))


def augmented(batch: Batch) -> Batch:
    """Shifts a batch cyclically, flips it, pastes two boxes of each image into the next, and may
    transpose it, all at random.

    All baselines see the same transmitters, so an observation has few distinct masks, and a
    network that met them unchanged would learn them by heart.
    """
    axes, sides = (-2, -1), batch.labels.shape[1:]
    shifts = [int(torch.randint(length, ())) for length in sides]
    *flips, transposes = (torch.rand(3) < 0.5).tolist()
    boxes = [_random_box(sides) for _ in range(2)]

    def change(tensor: Tensor) -> Tensor:
        moved = tensor.roll(shifts, axes).flip(list(itertools.compress(axes, flips)))
        for box in boxes:
            moved[box] = tensor[box].roll(1, 0)
        return moved.transpose(*axes).contiguous() if transposes else moved

    return Batch(*map(change, batch))


def best_threshold(network: nn.Module, batches: Iterator[Batch]) -> float:
    """Returns the hundredth nearest to 0.5 whose F1 on these batches is as good as the best.

    The very best may lie at the edge of a wide plateau, where other data fall off it.
    """
    counts = torch.zeros(2, 100)
    with torch.no_grad():
        for batch in batches:
            level = (100 * network(with_nan(batch)).sigmoid()).long().clamp(0, 99)
            cells = (level + 100 * batch.labels)[batch.valid == 1]
            counts += torch.bincount(cells, minlength=200).view(2, 100).cpu()
    false_flags, hits = counts.flip(1).cumsum(1).flip(1)
    f1 = 2 * hits / (hits + false_flags + hits[0]).clamp(min=1)
    good = (f1 >= f1.max() - NEGLIGIBLE_F1).nonzero().flatten()
    return int(good[(good - 50).abs().argmin()]) / 100


def train(
    patches: Patches,
    size: str,
    steps: int,
    seed: int,
    augments: bool,
    device: str,
    report: Callable[[int, float], None],
) -> tuple[nn.Module, float]:
    """Returns the network and its threshold. `report` gets a step and the recent mean loss."""
    torch.manual_seed(seed)
    torch.backends.cudnn.deterministic = True
    trainer = Trainer(patches.shape[0], size, steps, device)
    batches = endless(patches)
    every = math.ceil(steps / MOST_REPORTS)
    losses, has_labels = [], False
    for step, batch in enumerate(itertools.islice(batches, steps), 1):
        has_labels = has_labels or bool((batch.labels & batch.valid).any())
        if not has_labels and step == min(steps, STEPS_TO_SEE_A_LABEL):
            raise Error(
                "No sample is labelled, so there is nothing to learn; use flagged files, or add a "
                "flagger or an inject stage."
            )
        losses.append(trainer.step(augmented(batch) if augments else batch))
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
