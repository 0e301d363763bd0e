"""The `rfiscope` command of a pip or conda installation: it starts the program inside the package.

This file lies outside the package, whose import would load NumPy and the engine for nothing.
"""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    # Networks run in this environment, even if it is not the active one.
    os.environ.setdefault("RFISCOPE_PYTHON", sys.executable)
    # Python ignores this signal, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(Path(__file__).with_name("rfiscope") / "bin/rfiscope", sys.argv)
