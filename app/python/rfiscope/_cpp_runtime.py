"""Loads a conda environment's C++ runtime before the engine can load an older one.

A process has only one, and the environment's PyTorch does not work with an older one.
"""

import ctypes
import re
import subprocess
import sys
from pathlib import Path


def _version(runtime: Path) -> int:
    """Returns the N of the libstdc++.so.6.0.N that the path leads to."""
    return int(runtime.resolve().suffix[1:])


def _engines_runtime() -> Path | None:
    """Returns None for the wheel, whose runtime has a name of its own."""
    engine = Path(__file__).with_name("_engine.abi3.so")
    libraries = subprocess.run(["ldd", engine], capture_output=True, text=True).stdout
    found = re.search(r"libstdc\+\+\.so\.6 => (.*) \(", libraries)
    return Path(found[1]) if found else None


_own = Path(sys.base_prefix, "lib/libstdc++.so.6")
if _own.exists() and (_engines := _engines_runtime()) and _version(_own) > _version(_engines):
    ctypes.CDLL(str(_own))
