"""Loads a conda environment's C++ runtime before the engine can load the system's older one.

A process has only one, and the environment's PyTorch does not work with an older one.
"""

import ctypes
import sys
from pathlib import Path


def _newest(directory: str, pattern: str) -> int:
    """Returns the N of libstdc++.so.6.0.N, or 0."""
    found = Path(directory).glob(f"{pattern}/libstdc++.so.6.0.*[0-9]")
    return max((int(path.suffix[1:]) for path in found), default=0)


if _newest(sys.base_prefix, "lib") > max(_newest("/usr", "lib64"), _newest("/usr", "lib/*-gnu")):
    ctypes.CDLL(str(Path(sys.base_prefix, "lib/libstdc++.so.6")))
