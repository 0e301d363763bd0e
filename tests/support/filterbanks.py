"""SIGPROC files, packed by NumPy."""

import struct
from pathlib import Path

import numpy as np

HEADER = {"telescope_id": 4, "fch1": 1500.0, "foff": -0.5, "tstart": 58000.5, "tsamp": 0.25}


def encoded(item, order):
    if isinstance(item, str):
        return struct.pack(f"{order}i", len(item)) + item.encode()
    if isinstance(item, np.int8):
        return struct.pack("b", item)
    return struct.pack(order + ("d" if isinstance(item, float) else "i"), item)


def write_filterbank(path, values, bits=32, order="<", extra=(), **keywords):
    """`values` are (time, IF, channel)."""
    header = HEADER | {
        "source_name": "B0329+54",
        "nbits": bits,
        "nifs": values.shape[1],
        "nchans": values.shape[2],
    }
    pairs = [pair for pair in (header | keywords).items() if pair[1] is not None]
    items = ["HEADER_START", *(item for pair in pairs for item in pair), *extra, "HEADER_END"]
    if bits < 8:
        bit_planes = (values.reshape(-1, 1) >> np.arange(bits)) & 1
        data = np.packbits(bit_planes.astype(np.uint8), bitorder="little")
    else:
        data = values.astype(f"{order}f4" if bits == 32 else f"{order}i{bits // 8}")
    Path(path).write_bytes(b"".join(encoded(item, order) for item in items) + data.tobytes())
