import os
import shutil
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from datasets import assert_same, read
from product import command, needs, refusal, run

EXPORT = ["export", "a.uvh5", "--pipeline=p.yaml", "--device=cpu"]


@pytest.fixture(autouse=True)
def small():
    run("simulate", "-o", "a.uvh5", "--antennas=3", "--channels=64", "--times=80")
    Path("p.yaml").write_text(
        "stages:\n- deform: {order: 0, copies: 2, steps: [rotate: {angle: {min: -9, max: 9}}]}\n"
        "- channels\n- patches: {size: 16}\n- keep: {unlabelled_share: 0.5}\n"
    )


@pytest.mark.parametrize("count", [3, 8])
@pytest.mark.parametrize(
    "options",
    [
        "",
        "--gzip --float16 --split=train=0.7,test=0.3",
        "--shuffle --max-patches=90",
        "--format=npy --max-patches=90 --split=train=0.7,test=0.3",
        "--format=torch --shuffle --split=train=0.7,test=0.3 --split-by=baseline",
    ],
)
def test_merged_shards_equal_one_export(options, count):
    run(*EXPORT, *options.split(), "-o", "whole")
    for index in range(count):
        run(*EXPORT, *options.split(), "-o", "100% out", f"--shard={index}/{count}")
    run("merge", "-o", "100% out")
    for split in ("train", "test") if "--split" in options else ("",):
        assert_same(read("100% out", split), read("whole", split))


def test_a_merged_file_stands_alone_unless_it_is_linked():
    Path("here").mkdir()
    for index in range(2):
        run(*EXPORT, "-o", "here/out.h5", f"--shard={index}/2")
    run(*EXPORT, "-o", "whole.h5")
    run("merge", "-o", "here/out.h5", "--link")
    run("merge", *Path("here").glob("*shard*"), "-o", "copy.h5")
    with h5py.File("here/out.h5") as file:
        assert file["images"].is_virtual
    assert Path("here/out.h5").stat().st_size < Path("whole.h5").stat().st_size / 10
    shutil.move("here", "there")
    assert_same(read("there/out.h5"), read("whole.h5"))
    Path("link.h5").symlink_to("there/out.h5")
    from_link = ["flag", "a.uvh5", "--predictions=whole.h5", "--from=link.h5", "--score"]
    assert "were deformed" in refusal(*from_link)
    Path("there/out.shard-1-of-2.h5").unlink()
    assert "shard-1-of-2.h5, which cannot be found" in refusal(
        "flag", "a.uvh5", "--predictions=whole.h5", "--from=there/out.h5", "--score"
    )
    assert Path("copy.h5").read_bytes() == Path("whole.h5").read_bytes()


def test_a_shard_that_is_replaced_or_out_of_date_is_noticed():
    run(*EXPORT, "-o", "out.h5", "--shard=0/2")
    Path("a.uvh5").touch()
    run(*EXPORT, "-o", "out.h5", "--shard=1/2")
    assert "last changed at different times" in run("merge", "-o", "out.h5", "--link").stderr
    run(*EXPORT, "-o", "out.h5", "--shard=1/2", "--set=seed=1", "--overwrite")
    assert "which another export has replaced" in refusal(
        "flag", "a.uvh5", "--predictions=out.h5", "--from=out.h5", "--score"
    )


def test_shards_of_inputs_that_changed_are_not_merged():
    run(*EXPORT, "-o", "out.h5", "--shard=0/2")
    with h5py.File("a.uvh5", "r+") as file:
        file["Data/visdata"][3, 4, 0] = 1
    run(*EXPORT, "-o", "out.h5", "--shard=1/2")
    assert "The inputs changed between" in refusal("merge", "-o", "out.h5")


def test_a_linked_file_without_its_shard_has_no_data():
    for index in range(2):
        run("export", "a.uvh5", "--pipeline=raw", "-o", "out.h5", f"--shard={index}/2")
        run("export", "a.uvh5", "--format=npy", "-o", "arrays", f"--shard={index}/2")
    assert "--link needs HDF5 shards" in refusal("merge", "-o", "arrays", "--link")
    run("merge", "-o", "out.h5", "--link")
    Path("out.shard-1-of-2.h5").unlink()
    with h5py.File("out.h5") as file:
        assert np.isnan(file["images"][-1]).all()
        assert not file["valid"][-1].any()


def test_one_task_of_a_job_array_submitted_again_does_not_do_all():
    def as_task(task, first, last):
        values = {"ID": task, "MIN": first, "MAX": last, "COUNT": last - first + 1}
        return os.environ | {f"SLURM_ARRAY_TASK_{key}": str(n) for key, n in values.items()}

    arguments = [*EXPORT, "-o", "out.h5", "--shard=auto", "--resume"]
    run(*arguments, env=as_task(1, 0, 2))
    for task in (0, 2):
        assert "give --shard I/3" in refusal(*arguments, env=as_task(task, task, task))
    assert "complete already" in run(*arguments, env=as_task(1, 0, 2)).stdout


def test_missing_and_foreign_shards_are_named():
    for index in (0, 2):
        run(*EXPORT, "-o", "out.h5", f"--shard={index}/4")
    assert refusal("merge", "-o", "out.h5").startswith("Shards 1, 3 of 4 are missing")
    run(*EXPORT, "-o", "out.h5", "--shard=1/4", "--set=seed=3")
    assert "different exports" in refusal("merge", "-o", "out.h5")
    assert "no finished shard" in refusal("merge", "-o", "other.h5")
    assert not Path("out.h5").exists()


@needs("mpirun")
def test_under_mpirun():
    mpirun = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", "2"]
    subprocess.run(
        [*mpirun, *command(*EXPORT, "-o", "out.h5", "--shard=auto")], check=True, timeout=120
    )
    assert len(list(Path().glob("out.shard-?-of-2.h5"))) == 2
    run("merge", "-o", "out.h5")
    run(*EXPORT, "-o", "whole.h5")
    assert_same(read("out.h5"), read("whole.h5"))


ARRAY = {"ARRAY_TASK_ID": 5, "ARRAY_TASK_MIN": 1, "ARRAY_TASK_MAX": 7, "ARRAY_TASK_STEP": 2}


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"PROCID": 2, "STEP_NUM_TASKS": 3, "NTASKS": 3}, "2-of-3"),
        (ARRAY | {"ARRAY_TASK_COUNT": 4, "PROCID": 0, "NTASKS": 6}, "2-of-4"),
        (ARRAY | {"ARRAY_TASK_COUNT": 4, "PROCID": 1, "STEP_NUM_TASKS": 2}, "5-of-8"),
        (ARRAY | {"ARRAY_TASK_COUNT": 3}, "without gaps"),
        ({"PROCID": 0, "NTASKS": 4}, "works under srun"),
    ],
)
def test_slurm_s_variables_say_the_shard(variables, expected):
    env = os.environ | {f"SLURM_{name}": str(value) for name, value in variables.items()}
    arguments = [*EXPORT, "-o", "out.h5", "--shard=auto"]
    if "-of-" in expected:
        assert f"out.shard-{expected}.h5" in run(*arguments, env=env).stdout
    else:
        assert expected in refusal(*arguments, env=env, status=2)
