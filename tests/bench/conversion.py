"""Turns a simulated UVH5 file into a Measurement Set, with python-casacore."""

from pathlib import Path

import h5py
import numpy as np
from casacore import tables


def write_measurement_set(path: Path, source: Path) -> None:
    """The same data, in tiles of 1 MB as CASA's fillers make them."""
    with h5py.File(source) as file:
        channels, pols = file["Data/visdata"].shape[1:]
    columns = {"DATA": 0j, "FLAG": False}
    descriptions = [
        tables.makearrcoldesc(
            name,
            value,
            shape=[channels, pols],
            datamanagertype="TiledShapeStMan",
            datamanagergroup=name,
            valuetype="complex" if name == "DATA" else "boolean",
        )
        for name, value in columns.items()
    ]
    description = tables.maketabdesc(descriptions)
    managers = tables.makedminfo(
        description, {name: {"DEFAULTTILESHAPE": [pols, channels, 32]} for name in columns}
    )
    with h5py.File(source) as file, tables.default_ms(str(path), description, managers) as main:
        header = file["Header"]
        main.addrows(len(header["time_array"]))
        main.putcol("ANTENNA1", header["ant_1_array"][:])
        main.putcol("ANTENNA2", header["ant_2_array"][:])
        main.putcol("TIME", (header["time_array"][:] - 2400000.5) * 86400)
        for first in range(0, main.nrows(), 4096):
            for column, dataset in {"DATA": "Data/visdata", "FLAG": "Data/flags"}.items():
                block = file[dataset][first : first + 4096]
                main.putcol(column, block, first, len(block))
        write_subtables(path, header, pols)


def write_subtables(path: Path, header: h5py.Group, pols: int) -> None:
    """As much as AOFlagger asks for."""
    widths = header["channel_width"][:]
    rows = {
        "SPECTRAL_WINDOW": [
            {"NUM_CHAN": len(widths), "CHAN_FREQ": header["freq_array"][:], "CHAN_WIDTH": widths}
        ],
        "POLARIZATION": [
            {"NUM_CORR": pols, "CORR_TYPE": np.array([9, 12, 10, 11][:pols], np.int32)}
        ],
        "DATA_DESCRIPTION": [{"POLARIZATION_ID": 0}],
        "OBSERVATION": [{"TELESCOPE_NAME": "simulated"}],
        "FIELD": [{name: np.zeros((1, 2)) for name in ("DELAY_DIR", "PHASE_DIR", "REFERENCE_DIR")}],
        "ANTENNA": [
            {"NAME": name.decode(), "POSITION": position}
            for name, position in zip(
                header["antenna_names"], header["antenna_positions"], strict=True
            )
        ],
    }
    for subtable, entries in rows.items():
        with tables.table(str(path / subtable), readonly=False, ack=False) as table:
            table.addrows(len(entries))
            for row, cells in enumerate(entries):
                for column, cell in cells.items():
                    table.putcell(column, row, cell)
