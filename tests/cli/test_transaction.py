"""Writing flags in place is all or nothing, among other programs and whatever stops it."""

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
from casacore import tables
from measurement_sets import MeasurementSet
from observations import coin_flips, observation
from product import attempt, command, refusal, run, with_preloaded
from pyuvdata import UVData, UVFlag

FLAG = ["flag", "--in-place", "--pipeline=p.yaml", "--device=cpu"]


@pytest.fixture(autouse=True)
def pipeline(in_empty_directory):
    """It both sets and clears flags."""
    Path("p.yaml").write_text("stages: [flag_mad: {sigma: 1.5, combine: replace}]")


def write_uvh5_files():
    for number in range(2):
        observation(times=range(6 * number, 6 * number + 6), seed=number).write_uvh5(
            f"{number}.uvh5"
        )
    return ["0.uvh5", "1.uvh5"]


def write_sets():
    for number in range(2):
        MeasurementSet.random(times=range(4 * number, 4 * number + 4), seed=number).write(
            f"{number}.ms"
        )
    return ["0.ms", "1.ms"]


def write_multi_set():
    with tables.table(write_sets(), ack=False) as both:
        both.rename("multi.ms")
    return ["multi.ms"]


def write_reference():
    with tables.table(write_sets()[0], ack=False) as main:
        main.query("ANTENNA1 == 0", name="reference.ms").close()
    return ["reference.ms"]


def flags_of(path):
    if Path(path).is_dir():
        with tables.table(str(path), ack=False) as table:
            return table.getcol("FLAG") | table.getcol("FLAG_ROW")[:, None, None]
    with h5py.File(path) as file:
        return file["Data/flags"][:]


def state(files):
    return [flags_of(path).tolist() for path in files]


def set_flags(path, where):
    """As another program would."""
    if Path(path).is_dir():
        with tables.table(path, readonly=False, ack=False) as table:
            table.putcol("FLAG", table.getcol("FLAG") | where)
    else:
        with h5py.File(path, "r+") as file:
            file["Data/flags"][...] = file["Data/flags"][:] | where


def runs_with_a_fault_at_each_write(files, *arguments, **fault):
    """Each starts from a copy of this directory. Yields the copy's files and the result."""
    Path("copies").mkdir()
    library, counter = (
        ("kill_at_write", "KILL_AT_WRITE") if "KILL_WITH" in fault else ("faulty_disk", "FAULT_AT")
    )
    for write in itertools.count(1):
        copy = shutil.copytree(".", f"copies/{write}", ignore=shutil.ignore_patterns("copies"))
        paths = [f"{copy}/{name}" for name in files]
        result = attempt(
            *arguments, *paths, env=with_preloaded(library, **fault, **{counter: write})
        )
        yield paths, result
        shutil.rmtree(copy)
        if result.returncode == 0:
            assert write > 3
            return


@pytest.mark.parametrize("write", [write_uvh5_files, write_sets, write_multi_set])
@pytest.mark.parametrize(
    "fault",
    [{"KILL_WITH": signal.SIGKILL.value}, {"KILL_WITH": signal.SIGINT.value}, {"FAULT": "full"}],
    ids=str,
)
def test_whatever_stops_a_run_the_message_is_true_and_a_restore_undoes_only_it(write, fault):
    files = write()
    run(*FLAG, *files, "--set=flag_mad.sigma=3")
    before = state(files)
    for paths, result in runs_with_a_fault_at_each_write(files, *FLAG, **fault):
        if result.returncode == 0:
            assert state(paths) != before
        elif result.returncode != -signal.SIGKILL:
            [message] = result.stderr.splitlines()
            assert "half-written" in message or state(paths) == before, message
        # A run that cannot write even its first byte has not begun.
        if any(Path(paths[0]).parent.glob("*.flag-backups/2.h5")):
            run("flag", "--restore", *paths)
        assert state(paths) == before, result.stderr


