"""What ./run and CMake do on machines that lack something. Scripts stand in for the tools."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from product import PROGRAM, ROOT

pytestmark = pytest.mark.unsanitized


def add_tool(name, script):
    path = Path("bin", name).resolve()
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!{shutil.which('bash')}\n{script}\n")
    path.chmod(0o755)
    return path


def need_packages(*sets, **variables):
    """Runs setup.sh's function on a machine that is not Debian, and has only the added tools."""
    for name in ("sed", "grep", "rm", "mkdir", "mktemp", "tr", "sort", "paste"):
        add_tool(name, f'exec {shutil.which(name)} "$@"')
    script = """
        set -euo pipefail; source "$root/tools/setup.sh"
        is_debian_12() { false; }
        need_packages "$@"
    """
    places = {"PATH": Path("bin").resolve(), "root": ROOT, "build": Path("build").resolve()}
    words = [shutil.which("bash"), "-c", script, "run", *sets]
    return subprocess.run(words, env=places | variables, capture_output=True, text=True)


def add_conda(name):
    """It writes down each call as one line."""
    return add_tool(name, 'mkdir -p "$build/conda/conda-meta"; echo "$*" >> calls')


def calls():
    return Path("calls").read_text().splitlines()


def test_without_conda_one_sentence_says_what_to_get():
    result = need_packages("build")
    assert result.returncode == 1
    [sentence] = result.stderr.splitlines()
    assert "Get micromamba" in sentence


def test_a_system_that_has_the_libraries_needs_no_conda():
    add_tool("cmake", "true")
    assert need_packages("build").returncode == 0


@pytest.mark.parametrize("name", ["micromamba", "mamba", "conda"])
def test_each_set_is_installed_once_and_cuda_only_when_wanted(name):
    add_conda(name)
    for sets in (["build"], ["build"], ["build", "test"], ["build"]):
        assert need_packages(*sets).returncode == 0
    create, install = calls()
    assert create.startswith("create ")
    assert "casacore" in create
    assert install.startswith("install ")
    assert "xvfb" in install
    assert "cuda" not in create + install

    add_tool("nvidia-smi", "echo 6.1")
    need_packages("build")
    assert len(calls()) == 2
    add_tool("nvidia-smi", "echo 6.1; echo 8.6")
    need_packages("build")
    assert "cuda-nvcc" in calls()[2]


def test_a_conda_that_is_only_a_shell_function_is_found():
    assert need_packages("build", CONDA_EXE=add_conda("elsewhere"), CUDAARCHS="90").returncode == 0
    assert "cuda-nvcc" in calls()[0]


def test_a_failed_installation_is_tried_again():
    add_tool("conda", 'mkdir -p "$build/conda/conda-meta"; exit 1')
    assert "could not install" in need_packages("build").stderr
    add_conda("conda")
    assert need_packages("build").returncode == 0
    assert calls()[0].startswith("create ")


def test_a_build_is_given_up_only_once_conda_has_replaced_it_and_its_cards_are_kept():
    cache = Path("build/CMakeCache.txt")
    cache.parent.mkdir()
    cache.write_text("CMAKE_CUDA_ARCHITECTURES:STRING=90\n")
    add_tool("conda", "exit 1")
    assert need_packages("build", RFISCOPE_PACKAGES="conda").returncode == 1
    assert cache.exists()
    add_conda("conda")
    assert "afresh" in need_packages("build", RFISCOPE_PACKAGES="conda").stderr
    assert not cache.exists()
    assert "cuda-nvcc" in calls()[0]


def test_a_build_with_nothing_to_do_is_silent_but_finds_new_files():
    Path("CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.25)
        project(copies NONE)
        file(GLOB notes CONFIGURE_DEPENDS *.note)
        add_custom_command(OUTPUT joined COMMAND cat ${notes} > joined DEPENDS ${notes})
        add_custom_target(join DEPENDS joined)
    """)
    script = f"""
        set -euo pipefail; root='{ROOT}'; source "$root/tools/setup.sh"
        root=$PWD build=$PWD/build
        compile join
    """

    def compile_after_adding(name):
        Path(name).write_text(name[0])
        done = subprocess.run(["bash", "-c", script], capture_output=True, text=True, check=True)
        return done.stdout + done.stderr, Path("build/joined").read_text()

    compile_after_adding("a.note")
    assert compile_after_adding("b.other") == ("", "a")
    assert compile_after_adding("c.note")[1] == "ac"


@pytest.mark.parametrize("is_fit", [True, False])
def test_conda_s_cuda_is_offered_only_if_the_build_has_none(is_fit):
    cache = (PROGRAM.parents[1] / "CMakeCache.txt").read_text()
    working = re.search(r"^CMAKE_CUDA_COMPILER:\w+=(.+)", cache, re.MULTILINE)
    if is_fit and not working:
        pytest.skip("this build has no CUDA")
    nvcc = working[1] if is_fit else add_tool("nvcc", "echo 'release 11.8'")
    options = [f"-DRFISCOPE_{part}=OFF" for part in ("GUI", "TESTS", "PYTHON")]
    script = 'set -euo pipefail; source "$root/tools/setup.sh"; configure "$@"'
    result = subprocess.run(
        ["bash", "-c", script, "run", f"-DCMAKE_CUDA_COMPILER={nvcc}", *options],
        env=os.environ | {"CUDAARCHS": "80", "root": ROOT, "build": Path("build").resolve()},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    assert ("conda-forge's CUDA" in result.stderr) != is_fit


@pytest.mark.parametrize(
    ("nvcc", "words"),
    [
        ("echo 'Cuda compilation tools, release 11.8, V11.8.89'", "is of CUDA 11.8"),
        (
            "[[ $1 == --version ]] || ! echo 'error: unsupported GNU version' >&2",
            "unsupported GNU version",
        ),
        ("echo 'release 13.0'; [[ $1 != --list* ]] || echo compute_61 compute_75", "61 is too old"),
    ],
)
def test_an_unfit_nvcc_gives_a_cpu_build_and_a_sentence(nvcc, words):
    options = [f"-DRFISCOPE_{part}=OFF" for part in ("GUI", "TESTS", "PYTHON")]
    result = subprocess.run(
        ["cmake", "-S", ROOT, "-B", "build", "-G", "Ninja", *options]
        + [f"-DCMAKE_CUDA_COMPILER={add_tool('nvcc', nvcc)}"],
        env=os.environ | {"CUDAARCHS": "61"},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    [sentence] = result.stderr.splitlines()
    assert words in sentence
    assert sentence.endswith("so only the CPU back end is built.")
    assert "no_cuda.cpp" in Path("build/build.ninja").read_text() + "".join(
        path.read_text() for path in Path("build").rglob("unity_cuda*.cxx")
    )
