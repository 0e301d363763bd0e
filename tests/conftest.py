import os
import signal
import sys
from pathlib import Path

import pytest

pytest.register_assert_rewrite("product", "observations", "measurement_sets")
# A shell's background job ignores Ctrl-C, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
os.environ["RFISCOPE_PYTHON"] = sys.executable


@pytest.fixture(autouse=True)
def in_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def samples():
    """The directory of public sample files and their expected.json."""
    if not os.environ.get("RFISCOPE_SAMPLES"):
        pytest.skip("RFISCOPE_SAMPLES is not set")
    return Path(os.environ["RFISCOPE_SAMPLES"])