@pytest.mark.parametrize("write", [write_uvh5_files, write_sets])
def test_a_restore_that_is_killed_can_be_run_again(write):
    files = write()
    run(*FLAG, *files, "--set=flag_mad.sigma=3")
    before = state(files)
    run(*FLAG, *files)
    killed = {"KILL_WITH": signal.SIGKILL.value}
    for paths, result in runs_with_a_fault_at_each_write(files, "flag", "--restore", **killed):
        if result.returncode != 0:
            run("flag", "--restore", *paths)
        assert state(paths) == before


@pytest.mark.parametrize("kibibytes", [0, 1, 2, 4])
def test_a_file_that_may_not_grow_is_restored(kibibytes):
    observation(times=range(60)).write_uvh5("a.uvh5")
    before = state(["a.uvh5"])
    most = Path("a.uvh5").stat().st_size + 1024 * kibibytes

    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (most, most))

    assert "half-written" in refusal(*FLAG, "a.uvh5", preexec_fn=limit)
    run("flag", "--restore", "a.uvh5")
    assert state(["a.uvh5"]) == before
    UVData.from_file("a.uvh5")


def test_a_restore_leaves_a_row_that_others_have_flagged_whole():
    path = write_sets()[0]
    before = flags_of(path)
    run(*FLAG, path)
    row = (flags_of(path) & ~before).any(axis=(1, 2)).argmax()
    with tables.table(path, readonly=False, ack=False) as table:
        table.putcell("FLAG", row, np.ones_like(before[row]))
        table.putcell("FLAG_ROW", row, True)
    run("flag", "--restore", path)
    with tables.table(path, ack=False) as table:
        assert table.getcell("FLAG", row).all()


def test_half_written_flags_are_not_exported():
    files = write_uvh5_files()
    run(*FLAG, *files)
    Path("0.uvh5.flag-backups/1.h5").rename("0.uvh5.flag-backups/interrupted.h5")
    assert "--restore" in refusal("export", *files, "-o", "out.h5")
    assert "--restore" in run("info", *files).stderr


def test_a_restore_undoes_the_last_run_and_no_other():
    files = write_uvh5_files()
    states = [state(files)]
    for arguments in (
        files,
        [*files, "--time=0-3int", "--set=flag_mad.sigma=0.5"],
        [files[1], "--set=flag_mad.sigma=1"],
    ):
        run(*FLAG, *arguments)
        states.append(state(files))
        assert states[-1] != states[-2]
    run(*FLAG, files[1], "--set=flag_mad.sigma=1")
    assert "changed no flag of 1.uvh5" in run("flag", "--restore", *files).stdout
    for expected in reversed(states[:-1]):
        run("flag", "--restore", *files)
        assert state(files) == expected


@pytest.mark.parametrize("write", [write_uvh5_files, write_sets, write_reference])
def test_a_restore_keeps_what_others_have_flagged_since(write):
    path = write()[0]
    before = flags_of(path)
    run(*FLAG, path)
    theirs = coin_flips(before.shape, seed=9) & ~flags_of(path)
    set_flags(path, theirs)
    run("flag", "--restore", path)
    np.testing.assert_array_equal(flags_of(path), before | theirs)


@pytest.mark.parametrize(
    "change",
    [
        lambda data: data.reorder_freqs(channel_order="-freq"),
        lambda data: data.reorder_pols(order=[1, 0]),
        lambda data: data.reorder_blts("baseline"),
        lambda data: setattr(data, "freq_array", data.freq_array + 5e7),
    ],
)
def test_a_backup_of_other_data_restores_no_file(change):
    files = write_uvh5_files()
    run(*FLAG, *files)
    data = UVData.from_file(files[1])
    change(data)
    data.write_uvh5(files[1], clobber=True)
    before = state(files)
    assert "so nothing was restored" in refusal("flag", "--restore", *files)
    assert state(files) == before


