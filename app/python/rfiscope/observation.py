"""Waterfalls from any file that rfiscope reads."""

import operator
import os
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from rfiscope import _engine
from rfiscope._files import Files
from rfiscope.waterfall import Arrays, Place, Waterfall, read

OPTIONS = (
    *("baseline", "antenna", "pol", "spw", "scan", "field", "freq", "time"),
    *("exclude_baseline", "exclude_antenna", "stokes"),
    *("column", "dataset", "label_dataset", "axes", "memory"),
)
FileName = str | os.PathLike[str]


class Observation:
    """A sequence of (data, labels), in the order of `waterfalls` and of an export.

    The data are (channel, time) as stored, complex64 or float32, and NaN where invalid.
    """

    def __init__(self, files: list[bytes], options: list[bytes]) -> None:
        """Not for users: see `rfiscope.open`."""
        self._files = Files(files, options)
        self._opened = self._files.opened()
        self.waterfalls: list[Waterfall] = []
        for group, (ant1, ant2, spw, pols, *shape, is_complex) in enumerate(self._opened.groups):
            for index, pol in enumerate(pols):
                waterfall = Waterfall(ant1, ant2, pol, spw, (shape[0], shape[1]))
                waterfall._place = Place(self._files, group, index, len(pols), is_complex)
                self.waterfalls.append(waterfall)

    def __len__(self) -> int:
        return len(self.waterfalls)

    def __iter__(self) -> Iterator[Arrays]:
        return (self[index] for index in range(len(self)))

    def __getitem__(self, index: int) -> Arrays:
        waterfall = self.waterfalls[operator.index(index)]
        self._opened = self._files.opened()  # A forked worker gets files of its own.
        return read(waterfall._place, waterfall.shape)

    def waterfall(self, ant1: int, ant2: int, pol: str, spw: int | None = None) -> Arrays:
        """Reads one waterfall. The antennas may be in either order; nothing is conjugated."""
        fitting = [
            (index, each)
            for index, each in enumerate(self.waterfalls)
            if each.pol.lower() == pol.lower() and spw in (None, each.spw)
        ]
        for pair in ((ant1, ant2), (ant2, ant1)):
            found = [index for index, each in fitting if each[:2] == pair]
            if len(found) == 1:
                return self[found[0]]
            if found:
                raise _engine.Error(
                    f"{ant1}-{ant2} {pol} fits {len(found)} waterfalls; "
                    "give spw, or take one by its index."
                )
        window = "" if spw is None else f" in window {spw}"
        raise _engine.Error(
            f"There is no waterfall {ant1}-{ant2} {pol}{window}; .waterfalls lists them."
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._files.words


def open(*files: FileName, **options: Any) -> Observation:
    """Opens the files, or with none the built-in observation. The options are the command line's.

    Labels painted beside the files are used, unless `no_edits` is true or `edits` names others.
    """
    observation = Observation(*engine_words(files, **options))
    for sentence in observation._opened.warnings:
        warnings.warn(sentence, stacklevel=2)
    return observation


def engine_words(
    files: Iterable[FileName],
    /,
    *,
    labels: FileName | Iterable[FileName] = (),
    edits: FileName | None = None,
    no_edits: bool = False,
    signed: bool | None = None,
    autos: bool | None = None,
    separate: bool = False,
    **options: str | int,
) -> tuple[list[bytes], list[bytes]]:
    """Checks the arguments of `open`, and returns the paths and the options for the engine."""
    words: list[bytes] = []
    for name, value in options.items():
        if name not in OPTIONS:
            known = ", ".join([*OPTIONS, *(engine_words.__kwdefaults__ or {})])
            raise TypeError(f"There is no option '{name}'; expected one of {known}.")
        if not isinstance(value, str | int) or not str(value).strip():
            raise TypeError(f"{name} is {value!r}; expected text as the command line takes it.")
        words += [name.encode(), str(value).encode()]
    for path in [labels] if isinstance(labels, str | os.PathLike) else labels:
        words += [b"labels", os.fsencode(Path(path).absolute())]
    if edits is not None and no_edits:
        raise TypeError("edits and no_edits exclude each other; give one.")
    if edits is not None:
        words += [b"edits", os.fsencode(Path(edits).absolute())]
    switches = {"no_edits": no_edits, "signed": signed, "autos": autos, "separate": separate}
    for name, switch in switches.items():
        if switch is not None:
            words += [name.encode(), str(bool(switch)).encode()]
    return [os.fsencode(Path(path).absolute()) for path in files], words
