"""Whatever stops an export, nothing looks complete, nothing is harmed, and it can be finished."""

import itertools
import os
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from datasets import contents
from product import ROOT, command, refusal, run

WAYS = {
    "hdf5": ["--shuffle"],
    "gzip": ["--gzip", "--split=a=0.5,b=0.5"],
    "npy": ["--format=npy"],
    "torch": ["--format=torch", "--samples-per-batch=20", "--pipeline=keeping.yaml"],
}
EXPORT = ["export", "a.uvh5", "--memory=100MB", "--device=cpu", "--overwrite"]


@pytest.fixture(autouse=True)
def observation_of_several_batches():
    run("simulate", "-o", "a.uvh5", "--antennas=3", "--channels=256", "--times=256", "--pols=1")
    Path("keeping.yaml").write_text(
        "stages: [channels, patches: {size: 64}, keep: {min_labelled: 0.1}]"
    )
    subprocess.run(
        ["cc", "-shared", "-fPIC", "-o", "kill.so", ROOT / "tests/support/kill_at_write.c"],
        check=True,
    )


def stopped_at(write, *options, stop=signal.SIGKILL, export=EXPORT):
    settings = {
        "LD_PRELOAD": str(Path("kill.so").resolve()),
        "KILL_AT_WRITE": str(write),
        "KILL_WITH": str(stop.value),
    }
    return subprocess.run(
        command(*export, *options), env=os.environ | settings, capture_output=True, text=True
    )


def has_checkpoint():
    journal = Path("out.partial/rfiscope.journal")
    return journal.exists() and journal.stat().st_size > 0


@pytest.mark.parametrize("way", WAYS)
def test_after_a_kill_at_any_write_it_resumes_to_the_same_bytes(way):
    options = [*WAYS[way], "-o", "out"]
    run(*EXPORT, *WAYS[way], "-o", "whole")
    run(*EXPORT, *WAYS[way], "--set=seed=5", "--freq=0-99ch", "-o", "old")
    resumed = 0
    for write in itertools.count(1, 3):
        shutil.rmtree("out", ignore_errors=True)
        (shutil.copytree if Path("old").is_dir() else shutil.copy)("old", "out")
        if stopped_at(write, *options).returncode == 0:
            break
        assert contents("out") == contents("old")
        resumed += has_checkpoint()
        run(*EXPORT, *options, "--resume")
        assert contents("out") == contents("whole")
        assert not Path("out.partial").exists()
    assert resumed > 2


def stop_after_a_checkpoint(stop):
    for write in itertools.count(1):
        result = stopped_at(write, "-o", "out", stop=stop)
        assert result.returncode == -stop
        if has_checkpoint():
            break
    return result


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_only_what_can_be_resumed(stop):
    assert "--resume goes on from there" in stop_after_a_checkpoint(stop).stderr
    assert not Path("out").exists()
    assert "never finished" in refusal("export", "--pipeline=out.partial/unfinished", "-o", "b.h5")
    run(*EXPORT, "-o", "out", "--resume")
    run(*EXPORT, "-o", "whole")
    assert contents("out") == contents("whole")
    assert "complete already" in run(*EXPORT, "-o", "out", "--resume").stdout


def test_resuming_does_not_redo_what_is_done_nor_mix_two_exports():
    stop_after_a_checkpoint(signal.SIGKILL)
    assert "of another export" in refusal(*EXPORT, "-o", "out", "--resume", "--set=seed=1")
    unfinished = Path("out.partial/unfinished")
    run(*EXPORT, "-o", "whole")
    with h5py.File("whole") as file:
        offset = file["images"].id.get_offset()
    with unfinished.open("r+b") as file:
        file.seek(offset)
        file.write(b"mark")
    run(*EXPORT, "-o", "out", "--resume")
    assert Path("out").read_bytes()[offset : offset + 4] == b"mark"

    Path("out").unlink()
    stop_after_a_checkpoint(signal.SIGKILL)
    Path("a.uvh5").touch()
    assert "of another export" in refusal(*EXPORT, "-o", "out", "--resume")


@pytest.mark.parametrize("way", WAYS)
def test_a_full_disk_harms_nothing(way):
    run(*EXPORT, *WAYS[way], "--freq=0-99ch", "-o", "out")
    before = contents("out")
    limit = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000,) * 2)}
    assert "Cannot write out: file too large." in refusal(*EXPORT, *WAYS[way], "-o", "out", **limit)
    assert contents("out") == before
    run(*EXPORT, *WAYS[way], "-o", "out", "--resume")
    run(*EXPORT, *WAYS[way], "-o", "whole")
    assert contents("out") == contents("whole")


def test_a_finished_dataset_is_not_complete_once_its_input_has_changed():
    run(*EXPORT, "-o", "out")
    run("flag", "a.uvh5", "--in-place", "--set=flag_sumthreshold.combine=replace")
    assert "out exists" in refusal(*EXPORT[:-1], "-o", "out", "--resume")
    assert run(*EXPORT, "-o", "out", "--resume").stdout.startswith("Wrote")
    run(*EXPORT, "-o", "whole")
    assert contents("out") == contents("whole")


def test_values_cut_to_float16_before_the_stop_are_still_told_of():
    data = np.ones((48, 512, 512), np.float32)
    data[0, 0, 0] = 1e6
    np.save("a.npy", data)
    export = ["export", "a.npy", "--memory=100MB", "--device=cpu", "--pipeline=raw", "--float16"]
    for write in itertools.takewhile(lambda _: not has_checkpoint(), itertools.count(1)):
        assert stopped_at(write, "-o", "out", export=export).returncode != 0
    assert "exceed float16" in run(*export, "-o", "out", "--resume").stderr