@pytest.mark.parametrize(
    ("write", "part"), [(write_sets, "1.ms"), (write_multi_set, "1.ms"), (write_reference, "0.ms")]
)
def test_a_lock_on_any_part_stops_the_whole_run(write, part):
    files = write()
    before = state(files)
    with tables.table(part, readonly=False, lockoptions="permanent", ack=False):
        assert "Another program is writing" in refusal(*FLAG, *files)
    assert state(files) == before
    assert not list(Path().glob("*backup*"))


def test_a_reader_is_not_called_a_writer():
    files = write_uvh5_files()
    with h5py.File(files[1]):
        assert "Another program is reading 1.uvh5" in refusal(*FLAG, *files)


def test_a_part_is_not_flagged_twice_in_one_run():
    assert "shares its table" in run(*FLAG, *write_reference(), "0.ms", status=1).stderr


def paused_after_locking(path):
    pausing = with_preloaded("kill_at_write", KILL_AT_WRITE=1, KILL_WITH=signal.SIGSTOP.value)
    process = subprocess.Popen(command(*FLAG, path), env=pausing, stderr=subprocess.PIPE, text=True)
    os.waitpid(process.pid, os.WUNTRACED)
    return process


@pytest.mark.parametrize("write", [write_uvh5_files, write_sets])
def test_a_second_run_is_refused_while_the_first_lasts(write):
    path = write()[0]
    before = state([path])
    first = paused_after_locking(path)
    try:
        assert "Another" in refusal(*FLAG, path)
    finally:
        first.send_signal(signal.SIGCONT)
    assert first.wait() == 0
    run("flag", "--restore", path)
    assert state([path]) == before


def test_flags_that_are_saved_meanwhile_despite_the_lock_stay():
    path = write_sets()[0]
    ours = paused_after_locking(path)
    try:
        Path(path, "table.lock").rename("held.lock")
        shutil.copy("held.lock", Path(path, "table.lock"))
        with tables.table(path, readonly=False, ack=False) as table:
            table.putcol("FLAG", np.ones_like(table.getcol("FLAG")))
    finally:
        ours.send_signal(signal.SIGCONT)
    assert "has changed" in ours.communicate()[1]
    assert flags_of(path).all()


def test_a_disk_without_locks_serves_as_well():
    path = write_uvh5_files()[0]
    before = state([path])
    disk = with_preloaded("faulty_disk", FAULT="no-locks")
    run(*FLAG, path, env=disk)
    assert state([path]) != before
    run("export", path, "-o", "out.h5", env=disk)
    run("info", "out.h5", "--dataset=labels", "--flags", env=disk)  # Opens the file twice.
    run("flag", "--restore", path, env=disk)
    assert state([path]) == before


@pytest.mark.parametrize("options", [["--apply=given.h5"], ["--labels=given.h5", "--pipeline=raw"]])
def test_given_flags_are_added_to_the_file_s_own(options):
    data = observation()
    data.write_uvh5("a.uvh5")
    given = UVFlag(data, mode="flag")
    given.flag_array = coin_flips(given.flag_array.shape, seed=5)
    given.write("given.h5")
    run("flag", "a.uvh5", *options, "-o", "both.h5")
    np.testing.assert_array_equal(UVFlag("both.h5").flag_array, data.flag_array | given.flag_array)
    run("flag", "a.uvh5", *options, "--in-place")
    np.testing.assert_array_equal(flags_of("a.uvh5"), data.flag_array | given.flag_array)


def test_applying_flags_finds_none_of_its_own():
    data = observation(times=range(30))
    data.flag_array[:] = False
    data.data_array[5, 2, 0], data.data_array[9, 1, 1] = 1e6, np.nan
    data.write_uvh5("a.uvh5")
    UVFlag(data, mode="flag").write("none.h5")
    run("flag", "a.uvh5", "--apply=none.h5", "--in-place")
    assert not flags_of("a.uvh5").any()
    assert "excludes" in refusal(
        "flag", "a.uvh5", "--apply=none.h5", "--pipeline=flag", "--in-place", status=2
    )
