"""What cmake --install and the Debian package put in place, used from outside the checkout."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import h5py
import pytest
from models import write_limit
from product import FROM_CONDA, PROGRAM, needs, run

pytestmark = pytest.mark.unsanitized

BUILD = PROGRAM.parents[1]


def output_of(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, check=True, **options)
    return result.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    directory = tmp_path_factory.mktemp("installed") / "my programs"
    output_of("cmake", "--install", BUILD, "--prefix", directory)
    return directory


def commands():
    return re.findall(r"^  (\w+) ", run("--help").stdout.split("Commands:")[1], re.MULTILINE)


def options_of(*command):
    return set(
        re.findall(r"^ {2,10}(?:-\w, *)?(--[\w-]+)", run(*command, "--help").stdout, re.MULTILINE)
    )


def test_it_exports_and_draws_through_a_link_and_with_a_bare_environment(prefix):
    Path("link").symlink_to(prefix / "bin/rfiscope")
    output_of("./link", "export", "--baseline=0-1", "-o", "a.h5", env={})
    output_of("./link", "render", "-o", "a.png", env={})
    with h5py.File("a.h5") as file:
        assert file["images"].shape == (32, 3, 128, 128)
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")


def test_it_runs_a_network_with_its_own_copy_of_the_package(prefix):
    flag = (prefix / "bin/rfiscope", "flag", "--baseline=0-1", write_limit("m.onnx", 3), "--score")
    assert "F1 0." in output_of(*flag, "--pipeline=residual", "--python", sys.executable, env={})


@needs("desktop-file-validate")
def test_the_desktop_entry_is_valid_and_has_its_icon(prefix):
    assert output_of("desktop-file-validate", prefix / "share/applications/rfiscope.desktop") == ""
    assert (prefix / "share/icons/hicolor/scalable/apps/rfiscope.svg").is_file()


@needs("man")
def test_the_man_page_has_every_option_and_no_fault(prefix):
    page = subprocess.run(
        ["man", "--warnings", "-l", prefix / "share/man/man1/rfiscope.1.gz"],
        capture_output=True,
        text=True,
        env=os.environ | {"MANWIDTH": "80"},
    )
    assert page.stderr == ""
    assert "export" in commands()
    for command in commands():
        assert f"rfiscope {command}\n" in page.stdout
        assert options_of(command) <= set(re.findall(r"--[\w-]+", page.stdout))


def completions(prefix, line):
    share = BUILD / "conda/share" if FROM_CONDA else "/usr/share"
    words = re.split(r" |(=)", f"rfiscope {line}")
    words = [word for word in words if word is not None]
    script = f"""
        source {share}/bash-completion/bash_completion
        source {shlex.quote(str(prefix))}/share/bash-completion/completions/rfiscope
        COMP_WORDS=({shlex.join(words)}) COMP_CWORD={len(words) - 1}
        COMP_LINE={shlex.quote(f"rfiscope {line}")} COMP_POINT={len(f"rfiscope {line}")}
        _rfiscope
        printf '%s\\n' "${{COMPREPLY[@]}}"
    """
    return set(output_of("bash", "-c", script).split())


def test_bash_completes_commands_options_and_values(prefix):
    Path("flat.uvh5").touch()
    for line, expected in {
        "f": {"fit", "flag", "flat.uvh5"},
        "export f": {"flat.uvh5"},
        "export -o f": {"flat.uvh5"},
        "flat.uvh5 --pi": {"--pipeline"},
        "export --format ": {"hdf5", "torch", "npy"},
        "export --device=c": {"cpu", "cuda"},
        "fit --pipeline fl": {"flag", "flat.uvh5"},
        "fit --set deform.rotate.an": {"deform.rotate.angle="},
        "render --width f": set(),
        "merge --": options_of("merge") | {"--copy"},
    }.items():
        assert completions(prefix, line) == expected, line


@pytest.mark.skipif(
    FROM_CONDA or not shutil.which("dpkg-shlibdeps"), reason="this is no Debian build"
)
def test_the_package_depends_on_whatever_the_programs_link():
    output_of("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", Path.cwd())
    [package] = Path().glob("rfiscope_*.deb")
    depends = set(re.findall(r"[\w.+-]+", output_of("dpkg-deb", "--field", package, "Depends")))
    output_of("dpkg-deb", "--extract", package, "root")
    headers = output_of("objdump", "-p", "root/usr/bin/rfiscope", "root/usr/bin/rfiscope-gui")
    libraries = set(re.findall(r"NEEDED +(\S+)", headers))
    assert "libQt6Widgets.so.6" in libraries
    for library in libraries:
        owners = re.findall(r"^[^:]+", output_of("dpkg", "-S", f"*/{library}"), re.MULTILINE)
        assert depends & set(owners), library
