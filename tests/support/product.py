"""Runs the built program as a user would, and reads what it wrote with h5py."""

import ctypes
import json
import os
import resource
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
import pytest

ROOT = Path(__file__).parents[2]
PROGRAM = Path(os.environ.get("RFISCOPE_PROGRAM", ROOT / "build/bin/rfiscope"))
FROM_CONDA = (PROGRAM.parents[1] / "conda").exists()


def needs(tool):
    """Marks a test that is skipped without this program; conda-forge lacks some."""
    return pytest.mark.skipif(not shutil.which(tool), reason=f"there is no {tool}")


def wait_for(condition, *processes):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert all(process.poll() is None for process in processes)
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return result


def command(*arguments):
    return [PROGRAM, *map(str, arguments)]


def run(*arguments, status=0, **options):
    if "env" in options:
        sanitizers = {key: text for key, text in os.environ.items() if key.endswith("SAN_OPTIONS")}
        options["env"] = sanitizers | options["env"]
    result = subprocess.run(
        command(*arguments), capture_output=True, text=True, timeout=120, **options
    )
    assert result.returncode == status, result.stderr
    return result


def with_preloaded(name, **variables):
    """An environment in which one of this directory's C files stands in for calls of the system."""
    library = Path(f"{name}.so").resolve()
    if not library.exists():
        source = Path(__file__).with_name(f"{name}.c")
        subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source], check=True)
    return os.environ | {
        key: str(value) for key, value in (variables | {"LD_PRELOAD": library}).items()
    }


def attempt(*arguments, **options):
    """Runs a command that may end in any way."""
    return subprocess.run(
        command(*arguments), capture_output=True, text=True, timeout=120, **options
    )


def refusal(*arguments, status=1, **options):
    """The one sentence that a failing command prints."""
    result = run(*arguments, status=status, **options)
    assert result.stdout == ""
    [line] = result.stderr.splitlines()
    assert line.startswith("rfiscope: ")
    assert line.endswith((".", "?"))
    return line.removeprefix("rfiscope: ")


def info(*arguments):
    return json.loads(run("info", "--json", *arguments).stdout)


@dataclass
class Dataset:
    images: np.ndarray
    labels: np.ndarray
    valid: np.ndarray
    origin: dict
    sources: list
    attributes: dict
    axes: dict
    warnings: str = ""

    @classmethod
    def read(cls, path, warnings=""):
        with h5py.File(path) as file:
            origin = {name: column[:].tolist() for name, column in file["origin"].items()}
            origin["pol"] = [pol.decode() for pol in origin["pol"]]
            arrays = [file[name][:] for name in ("images", "labels", "valid")]
            sources = [source.decode() for source in file["sources"]]
            axes = {name: table[:] for name, table in file["axes"].items()}
            return cls(*arrays, origin, sources, dict(file.attrs), axes, warnings)

    def origins(self, *columns):
        return list(zip(*(self.origin[column] for column in columns), strict=True))


def export(*arguments, **options):
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "dataset.h5")
        result = run("export", *arguments, "-o", path, **options)
        return Dataset.read(path, result.stderr)


def stored(*arguments, **options):
    """The waterfalls as the reader gives them."""
    return export(*arguments, "--pipeline=raw", **options)


def export_refusal(*arguments, **options):
    """Also checks that nothing is left behind."""
    with tempfile.TemporaryDirectory() as directory:
        sentence = refusal("export", *arguments, "-o", Path(directory, "dataset.h5"), **options)
        assert not list(Path(directory).iterdir())
    return sentence


def peak_memory(*arguments, status=0):
    """In bytes. GNU time forks it, since a child of this process would count pytest's memory."""
    measured = ["time", "--format=%M", *command(*arguments)]
    result = subprocess.run(measured, capture_output=True, text=True)
    assert result.returncode == status, result.stderr
    return 1024 * int(result.stderr.splitlines()[-1])


def in_little_memory():
    """For `preexec_fn`: as ulimit -d and -t."""
    resource.setrlimit(resource.RLIMIT_DATA, (400_000_000, 400_000_000))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


def fingerprint(path):
    """Of a file or a directory: every name, content and time of change."""
    parts = [Path(path), *Path(path).rglob("*")]
    return {part: (part.stat().st_mtime_ns, part.is_file() and part.read_bytes()) for part in parts}


def without_privileges():
    """Options for `run` that make permissions count, even for root."""
    if os.geteuid() != 0:
        return {}
    drop_from_bounding_set, overrides = 24, (1, 2)
    prctl = ctypes.CDLL(None).prctl
    return {
        "preexec_fn": lambda: [prctl(drop_from_bounding_set, right, 0, 0, 0) for right in overrides]
    }
