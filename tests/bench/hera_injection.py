"""Scores a flagger on real HERA data with RFI that rfiscope's own `inject` did not make.

The files are the three zen.2458116.*.HH.uvh5 of hera_pspec, with their .flagged_abs.calfits.
"""

import shutil
from collections.abc import Callable
from pathlib import Path

import h5py
import numpy as np
import rfiscope
from numpy.lib.stride_tricks import sliding_window_view
from races import Array

BAND = range(70, 950)
SIGMAS = (1.5, 2, 3, 5, 20)


def stacked(observation: rfiscope.Observation, part: int) -> Array:
    """The data (0) or the labels (1), as (baseline, polarisation, channel, time)."""
    pols = len({waterfall.pol for waterfall in observation.waterfalls})
    arrays = np.array([observation[index][part] for index in range(len(observation))])
    return arrays.reshape(-1, pols, *arrays.shape[1:])


def noise_of(data: Array) -> Array:
    """The deviation of either part in each channel, from second differences in time."""
    power = np.median(abs(np.diff(data, 2)) ** 2 / 6, axis=-1) / np.log(2)
    windows = sliding_window_view(np.pad(power, [(0, 0), (0, 0), (15, 15)], "edge"), 31, -1)
    deviations: Array = np.sqrt(np.median(windows, -1) / 2)
    return deviations[..., None]


def draw_rfi(shape: tuple[int, ...], seed: int) -> tuple[Array, Array]:
    """Returns the RFI in sigma, and each sample's strength. Half of it has a random phase."""
    random = np.random.default_rng(seed)
    channels, times = shape[2:]
    carriers, short_lines = [(1, times)] * 8, [(1, times // 3)] * 16
    bursts, blocks = [(channels // 4, 1)] * 4, [(43, times // 6)] * 4
    strengths, steady = np.zeros((channels, times)), np.zeros((channels, times), bool)
    for index, (height, length) in enumerate(carriers + short_lines + bursts + blocks):
        channel = random.integers(BAND.start + 4, BAND.stop - height - 3)
        time = random.integers(0, times - length + 1)
        box = np.s_[channel : channel + height, time : time + length]
        strengths[box], steady[box] = SIGMAS[index % len(SIGMAS)], index % 2
    fringe = 0.013 * np.arange(channels)[:, None] + 0.02 * np.arange(times)
    turns = np.where(steady, random.random((*shape[:2], 1, 1)) + fringe, random.random(shape))
    return strengths * np.exp(2j * np.pi * turns), strengths


def write_copies(paths: list[Path], data: Array, directory: Path) -> list[Path]:
    copies = [Path(shutil.copyfile(path, directory / path.name)) for path in paths]
    for copy, part in zip(copies, np.split(data, len(paths), -1), strict=True):
        with h5py.File(copy, "r+") as file:
            names = ("time_array", "ant_2_array", "ant_1_array")
            rows = np.lexsort([file["Header"][name][:] for name in names])
            stored = file["Data/visdata"]
            stored[...] = part.transpose(0, 3, 2, 1).reshape(stored.shape)[np.argsort(rows)]
            file["Data/flags"][...] = np.zeros(stored.shape, bool)
    return copies


def injected_f1(
    samples: Path, directory: Path, flag: Callable[[list[Path], Path], object], seeds: range
) -> float:
    """`flag` writes some files' flags to a path. Only cross-correlations are scored, and only
    where the HERA team's own flags say that the data were clean."""
    paths = sorted(samples.glob("zen.2458116.*.HH.uvh5"))
    team_flags = [path.with_suffix(".flagged_abs.calfits") for path in paths]
    observation = rfiscope.open(*paths, labels=team_flags)
    data = stacked(observation, 0)
    is_cross = np.array([each.ant1 != each.ant2 for each in observation.waterfalls])
    is_cross = is_cross[:: data.shape[1]]
    scored = stacked(observation, 1)[0, 0] == 0
    scored[: BAND.start] = scored[BAND.stop :] = False
    hits = total = 0
    for seed in seeds:
        rfi, strengths = draw_rfi(data.shape, seed)
        injected = data + rfi * noise_of(data) * is_cross[:, None, None, None]
        copies = write_copies(paths, injected, directory)
        flag(copies, directory / "flags.h5")
        flagged = rfiscope.open(*copies, labels=directory / "flags.h5", autos=False)
        found = stacked(flagged, 1)[..., scored] > 0
        true = np.broadcast_to(strengths[scored] > 0, found.shape)
        hits += int((found & true).sum())
        total += int(found.sum() + true.sum())
    return 2 * hits / total
