"""The method of docs/residuals.md in eager PyTorch, as a peer for the benchmark.

It has every step that touches each sample, with rfiscope's constants. It leaves out the care for
hard cases (plateaus, steep bandpasses, weights, scans and blobs), which only makes it faster.
Tensors are (piece, time, channel).
"""

import math

import torch
from torch import Tensor
from torch.nn.functional import max_pool2d, pad

MOST_ROUNDS = 14
LONE_POWER = 12.5
RUN_COST = 6.5
PIECE_TIMES = 528


def power_of(values: Tensor) -> Tensor:
    return torch.view_as_real(values).square().sum(-1)


def sampled_median(powers: Tensor) -> Tensor:
    """Estimates each channel's mean from the median of about 32 times."""
    some = powers[:, :: max(1, powers.shape[1] // 32)]
    return some.median(1, keepdim=True).values / math.log(2)


def smoothed(curve: Tensor, width: int = 31) -> Tensor:
    windows = pad(curve, (width // 2, width // 2), mode="replicate").unfold(-1, width, 1)
    return windows.median(-1).values


def mean_power(powers: Tensor, used: Tensor | bool = True) -> Tensor:
    inside = (powers < 4 * smoothed(sampled_median(powers))) & used
    total = (powers * inside).sum(1, keepdim=True)
    return smoothed(total / inside.sum(1, keepdim=True).clamp(min=1) / 0.925)


def leads(evidence: Tensor) -> Tensor:
    """The lead of RFI that reaches each sample along the last axis, by a scan in log2(n) steps."""
    added = pad(evidence, (1, 0))[..., :-1].clone()
    least, most = torch.full_like(added, -RUN_COST), torch.full_like(added, RUN_COST)
    step = 1
    while step < added.shape[-1]:
        own, bounds = added[..., step:], (least[..., step:], most[..., step:])
        lower = (least[..., :-step] + own).clamp(*bounds)
        upper = (most[..., :-step] + own).clamp(*bounds)
        added[..., step:] = own + added[..., :-step]
        least[..., step:], most[..., step:] = lower, upper
        step *= 2
    return (added - 0.7 * RUN_COST).clamp(least, most)


def with_runs(mask: Tensor, powers: Tensor, factor: float, most: float) -> Tensor:
    """Adds the runs, along time and then the band, in which the power is `factor` times louder."""
    all_evidence = (powers * (1 - 1 / factor) - math.log(factor)).clamp(max=most)
    for axis in (1, 2):
        evidence = (all_evidence * ~mask).transpose(axis, 2)
        total = evidence + leads(evidence) + leads(evidence.flip(2)).flip(2)
        mask = mask | (total > 0).transpose(axis, 2)
    return mask


def clear_rfi(powers: Tensor) -> Tensor:
    return with_runs(powers > LONE_POWER, powers, 3.5, 2.5)


def widened(mask: Tensor) -> Tensor:
    return max_pool2d(mask.float(), 3, 1, 1) > 0


def end_doubts(length: int, doubt: float, like: Tensor) -> Tensor:
    places = torch.arange(length, device=like.device)
    return doubt**2 * torch.exp(-torch.minimum(places, places.flip(0)) / 3)


def padded_length(length: int) -> int:
    lengths = (factor << shift for shift in range(3, 20) for factor in (1, 3, 5))
    return min(each for each in lengths if each >= 1.2 * length)


def sky_part(weighted: Tensor, taken: Tensor) -> Tensor:
    """Returns the part of the residuals in the sky's modes, and adds the new modes to `taken`."""
    _, times, channels = weighted.shape
    spectra = torch.fft.fft(weighted, taken.shape[2])
    powers = power_of(spectra)
    usual = sampled_median(powers)
    noise = usual.median(2, keepdim=True).values
    limit = torch.maximum(3 * noise, usual.amax(2, keepdim=True) / 1000)
    has_sky = max_pool2d((usual > limit).float(), (1, 5), 1, (0, 2))
    clipping = (15 * torch.maximum(usual, noise) / powers).sqrt()
    clipping = (clipping + end_doubts(times, 6, weighted)[:, None]).clamp(max=1)
    modes = torch.fft.fft(spectra * (clipping * has_sky), taken.shape[1], dim=1)
    powers = power_of(modes)
    peak, limit = powers.amax((1, 2), keepdim=True), 25 * noise * times
    strict = torch.minimum(limit * 60 * (usual.mean(2, keepdim=True) / noise - 1), peak / 6)
    taken |= powers > torch.maximum(torch.maximum(limit, strict), peak / 1000)
    spectra = torch.fft.ifft(modes * widened(taken), dim=1)[:, :times]
    return torch.fft.ifft(spectra)[..., :channels]


def fitted(pieces: Tensor) -> tuple[Tensor, int]:
    """Returns the residuals in units of the noise, and the number of rounds."""
    count, times, channels = pieces.shape
    noise = mean_power(power_of(pieces.diff(2, dim=1)) / 6)
    sky = (mean_power(power_of(pieces)) / noise - 1).clamp(min=0)
    left, last = pieces * noise.rsqrt(), torch.zeros_like(pieces)
    shape = (count, padded_length(times), padded_length(channels))
    taken = torch.zeros(shape, dtype=torch.bool, device=pieces.device)
    ends = end_doubts(times, 0.3, pieces)[:, None] + end_doubts(channels, 0.2, pieces)
    rounds, done = 0, False
    while True:
        powers = power_of(left)
        expected = smoothed(sampled_median(powers))
        expected += 2 * (expected - 1.1).clamp(min=0)
        doubt = max(0.04, 0.5 * 0.3**rounds)
        used = ~clear_rfi(powers / (expected + (doubt**2 + ends) * sky))
        if done or rounds == MOST_ROUNDS:
            return left * mean_power(powers, used).rsqrt(), rounds
        fresh = sky_part(left * used, taken)
        vectors = torch.view_as_real(torch.stack([fresh, last, left], 1) * used[:, None]).flatten(2)
        products = (vectors @ vectors.mT).double()
        mixture = torch.linalg.pinv(products[:, :2, :2], rtol=1e-6) @ products[:, :2, 2:]
        last = mixture[:, :1].float() * fresh + mixture[:, 1:].float() * last
        left = left - last
        removed = (mixture * products[:, :2, 2:]).sum((1, 2))
        rounds += 1
        done = rounds >= 3 and bool((removed < 0.005 * products[:, 2, 2]).all())


def whiten(waterfalls: Tensor) -> tuple[Tensor, int]:
    """Takes and returns (waterfall, channel, time), with at most 1024 times."""
    spectra, half = waterfalls.mT, waterfalls.shape[2] // 2
    residuals, rounds = fitted(torch.cat([spectra[:, :PIECE_TIMES], spectra[:, -PIECE_TIMES:]]))
    first, second = residuals.chunk(2)
    return torch.cat([first[:, :half], second[:, -half:]], 1).mT.contiguous(), rounds


def flag(waterfalls: Tensor) -> Tensor:
    powers = power_of(whiten(waterfalls)[0].mT)
    mask = with_runs(clear_rfi(powers), powers, 1.7, 1.25)
    for _ in range(2):
        mask = mask | (widened(mask) & (powers > (2.5 + math.log(20)) / 0.95))
    return mask.mT.contiguous()
