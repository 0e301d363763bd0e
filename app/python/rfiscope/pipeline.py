"""A pipeline, run on arrays and tensors."""

import operator
import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from rfiscope import _engine
from rfiscope._arrays import Array, NumPy, Torch, library_of
from rfiscope._files import Files
from rfiscope.waterfall import Place, Waterfall, place_of, read

POLS_UNKNOWN = "combine_pols takes each waterfall alone; pass a baseline's together, with pols."
ORIGIN = np.dtype(
    [
        *((name, np.int32) for name in ("index", "channel", "time", "view", "copy", "waterfalls")),
        ("number", np.int64),
        ("shape", np.int32, 2),
        ("first", np.float64, 2),
        ("step", np.float64, 2),
        *((name, np.int32, 2) for name in ("begin", "end", "own_begin", "own_end")),
    ]
)
MOST_SAMPLES = 2**30


class Output(NamedTuple):
    """A pipeline's result. `images`, `labels` and `valid` have the input's library and device."""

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
    needs_weights: bool


def _warn(sentences: list[str], level: int = 3) -> None:
    for sentence in sentences:
        warnings.warn(sentence, stacklevel=level)


def _places_of(
    given: Waterfall | Sequence[Waterfall], count: int, shape: tuple[int, ...]
) -> list[Place]:
    waterfalls = [given] if isinstance(given, Waterfall) else list(given)
    if not all(isinstance(each, Waterfall) and hasattr(each, "_place") for each in waterfalls):
        raise TypeError(
            "waterfall must be an entry of an observation's .waterfalls, or a list of them; "
            "through a DataLoader, pass the entry's index."
        )
    if len(waterfalls) != count or any(each.shape != shape for each in waterfalls):
        raise ValueError(f"waterfall must name {count} of the shape {shape}, as data has them.")
    if any(each._place.files.words != waterfalls[0]._place.files.words for each in waterfalls):
        raise ValueError("The waterfalls of one call must be of one observation.")
    return [each._place for each in waterfalls]


def _are_whole_baselines(places: list[Place]) -> bool:
    pols = places[0].pols
    return len(places) % pols == 0 and all(
        (place.group, place.pol, place.pols)
        == (places[index - index % pols].group, index % pols, pols)
        for index, place in enumerate(places)
    )


