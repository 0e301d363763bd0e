"""`info --system`, and what the commands say of a GPU that they cannot use."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from numpy.testing import assert_array_equal
from product import (
    PROGRAM,
    ROOT,
    command,
    export,
    export_refusal,
    info,
    refusal,
    run,
    with_preloaded,
)

ONE = ["--baseline=0-1", "--pol=XX"]
# On one thread, these jobs are long enough for `--device auto` to want a GPU.
ONE_THREAD = os.environ | {"OMP_NUM_THREADS": "1"}
LARGE = ["--set=augment.views=0,1,2,3", "--set=patches.stride=64", "--max-patches=8"]
LARGE_WITH_RESIDUALS = [["flag", "--score"], ["render", "--page=overview", "-o", "a.png"]]


def without_display(**variables):
    return {key: text for key, text in os.environ.items() if "DISPLAY" not in key} | variables


def test_the_report_names_the_versions_and_the_filters():
    report = info("--system")
    assert f"rfiscope {report['rfiscope']}\n" == run("--version").stdout
    assert report["glibc"] == os.confstr("CS_GNU_LIBC_VERSION").split()[1]
    assert os.uname().release in report["kernel"]
    for library, oldest in {
        "hdf5": (1, 10),
        "casacore": (3, 5),
        "cfitsio": (4,),
        "qt": (6, 4),
    }.items():
        assert oldest <= tuple(map(int, report[library].split("."))) < (oldest[0] + 2,)
    assert {"gzip", "LZF", "bitshuffle"} <= set(report["hdf5_filters"])

    lines = run("info", "--system", env=os.environ | {"HDF5_PLUGIN_PATH": "."}).stdout.splitlines()
    text = dict(line.split(maxsplit=1) for line in lines)
    assert list(text) == list(report)
    assert "bitshuffle" in text["hdf5_filters_missing"]


def test_it_takes_either_files_or_the_system():
    assert "FILE is required" in refusal("info", status=2)
    assert "excludes" in refusal("info", "--system", "a.uvh5", status=2)


def test_the_report_names_the_display_path_or_that_there_is_no_display():
    report = json.loads(run("info", "--system", "--json", env=without_display()).stdout)
    assert (report["display"], report["display_path"]) == (None, None)
    words = [ROOT / "tests/support/with_display", *command("info", "--system", "--json")]
    report = json.loads(
        subprocess.check_output(words, env=without_display(RFISCOPE_DISPLAY="painted"))
    )
    assert (report["display"], report["display_path"]) == ("xcb", "painted")


def test_the_user_chooses_the_number_of_threads():
    result = run("info", "--system", "--json", env=os.environ | {"OMP_NUM_THREADS": "37"})
    assert json.loads(result.stdout)["threads"] == 37


def test_the_programs_start_without_cufft():
    for program in ("rfiscope", "rfiscope-gui"):
        libraries = subprocess.check_output(["ldd", PROGRAM.with_name(program)], text=True)
        assert "libhdf5" in libraries
        assert "libcufft" not in libraries


def test_a_machine_without_a_gpu_hears_nothing_of_one():
    assert export(*LARGE, env=ONE_THREAD | {"CUDA_VISIBLE_DEVICES": ""}).warnings == ""


def with_driver(version):
    if info("--system")["cuda"] is None:
        pytest.skip("this build has no CUDA")
    source = ROOT / "tests/support/mock_driver.c"
    options = ["-shared", "-fPIC", f"-DVERSION={version}"]
    subprocess.run(["cc", *options, "-o", "libcuda.so.1", source], check=True)
    return ONE_THREAD | {"LD_LIBRARY_PATH": f"{Path.cwd()}:{os.environ.get('LD_LIBRARY_PATH', '')}"}


JOBS = [["export", "-o", "a.h5", *LARGE], *LARGE_WITH_RESIDUALS]


@pytest.mark.parametrize("selection", [[], ONE])
@pytest.mark.parametrize("words", JOBS)
def test_auto_says_that_the_driver_is_too_old(words, selection):
    old, words = with_driver(11040), [*words, *selection]
    cuda = info("--system")["cuda"]
    cause = f"the NVIDIA driver supports only CUDA 11.4, and this build needs CUDA {cuda[:2]}"
    assert cause in refusal(*words, "--device=cuda", env=old)
    assert f"The CPU does the work, since {cause}" in run(*words, env=old).stderr
    assert "driver" not in run(*words, "--device=cpu", "--overwrite", env=old).stderr


@pytest.mark.parametrize("words", JOBS)
def test_only_a_large_job_starts_cuda(words):
    new = with_driver(13090)
    assert "driver" not in run(*words, *ONE, env=new).stderr
    assert not Path("cuda-started").exists()
    run(*words, "--overwrite", env=new)
    assert Path("cuda-started").exists()


def test_a_picture_of_one_waterfall_does_not_start_cuda():
    run("render", "-o", "a.png", env=with_driver(13090))
    assert not Path("cuda-started").exists()


@pytest.fixture
def without_cufft():
    if info("--system")["back_end"] != "CUDA":
        pytest.skip("there is no GPU")
    return with_preloaded("hide_library", HIDDEN="libcufft", OMP_NUM_THREADS="1")


def test_without_cufft_an_export_without_ffts_stays_on_the_gpu(without_cufft):
    made = export(*LARGE, env=without_cufft)
    assert made.warnings == ""
    assert_array_equal(made.images, export(*LARGE, "--device=cuda").images)


@pytest.mark.parametrize("preset", ["residual", "flag"])
def test_without_cufft_an_export_with_ffts_takes_the_cpu(without_cufft, preset):
    # The GPU's own kernel transforms lengths that are powers of two.
    words = [f"--pipeline={preset}", "--freq=0-500ch"]
    assert "cuFFT is not installed" in export_refusal(*words, "--device=cuda", env=without_cufft)
    made = export(*words, env=without_cufft)
    assert "The CPU does the work, since NVIDIA's cuFFT" in made.warnings
    assert_array_equal(made.images, export(*words, "--device=cpu").images)


@pytest.mark.parametrize("words", LARGE_WITH_RESIDUALS)
def test_without_cufft_the_commands_with_a_residual_take_the_cpu(without_cufft, words):
    assert "since NVIDIA's cuFFT" in run(*words, env=without_cufft).stderr
