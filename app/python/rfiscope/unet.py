"""The U-Net that `rfiscope train` trains."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

SIZES = {"tiny": (8, 16), "small": (8, 16, 32, 64), "large": (16, 32, 64, 128)}
"""The number of features at each resolution, from the finest."""


def _layer(inputs: int, outputs: int, stride: int = 1, normalised: bool = True) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, 3, stride, padding=1, bias=not normalised)
    normalisation = nn.BatchNorm2d(outputs) if normalised else nn.Identity()
    return nn.Sequential(convolution, normalisation, nn.ReLU(inplace=True))


class _LinePooling(nn.Module):  # type: ignore[misc]
    """Adds to each sample what its whole channel and its whole time look like.

    A faint carrier or burst is one sample wide, so it is lost at the coarse resolutions, and too
    long for the convolutions at the finest.
    """

    def __init__(self, features: int) -> None:
        super().__init__()
        self.of_channel = nn.Conv2d(features, features, (3, 1), padding=(1, 0))
        self.of_time = nn.Conv2d(features, features, (1, 3), padding=(0, 1))

    def forward(self, x: Tensor, valid: Tensor) -> Tensor:
        x = x * valid
        # With the features last, the gradients keep the layout that the convolutions are fast in.
        samples, weights = x.permute(0, 2, 3, 1), valid.permute(0, 2, 3, 1)
        channels, times = (
            samples.sum(axis, keepdim=True) / weights.sum(axis, keepdim=True).clamp(min=1)
            for axis in (2, 1)
        )
        of_channel = self.of_channel(channels.permute(0, 3, 1, 2))
        return x + of_channel + self.of_time(times.permute(0, 3, 1, 2))


class UNet(nn.Module):  # type: ignore[misc]
    """Maps images (N, channels, H, W) of any size to the logits (N, H, W) of RFI.

    Samples that are NaN are left out, so that the share of padding does not sway the others.
    """

    def __init__(self, channels: int, features: Sequence[int] = SIZES["small"]) -> None:
        super().__init__()
        steps = list(zip(features, features[1:], strict=False))
        self.register_buffer("mean", torch.zeros(channels, 1, 1))
        self.register_buffer("deviation", torch.ones(channels, 1, 1))
        # Batch normalisation at the finest resolution would double a CPU's time.
        self.first = _layer(channels, features[0], normalised=False)
        self.lines = _LinePooling(features[0])
        self.down = nn.ModuleList(
            nn.Sequential(_layer(fine, coarse, stride=2), _layer(coarse, coarse))
            for fine, coarse in steps
        )
        self.up = nn.ModuleList(
            nn.ConvTranspose2d(coarse, fine, 2, stride=2) for fine, coarse in reversed(steps)
        )
        self.merge = nn.ModuleList(
            _layer(fine, fine, normalised=fine != features[0]) for fine, _ in reversed(steps)
        )
        self.last = nn.Conv2d(features[0], 1, 3, padding=1)
        nn.init.constant_(self.last.bias, -2)  # RFI is rare.

    def adapt_to(self, images: Tensor) -> None:
        """Sets the scale of each image channel from some typical images."""
        mean = images.nanmean((0, 2, 3)).view_as(self.mean)
        deviation = (images - mean).square().nanmean((0, 2, 3)).sqrt().view_as(self.mean)
        self.mean.copy_(mean.nan_to_num(0))
        self.deviation.copy_(torch.where(deviation > 0, deviation, 1))

    def forward(self, images: Tensor) -> Tensor:
        height, width = images.shape[2:]
        padding = (0, self._padded(width) - width, 0, self._padded(height) - height)
        is_valid = ~images[:, :1].isnan()
        x = nn.functional.pad(
            torch.where(is_valid, (images - self.mean) / self.deviation, 0), padding
        )
        x = self.first(x).contiguous(memory_format=torch.channels_last)
        x = self.lines(x, nn.functional.pad(is_valid.to(x.dtype), padding))
        skipped = []
        for down in self.down:
            skipped.append(x)
            x = down(x)
        for up, merge, finer in zip(self.up, self.merge, reversed(skipped), strict=True):
            x = merge(finer + up(x))
        # With a slice, the exported network would insist on being padded, or on not being padded.
        rows, columns = (torch.arange(length, device=x.device) for length in (height, width))
        return self.last(x)[:, 0].index_select(1, rows).index_select(2, columns)

    def _padded(self, length: int) -> Any:
        """Rounds up to what every halving divides, and leaves 2 samples or more at the last."""
        unit = 2 ** len(self.down)
        return unit * torch.sym_max(2, (length + unit - 1) // unit)
