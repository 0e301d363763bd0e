"""Small random Measurement Sets, written by python-casacore."""

from dataclasses import dataclass

import numpy as np
from casacore import tables
from observations import coin_flips, noise

FIRST_SECOND = 59000.25 * 86400
LINEAR = {"XX": 9, "XY": 10, "YX": 11, "YY": 12}
CIRCULAR = {"RR": 5, "LL": 8}


@dataclass
class Row:
    window: int
    pair: tuple
    time: int
    values: np.ndarray
    flags: np.ndarray
    scan: int = 1
    field: int = 0
    flag_row: bool = False


@dataclass
class MeasurementSet:
    windows: list  # Of (frequencies, polarisations).
    rows: list
    antennas: tuple = ("ea01", "ea02", "DV-03")

    @classmethod
    def random(cls, windows=None, pairs=((0, 1), (0, 2), (2, 1)), times=range(4), seed=0):
        """The second half of the times is scan 7 on field 1."""
        windows = windows or [(1e8 + 1e6 * np.arange(6), LINEAR)]
        rows = []
        for time in times:
            late = time >= times[len(times) // 2]
            for pair in pairs:
                for window, (frequencies, pols) in enumerate(windows):
                    shape, key = (len(frequencies), len(pols)), (seed, len(rows))
                    cell = noise(shape, key), coin_flips(shape, key)
                    rows.append(Row(window, pair, time, *cell, 7 if late else 1, int(late)))
        return cls(windows, rows)

    def write(self, path, columns=None, manager=None, tile=None):
        """`columns` maps names to what they hold of a row. Window 0 is unused, as at ALMA."""
        columns = columns or {"DATA": lambda row: row.values}
        types = {"F": "complex", "D": "dcomplex", "f": "float", "d": "double", "?": "boolean"}
        with tables.default_ms(str(path)) as main:
            cells = columns | {"FLAG": lambda row: row.flags}
            main.removecols("FLAG")
            for name, cell in cells.items():
                first = cell(self.rows[0])
                special = manager and name != "FLAG"
                shape = {"shape": first.shape, "options": 5} if special else {"ndim": 2}
                kind = types[first.dtype.char]
                settings = {"DEFAULTTILESHAPE": np.int32(tile)} if tile else {}
                tiled = {"TYPE": "TiledShapeStMan", "NAME": name, "SPEC": settings}
                description = tables.makearrcoldesc(name, 0, valuetype=kind, **shape)
                main.addcols(description, manager if special else tiled)
            main.addrows(len(self.rows))
            for name, scalar in {
                "ANTENNA1": lambda row: row.pair[0],
                "ANTENNA2": lambda row: row.pair[1],
                "TIME": lambda row: FIRST_SECOND + 10 * row.time,
                "DATA_DESC_ID": lambda row: row.window,
                "SCAN_NUMBER": lambda row: row.scan,
                "FIELD_ID": lambda row: row.field,
                "FLAG_ROW": lambda row: row.flag_row,
            }.items():
                main.putcol(name, np.array([scalar(row) for row in self.rows]))
            fill(path, "ANTENNA", NAME=self.antennas)
            for name, cell in cells.items():
                for number, row in enumerate(self.rows):
                    main.putcell(name, number, cell(row))
        count = len(self.windows)
        fill(path, "OBSERVATION", TELESCOPE_NAME=["Test array"])
        fill(path, "FIELD", NAME=["3C286", "Deep field"])
        fill(
            path, "SPECTRAL_WINDOW", CHAN_FREQ=[np.ones(3)] + [window[0] for window in self.windows]
        )
        fill(
            path,
            "POLARIZATION",
            CORR_TYPE=[np.int32(list(window[1].values())) for window in self.windows],
        )
        fill(
            path,
            "DATA_DESCRIPTION",
            SPECTRAL_WINDOW_ID=range(1, count + 1),
            POLARIZATION_ID=range(count),
        )
        return self

    def assert_held_by(self, dataset, window=0, rows=None, channels=slice(None), atol=0):
        rows = sorted(
            (row for row in rows or self.rows if row.window == window), key=lambda row: row.time
        )
        pols = list(self.windows[window][1])
        origins = [(*pair, pol) for pair in sorted({row.pair for row in rows}) for pol in pols]
        assert dataset.origins("ant1", "ant2", "pol") == origins
        for image, labels, (*pair, pol) in zip(
            dataset.images, dataset.labels, origins, strict=True
        ):
            own = [row for row in rows if row.pair == tuple(pair)]
            at = channels, pols.index(pol)
            np.testing.assert_allclose(image.T, [row.values[at] for row in own], rtol=0, atol=atol)
            np.testing.assert_array_equal(labels.T, [row.flags[at] | row.flag_row for row in own])


def fill(path, subtable, **columns):
    with tables.table(f"{path}/{subtable}", readonly=False, ack=False) as table:
        for name, cells in columns.items():
            table.addrows(len(cells) - table.nrows())
            for row, cell in enumerate(cells):
                table.putcell(name, row, cell)
