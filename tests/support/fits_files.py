"""PSRFITS, dynamic spectra and AIPS UV tables, written by astropy."""

from pathlib import Path

import numpy as np
from astropy.io import fits

BLOCK, STEP_SECONDS = 8, 0.25


def packed(values, bits):
    """Returns a FITS format letter and the cells. Earlier samples take a byte's higher bits."""
    flat = values.reshape(len(values), -1)
    if bits < 8:
        planes = (flat[..., None] >> np.arange(bits)[::-1]) & 1
        return "B", np.packbits(planes.astype(np.uint8).reshape(len(values), -1), axis=1)
    letter, dtype = {8: ("B", np.uint8), 16: ("I", np.int16), 32: ("E", np.float32)}[bits]
    return letter, flat.astype(dtype)


def write_psrfits(path, raw, bits=8, scales=1, offsets=0, weights=1, rows=None, primary=(), **keys):
    """`raw` is (row, time, product, channel). `rows` numbers the rows within the observation."""
    count, _, products, channels = raw.shape
    rows = np.arange(count) if rows is None else np.array(rows)
    letter, data = packed(raw, bits)
    per_product = (count, products, channels)
    cells = {
        "OFFS_SUB": ("D", (rows[:, None] + 0.5) * BLOCK * STEP_SECONDS),
        "DAT_FREQ": ("D", np.tile(1500 - 2.0 * np.arange(channels), (count, 1))),
        "DAT_WTS": ("E", np.broadcast_to(weights, (count, channels))),
        "DAT_OFFS": ("E", np.broadcast_to(offsets, per_product).reshape(count, -1)),
        "DAT_SCL": ("E", np.broadcast_to(scales, per_product).reshape(count, -1)),
        "DATA": (letter, data),
    }
    table = fits.BinTableHDU.from_columns(
        [fits.Column(n, f"{a.shape[1]}{form}", array=a) for n, (form, a) in cells.items()],
        name="SUBINT",
    )
    kind = {1: "AA+BB", 2: "AABB", 4: "AABBCRCI"}[products]
    table.header.update(NPOL=products, POL_TYPE=kind, NCHAN=channels, NSBLK=BLOCK, NBITS=bits)
    table.header.update({"TBIN": STEP_SECONDS, "ZERO_OFF": "*", "NSUBOFFS": int(rows[0])} | keys)
    first = fits.PrimaryHDU()
    first.header.update(FITSTYPE="PSRFITS", OBS_MODE="SEARCH", TELESCOP="Parkes", SRC_NAME="Vela")
    first.header.update({"STT_IMJD": 58000, "STT_SMJD": 43200, "STT_OFFS": 0.5} | dict(primary))
    fits.HDUList([first, table]).writeto(path, overwrite=True)


def write_dynamic_spectrum(path, values, megahertz, clock="06:24:00.5"):
    """`values` are (channel, time)."""
    image = fits.PrimaryHDU(values)
    image.header.update({"DATE-OBS": "2011/06/07", "TIME-OBS": clock, "INSTRUME": "BIR"})
    axes = {"TIME": STEP_SECONDS * np.arange(values.shape[1]), "FREQUENCY": np.array(megahertz)}
    table = fits.BinTableHDU.from_columns(
        [fits.Column(name, f"{len(axis)}D", array=axis[None]) for name, axis in axes.items()]
    )
    fits.HDUList([image, table]).writeto(path, overwrite=True)


def rewrite_as_table(source, path, compressed=False):
    """Rewrites random groups as AIPS's FITAB does: the other tables first, and then AIPS UV."""
    with fits.open(source) as file:
        groups, old = file[0].data, file[0].header
        array = np.array(groups.data)
        day = np.floor(groups.par("DATE").min())
        cells = {name: groups.par(name) for name in groups.parnames if "DATE" not in name}
        columns = [fits.Column(name, "E", array=cell) for name, cell in cells.items()]
        columns.append(fits.Column("DATE", "D", array=groups.par("DATE") - day))
        date_column = len(columns)
        if compressed:
            flat = array.reshape(len(array), -1, 3)
            scales = np.abs(flat[..., :2]).max(axis=(1, 2)) / 32760
            integers = np.round(flat[..., :2] / scales[:, None, None])
            integers[flat[..., 2] <= 0] = -32767
            array = integers.astype(np.int16).reshape(*array.shape[:-1], 2)
            columns.append(fits.Column("WEIGHT", "E", array=flat[..., 2].max(axis=1)))
            columns.append(fits.Column("SCALE", "E", array=scales))
        form = f"{array[0].size}{'I' if compressed else 'E'}"
        shape = str(array.shape[:0:-1]).replace(" ", "")
        columns.append(fits.Column("VISIBILITIES", form, dim=shape, array=array))
        table = fits.BinTableHDU.from_columns(columns, name="AIPS UV")
        table.header.update({key: old[key] for key in ("TELESCOP", "DATE-OBS") if key in old})
        for axis in range(1, array.ndim):
            for long, short in (
                ("CTYPE", "CTYP"),
                ("CRVAL", "CRVL"),
                ("CDELT", "CDLT"),
                ("CRPIX", "CRPX"),
            ):
                if f"{long}{axis + 1}" in old:
                    table.header[f"{axis}{short}{len(columns)}"] = old[f"{long}{axis + 1}"]
        fits.HDUList([fits.PrimaryHDU(), *file[1:], table]).writeto(path, overwrite=True)
    with fits.open(path, mode="update") as file:
        file[-1].header[f"TZERO{date_column}"] = day
    # astropy would not write the primary header by which AIPS marks these files.
    marks = {
        "SIMPLE": True,
        "BITPIX": 8,
        "NAXIS": 2,
        "NAXIS1": 777777701,
        "NAXIS2": 0,
        "EXTEND": True,
    }
    Path(path).write_bytes(fits.Header(marks).tostring().encode() + Path(path).read_bytes()[2880:])
