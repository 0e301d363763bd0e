"""One waterfall of an observation: its name, its coordinates, and the reading of its samples."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rfiscope import _engine
from rfiscope._arrays import NumPy
from rfiscope._files import Files

Arrays = tuple[NDArray[Any], NDArray[np.uint8]]


class _Name(NamedTuple):
    ant1: int
    ant2: int
    pol: str
    spw: int
    shape: tuple[int, int]


class Place(NamedTuple):
    """A waterfall's place among the engine's groups (one per baseline and spectral window)."""

    files: Files
    group: int
    pol: int
    pols: int
    is_complex: bool


class Waterfall(_Name):
    """The tuple (ant1, ant2, pol, spw, shape), which also knows the waterfall's coordinates.

    The antennas are as stored, and -1 in data without baselines.
    """

    _place: Place

    @property
    def frequencies_hz(self) -> NDArray[np.float64] | None:
        """One for each channel; None for a plain array."""
        values = self._coordinates()[0]
        return np.array(values) if values else None

    @property
    def times_jd(self) -> NDArray[np.float64] | None:
        """Julian dates in UTC, one for each time; None for a plain array."""
        values = self._coordinates()[1]
        return np.array(values) if values else None

    @property
    def scans(self) -> NDArray[np.int64]:
        """The scan number of each time; -1 where the file gives none."""
        return np.array(self._coordinates()[2])

    @property
    def antenna_names(self) -> tuple[str, str]:
        """The names of ant1 and ant2; empty where the file gives none."""
        first, second = self._coordinates()[3]
        return first, second

    def _coordinates(self) -> tuple[list[float], list[float], list[int], list[str]]:
        return _engine.coordinates(self._place.files.opened().handle, self._place.group)


def read(place: Place, shape: tuple[int, int]) -> Arrays:
    """Returns (data, labels). The data array records its place, for `place_of`."""
    opened = place.files.opened()
    data = np.empty(shape, np.complex64 if place.is_complex else np.float32)
    labels = np.empty(shape, np.uint8)
    _engine.read(opened.handle, place.group, place.pol, NumPy().lend(data), NumPy().lend(labels))
    place.files.described(place.group)  # Now, so that a pipeline need not open the files for it.
    return np.asarray(_Read(data, place)), labels


class _Read:
    """Holds the place as the `base` of `read`'s array, so that the array is a plain ndarray."""

    def __init__(self, data: NDArray[Any], place: Place) -> None:
        self.__array_interface__ = data.__array_interface__
        self.owner = data
        self.place = place


def place_of(data: object) -> Place | None:
    """Returns the place of the very array that `read` returned, unreshaped; otherwise None."""
    if not isinstance(data, np.ndarray) or not isinstance(data.base, _Read):
        return None
    unchanged = data.__array_interface__ == data.base.owner.__array_interface__
    return data.base.place if unchanged else None