class Pipeline:
    """A list of preprocessing stages. It is immutable, thread-safe and picklable."""

    def __init__(self, handle: object) -> None:
        """Not for users: see `load` and `from_yaml`."""
        self._handle = handle
        self._plans: dict[tuple[int, int, bool], _Plan] = {}

    @classmethod
    def load(cls, source: str | os.PathLike[str]) -> Self:
        """Loads a preset by name, a pipeline file, a SAM-RFI config, or a dataset's pipeline."""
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
        self,
        data: Array,
        labels: Array | None = None,
        *,
        key: int = 0,
        pols: int | None = None,
        waterfall: Waterfall | Sequence[Waterfall] | None = None,
    ) -> Output:
        """Runs the pipeline on a waterfall (channel, time), or on a batch of them.

        Data from an Observation give the images that an export gives. A copy, a tensor or a batch
        no longer knows where it came from; name its entries of `.waterfalls` with `waterfall`.

        NaN and infinity are invalid samples. Random draws depend on the seed and on `key`, so give
        each epoch its own key. Arrays that are not from an Observation need a key for each sample
        too, and `pols` says how many consecutive waterfalls are one baseline's polarisations.
        """
        place = place_of(data)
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
            if labels.shape != shape:
                raise ValueError(f"labels has the shape {tuple(labels.shape)}, and data {shape}.")

        waterfalls = shape[0] if len(shape) == 3 else 1
        if pols is not None and (pols < 1 or waterfalls % pols):
            raise ValueError(f"pols is {pols}, which does not divide {waterfalls} waterfalls.")
        places = [place] if place else []
        if waterfall is not None:
            if pols is not None:
                raise TypeError("pols and waterfall exclude each other; give one.")
            places = _places_of(waterfall, waterfalls, shape[-2:])

        first = places[0] if places else None
        plan = self._plan(shape[-2], shape[-1], library.is_complex(data), labels is not None, first)
        if pols is None and plan.combines_pols:
            if first is None:
                _warn([POLS_UNKNOWN])
            elif _are_whole_baselines(places):
                pols = first.pols
            elif waterfalls == 1:
                return self._run_with_siblings(plan, data, labels, key, first)
            else:
                raise ValueError("combine_pols needs one waterfall, or whole baselines in order.")
        return self._run(plan, library, data, labels, key, pols or 1, places)

    def _run_with_siblings(
        self, plan: _Plan, data: Array, labels: Array | None, key: int, own: Place
    ) -> Output:
        """Reads the baseline's other polarisations, runs on all, and returns `own`'s images."""
        library = library_of(data)
        rows, columns = data.shape[-2:]
        places = [own._replace(pol=pol) for pol in range(own.pols)]
        kind = "complex64" if library.is_complex(data) else "float32"
        all_data = library.empty((own.pols, rows, columns), kind)
        all_labels = library.empty((own.pols, rows, columns), "uint8")
        for place in places:
            if place != own:
                sibling, its_labels = read(place, (rows, columns))
                wants_amplitudes = own.is_complex and not library.is_complex(data)
                all_data[place.pol] = library.from_host(
                    abs(sibling) if wants_amplitudes else sibling
                )
                all_labels[place.pol] = library.from_host(its_labels)
        all_data[own.pol] = data
        all_labels[own.pol] = 0 if labels is None else labels
        out = self._run(
            plan, library, all_data, None if labels is None else all_labels, key, own.pols, places
        )
        start, stop = map(int, np.searchsorted(out.origin["index"], [own.pol, own.pol + 1]))
        origin = out.origin[start:stop]
        origin["index"], origin["waterfalls"], origin["number"] = 0, 1, range(stop - start)
        return Output(out.images[start:stop], out.labels[start:stop], out.valid[start:stop], origin)

    def _run(
        self,
        plan: _Plan,
        library: NumPy | Torch,
        data: Array,
        labels: Array | None,
        key: int,
        pols: int,
        places: list[Place],
    ) -> Output:
        each, planes, rows, columns, is_complex, _, needs_weights = plan
        describe = Files.described_with_weights if needs_weights else Files.described
        count = each * (data.shape[0] if data.ndim == 3 else 1)
        image = (planes, rows, columns) if planes else (rows, columns)
        images = library.empty((count, *image), "complex64" if is_complex else "float32")
        image_labels = library.empty((count, rows, columns), "uint8")
        valid = library.empty((count, rows, columns), "uint8")
        origin = np.empty(count, ORIGIN)
        lend = library.lend
        made = _engine.run(
            self._handle,
            lend(data),
            None if labels is None else lend(labels),
            lend(images),
            lend(image_labels),
            lend(valid),
            origin,
            operator.index(key),
            pols,
            library.stream,
            [(describe(place.files, place.group), place.pol) for place in places],
        )
        if made < count:
            return Output(images[:made], image_labels[:made], valid[:made], origin[:made])
        return Output(images, image_labels, valid, origin)

    def _plan(
        self, rows: int, columns: int, is_complex: bool, labelled: bool, place: Place | None
    ) -> _Plan:
        """Works out the output's shape. Only plans for arrays of unknown origin are cached."""
        plan = None if place else self._plans.get((rows, columns, is_complex))
        if plan is None:
            if rows * columns > MOST_SAMPLES:
                raise ValueError(f"A waterfall may have {MOST_SAMPLES} samples at most.")
            described = place.files.described(place.group) if place else None
            whole = _engine.plan(self._handle, rows, columns, is_complex, labelled, described)
            _warn(whole[-1], level=4)
            plan = _Plan(*whole[:-1])
            if not place:
                self._plans[rows, columns, is_complex] = plan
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
        _engine.restore(NumPy().lend(values), origin.tobytes(), NumPy().lend(target))
        return library.from_host(target)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pipeline) and other.to_yaml() == self.to_yaml()

    def __hash__(self) -> int:
        return hash(self.to_yaml())

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_yaml, (self.to_yaml(),)
