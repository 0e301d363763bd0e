"""The example scripts, unchanged, under a real Slurm."""

import os
import subprocess
import tempfile
from pathlib import Path

import h5py
import pytest
from numpy.testing import assert_array_equal
from product import PROGRAM, ROOT, needs, run
from slurm import cluster

pytestmark = needs("slurmctld")

FILES = ["night/a.uvh5"]
MERGE = ["--job-name=rfiscope", "--dependency=singleton", "--wrap", "rfiscope merge -o patches.h5"]


@pytest.fixture(scope="module")
def sbatch():
    """Submits a job, waits for its end, and returns whether it succeeded."""
    # A socket's path must be short, which pytest's directories are not.
    with tempfile.TemporaryDirectory() as home, cluster(Path(home)) as environment:
        environment["PATH"] = f"{PROGRAM.parent}{os.pathsep}{environment['PATH']}"

        def submit(*words):
            job = subprocess.run(["sbatch", "--wait", *words], env=environment, timeout=300)
            return job.returncode == 0

        yield submit


@pytest.fixture(autouse=True)
def night():
    Path("night").mkdir()
    run("simulate", "-o", FILES[0], "--antennas=8", "--channels=128", "--times=128")
    run("pipeline", "--set=stretch.function=sqrt", "-o", "tuned.yaml")


def assert_equals_one_process():
    split = "--split=train=0.8,val=0.1,test=0.1"
    run("export", *FILES, "--pipeline=tuned.yaml", split, "-o", "whole.h5")
    with h5py.File("patches.h5") as merged, h5py.File("whole.h5") as whole:
        for part in ("train", "val", "test"):
            for name in ("images", "labels", "valid", "origin/ant1", "origin/ant2"):
                assert_array_equal(merged[part][name], whole[part][name])


def test_the_tasks_of_one_job_export_and_merge(sbatch):
    assert sbatch(ROOT / "examples/export.sbatch", *FILES)
    assert len(list(Path().glob("patches.shard-?-of-8.h5"))) == 8
    assert_equals_one_process()


def test_a_job_array_is_merged_once_its_failed_task_is_resubmitted(sbatch):
    script = ROOT / "examples/export_array.sbatch"
    obstacle = Path("patches.shard-3-of-8.h5")
    obstacle.write_text("This file is in the way of task 3.")
    assert not sbatch(script, *FILES)
    obstacle.unlink()
    assert not sbatch("--output=merge.out", *MERGE)
    assert "3 of 8 is missing" in Path("merge.out").read_text()

    finished = {path: path.stat().st_mtime_ns for path in Path().glob("patches.shard-*.h5")}
    assert sbatch("--array=3", script, *FILES)
    assert sbatch(*MERGE)
    assert len(finished) == 7
    assert finished == {path: path.stat().st_mtime_ns for path in finished}
    assert_equals_one_process()
